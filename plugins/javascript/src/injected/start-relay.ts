import { subscribe } from 'node:diagnostics_channel';
import { constants } from 'node:os';
import { join } from 'node:path';
import { getEnvironmentData, isMainThread, setEnvironmentData, threadId, Worker } from 'node:worker_threads';
import { COMMAND_VARIABLE, FATAL_HANDLER, GATE, LINK, type Greeting, type RelayData } from './command-config.ts';
import { nodeBinding } from './node-process.ts';
import { observeCalls } from './patch.ts';

const START_MS = 60_000;
const LEAVE_MS = 2000;
const LINKS = 1024;

/** Call early in each thread, before it can start workers. */
export function prepareRelays(): void {
  if (isMainThread) {
    setEnvironmentData(COMMAND_VARIABLE, new Int32Array(new SharedArrayBuffer(4 * LINKS)));
    leaveBeforeExit();
  }
  // A worker that is terminated takes its relay with it.
  subscribe('worker_threads', (message) => {
    const { worker } = message as { worker: Worker };
    const link = linkOf(worker.threadId);
    worker.once('exit', () => Atomics.store(link, 0, LINK.closed));
  });
}

function linkOf(thread: number): Int32Array {
  return (getEnvironmentData(COMMAND_VARIABLE) as Int32Array).subarray(thread % LINKS, (thread % LINKS) + 1);
}

function closeLink(thread: number): void {
  const link = linkOf(thread);
  if (Atomics.compareExchange(link, 0, LINK.open, LINK.closing) === LINK.closed) return;
  Atomics.notify(link, 0);
  Atomics.wait(link, 0, LINK.closing, LEAVE_MS);
}

/** Blocks until the debugger is ready or has gone, and says whether it came. The inspector answers meanwhile. */
export function waitForDebugger(socket: string, greeting: Greeting): boolean {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const workerData: RelayData = { socket, greeting, gate, link: linkOf(threadId) };
  if (!isMainThread) process.once('exit', () => closeLink(threadId));
  new Worker(join(__dirname, 'relay.cjs'), { workerData, env: {}, execArgv: [], stdout: true, stderr: true })
    .on('error', () => {})
    .unref();
  if (Atomics.wait(gate, 0, GATE.starting, START_MS) === 'timed-out') return false;
  while (Atomics.load(gate, 0) === GATE.connected) Atomics.wait(gate, 0, GATE.connected);
  return true;
}

/** Node prints a banner if a debugger is connected when it exits. At a natural end, the relays have ended by then. */
function leaveBeforeExit(): void {
  const leave = (): void => {
    for (let thread = 0; thread < LINKS; thread++) closeLink(thread);
  };
  observeCalls(process, 'reallyExit', leave);
  observeCalls(process, '_kill', ([pid, signal]) => {
    const names = Object.entries(constants.signals).filter(([, number]) => number === signal);
    const isFatal = names.length > 0 && names.every(([name]) => process.listenerCount(name) === 0);
    if (isFatal && [0, 1, process.pid].includes(Math.abs(Number(pid))) && pid !== 1) leave();
  });
  const handle = Reflect.get(process, '_fatalException') as (error: unknown, isRejection: boolean) => boolean;
  Reflect.set(nodeBinding('inspector'), FATAL_HANDLER, handle);
  Reflect.set(process, '_fatalException', (error: unknown, isRejection: boolean): boolean => {
    const isHandled = handle(error, isRejection);
    if (!isHandled) leave();
    return isHandled;
  });
}
