import { readFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { DebugError, decodeText, type Editor, type LaunchEntry } from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';
import { checkArguments } from '../common/arguments.ts';
import { closedObject } from '../common/fields.ts';
import { kindOf } from '../common/files.ts';
import { isRecord } from '../common/json.ts';
import { precompiled, type Schema } from '../common/schema.ts';
import { brief } from '../common/text.ts';
import { readEnvFile } from '../config/env-file.ts';
import { isFileVariable, readJson, readLaunchEntry } from '../config/launch-json.ts';
import type { Catalog, Language } from '../plugins/catalog.ts';
import { translateLaunchEntry } from '../plugins/probe.ts';
import { processesNamed } from '../processes/process-table.ts';
import { resolvePath } from '../session/sources/paths.ts';
import { attachArguments, launchArguments, type LaunchArguments } from './arguments.ts';

type Settings = Record<string, unknown>;
type Mode = 'launch' | 'attach';
type Given = Pick<LaunchArguments, 'configuration' | 'scriptPath' | 'command' | 'cwd' | 'language' | 'breakpoints'>;

/** These only say which entry it is, or how an editor shows a session. */
const EDITORS_OWN = new Set(
  'name type request language console internalConsoleOptions presentation externalConsole terminal consoleTitle'.split(
    ' ',
  ),
);
const SCHEMAS = {
  launch: precompiled(closedObject(launchArguments)) as Schema,
  attach: precompiled(closedObject(attachArguments)) as Schema,
};
const ADDRESS = ['port', 'url', 'processId', 'processName'];
const MAX_CANDIDATES = 10;
const TASKS = ['preLaunchTask', 'postDebugTask'];
const TOOLS = { launch: 'start_debugging', attach: 'attach_to_process' };
const BAGS = { launch: 'adapterLaunchConfig', attach: 'adapterConfig' };

/** A call's arguments over those of the launch.json entry that it names. */
export async function withConfiguration<Args extends Given>(
  given: Args,
  mode: Mode,
  catalog: Catalog,
): Promise<{ args: Args; notes: string[] }> {
  const { configuration: name, scriptPath, cwd } = given;
  if (!name || given.command) return { args: given, notes: [] };
  const { workspaceRoot } = catalog.config;
  const near = [cwd, scriptPath && dirname(scriptPath), '.'].flatMap((path) =>
    path ? resolve(workspaceRoot, path) : [],
  );
  const file = scriptPath && resolvePath(scriptPath, [resolve(workspaceRoot, cwd ?? '.'), workspaceRoot]);
  const { settings: written, workspace, unresolved, paths, usesFile } = readLaunchEntry(name, near, file);
  const problem = (cause: string, advice: string): DebugError =>
    new DebugError('invalid_argument', `The configuration "${brief(name)}" ${cause}`, advice);
  const claimants = given.language
    ? [catalog.byName(given.language)]
    : catalog.usable
        .filter(({ manifest }) => manifest.launchTypes?.includes(String(written.type)))
        .map((each) => catalog.configure(each));
  const translated = await translate(written, workspace, { openFile: file, readJson }, claimants);
  if (!translated)
    throw problem(`has the type ${JSON.stringify(written.type)}, which no plugin claims`, 'Give `language` too.');
  const { settings, language } = translated;
  if (settings.pipeTransport) {
    throw problem('runs its debugger elsewhere, through `pipeTransport`', 'Run debugmcp where the program is.');
  }
  const { request = 'launch' } = settings;
  if (request !== mode) {
    const cause = request === written.request ? `has the request ${JSON.stringify(request)}` : 'connects to a server';
    throw problem(cause, `Use ${TOOLS[mode === 'launch' ? 'attach' : 'launch']}.`);
  }

  const { connect, ...flat } = settings;
  const overrides: Settings = { ...given, ...((given as Settings)[BAGS[mode]] as object), program: scriptPath };
  // One way of naming the target replaces every other.
  const replaced = ADDRESS.some((key) => (given as Settings)[key] !== undefined) ? ADDRESS : [];
  const kept: Settings = {};
  for (const [key, value] of Object.entries({ ...flat, ...(isRecord(connect) && connect) })) {
    if (value === undefined || EDITORS_OWN.has(key) || TASKS.includes(key) || replaced.includes(key)) continue;
    const open = unresolved.find((variable) => JSON.stringify(value).includes(JSON.stringify(variable).slice(1, -1)));
    if (!open) kept[key] = value;
    else if (overrides[key] === undefined) {
      const instead = key === 'program' || (mode === 'launch' && isFileVariable(open)) ? 'scriptPath' : key;
      throw problem(`has ${brief(open)} in \`${key}\`, which needs an editor`, `Give \`${instead}\` in the call.`);
    }
  }

  const notes = TASKS.filter((key) => settings[key]).map(
    (key) => `The ${key} ${JSON.stringify(settings[key])} was not run.`,
  );
  if (Array.isArray(kept.pathMappings)) kept.pathMappings = mappingsOf(kept.pathMappings, workspace, notes);
  if (typeof kept.command === 'string') kept.command = withQuotedPaths(kept.command, paths);
  else if (Array.isArray(kept.command)) kept.command = kept.command.map(String).map(asWord).join(' ');
  const { own, rest } = mode === 'launch' ? forLaunch(kept, workspace, notes) : forAttach(kept, workspace);
  // Languages can share a type, as native ones do. Then the program tells. A command may run any language.
  const isOpen = own.command || (claimants.length > 1 && !settings.language && (own.scriptPath || scriptPath));
  const fromFile = checkArguments(SCHEMAS[mode], { language: isOpen ? null : language, ...own, [BAGS[mode]]: rest }, [
    'configuration',
  ]);
  for (const [variable, value] of Object.entries(own.env ?? {})) {
    if (value === null) (fromFile.env as Settings)[variable] = undefined;
  }
  const merged = Object.entries(given).map(([key, value]) => [
    key,
    isRecord(value) ? { ...(fromFile[key] as object), ...(value as Settings) } : value,
  ]);
  const args = { ...fromFile, ...(Object.fromEntries(merged) as Settings), configuration: undefined } as Args;
  if (!file || !usesFile) return { args, notes };

  // Here `scriptPath` is the file that an editor would have open, and the entry says what runs.
  const program = fromFile.scriptPath as string | undefined;
  const isMissing = program ? !kindOf(program) : Boolean(settings.program);
  if (program && isMissing && program !== file) notes.push(`${program} does not exist, so \`scriptPath\` runs.`);
  const breakpoints = given.breakpoints?.map((each) => (each.function ? each : { file, ...each }));
  return { args: { ...args, scriptPath: isMissing ? file : program, breakpoints }, notes };
}

/** The entry in the host's words, by the plugin that claims it or else the first. */
async function translate(
  entry: LaunchEntry,
  workspace: string,
  editor: Editor,
  claimants: Language[],
): Promise<{ settings: LaunchEntry; language: string } | undefined> {
  const answers = await Promise.all(
    claimants.map(async (claimant) => {
      const { language, launchKeys = {} } = claimant.manifest;
      const translated = Object.entries(
        await translateLaunchEntry(claimant, structuredClone(entry), workspace, editor),
      );
      const renamed = translated
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [Object.hasOwn(launchKeys, key) ? launchKeys[key] : key, value]);
      return { settings: Object.fromEntries(renamed) as LaunchEntry, language };
    }),
  );
  return (
    answers.find(({ settings, language }) => settings.language === language) ??
    answers.find(({ settings }) => settings.language !== null)
  );
}

