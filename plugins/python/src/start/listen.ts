import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import {
  connectDap,
  DebugError,
  EventChannel,
  messageOf,
  serveDap,
  type Context,
  type Plan,
} from 'debugmcp-plugin-api';
import type { Setting } from '../engine/debugpy.ts';
import { planFor } from '../engine/plan.ts';
import type { Options } from '../options.ts';

/**
 * A session that is only a port. Each process that connects to it becomes a child session, so the attach returns at once,
 * and the agent is free to start the program.
 */
export async function listenFor(
  { host, port }: { host: string; port: number },
  setting: Setting,
  context: Context<Options>,
): Promise<Plan> {
  const { signal } = context;
  const events = new EventChannel();

  async function adopt(socket: Socket): Promise<void> {
    const destroy = (): void => void socket.destroy();
    signal.addEventListener('abort', destroy, { once: true });
    socket.on('error', destroy).on('close', () => signal.removeEventListener('abort', destroy));
    const dap = connectDap(socket, socket);
    try {
      const info = (await dap.request('pydevdSystemInfo', {})) as { process: { pid: number } };
      const { pid } = info.process;
      events.emit({ event: 'child', body: { name: 'python', pid, plan: planFor(dap, setting, context) } });
    } catch {
      // It was no debugpy, or it has ended already.
      destroy();
    }
  }

  const server = createServer({ noDelay: true }, (socket) => void adopt(socket));
  await once(server.listen({ host, port, signal }), 'listening', { signal }).catch((error: unknown) => {
    throw new DebugError('attach_failed', `It cannot be listened on (${messageOf(error)})`, 'Give another `port`.');
  });
  const isLocal = /^(localhost|127\..*|::1)$/.test(host);
  const start = `python -m debugpy --connect ${isLocal ? host : 'THIS-MACHINE'}:${port} --wait-for-client program.py`;
  context.warn(`Listening on ${host}:${port}. Start the target (${start}), then call wait_for_stop.`);

  const dap = serveDap({
    events,
    requests: {
      initialize: () => ({ supportsConfigurationDoneRequest: true, supportsFunctionBreakpoints: true }),
      attach: () => events.emit({ event: 'initialized', body: {} }),
      setBreakpoints: ({ breakpoints = [] }) => ({ breakpoints: breakpoints.map(() => ({ verified: false })) }),
      setFunctionBreakpoints: ({ breakpoints }) => ({ breakpoints: breakpoints.map(() => ({ verified: false })) }),
      setExceptionBreakpoints: () => ({}),
      configurationDone: () => {},
      threads: () => ({ threads: [] }),
      pause: () => {},
      disconnect: () => {},
    },
    close: () => void server.close(),
  });
  return { dap, config: {}, exceptionFilters: { uncaught: [], all: [] } };
}
