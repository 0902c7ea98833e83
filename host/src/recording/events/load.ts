import {
  DebugError,
  EVENT_FORMAT,
  type CallEvent,
  type FunctionFacts,
  type RecordedEvent,
  type RecordedValue,
  type RunEvent,
  type StatementFacts,
  type StoreFacts,
} from 'debugmcp-plugin-api';
import { plural } from '../../common/text.ts';
import { EventFile } from './event-file.ts';
import { addTo } from './int-list.ts';
import { KINDS, lastName, ownerPath, type Call, type Fn, type Gap, type Statement, type Test } from './model.ts';
import { Timeline } from './timeline.ts';

/** Reads an event file, and keeps at most `maxEvents` of what the program did. Nothing if it has no header. */
export function loadTimeline(path: string, maxEvents: number): Timeline | undefined {
  const loader = new Loader(new Timeline(new EventFile(path)), maxEvents);
  const { timeline } = loader;
  let unreadable = 0;
  const isCutOff = timeline.file.scan((line, offset) => {
    try {
      loader.add(JSON.parse(line) as RecordedEvent, offset);
    } catch (error) {
      if (error instanceof DebugError) throw error;
      unreadable++;
    }
  });
  if (!loader.hasHeader) return undefined;
  const tell = (reason: string, advice?: string): number => timeline.notices.push({ reason, advice });
  if (isCutOff) tell('The event file is cut off, so the end of the run is missing');
  if (unreadable > 0) tell(`${plural(unreadable, 'event')} could not be read`);
  if (loader.isOverLimit)
    tell('Later calls and lines are over the limit of memory', 'Record fewer tests, or use `exclude`.');
  return timeline;
}

/** An event that breaks the format throws before it has changed anything. */
class Loader {
  readonly timeline: Timeline;
  hasHeader = false;
  isOverLimit = false;
  readonly #maxEvents: number;
  readonly #files = new Map<number, string>();
  readonly #functions = new Map<number, Fn>();
  readonly #statements = new Map<number, Statement>();
  readonly #calls = new Map<number, Call>();
  readonly #tests = new Map<number, Test>();
  readonly #pathIds = new Map<string, number>();
  readonly #openGaps = new Map<Fn, Gap>();
  /** For each open call, the object that each path last held. */
  readonly #objectsIn = new Map<Call, Map<string, number>>();
  #openTests: Test[] = [];

  constructor(timeline: Timeline, maxEvents: number) {
    this.timeline = timeline;
    this.#maxEvents = maxEvents;
  }

