import { EventEmitter, on } from 'node:events';
import { readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';

const POLL_MS = 20;

/** Each note that a process leaves, until the run ends. A file is all that a preload can write without yielding. */
export function announcementsIn<Note>(folder: string, signal: AbortSignal): AsyncIterableIterator<[Note]> {
  const heard = new EventEmitter();
  const look = (): void => {
    if (signal.aborted) return;
    for (const name of readdirSync(folder).filter((each) => /^\d+\.json$/.test(each))) {
      const text = readFileSync(join(folder, name), 'utf8');
      rmSync(join(folder, name));
      heard.emit('process', JSON.parse(text));
    }
  };
  const poll = (): void => {
    const timer = setInterval(look, POLL_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
  };
  try {
    watch(folder, { signal }, look).once('error', poll);
  } catch {
    // The system can run out of watches.
    poll();
  }
  return on(heard, 'process', { signal }) as AsyncIterableIterator<[Note]>;
}
