// `debugmcp record`, `query` and `origin`: the recording tools with no MCP client.
import { rmSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from 'debugmcp-plugin-api';
import { brief } from '../../common/text.ts';
import { loadConfig } from '../../config/config.ts';
import type { Flags } from '../../config/overrides.ts';
import { View } from '../../recording/answers/view.ts';
import { findOrigin, queryRecording, recordRun } from '../../tools/recording.ts';
import type { Tool } from '../../tools/tool.ts';
import { Toolbox } from '../../tools/toolbox.ts';
import { nameProgram } from '../name-program.ts';
import { ownRequest, prepareProcess, statusOf, untilSignalled } from '../process.ts';
import { fenced, inert, oneLine, paint } from '../terminal.ts';
import { lastRecordingFolder, newRecordingFolder } from './cache.ts';
import { renderPage } from './page.ts';
import { querySections, runSections, type RunReply, type Section } from './sections.ts';

export interface RecordFlags {
  format?: string;
  html?: string;
  include?: string[];
  exclude?: string[];
  timeout?: string;
  test?: string;
  language?: string;
  stdin?: boolean;
  function?: string;
  call?: string;
  at?: string;
  variable?: string;
  rerun?: boolean;
  contains?: string;
  start?: string;
  count?: string;
}

type Printer = (reply: object, sections: Section[]) => string;

/** As the `timeout` command has it. */
const TIMED_OUT = 124;
const PRINTERS: Record<string, Printer> = {
  text: (_, sections) =>
    sections
      .map(({ title, lines }) => [paint('bold', title), ...lines.map((line) => `  ${oneLine(line)}`)].join('\n'))
      .join('\n\n'),
  markdown: (_, sections) =>
    sections.map(({ title, lines }) => `## ${title}\n\n${fenced(lines.map(oneLine).join('\n'))}`).join('\n\n'),
  json: (reply) => JSON.stringify(reply),
};

/** Prints the explanation, and exits as the command did. */
export async function record(first: string, rest: string[], flags: Flags & RecordFlags): Promise<void> {
  const { test, language, include, exclude } = flags;
  const print = printerFor(flags);
  const seconds = Number(flags.timeout ?? 60);
  if (!(seconds > 0 && seconds <= 600)) throw new Error('--timeout must be a number of seconds, at most 600.');
  const program = test ? { scriptPath: first, args: rest } : await nameProgram(first, rest);
  const stdin = flags.stdin ? await text(process.stdin) : undefined;
  const args = {
    ...program,
    cwd: process.cwd(),
    test,
    language,
    stdin,
    include,
    exclude,
    timeout: Math.ceil(seconds * 1000),
  };

  await withToolbox(flags, async (toolbox) => {
    const folder = await newRecordingFolder();
    if (folder) toolbox.recordings.keepIn(folder);
    const reply = await call(toolbox, recordRun, args).catch((error: unknown) => {
      // It would stand in for the last good one.
      if (folder) rmSync(folder, { recursive: true, force: true });
      throw error;
    });
    console.log(print(reply, runSections(reply)));
    const { exitCode, signal, timedOut } = reply;
    process.exitCode = timedOut ? TIMED_OUT : signal ? statusOf(signal) : exitCode;
    if (flags.html) await writePage(flags.html, reply, toolbox);
  });
}

export function query(flags: Flags & RecordFlags): Promise<void> {
  const { call: callId, variable, test, contains, start, count } = flags;
  return ask(
    queryRecording,
    { function: flags.function, callId, ...placeOf(flags.at), variable, test, contains, start, count },
    flags,
  );
}

export function origin(value: string | undefined, flags: Flags & RecordFlags): Promise<void> {
  const { variable, call: callId, rerun = false } = flags;
  return ask(findOrigin, { value, variable, callId, line: placeOf(flags.at).line, rerun }, flags);
}

async function ask(
  tool: typeof queryRecording | typeof findOrigin,
  args: object,
  flags: Flags & RecordFlags,
): Promise<void> {
  const print = printerFor(flags);
  await withToolbox(flags, async (toolbox) => {
    const { recording } = await toolbox.recordings.get(await toolbox.recordings.open(lastRecordingFolder()));
    // The process that learnt the run's secrets has ended.
    const { command, args: own = [] } = recording.run.launch as { command?: string; args?: string[] };
    toolbox.sessions.redactor.learnLaunch({ env: process.env, args: command ? [command] : own });
    const reply = await call(toolbox, tool, args);
    console.log(print(reply, querySections(reply)));
  });
}

async function writePage(file: string, reply: RunReply, toolbox: Toolbox): Promise<void> {
  const { recording } = await toolbox.recordings.get(reply.recordingId);
  if (recording.callCount === 0) return console.error('debugmcp: nothing was recorded, so no page was written.');
  const { redactor } = toolbox.sessions;
  const onlyNames = (await toolbox.settings()).policy.variableAccess === 'explicit' ? [] : undefined;
  const page = renderPage(reply, new View(recording, { redactor, onlyNames }), redactor);
  try {
    writeFileSync(file, page, { mode: 0o600 });
  } catch (error) {
    throw new Error(`The page could not be written (${messageOf(error)}). Give --html another path.`, { cause: error });
  }
}

async function withToolbox(flags: Flags, use: (toolbox: Toolbox) => Promise<void>): Promise<void> {
  const config = await loadConfig({ ...flags, mode: 'full' });
  prepareProcess(config);
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => {});
  const toolbox = new Toolbox(flags, config);
  const interrupted = untilSignalled().then((signal) => void (process.exitCode = statusOf(signal)));
  await Promise.race([use(toolbox), interrupted]).finally(() => toolbox.close());
}

/** In a terminal, one line says what is going on and for how long. */
async function call<Reply extends object>(toolbox: Toolbox, tool: Tool<Reply>, args: object): Promise<Reply> {
  const began = Date.now();
  let doing = 'Working';
  const show = (line: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${line}`);
  const tick = (): unknown => show(`… ${oneLine(doing)} (${Math.round((Date.now() - began) / 1000)} s)`);
  const timer = setInterval(tick, 1000);
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== undefined));
  // The person at the terminal typed whatever would need approval.
  const request = ownRequest('once', (message) => {
    doing = message;
    tick();
  });
  const reply = await toolbox.call(tool, given, request);
  clearInterval(timer);
  show('');
  if (!reply.success) throw new Error(inert(reply.error));
  return reply;
}

function printerFor({ format = 'text' }: RecordFlags): Printer {
  const printer = Object.hasOwn(PRINTERS, format) ? PRINTERS[format] : undefined;
  if (printer) return printer;
  throw new Error(`--format ${brief(format)} is not known. Give one of: ${Object.keys(PRINTERS).join(', ')}.`);
}

/** `FILE:LINE`, `FILE` or `LINE`. */
function placeOf(at = ''): { file?: string; line?: number } {
  const [, file, line] = /^(.*?)(?:(?:^|:)(\d+))?$/s.exec(at) ?? [];
  return { file: file || undefined, line: line ? Number(line) : undefined };
}
