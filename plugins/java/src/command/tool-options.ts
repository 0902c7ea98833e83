// Windows can neither preload a library nor put a script in the place of java.exe. There, every JVM reads JAVA_TOOL_OPTIONS.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { DebugError, type CommandRequest, type EnvironmentHook } from 'debugmcp-plugin-api';
import { filesUnder, isJavaFile } from '../sources/tree.ts';

const SIGN_OF_JAVA = /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$|\.(java|jar)$/;

/** The JVM prints that variable, and cannot be asked first. So a command that has nothing to do with Java is left alone. */
export async function requireSignOfJava({ roots }: CommandRequest, isWanted: boolean): Promise<void> {
  const hasSign = async (root: string): Promise<boolean> =>
    readdirSync(root).some((name) => SIGN_OF_JAVA.test(name)) ||
    (await filesUnder([join(root, 'src')], isJavaFile)).length > 0;
  if (isWanted || (await Promise.all(roots.map(hasSign))).includes(true)) return;
  const cause = 'On Windows, a command reaches Java only in a folder with a build file or Java sources';
  throw new DebugError('unsupported', cause, 'Give that folder as `cwd`.');
}

export function toolOptions(words: string[]): EnvironmentHook {
  const value = words.map((word) => (/[\s']/.test(word) ? `"${word}"` : word)).join(' ');
  return { prepend: [{ name: 'JAVA_TOOL_OPTIONS', value, separator: ' ' }] };
}

/** A loopback port that any number of JVMs dial, until the run ends. */
export async function listenForJvms(onJvm: (socket: Socket) => void, signal: AbortSignal): Promise<number> {
  const server = createServer({ noDelay: true }, (socket) =>
    onJvm(
      addAbortSignal(
        signal,
        socket.on('error', () => {}),
      ),
    ),
  );
  await once(server.listen({ port: 0, host: '127.0.0.1', signal }), 'listening', { signal });
  return (server.address() as AddressInfo).port;
}
