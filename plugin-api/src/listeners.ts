import { readFile } from 'node:fs/promises';
import { procPath } from './proc.ts';

const LISTEN_STATE = '0A';

/** Whether Linux lists a listener on this TCP port, which is asked without connecting. Nothing where it has no such list. */
export async function listsListener(port: number): Promise<boolean | undefined> {
  if (process.platform !== 'linux') return undefined;
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(procPath('self', `net/${name}`), 'latin1').catch(() => '')),
  );
  const row = new RegExp(`^ *\\d+: \\w+:${port.toString(16).padStart(4, '0')} \\S+ ${LISTEN_STATE} `, 'im');
  return tables.some(Boolean) ? tables.some((table) => row.test(table)) : undefined;
}
