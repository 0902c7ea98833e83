import { clip } from '../common/text.ts';
import { HAS_PROC, processTable, type ProcessTable } from './process-table.ts';

/** Processes of one name that were treated alike. */
export interface ProcessGroup {
  name: string;
  count?: number;
  debugged: boolean;
  /** Why not. */
  reason?: string;
}

type Known = Omit<ProcessGroup, 'count'>;

const CONTAINER_TOOLS = /^(docker|docker-compose|podman|nerdctl|kubectl)$/;
const IN_CONTAINER = 'it runs its work in a container, which the debugger cannot enter; use attach_to_process';
/** Running `ps` takes tens of milliseconds. */
const LOOK_MS = HAS_PROC ? { first: 10, last: 500 } : { first: 250, last: 2000 };
const MAX_KNOWN = 20_000;

/** The processes that ran under a command. Plugins tell of theirs. The rest are seen if they last until a look. */
export class ProcessList {
  readonly #seen = new Map<number, string>();
  readonly #told = new Map<number | symbol, Known>();

  #look = (): void => {};

  watch(root: number, until: AbortSignal): void {
    const look = (pid: number, table: ProcessTable = processTable()): void => {
      const name = table.nameOf(pid);
      if (name && this.#seen.size < MAX_KNOWN) this.#seen.set(pid, clip(name, 100));
      for (const child of table.childrenOf(pid)) look(child, table);
    };
    this.#look = () => (until.aborted ? undefined : look(root));
    const again = (wait: number): void => {
      if (until.aborted) return;
      look(root);
      setTimeout(again, wait, Math.min(wait * 1.2, LOOK_MS.last)).unref();
    };
    again(LOOK_MS.first);
  }

  clear(): void {
    this.#seen.clear();
    this.#told.clear();
  }

  /** A process id can be told of twice, as a launcher becomes its program. Being debugged counts for more. */
  add({ pid, name, debugged, reason }: Known & { pid?: number }): void {
    const key = pid ?? Symbol();
    if (this.#told.size >= MAX_KNOWN || (this.#told.get(key)?.debugged && !debugged)) return;
    this.#told.set(key, { name: clip(name, 100), debugged, reason: reason && clip(reason, 400) });
  }

  /** Those that were debugged come first, and then those with a reason. */
  get groups(): ProcessGroup[] {
    this.#look();
    const others = [...this.#seen].flatMap(([pid, name]) => (this.#told.has(pid) ? [] : { name, debugged: false }));
    const groups = new Map<string, ProcessGroup>();
    for (const known of [...this.#told.values(), ...others]) {
      const each: Known =
        !known.debugged && CONTAINER_TOOLS.test(known.name) ? { ...known, reason: IN_CONTAINER } : known;
      const key = `${each.name}\0${each.debugged}\0${each.reason}`;
      const group = groups.get(key);
      groups.set(key, group ? { ...each, count: (group.count ?? 1) + 1 } : each);
    }
    const rank = ({ debugged, reason }: ProcessGroup): number => (debugged ? 0 : reason ? 1 : 2);
    return [...groups.values()].sort((a, b) => rank(a) - rank(b));
  }
}