function forLaunch(settings: Settings, workspace: string, notes: string[]): { own: Settings; rest: Settings } {
  const { program, command, test, args, cwd, stdinFile, ...others } = settings;
  const { env, envFile, defaultEnv, expandsEnvFile, extendsVariables, ...rest } = others;
  const inWorkspace = (path: unknown): unknown => (typeof path === 'string' && path ? resolve(workspace, path) : path);
  const folder = inWorkspace(cwd) || workspace;
  const input =
    typeof stdinFile === 'string' ? resolve(typeof folder === 'string' ? folder : workspace, stdinFile) : undefined;
  if (input && kindOf(input) !== 'file') {
    throw new DebugError('file_not_found', `The program's input, ${brief(input, 200)}, does not exist`, 'Create it.');
  }
  const own = {
    scriptPath: inWorkspace(program),
    command,
    test,
    args: typeof args === 'string' ? parseArgsStringToArgv(args) : args,
    cwd: folder,
    stdin: input && decodeText(readFileSync(input)),
    env: environmentOf({ env, envFile, defaultEnv, expandsEnvFile, extendsVariables }, workspace, notes),
  };
  return { own: defined(own), rest };
}

function environmentOf(entry: LaunchEntry, workspace: string, notes: string[]): Settings {
  const { env, envFile, defaultEnv, expandsEnvFile, extendsVariables = [] } = entry;
  const own = (Array.isArray(env) ? Object.fromEntries(env.map(variableOf)) : env) as NodeJS.ProcessEnv | undefined;
  const fromFiles = [envFile || []].flat().map((each: unknown) => {
    const file = resolve(workspace, String(each));
    if (kindOf(file) === 'file') return readEnvFile(file, expandsEnvFile ? { ...process.env, ...own } : undefined);
    notes.push(`The envFile ${file} does not exist.`);
    return {};
  });
  const all = Object.assign({}, defaultEnv, ...fromFiles, own) as Settings;
  for (const name of [extendsVariables].flat().map(String)) {
    const [value, inherited] = [all[name], process.env[name]];
    if (typeof value !== 'string' || !value || !inherited) continue;
    const hasIt = `${delimiter}${value}${delimiter}`.includes(`${delimiter}${inherited}${delimiter}`);
    if (!hasIt) all[name] = `${value}${delimiter}${inherited}`;
  }
  return all;
}

