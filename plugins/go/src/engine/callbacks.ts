import { CURRENT, Kind, type Address, type Location } from '../delve/api.ts';
import { SHALLOW, type Delve } from '../delve/client.ts';
import { escapeRegExp } from '../values/values.ts';
import type { Goals } from './goals.ts';
import type { Goroutines } from './goroutines.ts';
import type { Packages } from './packages.ts';

interface Parts {
  delve: Delve;
  goals: Goals;
  goroutines: Goroutines;
  packages: Packages;
}

const RUNS_DEFERRED = /^runtime\.(deferreturn|gopanic)$|\.deferwrap\d+$/;
const DEPTH = 64;
const WITH_DEFERS = 1;
const INNER = String.raw`(\.func|-range)\d`;

/** A step that passes over library code stops where that calls back: in a loop's body, a callback or a deferred call. */
export class Callbacks {
  readonly #parts: Parts;
  readonly #entries = new Map<string, Address[]>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Delve's own step in needs help only from one deferred call to the next. */
  async aim(goroutine: number, isStepIn: boolean): Promise<void> {
    const { delve, goals, goroutines } = this.#parts;
    if (isStepIn && !RUNS_DEFERRED.test((await goroutines.locations(goroutine, 2))[1]?.function?.name ?? '')) return;
    const { Locations } = await delve.call('Stacktrace', { Id: goroutine, Depth: DEPTH, Opts: WITH_DEFERS });
    const frames = Locations ?? [];
    const deferred = frames.flatMap(({ Defers }) => Defers ?? []).map(({ DeferredLoc }) => DeferredLoc.function?.name);
    const patterns = deferred.map((name) => escapeRegExp(name ?? ''));
    if (!isStepIn) patterns.push(...(await this.#handedOver(goroutine, frames)));
    const entries = await this.#entriesOf(`^(${[...new Set(patterns)].join('|')})$`);
    await Promise.all(entries.map((addr) => goals.add({ addr }, { goroutine })));
  }

  /** The functions that the library was given, and all those inside the function that called it. */
  async #handedOver(GoroutineID: number, frames: Location[]): Promise<string[]> {
    const { delve, packages } = this.#parts;
    const own = frames.findIndex(({ file }) => packages.classify(file) === 'user');
    if (own < 1) return [];
    const { Args } = await delve
      .call('ListFunctionArgs', { Scope: { GoroutineID, Frame: own - 1 }, Cfg: SHALLOW })
      .catch(() => ({ Args: [] }));
    const given = (Args ?? []).filter(({ kind }) => kind === Kind.func).map(({ value }) => value.replace(/-fm$/, ''));
    const outer = frames[own]?.function?.name.replace(new RegExp(`${INNER}.*`), '') ?? '';
    return [`${escapeRegExp(outer)}${INNER}.*`, ...given.map(escapeRegExp)];
  }

  async #entriesOf(pattern: string): Promise<Address[]> {
    const { delve, packages } = this.#parts;
    const known = this.#entries.get(pattern);
    if (known) return known;
    const Loc = `/${pattern.replaceAll('/', '\\/')}/`;
    const { Locations } = await delve.call('FindLocation', { Scope: CURRENT, Loc }).catch(() => ({ Locations: [] }));
    const entries = (Locations ?? [])
      .filter(({ file, function: code }) => packages.classify(file) === 'user' && !/wrap\d+$/.test(code?.name ?? ''))
      .flatMap(({ pc, pcs }) => pcs ?? [pc]);
    this.#entries.set(pattern, entries);
    return entries;
  }
}
