import type { IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { peerOf, type Peer } from '../../common/peer.ts';
import { isSameSecret } from '../../common/secret.ts';

export interface Authentication {
  token: string;
  /** Whether a caller needs no token when the system shows it to be the server's own user. */
  exemptsSameUser: boolean;
}

const peers = new WeakMap<Socket, Promise<Peer>>();

/** A request that is turned away, with its HTTP status. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}

/** The name in `name`, `name:port` or `[::1]:port`, as browsers spell it. Nothing, for anything else. */
export function hostNameOf(authority: string): string | undefined {
  const bracketed = isIP(authority) === 6 ? `[${authority}]` : authority;
  const isPlain = /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i.test(bracketed);
  return isPlain && URL.canParse(`http://${bracketed}`) ? new URL(`http://${bracketed}`).hostname : undefined;
}

/** A web page can make a browser call us, under a name that its author points at this machine. */
export function requireAllowedHost({ headers: { host = '', origin } }: IncomingMessage, allowedHosts: string[]): void {
  const claims = { Host: host, ...(origin !== undefined && { Origin: origin.replace(/^https?:\/\//i, '') }) };
  for (const [header, authority] of Object.entries(claims)) {
    const name = header === 'Origin' && authority === origin ? undefined : hostNameOf(authority);
    if (name && (isLoopback(name) || allowedHosts.includes(name))) continue;
    const cause = `The ${header} ${JSON.stringify(authority.slice(0, 100))} is neither loopback nor allowed`;
    throw new HttpError(403, `${cause}. If it is yours, start the server with --allowed-host NAME.`);
  }
}

export async function authenticate(
  { headers, socket }: IncomingMessage,
  { token, exemptsSameUser }: Authentication,
): Promise<void> {
  if (isSameSecret(/^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1], token)) return;
  const advice = "Send the server's token as `Authorization: Bearer TOKEN`.";
  if (!exemptsSameUser) throw new HttpError(401, advice);

  if (!peers.has(socket)) peers.set(socket, peerOf(socket));
  if ((await peers.get(socket)) === 'same user') return;
  const cause = "The system does not show this caller to be the server's own user.";
  throw new HttpError(401, `${cause} ${advice} The server says where it is when it starts.`);
}