function asWord(word: string): string {
  return withQuotedPaths(word, [word]) || '""';
}

/** A path that a variable put into a shell line stays one word, and is never read as code. */
function withQuotedPaths(line: string, paths: string[]): string {
  const odd = paths.filter((path) => /[^\p{L}\p{N}_@+=:,./\\-]/u.test(path) && line.includes(path));
  if (odd.length === 0) return line;
  const unsafe = odd.find((path) => /["'`$%\n]/.test(path));
  if (unsafe)
    throw new DebugError('invalid_argument', `A shell would misread ${brief(unsafe, 200)}`, 'Give `command` instead.');
  const escaped = odd.toSorted((a, b) => b.length - a.length).map((path) => path.replace(/[$()*+.?[-^{|}]/g, '\\$&'));
  const quotedOrPath = new RegExp(`"[^"]*"|'[^']*'|(${escaped.join('|')})`, 'g');
  return line.replace(quotedOrPath, (whole, path?: string) => (path ? `"${path}"` : whole));
}

/** Some debuggers list the environment, as `NAME=value` or as `{name, value}`. */
function variableOf(item: unknown): [unknown, unknown] {
  if (isRecord(item)) return [item.name, item.value];
  const [name, ...value] = String(item).split('=');
  return [name, value.join('=')];
}

/** Some debuggers map `from` the local folder `to` the other. An editor does not mind one that is missing. */
function mappingsOf(items: unknown[], workspace: string, notes: string[]): unknown[] {
  return items.flatMap((item) => {
    const mapping = isRecord(item) && 'from' in item ? { localRoot: item.from, remoteRoot: item.to } : item;
    if (!isRecord(mapping) || typeof mapping.localRoot !== 'string') return [mapping];
    const localRoot = resolve(workspace, mapping.localRoot);
    if (kindOf(localRoot) === 'folder') return [{ ...mapping, localRoot }];
    notes.push(`${localRoot} is no folder, so its path mapping was left out.`);
    return [];
  });
}

function forAttach(settings: Settings, workspace: string): { own: Settings; rest: Settings } {
  const { host, port, url, processId: id, processName, localRoot, remoteRoot, ...rest } = settings;
  const pathMappings = remoteRoot ? [{ localRoot: localRoot || workspace, remoteRoot }] : undefined;
  // An editor asks for a process when the id is empty or 0.
  const processId = id || (typeof processName === 'string' && processName ? onlyProcess(processName) : undefined);
  return { own: defined({ host, port, url, processId, pathMappings }), rest };
}

function onlyProcess(name: string): number {
  const found = processesNamed(name);
  if (found[0] && found.length === 1) return found[0].pid;
  if (found.length === 0) {
    throw new DebugError(
      'attach_failed',
      `No process of yours is named "${brief(name)}"`,
      'Start it, or give `processId`.',
    );
  }
  const listed = found.slice(0, MAX_CANDIDATES).map(({ pid, line }) => `${pid} (${brief(line, 120)})`);
  const cause = `${found.length} processes are named "${brief(name)}": ${listed.join(', ')}`;
  throw new DebugError('invalid_argument', cause, 'Give one as `processId`.');
}

function defined(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}
