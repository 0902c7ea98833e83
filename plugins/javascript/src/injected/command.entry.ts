// Runs first in each Node process and worker under a command. It calls the debugger once the user's code is about to run.
import { readFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import threads from 'node:worker_threads';
import {
  BREAKPOINTS_FILE,
  COMMAND_VARIABLE,
  RUNNER_HOOKS,
  UNDER_TEST_VARIABLE,
  type CommandConfig,
  type Skipped,
} from './command-config.ts';
import { forgetOwnModules } from './forget.ts';
import { comparable, findEntry, LAUNCHERS, nodeBinding } from './node-process.ts';
import { writeNote } from './notes.ts';
import { createRunnerHooks, holdFileTimeouts, lendClocks } from './runner-hooks.ts';
import { prepareRelays, waitForDebugger } from './start-relay.ts';
import { watchLoads } from './watch-loads.ts';
import { shareErrorListeners } from './worker-errors.ts';

const { isMainThread, threadId } = threads;
const NAME_KEY = 'debugmcp process name';
const DEPENDENCY = /[\\/](node_modules|\.yarn)[\\/]|[\\/]\.pnp[\w.]*$/;
/** Such as `vitest.config.ts` and `.mocharc.cjs`. */
const TOOL_CONFIG = /[^\\/]\.(config|conf|workspace)\.[^\\/]*$|[\\/]\.[\w-]+rc\.\w+$/;

function main(config: CommandConfig): void {
  // Node 24's test runner repeats the flags of NODE_OPTIONS on its children's command lines.
  const binding = nodeBinding('inspector');
  if (RUNNER_HOOKS in binding) return;
  Reflect.set(binding, RUNNER_HOOKS, createRunnerHooks());
  const entry = isMainThread ? findEntry() : undefined;
  const name = (threads.getEnvironmentData(NAME_KEY) as string | undefined) ?? nameOf(entry, config);
  threads.setEnvironmentData(NAME_KEY, name);
  const skip = (reason: string): void => {
    if (isMainThread) writeNote(config.folder, { name, pid: process.pid, reason } satisfies Skipped);
  };
  if (parseInt(process.versions.node, 10) < 20) return skip(`Node.js ${process.version} is older than 20`);
  if (entry && LAUNCHERS.test(entry)) return skip('it only starts other programs');

  const withBreakpoints = JSON.parse(readFileSync(join(config.folder, BREAKPOINTS_FILE), 'utf8')) as string[];
  const isOwn = (file: string): boolean => config.roots.some((root) => isUnder(root, file)) && !DEPENDENCY.test(file);
  const isWanted = (file: string): boolean =>
    withBreakpoints.some((each) => comparable(each) === comparable(file)) || (isOwn(file) && !TOOL_CONFIG.test(file));
  const returnClocks = ['vitest', 'tinypool'].includes(name) ? lendClocks() : undefined;
  const { pid, env, execArgv } = process;
  const debug = (file?: string): void => {
    try {
      returnClocks?.();
      const greeting = {
        name: isMainThread ? name : `${name} (worker)`,
        pid,
        threadId,
        entry: file,
        isTest: isMainThread && env.NODE_TEST_CONTEXT !== undefined && !env[UNDER_TEST_VARIABLE],
        isUnderTest: Boolean(env[UNDER_TEST_VARIABLE]),
      };
      if (!waitForDebugger(config.socket, greeting)) skip("the debugger's thread did not start");
    } catch (error) {
      skip(`the debugger could not start in it (${String(error)})`);
    }
  };

  prepareRelays();
  shareErrorListeners();
  if (entry && (isOwn(entry) || isWanted(entry))) return debug(entry);
  const hasLoader = /(^| )--(experimental-)?loader\b/.test([...execArgv, env.NODE_OPTIONS].join(' '));
  if (hasLoader && !execArgv.includes('--test')) return debug();
  skip('it ran none of your code');
  if (isMainThread) holdFileTimeouts(config.folder);
  watchLoads(isWanted, debug);
}

function isUnder(root: string, file: string): boolean {
  return comparable(file).startsWith(comparable(root));
}

/** A tool goes by its package's name, and the user's script by its path. */
function nameOf(entry: string | undefined, { roots: [root = sep] }: CommandConfig): string {
  if (!entry) return process.execArgv.includes('--test') ? 'node --test' : 'node';
  const [, tool] = /.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(entry) ?? [];
  return tool ?? (isUnder(root, entry) ? relative(root, entry) : basename(entry));
}

try {
  const text = process.env[COMMAND_VARIABLE];
  // The thread of Node's module hooks has no parent port. It reads the user's files, and runs none of them.
  if (text && (isMainThread || threads.parentPort)) main(JSON.parse(text) as CommandConfig);
} catch {
  // A process that cannot be debugged must still run.
}
forgetOwnModules();
