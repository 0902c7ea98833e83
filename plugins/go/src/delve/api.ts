/** The part of Delve's JSON-RPC API, version 2, that this plugin uses. */

/** One that a number cannot hold exactly arrives as its decimal digits. */
export type Address = number | string;

export interface Scope {
  GoroutineID: number;
  Frame: number;
}

/** The thread that stopped, whether or not it runs a goroutine. */
export const CURRENT: Scope = { GoroutineID: -1, Frame: 0 };

export interface LoadConfig {
  FollowPointers: boolean;
  MaxVariableRecurse: number;
  MaxStringLen: number;
  MaxArrayValues: number;
  MaxStructFields: number;
}

/** Go's `reflect.Kind`. */
export const Kind = {
  invalid: 0,
  bool: 1,
  int: 2,
  int32: 5,
  int64: 6,
  uint8: 8,
  uintptr: 12,
  float32: 13,
  float64: 14,
  complex64: 15,
  complex128: 16,
  array: 17,
  chan: 18,
  func: 19,
  interface: 20,
  map: 21,
  pointer: 22,
  slice: 23,
  string: 24,
  struct: 25,
  unsafePointer: 26,
} as const;

/** Among a value's flags. */
export const ESCAPED = 1;
export const SHADOWED = 2;
export const ARGUMENT = 8;
export const RESULT = 16;

export interface Value {
  name: string;
  addr: Address;
  /** Nothing but the address was loaded. */
  onlyAddr: boolean;
  type: string;
  flags: number;
  kind: number;
  value: string;
  /** In base64, for a string that is not UTF-8. */
  StringValueBytes?: string | null;
  len: number;
  /** A map's keys and values alternate. */
  children: Value[];
  /** Where the content of a string, a slice, a map or a function lies. */
  base: Address;
  unreadable: string;
  /** How DWARF finds a variable. */
  LocationExpr: string;
  DeclLine: number;
  /** Not Delve's. It loads more of a result that may have no address. `start` is the first item. */
  load?: (config: LoadConfig, start?: number) => Promise<Value>;
}

export interface Location {
  pc: Address;
  /** All the addresses of a place that was looked up. */
  pcs?: Address[];
  file: string;
  line: number;
  function?: { name: string; optimized: boolean };
}

export interface Breakpoint {
  id: number;
  name: string;
  addr: Address;
  addrs: Address[];
  file: string;
  line: number;
  Cond: string;
  /** Expressions to evaluate at each hit. */
  variables?: string[];
  disabled: boolean;
}

export interface Thread extends Location {
  id: number;
  /** 0 while it runs the scheduler. */
  goroutineID: number;
  breakPoint?: Breakpoint;
  breakPointInfo?: { variables?: Value[] };
  ReturnValues: Value[] | null;
  /** An injected call has just returned on it. */
  CallReturn: boolean;
}

export interface State {
  Running: boolean;
  currentThread?: Thread;
  Threads: Thread[] | null;
  NextInProgress: boolean;
  WatchOutOfScope: Breakpoint[] | null;
  exited: boolean;
  /** Minus the signal's number, if one ended the program. */
  exitStatus: number;
}

export interface Goroutine {
  id: number;
  startLoc: Location;
  status: number;
  waitReason: number;
}

export interface Command {
  name: string;
  goroutineID?: number;
  expr?: string;
  ReturnInfoLoadConfig?: LoadConfig;
}

type Nothing = Record<string, never>;
type InScope = { Scope: Scope; Cfg: LoadConfig };

/** Argument and result, by method. */
export interface Methods {
  SetApiVersion: [{ APIVersion: 2 }, unknown];
  IsMulticlient: [Nothing, { IsMulticlient: boolean }];
  ProcessPid: [Nothing, { Pid: number }];
  State: [{ NonBlocking: boolean }, { State: State }];
  Command: [Command, { State: State }];
  CancelNext: [Nothing, unknown];
  Detach: [{ Kill: boolean }, unknown];
  CreateBreakpoint: [{ Breakpoint: Partial<Breakpoint> & { functionName?: string } }, { Breakpoint: Breakpoint }];
  AmendBreakpoint: [{ Breakpoint: Breakpoint }, unknown];
  ClearBreakpoint: [{ Id: number }, unknown];
  CreateWatchpoint: [{ Scope: Scope; Expr: string; Type: number }, Breakpoint];
  ListBreakpoints: [Nothing, { Breakpoints: Breakpoint[] }];
  ListFunctions: [{ Filter: string }, { Funcs: string[] | null }];
  FindLocation: [{ Scope: Scope; Loc: string }, { Locations: Location[] | null }];
  ListSources: [Nothing, { Sources: string[] | null }];
  ListGoroutines: [{ Count?: number; Filters: { Kind: number }[] }, { Goroutines: Goroutine[] | null }];
  Stacktrace: [
    { Id: number; Depth: number; Opts?: number },
    { Locations: (Location & { Defers?: { DeferredLoc: Location }[] | null })[] | null },
  ];
  ListFunctionArgs: [InScope, { Args: Value[] | null }];
  ListLocalVars: [InScope, { Variables: Value[] | null }];
  ListPackageVars: [{ Filter: string; Cfg: LoadConfig }, { Variables: Value[] | null }];
  Eval: [InScope & { Expr: string }, { Variable: Value }];
  Set: [{ Scope: Scope; Symbol: string; Value: string }, unknown];
  ListRegisters: [{ ThreadID: number; IncludeFp: boolean }, { Regs: { Name: string; Value: string }[] }];
  ExamineMemory: [{ Address: number; Length: number }, { Mem: string }];
  Disassemble: [
    { Scope: Scope; StartPC: number; EndPC: number; Flavour: number },
    { Disassemble: { Loc: Location; DestLoc?: Location; Text: string }[] | null },
  ];
}

export function hex(address: Address | bigint): string {
  return `0x${BigInt(address).toString(16)}`;
}
