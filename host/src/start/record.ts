// Runs a planned start to its end, with each plugin's recorder in its environment.
import { isAbsolute, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import {
  DebugError,
  isDebugError,
  messageOf,
  type Child,
  type Context,
  type EnvironmentHook,
  type Exit,
  type NoticeFacts,
  type PlainCommand,
  type RecordRequest,
} from 'debugmcp-plugin-api';
import { unlessAborted, within } from '../common/deadline.ts';
import { realPath } from '../common/files.ts';
import { withoutColours } from '../common/noise.ts';
import type { Catalog, Language } from '../plugins/catalog.ts';
import { createContext } from '../plugins/context.ts';
import { Hooks } from '../plugins/hooks.ts';
import { mergeEnvironments } from '../processes/environment.ts';
import { withHooks } from '../processes/keep-environment.ts';
import { ProcessList } from '../processes/process-list.ts';
import { processTable } from '../processes/process-table.ts';
import { Resources } from '../processes/resources.ts';
import { finishRecording, MAX_FILE_BYTES, wakeSignalsIn } from '../recording/folder.ts';
import { patternOf } from '../recording/patterns.ts';
import type { Recording, RunFacts } from '../recording/recording.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import { tryReadLines } from '../session/sources/source-file.ts';
import { languagesOf, type CommandSpec, type LaunchSpec } from '../session/start-spec.ts';
import { COMMAND } from './command.ts';

export interface RecordOptions {
  /** The arguments that named the program. */
  launch: Record<string, unknown>;
  include: string[];
  exclude: string[];
  timeout: number;
  watch?: RecordRequest['watch'];
  folder: string;
  catalog: Catalog;
  redactor: Redactor;
  signal: AbortSignal;
  progress: (message: string) => void;
}

const WAKE_MS = 500;
const KEPT_OUTPUT = 16_000;

export async function record(spec: LaunchSpec | CommandSpec, options: RecordOptions): Promise<Recording> {
  const { catalog, folder, launch, signal, include, exclude, timeout } = options;
  const [workspace, cwd] = [catalog.config.workspaceRoot, spec.request.cwd].map(realPath) as [string, string];
  const inside = relative(workspace, cwd);
  const isRootElsewhere = inside.startsWith('..') || isAbsolute(inside);
  const run: RunFacts = {
    launch,
    settings: { include, exclude, timeout },
    root: isRootElsewhere ? cwd : workspace,
    isRootElsewhere,
    output: '',
    notices: [],
  };
  const resources = new Resources();
  const processes = new ProcessList();
  const languages = recordersFor(spec, catalog);
  const unable = new Set<Language>();
  try {
    const { child, finish } = await unlessAborted(
      signal,
      start(spec, languages, { ...options, resources, run, unable, roots: [...new Set([workspace, cwd])] }),
    );
    processes.watch(child.pid, resources.signal);
    Object.assign(run, await unlessAborted(signal, runToEnd(child, spec.request.stdin, options)));
    await unlessAborted(signal, finish());
  } finally {
    await resources.release();
  }
  const syntaxOf = (name: string): object =>
    languages.find(({ manifest }) => manifest.language === name)?.manifest ?? {};
  return finishRecording(
    folder,
    run,
    (path, language) => tryReadLines(path, syntaxOf(language)),
    whyEmpty(languages, unable, processes),
  );
}

/** A program's child processes may be of any language. */
function recordersFor(spec: LaunchSpec | CommandSpec, catalog: Catalog): Language[] {
  const others = spec.mode === 'launch' ? catalog.usable.filter(({ name }) => name !== spec.language.name) : [];
  const all = [...languagesOf(spec), ...others.map((each) => catalog.configure(each))];
  const [first] = all;
  if (first && !first.manifest.records && (spec.mode === 'launch' || all.length === 1)) {
    throw new DebugError('unsupported', `The ${first.manifest.language} plugin cannot record`, 'Use start_debugging.');
  }
  return all.filter(({ manifest }) => manifest.records);
}

async function start(
  spec: LaunchSpec | CommandSpec,
  languages: Language[],
  options: RecordOptions & { resources: Resources; run: RunFacts; roots: string[]; unable: Set<Language> },
): Promise<{ child: Child; finish: () => Promise<unknown> }> {
  const { resources, run, roots, folder, progress, redactor } = options;
  const warn = (reason: string): void => void run.notices.push({ reason });
  const hooksOf = (language: Language): Hooks => new Hooks(language, resources, ({ message }) => warn(message), warn);
  const contextOf = (language: Language): Context => createContext(resources, { ...language, progress, warn });
  const { cwd } = spec.request;
  const [include, exclude] = [options.include, options.exclude].map((globs) =>
    globs.map((glob) => patternOf(glob, cwd)),
  ) as [string[], string[]];
  const scope = { roots, include, exclude };
  const plain: PlainCommand =
    spec.mode === 'command'
      ? { argv: spec.request.argv }
      : await hooksOf(spec.language).plainCommand({ ...spec.target, ...spec.request, scope }, contextOf(spec.language));
  const env = mergeEnvironments(spec.request.env, plain.env);
  redactor.learnLaunch({ env, args: plain.argv });
  const request: RecordRequest = {
    cwd,
    env,
    ...scope,
    folder,
    maxBytes: MAX_FILE_BYTES,
    deadline: Date.now() + options.timeout,
    watch: options.watch,
  };
  const hookOf = (language: Language): Promise<EnvironmentHook> =>
    hooksOf(language)
      .prepareRecorder(request, contextOf(language))
      .catch((error: unknown) => {
        // One plugin's fault must not end a command that may not even need it.
        if (isDebugError(error, 'engine_lost')) throw error;
        if (!isDebugError(error, 'unsupported'))
          warn(`No ${language.manifest.language} process was recorded. ${messageOf(error)}`);
        else if (language === spec.language || languages.length === 1) throw error;
        else options.unable.add(language);
        return {};
      });
  const hooked = await withHooks(env, await Promise.all(languages.map(hookOf)), contextOf(COMMAND));
  const [command = '', ...args] = plain.argv;
  progress('Recording');
  const finishIn = (language: Language): Promise<void> =>
    hooksOf(language)
      .finishRecorder(request, contextOf(language))
      .catch((error: unknown) => warn(`The ${language.manifest.language} recording is not whole. ${messageOf(error)}`));
  const child = await resources.spawn(command, args, { cwd: plain.cwd ?? cwd, env: hooked });
  return { child, finish: () => Promise.all(languages.map(finishIn)) };
}

async function runToEnd(child: Child, stdin: string | undefined, options: RecordOptions): Promise<Partial<RunFacts>> {
  const { timeout, folder, redactor } = options;
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  child.stdin.end(stdin);
  const exit = await within<Exit | undefined>(timeout, child.exited, () => undefined);
  if (!exit) {
    wake(child.pid, folder);
    await Promise.race([child.exited, setTimeout(WAKE_MS)]);
    child.kill();
    await child.exited;
  }
  options.progress('Reading the recording');
  return { ...(exit ?? { timedOutAfter: timeout }), output: redactor.output([withoutColours(output)]).join('') };
}

/** Only the command's own processes get a signal, since the id of one that has ended may be another's by now. */
function wake(root: number, folder: string): void {
  const own = new Set([root]);
  const table = processTable();
  for (const pid of own) for (const child of table.childrenOf(pid)) own.add(child);
  for (const { pid, signal } of wakeSignalsIn(folder)) {
    try {
      if (own.delete(pid)) process.kill(pid, signal);
    } catch {
      // It has just ended.
    }
  }
}

function whyEmpty(languages: Language[], unable: Set<Language>, processes: ProcessList): NoticeFacts {
  const ran = processes.groups.slice(0, 6).map(({ name }) => name);
  const names = (some: Language[]): string => some.map(({ manifest }) => manifest.language).join(', ');
  const able = names(languages.filter((each) => !unable.has(each))) || 'no language';
  const notHere = unable.size > 0 ? `. On this system it does not cover ${names([...unable])}` : '';
  return {
    reason: `None of your code was recorded${ran.length > 0 ? ` (seen: ${ran.join(', ')})` : ''}. Recording covers ${able}, under the workspace or \`cwd\`${notHere}`,
    advice: 'Give `include` for code that is installed as a dependency, or use start_debugging.',
  };
}
