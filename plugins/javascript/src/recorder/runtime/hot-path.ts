import type { Frame } from './frame.ts';
import type { LiveFunction } from './loaded-script.ts';
import type { Recording } from './recording.ts';

export const RUNNING = 0;
export const RETURNING = 1;
export const THROWING = 2;
export const ENDED = 3;

/** Begins a call of a script's function. `creator` is the frame that passed the function to a call, if one did. */
export type Enter = (index: number, args: unknown[], creator?: Frame) => Frame;

export type MakeEnter = (functions: LiveFunction[], counters: Int32Array) => Enter;

/**
 * All that an unrecorded call runs. V8 inlines only within one context, so this alone lives in the program's, and
 * must use no built-in once the program runs. `methods` are the rest of a frame's.
 */
export function createHotPath(recording: Recording, methods: Frame): MakeEnter {
  function HotFrame(this: Frame, fn: LiveFunction, args: unknown[], counters: Int32Array): void {
    const below = recording.current;
    this.fn = fn;
    this.counters = counters;
    this.id = 0;
    this.at = this.stepped = this.scheduledAt = -1;
    this.isOpen = this.isPaused = false;
    this.args = args;
    this.below = this.parent = below;
    this.test = below ? below.test : 0;
    this.state = RUNNING;
    this.result = this.seen = undefined;
  }
  const hot: Partial<Frame> & ThisType<Frame> = {
    recording,
    give(value) {
      this.state = RETURNING;
      return (this.result = value);
    },
    exit() {
      if (!this.isPaused) recording.current = this.below;
      if (this.id || this.state !== RETURNING) {
        try {
          this.report();
        } catch {
          // The stack is nearly full.
        }
      }
      this.state = ENDED;
      // A callback may hold its creator for long, and must not hold all that led to it.
      this.args = this.result = this.below = undefined;
      if (this.id) this.parent = this.seen = undefined;
      else if (this.parent?.state === ENDED && !this.parent.id) this.parent = this.parent.parent;
    },
  };
  HotFrame.prototype = Object.setPrototypeOf(hot, methods) as Frame;
  const Constructor = HotFrame as unknown as new (...args: Parameters<typeof HotFrame>) => Frame;

  return (functions, counters) => (index, args, creator) => {
    const fn = functions[index]!;
    const frame = new Constructor(fn, args, counters);
    if (fn.isOff && frame.below) fn.dropped++;
    else recording.begin(frame, creator);
    return (recording.current = frame);
  };
}
