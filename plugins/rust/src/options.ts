import { nativeOptions } from 'debugmcp-native';
import * as Type from 'typebox';

export const Options = Type.Object(
  {
    ...nativeOptions(),
    bin: Type.Optional(Type.String({ description: 'The binary of a Cargo project to run' })),
    example: Type.Optional(Type.String({ description: 'The example of a Cargo project to run' })),
    cargoTarget: Type.Optional(
      Type.Object(
        {
          package: Type.Optional(Type.String()),
          kind: Type.Optional(Type.String()),
          name: Type.Optional(Type.String()),
        },
        { description: 'Any target of a Cargo project, by its `package`, `kind` and `name`' },
      ),
    ),
    features: Type.Optional(Type.Array(Type.String(), { description: 'Cargo features to turn on' })),
    cargoFlags: Type.Optional(
      Type.Array(Type.String(), { description: 'For cargo, such as --no-default-features', runsCode: true }),
    ),
    compilerFlags: Type.Optional(
      Type.Array(Type.String(), { description: 'For rustc, with a file outside Cargo', runsCode: true }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