  add(event: RecordedEvent, offset: number): void {
    const { timeline } = this;
    const time = timeline.length;
    if (event[0].length === 1) {
      if (time < this.#maxEvents) this.#addRunEvent(event as RunEvent, offset);
      else this.isOverLimit = true;
    } else if (event[0] === 'recording') {
      if (event[1] !== EVENT_FORMAT) {
        throw new DebugError(
          'unsupported',
          'The recording is in another format',
          'Record again, with plugins that fit.',
        );
      }
      timeline.process = { ...event[2], name: String(event[2].name) };
      this.hasHeader = true;
    } else if (event[0] === 'file') this.#files.set(event[1], String(event[2]));
    else if (event[0] === 'function') this.#declareFunction(event[1], event[2]);
    else if (event[0] === 'statement') this.#declareStatement(event[1], event[2]);
    else if (event[0] === 'test') {
      const test: Test = { ...event[2], name: String(event[2].name), start: time, end: Infinity, covered: new Set() };
      this.#tests.set(event[1], test);
      this.#openTests.push(test);
      timeline.tests.push(test);
    } else if (event[0] === 'result') {
      const test = Object.assign(need(this.#tests.get(event[1])), { outcome: event[2], end: time });
      this.#openTests = this.#openTests.filter((each) => each !== test);
    } else if (event[0] === 'failure') {
      const { test = 0, call = 0, exception, text, ...rest } = event[1];
      const failing = this.#calls.get(call);
      const step = failing && timeline.stepAt(failing.last);
      const thrown = exception ? this.#objectOf(exception) : undefined;
      timeline.failures.push({ ...rest, text: text ?? '', time, step, test: this.#tests.get(test), exception: thrown });
    } else if (event[0] === 'off') {
      const fn = need(this.#functions.get(event[1]));
      const gap = this.#openGaps.get(fn) ?? { fn, from: time, to: Infinity, hasCalls: false };
      if (!this.#openGaps.has(fn)) timeline.gaps.push(gap);
      gap.hasCalls ||= event[2] === 0;
      this.#openGaps.set(fn, gap);
    } else if (event[0] === 'on') {
      for (const gap of this.#openGaps.values()) gap.to = time;
      this.#openGaps.clear();
    } else if (event[0] === 'dropped') {
      const fn = need(this.#functions.get(event[1]));
      fn.dropped.push({ time, calls: Number(event[2]) });
      if (!this.#openGaps.has(fn)) timeline.gaps.push({ fn, from: time, to: time, hasCalls: true });
      timeline.droppedSteps += Number(event[3]);
    } else if (event[0] === 'covered') {
      const { covered } = this.#tests.get(event[1]) ?? timeline;
      for (const id of event[2]) covered.add(need(this.#statements.get(id)));
    } else if (event[0] === 'stored') this.#addStore(event[1]);
    else if (event[0] === 'notice') timeline.notices.push({ ...event[1], reason: String(event[1].reason) });
    else if (event[0] === 'noSuchTest') timeline.noSuchTest = { name: event[1], known: event[2] };
    else if (event[0] === 'end') timeline.hasEnded = true;
  }

  #declareFunction(
    id: number,
    { name, file, line, endLine, params, locals = [], outer, owner, kind, isTest }: FunctionFacts,
  ): void {
    const fn: Fn = {
      name: String(name),
      path: need(this.#files.get(file)),
      line,
      endLine,
      params,
      kind,
      isTest,
      variables: new Set([...params, ...locals]),
      outer: this.#functions.get(outer ?? 0),
      statements: [],
      calls: [],
      dropped: [],
    };
    this.#functions.set(id, fn);
    this.timeline.functions.push(fn);
    if (owner) this.timeline.namespaces.set(this.#objectOf(owner), fn);
  }

  #declareStatement(id: number, facts: StatementFacts): void {
    const { line, endLine = line, kind, reads = [], writes = [], changes = [] } = facts;
    const [fn, parent] = [need(this.#functions.get(facts.fn)), this.#statements.get(facts.parent ?? 0)];
    const index = this.timeline.statements.length;
    const statement: Statement = { index, fn, line, endLine, kind, parent, reads, writes, changes };
    this.#statements.set(id, statement);
    this.timeline.statements.push(statement);
    fn.statements.push(statement);
  }

  #addStore({ value, stack, call = 0, pairs = [], isNear = false }: StoreFacts): void {
    const { timeline } = this;
    const writer = this.#calls.get(call);
    const textOf = (each: RecordedValue | undefined): string | undefined =>
      [each].flat().find((part, at): part is string => at === 0 && typeof part === 'string');
    timeline.stores.push({
      time: timeline.length,
      value: String(value),
      stack: stack.map(([fn, statement]) => ({
        fn: need(this.#functions.get(fn)),
        statement: this.#statements.get(statement),
      })),
      step: writer && timeline.stepAt(writer.last),
      values: pairs.flatMap((path, at) => (at % 2 ? [] : [[String(path), { text: textOf(pairs[at + 1]) }] as const])),
      isNear,
    });
  }

  #addRunEvent(event: RunEvent, offset: number): void {
    const kind = KINDS.indexOf(event[0]);
    if (kind < 0) return;
    const { timeline } = this;
    const { events, length: time } = timeline;
    const statement = event[0] === 's' ? need(this.#statements.get(event[2])) : undefined;
    const call = event[0] === 'c' ? this.#beginCall(event) : need(this.#calls.get(event[1]));
    events.kind.push(kind);
    events.call.push(call.index);
    events.step.push(statement || event[0] === 'c' ? time : timeline.stepAt(call.last));
    events.statement.push(statement?.index ?? -1);
    events.offset.push(offset);
    events.previous.push(event[0] === 'c' ? -1 : call.last);
    events.firstPair.push(timeline.pairs.path.length);
    events.lastInput.push(-1);
    events.previousInput.push(-1);
    call.last = time;

    if (event[0] === 'c') {
      call.fn.params.forEach((name, index) => this.#addPair(call, name, event[4][index], false));
      this.#feed(call.madeAt, time);
    } else if (event[0] === 's' || event[0] === 'w' || event[0] === 'v') {
      for (let at = statement ? 3 : 2; at + 1 < event.length; at += 2) {
        this.#addPair(call, String(event[at]), event[at + 1], event[0] === 'w');
      }
      if (statement) {
        (call.test ?? timeline).covered.add(statement);
        timeline.stepCount++;
      }
    } else if (event[0] === 'y') {
      this.#objectOf(event[2]);
      this.#feed(timeline.stepAt(this.#calls.get(event[3])?.last ?? -1), time);
    } else if (event[0] !== 'o') {
      this.#objectOf(event[2]);
      this.#objectsIn.delete(call);
    }
  }

  #beginCall([, id, fnId, parentId, args, facts]: CallEvent): Call {
    const { timeline } = this;
    const [fn, parent] = [need(Array.isArray(args) ? this.#functions.get(fnId) : undefined), this.#calls.get(parentId)];
    // A program's top level, or a thread that serves several tests, is in whichever test is under way.
    const inherited = parent?.test?.end === Infinity ? parent.test : this.#openTests.at(-1);
    const call: Call = {
      index: timeline.calls.length,
      fn,
      parent,
      test: this.#tests.get(facts?.test ?? 0) ?? inherited,
      madeAt: parent ? this.#latestStep(parent, this.#statements.get(facts?.scheduledAt ?? 0)) : -1,
      start: timeline.length,
      last: timeline.length,
      isLate: facts?.isLate === true,
    };
    this.#calls.set(id, call);
    timeline.calls.push(call);
    fn.calls.push(call);
    return call;
  }

  #latestStep(call: Call, statement: Statement | undefined): number {
    const { timeline } = this;
    for (let at = call.last, tries = 0; statement && at >= 0 && tries < 200; tries++) {
      if (timeline.statementAt(at) === statement) return timeline.stepAt(at);
      at = timeline.events.previous.get(at);
    }
    return timeline.stepAt(call.last);
  }

  #feed(step: number, time: number): void {
    if (step < 0) return;
    const { lastInput, previousInput } = this.timeline.events;
    previousInput.set(time, lastInput.get(step));
    lastInput.set(step, time);
  }

  #addPair(call: Call, path: string, value: RecordedValue | undefined, isWrite: boolean): void {
    const { pairs, paths, changes, sharedWrites } = this.timeline;
    let pathId = this.#pathIds.get(path);
    if (pathId === undefined) this.#pathIds.set(path, (pathId = paths.push(path) - 1));
    const [pair, object] = [pairs.path.length, this.#objectOf(value)];
    pairs.path.push(pathId);
    pairs.time.push(call.last);
    pairs.object.push(object);
    let objects = this.#objectsIn.get(call);
    if (object && !objects) this.#objectsIn.set(call, (objects = new Map()));
    objects?.set(path, object);
    if (!isWrite) return;
    if (this.timeline.process.namesSources) return this.timeline.writtenPairs.push(pair);

    if (!this.timeline.statementAt(call.last)?.writes.includes(path)) {
      if (object) addTo(changes, object, pair);
      return;
    }
    const owner = objects?.get(ownerPath(path));
    if (owner) addTo(changes, owner, pair);
    if (call.fn.kind === 'module' || !call.fn.variables.has(path)) addTo(sharedWrites, lastName(path), pair);
  }

  /** 0 for a value with no identity. */
  #objectOf(value: RecordedValue | undefined): number {
    const identity = Array.isArray(value) ? value[1] : value;
    if (typeof identity !== 'number') return 0;
    const { objects } = this.timeline;
    let object = objects.get(identity);
    if (!object) objects.set(identity, (object = objects.size + 1));
    return object;
  }
}

function need<T>(found: T | undefined): T {
  if (found === undefined) throw new Error('The event names what was not declared');
  return found;
}
