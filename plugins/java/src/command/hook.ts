import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { compileC, messageOf, type Context, type Environment, type EnvironmentHook } from 'debugmcp-plugin-api';
import { RUNTIME } from '../launch/project.ts';
import { installShim } from './shim.ts';

/** A `java` that waits to be told how to start. */
export interface Launcher {
  pid: number;
  executable: string;
  cwd: string;
  /** With `@files` and JDK_JAVA_OPTIONS expanded, and without the program's own name. */
  args: string[];
  env: Environment;
}

export interface LauncherChanges {
  /** Goes before the other arguments. */
  add?: string[];
  remove?: string[];
  /** The launcher starts again with these variables changed, or taken out if they have no value. */
  restartWith?: Environment;
}

/** Has each `java` under a command ask how to start. A shim reaches fewer of them than the library does. */
export async function hookLaunchers(
  env: Environment,
  context: Context,
  answer: (launcher: Launcher, usesShim: boolean) => Promise<LauncherChanges>,
): Promise<EnvironmentHook> {
  const library = await hookLibrary(context);
  const prepend = library ? [{ name: 'LD_PRELOAD', value: library, separator: ':' }] : await installShim(env, context);
  if (!prepend) return {};
  const socket = await serveLaunchers((launcher) => answer(launcher, !library), context);
  return { set: { DEBUGMCP_JAVA_SOCKET: socket }, prepend };
}

/** Undoes every plugin's hook. Each has our name in its variable, or in the path that it holds. */
export function withoutHooks(env: Environment, plain: Environment): Environment {
  const hooked = Object.keys(env).filter((name) => /debugmcp/i.test(`${name}=${env[name]}`));
  // The launcher has put these options among its arguments already.
  return { ...Object.fromEntries(hooked.map((name) => [name, plain[name]])), JDK_JAVA_OPTIONS: undefined };
}

/** The library that makes each `java` ask first. Nothing where it cannot be built. */
async function hookLibrary(context: Context): Promise<string | undefined> {
  const text = await readFile(join(RUNTIME, 'launcher-hook.c'), 'utf8');
  return compileC({ name: 'hook', text, flags: ['-ldl'] }, context).catch((error: unknown) => {
    context.log(messageOf(error));
    return undefined;
  });
}

/** Answers launchers until the run ends. Returns the socket's path. */
async function serveLaunchers(
  answer: (launcher: Launcher) => Promise<LauncherChanges>,
  context: Context,
): Promise<string> {
  const path = join(await context.tempDir(), 'java.sock');
  const serve = async (socket: Socket): Promise<void> => {
    const chunks: Buffer[] = [];
    await once(
      socket.on('data', (chunk: Buffer) => chunks.push(chunk)),
      'end',
    );
    const request = Buffer.concat(chunks);
    socket.end(encodeReply(request, await answer(decodeRequest(request))));
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    serve(socket).catch(() => socket.destroy());
  });
  await once(server.listen({ path, signal: context.signal }), 'listening');
  return path;
}

/** Each field ends in a NUL: the process id, the executable, the folder, a count, the arguments, the environment. */
function fieldsOf(request: Buffer, encoding: BufferEncoding): { head: string[]; argv: string[]; variables: string[] } {
  const fields = request.toString(encoding).split('\0').slice(0, -1);
  const end = 4 + Number(fields[3]);
  return { head: fields.slice(0, 3), argv: fields.slice(4, end), variables: fields.slice(end) };
}

export function decodeRequest(request: Buffer): Launcher {
  const { head, argv, variables } = fieldsOf(request, 'utf8');
  const [pid, executable = '', cwd = ''] = head;
  const env = Object.fromEntries(variables.map((entry) => [nameOf(entry), entry.slice(nameOf(entry).length + 1)]));
  return { pid: Number(pid), executable, cwd, args: argv.slice(1), env };
}

/** Two counted lists: the arguments, and the environment for a restart. What is not changed goes back byte for byte. */
export function encodeReply(request: Buffer, { add = [], remove = [], restartWith }: LauncherChanges): Buffer {
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const { argv, variables } = fieldsOf(request, 'latin1');
  const args = [...argv.slice(0, 1), ...add.map(asBytes), ...argv.slice(1).filter((each) => !remove.includes(each))];
  const changed = Object.entries(restartWith ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : asBytes(`${name}=${value}`),
  );
  const env = restartWith
    ? [...variables.filter((entry) => !Object.hasOwn(restartWith, nameOf(entry))), ...changed]
    : [];
  return Buffer.from([args.length, ...args, env.length, ...env, ''].join('\0'), 'latin1');
}

function nameOf(entry: string): string {
  return entry.split('=', 1).join('');
}
