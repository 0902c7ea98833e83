import { readdir, readFile, readlink } from 'node:fs/promises';
import { procPath, type Context } from 'debugmcp-plugin-api';
import type { Address } from '../cdp/connect.ts';

const NODE = /(^|[\\/"])node(js)?[\d.-]*(\.exe)?( \(deleted\)|".*)?$/im;
const SIGUSR1_BIT = 1n << 9n;
const LISTEN = '0A';

export interface ProcessFacts {
  isNode: boolean;
  /** Its command line and, where that can be read, its NODE_OPTIONS. */
  flags: string;
}

/** Nothing, if it has ended. */
export async function describeProcess(pid: number, context: Context): Promise<ProcessFacts | undefined> {
  const outputOf = async (command: string, ...args: string[]): Promise<string> =>
    (await context.run(command, args)).stdout;
  if (process.platform === 'win32') {
    const row = await outputOf('tasklist', '/fo', 'csv', '/nh', '/fi', `PID eq ${pid}`);
    return row.includes(`"${pid}"`) ? { isNode: NODE.test(row), flags: '' } : undefined;
  }
  if (process.platform !== 'linux') {
    const column = (name: string): Promise<string> => outputOf('ps', '-ww', '-o', `${name}=`, '-p', String(pid));
    const name = (await column('ucomm')).trim();
    return name ? { isNode: NODE.test(name), flags: await column('command') } : undefined;
  }
  const read = (name: string): Promise<string> => readFile(procPath(pid, name), 'utf8').catch(() => '');
  const caught = /^SigCgt:\s*(\w+)/m.exec(await read('status'))?.[1] ?? '0';
  // A process loses this link as it begins to die. Another user's cannot be read.
  const executable = await readlink(procPath(pid, 'exe')).catch(({ code }: NodeJS.ErrnoException) =>
    code === 'ENOENT' || code === 'ESRCH' ? undefined : '',
  );
  if (executable === undefined) return undefined;
  const isNode = NODE.test(executable) && (BigInt(`0x${caught}`) & SIGUSR1_BIT) > 0n;
  const options = (await read('environ')).split('\0').find((pair) => pair.startsWith('NODE_OPTIONS='));
  return { isNode, flags: `${options ?? ''} ${(await read('cmdline')).replaceAll('\0', ' ')}` };
}

/** Where the process listens for TCP, as addresses that reach it from here. */
export async function listeningAddresses(pid: number, context: Context): Promise<Address[]> {
  if (process.platform === 'linux') return fromProc(pid);
  const isWindows = process.platform === 'win32';
  const { stdout } = await (isWindows
    ? context.run('netstat', ['-ano'])
    : context.run('lsof', ['-a', '-p', String(pid), '-iTCP', '-sTCP:LISTEN', '-nP', '-Fn']));
  const line = isWindows
    ? new RegExp(`^\\s*TCP\\s+(\\S+):(\\d+)\\s+\\S+:0\\s+\\S+\\s+${pid}\\s*$`, 'gm')
    : /^n(\S+):(\d+)$/gm;
  return [...stdout.matchAll(line)].map(([, host = '', port]) => ({
    host: /^(\*|0\.0\.0\.0|\[::\])$/.test(host) ? '127.0.0.1' : host.replace(/^\[|\]$/g, ''),
    port: Number(port),
  }));
}

/** The tables are those of our own network namespace: in another, the same port is not the same socket. */
async function fromProc(pid: number): Promise<Address[]> {
  const descriptors = await readdir(procPath(pid, 'fd')).catch(() => []);
  const owned = new Set(
    await Promise.all(descriptors.map((fd) => readlink(procPath(pid, `fd/${fd}`)).catch(() => ''))),
  );
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(procPath('self', `net/${name}`), 'utf8').catch(() => '')),
  );
  return tables
    .flatMap((table) => table.split('\n').map((row) => row.trim().split(/\s+/)))
    .filter((columns) => columns[3] === LISTEN && owned.has(`socket:[${columns[9]}]`))
    .map(([, local = '']) => {
      const [host = '', port = ''] = local.split(':');
      return { host: hostOf(host), port: parseInt(port, 16) };
    });
}

/** The kernel writes each 32 bits of an address in the machine's own order, which is taken to be little-endian. */
function hostOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (bytes.every((byte) => byte === 0)) return bytes.length === 4 ? '127.0.0.1' : '::1';
  return bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
}
