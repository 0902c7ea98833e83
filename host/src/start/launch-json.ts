import { dirname, resolve } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';
import { checkArguments } from '../common/arguments.ts';
import { closedObject } from '../common/fields.ts';
import { kindOf } from '../common/files.ts';
import { isRecord } from '../common/json.ts';
import { precompiled, type Schema } from '../common/schema.ts';
import { brief } from '../common/text.ts';
import { readEnvFile } from '../config/env-file.ts';
import { readLaunchEntry } from '../config/launch-json.ts';
import type { Catalog } from '../plugins/catalog.ts';
import { attachArguments, launchArguments } from './arguments.ts';

type Settings = Record<string, unknown>;
type Mode = 'launch' | 'attach';

/** These only say how an editor shows a session. */
const EDITORS_OWN = new Set(['name', 'type', 'request', 'console', 'internalConsoleOptions', 'presentation']);
const SCHEMAS = {
  launch: precompiled(closedObject(launchArguments)) as Schema,
  attach: precompiled(closedObject(attachArguments)) as Schema,
};
const TASKS = ['preLaunchTask', 'postDebugTask'];
const TOOLS = { launch: 'start_debugging', attach: 'attach_to_process' };
const BAGS = { launch: 'adapterLaunchConfig', attach: 'adapterConfig' };

/** A call's arguments over those of the launch.json entry that it names. */
export function withConfiguration<
  Args extends { configuration?: string; scriptPath?: string; cwd?: string; language?: string },
>(given: Args, mode: Mode, catalog: Catalog): { args: Args; notes: string[] } {
  const { configuration: name, scriptPath, cwd } = given;
  if (!name) return { args: given, notes: [] };
  const { workspaceRoot } = catalog.config;
  const near = [cwd, scriptPath && dirname(scriptPath), '.'].flatMap((path) =>
    path ? resolve(workspaceRoot, path) : [],
  );
  const { settings, workspace, unresolved } = readLaunchEntry(name, near);
  const problem = (cause: string, advice: string): DebugError =>
    new DebugError('invalid_argument', `The configuration "${brief(name)}" ${cause}`, advice);
  const { request = 'launch', type } = settings;
  if (request !== mode)
    throw problem(
      `has the request ${JSON.stringify(request)}`,
      `Use ${TOOLS[mode === 'launch' ? 'attach' : 'launch']}.`,
    );
  const [manifest, rival] = given.language
    ? [catalog.byName(given.language).manifest]
    : catalog.usable.map((each) => each.manifest).filter(({ launchTypes }) => launchTypes?.includes(String(type)));
  if (!manifest) throw problem(`has the type ${JSON.stringify(type)}, which no plugin claims`, 'Give `language` too.');

  const keyOf = (key: string): string =>
    (Object.hasOwn(manifest.launchKeys ?? {}, key) && manifest.launchKeys?.[key]) || key;
  const overrides: Settings = { ...given, ...((given as Settings)[BAGS[mode]] as object), program: scriptPath };
  const open = [...unresolved].find(([key]) => overrides[keyOf(key)] === undefined && !TASKS.includes(key));
  if (open) {
    const instead = keyOf(open[0]) === 'program' ? 'scriptPath' : keyOf(open[0]);
    throw problem(`has ${open[1]} in \`${open[0]}\`, which needs an editor`, `Give \`${instead}\` in the call.`);
  }

  const notes = TASKS.filter((key) => settings[key]).map(
    (key) => `The ${key} ${JSON.stringify(settings[key])} was not run.`,
  );
  const kept = Object.entries(settings).filter(
    ([key]) => !EDITORS_OWN.has(key) && !TASKS.includes(key) && !unresolved.has(key),
  );
  const renamed = Object.fromEntries(kept.map(([key, value]) => [keyOf(key), value]));
  if (Array.isArray(renamed.pathMappings)) renamed.pathMappings = renamed.pathMappings.map(mappingOf);
  const { own, rest } = mode === 'launch' ? forLaunch(renamed, workspace, notes) : forAttach(renamed);
  // Languages can share a type, as native ones do. Then the program tells.
  const language = rival && own.scriptPath ? null : manifest.language;
  const fromFile = checkArguments(SCHEMAS[mode], { language, ...own, [BAGS[mode]]: rest }, ['configuration']);
  const merged = Object.entries(given).map(([key, value]) => [
    key,
    isRecord(value) ? { ...(fromFile[key] as object), ...(value as Settings) } : value,
  ]);
  return { args: { ...fromFile, ...(Object.fromEntries(merged) as Settings) } as Args, notes };
}

function forLaunch(settings: Settings, workspace: string, notes: string[]): { own: Settings; rest: Settings } {
  const { program, args, cwd, env, envFile, ...rest } = settings;
  const inWorkspace = (path: unknown): unknown => (typeof path === 'string' && path ? resolve(workspace, path) : path);
  const fromFiles = [envFile ?? []].flat().map((each) => {
    const file = String(inWorkspace(each));
    if (kindOf(file) === 'file') return readEnvFile(file);
    notes.push(`The envFile ${file} does not exist.`);
    return {};
  });
  const own = {
    scriptPath: inWorkspace(program),
    args: typeof args === 'string' ? parseArgsStringToArgv(args) : args,
    cwd: inWorkspace(cwd) ?? workspace,
    env: Object.assign(
      {},
      ...fromFiles,
      Array.isArray(env) ? Object.fromEntries(env.map(variableOf)) : env,
    ) as Settings,
  };
  return { own: defined(own), rest };
}

/** Some debuggers list the environment, as `NAME=value` or as `{name, value}`. */
function variableOf(item: unknown): [unknown, unknown] {
  if (isRecord(item)) return [item.name, item.value];
  const [name, ...value] = String(item).split('=');
  return [name, value.join('=')];
}

/** Some debuggers map `from` the local folder `to` the other. */
function mappingOf(item: unknown): unknown {
  return isRecord(item) && 'from' in item ? { localRoot: item.from, remoteRoot: item.to } : item;
}

function forAttach(settings: Settings): { own: Settings; rest: Settings } {
  const { connect, ...flat } = settings;
  const { host, port, url, processId, localRoot, remoteRoot, ...rest } = {
    ...flat,
    ...(isRecord(connect) ? connect : {}),
  } as Settings;
  const pathMappings = localRoot && remoteRoot ? [{ localRoot, remoteRoot }] : undefined;
  return { own: defined({ host, port, url, processId, pathMappings }), rest };
}

function defined(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}
