import type { NoticeFacts, RecordedProcess, RecordedValue } from 'debugmcp-plugin-api';
import type { EventFile } from './event-file.ts';
import { addTo, countWhile, IntList } from './int-list.ts';
import {
  KINDS,
  type Call,
  type Failure,
  type Fn,
  type Gap,
  type Kind,
  type Statement,
  type Store,
  type Test,
  type Value,
} from './model.ts';

/** One call's events, sorted out. */
interface CallIndex {
  steps: number[];
  /** By path. */
  pairs: Map<string, number[]>;
}

/** The indexes of calls are dropped once they cover this many events. */
const INDEXED_EVENTS = 400_000;

/**
 * What one process did. An event is known by its time, and a step by the time at which its statement began. A call's
 * start stands for a step until it has one. A pair is one path with its value, in an event or among a call's arguments.
 */
export class Timeline {
  readonly file: EventFile;
  process: RecordedProcess = { language: '', name: '', pid: 0, startedAt: 0 };
  readonly functions: Fn[] = [];
  readonly statements: Statement[] = [];
  readonly calls: Call[] = [];
  readonly tests: Test[] = [];
  readonly failures: Failure[] = [];
  readonly gaps: Gap[] = [];
  readonly stores: Store[] = [];
  readonly notices: NoticeFacts[] = [];
  noSuchTest?: { name: string; known: string[] };
  hasEnded = false;
  stepCount = 0;
  droppedSteps = 0;
  /** What ran outside any test. */
  readonly covered = new Set<Statement>();

  readonly events = {
    kind: new IntList(),
    call: new IntList(),
    step: new IntList(),
    /** Of a step. */
    statement: new IntList(),
    offset: new IntList(),
    /** The same call's event before it. */
    previous: new IntList(),
    firstPair: new IntList(),
    /** Of a step: the latest call or yield that fed it. Each of those leads to the one before. */
    lastInput: new IntList(),
    previousInput: new IntList(),
  };
  readonly pairs = { path: new IntList(), time: new IntList(), object: new IntList() };
  readonly paths: string[] = [];
  /** The number of each identity. */
  readonly objects = new Map<number, number>();
  /** The pairs that changed an object or one of its fields. */
  readonly changes = new Map<number, number[]>();
  /** The pairs that wrote a field, or a variable that outlives their call, by its last name. */
  readonly sharedWrites = new Map<string, number[]>();
  /** The pairs of all `w` events, if the process names its sources. */
  readonly writtenPairs = new IntList();
  /** The function whose variables are an object's fields. */
  readonly namespaces = new Map<number, Fn>();

  /** A loop over a block is one step with a call for each pass, and a search comes back to it again and again. */
  readonly #manyInputs = new Map<number, number[]>();
  readonly #indexes = new Map<Call, CallIndex>();
  #indexed = 0;

  constructor(file: EventFile) {
    this.file = file;
  }

  get length(): number {
    return this.events.kind.length;
  }

  kindAt(time: number): Kind | undefined {
    return KINDS[this.events.kind.get(time)];
  }

  callAt(time: number): Call {
    return this.calls[this.events.call.get(time)] as Call;
  }

  stepAt(time: number): number {
    return this.events.step.get(time);
  }

  statementAt(time: number): Statement | undefined {
    return this.statements[this.events.statement.get(this.stepAt(time))];
  }

  lineAt(time: number): number {
    return this.statementAt(time)?.line ?? this.callAt(time).fn.line;
  }

  stepsOf(call: Call): readonly number[] {
    return this.#indexOf(call).steps;
  }

  /** When the call's next step began, or else just after its last event. */
  endOf(step: number): number {
    const call = this.callAt(step);
    const steps = this.stepsOf(call);
    return steps[countWhile(steps, (each) => each <= step)] ?? call.last + 1;
  }

  /** The starts of the calls that a step made, and the yields that it took, in order. */
  inputsOf(step: number): readonly number[] {
    const known = this.#manyInputs.get(step);
    if (known) return known;
    const inputs: number[] = [];
    for (let at = this.events.lastInput.get(step); at >= 0; at = this.events.previousInput.get(at)) inputs.push(at);
    if (inputs.length > 100) this.#manyInputs.set(step, inputs);
    return inputs.reverse();
  }

  callsMadeAt(step: number): Call[] {
    return this.inputsOf(step).flatMap((time) => (this.kindAt(time) === 'c' ? this.callAt(time) : []));
  }

  childrenOf(call: Call): Call[] {
    return [call.start, ...this.stepsOf(call)].flatMap((step) => this.callsMadeAt(step));
  }

  endingOf(call: Call): 'returned' | 'raised' | undefined {
    const kind = this.kindAt(call.last);
    return kind === 'r' ? 'returned' : kind === 'x' ? 'raised' : undefined;
  }

