import { setTimeout } from 'node:timers/promises';
import type { DebugProtocol, EventChannel, Events, Handlers } from 'debugmcp-plugin-api';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import type { LoadPauses } from '../loading/load-pauses.ts';
import { CompiledBreakpoints, type Edit, type Wanted } from '../rules/compiled-breakpoints.ts';
import type { RemoteRules } from '../rules/remote-rules.ts';
import type { Site } from '../rules/rewritten-file.ts';
import { comparePositions, positionOf } from '../scripts/lines.ts';
import { isSamePath } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import { FunctionBreakpoints } from './function-breakpoints.ts';
import { LineBreakpoints } from './line-breakpoints.ts';
import { removeV8Breakpoints, type BreakpointParts, type Location } from './v8-breakpoints.ts';

interface Parts {
  cdp: Cdp;
  scripts: Scripts;
  loadPauses: LoadPauses;
  rules: RemoteRules;
  events: EventChannel;
  /** An attached program would keep compiled-in code after we have left. */
  mayCompile: boolean;
}

/** A process that waits in native code, as in `execSync`, answers nothing until that is over. */
const BUSY_MS = 2000;
/** A running function may be on the stack at one moment, and off it at the next. */
const TRIES = 5;
const BUSY = 'The process is blocked, and takes the breakpoint when it goes on.';

/** The user's breakpoints of both kinds. Each is compiled into the program, or is one of V8's. */
export class Breakpoints {
  readonly #parts: Parts;
  readonly #lines: LineBreakpoints;
  readonly #functions: FunctionBreakpoints;
  readonly #compiled: CompiledBreakpoints;
  /** A breakpoint's id and a script's, if an edit cannot put the one into the other. */
  readonly #refused = new Set<string>();
  #binding: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
    const { cdp, scripts, rules, events, mayCompile } = parts;
    const onBound = (breakpoint: DebugProtocol.Breakpoint): void =>
      events.emit({ event: 'breakpoint', body: { reason: 'changed', breakpoint } });
    const compiled = (this.#compiled = new CompiledBreakpoints(cdp, scripts, rules));
    const shared: BreakpointParts = { cdp, scripts, rules, compiled, onBound, mayCompile };
    this.#lines = new LineBreakpoints(shared);
    this.#functions = new FunctionBreakpoints(shared);
  }

