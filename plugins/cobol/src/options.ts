import { nativeOptions } from 'debugmcp-native';
import * as Type from 'typebox';

const { engine, enginePath } = nativeOptions();
const texts = (description: string, runsCode?: true): Type.TOptional<Type.TArray<Type.TString>> =>
  Type.Optional(Type.Array(Type.String({ minLength: 1, holds: 'path' }), { description, runsCode }));

export const Options = Type.Object(
  {
    sources: Type.Optional(
      Type.Array(Type.String({ minLength: 1, holds: 'path' }), {
        description: 'More programs to link in, in COBOL or C',
        runsCode: true,
      }),
    ),
    modules: texts('Programs that a CALL loads at run time: sources, or libraries that are built already', true),
    copybookPaths: texts("Where COPY looks, before each source's own folder and the working directory"),
    format: Type.Optional(Type.Enum(['fixed', 'free'], { description: 'By default, detected for each source' })),
    std: Type.Optional(Type.String({ pattern: '^[\\w-]+$', description: "cobc's dialect, such as `ibm` or `mf`" })),
    runtimeChecks: Type.Optional(Type.Boolean({ description: 'Pause on bad numeric data and subscripts (true)' })),
    cobcFlags: texts('More arguments for cobc, such as `-fsign=EBCDIC`', true),
    generatedPaths: texts('For a program that is built already: folders with the files that cobc generated for it'),
    engine,
    enginePath,
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
