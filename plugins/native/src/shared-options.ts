import * as Type from 'typebox';

type Optional<Schema extends Type.TSchema> = Type.TOptional<Schema>;

/** Schemas to spread into a plugin's own options. A function, so that a bundle that never calls it drops typebox. */
export function nativeOptions(): {
  engine: Optional<Type.TEnum<['gdb', 'lldb']>>;
  enginePath: Optional<Type.TString>;
  program: Optional<Type.TString>;
  coreFile: Optional<Type.TString>;
  systemSymbols: Optional<Type.TBoolean>;
} {
  const path = (description: string): Optional<Type.TString> =>
    Type.Optional(Type.String({ description, holds: 'path' }));
  return {
    engine: Type.Optional(Type.Enum(['gdb', 'lldb'], { description: 'By default, the best one present' })),
    enginePath: Type.Optional(Type.String({ description: 'The gdb, lldb-dap or codelldb to run', runsCode: true })),
    program: path("For an attach: a local copy of the target's executable"),
    coreFile: path('Open this core dump of the executable, and run nothing'),
    systemSymbols: Type.Optional(
      Type.Boolean({ description: "Load the system libraries' detached debug information, which is slow" }),
    ),
  };
}

export interface NativeOptions {
  engine?: 'gdb' | 'lldb';
  enginePath?: string;
  program?: string;
  coreFile?: string;
  systemSymbols?: boolean;
}
