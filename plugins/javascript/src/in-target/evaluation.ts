import type { Reflection } from './reflection.ts';

/** The global under which an evaluation finds its tools, while it runs. */
export const TOOLS = '__debugmcp$tools';

export interface Evaluations {
  beginEvaluation(toolsName: string): void;
  /** Gives what was printed meanwhile, if that would not have reached the program's own output. */
  endEvaluation(): string;
  /** How many of a frame's scopes declare a name. */
  countScopes(name: string, ...scopes: object[]): number;
}

/** The forms that V8 does not evaluate in a paused frame, and the capture of what an evaluation prints. */
export function createEvaluations(
  { types, isObject, own, chainOf, sourceOf }: Reflection,
  load: typeof process.getBuiltinModule,
  global: typeof globalThis,
): Evaluations {
  const PENDING = 'The promise is still pending, and cannot settle while the program is paused';
  let undo: (() => unknown)[] = [];
  let printed = '';
  let peek: ((promise: object) => { value?: unknown; isRejected?: boolean }) | undefined;

  /** The text alone is the evaluation's error. */
  function fail(reason: string): never {
    // oxlint-disable-next-line only-throw-error
    throw reason;
  }

  /** A context with a microtask queue of its own hears of a settled promise, and runs none of the program's tasks. */
  function createPeek(): NonNullable<typeof peek> {
    const vm = load('node:vm');
    const context = vm.createContext({}, { microtaskMode: 'afterEvaluate' });
    const code = `(promise, found) => void Promise.prototype.then.call(promise,
      (value) => { found.value = value; }, (value) => { found.value = value; found.isRejected = true; })`;
    const listen = vm.runInContext(code, context, 'node:debugmcp') as (promise: object, found: object) => void;
    return (promise) => {
      const found = {};
      listen(promise, found);
      vm.runInContext('', context, 'node:debugmcp');
      return found;
    };
  }

  /** `isFresh` says that the evaluation made the promise, so that nothing else would handle its rejection. */
  function settle(value: unknown, isFresh: boolean): unknown {
    let found: ReturnType<NonNullable<typeof peek>> = {};
    if (types.isPromise(value)) {
      const text = isFresh ? '' : load('node:util').inspect(value, { depth: 0, customInspect: false });
      if (!/^[^{]*\{\s*<pending>/.test(text)) found = (peek ??= createPeek())(value);
    } else {
      const then: unknown = isObject(value) && Reflect.get(value, 'then');
      if (typeof then !== 'function') return value;
      const reject = (error: unknown): unknown => (found = { value: error, isRejected: true });
      Reflect.apply(then, value, [(result: unknown) => (found = { value: result }), reject]);
    }
    if (!('value' in found)) fail(isFresh ? `${PENDING}. What the call began goes on when the program does` : PENDING);
    if (found.isRejected) throw found.value;
    return types.isPromise(value) ? found.value : settle(found.value, false);
  }

  /** The classes of an object or above a class whose text begins so. */
  function classesOf(self: unknown, head: string): object[] {
    const links = isObject(self) ? chainOf(self) : [];
    const all = typeof self === 'function' ? links : links.map((each) => own(each, 'constructor'));
    return [...new Set(all)].filter(
      (each) => typeof each === 'function' && sourceOf(each).startsWith(`${head}{`),
    ) as object[];
  }

  /** `mark` is the head of the method's class, or its name in an object literal. */
  function superOf(self: object, isCalled: boolean, kind: 'object' | 'static' | 'instance', mark: string): object {
    const homes = kind === 'object' ? chainOf(self).filter((each) => Object.hasOwn(each, mark)) : classesOf(self, mark);
    if (kind === 'object' && homes.length > 1) homes.pop();
    const [home] = homes;
    if (!home || homes.length > 1) fail('V8 does not give a debugger `super`, and `this` does not show which it is');
    const parent = Reflect.getPrototypeOf(kind === 'instance' ? (own(home, 'prototype') as object) : home) ?? {};
    const get = (_target: object, key: PropertyKey): unknown => {
      const value: unknown = Reflect.get(parent, key, self);
      return isCalled && typeof value === 'function' ? Function.prototype.bind.call(value, self) : value;
    };
    return new Proxy({}, { get, set: (_target, key, value) => Reflect.set(parent, key, value, self) });
  }

  function privateOf(self: object, store: object, isGetter: boolean): unknown {
    if (typeof store === 'function') return isGetter ? store.call(self, self) : store.bind(self);
    if (!types.isWeakMap(store)) return Reflect.get(store, 'value' in store ? 'value' : '_');
    if (!store.has(self)) fail('TypeError: Cannot read a private member from an object whose class did not declare it');
    return store.get(self);
  }

  function shadow(holder: object, key: string, value: unknown): void {
    const before = Reflect.getOwnPropertyDescriptor(holder, key);
    if (!Reflect.defineProperty(holder, key, { value, configurable: true, writable: true })) return;
    undo.unshift(() => (before ? Reflect.defineProperty(holder, key, before) : Reflect.deleteProperty(holder, key)));
  }

  /** A test runner keeps output for its report, and a worker's waits for the main thread. */
  function capture(): void {
    const process = load('node:process');
    const { NODE_TEST_CONTEXT, VITEST, JEST_WORKER_ID } = process.env;
    if (!(NODE_TEST_CONTEXT ?? VITEST ?? JEST_WORKER_ID) && load('node:worker_threads').isMainThread) return;
    const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      printed += typeof chunk === 'string' ? chunk : load('node:buffer').Buffer.from(chunk).toString();
      (rest.find((each) => typeof each === 'function') as (() => void) | undefined)?.();
      return true;
    };
    const { console } = global;
    const streams = [process.stdout, process.stderr, ...['_stdout', '_stderr'].map((key) => own(console, key))];
    for (const stream of new Set(streams.filter(isObject))) {
      const current = own(stream, 'write');
      if (!isObject(current) || !('mock' in current)) shadow(stream, 'write', write);
    }
    // These are Jest's.
    for (const key of ['_log', '_logError'].filter((each) => each in console))
      shadow(console, key, (_type: string, text: string) => write(`${text}\n`));
  }

  function endEvaluation(): string {
    for (const each of undo) each();
    const text = printed;
    [undo, printed] = [[], ''];
    return text;
  }

  return {
    beginEvaluation(toolsName) {
      endEvaluation();
      const borrowed: unknown[] = [];
      const refuse = (): never => fail('That variable is in a caller. Give its `frameId` to change it');
      const lend = (value: unknown): number =>
        borrowed.push(Object.defineProperty({}, 'value', { get: () => value, set: refuse })) - 1;
      const classOf = (self: unknown, head: string): object | undefined => classesOf(self, head)[0];
      shadow(global, toolsName, { fail, settle, superOf, privateOf, classOf, lend, borrowed });
      try {
        capture();
      } catch {
        // The program has put something else in place of its console.
      }
    },
    endEvaluation,
    countScopes(name, ...scopes) {
      // A script's `var` is a global that cannot be deleted.
      const declares = (scope: object): boolean =>
        scope === global
          ? Reflect.getOwnPropertyDescriptor(scope, name)?.configurable === false
          : Object.hasOwn(scope, name);
      return scopes.filter((scope) => !types.isProxy(scope) && declares(scope)).length;
    },
  };
}
