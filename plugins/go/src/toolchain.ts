import { statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import {
  causeOf,
  DebugError,
  findExecutable,
  isDebugError,
  type Context,
  type Environment,
  type Target,
  type Toolchain,
} from 'debugmcp-plugin-api';
import { installAdvice, OLDEST_DELVE, requireFit } from './delve/versions.ts';
import type { Options } from './options.ts';
import { isSource } from './recognize.ts';

export interface GoToolchain extends Toolchain {
  /** Absent when there is nothing to build. */
  go?: Found;
  /** Absent for an attach to a Delve that runs already. */
  dlv?: string;
}

interface Tool {
  title: string;
  /** Finds the minor version, and the whole one, in what `version` prints. */
  version: RegExp;
  oldestMinor: number;
  install: string;
}

export interface Found {
  path: string;
  /** The 26 of 1.26. */
  minor: number;
  version: string;
  description: string;
}

export const OLDEST_GO = 21;

const GO: Tool = {
  title: 'Go',
  version: /\bgo(?<whole>1\.(?<minor>\d+)\S*)/,
  oldestMinor: OLDEST_GO,
  install: "Install it from go.dev/dl or conda-forge, or name its `go` in create_debug_session's `executablePath`.",
};
const DELVE: Tool = {
  title: 'Delve',
  version: /^Version: (?<whole>1\.(?<minor>\d+)\S*)/m,
  oldestMinor: OLDEST_DELVE,
  install:
    'Install it with `go install github.com/go-delve/delve/cmd/dlv@latest` or from conda-forge, or set DLV_PATH.',
};

const known = new Map<string, Found>();

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<GoToolchain> {
  if (target.mode === 'attach' && !target.processId) return { description: "The target's own Delve" };
  const builds = target.mode === 'launch' && (!target.program || isSource(target.program));
  const findingGo = builds ? findGo(target, context) : undefined;
  const findingDelve = findDelve(target, context).catch(async (error: unknown) => {
    // The latest Delve does not fit an older Go.
    const minor = (await findingGo)?.minor;
    if (!minor || !isDebugError(error, 'missing_toolchain')) throw error;
    throw new DebugError('missing_toolchain', causeOf(error), installAdvice(minor));
  });
  const [go, dlv] = await Promise.all([findingGo, findingDelve]);
  // A program's go.mod may choose another Go, so at a launch Delve itself is the judge.
  if (go && !target.program) requireFit(go.minor, dlv.version);
  return {
    description: [go, dlv].flatMap((tool) => tool?.description ?? []).join(' with '),
    go,
    dlv: dlv.path,
  };
}

export function findGo(
  { env, executablePath }: Pick<Target, 'env' | 'executablePath'>,
  context: Context<Options>,
): Promise<Found> {
  const named = (isDelve(executablePath) ? undefined : executablePath) ?? context.options.go;
  const folders = [env.GOROOT, '/usr/local/go'].flatMap((root) => (root ? [join(root, 'bin')] : []));
  return find(GO, named ? [named] : ['go', ...folders.map((folder) => join(folder, 'go'))], env, context);
}

export function findDelve(target: Pick<Target, 'env' | 'executablePath'>, context: Context<Options>): Promise<Found> {
  const { env, executablePath } = target;
  const named = (isDelve(executablePath) ? executablePath : undefined) ?? context.options.dlv ?? env.DLV_PATH;
  const workspaces = (env.GOPATH || join(homedir(), 'go')).split(delimiter);
  const go = executablePath ?? context.options.go;
  const folders = [env.GOBIN, ...workspaces.map((workspace) => join(workspace, 'bin')), go && dirname(go)];
  const installed = folders.flatMap((folder) => (folder && folder !== '.' ? [join(folder, 'dlv')] : []));
  return find(DELVE, named ? [named] : ['dlv', ...installed], env, context);
}

/** `executablePath` may name either tool. */
function isDelve(path: string | undefined): boolean {
  return path !== undefined && basename(path).startsWith('dlv');
}

function find(tool: Tool, candidates: string[], env: Environment, context: Context): Promise<Found> {
  const search = { what: `${tool.title} 1.${tool.oldestMinor} or later`, candidates, env, install: tool.install };
  return findExecutable(search, context, (path) => inspect(tool, path, env, context));
}

/** The tool, or what is wrong with it. */
async function inspect(tool: Tool, path: string, env: Environment, context: Context): Promise<Found | string> {
  const key = `${tool.title} ${statSync(path).ctimeMs} ${path}`;
  const cached = known.get(key);
  if (cached) return cached;
  // Inside a module, `go version` may download another toolchain first.
  const { stdout } = await context.run(path, ['version'], { cwd: tmpdir(), env, timeout: 30_000 });
  const { whole, minor } = tool.version.exec(stdout)?.groups ?? {};
  if (!whole) return `which is not ${tool.title}`;
  if (Number(minor) < tool.oldestMinor) return `${whole}, which is too old`;
  const found = { path, minor: Number(minor), version: whole, description: `${tool.title} ${whole} (${path})` };
  known.set(key, found);
  return found;
}
