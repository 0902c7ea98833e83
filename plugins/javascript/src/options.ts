import * as Type from 'typebox';

const code = (description: string): Type.TOptional<Type.TArray<Type.TString>> =>
  Type.Optional(Type.Array(Type.String(), { description, runsCode: true }));
const flag = (description: string): Type.TOptional<Type.TBoolean> => Type.Optional(Type.Boolean({ description }));

export const Options = Type.Object(
  {
    runtimeExecutable: Type.Optional(
      Type.String({ description: 'The Node to use, or a command that starts Node, such as npm', runsCode: true }),
    ),
    runtimeArgs: code("The runtime's own arguments, before the script"),
    require: code("Modules for Node's --require"),
    import: code("Modules for Node's --import"),
    loader: code("Modules for Node's --loader"),
    autoLoadBabel: flag('Compile with @babel/register. By default, for TypeScript and JSX that have a Babel config'),
    autoAttachChildren: flag('Debug child processes and worker threads too. On by default'),
    asyncStacks: flag('Show the frames that awaited the stack, as by default. True adds timers and I/O'),
    testRunner: Type.Optional(
      Type.Enum(['node', 'vitest', 'jest', 'mocha'], { description: 'The runner for `test`, if not the one found' }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
