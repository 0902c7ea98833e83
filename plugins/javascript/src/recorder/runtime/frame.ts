import type { Probe } from '../script.ts';
import { ENDED, RETURNING, RUNNING, THROWING } from './hot-path.ts';
import type { LiveFunction } from './loaded-script.ts';
import { encode, identityOf, preview, valueAt } from './preview.ts';
import type { Recording } from './recording.ts';
import { isObject, UNKNOWN } from './reflect.ts';

/**
 * One call, recorded or not. Rewritten code calls these methods, and those that stand around an expression return its
 * value. They guard their work, since a program whose stack is nearly full must fail in its own code.
 */
export abstract class Frame {
  // hot-path.ts makes each frame, and sets these.
  declare readonly recording: Recording;
  declare fn: LiveFunction;
  declare counters: Int32Array;
  /** 0 while it is unrecorded. */
  declare id: number;
  /** The index of its current statement, and of the last one that has a step. */
  declare at: number;
  declare stepped: number;
  /** Whether the current step awaits what its statement wrote. */
  declare isOpen: boolean;
  declare args: unknown[] | undefined;
  /** The frame under it on the stack. `parent` is the first of those, or the one that scheduled it. */
  declare below: Frame | undefined;
  declare parent: Frame | undefined;
  declare scheduledAt: number;
  declare test: number;
  declare isPaused: boolean;
  declare state: number;
  declare result: unknown;
  declare seen: Map<string, string> | undefined;

  /** Around what it returns. */
  abstract give(value: unknown): unknown;
  abstract exit(): void;

  get hasEnded(): boolean {
    return this.state === ENDED;
  }

  step(...roots: unknown[]): void {
    const { recording } = this;
    try {
      if (recording.current !== this) this.resume();
      const statement = this.fn.script.statements[this.at]!;
      this.isOpen = false;
      if (!recording.admit(this, statement)) return;
      const pairs = this.pairs(statement.before, roots, false);
      recording.log.run(this.id, `["s",${this.id},${statement.statementId}${pairs}]\n`);
      this.stepped = this.at;
      this.isOpen = statement.after.length > 0;
    } catch {
      // See above.
    }
  }

  wrote(...roots: unknown[]): void {
    this.isOpen = false;
    if (this.stepped !== this.at || !this.id) return;
    try {
      const pairs = this.pairs(this.fn.script.statements[this.at]!.after, roots, true);
      this.recording.log.run(this.id, `["w",${this.id}${pairs}]\n`);
    } catch {
      // See above.
    }
  }

  /** Around a condition that assigns. */
  tested(value: unknown, ...roots: unknown[]): unknown {
    if (this.isOpen) this.wrote(...roots);
    return value;
  }

  giveWritten(value: unknown, ...roots: unknown[]): unknown {
    return this.give(this.tested(value, ...roots));
  }

  /** An async generator awaits what it returns. */
  giveLater(value: unknown): unknown {
    return this.pause(this.give(value));
  }

  /** Around what a `throw` statement throws. */
  raise(error: unknown): unknown {
    this.state = RUNNING;
    this.recording.lastThrow = { error, frame: this, offset: this.fn.script.statements[this.at]?.offset };
    return error;
  }

  /** An exception is about to end the call. */
  fail(error: unknown): unknown {
    this.state = THROWING;
    return (this.result = error);
  }

  caught(...error: unknown[]): void {
    this.state = RUNNING;
    try {
      this.recording.settle(error.length > 0 ? error[0] : UNKNOWN, this);
    } catch {
      // See above.
    }
    this.resume();
  }

  /** Ends a file's top level. */
  leave(value?: unknown): unknown {
    this.give(value);
    if (!this.hasEnded) this.exit();
    return value;
  }

  pause(value?: unknown): unknown {
    if (!this.isPaused) this.recording.current = this.below;
    this.isPaused = true;
    this.below = undefined;
    return value;
  }

  resume(value?: unknown): unknown {
    if (this.isPaused) this.below = this.recording.current;
    this.isPaused = false;
    this.recording.current = this;
    return value;
  }

  /** Around what a generator yields. */
  hand(value?: unknown): unknown {
    const { id, below, recording } = this;
    if (id && this.stepped === this.at) recording.log.run(id, `["y",${id},${encode(value)},${below?.id ?? 0}]\n`);
    this.stepped = -1;
    return this.pause(value);
  }

  timer(handle: unknown): unknown {
    this.recording.schedulers.noteTimer(handle, this);
    return handle;
  }

  /** Around the arguments of `console.log`. */
  print(...args: unknown[]): unknown[] {
    if (!this.id || this.stepped !== this.at || this.fn.script.statements[this.at]?.isOff) return args;
    const text = args.map((each) => (typeof each === 'string' ? each : preview(each))).join(' ');
    this.recording.log.run(this.id, `["o",${this.id},${JSON.stringify(text.slice(0, 4000))}]\n`);
    return args;
  }

  report(): void {
    const { recording, fn, state, result } = this;
    // Only a generator that was closed early ends in neither way, since all that can pause also catch.
    if (state === RETURNING || (state === RUNNING && fn.facts.kind === 'generator')) {
      if (this.id) recording.returned(this, result);
    } else recording.unwind(this, state === THROWING ? result : UNKNOWN);
  }

  private pairs(probes: Probe[], roots: unknown[], isWrite: boolean): string {
    let text = '';
    if (roots.length === 0) return text;
    const isThrifty = !isWrite && this.recording.budget.isThrifty;
    const seen = (this.seen ??= new Map());
    for (const { path, root, fields, role } of probes) {
      const value = valueAt(roots[root], fields);
      if (role === 'owner' && !isObject(value)) continue;
      if (role === 'argument' && typeof value === 'function') this.recording.schedulers.noteCallback(value, this);
      const isBrief = role === 'owner' || (isThrifty && isObject(value));
      const encoded = isBrief ? `${identityOf(value as object)}` : encode(value);
      if (!isWrite && seen.get(path) === encoded) continue;
      seen.set(path, encoded);
      text += `,"${path}",${encoded}`;
    }
    return text;
  }
}
