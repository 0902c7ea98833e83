import { dirname, join } from 'node:path';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import { flag } from '../common/fields.ts';
import { kindOf, realPath } from '../common/files.ts';
import { mergeEnvironments } from '../processes/environment.ts';
import { requireExisting, requireFolder, resolvePath } from '../session/sources/paths.ts';
import type { CommandSpec, LaunchSpec } from '../session/start-spec.ts';
import {
  COMMAND_WAIT_MS,
  launchOptions,
  pathMappings,
  START_WAIT_MS,
  waitOf,
  type LaunchArguments,
} from './arguments.ts';
import { RUNS_ANYTHING } from './code.ts';
import { asCommand, COMMAND, inShell } from './command.ts';
import { withConfiguration } from './launch-json.ts';
import { resolveMappings, withBreakpoints, type StartPlan } from './plan.ts';
import { runOptionsReader } from './run-options.ts';
import { readShebang } from './shebang.ts';
import { findTarget, requireStartable, type StartContext } from './target.ts';

type Plan<Spec extends LaunchSpec | CommandSpec> = Omit<StartPlan<Spec>, 'breakpoints'>;

const readRunOptions = runOptionsReader({ ...launchOptions, justMyCode: flag(), pathMappings });

export async function planLaunch(
  asked: LaunchArguments,
  context: StartContext,
): Promise<StartPlan<LaunchSpec | CommandSpec>> {
  const { catalog, policy } = context;
  const { args: named, notes } = await withConfiguration(asked, 'launch', catalog);
  const { workspaceRoot } = catalog.config;
  const bases = [resolvePath(named.cwd ?? '.', [workspaceRoot]), workspaceRoot];
  // The person who drives must get to see the first line.
  const given = { ...named, ...splitTestId(named, bases), ...(policy.mode === 'assisted' && { stopOnEntry: true }) };
  const clash = (['scriptPath', 'test', 'args', 'configuration'] as const).find((key) => given[key] !== undefined);
  if (given.command && clash) {
    throw new DebugError(
      'invalid_argument',
      `\`command\` is the whole line, so it takes no \`${clash}\``,
      'Give one or the other.',
    );
  }
  const file = given.scriptPath && resolvePath(given.scriptPath, bases);
  const argv = given.command ? await inShell(given.command) : file && (await asCommand(file, given, catalog));
  const plan = argv ? planCommand(argv, given, context) : await planProgram(file, given, context);
  return withBreakpoints<LaunchSpec | CommandSpec>(
    { ...plan, warnings: [...notes, ...plan.warnings] },
    given.breakpoints,
  );
}

/** `FILE::NAME` names a file and a test in it. */
function splitTestId({ scriptPath = '', test }: LaunchArguments, bases: string[]): LaunchArguments {
  const [, file, name] = /^(.+?)::(.+)$/s.exec(scriptPath) ?? [];
  return file && !test && !kindOf(resolvePath(scriptPath, bases)) ? { scriptPath: file, test: name } : {};
}

function planCommand(argv: string[], given: LaunchArguments, { catalog, sessions }: StartContext): Plan<CommandSpec> {
  const { dapLaunchArgs, adapterLaunchConfig, command, stdin, interactive } = given;
  if (given.test)
    throw new DebugError('invalid_argument', '`test` needs a test file', 'Give the runner its own option instead.');
  const { workspaceRoot } = catalog.config;
  const chosen = given.language
    ? [catalog.byName(given.language)]
    : catalog.usable.map((each) => catalog.configure(each));
  const { common, languages, warnings, code } = readRunOptions(
    chosen,
    { dapLaunchArgs, adapterLaunchConfig },
    catalog.config,
  );
  const { args = [], cwd: givenCwd = '.', stopOnEntry = false, justMyCode = true } = { ...common, ...given };
  const cwd = requireFolder(resolvePath(givenCwd, [workspaceRoot]));
  const env = mergeEnvironments(process.env, common.env, given.env);
  const roots = [...new Set([workspaceRoot, cwd].map(realPath))];
  const mappings = resolveMappings(common.pathMappings, workspaceRoot);
  const spec: CommandSpec = {
    mode: 'command',
    language: COMMAND,
    languages,
    target: { mode: 'launch', cwd, env },
    request: {
      argv: command ? argv : [...argv, ...args],
      cwd,
      env,
      roots,
      stdin,
      interactive,
      stopOnEntry,
      justMyCode,
      pathMappings: mappings,
    },
    breakOnExceptions: given.breakOnExceptions ?? 'uncaught',
    bases: [cwd, workspaceRoot],
  };
  const session = given.sessionId
    ? requireStartable(sessions.get(given.sessionId))
    : sessions.findUnstarted(() => true);
  return {
    session,
    setup: session?.setup ?? { language: COMMAND, workspaceRoot, implicit: true },
    spec,
    code: [{ use: 'command', text: command, atLeast: RUNS_ANYTHING }, ...code],
    warnings,
    wait: waitOf(given, COMMAND_WAIT_MS),
  };
}

async function planProgram(
  file: string | undefined,
  given: LaunchArguments,
  context: StartContext,
): Promise<Plan<LaunchSpec>> {
  const { dapLaunchArgs, adapterLaunchConfig, scriptPath, stdin, interactive, test } = given;
  const target = await findTarget({ ...given, file }, context);
  const bags = { dapLaunchArgs, adapterLaunchConfig };
  const { common, languages, warnings, code } = readRunOptions([target.language], bags, context.catalog.config);
  const [language = target.language] = languages;
  const { args = [], cwd: givenCwd, stopOnEntry = false, justMyCode = true } = { ...common, ...given };
  if (!scriptPath && Object.keys(language.options).length === 0) {
    throw new DebugError(
      'invalid_argument',
      ['Nothing says what to run.', ...warnings].join(' '),
      'Give `command` or `scriptPath`.',
    );
  }
  if (test && !language.manifest.runsTests) {
    const cause = `The ${language.manifest.language} plugin cannot run a test by name`;
    throw new DebugError('unsupported', cause, "Give the test runner's line as `command` instead.");
  }

  const { workspaceRoot, executablePath } = target.setup;
  const chosenCwd = givenCwd && requireFolder(resolvePath(givenCwd, [workspaceRoot]));
  const bases = chosenCwd ? [chosenCwd, workspaceRoot] : [workspaceRoot];
  const program = scriptPath && requireExisting(resolvePath(scriptPath, bases));
  const programFolder = program && (kindOf(program) === 'folder' ? program : dirname(program));
  const { rootMarkers = [], testRootMarkers = [] } = language.manifest;
  const markers = test ? [...rootMarkers, ...testRootMarkers] : rootMarkers;
  const isRoot = (folder: string): boolean => markers.some((marker) => kindOf(join(folder, marker)));
  const cwd = chosenCwd ?? (programFolder ? (upwardsFrom(programFolder).find(isRoot) ?? programFolder) : workspaceRoot);
  const env = mergeEnvironments(process.env, common.env, given.env);
  const mappings = resolveMappings(common.pathMappings, workspaceRoot);
  const spec: LaunchSpec = {
    mode: 'launch',
    language,
    target: { mode: 'launch', cwd, env, program, executablePath, shebang: program ? readShebang(program) : undefined },
    request: { program, args, cwd, env, stdin, interactive, test, stopOnEntry, justMyCode, pathMappings: mappings },
    breakOnExceptions: given.breakOnExceptions ?? 'uncaught',
    bases: [...bases, cwd, programFolder ?? cwd],
  };
  return { ...target, spec, code, warnings, wait: waitOf(given, START_WAIT_MS) };
}
