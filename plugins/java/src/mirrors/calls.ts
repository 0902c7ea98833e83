import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { DebugError } from 'debugmcp-plugin-api';
import type { Requests } from '../control/requests.ts';
import { lazy } from '../lazy.ts';
import type { Reader, Writer } from '../wire/codec.ts';
import { filters } from '../wire/events.ts';
import { onJdwpError, JdwpError, type Command } from '../wire/protocol.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import type { FieldValue } from './fields.ts';
import type { Method } from './method.ts';
import type { JavaThread } from './thread.ts';
import type { Vm } from './vm.ts';

export interface Call {
  method: Method;
  /** Absent for a static method or a constructor. */
  target?: JavaObject;
  args?: Value[];
  /** Runs this very method, not an override of it. */
  isExact?: boolean;
}

/** Runs methods in one thread, until one deadline. */
export type Caller = (call: Call) => Promise<Value>;

/** A call ended in an exception. */
export class Thrown extends Error {
  readonly exception: JavaObject;

  constructor({ name }: Method, exception: JavaObject) {
    super(`${name} threw an exception`);
    this.exception = exception;
  }
}

/** What it takes to end a call, from before it began. */
interface AbortState {
  depth: number;
  abortError: JavaObject;
  /** The thread's `interrupted` field. */
  flag: FieldValue | undefined;
}

const ONLY_THIS_THREAD = 1;
const NO_OVERRIDES = 2;
const EXITS = /^java\.lang\.(System\.exit|Runtime\.(exit|halt))$/;
const UNWIND_MS = 500;
const RETRY_MS = 10;
const MAX_TRIES = 40;

/** Runs the program's methods in a stopped thread, while the other threads stay as they are. */
export class Calls {
  hasTimedOut = false;
  /** Hears of the thread before each call, and of none after it. */
  onBusy: (thread?: JavaThread) => void = () => {};
  readonly #vm: Vm;
  readonly #busy = new Set<bigint>();
  readonly #requests: Requests;
  /** A thread has a new mirror at each stop. */
  readonly #abortErrors = new WeakMap<JavaThread, JavaObject>();

  constructor(vm: Vm, requests: Requests) {
    this.#vm = vm;
    this.#requests = requests;
  }

  /** What happens in a thread during a call of ours is not the program's doing. */
  isBusy(thread: bigint): boolean {
    return this.#busy.has(thread);
  }

  /** A call that still runs when `deadline` aborts is ended, and fails with `timeout`. */
  caller(thread: JavaThread, deadline: AbortSignal): Caller {
    return async (call) => {
      if (this.isBusy(thread.id)) {
        throw new DebugError(
          'evaluation_failed',
          'An earlier call is still blocked in this thread, so no method can run in it',
          'Read fields instead, or continue.',
        );
      }
      refuseExit(`${call.method.owner.name}.${call.method.name}`);
      const [abortError, depth, fields] = await Promise.all([
        this.#abortErrorFor(thread),
        thread.depth(),
        this.#vm.heap.fields(thread.object),
      ]);
      if (deadline.aborted) throw timedOut(call, 'was not started', 'Raise `timeout`.');
      const reply = this.#send(thread, call);
      const settled = new AbortController();
      const answer = await Promise.race([reply, once(deadline, 'abort', { signal: settled.signal })]).finally(() =>
        settled.abort(),
      );
      if (!Array.isArray(answer)) return this.#resultOf(call, answer);

      this.hasTimedOut = true;
      const flag = fields.all.findLast(({ field }) => field.name === 'interrupted');
      if (await this.#abort(thread, reply, { depth, abortError, flag })) {
        throw timedOut(call, 'was ended. The program is still paused', 'Raise `timeout` if the call needs longer.');
      }
      const outcome = 'It waits for input or for a lock of a stopped thread, and goes on when the program continues';
      throw timedOut(call, `could not be ended. ${outcome}`, 'Until then, variables can be read but no method called.');
    };
  }

