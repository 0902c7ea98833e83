import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { HAS_PROC } from './process-table.ts';

const POLL_MS = 25;
const LISTEN_STATE = '0A';

/** The system has no event for it, so this polls. */
export async function untilListening(port: number, signal: AbortSignal): Promise<void> {
  while (!(await isListening(port))) await setTimeout(POLL_MS, undefined, { signal });
}

/** Linux lists its sockets, so there the program sees no connection of ours. */
export async function isListening(port: number): Promise<boolean> {
  if (!HAS_PROC) return accepts(port);
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'latin1').catch(() => '')),
  );
  const row = new RegExp(`^ *\\d+: \\w+:${port.toString(16).padStart(4, '0')} \\S+ ${LISTEN_STATE} `, 'im');
  return tables.some((table) => row.test(table));
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: 'localhost', port }, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}
