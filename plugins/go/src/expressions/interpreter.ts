import { DebugError, isDebugError } from 'debugmcp-plugin-api';
import { Binary } from '../binary/binary.ts';
import type { Sites } from '../breakpoints/sites.ts';
import { CURRENT, type Value } from '../delve/api.ts';
import { SHALLOW, type Delve } from '../delve/client.ts';
import type { Frame, Goroutines } from '../engine/goroutines.ts';
import { importPathOf } from '../engine/packages.ts';
import type { Runner } from '../engine/runner.ts';
import type { Sources } from '../source/sources.ts';
import { NotGo, type Node } from '../source/syntax.ts';
import { PREVIEW } from '../values/preview.ts';
import { store } from './builtins.ts';
import { Caller, NeedsDelve, Panicked } from './caller.ts';
import { assign } from './conversions.ts';
import { FrameVariables } from './frame-variables.ts';
import { Loader } from './load.ts';
import { Memory } from './memory.ts';
import { resolve } from './resolve.ts';
import { asValue, inOrder, valueOf, type Scope, type Target } from './scope.ts';

export interface Parts {
  delve: Delve;
  runner: Runner;
  sites: Sites;
  goroutines: Goroutines;
  sources: Sources;
  frozen?: Error;
}

export interface Request {
  frame: Frame;
  /** The frame's, with nothing loaded. */
  variables: Value[];
  timeout: number;
}

/** Its results, what it panicked with, or the failure after which Delve may try. */
export type Outcome = { results: Value[] } | { panic: Value } | { isForDelve: true; error?: Error };

/** Evaluates Go as the compiler would, on the program's memory. */
export class Interpreter {
  readonly #binary: Binary;
  readonly #parts: Parts;

  private constructor(binary: Binary, parts: Parts) {
    this.#binary = binary;
    this.#parts = parts;
  }

  /** Fails unless the file is the one that the program runs. */
  static async open(path: string, parts: Parts): Promise<Interpreter> {
    const binary = new Binary(path);
    const name = 'runtime.firstmoduledata';
    const module = await parts.delve.evaluate(CURRENT, name, SHALLOW);
    binary.bias = BigInt(module.addr) - (binary.variable(name)?.address ?? 0n);
    const main = await parts.delve.evaluate(CURRENT, '"main".main', SHALLOW);
    if (BigInt(main.base) !== binary.function('main.main')?.entry) throw new Error(`${path} is another program`);
    return new Interpreter(binary, parts);
  }

  evaluate(node: Node, request: Request): Promise<Outcome> {
    return this.#run(request, async (scope) => {
      const { target } = scope;
      const value = asValue(await resolve(node, scope), node, target);
      const loader = new Loader(target, this.#parts.delve);
      const results = await inOrder(value.results ?? [value], (each) => loader.load(each, PREVIEW));
      const { unreadable } = results[0] ?? {};
      if (unreadable && results.length === 1) throw new Error(unreadable);
      return results.map((each, index) => ({ ...each, name: `[${index}]` }));
    });
  }

  /** `place` is what Delve has loaded from there. */
  assign(place: Value, node: Node, request: Request): Promise<Outcome> {
    return this.#run(request, async (scope) => {
      const { target } = scope;
      if (typeof place.addr !== 'number' || !place.addr) throw new NeedsDelve();
      const value = await assign(target, await valueOf(node, scope), target.types.named(place.type));
      await store(target, BigInt(place.addr), value);
      return [];
    });
  }

  async #run({ frame, variables, timeout }: Request, work: (scope: Scope) => Promise<Value[]>): Promise<Outcome> {
    const binary = this.#binary;
    const { delve, sources } = this.#parts;
    const { location } = frame;
    const deadline = Date.now() + timeout;
    const memory = new Memory(delve);
    const parts = { ...this.#parts, binary, memory };
    const caller = new Caller({ ...parts, goroutine: frame.scope.GoroutineID, timeout, deadline });
    const checkTime = (): void => {
      if (Date.now() > deadline)
        throw new DebugError('timeout', `The evaluation took more than ${timeout} ms`, 'Raise `timeout`.');
    };
    const target: Target = { binary, types: binary.types, sources, memory, caller, checkTime, resolve };
    try {
      const results = await work({
        target,
        prefix: importPathOf(location.function?.name ?? ''),
        file: sources.file(location.file),
        line: location.line,
        bound: new Map(),
        frame: new FrameVariables(frame, variables, parts),
      });
      return { results };
    } catch (error) {
      if (error instanceof Panicked) return { panic: error.value };
      if (error instanceof NeedsDelve) return { isForDelve: true };
      if (error instanceof NotGo && !caller.hasRun) return { isForDelve: true, error };
      throw error;
    } finally {
      // The program may have ended.
      await caller.finish().catch((error: unknown) => isDebugError(error, 'engine_lost') && Promise.reject(error));
    }
  }
}
