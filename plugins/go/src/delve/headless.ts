import type { Readable } from 'node:stream';
import { DebugError, whileAlive, type Child, type Context, type SpawnOptions } from 'debugmcp-plugin-api';
import { Delve } from './client.ts';
import { refusalIn } from './versions.ts';

const BANNER = /^API server listening at: .*:(\d+)\r?\n/m;

/** Starts Delve and waits until it holds its program. That program shares Delve's stdin, stdout and stderr. */
export async function startHeadless(
  dlv: string,
  [verb, ...args]: [verb: string, ...args: string[]],
  options: SpawnOptions,
  context: Context,
): Promise<{ delve: Delve; child: Child }> {
  const child = await context.spawn(dlv, [verb, '--headless', '--listen=127.0.0.1:0', ...args], options);
  const port = await whileAlive(child, portFrom(child.stdout)).catch((error: unknown) => {
    throw refusalIn(child.lastWords()) ?? error;
  });
  try {
    return { delve: await connectTo({ host: '127.0.0.1', port }, context), child };
  } catch {
    // Delve listens before it opens the program, and ends if it cannot. The host adds its last output.
    await child.exited;
    throw refusalIn(child.lastWords()) ?? new DebugError('engine_error', 'Delve could not open the program.');
  }
}

export async function connectTo(address: { host: string; port: number }, context: Context): Promise<Delve> {
  const delve = new Delve(await context.connect(address));
  await delve.call('SetApiVersion', { APIVersion: 2 });
  return delve;
}

/** The program has not begun, so all up to the banner is Delve's. */
function portFrom(stdout: Readable): Promise<number> {
  return new Promise((resolve) => {
    let printed = '';
    const listen = (chunk: Buffer): void => {
      const port = BANNER.exec((printed += chunk.toString()))?.[1];
      if (!port) return;
      stdout.off('data', listen);
      resolve(Number(port));
    };
    stdout.on('data', listen);
  });
}
