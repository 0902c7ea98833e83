import type { Body } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { GATE } from '../gates/placement.ts';
import { lazy } from '../lazy.ts';
import { causeOf } from '../values/messages.ts';
import { describeThrowable } from '../values/throwable.ts';
import { filters } from '../wire/events.ts';
import type { JavaObject } from '../wire/value.ts';
import { CatchPrediction, WRAPPERS, type Throw } from './catch-prediction.ts';
import { HotThrows } from './hot-throws.ts';
import { cancelAll, type Cancel, type Hit } from './requests.ts';
import { runsTests } from './test-expectations.ts';

type BreakMode = 'always' | 'unhandled' | 'userUnhandled';

interface Verdict {
  breakMode: BreakMode;
  /** It is told of, and the program goes on. */
  isHandled?: boolean;
}

/** A look at each caught exception of a class that throws this many would slow the program too much. */
const MAX_INSPECTED = 1000;
const FEW = 10;

/** Decides which exceptions stop the program. */
export class Exceptions {
  readonly #debuggee: Debuggee;
  readonly #isTest: boolean;
  readonly #isUnderCommand: boolean;
  readonly #uncaught: Cancel[] = [];
  readonly #caught: Cancel[] = [];
  /** By thread. */
  readonly #latest = new Map<bigint, { event: Throw; breakMode: BreakMode }>();
  /** By thread, until the program moves. */
  readonly #current = new Map<bigint, JavaObject>();
  /** How many harmless exceptions each class has thrown. */
  readonly #inspected = new Map<string, number>();
  readonly #hot: HotThrows;
  #wantsAll = false;
  #runsTests = false;

  constructor(debuggee: Debuggee, { isTest, isUnderCommand }: { isTest: boolean; isUnderCommand: boolean }) {
    this.#debuggee = debuggee;
    this.#isTest = isTest;
    this.#isUnderCommand = isUnderCommand;
    this.#hot = new HotThrows(debuggee, (isOn) => (isOn ? this.#listenToAll() : this.#goQuiet()));
  }

  async want(names: string[]): Promise<void> {
    await this.#hot.wake();
    cancelAll(this.#uncaught);
    cancelAll(this.#caught);
    this.#wantsAll = names.includes('all');
    if (names.length === 0) return;
    this.#inspected.clear();
    await this.#listenToAll();
  }

  stoppedAt(thread: bigint): JavaObject | undefined {
    return this.#current.get(thread);
  }

  leaveStop(): void {
    this.#current.clear();
  }

  async describe(thread: bigint): Promise<Body<'exceptionInfo'>> {
    const { vm } = this.#debuggee;
    const latest = this.#latest.get(thread);
    if (!latest) throw new Error('This thread did not stop at an exception');
    const { typeName, message } = await describeThrowable(vm, latest.event.exception, { expression: '$exception' });
    return { exceptionId: typeName, description: message, breakMode: latest.breakMode };
  }

  async #listenToAll(): Promise<void> {
    const [uncaught, caught] = await Promise.all([this.#listen(false), this.#listen(true, this.#busyClasses)]);
    this.#uncaught.push(uncaught);
    this.#caught.push(caught);
  }

  get #busyClasses(): string[] {
    return [...this.#inspected].flatMap(([each, thrown]) => (thrown >= MAX_INSPECTED ? [each] : []));
  }

  async #goQuiet(): Promise<void> {
    await this.#watchThreadEnds();
    cancelAll(this.#uncaught);
    cancelAll(this.#caught);
  }

  /** An exception that no constructor announces, such as a stack overflow, may be thrown while nobody listens. */
  readonly #watchThreadEnds = lazy(async () => {
    const { vm, requests, warn } = this.#debuggee;
    const method = await (await vm.classes.core('java.lang.Thread')).method('dispatchUncaughtException', '(');
    await requests.add('breakpoint', {
      filters: [filters.at(method.at(0))],
      handle: async ({ thread, location, requestId }) => {
        const isWanted = this.#hot.isQuiet || this.#uncaught.length > 0;
        const [[frame], [parameter]] = [await vm.thread(thread).frames(1), method.unnamedArguments];
        const exception = parameter && (await frame?.read(parameter));
        if (!isWanted || this.#latest.has(thread) || exception?.type !== 'object') return undefined;
        const event = { kind: 'exception', requestId, thread, location, exception, catcher: undefined } as const;
        this.#latest.set(thread, { event, breakMode: 'unhandled' });
        this.#current.set(thread, exception);
        warn(
          'This exception came amid many that were caught, and its frames are gone. breakOnExceptions: "all" or a breakpoint stops sooner.',
        );
        return { reason: 'exception', scope: 'all' };
      },
    });
  });

  #listen(caught: boolean, except: string[] = []): Promise<Cancel> {
    return this.#debuggee.requests.add('exception', {
      filters: [filters.exceptions({ caught }), ...except.map((name) => filters.outsideClasses(name))],
      handle: (event) => this.#onThrow(event),
    });
  }

