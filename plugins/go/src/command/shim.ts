// The host's side of runtime/go.mjs, which stands in for the gate where there is no C compiler.
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf, type Context, type Environment } from 'debugmcp-plugin-api';
import { runtimePath, type Arrival } from './gate.ts';

/** Gives a folder for the front of PATH, whose `go` waits for `onArrival`. Nothing if there is no Go. */
export async function openShim(
  env: Environment,
  context: Context,
  onArrival: (arrival: Arrival) => Promise<void>,
): Promise<string | undefined> {
  const [go] = process.platform === 'win32' ? [] : await context.which('go', env);
  if (!go) return undefined;
  const folder = join(await context.tempDir(), 'go-shim');
  const address = join(folder, 'socket');
  const words = [process.execPath, runtimePath('go.mjs'), address, go].map(
    (word) => `'${word.replaceAll("'", "'\\''")}'`,
  );
  await mkdir(folder);
  await writeFile(join(folder, 'go'), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o700 });
  const serve = async (socket: Socket): Promise<void> => {
    const [line] = (await once(createInterface(socket), 'line', { signal: context.signal })) as [string];
    const release: Arrival['release'] = (changes = {}) => {
      if (socket.writable) socket.end(JSON.stringify(changes));
    };
    await onArrival({ ...(JSON.parse(line) as Arrival), release });
  };
  const server = createServer((socket) => {
    void serve(socket.on('error', () => {}))
      .catch((error: unknown) => context.log(`A Go process was let go: ${messageOf(error)}`))
      .finally(() => socket.end());
  });
  await once(server.listen({ path: address, signal: context.signal }), 'listening', { signal: context.signal });
  return folder;
}
