import { readFile } from 'node:fs/promises';
import { isIPv4, SocketAddress, type Socket } from 'node:net';
import { endianness } from 'node:os';

/**
 * Who holds the other end of a TCP connection. A `stranger` is another user, another machine, or an end that is closing.
 * It is `unknown` where the system does not say, as anywhere but on Linux.
 */
export type Peer = 'same user' | 'root' | 'stranger' | 'unknown';

export type Endpoints = Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>;

const ESTABLISHED = '01';
/** The table is read a page at a time, so a row can be missed while other sockets come and go. */
const READS = 3;

/** For a connection that a server of this process has accepted, and while that server listens. */
export async function peerOf({ localAddress, localPort, remoteAddress, remotePort }: Endpoints): Promise<Peer> {
  const self = process.geteuid?.();
  if (process.platform !== 'linux' || self === undefined) return 'unknown';
  // A user namespace shows every user outside it under this one id.
  if (self === (Number(await readOrEmpty('/proc/sys/kernel/overflowuid')) || 65_534)) return 'unknown';
  if (!localPort || !remotePort) return 'stranger';

  let listsOurServer = false;
  for (let read = 0; read < READS; read++) {
    for (const file of ['/proc/net/tcp', '/proc/net/tcp6']) {
      const table = await readOrEmpty(file);
      const owner = ownerOfPeer(table, { localAddress, localPort, remoteAddress, remotePort });
      if (owner !== undefined) return owner === self ? 'same user' : owner === 0 ? 'root' : 'stranger';
      listsOurServer ||= table.includes(`${hexPort(localPort)} `);
    }
  }
  return listsOurServer ? 'stranger' : 'unknown';
}

/**
 * The user id in the row of a /proc/net/tcp table whose ends are ours, swapped. Only an established row counts, as
 * Linux lists a closed socket as root's.
 */
export function ownerOfPeer(table: string, ours: Endpoints): number | undefined {
  const { localAddress = '', localPort = 0, remoteAddress = '', remotePort = 0 } = ours;
  for (const row of table.split('\n').filter((line) => line.includes(hexPort(remotePort)))) {
    const [, local = '', remote = '', state, , , , uid] = row.trim().split(/ +/);
    const isPeer = isAt(local, remoteAddress, remotePort) && isAt(remote, localAddress, localPort);
    if (isPeer && state === ESTABLISHED) return Number(uid);
  }
  return undefined;
}

/** The table gives an address as 32-bit words in the machine's byte order. */
function isAt(field: string, address: string, port: number): boolean {
  if (!address || !field.endsWith(hexPort(port))) return false;
  const bytes = Buffer.from(field.slice(0, field.indexOf(':')), 'hex');
  if (endianness() === 'LE') bytes.swap32();
  const listed = bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return asIPv6(listed) === asIPv6(address);
}

/** One end may be an IPv6 socket while the other is an IPv4 one. */
function asIPv6(address: string): string {
  return new SocketAddress({ address: isIPv4(address) ? `::ffff:${address}` : address, family: 'ipv6' }).address;
}

function hexPort(port: number): string {
  return `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
}

function readOrEmpty(file: string): Promise<string> {
  return readFile(file, 'latin1').catch(() => '');
}
