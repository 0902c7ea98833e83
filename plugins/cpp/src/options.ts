import { nativeOptions } from 'debugmcp-native';
import * as Type from 'typebox';

export const Options = Type.Object(
  {
    ...nativeOptions(),
    sources: Type.Optional(
      Type.Array(Type.String({ holds: 'path' }), {
        description: 'More source files to compile with the program',
        runsCode: true,
      }),
    ),
    compilerFlags: Type.Optional(
      Type.Array(Type.String(), { description: 'For the compiler and the linker', runsCode: true }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
