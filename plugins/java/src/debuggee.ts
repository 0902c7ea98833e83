import type { DapEvent } from 'debugmcp-plugin-api';
import type { Compiler } from './compiler/compiler.ts';
import type { Requests } from './control/requests.ts';
import type { Gates } from './gates/gates.ts';
import type { Calls } from './mirrors/calls.ts';
import type { EarlyWrites } from './mirrors/early-writes.ts';
import type { Vm } from './mirrors/vm.ts';
import type { Sources } from './sources/sources.ts';

/** What the parts of the engine share. */
export interface Debuggee {
  vm: Vm;
  requests: Requests;
  calls: Calls;
  gates: Gates;
  compiler: Compiler;
  earlyWrites: EarlyWrites;
  sources: Sources;
  justMyCode: boolean;
  emit: (event: DapEvent) => void;
  warn: (message: string) => void;
  /** Breakpoints of all kinds are numbered together. */
  nextBreakpointId: () => number;
}
