import {
  causeOf,
  isDebugError,
  type DebugProtocol,
  type Events,
  type Manifest,
  type Rule,
  type Suspension,
} from 'debugmcp-plugin-api';
import { deferred } from '../../common/deferred.ts';
import { SerialQueue } from '../../common/serial-queue.ts';
import type { Engine } from '../engine.ts';
import type { Notices } from '../notices.ts';
import type { Breakpoint } from './breakpoint.ts';
import { Rules } from './rules.ts';

/** DAP sets a file's breakpoints as one list, all function breakpoints as another, and watchpoints as a third. */
const FUNCTIONS = Symbol('functions');
const WATCHES = Symbol('watches');
type ListKey = string | typeof FUNCTIONS | typeof WATCHES;

/** Breakpoints at one place, which are one to the engine. */
type Group = [Breakpoint, ...Breakpoint[]];

/** The session's breakpoints, and the engines that have them. */
interface Stored {
  readonly all: readonly Breakpoint[];
  readonly binders: { readonly size: number };
}

/** Keeps the engine's breakpoints in step with the session's. */
export class Binder {
  readonly rules = new Rules();
  /** The engine has sent its last event. */
  readonly drained = deferred();
  readonly #engine: Engine;
  readonly #stored: Stored;
  readonly #notices: Notices;
  readonly #manifest: Manifest;
  readonly #queue = new SerialQueue();
  /** An update of an engine's breakpoint can overtake the answer that tells us its id. */
  readonly #earlyUpdates = new Map<number, DebugProtocol.Breakpoint>();
  readonly #engineIds = new WeakMap<Breakpoint, number | undefined>();
  /** The other way round, for each list as it was last sent. */
  readonly #byEngineId = new Map<ListKey, Map<number, Breakpoint[]>>();
  readonly #sentRules = new WeakMap<Breakpoint, Rule | undefined>();
  /** Those whose false hits the engine passes over itself. */
  readonly #prefiltered = new WeakSet<Breakpoint>();
  /** This engine's code stays as it was loaded, so its lines stay too when an edit moves a breakpoint for others. */
  readonly #lines = new WeakMap<Breakpoint, { asked: number; bound?: number }>();
  #temporary: readonly Breakpoint[] = [];
  #isWithdrawn = false;

  constructor(engine: Engine, stored: Stored, notices: Notices, manifest: Manifest) {
    this.#manifest = manifest;
    this.#notices = notices;
    this.#engine = engine;
    this.#stored = stored;
  }

