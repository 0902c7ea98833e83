import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { connectDap, decodeText, messageOf, type Context, type Events } from 'debugmcp-plugin-api';
import { planFor } from './plan.ts';

/** A Ruby process that has connected. Until DAP begins, each side sends lines of fields with NUL between them. */
export interface Caller {
  purpose: string;
  pid: number;
  name: string;
  details: string[];
  socket: Socket;
}

/** Listens in the run's private folder, and returns the socket's path. */
export async function serveProcesses(context: Context, onCall: (caller: Caller) => unknown): Promise<string> {
  const path = join(await context.tempDir(), 'ruby');
  const sockets = new Set<Socket>();
  const answer = async (socket: Socket): Promise<void> => {
    const [purpose = '', pid, name = 'ruby', ...details] = await hear(socket);
    await onCall({ purpose, pid: Number(pid), name, details, socket });
  };
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).once('close', () => sockets.delete(socket));
    answer(socket).catch((error: unknown) => {
      context.log(`A Ruby process was let go: ${messageOf(error)}`);
      socket.destroy();
    });
  });
  await once(server.listen({ path, signal: context.signal }), 'listening', { signal: context.signal });
  context.signal.addEventListener('abort', () => sockets.forEach((socket) => socket.destroy()));
  return path;
}

/** The process says no more until it is answered. */
export function hear(socket: Socket): Promise<string[]> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const onClose = (): void => reject(new Error('it ended meanwhile'));
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      if (!chunk.includes('\n')) return;
      socket.off('data', onData).off('close', onClose);
      resolve(decodeText(Buffer.concat(chunks)).slice(0, -1).split('\0'));
    };
    if (socket.destroyed) onClose();
    else socket.on('data', onData).once('close', onClose);
  });
}

export function tell(socket: Socket, fields: string[]): void {
  socket.write(`${fields.filter((field) => !field.includes('\n')).join('\0')}\n`);
}

export function forkOf({ name, pid, socket }: Caller, justMyCode: boolean): Events['child'] {
  const plan = planFor(connectDap(socket, socket), { program: name, justMyCode });
  return { name: `${name} (fork)`, pid, plan, isFork: true };
}
