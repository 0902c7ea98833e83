import type { ProcessRow } from './list-processes.ts';

/** The system's clock and Node's differ by up to a tick. */
const CLOCK_SLACK_MS = 20;

/** The time in which an id was one of our processes'. Windows soon gives a free id to another. */
interface Span {
  from: number;
  to: number;
}

/**
 * A process and its descendants, followed from one listing to the next. Windows has no process groups, and the link to a
 * grandchild is lost once its parent has ended, unless a listing has shown that parent.
 */
export class ProcessTree {
  readonly #root: number;
  readonly #spans = new Map<number, Span>();
  #alive = new Map<number, ProcessRow>();
  /** The root was created by then. Nothing once a listing has been searched for it. */
  #rootCreatedBy: number | undefined;

  constructor(root: number, created: Span) {
    this.#root = root;
    this.#rootCreatedBy = created.to;
    this.#spans.set(root, { from: created.from - CLOCK_SLACK_MS, to: Infinity });
  }

  /** As of the last listing, with each parent before its children. */
  get members(): ProcessRow[] {
    return [...this.#alive.values()];
  }

  get hasEnded(): boolean {
    return this.#spans.size === 0;
  }

  noteRootExit(time: number): void {
    const span = this.#spans.get(this.#root);
    if (span) span.to = Math.min(span.to, time);
    this.#rootCreatedBy = undefined;
    this.#alive.delete(this.#root);
  }

  /** The listing must have begun after the root was created. */
  update(rows: ProcessRow[]): void {
    const byId = new Map(rows.map((row) => [row.pid, row]));
    const alive = new Map<number, ProcessRow>();
    for (const [pid, span] of this.#spans) {
      const row = byId.get(pid);
      if (row && this.#isMember(row, span)) alive.set(pid, row);
      else if (row) span.to = Math.min(span.to, (row.createdAt ?? 0) - 1);
    }
    // This also visits what it adds.
    const parents = [...this.#spans];
    for (const [parent, { from, to }] of parents) {
      for (const row of rows) {
        const { createdAt = from } = row;
        if (row.parent !== parent || alive.has(row.pid) || createdAt < from || createdAt > to) continue;
        alive.set(row.pid, row);
        parents.push([row.pid, { from: createdAt, to: Infinity }]);
      }
    }
    // All the children of one that has ended are known now.
    this.#spans.clear();
    for (const [pid, span] of parents) if (alive.has(pid)) this.#spans.set(pid, span);
    this.#alive = alive;
    this.#rootCreatedBy = undefined;
  }

  #isMember({ pid, parent, createdAt }: ProcessRow, { from }: Span): boolean {
    const known = this.#alive.get(pid);
    if (known) return known.createdAt === createdAt && known.parent === parent;
    if (pid !== this.#root || this.#rootCreatedBy === undefined) return false;
    return createdAt === undefined || (createdAt >= from && createdAt <= this.#rootCreatedBy + CLOCK_SLACK_MS);
  }
}
