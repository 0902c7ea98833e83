import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { DebugError, messageOf, type Context } from 'debugmcp-plugin-api';
import { WebSocket } from 'ws';
import { Cdp } from './cdp.ts';
import { guardWebSocket } from './guard.ts';

export interface Address {
  host: string;
  port: number;
}

/** The inspector refuses any other Host that is not an IP address, whatever name we reach it by. */
const HOST = 'localhost';

export async function connectCdp(context: Context, address: Address, path: string): Promise<Cdp> {
  const socket = await context.connect(address);
  const webSocket = new WebSocket(`ws://${HOST}${path}`, {
    createConnection: () => socket,
    perMessageDeflate: false,
    skipUTF8Validation: true,
    maxPayload: 0,
  });
  await once(webSocket, 'open').catch(notAnInspector);
  const cdp = new Cdp({
    send: (text) => webSocket.send(text),
    close: () => webSocket.terminate(),
    startGuard: () => guardWebSocket(socket),
  });
  webSocket.on('message', (data: Buffer) => cdp.receive(data.toString()));
  webSocket.on('error', () => cdp.close()).on('close', () => cdp.close());
  socket.on('data', () => cdp.acknowledge());
  return cdp;
}

/** Only the path is taken from the answer: behind a tunnel, the target's idea of its own address is wrong. */
export async function findTargetPath(context: Context, address: Address, preferred?: string): Promise<string> {
  const socket = await context.connect(address);
  try {
    const request = get({ host: HOST, path: '/json/list', createConnection: () => socket });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const targets = (await json(response)) as { webSocketDebuggerUrl?: string }[];
    const paths = targets.map(({ webSocketDebuggerUrl = '' }) => new URL(webSocketDebuggerUrl).pathname);
    return paths.find((path) => path === preferred) ?? paths[0] ?? notAnInspector('it lists no target');
  } catch (error) {
    return notAnInspector(error);
  } finally {
    socket.destroy();
  }
}

function notAnInspector(error: unknown): never {
  throw new DebugError(
    'engine_error',
    `What answers there is not a Node inspector (${messageOf(error)})`,
    'Check the port.',
  );
}
