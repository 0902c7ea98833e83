import { setTimeout as delay } from 'node:timers/promises';
import type { Child, Context, Plan } from 'debugmcp-plugin-api';
import type { Dialect } from '../dialect.ts';
import type { Engine } from '../engines/find.ts';
import { planFor } from '../run/plan.ts';
import type { NativeOptions } from '../shared-options.ts';

/** An engine that has been closed detaches and ends by itself in far less. */
const DETACH_MS = 5000;

export interface HeldProcess {
  pid: number;
  engine: Engine;
  dialect: Dialect;
  stopOnEntry: boolean;
  justMyCode?: boolean;
  sourceFolders: string[];
}

export interface Held {
  plan: Plan;
  /** Settles once the process may leave the hook, with whether a debugger has it. */
  attached: Promise<boolean>;
}

/** Starts an engine for a process that waits in the hook. It ends with its plan, which is before the run does. */
export async function hold({ pid, ...config }: HeldProcess, context: Context<NativeOptions>): Promise<Held> {
  const closing = new AbortController();
  const engines: Child[] = [];
  const spawn: Context['spawn'] = async (...args) => {
    const child = await context.spawn(...args);
    engines.push(child);
    return child;
  };
  let settle = (_isAttached: boolean): void => {};
  const attached = new Promise<boolean>((resolve) => (settle = resolve));
  const debuggee = { kind: 'pid', processId: pid, isHeld: true } as const;
  const plan = await planFor(
    { ...config, debuggee, onAttached: () => settle(true) },
    { ...context, spawn, signal: closing.signal },
  );
  const abort = (): void => closing.abort();
  context.signal.addEventListener('abort', abort, { signal: closing.signal });
  const { dap } = plan;
  const close = (): void => {
    dap.close();
    abort();
    settle(false);
    void delay(DETACH_MS, undefined, { ref: false }).then(() => engines.forEach((engine) => engine.kill()));
  };
  const closable = { request: dap.request.bind(dap), onEvent: dap.onEvent.bind(dap), close };
  return { plan: { ...plan, dap: closable }, attached };
}
