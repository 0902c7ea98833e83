import { DebugError, type Thread } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { remember } from '../lazy.ts';
import type { JavaThread, ThreadState } from '../mirrors/thread.ts';
import { simpleName } from '../mirrors/type-names.ts';
import { preview } from '../values/preview.ts';
import { onJdwpError } from '../wire/protocol.ts';
import type { JavaObject } from '../wire/value.ts';

/** Every JVM has these. They are listed only when they have stopped somewhere, or are blocked. */
const HOUSEKEEPING =
  /^(Reference Handler|Finalizer|Signal Dispatcher|Notification Thread|Common-Cleaner|Attach Listener|DestroyJavaVM)$/;
const LOCK_ROOM = 60;
const WITH_TIMEOUT = 0x20;

interface Row {
  thread: JavaThread;
  name: string;
  state: ThreadState;
  holds: JavaObject[];
  waitsFor?: JavaObject;
}

/** The program's threads, under small numbers, with who holds and who waits for each lock. */
export class Threads {
  readonly #debuggee: Debuggee;
  readonly #numbers = new Map<bigint, number>();
  readonly #ids = new Map<number, bigint>();
  /** A virtual thread that is not running is known only by its stops. */
  readonly #stopped = new Set<bigint>();

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
  }

  numberOf(id: bigint): number {
    const number = remember(this.#numbers, id, () => this.#numbers.size + 1);
    this.#ids.set(number, id);
    return number;
  }

  byNumber(number: number): JavaThread {
    const id = this.#ids.get(number);
    if (id !== undefined) return this.#debuggee.vm.thread(id);
    throw new DebugError('invalid_reference', `There is no thread ${number}`, 'Take an id from list_threads.');
  }

  noteStop(id: bigint): void {
    this.#stopped.add(id);
  }

  async list(areSuspended: boolean): Promise<Thread[]> {
    const { wire } = this.#debuggee.vm;
    const rows = await this.#rows();
    // The JVM tells a thread's monitors only while that is suspended, and a deadlock is worth a short halt.
    const halts = !areSuspended && rows.some(({ state }) => state === 'BLOCKED');
    if (halts) wire.post('Vm.Suspend');
    try {
      await Promise.all(rows.map((row) => this.#addLocks(row, rows).catch(onJdwpError(undefined))));
    } finally {
      if (halts) wire.post('Vm.Resume');
    }
    const holders = new Map(rows.flatMap((row) => row.holds.map(({ id }) => [id, row])));
    return Promise.all(rows.map((row) => this.#describe(row, holders)));
  }

  /** The thread that a pause is shown in. The host names the first when the agent names none, and that may be idle. */
  async toPauseIn(asked: number): Promise<JavaThread> {
    const { sources } = this.#debuggee;
    const threads = (await this.#rows()).map(({ thread }) => thread);
    const named = threads.find(({ id }) => id === this.#ids.get(asked));
    if (named && named !== threads[0]) return named;
    let withFrames: JavaThread | undefined;
    for (const thread of threads) {
      const frames = await thread.frames().catch(onJdwpError([]));
      if ((await Promise.all(frames.map(({ type }) => sources.isOwn(type)))).includes(true)) return thread;
      if (frames.length > 0) withFrames ??= thread;
    }
    return withFrames ?? threads[0] ?? this.byNumber(asked);
  }

  async #rows(): Promise<Row[]> {
    const { vm } = this.#debuggee;
    const platform = await vm.platformThreads();
    const mounted = await Promise.all(platform.map((thread) => this.#mountedOn(thread).catch(onJdwpError([]))));
    const ids = new Set([...platform.map(({ id }) => id), ...mounted.flat(), ...this.#stopped]);
    const read = async (thread: JavaThread): Promise<Row[]> => {
      const [name, state] = await Promise.all([thread.name(), thread.state()]).catch(onJdwpError([]));
      if (name === undefined || !state || state === 'TERMINATED') {
        this.#stopped.delete(thread.id);
        return [];
      }
      const isHidden = HOUSEKEEPING.test(name) && state !== 'BLOCKED' && !this.#stopped.has(thread.id);
      return isHidden ? [] : [{ thread, name: name || '(unnamed)', state, holds: [] }];
    };
    const rows = (await Promise.all([...ids].map((id) => read(vm.thread(id))))).flat();
    return rows.sort((a, b) => this.numberOf(a.thread.id) - this.numberOf(b.thread.id));
  }

  /** The virtual thread that a carrier is running, if any. */
  async #mountedOn({ object }: JavaThread): Promise<bigint[]> {
    const { name } = await this.#debuggee.vm.heap.typeOf(object);
    if (name !== 'jdk.internal.misc.CarrierThread') return [];
    const virtual = await this.#follow(object, 'cont', 'target', 'val$vthread');
    return virtual ? [virtual.id] : [];
  }

  /** The object at the end of a chain of fields. */
  async #follow(object: JavaObject | undefined, ...[name, ...rest]: string[]): Promise<JavaObject | undefined> {
    if (!object || !name) return object;
    const fields = await this.#debuggee.vm.heap.fields(object);
    return this.#follow(fields.has(name) ? fields.link(name) : undefined, ...rest);
  }

  async #addLocks(row: Row, rows: Row[]): Promise<void> {
    const { thread, state } = row;
    if (state === 'WAITING') await Promise.all([this.#addParkedLock(row, rows), this.#noteTimeout(row)]);
    const [holds, monitor] = await Promise.all([
      thread.ownedMonitors(),
      state === 'BLOCKED' ? thread.contendedMonitor() : undefined,
    ]);
    row.holds.push(...holds);
    row.waitsFor ??= monitor;
  }

  /** JDWP has one state for both kinds of waiting. The thread's own status tells them apart. */
  async #noteTimeout(row: Row): Promise<void> {
    const { heap } = this.#debuggee.vm;
    const own = await heap.fields(row.thread.object);
    const holder = own.has('holder') ? own.link('holder') : undefined;
    const fields = holder ? await heap.fields(holder) : own;
    if (fields.has('threadStatus') && fields.number('threadStatus') & WITH_TIMEOUT) row.state = 'TIMED_WAITING';
  }

  /** The locks of `java.util.concurrent` are no monitors. A waiting thread points to one, and that to its holder. */
  async #addParkedLock(row: Row, rows: Row[]): Promise<void> {
    const lock = await this.#follow(row.thread.object, 'parkBlocker');
    const owner = await this.#follow(lock, 'exclusiveOwnerThread');
    if (!lock || !owner) return;
    row.waitsFor = lock;
    const holds = rows.find(({ thread }) => thread.id === owner.id)?.holds;
    if (!holds?.some(({ id }) => id === lock.id)) holds?.push(lock);
  }

  async #describe(row: Row, holders: Map<bigint, Row>): Promise<Thread> {
    const { thread, name, state, holds, waitsFor } = row;
    const holderFor = (waiter: Row): Row | undefined => waiter.waitsFor && holders.get(waiter.waitsFor.id);
    const holder = holderFor(row);
    const chain = new Set<Row>();
    for (let next = holder; next && !chain.has(next); next = holderFor(next)) chain.add(next);
    const heldBy = holder ? `, held by "${holder.name}"${chain.has(row) ? ' (deadlock)' : ''}` : '';
    return {
      id: this.numberOf(thread.id),
      name,
      state,
      holds: holds.length > 0 ? await Promise.all(holds.map((lock) => this.#nameLock(lock))) : undefined,
      waitsFor: waitsFor && `${await this.#nameLock(waitsFor)}${heldBy}`,
    };
  }

  async #nameLock(lock: JavaObject): Promise<string> {
    const { vm } = this.#debuggee;
    const { name } = await vm.heap.typeOf(lock);
    const isConcurrent = name.startsWith('java.util.concurrent.locks.');
    const text = isConcurrent ? simpleName(name.replace(/\$.*/, '')) : (await preview(vm, lock, LOCK_ROOM)).text;
    return `${text} #${lock.id}`;
  }
}
