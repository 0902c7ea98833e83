import {
  Handles,
  type Body,
  type ChildrenPage,
  type ChildrenQuery,
  type DebugProtocol,
  type EvaluationFacts,
  type Variable,
} from 'debugmcp-plugin-api';
import pLimit from 'p-limit';
import type { WatchedField } from './breakpoints/watchpoints.ts';
import type { Outcome } from './control/return-catcher.ts';
import type { Debuggee } from './debuggee.ts';
import { evaluationFailed } from './expressions/errors.ts';
import { Evaluator } from './expressions/evaluator.ts';
import { Printed } from './expressions/printed.ts';
import type { Expression } from './expressions/syntax.ts';
import { describeFrame } from './frames.ts';
import { isGateFrame } from './gates/placement.ts';
import { lazy, remember } from './lazy.ts';
import { Thrown } from './mirrors/calls.ts';
import type { Frame } from './mirrors/frame.ts';
import type { JavaThread } from './mirrors/thread.ts';
import { VALUE_ROOM } from './values/preview.ts';
import { previewText } from './values/texts.ts';
import { describeThrowable } from './values/throwable.ts';
import { Variables } from './values/variables.ts';
import type { JavaObject } from './wire/value.ts';

/** The parser is loaded on first use, which keeps it off the way to the first stop. */
const loadParser = lazy(() => import('./expressions/parse.ts'));

const DEFAULT_TIMEOUT_MS = 15_000;
const MAX_PARSED = 2000;

/** Reads the stopped program, one request at a time: a thread has no frames to read while it runs a call of ours. */
export class Inspection {
  readonly enqueue = pLimit(1);
  readonly #debuggee: Debuggee;
  readonly #exceptionIn: (thread: bigint) => JavaObject | undefined;
  readonly #deadlines = new Set<AbortController>();
  /** Conditions and log messages come again at every hit. */
  readonly #parsed = new Map<string, Expression>();
  readonly #frames = new Handles<Frame>();
  readonly #variables: Variables;
  readonly #printed: Printed;

  constructor(debuggee: Debuggee, exceptionIn: (thread: bigint) => JavaObject | undefined) {
    this.#exceptionIn = exceptionIn;
    this.#debuggee = debuggee;
    this.#variables = new Variables(debuggee);
    this.#printed = new Printed(debuggee.vm);
  }

  /** Ends any evaluation, and settles when all requests are through. */
  finish(): Promise<void> {
    for (const deadline of this.#deadlines) deadline.abort();
    return this.enqueue(() => {});
  }

  forget(): void {
    this.#frames.clear();
    this.#variables.forget();
    this.#printed.forget();
  }

  stackTrace(thread: JavaThread, levels: number | undefined): Promise<DebugProtocol.StackFrame[]> {
    return this.enqueue(async () => {
      const top = await thread.frames(levels || Infinity);
      // A thread that was only suspended may be in a gate, or in what a rule has called.
      const all = top.length === levels && this.#debuggee.gates.exist ? await thread.frames() : top;
      const frames = all.slice(all.findLastIndex(isGateFrame) + 1).slice(0, levels || Infinity);
      return Promise.all(frames.map((frame) => describeFrame(frame, this.#frames.add(frame), this.#debuggee.sources)));
    });
  }

  scopes(frameId: number): Promise<DebugProtocol.Scope[]> {
    return this.#variables.scopes(this.#frames.get(frameId));
  }

  children(query: ChildrenQuery): Promise<ChildrenPage> {
    return this.enqueue(() => this.#variables.children(query));
  }

  describeOutcome(outcome: Outcome): Promise<Variable & { thrown?: boolean }> {
    return this.enqueue(async () => {
      if ('value' in outcome) return this.#variables.describe('return', outcome.value);
      const [shown, { typeName, message }] = await Promise.all([
        this.#variables.describe('exception', outcome.exception),
        describeThrowable(this.#debuggee.vm, outcome.exception),
      ]);
      return { ...shown, value: message ? `${typeName}: ${message}` : typeName, thrown: true };
    });
  }

  async evaluate(
    source: string,
    frameId: number | undefined,
    limits: { timeout?: number; maxLength?: number },
  ): Promise<Variable & EvaluationFacts> {
    return this.#show(await this.#parse(source), frameId, limits);
  }

  async assign(name: string, source: string, frameId: number | undefined): Promise<Body<'setExpression'>> {
    const [target, value] = [await this.#parse(name), await this.#parse(source)];
    // A lambda takes its type from what it is assigned to.
    if (value.kind === 'compiled' && value.isFunction) return this.evaluate(`${name} = ${source}`, frameId, {});
    return this.#show({ kind: 'assign', operator: '', target, value }, frameId, {});
  }

  /** Nothing if the expression names something other than a field. */
  async findField(source: string, frameId: number | undefined): Promise<WatchedField | undefined> {
    const expression = await this.#parse(source);
    return this.#withEvaluator(
      this.#frames.get(frameId),
      DEFAULT_TIMEOUT_MS,
      async (evaluator) => (await evaluator.place(expression)).field,
    );
  }

  #show(
    expression: Expression,
    frameId: number | undefined,
    { timeout = DEFAULT_TIMEOUT_MS, maxLength }: { timeout?: number; maxLength?: number },
  ): Promise<Variable & EvaluationFacts> {
    const frame = this.#frames.get(frameId);
    return this.#withEvaluator(frame, timeout, async (evaluator) => {
      const result = await evaluator.evaluate(expression);
      const printed = await this.#printed.take();
      if (result.type !== 'text')
        return {
          ...(await this.#variables.describe('', result, { maxLength, declared: result.declared?.name })),
          printed,
        };
      const { text, truncated } = previewText(result.value, maxLength ?? VALUE_ROOM);
      return { name: '', value: text, truncated, type: 'String', variablesReference: 0, printed };
    });
  }

  async #withEvaluator<T>(frame: Frame, timeout: number, use: (evaluator: Evaluator) => Promise<T>): Promise<T> {
    const debuggee = this.#debuggee;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeout);
    this.#deadlines.add(deadline);
    const call = this.#printed.catching(debuggee.calls.caller(debuggee.vm.thread(frame.threadId), deadline.signal));
    const run = async (): Promise<T> => {
      try {
        return await use(
          new Evaluator(debuggee, frame, {
            call,
            deadline: deadline.signal,
            exception: this.#exceptionIn(frame.threadId),
          }),
        );
      } catch (error) {
        // Whatever went wrong, a JVM that has died meanwhile is the cause.
        debuggee.vm.wire.assertOpen();
        if (!(error instanceof Thrown)) throw error;
        const { typeName, message } = await describeThrowable(debuggee.vm, error.exception, { call });
        throw evaluationFailed(`${error.message}: ${typeName}${message && `: ${message}`}`);
      } finally {
        await this.#printed.take();
      }
    };
    return this.enqueue(run).finally(() => {
      clearTimeout(timer);
      this.#deadlines.delete(deadline);
    });
  }

  async #parse(source: string): Promise<Expression> {
    const { parseExpression } = await loadParser();
    if (this.#parsed.size > MAX_PARSED) this.#parsed.clear();
    return remember(this.#parsed, source, () => parseExpression(source));
  }
}
