import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { compileC, messageOf, type Context } from 'debugmcp-plugin-api';

/** A process that has just started or forked, and waits for the answer. A static one does not wait. */
export interface Question {
  kind: 'start' | 'fork' | 'static';
  pid: number;
  /** Empty for a fork. */
  executable: string;
}

/** An empty one lets the process ask the next plugin, and run on. */
export interface Answer {
  /** Its forks will ask too. */
  isDebugged?: boolean;
  /** Its stdout holds nothing back, so that a prompt shows. */
  isUnbuffered?: boolean;
  /** It takes the hook out of its environment. */
  hidesHook?: boolean;
  /** It becomes this program, with its own arguments and these variables added. */
  restart?: { executable: string; env: Record<string, string> };
  /** It loads this library, and calls its `debugmcp_start` with these texts, one after another. */
  load?: { library: string; args: string[] };
}

export interface Hook {
  library: string;
  /** The variable that leads the library to this server. */
  variables: Record<string, string>;
}

/** Answers processes until the run ends. Nothing where the library cannot be built. */
export async function serveHook(
  name: string,
  answer: (question: Question) => Promise<Answer>,
  context: Context,
): Promise<Hook | undefined> {
  const library = await buildLibrary(context).catch((error: unknown) =>
    context.log(`The hook for native processes did not build: ${messageOf(error)}`),
  );
  if (!library) return undefined;
  const serve = async (socket: Socket): Promise<void> => {
    const request = await buffer(socket.iterator({ destroyOnReturn: false }));
    const [kind, pid, executable = ''] = request.toString().split('\0');
    if (kind !== 'start' && kind !== 'fork' && kind !== 'static') throw new Error('not the hook');
    socket.end(encode(await answer({ kind, pid: Number(pid), executable })));
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    serve(socket).catch(() => socket.destroy());
  });
  const path = join(await context.tempDir(), `${name}.sock`);
  await once(server.listen({ path, signal: context.signal }), 'listening');
  return { library, variables: { [`DEBUGMCP_NATIVE_${name.toUpperCase()}`]: path } };
}

function encode({ isDebugged, isUnbuffered, hidesHook, restart, load }: Answer): string {
  if (load) return ['l', load.library, ...load.args].join('\0');
  if (!restart) return [isDebugged && 'd', isUnbuffered && 'u', hidesHook && 'h'].filter(Boolean).join('');
  return ['r', restart.executable, ...Object.entries(restart.env).map((pair) => pair.join('='))].join('\0');
}

async function buildLibrary(context: Context): Promise<string | undefined> {
  // Imported late, so that tests can load this library from its source, where nothing reads .c files.
  const { default: text } = await import('./hook.c');
  return compileC({ name: 'hook', text, flags: ['-pthread', '-ldl'] }, context);
}