  async #onThrow(event: Throw): Promise<Hit | void> {
    const { vm } = this.#debuggee;
    vm.throwSites.add(event);
    const prediction = await CatchPrediction.of(this.#debuggee, event);
    const { breakMode, isHandled } = (prediction.isInRule ? undefined : await this.#judge(prediction)) ?? {};
    const before = this.#latest.get(event.thread);
    if (!breakMode) return this.#countHarmless(event, prediction);
    // A `finally` block throws it again, and reflection wraps it. That is no news.
    const isWrapper = before && WRAPPERS.has((await vm.heap.typeOf(event.exception)).name);
    const same = [event.exception, isWrapper ? await causeOf(vm, event.exception) : undefined];
    const isKnown = before && same.some((each) => each?.id === before.event.exception.id);
    if (isKnown) before.event = event;
    if (isKnown && (before.breakMode !== 'always' || breakMode === 'always')) return undefined;
    this.#latest.set(event.thread, { event, breakMode });
    this.#current.set(event.thread, event.exception);
    return { reason: 'exception', scope: isHandled ? 'thread' : 'all', isHandled };
  }

  async #judge(prediction: CatchPrediction): Promise<Verdict | undefined> {
    const debuggee = this.#debuggee;
    const caller = await prediction.failsIn();
    if (caller === 'test') return { breakMode: 'userUnhandled' };
    if (caller === 'launcher') return { breakMode: 'unhandled' };
    if (await prediction.endsThread()) {
      // A thread that dies beside the tests fails none of them.
      const isHandled = this.#isUnderCommand && !this.#wantsAll && (await runsTests(debuggee));
      return isHandled && !prediction.touchesOwnCode ? undefined : { breakMode: 'unhandled', isHandled };
    }
    if (this.#wantsAll) return prediction.touchesOwnCode || !debuggee.justMyCode ? { breakMode: 'always' } : undefined;
    return caller === 'server' ? { breakMode: 'userUnhandled', isHandled: true } : undefined;
  }

  async #countHarmless(event: Throw, { stack, isInRule }: CatchPrediction): Promise<void> {
    const { location, catcher } = event;
    if (!catcher || this.#wantsAll || this.#isTest) return;
    const { vm, warn } = this.#debuggee;
    const { name } = await vm.classes.get(location.type);
    // A condition that meets null fails in these classes, and may do so at every pass.
    const isOurs = isInRule && (name.startsWith(GATE) || name.startsWith('java.lang.invoke.'));
    const count = Math.max((this.#inspected.get(name) ?? 0) + 1, isOurs ? MAX_INSPECTED : 0);
    this.#inspected.set(name, count);
    // A test that fails ends no thread, so nothing would tell of a failure that was missed.
    if (count === FEW) this.#runsTests = this.#isUnderCommand && (await runsTests(this.#debuggee));
    if (count >= FEW && !isInRule && !this.#runsTests && this.#caught.length > 0)
      await this.#hot.onHarmless(event, stack);
    if (count !== MAX_INSPECTED || this.#caught.length === 0) return;
    const narrower = await this.#listen(true, this.#busyClasses);
    cancelAll(this.#caught);
    this.#caught.push(narrower);
    if (!isOurs && !name.includes('Loader') && (await runsTests(this.#debuggee)))
      warn(`${name} throws so often that it is not watched. A test that it fails will not pause.`);
  }
}
