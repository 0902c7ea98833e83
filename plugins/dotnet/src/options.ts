import * as Type from 'typebox';

export const Options = Type.Object(
  {
    engine: Type.Optional(
      Type.Enum(['builtin', 'netcoredbg'], {
        description: 'By default the built-in engine on Linux x64 with an SDK, and elsewhere netcoredbg',
      }),
    ),
    buildConfiguration: Type.Optional(
      Type.String({ pattern: '^[\\w. -]+$', description: 'The configuration that a project is built in (Debug)' }),
    ),
    framework: Type.Optional(
      Type.String({ pattern: '^[\\w.-]+$', description: 'For a project with several target frameworks: net8.0, say' }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
