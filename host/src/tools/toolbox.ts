import { DebugError, isDebugError, messageOf } from 'debugmcp-plugin-api';
import { log } from '../common/log.ts';
import { nearest } from '../common/text.ts';
import { loadConfig, type Config } from '../config/config.ts';
import type { Flags } from '../config/overrides.ts';
import type { Policy } from '../config/policy.ts';
import { Catalog } from '../plugins/catalog.ts';
import { Approvals, type Ask } from '../safety/approval/approvals.ts';
import { redactReply } from '../safety/redaction/reply.ts';
import { Sessions } from '../session/sessions.ts';
import { checkArguments } from './arguments.ts';
import { attachToProcess, detachFromProcess } from './attach.ts';
import {
  clearBreakpoints,
  listBreakpoints,
  removeBreakpoint,
  setBreakpoint,
  setWatchpoint,
  toggleBreakpoint,
} from './breakpoints.ts';
import { movePaths } from './client-paths.ts';
import { continueExecution, pauseExecution, stepInto, stepOut, stepOver, waitForStop } from './execution.ts';
import { exposeSession, unexposeSession } from './expose.ts';
import { listSupportedLanguages } from './languages.ts';
import { restartDebugging, startDebugging } from './launch.ts';
import { disassemble, rawCommand, readMemory } from './low-level.ts';
import { getOutput } from './output.ts';
import { pluginTools } from './plugin-tools.ts';
import { fitText, roomBeside, sizeOf } from './replies/budget.ts';
import { listed, objectionTo } from './selection.ts';
import { closeDebugSession, createDebugSession, listDebugSessions } from './sessions.ts';
import { getSourceContext, listSources } from './sources.ts';
import { getStackTrace, listThreads } from './stack.ts';
import type { Call, Tool } from './tool.ts';
import { traceCalls } from './trace.ts';
import { evaluateExpression, getLocalVariables, getScopes, getVariables, setVariable } from './variables.ts';

export const HOST_TOOLS: readonly Tool[] = [
  listSupportedLanguages,
  createDebugSession,
  listDebugSessions,
  closeDebugSession,
  startDebugging,
  restartDebugging,
  attachToProcess,
  detachFromProcess,
  setBreakpoint,
  listBreakpoints,
  removeBreakpoint,
  clearBreakpoints,
  toggleBreakpoint,
  setWatchpoint,
  continueExecution,
  stepOver,
  stepInto,
  stepOut,
  pauseExecution,
  waitForStop,
  traceCalls,
  listThreads,
  getStackTrace,
  getScopes,
  getVariables,
  getLocalVariables,
  evaluateExpression,
  setVariable,
  getSourceContext,
  listSources,
  getOutput,
  readMemory,
  disassemble,
  rawCommand,
  exposeSession,
  unexposeSession,
];

export type CallRequest = Pick<Call, 'signal' | 'progress'> & { ask: Ask };

const MAX_REQUEST = 4 * 1024 * 1024;

export async function loadCatalog(flags: Flags): Promise<Catalog> {
  return new Catalog(
    await loadConfig(flags),
    HOST_TOOLS.map(({ name }) => name),
  );
}

/** One client's tools and sessions, apart from any transport. */
export class Toolbox {
  readonly sessions = new Sessions();
  readonly #flags: Flags;
  readonly #approvals = new Approvals();
  #firstConfig: Config | undefined;

  constructor(flags: Flags, config?: Config) {
    this.#flags = flags;
    if (config) this.#adopt(config);
  }

  get mode(): Policy['mode'] {
    return this.#firstConfig?.policy.mode ?? 'full';
  }

  /** The first config that could be read sets the policy for good, so that no later edit loosens it. */
  async settings(): Promise<Config> {
    return this.#firstConfig ?? this.#adopt(await loadConfig(this.#flags));
  }

  async list(): Promise<Tool[]> {
    // With a broken config the host's tools are still listed, since their replies are how the agent learns of it.
    const settings = await this.settings().catch(() => undefined);
    const tools = await this.#allTools();
    return settings ? listed(tools, settings) : tools;
  }

  /** Never rejects: every failure becomes a reply of the one error shape. */
  async call(name: string, given: unknown, request: CallRequest): Promise<{ success: boolean }> {
    log('info', `Call ${name}`);
    return redactReply(await this.#run(name, given, request).catch(failure), this.sessions.redactor);
  }

  close(): Promise<void> {
    return this.sessions.shutDown();
  }

  async #run(name: string, given: unknown, { ask, ...request }: CallRequest): Promise<{ success: boolean }> {
    if (sizeOf(given) > MAX_REQUEST) {
      throw new DebugError('limit_exceeded', 'The request is over 4 MiB. Put large input in a file.');
    }
    const tool = await this.#find(name);
    const { policy, clientRoot, workspaceRoot } = await this.settings();
    const objection = objectionTo(tool, policy);
    if (objection) throw new DebugError('denied', objection);
    const call: Call = {
      ...request,
      policy,
      sessions: this.sessions,
      catalog: () => loadCatalog(this.#flags),
      approve: (session, code) => {
        const rules = session.language.manifest.expressionRules;
        return this.#approvals.require(code, { session, level: policy.expressionValidation, rules, ask });
      },
    };
    const args = checkArguments(tool.schema, given);
    const reply = await tool.run(clientRoot ? movePaths(args, clientRoot, workspaceRoot) : args, call);
    return { success: true, ...(clientRoot ? movePaths(reply, workspaceRoot, clientRoot) : reply) };
  }

  #adopt(config: Config): Config {
    this.sessions.redactor.enabled = config.policy.redact;
    return (this.#firstConfig = config);
  }

  async #allTools(): Promise<Tool[]> {
    return [...HOST_TOOLS, ...(await loadCatalog(this.#flags).then(pluginTools, () => []))];
  }

  async #find(name: string): Promise<Tool> {
    const isIt = (tool: Tool): boolean => tool.name === name;
    const tools = HOST_TOOLS.some(isIt) ? HOST_TOOLS : await this.#allTools();
    const tool = tools.find(isIt);
    if (tool) return tool;
    const guess = nearest(
      name,
      tools.map((each) => each.name),
    );
    throw new DebugError('unknown_tool', `There is no tool ${name}. Did you mean ${guess}?`);
  }
}

function failure(thrown: unknown): { success: false; error: string; code: string } {
  if (!isDebugError(thrown)) log('error', thrown instanceof Error ? String(thrown.stack) : String(thrown));
  const { message, code } = isDebugError(thrown)
    ? thrown
    : new DebugError('internal_error', `debugmcp failed: ${messageOf(thrown)}. This is its own bug; please report it.`);
  return { success: false, error: fitText(message, roomBeside({}), 'start'), code };
}
