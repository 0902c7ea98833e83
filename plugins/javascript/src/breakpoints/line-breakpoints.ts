import type { DebugProtocol, Rule } from 'debugmcp-plugin-api';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { Wanted } from '../rules/compiled-breakpoints.ts';
import type { Assignment } from '../rules/rewritten-file.ts';
import { createLoopTest } from '../rules/worth-compiling.ts';
import { comparePositions, positionOf } from '../scripts/lines.ts';
import { classify, isSamePath } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { Position } from '../scripts/syntax.ts';
import {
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
  path: string;
  /** Counted from 0, as V8 does. */
  line: number;
  boundLine?: number;
  /** Its function is one that V8 has left out. */
  isUnused?: boolean;
  /** By the script that they are for. */
  installed: Map<string, V8Breakpoint[]>;
  /** Where V8 has it. */
  locations(): Location[];
}

/** The key of the breakpoint on the file itself, which V8 binds before the file's first line runs. */
const OWN_FILE = '';

/** Breakpoints on lines: in the file itself, and in every script that a source map leads to from it. */
export class LineBreakpoints {
  /** Settles once the places that V8 has reported so far are judged. */
  resolving = Promise.resolve();
  readonly #parts: BreakpointParts;
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #onBound: (breakpoint: DebugProtocol.Breakpoint) => void;
  readonly #byFile = new Map<string, Requested[]>();
  readonly #byCdpId = new Map<string, { wanted: Requested; installed: V8Breakpoint }>();
  readonly #dropped: Requested[] = [];

