import { writeFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf, type Context } from 'debugmcp-plugin-api';
import type { Scope } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Options } from '../options.ts';
import { findDelve } from '../toolchain.ts';

interface ConsoleTarget {
  delve: Delve;
  scope?: Scope;
  dlv?: string;
}

/** The methods that leave the program, and what the session knows of it, as they are. */
const ALLOWED_METHODS =
  /\.(List\w+|Get\w+|Find\w+|Eval|Set|State|Stacktrace|Ancestors|Disassemble|ExamineMemory|TypeInfo|BuildID|ProcessPid|LastModified|Recorded|AttachedToExistingProcess|FollowExecEnabled|IsMulticlient|SetApiVersion|Dump\w+)$/;
const REFUSAL = "the console only inspects the program; move it and set breakpoints with debugmcp's own tools";
const TIMEOUT_MS = 25_000;

/**
 * Delve's console is a client of its own, `dlv connect`. It runs one command here, through our connection,
 * since a headless Delve may accept only one.
 */
export async function runInConsole(command: string, target: ConsoleTarget, context: Context<Options>): Promise<string> {
  if (/[\r\n]/.test(command)) throw new Error('Give one command, on one line');
  const dlv = target.dlv ?? (await findDelve({ env: process.env }, context)).path;
  const folder = await context.tempDir();
  const script = join(folder, 'command');
  const prefix = target.scope ? `goroutine ${target.scope.GoroutineID} frame ${target.scope.Frame} ` : '';
  await writeFile(script, `${prefix}${command}\nexit\n`);

  const { port, connection } = await context.listen();
  void connection.then((socket) => relay(socket, target.delve));
  const args = ['connect', `127.0.0.1:${port}`, '--allow-non-terminal-interactive', '--init', script];
  // The console would write its history among the user's own.
  const env = { ...process.env, XDG_CONFIG_HOME: folder, TERM: 'dumb' };
  const { stdout, stderr } = await context.run(dlv, args, { env, timeout: TIMEOUT_MS });
  const output = stdout.replace(/^Type 'help' for list of commands\.\r?\n/, '');
  const [, failure] = output.split(`${script}:1: `);
  if (failure ?? stderr) throw new Error(failure ?? stderr);
  return output;
}

function relay(socket: Socket, delve: Delve): void {
  const lines = createInterface({ input: socket }).on('error', () => {});
  lines.on('line', (line) => {
    const { id, method, params } = JSON.parse(line) as { id: number; method: string; params: unknown[] };
    void answer(method, params[0], delve)
      .then(
        (result) => ({ id, result, error: null }),
        (error: unknown) => ({ id, result: null, error: messageOf(error) }),
      )
      .then((response) => socket.write(JSON.stringify(response).replace(/([{,]"(?:addr|base|pc)":)"(\d+)"/g, '$1$2')));
  });
}

async function answer(method: string, argument: unknown, delve: Delve): Promise<unknown> {
  // As it leaves, the console asks whether to end the program, or just ends it.
  if (method.endsWith('.IsMulticlient')) return { IsMulticlient: false };
  if (method.endsWith('.AttachedToExistingProcess')) return { Answer: false };
  if (method.endsWith('.Detach')) return {};
  if (!ALLOWED_METHODS.test(method) || method.endsWith('.GetEvents')) throw new Error(REFUSAL);
  return delve.send(method, argument);
}
