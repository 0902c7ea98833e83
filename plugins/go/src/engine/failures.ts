import type { DebugProtocol } from 'debugmcp-plugin-api';
import { CURRENT, Kind, type Scope, type Thread, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { preview, PREVIEW } from '../values/preview.ts';

export type Failure = DebugProtocol.ExceptionInfoResponse['body'];

/** A stop of the plugin's own, on entry to a function. It answers with a failure to show, or with nothing. */
export interface Trap {
  functionName: string;
  /** The exception filter that turns it on. Without one, it is always on. */
  filter?: string;
  /** It is set only in a binary that has this function. */
  onlyWith?: string;
  /** Another trap, which is too costly to set before this one is hit. */
  arms?: Trap;
  onHit(thread: Thread, delve: Delve): Promise<Failure | undefined>;
}

const MESSAGE = { ...PREVIEW, MaxStringLen: 1024 };

/** Every panic, even one that will be recovered. */
export const panicTrap: Trap = {
  functionName: 'runtime.gopanic',
  filter: 'panic',
  onHit: async (thread, delve) => ({
    exceptionId: 'panic',
    description: await readText(delve, scopeOf(thread), 'e'),
    breakMode: 'always',
  }),
};

/** Delve has breakpoints of its own where the runtime gives up. */
export async function fatalFailure(thread: Thread, delve: Delve): Promise<Failure | undefined> {
  if (thread.breakPoint?.name === 'unrecovered-panic') return panicOf(scopeOf(thread), delve);
  if (thread.breakPoint?.name !== 'runtime-fatal-throw') return undefined;
  return { exceptionId: 'fatal error', description: await readText(delve, CURRENT, 's'), breakMode: 'unhandled' };
}

/** The panic that a goroutine is dying of. By now the runtime has turned an error into its text. */
export async function panicOf(scope: Scope, delve: Delve): Promise<Failure> {
  // A test's runner raises its panic again, and then only the first has its text.
  let panic = 'runtime.curg._panic';
  while ((await readText(delve, scope, `${panic}.link.repanicked`)) === 'true') panic += '.link';
  const description = await readText(delve, scope, `${panic}.arg`);
  return { exceptionId: 'panic', description, breakMode: 'unhandled' };
}

export function scopeOf({ goroutineID }: Thread): Scope {
  return goroutineID ? { GoroutineID: goroutineID, Frame: 0 } : CURRENT;
}

export async function readText(delve: Delve, scope: Scope, expression: string): Promise<string | undefined> {
  const value = await delve.evaluate(scope, expression, MESSAGE).catch(() => undefined);
  return value && !value.unreadable ? textOf(value) : undefined;
}

function textOf(value: Value): string {
  const [held] = value.children;
  if (value.kind === Kind.string) return value.value;
  if (value.kind !== Kind.interface || !held) return preview(value);
  const message = /^\*(errors\.errorString|fmt\.wrapErrors?)$/.test(held.type) && held.children[0]?.children[0]?.value;
  return held.kind === Kind.string ? held.value : message || `${held.type} ${preview(held)}`;
}