  constructor(parts: BreakpointParts) {
    const { cdp, scripts, onBound } = (this.#parts = parts);
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#onBound = onBound;
    cdp.on('Debugger.breakpointResolved', ({ breakpointId, location }) => {
      const found = this.#byCdpId.get(breakpointId);
      found?.installed.locations.push(location);
      if (found)
        this.resolving = Promise.all([this.resolving, this.#noteBound(found.wanted, found.installed, [location])]).then(
          ignore,
          ignore,
        );
    });
  }

  get wanted(): Requested[] {
    return [...this.#byFile.values()].flat();
  }

  /** Those that stay as they are remain in place, so a running program cannot slip past them. Call `bind` next. */
  want(path: string, spots: { line: number; rule?: Rule }[]): () => DebugProtocol.Breakpoint[] {
    const before = this.#byFile.get(path) ?? [];
    const hasLoop = this.#parts.mayCompile && classify({ path }) === 'user' ? createLoopTest(path) : undefined;
    const now = spots.map(({ line: number, rule }): Requested => {
      const line = number - 1;
      const kept = before.find((each) => each.line === line && each.rule?.key === rule?.key);
      if (kept) return kept;
      const isWorthCompiling = hasLoop !== undefined && (rule !== undefined || hasLoop(line));
      const installed = new Map<string, V8Breakpoint[]>();
      const locations = (): Location[] => [...installed.values()].flat().flatMap((each) => each.locations);
      return { id: nextId(), path, line, spot: { path, line }, rule, isWorthCompiling, installed, locations };
    });
    this.#dropped.push(...before.filter((each) => !now.includes(each)));
    if (now.length > 0) this.#byFile.set(path, now);
    else this.#byFile.delete(path);
    return () => {
      const isLoaded = this.#scripts.all.some((script) => isSamePath(script.path, path) || script.map?.covers(path));
      const message = isLoaded ? 'There is no code on or after this line.' : 'It binds when its file loads.';
      return now.map(({ id, boundLine, isUnused }) =>
        boundLine === undefined
          ? { id, verified: false, message: isUnused ? UNUSED : message }
          : { id, verified: true, line: boundLine + 1 },
      );
    };
  }

  /** Brings V8's breakpoints in line with those wanted, in all scripts so far. */
  async bind(): Promise<void> {
    if (this.#byFile.size > 0) {
      const packages = [...this.#byFile.keys()].flatMap(
        (path) => /^.*[\\/]node_modules[\\/](@[^\\/]+.)?[^\\/]+./.exec(path)?.[0] ?? [],
      );
      const matters = (script: Script): boolean =>
        classify(script) !== 'library' || packages.some((folder) => script.path?.startsWith(folder));
      await this.#scripts.readMaps(this.#scripts.all.filter((script) => script.mapUrl && matters(script)));
    }
    const mapped = this.#scripts.all.filter(({ map }) => map);
    const work = [...this.#byFile].flatMap(([path, all]) => {
      const compiled = mapped.filter(({ map }) => map?.covers(path));
      return all.map((wanted) => this.#bindOne(wanted, compiled));
    });
    const dropped = this.#dropped.splice(0).flatMap(({ installed }) => [...installed.values()].flat());
    await Promise.all([...work, this.#removeV8Breakpoints(dropped)]);
  }

  /** Call when V8 has dropped its breakpoints in a script, and then `bind`. */
  async forget({ id }: Script): Promise<void> {
    const isThere = ({ locations }: V8Breakpoint): boolean => locations.some(({ scriptId }) => scriptId === id);
    const lost = this.wanted.flatMap(({ installed }) =>
      [...installed].flatMap(([key, all]) => (all.some(isThere) && installed.delete(key) ? all : [])),
    );
    await this.#removeV8Breakpoints(lost);
  }

  /** The breakpoints that a pause is for, given V8's ids. */
  reachedAt(location: Location, cdpIds: string[]): number[] {
    const reached = cdpIds
      .flatMap((cdpId) => this.#byCdpId.get(cdpId) ?? [])
      .filter(({ wanted, installed }) => this.#isOnItsLine(wanted, installed, location));
    const script = this.#scripts.get(location.scriptId);
    if (script && reached.length > 0) script.showsGenerated = reached.every(({ installed }) => !installed.hash);
    return [...new Set(reached.map(({ wanted }) => wanted.id))];
  }

  async #bindOne(wanted: Requested, compiled: Script[]): Promise<void> {
    const { path, line, rule } = wanted;
    const { rules, compiled: sites } = this.#parts;
    const condition = rule && rules.conditionFor(rule, path);
    const add = async (key: string, install: () => Promise<V8Breakpoint>[]): Promise<void> => {
      if (wanted.installed.has(key)) return;
      const all: V8Breakpoint[] = [];
      wanted.installed.set(key, all);
      const register = async (installed: V8Breakpoint): Promise<void> => {
        all.push(installed);
        this.#byCdpId.set(installed.cdpId, { wanted, installed });
        await this.#noteBound(wanted, installed, installed.locations);
      };
      await Promise.all(install().map((each) => each.then(register)));
    };
    // A loader has compiled the file under its own name, where its line numbers mean nothing.
    const isReplaced = compiled.some((script) => isSamePath(script.path, path));
    const own = isReplaced ? [] : this.#scripts.all.filter((script) => isSamePath(script.path, path));
    const latest = sites.assignmentAt(path, wanted);
    const needed = new Map<string, () => Promise<V8Breakpoint>[]>();
    if (latest) this.#noteCompiled(wanted, latest);
    else if (!isReplaced) needed.set(OWN_FILE, () => [setV8Breakpoint(this.#cdp, path, { line, condition })]);
    for (const script of [...(latest ? own : []), ...compiled]) {
      const assignment = sites.assignmentIn(script, wanted);
      const isAlone = sites.hasRewritten(script);
      const set = async (place: Position): Promise<V8Breakpoint> => {
        const at = script.rewritten?.toCode(place) ?? place;
        const inScript = rule && (await rules.conditionAt(rule, this.#scripts, script, at));
        return (isAlone ? setScriptBreakpoint : setV8Breakpoint)(this.#cdp, script, { ...at, condition: inScript });
      };
      const install = (): Promise<V8Breakpoint>[] =>
        script.map?.covers(path)
          ? script.map.toGenerated(path, line).map(set)
          : [setScriptBreakpoint(this.#cdp, { id: script.id }, { line, condition })];
      if (assignment) this.#noteCompiled(wanted, assignment);
      else needed.set(isAlone ? script.id : `${script.hash} ${script.url}`, install);
    }
    const unused = [...wanted.installed].flatMap(([key, all]) =>
      !needed.has(key) && wanted.installed.delete(key) ? all : [],
    );
    await Promise.all([this.#removeV8Breakpoints(unused), ...[...needed].map(([key, install]) => add(key, install))]);
    if (rule) await this.#dropStrays(wanted);
  }

  /** A rule counts its passes in the program, so it must not stay where V8 has slid it to another line. */
  async #dropStrays(wanted: Requested): Promise<void> {
    const isStray = (each: V8Breakpoint): boolean =>
      each.locations.length > 0 && !each.locations.some((location) => this.#isOnItsLine(wanted, each, location));
    const strays = [...wanted.installed].flatMap(([key, all]) => {
      wanted.installed.set(
        key,
        all.filter((each) => !isStray(each)),
      );
      return all.filter(isStray);
    });
    await this.#removeV8Breakpoints(strays);
  }

  #noteCompiled(wanted: Requested, { line, isUnused }: Assignment): void {
    if (line === undefined || wanted.boundLine !== undefined || (isUnused && wanted.isUnused)) return;
    if (isUnused) wanted.isUnused = true;
    else wanted.boundLine = line;
    this.#onBound({ id: wanted.id, verified: !isUnused, ...(isUnused ? { message: UNUSED } : { line: line + 1 }) });
  }

  async #removeV8Breakpoints(all: V8Breakpoint[]): Promise<void> {
    const cdpIds = all.map(({ cdpId }) => cdpId);
    for (const cdpId of cdpIds) this.#byCdpId.delete(cdpId);
    await removeV8Breakpoints(this.#cdp, cdpIds);
  }

  async #noteBound(wanted: Requested, installed: V8Breakpoint, locations: Location[]): Promise<void> {
    await this.#scripts
      .readOwnMaps(locations.flatMap(({ scriptId }) => this.#scripts.get(scriptId) ?? []))
      .catch(ignore);
    const lines: number[] = [];
    for (const location of locations) {
      const line = this.#lineAt(wanted, installed, location);
      if (line === undefined) continue;
      if (line === wanted.line || !(await this.#hasLeftFunction(installed, location))) lines.push(line);
      else if (wanted.boundLine === undefined) {
        wanted.isUnused = true;
        this.#onBound({ id: wanted.id, verified: false, message: UNUSED });
      }
    }
    const [nearest] = [...lines, wanted.boundLine ?? Infinity].sort(
      (a, b) => Math.abs(a - wanted.line) - Math.abs(b - wanted.line),
    );
    if (nearest === undefined || lines.length === 0 || nearest === wanted.boundLine) return;
    wanted.boundLine = nearest;
    this.#onBound({ id: wanted.id, verified: true, line: nearest + 1 });
  }

  /** V8 drops a function that nothing refers to, and slides its breakpoints to the code after it. */
  async #hasLeftFunction({ position }: V8Breakpoint, location: Location): Promise<boolean> {
    const { endOfFunctionAt } = await import('./find-functions.ts');
    const script = this.#scripts.get(location.scriptId);
    const end = script && endOfFunctionAt(script, (await this.#scripts.sourceOf(script.id)) ?? '', position);
    return end !== undefined && comparePositions(positionOf(location), end) > 0;
  }

  /** V8 slides a breakpoint on to the next code, which for a hoisted part of a line is on quite another. */
  #isOnItsLine(wanted: Requested, installed: V8Breakpoint, location: Location): boolean {
    const line = this.#lineAt(wanted, installed, location);
    if (line === undefined || (wanted.isUnused && wanted.boundLine === undefined)) return false;
    return !installed.hash || line === wanted.boundLine;
  }

  /** The line of the wanted file that a location stands for. Nothing, if V8 matched a script that was not meant. */
  #lineAt({ path }: Requested, { hash }: V8Breakpoint, location: Location): number | undefined {
    const script = this.#scripts.get(location.scriptId);
    const position = script?.rewritten?.toSource(positionOf(location)) ?? positionOf(location);
    if (!hash) return script?.map?.covers(path) ? undefined : position.line;
    const original = hash === script?.hash && script.map?.toOriginal(position);
    return original && isSamePath(original.path, path) ? original.line : undefined;
  }
}
