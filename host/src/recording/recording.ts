import { isAbsolute, relative, sep } from 'node:path';
import { DebugError, type NoticeFacts } from 'debugmcp-plugin-api';
import { brief } from '../common/text.ts';
import type { Call, Statement } from './events/model.ts';
import type { Timeline } from './events/timeline.ts';

/** What the host itself knows of a run. */
export interface RunFacts {
  /** The arguments that started it. */
  launch: Record<string, unknown>;
  /** With `launch`, all that it takes to record it again. */
  settings: { include: string[]; exclude: string[]; timeout: number };
  /** Paths in replies are relative to this folder. */
  root: string;
  isRootElsewhere?: boolean;
  exitCode?: number;
  signal?: string;
  /** Set if the run was ended for taking this long, in milliseconds. */
  timedOutAfter?: number;
  /** The end of its output, redacted. */
  output: string;
  notices: NoticeFacts[];
}

/** A call, with the process that it was in. */
export interface Located {
  timeline: Timeline;
  call: Call;
}

/** One run, read-only. */
export class Recording {
  readonly run: RunFacts;
  /** In the order in which they began. */
  readonly timelines: readonly Timeline[];
  /** Each file's lines as they were at the end of the run. */
  readonly sources: ReadonlyMap<string, readonly string[]>;
  readonly #callsBefore = new Map<Timeline, number>();
  readonly #names = new Map<string, string>();
  readonly callCount: number = 0;

  constructor(run: RunFacts, timelines: Timeline[], sources: ReadonlyMap<string, readonly string[]>) {
    this.run = run;
    this.timelines = timelines.toSorted((a, b) => a.process.startedAt - b.process.startedAt);
    this.sources = sources;
    for (const timeline of this.timelines) {
      this.#callsBefore.set(timeline, this.callCount);
      this.callCount += timeline.calls.length;
    }
  }

  idOf(timeline: Timeline, call: Call): string {
    return `c${(this.#callsBefore.get(timeline) ?? 0) + call.index + 1}`;
  }

  findCall(id: string): Located {
    const number = /^c?\d+$/.test(id) ? Number(id.replace('c', '')) : 0;
    for (const [timeline, before] of this.#callsBefore) {
      const call = timeline.calls[number - before - 1];
      if (call) return { timeline, call };
    }
    const known = this.callCount > 0 ? `Its calls are c1 to c${this.callCount}` : 'It has no calls';
    throw new DebugError('invalid_reference', `The recording has no call ${brief(id)}`, `${known}.`);
  }

  /** A path as replies give it. */
  nameOf(path: string): string {
    let name = this.#names.get(path);
    if (name === undefined) {
      const inside = relative(this.run.root, path);
      name = inside.startsWith(`..${sep}`) || isAbsolute(inside) ? path : inside;
      this.#names.set(path, name);
    }
    return name;
  }

  /** Some lines as one. */
  codeAt(path: string, line: number, endLine = line): string {
    const lines = this.sources.get(path)?.slice(line - 1, Math.min(endLine, line + 20)) ?? [];
    return lines.map((each) => each.trim()).join(' ');
  }

  codeOf({ fn, line, endLine }: Statement): string {
    return this.codeAt(fn.path, line, endLine);
  }
}
