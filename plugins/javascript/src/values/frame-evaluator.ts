import { DebugError, messageOf } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { resultOf } from '../cdp/evaluate.ts';
import { argumentFor, invoke, type RemoteHelper } from '../cdp/remote-helper.ts';
import type { FrameAccess } from '../expressions/translate.ts';
import { TOOLS } from '../in-target/evaluation.ts';
import type { Scripts } from '../scripts/scripts.ts';
import { interruptible } from './evaluate.ts';
import { UNTIL_RESUMED } from './remote-viewer.ts';

type CallFrame = Protocol.Debugger.CallFrame;
type RemoteObject = Protocol.Runtime.RemoteObject;

const MISSING = /^ReferenceError: (?:(\S+) is not defined|Cannot access '(.+)' from debugger)$/;

/** Evaluates the source's expressions in the frames of one pause. */
export class FrameEvaluator {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #helper: RemoteHelper;
  readonly #stack: CallFrame[];
  /** An evaluation has the tools to itself. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(cdp: Cdp, scripts: Scripts, helper: RemoteHelper, stack: CallFrame[]) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#helper = helper;
    this.#stack = stack;
  }

  async evaluate(
    frame: CallFrame,
    code: string,
    timeout?: number,
  ): Promise<{ result: RemoteObject; printed?: string }> {
    const done = this.#turn.then(() => this.#withTools(frame, code, timeout));
    this.#turn = done.catch(ignore);
    return done;
  }

  /** Runs code as it is. */
  async send(frame: CallFrame, expression: string, timeout?: number): Promise<Protocol.Runtime.EvaluateResponse> {
    const { callFrameId } = frame;
    const common = { timeout, objectGroup: UNTIL_RESUMED };
    await this.#helper.beforeReading();
    if (callFrameId) return this.#cdp.send('Debugger.evaluateOnCallFrame', { callFrameId, expression, ...common });

    // The frame has ended, or waits. What is left of it are the copies of its scopes, if any.
    const objects = [frame.this, ...frame.scopeChain.map(({ object }) => object).reverse()];
    await invoke(this.#cdp, await this.#helper.install(), 'hold', objects.map(argumentFor));
    const scopes = frame.scopeChain.map((_, index) => `with (held$[${index + 1}])`).join(' ');
    const body = `function () { ${scopes} return eval(${JSON.stringify(expression)}); }`;
    const code = `((held$) => (${body}).call(held$[0]))(${this.#helper.expression}.held)`;
    return this.#cdp.send('Runtime.evaluate', { expression: code, disableBreaks: true, ...common });
  }

  async #run(frame: CallFrame, expression: string, timeout?: number): Promise<RemoteObject> {
    return resultOf(await interruptible(this.send(frame, expression, timeout), timeout, 'is still paused'));
  }

  async #withTools(frame: CallFrame, code: string, timeout?: number): ReturnType<FrameEvaluator['evaluate']> {
    const contextId = frame.callFrameId ? this.#scripts.get(frame.location.scriptId)?.contextId : undefined;
    const [{ namesIn }, { translate, explainMissing }, helperId] = await Promise.all([
      import('../expressions/script-places.ts'),
      import('../expressions/translate.ts'),
      this.#helper.idIn(contextId),
    ]);
    const [names] = await Promise.all([
      namesIn(this.#scripts, frame),
      invoke(this.#cdp, helperId, 'beginEvaluation', [{ value: TOOLS }]),
    ]);
    const isGone = frame.scopeChain.length === 0;
    const callers = frame.callFrameId ? this.#stack.slice(this.#stack.indexOf(frame) + 1) : [];
    const access: FrameAccess = {
      findMissing: async (all) => (isGone ? [] : this.#findMissing(frame, all)),
      countScopes: async (name) => {
        const scopes = frame.scopeChain.map(({ object }) => argumentFor(object));
        return (await invoke(this.#cdp, helperId, 'countScopes', [{ value: name }, ...scopes])).value as number;
      },
      callers: () =>
        Promise.all(
          callers.map(async (each) =>
            each.location.scriptId === frame.location.scriptId ? (await namesIn(this.#scripts, each)).place : undefined,
          ),
        ),
      borrow: async (index, name) => {
        const lent = await this.#run(callers[index] ?? frame, `${TOOLS}.lend(${name})`).catch(ignore);
        return lent && `${TOOLS}.borrowed[${lent.value}].value`;
      },
    };
    const evaluation = translate(code, names, access).then((generated) => this.#run(frame, generated, timeout));
    await evaluation.catch(ignore);
    const printed = (await invoke(this.#cdp, helperId, 'endEvaluation')).value as string;
    try {
      return { result: await evaluation, printed: printed || undefined };
    } catch (error) {
      const [, undefinedName, name = undefinedName] = MISSING.exec(messageOf(error)) ?? [];
      if (name && isGone) {
        const cause = `${name} is not a global, and V8 shows no variables of a function that waits or has ended`;
        throw new DebugError('evaluation_failed', cause, 'Set a breakpoint there to see them.');
      }
      const reason = name && explainMissing(name, names);
      if (error instanceof DebugError || !(reason || printed)) throw error;
      throw new Error((reason ?? messageOf(error)) + (printed && `. It printed: ${printed.slice(0, 2000)}`), {
        cause: error,
      });
    }
  }

  /** An arrow function that has lost its `this` has `undefined` for it. */
  async #findMissing(frame: CallFrame, names: string[]): Promise<string[]> {
    const tests = names.map((name) =>
      name === 'this'
        ? `(this === void 0 || this === globalThis ? 'this ' : '')`
        : `(() => { try { ${name}; } catch (error$) { if (error$.message === '${name} is not defined') return '${name} '; } return ''; })()`,
    );
    const found = await this.#run(frame, tests.join(' + ')).catch(ignore);
    return String(found?.value ?? '')
      .split(' ')
      .filter(Boolean);
  }
}
