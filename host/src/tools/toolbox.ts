import { DebugError } from 'debugmcp-plugin-api';
import { checkArguments } from '../common/arguments.ts';
import { within } from '../common/deadline.ts';
import { isRecord, sizeOf } from '../common/json.ts';
import { log } from '../common/log.ts';
import { brief, nearest } from '../common/text.ts';
import { loadConfig, type Config } from '../config/config.ts';
import type { Flags } from '../config/overrides.ts';
import type { Policy } from '../config/policy.ts';
import { Catalog } from '../plugins/catalog.ts';
import { Recordings } from '../recording/recordings.ts';
import { Approvals, type Ask } from '../safety/approval/approvals.ts';
import { redactReply } from '../safety/redaction/reply.ts';
import { Sessions } from '../session/sessions.ts';
import { translatePaths } from '../start/client-paths.ts';
import { HOST_TOOLS } from './all.ts';
import { CallQueue, Turn } from './call-queue.ts';
import { describeFailure, shortenError, type Failure } from './failure.ts';
import { pluginTools } from './plugin-tools.ts';
import { listed, objectionTo } from './selection.ts';
import type { Call, Tool } from './tool.ts';

export type CallRequest = Pick<Call, 'signal' | 'progress'> & { ask: Ask };
export type Outcome<Reply = object> = ({ success: true } & Reply) | Failure;

const MAX_REQUEST = 4 * 1024 * 1024;
/** How long calls wait for a client to say where its project is. */
const MOVE_MS = 3000;

export async function loadCatalog(flags: Flags): Promise<Catalog> {
  return new Catalog(
    await loadConfig(flags),
    HOST_TOOLS.map(({ name }) => name),
  );
}

/** One client's tools and sessions, apart from any transport. */
export class Toolbox {
  readonly sessions = new Sessions();
  readonly recordings = new Recordings();
  #flags: Flags;
  #moving: Promise<unknown> | undefined;
  readonly #approvals = new Approvals();
  readonly #queue = new CallQueue();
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
    await this.#moving;
    return this.#firstConfig ?? this.#adopt(await loadConfig(this.#flags));
  }

  /** Takes the project that the client names. Its config then counts as the first. */
  moveTo(folder: Promise<string | undefined>): Promise<void> {
    const moved = folder.then((clientProject) => {
      if (clientProject === this.#flags.clientProject) return;
      this.#flags = { ...this.#flags, clientProject };
      this.#firstConfig = undefined;
    });
    this.#moving = within(MOVE_MS, moved, () => {}).catch(() => {});
    return moved;
  }

  async list(): Promise<Tool[]> {
    // With a broken config the host's tools are still listed, since their replies are how the agent learns of it.
    const settings = await this.settings().catch(() => undefined);
    const tools = await this.#allTools();
    return settings ? listed(tools, settings) : tools;
  }

  /** Never rejects: every failure becomes a reply of the one error shape. */
  async call<Reply extends object>(
    which: string | Tool<Reply>,
    given: unknown,
    request: CallRequest,
  ): Promise<Outcome<Reply>> {
    const name = typeof which === 'string' ? which : which.name;
    log('info', `Call ${brief(name)}`);
    let tool = HOST_TOOLS.find((each) => each.name === name);
    const sessionId = isRecord(given) && typeof given.sessionId === 'string' ? given.sessionId : undefined;
    const turn = new Turn(tool ? tool.order : 'at stop', sessionId || undefined);
    const outcome = await this.#queue
      .run(turn, request.signal, async (waitForTurn) => {
        if (sizeOf(given) > MAX_REQUEST) {
          throw new DebugError('limit_exceeded', 'The request is over 4 MiB', 'Put large input in a file.');
        }
        tool ??= await this.#findPluginTool(name);
        return this.#run(tool, given, { ...request, turn }, waitForTurn);
      })
      .catch(describeFailure);
    if (!outcome.success) outcome.error = shortenError(outcome.error, given);
    return redactReply(tool?.reply, outcome, this.sessions.redactor) as Outcome<Reply>;
  }

  async close(): Promise<void> {
    await Promise.all([this.sessions.shutDown(), this.recordings.close()]);
  }

  async #run(
    tool: Tool,
    given: unknown,
    { ask, ...request }: CallRequest & Pick<Call, 'turn'>,
    waitForTurn: (timeout: number) => Promise<void>,
  ): Promise<Outcome> {
    const config = await this.settings();
    const { policy } = config;
    const objection = objectionTo(tool, policy);
    if (objection) throw new DebugError('denied', objection);
    const args = translatePaths(tool.schema, checkArguments(tool.schema, given), config, 'server');
    await waitForTurn(Number(args.timeout) || 0);

    const catalog = (): Promise<Catalog> => loadCatalog(this.#flags);
    const prepared = await tool.prepare(args, {
      ...request,
      policy,
      sessions: this.sessions,
      recordings: this.recordings,
      catalog,
      isUnaddressed: !args.sessionId,
    });
    if (prepared.approval) {
      const { setup, languages, code } = prepared.approval;
      const rules = languages.map(({ manifest }) => manifest.expressionRules);
      await this.#approvals.require(code, { session: setup, level: policy.expressionValidation, rules, ask });
    }
    return { success: true, ...translatePaths(tool.reply, await prepared.run(), config, 'client') };
  }

  #adopt(config: Config): Config {
    this.sessions.redactor.enabled = config.policy.redact;
    return (this.#firstConfig = config);
  }

  async #allTools(): Promise<Tool[]> {
    await this.#moving;
    return [...HOST_TOOLS, ...(await loadCatalog(this.#flags).then(pluginTools, () => []))];
  }

  async #findPluginTool(name: string): Promise<Tool> {
    const tools = await this.#allTools();
    const tool = tools.find((each) => each.name === name);
    if (tool) return tool;
    const names = tools.map((each) => each.name);
    throw new DebugError('unknown_tool', `There is no tool ${brief(name)}`, `Did you mean ${nearest(name, names)}?`);
  }
}
