import { subscribe } from 'node:diagnostics_channel';
import { getEnvironmentData, setEnvironmentData, type Worker } from 'node:worker_threads';

/** The helper in `in-target/` reads the table by this name. */
const KEY = 'debugmcp error listeners';
const SIZE = 4096;

/** Counts each worker's 'error' listeners in shared memory, so that the worker can tell whether its error is handled. */
export function shareErrorListeners(): void {
  const counts = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(4 * SIZE));
  setEnvironmentData(KEY, counts);
  subscribe('worker_threads', (message) => {
    const { worker } = message as { worker: Worker };
    const cell = worker.threadId % SIZE;
    counts[cell] = 0;
    const count =
      (change: number) =>
      (event: unknown): void => {
        if (event === 'error') Atomics.add(counts, cell, change);
      };
    worker.on('newListener', count(1)).on('removeListener', count(-1));
  });
}
