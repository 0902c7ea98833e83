import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  DebugError,
  findExecutable,
  missingToolchain,
  type CommandRequest,
  type Context,
  type Target,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';

export interface Sdk {
  version: string;
  folder: string;
}

export interface BuiltInTools {
  engine: 'builtin';
  description: string;
  dotnet: string;
  /** The newest, which builds the engine. A project is built with the one that it asks for. */
  sdk: Sdk;
}

export interface NetcoredbgTools {
  engine: 'netcoredbg';
  description: string;
  dotnet: string;
  netcoredbg: string;
}

export type DotnetToolchain = BuiltInTools | NetcoredbgTools;

const OLDEST_SDK = 8;
const INSTALL_SDK = "Install the .NET SDK (conda-forge's is dotnet-sdk), or give its `dotnet` as executablePath.";
const INSTALL_NETCOREDBG = "Download a release of Samsung's netcoredbg, and set NETCOREDBG_PATH to the executable.";

/** The built-in engine, unless the option asks for netcoredbg or ours cannot run here. */
export async function resolveToolchain(target: Target, context: Context<Options>): Promise<DotnetToolchain> {
  const dotnet = await findDotnet(target, context);
  const { engine } = context.options;
  const through = (netcoredbg: string, why = ''): NetcoredbgTools => {
    const description = `.NET (${dotnet}) with netcoredbg (${netcoredbg})${why}`;
    return { engine: 'netcoredbg', description, dotnet, netcoredbg };
  };
  if (engine === 'netcoredbg') return through(await findNetcoredbg(target, context));

  const platform = `${process.platform} ${process.arch}`;
  const isSupported = process.platform === 'linux' && process.arch.endsWith('64');
  const sdk = isSupported ? await newestSdk(dotnet, context) : undefined;
  const isRecent = sdk !== undefined && Number.parseInt(sdk.version) >= OLDEST_SDK;
  if (!engine && !(isRecent && process.arch === 'x64')) {
    const why = platform === 'linux x64' ? `needs SDK ${OLDEST_SDK} or later` : `is untested on ${platform}`;
    const netcoredbg = await findNetcoredbg(target, context).catch(() => undefined);
    if (netcoredbg) return through(netcoredbg, `, as the built-in engine ${why}`);
  }

  if (!isSupported) {
    const cause = `The built-in .NET engine is for 64-bit Linux, not ${platform}`;
    throw new DebugError('missing_toolchain', cause, INSTALL_NETCOREDBG);
  }
  if (!isRecent) {
    throw missingToolchain({
      what: `A .NET SDK of version ${OLDEST_SDK} or later`,
      lookedIn: [`${dotnet} (which has ${sdk ? `SDK ${sdk.version}` : 'no SDK'})`],
      install: INSTALL_SDK,
    });
  }
  if (process.arch !== 'x64') {
    context.warn(`The built-in .NET engine has been run on x64 only. If it fails on ${process.arch}, use netcoredbg.`);
  }
  const description = `.NET SDK ${sdk.version} (${dotnet}) with the built-in engine`;
  return { engine: 'builtin', description, dotnet, sdk };
}

/** The command may name a `dotnet` that is on no PATH. */
export async function toolsFor(
  executablePath: string | undefined,
  { cwd, env }: CommandRequest,
  context: Context<Options>,
): Promise<BuiltInTools> {
  const tools = await resolveToolchain({ mode: 'launch', cwd, env }, context).catch((error: unknown) => {
    if (!executablePath) throw error;
    return resolveToolchain({ mode: 'launch', cwd, env, executablePath }, context);
  });
  if (tools.engine === 'builtin') return tools;
  throw new Error("netcoredbg cannot catch a command's processes; the built-in engine can");
}

export async function findDotnet(
  { executablePath, shebang, env, cwd }: Omit<Target, 'mode'>,
  context: Context,
): Promise<string> {
  const roots = [env.DOTNET_ROOT, env.CONDA_PREFIX && join(env.CONDA_PREFIX, 'lib/dotnet'), join(homedir(), '.dotnet')];
  const usual = ['dotnet', ...roots.map((root) => root && join(root, 'dotnet'))];
  const candidates = executablePath ? [executablePath] : [shebang?.[0], ...usual];
  return resolve(cwd, await findExecutable({ what: 'dotnet', candidates, env, install: INSTALL_SDK }, context));
}

function findNetcoredbg({ env }: Target, context: Context): Promise<string> {
  const given = env.NETCOREDBG_PATH;
  const search = {
    what: 'netcoredbg',
    candidates: given ? [given, join(given, 'netcoredbg')] : ['netcoredbg'],
    lookedIn: [given ? `NETCOREDBG_PATH (${given})` : 'PATH'],
    install: `${INSTALL_NETCOREDBG} Or set the option engine to "builtin", which needs only the SDK.`,
  };
  return findExecutable({ ...search, env }, context);
}

async function newestSdk(dotnet: string, context: Context): Promise<Sdk | undefined> {
  // The native host answers this by itself, at once. It lists the oldest first.
  const { stdout } = await context.run(dotnet, ['--list-sdks'], { timeout: 30_000 });
  const [, version, parent] = [...stdout.matchAll(/^(\S+) \[(.*)\]/gm)].at(-1) ?? [];
  return version && parent ? { version, folder: join(parent, version) } : undefined;
}
