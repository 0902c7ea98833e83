import {
  DebugError,
  isDebugError,
  messageOf,
  type Arguments,
  type Body,
  type CodeKind,
  type Command,
  type Capabilities,
  type ErrorCode,
  type Plan,
} from 'debugmcp-plugin-api';
import { unlessAborted, within } from '../common/deadline.ts';
import { log } from '../common/log.ts';
import type { Hooks } from '../plugins/hooks.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';

const REQUEST_TIMEOUT_MS = 20_000;

interface RequestOptions {
  timeout?: number;
  /** Words the engine's refusal for the agent. */
  refusal?: (words: string) => [ErrorCode, string];
}

/** A plugin's plan, with a deadline on every request. */
export class Engine {
  readonly plan: Plan;
  readonly hooks: Hooks;
  readonly redactor: Redactor;
  readonly #ending: AbortSignal;
  capabilities: Capabilities = {};

  constructor(plan: Plan, hooks: Hooks, redactor: Redactor, ending: AbortSignal) {
    this.plan = plan;
    this.hooks = hooks;
    this.redactor = redactor;
    this.#ending = ending;
  }

  async request<C extends Command>(command: C, args: Arguments<C>, options: RequestOptions = {}): Promise<Body<C>> {
    const { timeout = REQUEST_TIMEOUT_MS } = options;
    log('debug', `DAP request ${command}`);
    try {
      const response = this.hooks.contain(async () => this.plan.dap.request(command, args));
      return await within(timeout, unlessAborted(this.#ending, response), () => {
        const next = 'It may be busy with an earlier evaluation: try again, or call restart_debugging.';
        throw new DebugError('timeout', `The engine did not answer ${command} in ${timeout} ms. ${next}`);
      });
    } catch (error) {
      if (isDebugError(error)) throw error;
      const words = messageOf(error).trim().replace(/\.$/, '');
      const plain = `The engine refused ${command}: ${words}. If this lasts, call restart_debugging.`;
      throw new DebugError(...(options.refusal?.(words) ?? ['engine_error', plain]));
    }
  }

  /** `lack` finishes "This engine…", and says what to use in its place. */
  require(capability: keyof Capabilities, lack: string): void {
    if (!this.capabilities[capability]) throw new DebugError('unsupported', `This engine ${lack}.`);
  }

  classify(code: { path?: string; function?: string }): CodeKind {
    return this.hooks.callSync('classify', () => this.plan.classify?.(code)) ?? (code.path ? 'user' : 'internal');
  }
}
