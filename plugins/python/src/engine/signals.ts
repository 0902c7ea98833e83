import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { listProc, readProc } from 'debugmcp-plugin-api';
import { parseThreadDump, type DumpedThread } from './thread-dump.ts';

const DUMP_WAIT_MS = 150;

/** The plugin's side of runtime/boot/signals.py. */
export class Signals {
  readonly #pid: number;
  readonly #dumpFile: string;

  constructor(pid: number, bootFolder: string) {
    this.#pid = pid;
    this.#dumpFile = join(bootFolder, 'stacks');
  }

  send(signal: NodeJS.Signals, id = this.#pid): void {
    // A process that has ended is reported through its connection.
    attempt(() => process.kill(id, signal));
  }

  /** The program's stacks, if two looks find them the same. The current thread is the one that uses the processor. */
  async steadyStacks(): Promise<DumpedThread[] | undefined> {
    const before = this.#processorTimes();
    const first = await this.#dump(this.#pid);
    const used = [...this.#processorTimes()].map(([id, time]) => ({ id, time: time - (before.get(id) ?? 0) }));
    const [busiest] = used.filter(({ time }) => time > 0).toSorted((a, b) => b.time - a.time);
    // Linux gives a signal to the thread whose id it was sent to.
    const second = await this.#dump(busiest?.id ?? this.#pid);
    const places = (threads: DumpedThread[]): string => JSON.stringify(threads.map(({ frames }) => frames));
    return first.length > 0 && places(first) === places(second) ? second : undefined;
  }

  async #dump(id: number): Promise<DumpedThread[]> {
    const start = attempt(() => statSync(this.#dumpFile).size);
    if (start === undefined) return [];
    this.send('SIGCONT', id);
    await setTimeout(DUMP_WAIT_MS);
    return parseThreadDump(attempt(() => readFileSync(this.#dumpFile).toString('utf8', start)) ?? '');
  }

  #processorTimes(): Map<number, number> {
    const timeOf = (id: string): number => parseInt(readProc(this.#pid, `task/${id}/schedstat`) ?? '0');
    return new Map((listProc(this.#pid, 'task') ?? []).map((id) => [Number(id), timeOf(id)]));
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
