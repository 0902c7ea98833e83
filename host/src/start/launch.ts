import { dirname, join } from 'node:path';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import { flag } from '../common/fields.ts';
import { kindOf } from '../common/files.ts';
import { requireExisting, requireFolder, resolvePath } from '../session/sources/paths.ts';
import type { LaunchSpec } from '../session/start-spec.ts';
import { launchArguments, launchOptions, pathMappings, START_WAIT_MS, type LaunchArguments } from './arguments.ts';
import { withConfiguration } from './launch-json.ts';
import { resolveMappings, withBreakpoints, type StartPlan } from './plan.ts';
import { runOptionsReader } from './run-options.ts';
import { findTarget, type StartContext } from './target.ts';

const readRunOptions = runOptionsReader({ ...launchOptions, justMyCode: flag(), pathMappings });

export async function planLaunch(asked: LaunchArguments, context: StartContext): Promise<StartPlan<LaunchSpec>> {
  const { catalog, policy } = context;
  const { args: given, notes } = withConfiguration(asked, 'launch', launchArguments, catalog);
  const { dapLaunchArgs, adapterLaunchConfig, scriptPath } = given;
  const { workspaceRoot: root } = catalog.config;
  const file = scriptPath && resolvePath(scriptPath, [resolvePath(given.cwd ?? '.', [root]), root]);
  const target = await findTarget({ ...given, file }, context);
  const options = readRunOptions(target.language, { dapLaunchArgs, adapterLaunchConfig }, catalog.config);
  const { language, common } = options;
  const { args = [], cwd: givenCwd, stopOnEntry = false, justMyCode = true } = { ...common, ...given };
  if (!scriptPath && Object.keys(language.options).length === 0) {
    const cause = ['Nothing says what to run.', ...options.warnings].join(' ');
    throw new DebugError('invalid_argument', cause, 'Give `scriptPath`.');
  }
  if (given.test && !language.manifest.runsTests) {
    const cause = `The ${language.manifest.language} plugin cannot run a test by name`;
    throw new DebugError('unsupported', cause, 'Launch the test runner as the program instead.');
  }

  const { workspaceRoot, executablePath } = target.setup;
  const chosenCwd = givenCwd && requireFolder(resolvePath(givenCwd, [workspaceRoot]));
  const bases = chosenCwd ? [chosenCwd, workspaceRoot] : [workspaceRoot];
  const program = scriptPath && requireExisting(resolvePath(scriptPath, bases));
  const programFolder = program && (kindOf(program) === 'folder' ? program : dirname(program));
  const isRoot = (folder: string): boolean =>
    language.manifest.rootMarkers?.some((marker) => kindOf(join(folder, marker))) ?? false;
  const cwd = chosenCwd ?? (programFolder ? (upwardsFrom(programFolder).find(isRoot) ?? programFolder) : workspaceRoot);
  const env = { ...process.env, ...common.env, ...given.env };
  const spec: LaunchSpec = {
    mode: 'launch',
    language,
    target: { mode: 'launch', cwd, env, program, executablePath },
    request: {
      program,
      args,
      cwd,
      env,
      stdin: given.stdin,
      test: given.test,
      // The person who drives must get to see the first line.
      stopOnEntry: stopOnEntry || policy.mode === 'assisted',
      justMyCode,
      pathMappings: resolveMappings(common.pathMappings, workspaceRoot),
    },
    breakOnExceptions: given.breakOnExceptions ?? 'uncaught',
    bases: [...bases, cwd, programFolder ?? cwd],
  };
  const warnings = [...notes, ...options.warnings];
  const wait = given.timeout ?? START_WAIT_MS;
  return withBreakpoints(
    { ...target, spec, code: options.code, warnings, wait, detail: given.detail },
    given.breakpoints,
  );
}
