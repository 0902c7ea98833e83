import type { DebugProtocol, Rule } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import type { Wanted } from '../rules/compiled-breakpoints.ts';
import { comparePositions, positionOf } from '../scripts/lines.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { FoundFunction } from './find-functions.ts';
import { Generators } from './generators.ts';
import { LoopHeads, type LoopHead } from './loop-heads.ts';
import {
  breakLocations,
  nextId,
  setScriptBreakpoint,
  setV8Breakpoint,
  UNUSED,
  removeV8Breakpoints,
  type BreakpointParts,
  type Location,
  type V8Breakpoint,
} from './v8-breakpoints.ts';

interface Requested extends Wanted {
  name: string;
  isUnused?: boolean;
  isCompiledIn?: boolean;
  /** The texts that have been searched for it. */
  searched: Set<string>;
  installed: (V8Breakpoint & { loop?: LoopHead })[];
  /** Where V8 has it. */
  locations(): Location[];
}

/**
 * V8 has no breakpoints by name. So each script that mentions a wanted name is parsed, and a breakpoint goes on
 * the function's first statement.
 */
export class FunctionBreakpoints {
  readonly #parts: BreakpointParts;
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #onBound: (breakpoint: DebugProtocol.Breakpoint) => void;
  readonly #loopHeads: LoopHeads;
  readonly #dropped: Requested[] = [];
  #wanted: Requested[] = [];

  constructor(parts: BreakpointParts) {
    const { cdp, scripts, onBound } = (this.#parts = parts);
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#onBound = onBound;
    this.#loopHeads = new LoopHeads(cdp, scripts);
  }

  get wanted(): Requested[] {
    return this.#wanted;
  }

  /** Call `bind` next. */
  want(spots: { name: string; rule?: Rule }[]): () => DebugProtocol.Breakpoint[] {
    const before = this.#wanted;
    const now = (this.#wanted = spots.map(({ name, rule }): Requested => {
      const kept = before.find((each) => each.name === name && each.rule?.key === rule?.key);
      if (kept) return kept;
      const isWorthCompiling = this.#parts.mayCompile && rule !== undefined;
      const installed: Requested['installed'] = [];
      const locations = (): Location[] => installed.flatMap((each) => each.locations);
      return { id: nextId(), name, spot: { name }, rule, isWorthCompiling, searched: new Set(), installed, locations };
    }));
    this.#dropped.push(...before.filter((each) => !now.includes(each)));
    return () => now.map(statusOf);
  }

  async bind(): Promise<void> {
    const dropped = this.#dropped.splice(0).flatMap(({ installed }) => installed);
    const files = this.#wanted.length > 0 ? this.#scripts.all.filter(({ path }) => path) : [];
    await Promise.all([this.#remove(dropped), ...files.map((script) => this.#search(script))]);
  }

  /** Call when V8 has dropped its breakpoints in a script, and then `bind`. */
  async forget({ id, hash, url }: Script): Promise<void> {
    const lost = this.#wanted.flatMap(({ searched, installed }) => {
      for (const key of [id, `${hash} ${url}`]) searched.delete(key);
      const all = installed.splice(0);
      installed.push(...all.filter((each) => each.hash !== hash));
      return all.filter((each) => each.hash === hash);
    });
    await this.#remove(lost);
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

  async #remove(all: Requested['installed']): Promise<void> {
    const cdpIds = all.flatMap(({ cdpId, loop }) => [cdpId, ...(loop?.exits ?? [])]);
    await Promise.all([
      removeV8Breakpoints(this.#cdp, cdpIds),
      this.#loopHeads.drop(all.flatMap(({ loop }) => loop ?? [])),
    ]);
  }

  #takeCompiled(script: Script, wanted: Requested): boolean {
    const assignment = this.#parts.compiled.assignmentIn(script, wanted);
    if (!assignment) return false;
    if (assignment.isUnused) wanted.isUnused = true;
    else wanted.isCompiledIn = true;
    this.#onBound(statusOf(wanted));
    return true;
  }

  async #search(script: Script): Promise<void> {
    const key = this.#parts.compiled.hasRewritten(script) ? script.id : `${script.hash} ${script.url}`;
    const unsearched = this.#wanted
      .filter(({ searched }) => !searched.has(key) && searched.add(key))
      .filter((wanted) => !this.#takeCompiled(script, wanted));
    const source = (unsearched.length > 0 && (await this.#scripts.sourceOf(script.id))) || '';
    const mentioned = unsearched.filter((wanted) => source.includes(lastWordOf(wanted)));
    if (mentioned.length === 0) return;

    const { answersTo, findFunctions } = await import('./find-functions.ts');
    const wantedBy = (name: string): Requested[] => mentioned.filter((wanted) => answersTo(name, wanted.name));
    for (const found of findFunctions(source, (name) => wantedBy(name).length > 0)) {
      for (const wanted of new Set(found.names.flatMap(wantedBy))) {
        const { line, column } = found;
        // A loop's head is passed more often than the function is called, so the host must judge its rule.
        const condition =
          wanted.rule && !found.startsWithLoop
            ? await this.#parts.rules.conditionAt(wanted.rule, this.#scripts, script, found)
            : undefined;
        const set = this.#parts.compiled.hasRewritten(script) ? setScriptBreakpoint : setV8Breakpoint;
        const installed = await set(this.#cdp, script, { line, column, condition });
        const location = installed.locations.find(({ scriptId }) => scriptId === script.id);
        // V8 drops a function that nothing refers to, and slides the breakpoint to the code after it.
        if (location && comparePositions(positionOf(location), found.end) < 0) {
          const loop = found.isInLoop(positionOf(location))
            ? await this.#trapExits(script, found, location)
            : undefined;
          wanted.installed.push({ ...installed, loop });
        } else {
          wanted.isUnused ||= installed.cdpId !== '';
          await removeV8Breakpoints(this.#cdp, [installed.cdpId]);
        }
        this.#onBound(statusOf(wanted));
      }
    }
  }

  async #trapExits(
    script: Script,
    { isAsync, isGenerator, suspensions }: FoundFunction,
    start: Location,
  ): Promise<LoopHead> {
    const all = await breakLocations(this.#cdp, { start, restrictToFunction: true });
    const lastBefore = suspensions().flatMap(
      (end) => all.findLast((each) => comparePositions(positionOf(each), end) < 0) ?? [],
    );
    const exits = [...all.filter(({ type }) => type === 'return'), ...lastBefore];
    const traps = await Promise.all(exits.map((each) => setV8Breakpoint(this.#cdp, script, positionOf(each))));
    const generators = isGenerator ? new Generators(this.#cdp, isAsync) : undefined;
    return { exits: traps.map(({ cdpId }) => cdpId), isAsync, generators };
  }
}

function statusOf({ id, installed, isUnused, isCompiledIn }: Requested): DebugProtocol.Breakpoint {
  if (installed.length > 0 || isCompiledIn) return { id, verified: true };
  return { id, verified: false, message: isUnused ? UNUSED : 'No loaded script defines it yet.' };
}

function lastWordOf({ name }: Requested): string {
  return name.slice(name.lastIndexOf('.') + 1);
}
