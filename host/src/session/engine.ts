import {
  DebugError,
  isDebugError,
  messageOf,
  type Arguments,
  type Body,
  type CallTraceEvent,
  type Capabilities,
  type CodeKind,
  type Command,
  type Plan,
} from 'debugmcp-plugin-api';
import { unlessAborted, within } from '../common/deadline.ts';
import { log } from '../common/log.ts';
import type { Hooks } from '../plugins/hooks.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';

const REQUEST_TIMEOUT_MS = 20_000;

interface RequestOptions {
  timeout?: number;
  /** The error for a refusal that the engine gives no code to. */
  refusal?: (message: string) => DebugError;
}

/** A plugin's plan, with a deadline on every request. */
export class Engine {
  readonly plan: Plan;
  readonly hooks: Hooks;
  readonly redactor: Redactor;
  readonly #ending: AbortSignal;
  capabilities: Capabilities = {};
  onTraced: ((events: CallTraceEvent[]) => void) | undefined;

  constructor(plan: Plan, hooks: Hooks, redactor: Redactor, ending: AbortSignal) {
    this.plan = plan;
    this.hooks = hooks;
    this.redactor = redactor;
    this.#ending = ending;
  }

  async request<C extends Command>(command: C, args: Arguments<C>, options: RequestOptions = {}): Promise<Body<C>> {
    const { timeout = REQUEST_TIMEOUT_MS, refusal } = options;
    log('debug', `DAP request ${command}`);
    try {
      const response = this.hooks.contain(async () => this.plan.dap.request(command, args));
      return await within(timeout, unlessAborted(this.#ending, response), () => {
        const advice = 'Try again, or call restart_debugging.';
        throw new DebugError('timeout', `The engine did not answer ${command} in ${timeout} ms`, advice);
      });
    } catch (error) {
      if (isDebugError(error)) throw error;
      const message = messageOf(error).trim().replace(/\.$/, '');
      const advice = 'If this lasts, call restart_debugging.';
      throw refusal?.(message) ?? new DebugError('engine_error', `The engine refused ${command}: ${message}`, advice);
    }
  }

  /** `lack` finishes "This engine…". */
  require(capability: keyof Capabilities, lack: string, advice: string): void {
    if (!this.capabilities[capability]) throw new DebugError('unsupported', `This engine ${lack}`, advice);
  }

  classify(code: { path?: string; function?: string }): CodeKind {
    return this.hooks.callSync('classify', () => this.plan.classify?.(code)) ?? (code.path ? 'user' : 'internal');
  }
}