  requests(isRunning: () => boolean): Handlers {
    const answer = async (
      describe: () => DebugProtocol.Breakpoint[],
    ): Promise<{ breakpoints: DebugProtocol.Breakpoint[] }> => {
      this.#compiled.wanted = [...this.#lines.wanted, ...this.#functions.wanted];
      const worthy = this.#compiled.wanted.filter(({ isWorthCompiling }) => isWorthCompiling);
      const toRewrite = worthy.length > 0 ? criteriaOf(worthy) : undefined;
      const holding = this.#parts.loadPauses.update({ ...criteriaOf(this.#compiled.wanted), toRewrite });
      // A function that V8's condition has slowed may never leave the stack again, so the edit comes first.
      if (isRunning()) this.#inTurn(() => this.#compileLoaded(), holding).catch(ignore);
      const done = Promise.all([holding, this.bind(holding)]).then(() => false);
      const isBusy = await (isRunning() ? Promise.race([done, setTimeout(BUSY_MS, true, { ref: false })]) : done);
      return { breakpoints: describe().map((each) => (isBusy ? { ...each, message: BUSY } : each)) };
    };
    return {
      setBreakpoints: ({ source, breakpoints = [] }) => answer(this.#lines.want(source.path ?? '', breakpoints)),
      setFunctionBreakpoints: ({ breakpoints }) => answer(this.#functions.want(breakpoints)),
    };
  }

  get conditionalLocations(): Location[] {
    return [...this.#lines.wanted, ...this.#functions.wanted].flatMap((each) => (each.rule ? each.locations() : []));
  }

  /** Binds them in all scripts so far. */
  bind(after?: Promise<void>): Promise<void> {
    return this.#inTurn(() => this.#bind(), after);
  }

  /** At a pause in one of Node's functions that compile. */
  async beforeCompile(pause: Pause): Promise<void> {
    const { loadPauses, rules, scripts } = this.#parts;
    await loadPauses.hooks.replaceSource(pause, rules.expression, async (loaded) => {
      let code: string | undefined;
      await this.#inTurn(async () => {
        code = await this.#compiled.rewrite(loaded);
        // V8's breakpoints for an earlier script of this name would hold in the new one too.
        const earlier = code ? scripts.all.filter(({ url, path }) => [url, path].includes(loaded.name)) : [];
        await Promise.all(earlier.map((script) => this.#functions.forget(script)));
        await this.#bind();
      });
      return code;
    });
  }

  /** Call before the program runs on freely. An edit would outdate the places in this pause. */
  async beforeResume(pause: Pause): Promise<void> {
    const { cdp } = this.#parts;
    await this.#inTurn(() => this.#compileLoaded(pause));
    if (!pause.script?.rewritten) return;
    // V8 does not optimize a function that it has stepped in, until that loses its last breakpoint.
    const trap = await cdp.send('Debugger.setBreakpoint', { location: pause.frame().location }).catch(ignore);
    await removeV8Breakpoints(cdp, trap ? [trap.breakpointId] : []);
  }

  /** Changes a script that is loaded, and keeps its breakpoints. Says whether V8 took the change. */
  async edit(script: Script, isPaused: boolean, edit: Edit): Promise<boolean> {
    let isDone = false;
    await this.#inTurn(async () => {
      const isSafe = this.#parts.mayCompile && (isPaused || this.#countIn(script) === 0);
      isDone = isSafe && (await this.#edit(script, edit)) === 'done';
    });
    return isDone;
  }

  /** `sites` are those that have just said to stop. */
  async stopAt(pause: Pause, sites: Site[] = []): Promise<Events['stopped'] | undefined> {
    const { hitBreakpoints = [] } = pause.event;
    if (hitBreakpoints.length + sites.length === 0) return undefined;
    // A running program can reach a breakpoint before we have read the answer that gave its id.
    await Promise.allSettled([this.#binding, this.#lines.resolving]);
    const { location } = pause.frame();
    const compiled = this.#compiled.reachedAt(location, sites);
    const lineIds = this.#lines.reachedAt(location, hitBreakpoints);
    const functionIds = await this.#functions.reachedAt(pause);
    const hitBreakpointIds = [...new Set([...compiled.map(({ id }) => id), ...lineIds, ...functionIds])];
    if (hitBreakpointIds.length === 0) return undefined;
    const isAtLine = lineIds.length > 0 || compiled.some(({ spot }) => 'path' in spot);
    return { reason: isAtLine ? 'breakpoint' : 'function breakpoint', hitBreakpointIds };
  }

  /** One round runs at a time. */
  async #inTurn(work: () => Promise<void>, after?: Promise<void>): Promise<void> {
    const done = Promise.allSettled([this.#binding, after]).then(work);
    this.#binding = done;
    await done;
  }

  async #bind(): Promise<void> {
    const { rules, scripts } = this.#parts;
    // Node 24 waits for a debugger before it can run our code. The next round comes before the program's first line.
    await this.#compiled.sync().catch(ignore);
    const contexts = new Set(rules.isInstalled ? scripts.all.flatMap((each) => (each.path ? each.contextId : [])) : []);
    await Promise.all([...contexts].map((contextId) => rules.declareIn(contextId)));
    await Promise.all([this.#lines.bind(), this.#functions.bind()]);
  }

  /** Compiles breakpoints into scripts that were loaded without them. */
  async #compileLoaded(pause?: Pause): Promise<void> {
    const all = [...this.#lines.wanted, ...this.#functions.wanted];
    for (const wanted of all.filter(({ isWorthCompiling }) => isWorthCompiling)) {
      for (const script of await this.#findEditable(wanted, pause)) {
        const key = `${wanted.id} ${script.id}`;
        for (let tries = pause ? 1 : TRIES; tries > 0 && !this.#refused.has(key); tries--) {
          const outcome = await this.#edit(script, (file) => {
            const added = file.plan(wanted.spot, wanted.rule, true);
            return added?.length ? { sites: [...file.contents.sites, ...added] } : undefined;
          });
          if (outcome === 'refused') this.#refused.add(key);
          if (outcome !== 'blocked') break;
        }
      }
    }
  }

  async #findEditable(wanted: Wanted & { locations(): Location[] }, pause: Pause | undefined): Promise<Script[]> {
    const { scripts } = this.#parts;
    const { spot } = wanted;
    const ids = wanted
      .locations()
      .flatMap((location) => (pause && isOnStack(location, pause) ? [] : location.scriptId));
    const isNew = !pause && ids.length === 0 && 'path' in spot;
    if (isNew) await scripts.readOwnMaps();
    const isThere = ({ id, path, map }: Script): boolean =>
      ids.includes(id) || (isNew && (isSamePath(path, spot.path) || Boolean(map?.covers(spot.path))));
    return scripts.all.filter((script) => isThere(script) && (pause || this.#countIn(script) === Number(!isNew)));
  }

  async #edit(script: Script, edit: Edit): ReturnType<CompiledBreakpoints['edit']> {
    const outcome = await this.#compiled.edit(script, edit);
    if (outcome !== 'done') return outcome;
    await Promise.all([this.#lines.forget(script), this.#functions.forget(script)]);
    await this.#bind();
    return outcome;
  }

  /** How many V8 has in a script. After an edit, a running program would miss them until they are set again. */
  #countIn({ id }: Script): number {
    const all = [...this.#lines.wanted, ...this.#functions.wanted];
    return all.filter((each) => each.locations().some(({ scriptId }) => scriptId === id)).length;
  }
}

function criteriaOf(all: Wanted[]): { files: string[]; words: string[] } {
  const files = all.flatMap(({ spot }) => ('path' in spot ? spot.path : []));
  const words = all.flatMap(({ spot }) => ('name' in spot ? spot.name.slice(spot.name.lastIndexOf('.') + 1) : []));
  return { files: [...new Set(files)], words };
}

/** Whether a function that is running has this location in its own code, or may have. */
function isOnStack(location: Location, pause: Pause): boolean {
  const at = positionOf(location);
  return pause.event.callFrames.some(({ scopeChain, functionLocation }) => {
    const { startLocation: start, endLocation: end } = scopeChain.find(({ type }) => type === 'local') ?? {};
    const isTop = functionLocation?.lineNumber === 0 && functionLocation.columnNumber === 0;
    if (isTop || !start || !end || start.scriptId !== location.scriptId) return false;
    return comparePositions(positionOf(start), at) <= 0 && comparePositions(at, positionOf(end)) <= 0;
  });
}