  /** What a return, an exception, a yield or some output holds. */
  resultAt(time: number): Value {
    return this.#decode(this.#eventAt(time)[2] as RecordedValue);
  }

  pairsAt(time: number): number[] {
    const first = this.events.firstPair.get(time);
    const end = time + 1 < this.length ? this.events.firstPair.get(time + 1) : this.pairs.path.length;
    return Array.from({ length: end - first }, (_, index) => first + index);
  }

  /** In order of time. */
  pairsOf(call: Call, path: string): readonly number[] {
    return this.#indexOf(call).pairs.get(path) ?? [];
  }

  pathOf(pair: number): string {
    return this.paths[this.pairs.path.get(pair)] ?? '';
  }

  timeOf(pair: number): number {
    return this.pairs.time.get(pair);
  }

  valueOf(pair: number): Value {
    return this.#decode(this.#recordedValueOf(pair));
  }

  /** The writes that made a pair's value, if the process names its sources. */
  namedSourcesOf(pair: number): number[] {
    if (this.kindAt(this.timeOf(pair)) === 'w') return [pair];
    const value = this.#recordedValueOf(pair);
    const sources = Array.isArray(value) && Array.isArray(value[2]) ? value[2] : [];
    return sources.flatMap((each) => (each >= 0 && each < this.writtenPairs.length ? this.writtenPairs.get(each) : []));
  }

  /** The pair that tells what a path held when a step read it. */
  pairRead(step: number, path: string): number | undefined {
    const pairs = this.pairsOf(this.callAt(step), path);
    const count = countWhile(pairs, (pair) => this.timeOf(pair) <= step);
    const next = this.timeOf(pairs[count] ?? -1);
    return this.kindAt(next) === 'v' && this.stepAt(next) === step ? pairs[count] : pairs[count - 1];
  }

  valueRead(step: number, path: string): Value | undefined {
    const pair = this.pairRead(step, path);
    return pair === undefined ? undefined : this.valueOf(pair);
  }

  /** The paths that a step reads. */
  readsOf(step: number): readonly string[] {
    return this.statementAt(step)?.reads ?? this.callAt(step).fn.params;
  }

  /** The pairs that a step wrote. */
  writesOf(step: number): number[] {
    const end = this.endOf(step);
    const written: number[] = [];
    const last = end > this.callAt(step).last ? end - 1 : this.events.previous.get(end);
    for (let at = last; at > step; at = this.events.previous.get(at)) {
      if (this.kindAt(at) === 'w') written.unshift(...this.pairsAt(at));
    }
    return written;
  }

  /** Every preview in an event. */
  textsAt(time: number): string[] {
    const values = 'csvw'.includes(this.kindAt(time) ?? '')
      ? this.pairsAt(time).map((pair) => this.valueOf(pair))
      : [this.resultAt(time)];
    return values.flatMap(({ text }) => text ?? []);
  }

  #recordedValueOf(pair: number): RecordedValue {
    const time = this.timeOf(pair);
    const [event, place] = [this.#eventAt(time), pair - this.events.firstPair.get(time)];
    const kind = event[0];
    return (kind === 'c' ? (event[4] as unknown[])[place] : event[(kind === 's' ? 4 : 3) + 2 * place]) as RecordedValue;
  }

  #eventAt(time: number): unknown[] {
    return this.file.eventAt(this.events.offset.get(time));
  }

  #decode(value: RecordedValue | undefined): Value {
    if (typeof value === 'string') return { text: value };
    if (typeof value === 'number') return { object: this.objects.get(value) };
    if (!Array.isArray(value)) return {};
    const [text, identity, more] = value;
    return {
      text: String(text),
      object: this.objects.get(identity ?? 0),
      storage: typeof more === 'string' ? more : undefined,
    };
  }

  #indexOf(call: Call): CallIndex {
    const known = this.#indexes.get(call);
    if (known) return known;
    if (this.#indexed > INDEXED_EVENTS) {
      this.#indexes.clear();
      this.#indexed = 0;
    }
    const times: number[] = [];
    for (let at = call.last; at >= 0; at = this.events.previous.get(at)) times.push(at);
    const index: CallIndex = { steps: [], pairs: new Map() };
    for (const time of times.reverse()) {
      if (this.kindAt(time) === 's') index.steps.push(time);
      for (const pair of this.pairsAt(time)) addTo(index.pairs, this.pathOf(pair), pair);
    }
    // A small call costs more than its events, and one huge call must not empty the cache at every turn.
    this.#indexed += Math.min(times.length + 20, INDEXED_EVENTS / 8);
    this.#indexes.set(call, index);
    return index;
  }
}
