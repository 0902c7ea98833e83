import { DebugError, type Context } from 'debugmcp-plugin-api';

const canonical = (name: string): string => name.toLowerCase().replace(/^(localhost|::1)$/, '127.0.0.1');

/** A process id, like a socket's path, counts as 127.0.0.1. */
export function requireListed(host: string, allowed: string[] | undefined): void {
  if (!allowed || allowed.map(canonical).includes(canonical(host))) return;
  const listed = allowed.join(', ') || 'no host';
  throw new DebugError(
    'denied',
    `The config's \`attachHosts\` allows ${listed}, not ${host}`,
    'Ask the user to add it.',
  );
}

/** A plugin's options may name a host of their own. Its engine may listen on this machine. */
export function onlyListed(network: Pick<Context, 'connect'>, allowed: string[]): Context['connect'] {
  return async (address) => {
    const host = 'host' in address ? address.host : undefined;
    if (host && canonical(host) !== '127.0.0.1') requireListed(host, allowed);
    return network.connect(address);
  };
}
