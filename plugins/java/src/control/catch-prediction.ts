import type { Debuggee } from '../debuggee.ts';
import { isGateFrame } from '../gates/placement.ts';
import { isBetween } from '../mirrors/bytecode.ts';
import type { Frame } from '../mirrors/frame.ts';
import { isInternal, simpleName } from '../mirrors/type-names.ts';
import type { VmEvent } from '../wire/events.ts';
import { isSameMethod } from '../wire/value.ts';
import { findCaller, type CallerKind } from './callers.ts';
import { isExpected } from './test-expectations.ts';

export type Throw = VmEvent<'exception'>;

/** What the JVM itself wraps exceptions in, each with the names that catch it. */
export const WRAPPERS = new Map([
  [
    'java.lang.reflect.InvocationTargetException',
    ['InvocationTargetException', 'ReflectiveOperationException', 'Exception', 'Throwable'],
  ],
  ['java.lang.ExceptionInInitializerError', ['ExceptionInInitializerError', 'LinkageError', 'Error', 'Throwable']],
  ['java.lang.NoClassDefFoundError', ['NoClassDefFoundError', 'LinkageError', 'Error', 'Throwable']],
]);
/** These let a wrapper pass. */
const REFLECTION = /^(jdk\.internal\.reflect\.|java\.lang\.(Class$|reflect\.(Method|Constructor)$))/;

/** Where an exception is headed. The JVM names only the first handler, and counts a `finally` block as one. */
export class CatchPrediction {
  readonly #debuggee: Debuggee;
  readonly #event: Throw;
  readonly #frames: Frame[];
  readonly #isOwn: boolean[];
  /** The index of the first handler's frame. */
  readonly #catcher: number;

  private constructor(debuggee: Debuggee, event: Throw, frames: Frame[], isOwn: boolean[]) {
    this.#debuggee = debuggee;
    this.#event = event;
    this.#frames = frames;
    this.#isOwn = isOwn;
    const { catcher } = event;
    this.#catcher = catcher ? frames.findIndex(({ location }) => isSameMethod(location, catcher)) : frames.length;
  }

  static async of(debuggee: Debuggee, event: Throw): Promise<CatchPrediction> {
    const frames = await debuggee.vm.thread(event.thread).frames();
    return new CatchPrediction(
      debuggee,
      event,
      frames,
      await Promise.all(frames.map(({ type }) => debuggee.sources.isOwn(type))),
    );
  }

  /** It is thrown in the course of a breakpoint's rule, which catches it. */
  get isInRule(): boolean {
    return this.#frames.some(isGateFrame);
  }

  /** The same for throws that have the same callers. */
  get stack(): string {
    return this.#frames.map(({ location }) => `${location.method}:${location.index}`).join();
  }

  /** It is thrown in the user's code, or gets there. */
  get touchesOwnCode(): boolean {
    return this.#isOwn.slice(0, this.#catcher + 1).includes(true);
  }

  /** Only `finally` blocks and the like lie between it and the end of its thread. */
  async endsThread(): Promise<boolean> {
    const { name } = await this.#debuggee.vm.heap.typeOf(this.#event.exception);
    // `Thread.stop` ends a thread with this, and the JVM prints nothing.
    return name !== 'java.lang.ThreadDeath' && this.#passesThrough(this.#frames);
  }

  /** The framework that called the user's code, if the exception gets there and is a failure to it. */
  async failsIn(): Promise<CallerKind | undefined> {
    const caller = findCaller(this.#frames, this.#isOwn);
    if (!caller || !(await this.#passesThrough(this.#frames.slice(0, caller.entry + 1)))) return undefined;
    const { vm, sources } = this.#debuggee;
    const type = await vm.heap.typeOf(this.#event.exception);
    const names = (await type.lineage()).map(({ name }) => simpleName(name));
    if (caller.kind === 'server') return names.includes('ResponseStatusException') ? undefined : 'server';
    if (caller.kind === 'launcher') return 'launcher';
    // A rule or an interceptor of the user's may deal with it.
    for (const frame of this.#frames.filter(({ index }) => index > caller.entry && this.#isOwn[index])) {
      if ((await sources.outlineOf(frame.type))?.mayCatch(await frame.line(), names)) return undefined;
    }
    return (await isExpected(this.#debuggee, type, this.#frames.slice(caller.entry))) ? undefined : 'test';
  }

  /** A frame without a source may catch anything. */
  async #passesThrough(frames: Frame[]): Promise<boolean> {
    const { vm, sources } = this.#debuggee;
    let names = (await (await vm.heap.typeOf(this.#event.exception)).lineage()).map(({ name }) => simpleName(name));
    let isWrapped = false;
    for (const [index, frame] of frames.entries()) {
      const { type, method } = frame;
      if (index > 0 && method?.is('native') && !isInternal(type.name)) return false;
      const isDoubtful = isWrapped ? !REFLECTION.test(type.name) : index >= this.#catcher;
      if (isDoubtful && !method?.isGenerated && type.name !== 'java.lang.Thread') {
        const [outline, line] = await Promise.all([sources.outlineOf(type), frame.line()]);
        if (!outline || line === 0 || outline.mayCatch(line, names)) return false;
      }
      const wrapper = await wrapperAfter(frame, this.#frames[index + 1], names);
      if (wrapper) [names, isWrapped] = [WRAPPERS.get(wrapper) ?? [], true];
    }
    return true;
  }
}

/** The exception that the JVM throws in place of one that leaves this frame. Its own search for a handler misses that. */
async function wrapperAfter(
  { type, method }: Frame,
  caller: Frame | undefined,
  names: string[],
): Promise<string | undefined> {
  if (method?.name === '<clinit>') return names.includes('Error') ? undefined : 'java.lang.ExceptionInInitializerError';
  if (method?.is('native') && type.name.includes('.reflect.')) return 'java.lang.reflect.InvocationTargetException';
  if (method?.name !== 'loadClass' || !names.includes('ClassNotFoundException') || !caller?.method?.hasCode)
    return undefined;
  const [code, pool] = await Promise.all([caller.method.bytecode(), caller.type.constantPool()]);
  const call = code.get(caller.location.index);
  const isCalled =
    call && isBetween(call, 'invokevirtual', 'invokeinterface') && pool.member(call.operand).name === 'loadClass';
  return isCalled ? undefined : 'java.lang.NoClassDefFoundError';
}
