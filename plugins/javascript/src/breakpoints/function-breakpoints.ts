import type { DebugProtocol } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import { comparePositions, positionOf } from '../scripts/lines.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { FoundFunction } from './find-functions.ts';
import { LoopHeads, type LoopHead } from './loop-heads.ts';
import {
  breakLocations,
  nextId,
  setV8Breakpoint,
  UNUSED,
  removeV8Breakpoints,
  type Location,
  type V8Breakpoint,
} from './v8-breakpoints.ts';

interface Requested {
  id: number;
  name: string;
  isUnused?: boolean;
  /** The texts that have been searched for it. */
  searched: Set<string>;
  installed: (V8Breakpoint & { loop?: LoopHead })[];
}

/**
 * V8 has no breakpoints by name. So each script that mentions a wanted name is parsed, and a breakpoint goes on
 * the function's first statement.
 */
export class FunctionBreakpoints {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #onBound: (breakpoint: DebugProtocol.Breakpoint) => void;
  readonly #loopHeads: LoopHeads;
  readonly #dropped: Requested[] = [];
  #wanted: Requested[] = [];

  constructor(cdp: Cdp, scripts: Scripts, onBound: (breakpoint: DebugProtocol.Breakpoint) => void) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#onBound = onBound;
    this.#loopHeads = new LoopHeads(cdp, scripts);
  }

  /** A script that has none of these defines none of the functions. */
  get words(): string[] {
    return this.#wanted.map(lastWordOf);
  }

  /** Call `bind` next. */
  want(names: string[]): () => DebugProtocol.Breakpoint[] {
    const before = this.#wanted;
    const now = (this.#wanted = names.map((name): Requested => {
      const kept = before.find((each) => each.name === name);
      return kept ?? { id: nextId(), name, searched: new Set(), installed: [] };
    }));
    this.#dropped.push(...before.filter((each) => !now.includes(each)));
    return () => now.map(statusOf);
  }

  async bind(): Promise<void> {
    const dropped = this.#dropped.splice(0).flatMap(({ installed }) => installed);
    const cdpIds = dropped.flatMap(({ cdpId, loop }) => [cdpId, ...(loop?.exits ?? [])]);
    const files = this.#wanted.length > 0 ? this.#scripts.all.filter(({ path }) => path) : [];
    await Promise.all([
      removeV8Breakpoints(this.#cdp, cdpIds),
      this.#loopHeads.drop(dropped.flatMap(({ loop }) => loop ?? [])),
      ...files.map((script) => this.#search(script)),
    ]);
  }

  async reachedAt(pause: Pause): Promise<number[]> {
    const isHit = ({ cdpId, hash }: V8Breakpoint): boolean =>
      hash === pause.script?.hash && Boolean(pause.event.hitBreakpoints?.includes(cdpId));
    const hit = this.#wanted.flatMap(({ id, installed }) => installed.filter(isHit).map(({ loop }) => ({ id, loop })));
    const entered = await this.#loopHeads.entered(
      pause,
      hit.flatMap(({ loop }) => loop ?? []),
    );
    return [...new Set(hit.filter(({ loop }) => !loop || entered.includes(loop)).map(({ id }) => id))];
  }

  async #search(script: Script): Promise<void> {
    const key = `${script.hash} ${script.url}`;
    const unsearched = this.#wanted.filter(({ searched }) => !searched.has(key) && searched.add(key));
    const source = (unsearched.length > 0 && (await this.#scripts.sourceOf(script.id))) || '';
    const mentioned = unsearched.filter((wanted) => source.includes(lastWordOf(wanted)));
    if (mentioned.length === 0) return;

    const { answersTo, findFunctions } = await import('./find-functions.ts');
    const wantedBy = (name: string): Requested[] => mentioned.filter((wanted) => answersTo(name, wanted.name));
    for (const found of findFunctions(source, (name) => wantedBy(name).length > 0)) {
      for (const wanted of new Set(found.names.flatMap(wantedBy))) {
        const installed = await setV8Breakpoint(this.#cdp, script, found);
        const location = installed.locations.find(({ scriptId }) => scriptId === script.id);
        // V8 drops a function that nothing refers to, and slides the breakpoint to the code after it.
        if (location && comparePositions(positionOf(location), found.end) < 0) {
          const loop = found.isInLoop(positionOf(location))
            ? await this.#trapExits(script, found, location)
            : undefined;
          wanted.installed.push({ ...installed, loop });
        } else {
          wanted.isUnused = true;
          await removeV8Breakpoints(this.#cdp, [installed.cdpId]);
        }
        this.#onBound(statusOf(wanted));
      }
    }
  }

  async #trapExits(script: Script, { isAsync, suspensions }: FoundFunction, start: Location): Promise<LoopHead> {
    const all = await breakLocations(this.#cdp, { start, restrictToFunction: true });
    const lastBefore = suspensions().flatMap(
      (end) => all.findLast((each) => comparePositions(positionOf(each), end) < 0) ?? [],
    );
    const exits = [...all.filter(({ type }) => type === 'return'), ...lastBefore];
    const traps = await Promise.all(exits.map((each) => setV8Breakpoint(this.#cdp, script, positionOf(each))));
    return { exits: traps.map(({ cdpId }) => cdpId), isAsync };
  }
}

function statusOf({ id, installed, isUnused }: Requested): DebugProtocol.Breakpoint {
  if (installed.length > 0) return { id, verified: true };
  return { id, verified: false, message: isUnused ? UNUSED : 'No loaded script defines it yet.' };
}

function lastWordOf({ name }: Requested): string {
  return name.slice(name.lastIndexOf('.') + 1);
}
