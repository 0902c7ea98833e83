import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DapEvent } from 'debugmcp-plugin-api';

/** A hit of a logpoint, or an event of a trace, numbered from 1. See runtime/helper/reports.py. */
export type Report = [number: number, kind: 'logged' | 'traced', item: unknown];

/** Takes the program's reports as they come, and after its death those that were still waiting in its journal. */
export class Reports {
  #journal: string | undefined;
  #highest = 0;
  /** One thread can overtake another. */
  readonly #overtaken = new Set<number>();

  /** The program makes the file once it has a flood to report. */
  journalIn(folder: string): string {
    return (this.#journal = join(folder, `journal-${randomUUID()}`));
  }

  take(reports: Report[]): DapEvent[] {
    const items = { logged: [] as unknown[], traced: [] as unknown[] };
    for (const [number, kind, item] of reports) {
      if (number <= this.#highest && !this.#overtaken.delete(number)) continue;
      for (let skipped = this.#highest + 1; skipped < number; skipped++) this.#overtaken.add(skipped);
      this.#highest = Math.max(this.#highest, number);
      items[kind].push(item);
    }
    return [
      ...(items.logged.length > 0 ? [{ event: 'logged', body: { hits: items.logged } }] : []),
      ...(items.traced.length > 0 ? [{ event: 'traced', body: { events: items.traced } }] : []),
    ] as DapEvent[];
  }

  async recover(): Promise<DapEvent[]> {
    const journal = this.#journal;
    const text = journal && (await readFile(journal, 'latin1').catch(() => undefined));
    if (!text) return [];
    await rm(journal, { force: true });
    const reports = text.split('\x1e').flatMap(parseRecord);
    return this.take(reports.toSorted(([a], [b]) => a - b));
  }
}

/** The program may have died in the middle of one. */
function parseRecord(record: string): Report[] {
  try {
    return [JSON.parse(record.slice(0, record.indexOf('\n'))) as Report];
  } catch {
    return [];
  }
}
