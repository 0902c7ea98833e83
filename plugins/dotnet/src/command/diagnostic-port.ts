// A runtime that finds DOTNET_DiagnosticPorts connects to that socket as it starts, and waits to be resumed.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { DebugError, type Context } from 'debugmcp-plugin-api';

export interface PausedRuntime {
  pid: number;
  resume: () => void;
  /** Called whenever a connection of this runtime closes, as its last one does when the process ends. */
  onClose?: () => void;
}

const GREETING = { size: 34, cookie: 8, pid: 24 };
/** The protocol's name, then the message's size and the ResumeRuntime command. */
const RESUME = Buffer.concat([Buffer.from('DOTNET_IPC_V1\0'), Buffer.from([20, 0, 4, 1, 0, 0])]);

/** Listens in the run's private folder, and returns the socket's path. */
export async function openDiagnosticPort(
  context: Context,
  onRuntime: (runtime: PausedRuntime) => void,
): Promise<string> {
  const path = join(await context.tempDir(), 'dotnet');
  if (/[,;]/.test(path)) {
    const advice = 'Set TMPDIR to a path without a comma or a semicolon.';
    throw new DebugError('launch_failed', `DOTNET_DiagnosticPorts cannot name ${path}`, advice);
  }
  const runtimes = new Map<string, PausedRuntime>();
  const greet = (socket: Socket, greeting: Buffer): void => {
    const cookie = greeting.toString('hex', GREETING.cookie, GREETING.pid);
    // After each command the runtime connects anew, and that connection stays idle.
    const known = runtimes.get(cookie);
    const runtime = known ?? { pid: greeting.readUInt32LE(GREETING.pid), resume: () => void socket.write(RESUME) };
    runtimes.set(cookie, runtime);
    socket.once('close', () => runtime.onClose?.());
    if (!known) onRuntime(runtime);
  };
  const server = createServer((socket) => {
    let received = Buffer.alloc(0);
    const onData = (chunk: Buffer): void => {
      received = Buffer.concat([received, chunk]);
      if (received.length >= GREETING.size) greet(socket.off('data', onData), received);
    };
    socket.on('data', onData).on('error', () => {});
    socket.unref();
  });
  await once(server.listen({ path, signal: context.signal }), 'listening', { signal: context.signal });
  return path;
}
