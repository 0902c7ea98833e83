import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { listsListener } from 'debugmcp-plugin-api';

const POLL_MS = 25;

/** The system has no event for it, so this polls. */
export async function untilListening(port: number, signal: AbortSignal): Promise<void> {
  while (!(await isListening(port))) await setTimeout(POLL_MS, undefined, { signal });
}

/** Linux lists its sockets, so there the program sees no connection of ours. */
export async function isListening(port: number): Promise<boolean> {
  return (await listsListener(port)) ?? accepts(port);
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: 'localhost', port }, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}
