import type { LoggedValue, Tally } from 'debugmcp-plugin-api';
import pLimit from 'p-limit';
import type { Debuggee } from '../debuggee.ts';
import { unboxedType } from '../expressions/conversions.ts';
import type { Field } from '../mirrors/class-type.ts';
import type { Caller } from '../mirrors/calls.ts';
import { simpleName, STRING } from '../mirrors/type-names.ts';
import { showPrimitive } from '../values/format.ts';
import { previewText } from '../values/texts.ts';
import { int, type JavaObject } from '../wire/value.ts';
import type { Code } from './code.ts';
import type { Runtime } from './runtime.ts';

type Constant = (code: Code) => Code;

/** A rule's counters in the program. */
interface Account extends Tally {
  /** Its passes and its hits. */
  array: JavaObject;
  counts: Constant;
  isLive: boolean;
}

export const LOGGED_LENGTH = 1024;
const POLL_MS = 80;

/**
 * What gates count and log, on its way to the host. The log is one StringBuffer, which only grows until a gate has it
 * drained. A hit there is its layout's number and its values, each before a comma. A text is its length, a comma and its start.
 */
export class Ledger {
  readonly #debuggee: Debuggee;
  readonly #accounts = new Map<string, Account>();
  readonly #layouts: { key: string; types: string[] }[] = [];
  readonly #enqueue = pLimit(1);
  #log: Constant | undefined;
  #buffer: JavaObject | undefined;
  /** In characters. The first is a wide one, so that the buffer's bytes never change their form. */
  #read = 1;
  #isPolling = false;

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
  }

  async open(
    key: string,
    types: string[],
    runtime: Runtime,
    call: Caller,
  ): Promise<{ log: Constant; counts: Constant; layout: number }> {
    const { vm, requests } = this.#debuggee;
    if (!this.#log) {
      const buffer = (this.#buffer = await runtime.construct(call, 'java.lang.StringBuffer'));
      await runtime.invoke(call, buffer, 'append', '(C', { type: 'char', value: 0x100 });
      // The JVM waits at its end, for the last flush.
      await requests.add('vmDeath', { suspend: 'all', handle() {} });
      this.#log = await runtime.constant(buffer, 'java.lang.StringBuffer');
    }
    let account = this.#accounts.get(key);
    if (!account) {
      const array = await vm.heap.newArray(await vm.classes.core('long[]'), [], 2);
      account = { key, passes: 0, hits: 0, array, counts: await runtime.constant(array, 'long[]'), isLive: true };
      this.#accounts.set(key, account);
    }
    account.isLive = true;
    this.#poll();
    return { log: this.#log, counts: account.counts, layout: this.#layouts.push({ key, types }) - 1 };
  }

  passesOf(key: string): number {
    return this.#accounts.get(key)?.passes ?? 0;
  }

  /** Tells of the other rules for the last time. */
  async retain(keys: (string | undefined)[]): Promise<void> {
    const ended = [...this.#accounts.values()].filter(({ key, isLive }) => isLive && !keys.includes(key));
    if (ended.length > 0) await this.flush();
    for (const account of ended) account.isLive = false;
  }

  /** With `empties`, the thread that has the buffer's lock stands still. */
  flush(empties = false): Promise<void> {
    return this.#enqueue(async () => {
      const { vm, emit } = this.#debuggee;
      const live = [...this.#accounts.values()].filter(({ isLive }) => isLive);
      if (live.length === 0 && !empties) return;
      const counts = await Promise.all(live.map(({ array }) => vm.heap.numbers(array, 2)));
      await this.#drain(empties);
      const tallies = live.flatMap((account, place) => {
        const [passes = 0, hits = 0] = counts[place] ?? [];
        return passes === account.passes
          ? []
          : (Object.assign(account, { passes, hits }), { key: account.key, passes, hits });
      });
      if (tallies.length > 0) emit({ event: 'tally', body: { tallies } });
      // A buffer that is just growing is read the next time, and a JVM that has ended has no more to tell.
    }).catch(() => {});
  }

  #poll(): void {
    if (this.#isPolling) return;
    this.#isPolling = true;
    setTimeout(() => {
      void this.flush().then(() => {
        this.#isPolling = false;
        if (this.#debuggee.vm.wire.isOpen && [...this.#accounts.values()].some(({ isLive }) => isLive)) this.#poll();
      });
    }, POLL_MS).unref();
  }

  async #drain(empties: boolean): Promise<void> {
    const { vm, emit } = this.#debuggee;
    const buffer = this.#buffer as JavaObject;
    const fields = await vm.heap.fields(buffer);
    const end = fields.number('count');
    const bytes = await vm.heap.raw(fields.object('value'), 2 * this.#read, 2 * (end - this.#read));
    this.#read = empties ? 1 : end;
    if (empties) await vm.heap.write((await (await vm.heap.typeOf(buffer)).field('count')) as Field, buffer, int(1));
    const hits = this.#parse(bytes.toString('utf16le'));
    if (hits.length > 0) emit({ event: 'logged', body: { hits } });
  }

  #parse(text: string): [string, ...LoggedValue[]][] {
    const hits: [string, ...LoggedValue[]][] = [];
    let at = 0;
    const word = (): string => text.slice(at, (at = text.indexOf(',', at) + 1 || Infinity) - 1);
    const value = (type: string): LoggedValue => {
      const first = word();
      if (type === STRING && first !== 'null') {
        const start = text.slice(at, (at += Math.min(Number(first), LOGGED_LENGTH)));
        return { value: previewText(start, LOGGED_LENGTH, Number(first)).text, type: 'String' };
      }
      // Before Java 19, a fraction is at times printed with more digits than it needs.
      const kind = first === 'null' ? undefined : (unboxedType(type) ?? type);
      const number = kind === 'float' ? Math.fround(Number(first)) : Number(first);
      const isShown = kind === 'char' || kind === 'float' || kind === 'double';
      return { value: isShown ? showPrimitive({ type: kind, value: number }) : first, type: simpleName(type) };
    };
    while (at < text.length) {
      const layout = this.#layouts[Number(word())];
      if (layout) hits.push([layout.key, ...layout.types.map(value)]);
    }
    return hits;
  }
}
