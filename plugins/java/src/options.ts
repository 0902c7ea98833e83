import * as Type from 'typebox';

const textOrList = (description: string): Type.TUnsafe<string | string[]> =>
  Type.Unsafe<string | string[]>({ type: ['array', 'string'], items: { type: 'string' }, description, runsCode: true });

export const Options = Type.Object(
  {
    mainClass: Type.Optional(
      Type.String({
        description: 'The class to run. With `classpath`, nothing is compiled, and `scriptPath` only locates sources',
      }),
    ),
    classpath: Type.Optional(textOrList('Folders and jars, as a list or joined as for `java -cp`; relative to `cwd`')),
    vmArgs: Type.Optional(textOrList("The JVM's own arguments, such as `-ea` or `-Dname=value`")),
    sourcePaths: Type.Optional(
      Type.Array(Type.String({ holds: 'path' }), { description: 'More folders to look for sources in' }),
    ),
    javaHome: Type.Optional(
      Type.String({ description: 'The JDK to use, when the session has no `executablePath`', runsCode: true }),
    ),
  },
  { additionalProperties: false },
);

export type Options = Type.Static<typeof Options>;
