import * as Type from 'typebox';

export const Options = Type.Object(
  {
    go: Type.Optional(
      Type.String({ description: 'The `go` command, when the session has no `executablePath`', runsCode: true }),
    ),
    dlv: Type.Optional(Type.String({ description: "Delve's `dlv` command", runsCode: true })),
    buildFlags: Type.Optional(
      Type.Unsafe<string[] | string>({
        type: ['array', 'string'],
        items: { type: 'string' },
        description: 'More arguments for `go build`, such as ["-tags=integration"]',
        runsCode: true,
      }),
    ),
    mode: Type.Optional(
      Type.String({ description: 'As in launch.json. `test` runs all tests; others follow from the call' }),
    ),
    coreFile: Type.Optional(
      Type.String({ description: 'Open this core dump of the binary in `scriptPath`', holds: 'path' }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
