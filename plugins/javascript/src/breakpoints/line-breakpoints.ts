import type { DebugProtocol } from 'debugmcp-plugin-api';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { comparePositions, positionOf } from '../scripts/lines.ts';
import { classify, isSamePath } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import { nextId, plant, UNUSED, uproot, type Location, type Planted } from './plant.ts';

interface Wanted {
  id: number;
  path: string;
  /** Counted from 0, as V8 does. */
  line: number;
  condition?: string;
  boundLine?: number;
  /** Its function is one that V8 has left out. */
  isUnused?: boolean;
  /** By the script that they are for. */
  planted: Map<string, Planted[]>;
}

/** The key of the breakpoint on the file itself, which V8 binds before the file's first line runs. */
const OWN_FILE = '';

/** Breakpoints on lines: in the file itself, and in every script that a source map leads to from it. */
export class LineBreakpoints {
  /** Settles once the places that V8 has reported so far are judged. */
  resolving = Promise.resolve();
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #onBound: (breakpoint: DebugProtocol.Breakpoint) => void;
  readonly #byFile = new Map<string, Wanted[]>();
  readonly #byCdpId = new Map<string, { wanted: Wanted; planted: Planted }>();
  readonly #dropped: Wanted[] = [];

  constructor(cdp: Cdp, scripts: Scripts, onBound: (breakpoint: DebugProtocol.Breakpoint) => void) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#onBound = onBound;
    cdp.on('Debugger.breakpointResolved', ({ breakpointId, location }) => {
      const found = this.#byCdpId.get(breakpointId);
      found?.planted.locations.push(location);
      if (found)
        this.resolving = Promise.all([this.resolving, this.#noteBound(found.wanted, found.planted, [location])]).then(
          ignore,
          ignore,
        );
    });
  }

  get files(): string[] {
    return [...this.#byFile.keys()];
  }

  get conditionalLocations(): Location[] {
    return [...this.#byCdpId.values()].flatMap(({ wanted, planted }) => (wanted.condition ? planted.locations : []));
  }

  /** Those that stay as they are remain in place, so a running program cannot slip past them. Call `bind` next. */
  want(path: string, spots: DebugProtocol.SourceBreakpoint[]): () => DebugProtocol.Breakpoint[] {
    const before = this.#byFile.get(path) ?? [];
    const now = spots.map(({ line, condition }): Wanted => {
      const kept = before.find((each) => each.line === line - 1 && each.condition === condition);
      return kept ?? { id: nextId(), path, line: line - 1, condition, planted: new Map() };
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
      const packages = this.files.flatMap(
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
    const dropped = this.#dropped.splice(0).flatMap(({ planted }) => [...planted.values()].flat());
    await Promise.all([...work, this.#uproot(dropped)]);
  }

  /** The breakpoints that a pause is for, given V8's ids. */
  reachedAt(location: Location, cdpIds: string[]): number[] {
    const reached = cdpIds
      .flatMap((cdpId) => this.#byCdpId.get(cdpId) ?? [])
      .filter(({ wanted, planted }) => this.#isOnItsLine(wanted, planted, location));
    const script = this.#scripts.get(location.scriptId);
    if (script && reached.length > 0) script.showsGenerated = reached.every(({ planted }) => !planted.hash);
    return [...new Set(reached.map(({ wanted }) => wanted.id))];
  }

  async #bindOne(wanted: Wanted, compiled: Script[]): Promise<void> {
    const { path, line, condition } = wanted;
    const add = async (key: string, planting: () => Promise<Planted>[]): Promise<void> => {
      if (wanted.planted.has(key)) return;
      const all: Planted[] = [];
      wanted.planted.set(key, all);
      const register = async (planted: Planted): Promise<void> => {
        all.push(planted);
        this.#byCdpId.set(planted.cdpId, { wanted, planted });
        await this.#noteBound(wanted, planted, planted.locations);
      };
      await Promise.all(planting().map((each) => each.then(register)));
    };
    const plantIn = (script: Script): Promise<Planted>[] =>
      (script.map?.toGenerated(path, line) ?? []).map((place) => plant(this.#cdp, script, { ...place, condition }));
    // A loader has compiled the file under its own name, where its line numbers mean nothing.
    const isReplaced = compiled.some((script) => isSamePath(script.path, path));
    await Promise.all([
      isReplaced
        ? this.#uproot(wanted.planted.get(OWN_FILE)?.splice(0) ?? [])
        : add(OWN_FILE, () => [plant(this.#cdp, path, { line, condition })]),
      ...compiled.map((script) => add(`${script.hash} ${script.url}`, () => plantIn(script))),
    ]);
  }

  async #uproot(all: Planted[]): Promise<void> {
    const cdpIds = all.map(({ cdpId }) => cdpId);
    for (const cdpId of cdpIds) this.#byCdpId.delete(cdpId);
    await uproot(this.#cdp, cdpIds);
  }

  async #noteBound(wanted: Wanted, planted: Planted, locations: Location[]): Promise<void> {
    await this.#scripts
      .readOwnMaps(locations.flatMap(({ scriptId }) => this.#scripts.get(scriptId) ?? []))
      .catch(ignore);
    const lines: number[] = [];
    for (const location of locations) {
      const line = this.#lineAt(wanted, planted, location);
      if (line === undefined) continue;
      if (line === wanted.line || !(await this.#hasLeftFunction(planted, location))) lines.push(line);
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
  async #hasLeftFunction({ position }: Planted, location: Location): Promise<boolean> {
    const { endOfFunctionAt } = await import('./find-functions.ts');
    const script = this.#scripts.get(location.scriptId);
    const end = script && endOfFunctionAt(script, (await this.#scripts.sourceOf(script.id)) ?? '', position);
    return end !== undefined && comparePositions(positionOf(location), end) > 0;
  }

  /** V8 slides a breakpoint on to the next code, which for a hoisted part of a line is on quite another. */
  #isOnItsLine(wanted: Wanted, planted: Planted, location: Location): boolean {
    const line = this.#lineAt(wanted, planted, location);
    if (line === undefined || (wanted.isUnused && wanted.boundLine === undefined)) return false;
    return !planted.hash || line === wanted.boundLine;
  }

  /** The line of the wanted file that a location stands for. Nothing, if V8 matched a script that was not meant. */
  #lineAt(
    { path }: Wanted,
    { hash }: Planted,
    { scriptId, lineNumber, columnNumber = 0 }: Location,
  ): number | undefined {
    const script = this.#scripts.get(scriptId);
    if (!hash) return script?.map?.covers(path) ? undefined : lineNumber;
    const original = hash === script?.hash && script.map?.toOriginal({ line: lineNumber, column: columnNumber });
    return original && isSamePath(original.path, path) ? original.line : undefined;
  }
}
