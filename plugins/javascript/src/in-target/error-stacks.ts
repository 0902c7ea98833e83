import type { Reflection } from './reflection.ts';

/**
 * An error's stack is formatted when it is first read, with the name and message of that moment. V8 reads it whenever
 * it hands an error to a debugger, so a program that sets `message` later would print the old one.
 */
export interface ErrorStacks {
  /** Undoes one such read: the first line is written anew when the program reads the stack. */
  undoRead(error: object): void;
  /** Between the two, a first read fails: it fixes nothing, and does not reach the program's `prepareStackTrace`. */
  blockReads(): void;
  allowReads(): void;
}

/** `ProgramError` is the `Error` of the program's own context. */
export function createErrorStacks({ types, inherited }: Reflection, ProgramError: object): ErrorStacks {
  const states = new WeakMap<object, { reads: number; stack?: unknown; isSet?: boolean }>();
  const HOOK = 'prepareStackTrace';
  let programHook: PropertyDescriptor | undefined;
  const refuse = (): never => {
    throw new Error('not now');
  };

  function defer(error: object): void {
    const [name, message] = [inherited(error, 'name'), inherited(error, 'message')];
    if (typeof name !== 'string' || typeof message !== 'string') return;
    const { value, get } = (Object.getOwnPropertyDescriptor(error, 'stack') ?? {}) as {
      value?: unknown;
      get?: () => unknown;
    };
    const isV8s = get && Function.prototype.toString.call(get).endsWith('{ [native code] }');
    const stack = isV8s ? get.call(error) : value;
    const header = Error.prototype.toString.call({ name, message });
    if (typeof stack !== 'string' || !stack.startsWith(`${header}\n    at `)) return;

    const state: { reads: number; stack?: unknown; isSet?: boolean } = { reads: 0 };
    states.set(error, state);
    Reflect.defineProperty(error, 'stack', {
      configurable: true,
      get() {
        state.reads++;
        if (state.isSet) return state.stack;
        return (state.stack ??= Error.prototype.toString.call(error) + stack.slice(header.length));
      },
      set(this: object, given: unknown) {
        if (this === error) Object.assign(state, { stack: given, isSet: true });
        else Reflect.defineProperty(this, 'stack', { value: given, writable: true, configurable: true });
      },
    });
  }

  return {
    undoRead(error) {
      const state = states.get(error);
      if (!state) return types.isNativeError(error) ? defer(error) : undefined;
      state.reads = Math.max(state.reads - 1, 0);
      if (state.reads === 0 && !state.isSet) state.stack = undefined;
    },
    blockReads() {
      programHook = Object.getOwnPropertyDescriptor(ProgramError, HOOK);
      Reflect.defineProperty(ProgramError, HOOK, { value: refuse, configurable: true });
    },
    allowReads() {
      if (programHook) Reflect.defineProperty(ProgramError, HOOK, programHook);
      else Reflect.deleteProperty(ProgramError, HOOK);
    },
  };
}
