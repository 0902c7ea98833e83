import { realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import {
  DebugError,
  findExecutable,
  upwardsFrom,
  type Context,
  type Target,
  type Toolchain,
} from 'debugmcp-plugin-api';
import { ignore } from './cdp/cdp.ts';
import type { Options } from './options.ts';

export interface NodeToolchain extends Toolchain {
  runtime: string;
  /** False for a command that starts Node, such as npm. */
  isNode: boolean;
  /** The arguments on the program's `#!` line. */
  args?: string[];
}

const NODE = /^node(js)?[\d.-]*(\.exe)?$/i;
const LAUNCHER = /^(tsx|ts-node(-\w+)*|npx)$/;
const INSTALL = 'Install Node.js 20 or later, or leave the choice out to use the one that runs debugmcp.';

/** The runtime that the user named, else the Node on the PATH, else the one that we run on. */
export async function resolveToolchain(target: Target, context: Context<Options>): Promise<NodeToolchain> {
  if (target.mode === 'attach') return { description: "The target's own inspector", runtime: '', isNode: true };
  const { runtimeExecutable } = context.options;
  if (runtimeExecutable && !NODE.test(basename(runtimeExecutable))) {
    return findLauncher(runtimeExecutable, target, context);
  }
  const named = target.executablePath ?? runtimeExecutable;
  const [interpreter = '', ...args] = named ? [] : (target.shebang ?? []);
  // A file whose interpreter is not installed can still run as `node FILE` runs it.
  const launcher =
    LAUNCHER.test(basename(interpreter)) && (await findLauncher(interpreter, target, context).catch(ignore));
  if (launcher) return { ...launcher, args };
  const isOfNode = NODE.test(basename(interpreter));
  const candidates = named ? [named] : [...(isOfNode ? [interpreter] : []), 'node', process.execPath];
  const runtime = await findExecutable({ what: 'Node.js', candidates, env: target.env, install: INSTALL }, context);
  const isOurs = realpathSync(runtime) === realpathSync(process.execPath);
  const version = isOurs ? process.version : await versionOf(runtime, target, context);
  return { description: `Node.js ${version} (${runtime})`, runtime, isNode: true, args: isOfNode ? args : [] };
}

async function findLauncher(name: string, { program, cwd, env }: Target, context: Context): Promise<NodeToolchain> {
  const bins = upwardsFrom(program ? dirname(program) : cwd).map((folder) => join(folder, 'node_modules', '.bin'));
  const isRelative = /^\.\.?[\\/]/.test(name);
  const search = {
    what: name,
    candidates: [isRelative ? join(cwd, name) : name],
    env: { ...env, PATH: [...bins, env.PATH].join(delimiter) },
    lookedIn: ["the program's node_modules/.bin", 'the PATH'],
    install: 'Install it, or fix `runtimeExecutable`.',
  };
  const runtime = await findExecutable(search, context);
  return { description: `Node.js, as ${runtime} starts it`, runtime, isNode: false };
}

async function versionOf(node: string, { cwd, env }: Target, context: Context): Promise<string> {
  const { stdout, stderr } = await context.run(node, ['--version'], { cwd, env, timeout: 30_000 });
  if (/^v\d+\./.test(stdout)) return stdout.trim();
  const words = (stderr || stdout).trim().slice(0, 300);
  throw new DebugError('missing_toolchain', `${node} is not Node.js: to --version it said "${words}"`, INSTALL);
}
