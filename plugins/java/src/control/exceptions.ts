import type { Body } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { causeOf, describeThrowable } from '../values/throwable.ts';
import { filters } from '../wire/events.ts';
import type { JavaObject } from '../wire/value.ts';
import { CatchPrediction, WRAPPERS, type Throw } from './catch-prediction.ts';
import { cancelAll, type Cancel, type Hit } from './requests.ts';

type BreakMode = 'always' | 'unhandled' | 'userUnhandled';

/** A program that throws this much would be slowed too much by a look at each exception. */
const MAX_INSPECTED = 2000;

/** Decides which exceptions stop the program. */
export class Exceptions {
  readonly #debuggee: Debuggee;
  readonly #isTest: boolean;
  readonly #uncaught: Cancel[] = [];
  readonly #caught: Cancel[] = [];
  /** By thread. */
  readonly #latest = new Map<bigint, { event: Throw; breakMode: BreakMode }>();
  /** By thread, until the program moves. */
  readonly #current = new Map<bigint, JavaObject>();
  #wantsAll = false;
  #inspected = 0;

  constructor(debuggee: Debuggee, isTest: boolean) {
    this.#debuggee = debuggee;
    this.#isTest = isTest;
  }

  async want(names: string[]): Promise<void> {
    cancelAll(this.#uncaught);
    cancelAll(this.#caught);
    this.#wantsAll = names.includes('all');
    if (names.length === 0) return;
    const listen = (caught: boolean): Promise<Cancel> =>
      this.#debuggee.requests.add('exception', {
        filters: [filters.exceptions({ caught })],
        handle: (event) => this.#onThrow(event),
      });
    const [uncaught, caught] = await Promise.all([listen(false), listen(true)]);
    this.#uncaught.push(uncaught);
    this.#caught.push(caught);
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

  async #onThrow(event: Throw): Promise<Hit | undefined> {
    const { vm } = this.#debuggee;
    vm.throwSites.add(event);
    const breakMode = await this.#breakModeOf(event);
    const before = this.#latest.get(event.thread);
    if (!breakMode) return undefined;
    // A `finally` block throws it again, and reflection wraps it. That is no news.
    const isWrapper = before && WRAPPERS.has((await vm.heap.typeOf(event.exception)).name);
    const same = [event.exception, isWrapper ? await causeOf(vm, event.exception) : undefined];
    const isKnown = before && same.some((each) => each?.id === before.event.exception.id);
    if (isKnown) before.event = event;
    if (isKnown && (before.breakMode !== 'always' || breakMode === 'always')) return undefined;
    this.#latest.set(event.thread, { event, breakMode });
    this.#current.set(event.thread, event.exception);
    return { reason: 'exception', scope: 'all' };
  }

  async #breakModeOf(event: Throw): Promise<BreakMode | undefined> {
    const debuggee = this.#debuggee;
    if (event.catcher && !this.#wantsAll && !this.#isTest) {
      if (++this.#inspected > MAX_INSPECTED) cancelAll(this.#caught);
      if (!(await debuggee.sources.pathOf(await debuggee.vm.classes.get(event.catcher.type)))) return undefined;
    }
    const prediction = await CatchPrediction.of(debuggee, event);
    if (await prediction.endsThread()) return 'unhandled';
    if (this.#isTest && (await prediction.failsTest())) return 'userUnhandled';
    return this.#wantsAll && (prediction.touchesOwnCode || !debuggee.justMyCode) ? 'always' : undefined;
  }
}
