import {
  DebugError,
  Handles,
  isDebugError,
  messageOf,
  type Context,
  type Handlers,
  type Variable,
  type VariableMapper,
} from 'debugmcp-plugin-api';
import { assignVisibly } from '../assignment/assignment.ts';
import type { Sites } from '../breakpoints/sites.ts';
import type { Scope, Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Interpreter } from '../expressions/interpreter.ts';
import type { Options } from '../options.ts';
import type { Rules } from '../rules/rules.ts';
import { Sources } from '../source/sources.ts';
import { Evaluator } from '../values/evaluator.ts';
import { Presenter } from '../values/presenter.ts';
import { Values, type Pager } from '../values/values.ts';
import { runInConsole } from './console.ts';
import type { Frame, Goroutines } from './goroutines.ts';
import { addressOf, disassemble, readMemory } from './machine.ts';
import { importPathOf, type Packages } from './packages.ts';
import type { Runner } from './runner.ts';

interface Parts {
  delve: Delve;
  runner: Runner;
  rules: Rules;
  sites: Sites;
  goroutines: Goroutines;
  packages: Packages;
  frames: Handles<Frame>;
  /** For the console. */
  dlv?: string;
  binary?: string;
  frozen?: DebugError;
}

const OPTIMIZED =
  'This binary was built with optimisation, so variables may be missing or wrong. Build it with -gcflags="all=-N -l".';

/** The requests that look into a frame of a halted program. */
export class Inspection {
  readonly #parts: Parts;
  readonly #context: Context<Options>;
  readonly #pagers = new Handles<Pager>();
  readonly #values: Values;
  readonly #sources: Sources;
  #interpreter: Promise<Interpreter | undefined> | undefined;

  readonly mapper: VariableMapper = {
    children: (query) => this.#parts.runner.whileHalted(() => this.#values.children(query)).catch(blameDelve),
  };

  constructor(parts: Parts, context: Context<Options>) {
    this.#parts = parts;
    this.#context = context;
    this.#sources = new Sources(parts.delve, parts.packages);
    this.#values = new Values(parts.delve, this.#pagers, new Presenter(parts.delve, this.#sources));
  }

  get requests(): Handlers {
    const { delve, runner, rules, packages, frames, dlv } = this.#parts;
    const evaluator = new Evaluator(delve, runner, this.#values, () => (this.#interpreter ??= this.#openInterpreter()));
    return {
      scopes: ({ frameId }) => {
        const { scope, location } = frames.get(frameId);
        if (location.function?.optimized && packages.classify(location.file) === 'user') this.#context.warn(OPTIMIZED);
        return { scopes: this.#values.scopes(scope, importPathOf(location.function?.name ?? '')) };
      },
      evaluate: async ({ expression, frameId, ...bounds }) => {
        const { value, ...rest } = await rules.whileSuspended(() =>
          evaluator.evaluate(expression, frames.get(frameId), bounds),
        );
        return { ...rest, result: value };
      },
      setExpression: ({ expression, value, frameId }) => {
        const frame = frames.get(frameId);
        return assignVisibly(delve, expression, frame, () =>
          rules.whileSuspended(() => evaluator.assign(expression, value, frame)),
        );
      },
      addressOf: async ({ expression, frameId }) => ({
        memoryReference: await addressOf(delve, expression, this.#scopeOf(frameId)),
      }),
      readMemory: async ({ memoryReference: address, count }) => ({
        address,
        data: (await readMemory(delve, Number(address), count)).toString('base64'),
      }),
      disassemble: async ({ memoryReference, instructionCount }) => ({
        instructions: await disassemble(delve, Number(memoryReference), instructionCount),
      }),
      rawCommand: async ({ command, frameId }) => {
        const scope = frameId === undefined ? undefined : this.#scopeOf(frameId);
        return { output: await runInConsole(command, { delve, scope, dlv }, this.#context) };
      },
    };
  }

  describeResults(results: Value[], frameId: number): Promise<Variable | undefined> {
    return this.#parts.runner.whileHalted(() => this.#values.describeResults(results, this.#scopeOf(frameId)));
  }

  forget(): void {
    this.#pagers.clear();
  }

  /** Nothing if the program's file is not on this machine. */
  async #openInterpreter(): Promise<Interpreter | undefined> {
    const { delve, binary, frozen } = this.#parts;
    try {
      // A later build may have replaced the file at its path.
      const isRunningHere = process.platform === 'linux' && !frozen;
      const path = isRunningHere ? `/proc/${(await delve.call('ProcessPid', {})).Pid}/exe` : (binary ?? '');
      const { Interpreter } = await import('../expressions/interpreter.ts');
      return await Interpreter.open(path, { ...this.#parts, sources: this.#sources });
    } catch (error) {
      if (isDebugError(error)) throw error;
      this.#context.log(`Delve evaluates alone: ${messageOf(error)}`);
      return undefined;
    }
  }

  #scopeOf(frameId: number | undefined): Scope {
    return this.#parts.frames.get(frameId).scope;
  }
}

function blameDelve(error: unknown): never {
  if (isDebugError(error)) throw error;
  throw new DebugError('engine_error', `Delve could not read the value: ${messageOf(error)}`);
}
