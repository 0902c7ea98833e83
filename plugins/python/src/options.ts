import * as Type from 'typebox';

export const Options = Type.Object(
  {
    module: Type.Optional(
      Type.String({ description: 'Run this module, as `python -m` does, in place of a script', runsCode: true }),
    ),
    code: Type.Optional(
      Type.String({ description: 'Run this text, as `python -c` does, in place of a script', runsCode: true }),
    ),
    listen: Type.Optional(
      Type.Boolean({ description: 'In an attach, listen on the port for programs that call `debugpy.connect`' }),
    ),
    python: Type.Optional(
      Type.String({ description: 'The interpreter, when the session has no `executablePath`', runsCode: true }),
    ),
    pythonArgs: Type.Optional(
      Type.Array(Type.String(), { description: "The interpreter's own arguments, such as -O", runsCode: true }),
    ),
    autoAttachChildren: Type.Optional(Type.Boolean({ description: 'Debug Python subprocesses too. On by default' })),
    testRunner: Type.Optional(
      Type.Enum(['pytest', 'unittest'], { description: 'By default, pytest if the interpreter has it' }),
    ),
    stock: Type.Optional(
      Type.Boolean({ description: "Use debugpy's adapter and its own view of values, which runs the program's reprs" }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
