import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join, sep } from 'node:path';
import type { CatchRequest, Context, EnvironmentHook } from 'debugmcp-plugin-api';
import { inAscii } from '../cdp/ascii.ts';
import { Cdp, ignore } from '../cdp/cdp.ts';
import { planFor } from '../engine/plan.ts';
import {
  BREAKPOINTS_FILE,
  COMMAND_VARIABLE,
  PAUSED_FILE,
  type CommandConfig,
  type Greeting,
  type Skipped,
} from '../injected/command-config.ts';
import { announcementsIn } from '../launch/announcements.ts';
import { requireFlag } from '../launch/injected-files.ts';
import type { Options } from '../options.ts';
import { localFiles } from '../scripts/files.ts';

const REFRESH_MS = 100;

/** Each thread that is about to run the user's code dials a socket in the run's private folder. */
export async function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const { signal } = context;
  const folder = await context.tempDir();
  const config: CommandConfig = {
    folder,
    socket: join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 'node'),
    roots: request.roots.map((root) => join(localFiles.find(root) ?? root, sep)),
  };
  const markPauses = pauseMarker(join(folder, PAUSED_FILE));
  const offer = (cdp: Cdp, { name, pid, entry, threadId, isTest, isUnderTest }: Greeting): void => {
    if (isTest) markPauses(cdp);
    const { plan } = planFor(cdp, {
      justMyCode: request.justMyCode,
      stopOnEntry: request.stopOnEntry,
      asyncStacks: context.options.asyncStacks,
      autoAttachChildren: false,
      isAttached: false,
      isWaiting: true,
      isWorker: threadId > 0,
      hasLauncher: true,
      entry,
      command: { isTest, isUnderTest },
      warn: (message) => context.warn(message),
    });
    request.offer({ name, pid: threadId > 0 ? undefined : pid, plan });
  };
  const server = createServer((socket) => accept(socket, offer, signal));
  await once(server.listen({ path: config.socket, signal }), 'listening');

  shareBreakpointFiles(join(folder, BREAKPOINTS_FILE), request, signal);
  const reportSkipped = async (): Promise<void> => {
    for await (const [skipped] of announcementsIn<Skipped>(folder, signal)) request.skip(skipped);
  };
  reportSkipped().catch(ignore);
  return {
    set: { [COMMAND_VARIABLE]: JSON.stringify(config) },
    prepend: [{ name: 'NODE_OPTIONS', value: requireFlag('command'), separator: ' ' }],
  };
}

function accept(socket: Socket, offer: (cdp: Cdp, greeting: Greeting) => void, signal: AbortSignal): void {
  const cdp = new Cdp({ send: (text) => void socket.write(`${inAscii(text)}\n`), close: () => void socket.destroy() });
  const close = (): void => cdp.close();
  let receive = (line: string): void => {
    receive = (text) => cdp.receive(text);
    offer(cdp, JSON.parse(line) as Greeting);
  };
  // `readline` would also end a line at U+2028, which JSON leaves as it is.
  let rest = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) receive(line);
  });
  socket.on('error', close).on('close', close);
  signal.addEventListener('abort', close);
  cdp.once('closed', () => signal.removeEventListener('abort', close));
}

/** A process reads this file as it starts. To ask the server, it would need a thread. */
function shareBreakpointFiles(file: string, request: CatchRequest, signal: AbortSignal): void {
  let written = '';
  const refresh = (): void => {
    const files = request.breakpointFiles();
    if (written === JSON.stringify(files)) return;
    writeFileSync(`${file}.new`, JSON.stringify(files.map((each) => localFiles.find(each) ?? each)));
    renameSync(`${file}.new`, file);
    written = JSON.stringify(files);
  };
  refresh();
  const timer = setInterval(() => void Promise.resolve().then(refresh).catch(ignore), REFRESH_MS).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
}

/** Keeps a file in being for as long as any of the given processes is paused. */
function pauseMarker(file: string): (cdp: Cdp) => void {
  const paused = new Set<Cdp>();
  const mark = (cdp: Cdp, isPaused: boolean): void => {
    if (isPaused) paused.add(cdp);
    else paused.delete(cdp);
    try {
      if (paused.size > 0) writeFileSync(file, '');
      else rmSync(file, { force: true });
    } catch {
      // The run is over.
    }
  };
  return (cdp) => {
    const onResumed = (): void => mark(cdp, false);
    cdp.on('Debugger.paused', () => mark(cdp, true));
    cdp.on('resuming', onResumed).on('closed', onResumed);
  };
}
