import type { FailureFacts } from 'debugmcp-plugin-api';
import { WANTED_TEST_VARIABLE, type WantedTest } from '../settings.ts';
import type { Frame } from './frame.ts';
import type { LiveStatement } from './loaded-script.ts';
import { identityOf, preview } from './preview.ts';
import type { Recording } from './recording.ts';
import { fieldOf, isObject, textField, UNKNOWN } from './reflect.ts';

interface OpenTest {
  id: number;
  hasFailure: boolean;
  /** The exceptions that came out of it. */
  errors: Thrown[];
}

/** It is described at once, since Vitest writes its own text over the sides of a comparison. */
interface Thrown {
  error: unknown;
  facts: FailureFacts;
}

/** Beyond this size, a test that passes keeps only which statements it ran. */
const WHOLE_BYTES = 6 << 20;
const SIDE_ROOM = 3500;
const COLOURS = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, 'g');

/** What the runners report. Each names a test by an object of its own. */
export class Tests {
  /** The newest test that has no result yet, or 0. */
  newest = 0;
  hasRunner = false;
  /** For a runner that can tell: the test whose own function is being called. */
  findCaller?: () => object | undefined;
  readonly #recording: Recording;
  readonly #open = new Map<object, OpenTest>();
  readonly #skipped: string[] = [];
  readonly #wanted = process.env[WANTED_TEST_VARIABLE];
  #count = 0;
  #hasOutcome = false;
  #looseErrors: Thrown[] = [];
  #draft?: { test: number; frames: Frame[]; statements: number[] };

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  isOpen(key: object): boolean {
    return this.#open.has(key);
  }

  begin(key: object, name: string, path: string | undefined): void {
    if (this.#open.has(key)) return;
    const recording = this.#recording;
    const { log, budget, settings } = recording;
    recording.settle(UNKNOWN);
    // The runner may start a test from inside the code that declares it.
    recording.current = undefined;
    budget.renew();
    this.newest = ++this.#count;
    this.#open.set(key, { id: this.newest, hasFailure: false, errors: [] });
    log.emit('test', this.newest, { name, path, startedAt: Date.now() });
    const isCrowded = log.size > Math.min(WHOLE_BYTES, settings.maxBytes / 8);
    this.#draft = isCrowded ? { test: this.newest, frames: [], statements: [] } : undefined;
    if (isCrowded) log.beginDraft();
  }

  /** Without a test, it is an error that nothing caught. `error` may be a runner's copy of what was thrown. */
  fail(key: object | undefined, error: unknown): void {
    const test = key && this.#open.get(key);
    if (test?.hasFailure) return;
    if (test) test.hasFailure = true;
    const message = textField(error, 'message');
    const isSame = ({ error: each }: Thrown): boolean =>
      each === error || (message !== '' && textField(each, 'message') === message);
    const thrown = (test?.errors ?? this.#looseErrors).find(isSame) ?? { error, facts: describeFailure(error) };
    const { log, budget } = this.#recording;
    this.#recording.settle(thrown.error, 'all');
    budget.countDropped();
    this.#hasOutcome = true;
    this.#draft = undefined;
    log.keepDraft();
    log.emit('failure', { test: test?.id, ...thrown.facts });
    log.flush();
  }

  finish(key: object, outcome: 'passed' | 'failed' | 'skipped'): void {
    const test = this.#open.get(key);
    if (!test) return;
    const { log, budget } = this.#recording;
    this.#recording.settle(UNKNOWN);
    this.#open.delete(key);
    this.#hasOutcome = true;
    this.newest = [...this.#open.values()].at(-1)?.id ?? 0;
    budget.renew();
    const draft = this.#draft;
    this.#draft = undefined;
    const isAlone = draft?.test === test.id && draft.frames.every((frame) => frame.test === test.id);
    if (draft && isAlone && outcome !== 'failed' && log.dropDraft()) {
      for (const frame of draft.frames) [frame.id, frame.stepped] = [0, -1];
      log.emit('covered', test.id, draft.statements);
      log.notice({
        reason: 'the run is large, so later tests that passed keep their lines and not their calls',
        advice: 'Record fewer tests.',
      });
    }
    log.keepDraft();
    log.emit('result', test.id, outcome);
    log.flush();
  }

  /** A test that did not run. */
  skip(name: string, path: string | undefined): void {
    if (this.#wanted) return void this.#skipped.push(name);
    this.#recording.log.emit('test', ++this.#count, { name, path, startedAt: Date.now() });
    this.#recording.log.emit('result', this.#count, 'skipped');
  }

  /** After a file's tests. */
  checkWanted(): void {
    if (!this.#wanted || this.#hasOutcome || this.#open.size > 0) return;
    this.#hasOutcome = true;
    const { name, known } = JSON.parse(this.#wanted) as WantedTest;
    this.#recording.log.emit('noSuchTest', name, [...new Set([...known, ...this.#skipped])]);
  }

  /** For a call on an empty stack. Code that only declared a test is not the parent of its calls. */
  place(scheduler: Frame | undefined): { test: number; isRoot: boolean } {
    const caller = this.findCaller?.();
    const own = caller && this.#open.get(caller)?.id;
    if (own) return { test: own, isRoot: true };
    return scheduler?.test ? { test: scheduler.test, isRoot: false } : { test: this.newest, isRoot: this.newest !== 0 };
  }

  noteCall(frame: Frame): void {
    this.#draft?.frames.push(frame);
  }

  noteStatement(statement: LiveStatement): void {
    if (!this.#draft || statement.test === this.#draft.test) return;
    statement.test = this.#draft.test;
    this.#draft.statements.push(statement.statementId);
  }

  noteError(id: number, error: unknown): void {
    const errors = [...this.#open.values()].find((test) => test.id === id)?.errors ?? this.#looseErrors;
    if (errors.unshift({ error, facts: describeFailure(error) }) > 10) errors.pop();
  }
}

function describeFailure(error: unknown): FailureFacts {
  const [name, message] = [textField(error, 'name'), textField(error, 'message')];
  const text = message ? `${name || 'Error'}: ${message}` : typeof error === 'string' ? error : preview(error);
  const facts: FailureFacts = { text: text.replace(COLOURS, '').slice(0, 4000) };
  if (!isObject(error)) return facts;
  facts.exception = identityOf(error);
  const jestResult = fieldOf(error, 'matcherResult');
  const sides = isObject(jestResult) ? jestResult : error;
  const [actual, expected] = [fieldOf(sides, 'actual'), fieldOf(sides, 'expected')];
  if (actual === UNKNOWN || expected === UNKNOWN || (actual === undefined && expected === undefined)) return facts;
  const show = (value: unknown): string => preview(value, SIDE_ROOM, 8).slice(0, 4000);
  return { ...facts, actual: show(actual), expected: show(expected) };
}