  get active(): Breakpoint[] {
    const isOurs = ({ enabled, watchPlace, status }: Breakpoint): boolean =>
      enabled && (!watchPlace || status.facts.watch?.engine === this.#engine);
    return this.#isWithdrawn ? [] : [...this.#stored.all, ...this.#temporary].filter(isOurs);
  }

  /** The line that it stops on in this engine. */
  lineOf(breakpoint: Breakpoint): number | undefined {
    const { asked, bound = asked } = this.#lines.get(breakpoint) ?? {};
    return bound ?? breakpoint.line;
  }

  isAmong(breakpoint: Breakpoint, engineIds: (number | undefined)[]): boolean {
    const id = this.#engineIds.get(breakpoint);
    return id !== undefined && engineIds.includes(id);
  }

  /** Call with breakpoints that were added, removed or toggled. */
  async sync(changed: readonly Breakpoint[]): Promise<void> {
    const keys = new Set(changed.map(listKeyOf));
    // A newcomer may share a place with a breakpoint whose condition the engine holds.
    const active = new Set(this.active);
    for (const each of changed) {
      if (active.has(each)) each.status.startLap();
      else this.rules.drop(each);
    }
    for (const each of active) if (keys.has(listKeyOf(each))) this.#prefiltered.delete(each);
    await this.#send(keys);
  }

  async setTemporary(breakpoints: readonly Breakpoint[]): Promise<void> {
    const before = this.#temporary;
    const changed = [...before, ...breakpoints].filter((each) => before.includes(each) !== breakpoints.includes(each));
    this.#temporary = breakpoints;
    if (changed.length > 0) await this.sync(changed);
  }

  /** The engine has read their file anew. */
  async takeNewLines(breakpoints: readonly Breakpoint[]): Promise<void> {
    const moved = breakpoints.filter((each) => this.#askedLine(each) !== each.linePlace?.line);
    for (const breakpoint of moved) this.#lines.delete(breakpoint);
    await this.sync(moved);
  }

  /** Takes every breakpoint out of the engine, before a detach. */
  async withdraw(): Promise<void> {
    const { active } = this;
    this.#isWithdrawn = true;
    await this.sync(active);
  }

  /** Lets the engine pass over false hits, now that the host has seen that the line is reached. */
  async prefilter(breakpoint: Breakpoint): Promise<void> {
    const { linePlace, line } = breakpoint;
    const { plan, capabilities } = this.#engine;
    if (!plan.conditions?.toPrefilter || capabilities.supportsRules || this.#prefiltered.has(breakpoint)) return;
    if (!linePlace || !line) return;
    if (this.active.some((other) => other !== breakpoint && other.isAt(linePlace.file, line))) return;
    this.#prefiltered.add(breakpoint);
    breakpoint.status.loseCount();
    await this.#send(new Set([linePlace.file]));
  }

  /** Sends their lists again where a rule is no longer the one to give. */
  async refreshRules(breakpoints: readonly Breakpoint[]): Promise<void> {
    const keys = [...new Set(breakpoints.map(listKeyOf))].filter((key) => this.#hasStaleRule(this.#groupsOf(key)));
    if (keys.length > 0) await this.#send(new Set(keys));
  }

  onBreakpointEvent({ reason, breakpoint: update }: Events['breakpoint']): void {
    const { id } = update;
    if (id === undefined) return;
    const known = [...this.#byEngineId.values()].flatMap((list) => list.get(id) ?? []).filter(({ enabled }) => enabled);
    if (reason === 'removed') {
      for (const watchpoint of known.filter(({ watchPlace }) => watchPlace)) {
        watchpoint.lapse('Its variable went out of scope.');
        this.#notices.add(
          `Watchpoint ${watchpoint.id} is off: ${watchpoint.watchPlace?.expression} went out of scope.`,
        );
      }
      return;
    }
    for (const breakpoint of known) this.#bind(breakpoint, update);
    if (known.length === 0) this.#earlyUpdates.set(id, update);
    else void this.refreshRules(known);
  }

  #askedLine(breakpoint: Breakpoint): number | undefined {
    const { linePlace } = breakpoint;
    if (linePlace && !this.#lines.has(breakpoint)) this.#lines.set(breakpoint, { asked: linePlace.line });
    return this.#lines.get(breakpoint)?.asked;
  }

  #bind(breakpoint: Breakpoint, answer: DebugProtocol.Breakpoint): void {
    const lines = this.#lines.get(breakpoint);
    if (lines && answer.verified) lines.bound = answer.line ?? lines.bound;
    // Under a command, what one language says of another's file explains nothing.
    const { language = this.#manifest.language } = breakpoint.linePlace?.syntax ?? {};
    if (!answer.verified && language !== this.#manifest.language) return;
    const isCurrent = lines?.asked === breakpoint.linePlace?.line;
    breakpoint.status.bind(isCurrent ? answer : { ...answer, line: undefined }, this);
  }

  #send(keys: Set<ListKey>): Promise<unknown> {
    return this.#queue.run(async () => {
      await Promise.all([...keys].map((key) => this.#sendList(key)));
      this.#earlyUpdates.clear();
    });
  }

  #groupsOf(key: ListKey): Group[] {
    const byPlace = new Map<string | number, Group>();
    for (const breakpoint of this.active.filter((each) => listKeyOf(each) === key)) {
      const place = this.#askedLine(breakpoint) ?? breakpoint.functionName ?? breakpoint.id;
      byPlace.set(place, [breakpoint, ...(byPlace.get(place) ?? [])]);
    }
    return [...byPlace.values()];
  }

  /** Of breakpoints that share a line, the host judges all, so that none hides a pass from another. */
  #rulesOf(groups: Group[]): (Rule | undefined)[] {
    if (!this.#engine.capabilities.supportsRules) return [];
    const lines = groups.map(([first]) => first.linePlace && this.lineOf(first));
    const counts = new Map<number | undefined, number>();
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
    return groups.map(([first, ...others], index) => {
      const line = lines[index];
      const isAlone = others.length === 0 && (!line || counts.get(line) === 1);
      if (isAlone && !first.watchPlace) return this.rules.give(first, this.#stored.binders.size > 1);
      for (const each of [first, ...others]) this.rules.drop(each);
      return undefined;
    });
  }

  #hasStaleRule(groups: Group[]): boolean {
    const rules = this.#rulesOf(groups);
    return groups.some(([first], index) => this.#sentRules.get(first) !== rules[index]);
  }

  async #sendList(key: ListKey): Promise<void> {
    const groups = this.#groupsOf(key);
    const rules = this.#rulesOf(groups);
    groups.forEach(([first], index) => this.#sentRules.set(first, rules[index]));
    let answers: DebugProtocol.Breakpoint[];
    try {
      if (key === WATCHES) answers = await this.#setWatches(groups);
      else answers = await (key === FUNCTIONS ? this.#setFunctions(groups) : this.#setLines(key, groups));
    } catch (error) {
      // The run's end is told elsewhere. The breakpoints stay in the session for the next one.
      if (isDebugError(error, 'engine_lost')) return;
      answers = groups.map(() => ({ verified: false, message: causeOf(error) }));
    }
    const byEngineId = new Map<number, Breakpoint[]>();
    this.#byEngineId.set(key, byEngineId);
    groups.forEach((group, index) => {
      const answer = answers[index] ?? { verified: false };
      const latest = (answer.id !== undefined && !answer.verified && this.#earlyUpdates.get(answer.id)) || answer;
      if (latest.id !== undefined) byEngineId.set(latest.id, [...(byEngineId.get(latest.id) ?? []), ...group]);
      for (const breakpoint of group) {
        this.#bind(breakpoint, latest);
        this.#engineIds.set(breakpoint, latest.id);
      }
    });
    // The engine may have moved two of them to one line.
    if (rules.some(Boolean) && this.#hasStaleRule(this.#groupsOf(key))) await this.#sendList(key);
  }

  async #setLines(path: string, groups: Group[]): Promise<DebugProtocol.Breakpoint[]> {
    const { plan, hooks } = this.#engine;
    const breakpoints = groups.map((group) => {
      const [first] = group;
      const held = this.#prefiltered.has(first) ? first.spec.condition : undefined;
      const condition = held && hooks.callSync('conditions', () => plan.conditions?.toPrefilter?.(held));
      return { line: this.#askedLine(first) ?? 0, condition, ...this.#extrasOf(group) };
    });
    return (await this.#engine.request('setBreakpoints', { source: { path }, breakpoints })).breakpoints;
  }

  async #setFunctions(groups: Group[]): Promise<DebugProtocol.Breakpoint[]> {
    requireFunctionBreakpoints(this.#engine);
    const breakpoints = groups.map((group) => ({ name: group[0].functionName ?? '', ...this.#extrasOf(group) }));
    return (await this.#engine.request('setFunctionBreakpoints', { breakpoints })).breakpoints;
  }

  #extrasOf(group: Group): Suspension & { rule?: Rule } {
    const rule = this.#sentRules.get(group[0]);
    const isOneThread = group.every(({ spec }) => spec.suspendPolicy === 'thread');
    return { ...(isOneThread && { suspendPolicy: 'thread' }), ...(rule && { rule }) };
  }

  async #setWatches(groups: Group[]): Promise<DebugProtocol.Breakpoint[]> {
    const breakpoints = groups.map(([{ status, watchPlace }]) => ({
      dataId: status.facts.watch?.dataId ?? '',
      accessType: watchPlace?.access,
    }));
    return (await this.#engine.request('setDataBreakpoints', { breakpoints })).breakpoints;
  }
}

export function requireFunctionBreakpoints(engine: Engine): void {
  engine.require(
    'supportsFunctionBreakpoints',
    'has no function breakpoints',
    'Give `file` with `line` or `statement`.',
  );
}

function listKeyOf({ linePlace, watchPlace }: Breakpoint): ListKey {
  return linePlace?.file ?? (watchPlace ? WATCHES : FUNCTIONS);
}
