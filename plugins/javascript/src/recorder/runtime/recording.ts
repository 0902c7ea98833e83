import type { CallFacts } from 'debugmcp-plugin-api';
import type { Script } from '../script.ts';
import { FileFilter, type Settings } from '../settings.ts';
import { Budget } from './budget.ts';
import { Frame } from './frame.ts';
import type { createHotPath, MakeEnter } from './hot-path.ts';
import type { LiveStatement } from './loaded-script.ts';
import { Log } from './log.ts';
import { encode } from './preview.ts';
import { UNKNOWN } from './reflect.ts';
import { Schedulers } from './schedulers.ts';
import { Tests } from './tests.ts';

const LATE_THROWS = 20;

/** The state of one thread's recording: its stack, and which calls have been told of. */
export class Recording {
  current: Frame | undefined = undefined;
  lastThrow?: { error: unknown; frame: Frame; offset?: number };
  readonly settings: Settings;
  readonly filter: FileFilter;
  readonly log: Log;
  readonly budget: Budget;
  readonly tests: Tests;
  readonly makeEnter: MakeEnter;
  readonly schedulers = new Schedulers();
  readonly #files = new Map<string, number>();
  #functions = 0;
  #statements = 0;
  /** Calls that an exception has ended, before anything has seen what it is. */
  #unwound: Frame[] = [];
  #hasBegun = false;

  constructor(settings: Settings, hotPath: typeof createHotPath) {
    this.makeEnter = hotPath(this, Frame.prototype);
    this.settings = settings;
    this.filter = new FileFilter(settings);
    this.log = new Log(settings);
    this.budget = new Budget(this.log, settings);
    this.tests = new Tests(this);
  }

  /** The first id of a script's functions, and of its statements. */
  reserveIds({ functions, statements }: Script): [number, number] {
    const first: [number, number] = [this.#functions + 1, this.#statements + 1];
    this.#functions += functions.length;
    this.#statements += statements.length;
    return first;
  }

  fileId(path: string): number {
    let id = this.#files.get(path);
    if (id) return id;
    this.#files.set(path, (id = this.#files.size + 1));
    this.log.emit('file', id, path);
    return id;
  }

  begin(frame: Frame, creator: Frame | undefined): void {
    const { fn } = frame;
    try {
      if (!this.#hasBegun) this.schedulers.followPromises(() => this.current);
      this.#hasBegun = true;
      if (this.#unwound.length > 0) this.settle(UNKNOWN);
      const scheduler = this.schedulers.find(frame, creator);
      if (!frame.below) {
        const { test, isRoot } = this.tests.place(scheduler?.frame);
        frame.test = test;
        frame.parent = isRoot ? undefined : scheduler?.frame;
        frame.scheduledAt = scheduler?.at ?? -1;
      }
      if (!fn.isDeclared) fn.script.declare(fn);
      if (this.budget.spend(fn)) this.#tell(frame, false);
    } catch {
      // The stack is nearly full.
    }
  }

  /** Whether to record this step. A call that began unrecorded is then told of late. */
  admit(frame: Frame, statement: LiveStatement): boolean {
    if (this.#unwound.length > 0) this.settle(UNKNOWN);
    // Each statement of a test starts afresh. One in a loop does so ever more rarely.
    if (!frame.parent && !statement.isOff) {
      const runs = ++statement.runs;
      if (runs <= 4 || (runs & (runs - 1)) === 0) this.budget.renew();
    }
    this.tests.noteStatement(statement);
    if (!this.budget.spend(statement)) return false;
    if (!frame.id) this.#tell(frame, true);
    return frame.id !== 0;
  }

  returned(frame: Frame, value: unknown): void {
    if (this.#unwound.length > 0) this.settle(UNKNOWN);
    this.log.run(frame.id, `["r",${frame.id},${encode(value)}]\n`);
  }

  unwind(frame: Frame, error: unknown): void {
    const { fn } = frame;
    if (!frame.id && fn.throws++ < LATE_THROWS) this.#tell(frame, true);
    if (frame.id) {
      this.#showStatement(frame);
      this.#unwound.push(frame);
    }
    if (error === UNKNOWN) return;
    this.settle(error);
    if (!frame.below) this.tests.noteError(frame.test, error);
  }

  /** Says what ended the unwound calls. With `catcher`, or at a failure, it also ends files that were still loading. */
  settle(seen: unknown, catcher?: Frame | 'all'): void {
    if (catcher) {
      for (let top = this.current; top && top !== catcher && top.fn.facts.kind === 'module'; top = this.current) {
        top.exit();
      }
    }
    const unwound = this.#unwound;
    if (unwound.length === 0) return;
    this.#unwound = [];
    const thrown = this.lastThrow?.frame === unwound[0] ? this.lastThrow?.error : UNKNOWN;
    const text = encode(seen === UNKNOWN ? thrown : seen);
    for (const { id } of unwound) if (id) this.log.run(id, `["x",${id},${text}]\n`);
  }

  /** Writes the call's event, after those of any unrecorded calls that it lies in. */
  #tell(frame: Frame, isLate: boolean): void {
    if (this.log.isFull) return;
    const chain = [frame];
    let parent = frame.parent;
    for (; parent && !parent.id; parent = parent.parent) if (!parent.hasEnded) chain.push(parent);
    for (const each of chain.reverse()) {
      this.#writeCall(each, parent, isLate || each !== frame);
      parent = each;
    }
  }

  #writeCall(frame: Frame, parent: Frame | undefined, isLate: boolean): void {
    const { fn, args = [] } = frame;
    const more: CallFacts = {};
    if (isLate) more.isLate = true;
    if (frame.test && frame.test !== (parent ? parent.test : this.tests.newest)) more.test = frame.test;
    if (parent && parent === frame.parent && frame.scheduledAt >= 0) {
      more.scheduledAt = parent.fn.script.statements[frame.scheduledAt]?.statementId;
    } else if (parent && !parent.hasEnded) this.#showStatement(parent);
    let values = '';
    // The array is the program's, and so are its methods.
    for (let index = 0; index < args.length; index++) values += `${index > 0 ? ',' : ''}${encode(args[index])}`;
    const tail = isLate || more.test || more.scheduledAt ? `,${JSON.stringify(more)}` : '';
    const id = this.log.lastCall + 1;
    this.log.run(id, `["c",${id},${fn.fnId},${parent?.id ?? 0},[${values}]${tail}]\n`);
    frame.id = this.log.lastCall = id;
    if (isLate && fn.dropped > 0) fn.dropped--;
    this.tests.noteCall(frame);
  }

  /** A step without values, where a statement that has backed off turns out to matter. */
  #showStatement(frame: Frame): void {
    if (frame.stepped === frame.at || frame.at < 0) return;
    frame.stepped = frame.at;
    frame.isOpen = false;
    this.log.run(frame.id, `["s",${frame.id},${frame.fn.script.statements[frame.at]?.statementId}]\n`);
  }
}