  /** The error that ends a call has to exist before the call, as a thread runs one at a time. */
  async #abortErrorFor(thread: JavaThread): Promise<JavaObject> {
    const known = this.#abortErrors.get(thread);
    if (known) return known;
    const call = { method: await this.#errorConstructor() };
    const abortError = (await this.#resultOf(call, await this.#send(thread, call))) as JavaObject;
    this.#abortErrors.set(thread, abortError);
    return abortError;
  }

  /**
   * The JVM's agent holds back an error for a thread until it has dealt with that thread's event, and our calls run in
   * the midst of that. Any further event ends the holding, so the constructor has a breakpoint that stops nothing.
   */
  readonly #errorConstructor = lazy(async (): Promise<Method> => {
    const method = await (await this.#vm.classes.core('java.lang.Error')).method('<init>');
    await this.#requests.add('breakpoint', { suspend: 'none', filters: [filters.at(method.at(0))], handle() {} });
    return method;
  });

  /** Says whether the call is over. If not, the thread is suspended inside it. */
  async #abort(thread: JavaThread, reply: Promise<Reader>, state: AbortState): Promise<boolean> {
    const ended = reply.then(Boolean, Boolean);
    const endsWithin = (ms: number): Promise<boolean> => Promise.race([ended, setTimeout(ms, false, { ref: false })]);
    // On a busy machine, the thread may not have begun the call yet.
    for (let tries = MAX_TRIES; tries > 0 && !(await this.#throwInto(thread, state)); tries--) {
      if (await endsWithin(RETRY_MS)) return true;
    }
    if (await endsWithin(UNWIND_MS)) return true;

    thread.suspend();
    // The JVM suspends the thread once more when the call does return.
    void ended.then(() => thread.resume());
    thread.hiddenFrames = (await thread.depth()) - state.depth;
    thread.forgetFrameIds();
    return false;
  }

  /** Says whether the thread was inside the call. */
  async #throwInto(thread: JavaThread, { depth, abortError, flag }: AbortState): Promise<boolean> {
    // Held still, so that the error cannot land in the program's own code after the call has returned.
    thread.suspend();
    const [state, depthNow] = await Promise.all([thread.state(), thread.depth()]);
    // A thread that waits for a monitor would get the error at some unknown later time.
    if (depthNow > depth && state !== 'BLOCKED') {
      await thread.throwInside(abortError).catch(onJdwpError(undefined));
      // That also interrupts the thread, which the program would notice at its next wait. A sleep uses the flag up.
      if (flag && state !== 'TIMED_WAITING') await this.#vm.heap.write(flag.field, thread.object, flag.value);
    }
    thread.resume();
    return depthNow > depth;
  }

  async #send(thread: JavaThread, call: Call): Promise<Reader> {
    this.#busy.add(thread.id);
    this.onBusy(thread);
    try {
      return await this.#vm.wire.send(commandFor(call), (out) => writeCall(out, thread, call));
    } catch (error) {
      if (!(error instanceof JdwpError) || error.reason !== 'invalidThread') throw error;
      const cause = 'The JVM runs methods only in a thread that stopped at a breakpoint, a step or an exception';
      throw new DebugError('evaluation_failed', cause, 'Read fields instead, or take a step first.');
    } finally {
      this.#busy.delete(thread.id);
      this.onBusy();
      thread.forgetFrameIds();
    }
  }

  async #resultOf({ method }: Call, data: Reader): Promise<Value> {
    const [value, exception] = [data.value(), data.object()];
    if (exception) throw new Thrown(method, await this.#vm.heap.keep(exception));
    return this.#vm.heap.keep(value);
  }
}

/** `method` is such as `java.lang.System.exit`. */
export function refuseExit(method: string): void {
  if (!EXITS.test(method)) return;
  const cause = 'The JVM hangs or crashes if it is ended by an expression';
  throw new DebugError('evaluation_failed', cause, 'Use close_debug_session.');
}

function commandFor({ method, target }: Call): Command {
  if (target) return 'Object.InvokeMethod';
  if (method.name === '<init>') return 'Class.NewInstance';
  return method.owner.isInterface ? 'Interface.InvokeMethod' : 'Class.InvokeMethod';
}

function writeCall(out: Writer, thread: JavaThread, { method, target, args = [], isExact }: Call): void {
  if (target) out.id('object', target.id).id('object', thread.id).id('type', method.owner.id);
  else out.id('type', method.owner.id).id('object', thread.id);
  out.id('method', method.id).list(args, (arg) => out.value(arg));
  out.int(ONLY_THIS_THREAD | (isExact ? NO_OVERRIDES : 0));
}

function timedOut({ method }: Call, outcome: string, advice: string): DebugError {
  return new DebugError('timeout', `The evaluation ran out of time, and the call of ${method.name} ${outcome}`, advice);
}
