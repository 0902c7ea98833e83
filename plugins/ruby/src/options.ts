import * as Type from 'typebox';

export const Options = Type.Object(
  {
    ruby: Type.Optional(
      Type.String({ description: 'The interpreter, when the session has no `executablePath`', runsCode: true }),
    ),
    bundler: Type.Optional(
      Type.Boolean({ description: '`false` ignores a Gemfile, and `true` fails if its bundle cannot be set up' }),
    ),
    debugPort: Type.Optional(Type.String({ description: 'As in launch.json: a port, `host:port` or a socket path' })),
    socketPath: Type.Optional(
      Type.String({
        description:
          'Attach to the Unix socket of `rdbg --open`, or to the only one in a folder, or with `auto` in its usual one',
      }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
