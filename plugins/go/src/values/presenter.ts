import { digest, isDebugError } from 'debugmcp-plugin-api';
import { CURRENT, Kind, type LoadConfig, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { readMemory } from '../engine/machine.ts';
import type { Sources } from '../source/sources.ts';
import { checkedLabel } from './labels.ts';
import { byAddress, isBytes } from './loaded.ts';
import { BRIEF, limitsFor, PREVIEW, print, type Limits, type Printed } from './preview.ts';

const DIGESTED: Limits = { depth: 6, items: 64, fields: 64, text: 2048, room: 8000 };
const [BRIEF_LOADS, DIGEST_LOADS] = [12, 4];
const MOST_DIGESTED = 8;
const DIGESTED_BYTES = 4096;

/** Loads as much of a value as its text needs. */
export class Presenter {
  readonly #delve: Delve;
  readonly #sources: Sources;
  /** How much of each has been asked for. */
  readonly #asked = new WeakMap<Value, number>();

  constructor(delve: Delve, sources: Sources) {
    this.#delve = delve;
    this.#sources = sources;
  }

  /** A preview, or with `room` the whole value if it fits. */
  async present(value: Value, room?: number): Promise<Printed> {
    if (!room) return this.#print(value, BRIEF, BRIEF_LOADS);
    const { whole, cut } = limitsFor(room);
    const printed = await this.#print(value, whole, room);
    return printed.isCut || printed.text.length > room ? this.#print(value, cut, room) : printed;
  }

  /** For the values whose previews do not show all. Only the first few are read any deeper. */
  digests(values: Value[]): Promise<(string | undefined)[]> {
    let left = MOST_DIGESTED;
    const digestOf = async (value: Value): Promise<string | undefined> => {
      if (!print(value, BRIEF).isCut) return undefined;
      // Delve describes each number at length, so a list of them is read as bytes.
      const lists: Promise<Buffer>[] = [];
      const load = (each: Value, count: number): Promise<unknown> => {
        const [first, second] = each.children;
        if ((each.kind !== Kind.slice && each.kind !== Kind.array) || !first || !second || first.kind > Kind.complex128)
          return this.#load(each, count);
        const length = Math.min(each.len * (Number(second.addr) - Number(first.addr)), DIGESTED_BYTES);
        const bytes = readMemory(this.#delve, Number(first.addr), length);
        this.#asked.set(each, Infinity);
        lists.push(bytes);
        return bytes;
      };
      const { text } = await this.#print(value, DIGESTED, left-- > 0 ? DIGEST_LOADS : 0, load);
      return digest(text, ...(await Promise.all(lists)));
    };
    return Promise.all(values.map(digestOf));
  }

  async #print(
    value: Value,
    limits: Limits,
    loads: number,
    load = (each: Value, count: number): Promise<unknown> => this.#load(each, count),
  ): Promise<Printed> {
    for (let left = loads; ;) {
      const printed = print(value, limits);
      const wanted = [...printed.wanted].filter(([each, count]) => count > (this.#asked.get(each) ?? -1));
      // A label costs no round trip.
      const chosen = wanted.filter(([{ kind, onlyAddr }]) => (kind <= Kind.uintptr && !onlyAddr) || left-- > 0);
      if (chosen.length === 0) return printed;
      await Promise.all(chosen.map(([each, count]) => load(each, count)));
    }
  }

  async #load(value: Value, count: number): Promise<void> {
    this.#asked.set(value, value.onlyAddr ? -1 : count);
    try {
      Object.assign(value, await this.#more(value, count));
    } catch (error) {
      if (isDebugError(error)) throw error;
      this.#asked.set(value, Infinity);
    }
  }

  async #more(value: Value, count: number): Promise<Partial<Value>> {
    const { kind, name, children } = value;
    const load = (config: LoadConfig): Promise<Value> =>
      value.load?.(config) ?? this.#delve.evaluate(CURRENT, byAddress(value), config);
    if (value.onlyAddr) return { ...(await load({ ...PREVIEW, MaxVariableRecurse: count })), name, onlyAddr: false };
    if (kind <= Kind.uintptr) return { value: await checkedLabel(value, this.#sources) };
    if (kind === Kind.string || isBytes(value)) {
      if (value.load) return { StringValueBytes: (await load({ ...PREVIEW, MaxStringLen: count })).StringValueBytes };
      const bytes = await readMemory(this.#delve, Number(value.base), count);
      return bytes.length > 0 ? { StringValueBytes: bytes.toString('base64') } : {};
    }
    const isList = kind === Kind.array || kind === Kind.slice || kind === Kind.map;
    // Delve has one limit for the items at every level.
    const depth = count > PREVIEW.MaxArrayValues && children.some(hasLongList) ? 0 : 1;
    const config = isList
      ? { MaxArrayValues: count, MaxVariableRecurse: depth }
      : { MaxStructFields: -1, MaxVariableRecurse: count };
    const loaded = await load({ ...PREVIEW, ...config });
    return { children: [...children, ...loaded.children.slice(children.length)] };
  }
}

function hasLongList({ kind, len, children }: Value): boolean {
  return (kind !== Kind.string && kind !== Kind.struct && len > PREVIEW.MaxArrayValues) || children.some(hasLongList);
}
