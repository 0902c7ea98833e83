import { Writable } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { notePrint } from '../plugins/containment.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { followRoots } from './roots.ts';
import { createServer } from './server.ts';

/** Serves one client on stdin and stdout. Resolves when that client has gone. */
export async function serveStdio(toolbox: Toolbox, protocolOut: Writable): Promise<void> {
  const server = createServer(toolbox);
  followRoots(server, toolbox);
  const gone = new Promise<void>((resolve) => {
    process.stdin.on('end', resolve).on('error', () => resolve());
    process.stdout.on('error', () => resolve());
    server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport(process.stdin, protocolOut));
  await gone;
}

/** Returns the only way to the real stdout. What anything else prints there, such as a plugin, goes to stderr. */
export function reserveStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (...args: unknown[]): boolean => {
    notePrint();
    return process.stderr.write(...(args as [string]));
  };
  // A client that does not read stderr may close it.
  process.stderr.on('error', () => {});
  return new Writable({ write: (chunk: Buffer, _encoding, done) => write(chunk, () => done()) }).setMaxListeners(0);
}
