import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import {
  DebugError,
  fileContains,
  messageOf,
  stampOf,
  type CatchRequest,
  type Context,
  type EnvironmentHook,
} from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { CompiledRules } from '../rewriting/compiled-rules.ts';
import { findDelve } from '../toolchain.ts';
import { planDebugBuild } from './debug-build.ts';
import { debugProcess } from './debug-process.ts';
import { GateLink, hookOf, openGate, releaseStopped, type Arrival, type Gate } from './gate.ts';
import { formatGoLine, lastValue, parseGoLine, purposeOf, quoteWords, type Flag } from './go-line.ts';
import { usesOwnCache } from './settings.ts';
import { Twins } from './twins.ts';

const NO_GATE = 'Under a command, Go is debugged only on Linux with a C compiler (`cc`). Give a file as `scriptPath`.';
const NOT_USERS = 'it has none of your code, or was built with -trimpath';

export async function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const catcher = new Catcher(request, context);
  const gate = await openGate(context, (arrival, opened) => catcher.handle(arrival, opened));
  if (!gate) {
    if (!existsSync(join(request.cwd, 'go.mod'))) throw new DebugError('unsupported', NO_GATE);
    context.warn(NO_GATE);
    return {};
  }
  return hookOf(gate, { DEBUGMCP_GO_RULES: await context.tempDir() });
}

/** Decides how each Go binary under a command runs. */
class Catcher {
  readonly #request: CatchRequest;
  readonly #context: Context<Options>;
  readonly #twins: Twins;
  readonly #verdicts = new Map<string, Promise<boolean>>();
  /** Go records the paths of sources as the shell spells them, with their links. */
  readonly #folders: Set<string>;
  readonly #rules: CompiledRules;
  readonly #link: GateLink;

  constructor(request: CatchRequest, context: Context<Options>) {
    this.#request = request;
    this.#context = context;
    this.#rules = new CompiledRules(context);
    this.#twins = new Twins((call) => planDebugBuild(call, request, this.#rules, context), context);
    this.#link = new GateLink(context);
    this.#folders = new Set(request.roots);
  }

  async handle(arrival: Arrival, gate: Gate): Promise<void> {
    const { pid, path } = arrival;
    const name = basename(path);
    try {
      this.#noteSpelling(arrival);
      if (name === 'go') await this.#runGoTool(arrival, gate);
      else await this.#runProgram(arrival, gate);
    } catch (error) {
      this.#request.skip({ name, pid, reason: messageOf(error) });
      process.kill(pid, 'SIGCONT');
    }
  }

  async #runGoTool(arrival: Arrival, gate: Gate): Promise<void> {
    const { path: go, argv, cwd, env } = arrival;
    const line = parseGoLine(argv.slice(1));
    const call = { go, line, cwd, env };
    const namesBinary = line.flags.some(([name]) => name === 'c' || name === 'o');
    const purpose = purposeOf(line);
    if (purpose === 'build') this.#twins.noteBuild(call);
    if (purpose !== 'run') return;

    const debug = await planDebugBuild(call, this.#request, this.#rules, this.#context);
    if (!debug) return;
    const flags = [...(namesBinary ? line.flags : debug.flags)];
    // With `-exec`, Go takes no test's result from its cache.
    const exec = quoteWords([gate.program, 'run', gate.address]);
    const defaults: Flag[] = [['exec', exec], ...(line.verb === 'test' ? [['timeout', '0'] as Flag] : [])];
    flags.push(...defaults.filter(([name]) => !lastValue(debug.given, name)));
    arrival.release({ argv: [argv[0] ?? go, ...formatGoLine({ ...line, flags })], env: debug.env });
  }

  async #runProgram(arrival: Arrival, gate: Gate): Promise<void> {
    const { pid, path, argv } = arrival;
    const name = basename(path);
    const env = usesOwnCache(arrival.env) ? { GOCACHEPROG: undefined } : {};
    const twin = arrival.isFromGoTool ? undefined : await this.#twins.of(path);
    if (!(await this.#hasUsersCode(twin ?? path))) {
      this.#request.skip({ name, pid, reason: NOT_USERS });
      return arrival.release({ env: { ...env, ...(await this.#link.to(gate, arrival.env)) } });
    }
    if (!(await fileContains(twin ?? path, ['.debug_info\0', '.zdebug_info\0']))) {
      return this.#request.skip({ name, pid, reason: 'it has no debug information' });
    }
    const { path: dlv } = await findDelve({ env: this.#request.env }, this.#context);
    await releaseStopped(arrival, { path: twin, env }, gate, this.#context);
    await debugProcess({ name, pid, args: argv.slice(1), dlv, rules: this.#rules.all }, this.#request, this.#context);
  }

  /** The linker's list of source files has NUL between them. */
  #hasUsersCode(binary: string): Promise<boolean> {
    const folders = [...this.#folders].map((folder) => `\0${join(folder, '/')}`);
    const markers = [...folders, ...this.#request.breakpointFiles().map((file) => `\0${file}\0`)];
    const key = [stampOf(binary), ...markers].join();
    const verdict = this.#verdicts.get(key) ?? fileContains(binary, markers);
    this.#verdicts.set(key, verdict);
    return verdict;
  }

  #noteSpelling({ cwd, env: { PWD } }: Arrival): void {
    if (!PWD || PWD === cwd || !existsSync(PWD) || realpathSync(PWD) !== cwd) return;
    if (this.#request.roots.some((root) => !relative(root, cwd).startsWith('..'))) this.#folders.add(resolve(PWD));
  }
}
