import type { Arguments, Body, Dap, Events } from 'debugmcp-plugin-api';
import { DataError } from '../data/place.ts';
import { showBytes } from '../data/show.ts';
import { readCell, type Cell } from '../data/storage.ts';
import type { Program } from '../program.ts';
import type { Call } from './call.ts';
import type { Stop } from './stop.ts';
import { hex, type Pages } from './memory.ts';

interface Watch {
  cell: Cell;
  /** As last seen. */
  bytes: Buffer;
  /** For LOCAL-STORAGE, the call that owns it, counted from the outermost. */
  owner?: { program: Program; depth: number };
}

interface Armed extends Watch {
  id: number;
  wanted: Arguments<'setDataBreakpoints'>['breakpoints'][number];
}

type Change = Pick<Events['stopped'], 'hitBreakpointIds' | 'oldValue' | 'newValue'>;

/** The engine watches an item's bytes. What they mean is read here. */
export class Watchpoints {
  readonly #native: Dap;
  readonly #known = new Map<string, Watch>();
  #armed: Armed[] = [];

  constructor(native: Dap) {
    this.#native = native;
  }

  async describe(expression: string, call: Call, { calls }: Stop): Promise<Body<'dataBreakpointInfo'>> {
    const { evaluator, memory, program } = call;
    const place = await evaluator.placeOf(evaluator.parse(expression));
    if (!place) throw new DataError('Only a data item can be watched');
    const cell = await evaluator.storage.locate(place);
    const bytesThere = { name: hex(cell.address), asAddress: true, bytes: cell.size, frameId: memory.frameId };
    const { dataId, description, accessTypes } = await this.#native.request('dataBreakpointInfo', bytesThere);
    if (!dataId) return { dataId, description: `${description}. A part, such as ${cell.name}(1:8), can be` };
    const isLocal = place.item.section === 'LOCAL-STORAGE';
    const owner = isLocal ? { program, depth: calls.length - calls.indexOf(call) } : undefined;
    this.#known.set(dataId, { cell, bytes: await readCell(memory, cell), owner });
    return { dataId, description: expression, accessTypes };
  }

  /** `pages` is absent while the program runs. */
  async set(args: Arguments<'setDataBreakpoints'>, pages: Pages | undefined): Promise<Body<'setDataBreakpoints'>> {
    const answer = await this.#native.request('setDataBreakpoints', args);
    this.#armed = args.breakpoints.flatMap((wanted, index) => {
      const watch = this.#known.get(wanted.dataId);
      const id = answer.breakpoints[index]?.id;
      return watch && id !== undefined ? [Object.assign(watch, { id, wanted })] : [];
    });
    if (pages) await this.reread(pages);
    return answer;
  }

  has(id: number): boolean {
    return this.#armed.some((watch) => watch.id === id);
  }

  /** After a change that the engine did not see. */
  async reread(pages: Pages): Promise<void> {
    for (const watch of this.#armed)
      watch.bytes = (await pages.read(watch.cell.address, watch.cell.size)) ?? watch.bytes;
  }

  /** Takes out those whose LOCAL-STORAGE has been freed, and returns their ids. */
  async dropStale({ calls }: Stop): Promise<number[]> {
    const stale = this.#armed.filter(({ owner }) => {
      const call = owner && calls.at(-owner.depth);
      return owner && !(call?.program === owner.program && call.isUnderWay);
    });
    const breakpoints = this.#armed.filter((watch) => !stale.includes(watch)).map(({ wanted }) => wanted);
    if (stale.length > 0) await this.set({ breakpoints }, undefined);
    return stale.map(({ id }) => id);
  }

  /** libcob rewrites the sign of a number that it only reads, so a write that leaves the value as it was is no hit. */
  async changeOf(touched: Set<number>, pages: Pages): Promise<Change | undefined> {
    const hits: { id: number; oldValue: string; newValue: string }[] = [];
    for (const watch of this.#armed.filter(({ id }) => touched.has(id))) {
      const { id, cell, bytes: before, wanted } = watch;
      watch.bytes = (await pages.read(cell.address, cell.size)) ?? before;
      if (watch.bytes.equals(before) && (wanted.accessType ?? 'write') === 'write') continue;
      hits.push({ id, oldValue: showBytes(before, cell.encoding), newValue: showBytes(watch.bytes, cell.encoding) });
    }
    const [first] = hits;
    return first && { hitBreakpointIds: hits.map(({ id }) => id), oldValue: first.oldValue, newValue: first.newValue };
  }
}
