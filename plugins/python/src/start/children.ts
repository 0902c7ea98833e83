import {
  connectDap,
  customEvent,
  engineLost,
  messageOf,
  wrapDap,
  type Context,
  type Dap,
  type Plan,
} from 'debugmcp-plugin-api';
import { throughAdapter } from '../engine/adapter.ts';
import type { Setting } from '../engine/debugpy.ts';
import { INITIALIZE, planFor } from '../engine/plan.ts';
import { Signals } from '../engine/signals.ts';
import type { Options } from '../options.ts';
import type { Boot } from './boot.ts';

type Address = { host: string; port: number };

/** A plan for a process that connected to us, as its children will. */
export function directPlan(dap: Dap, boot: Boot, setting: Setting, context: Context<Options>): Plan {
  const plan = planFor(dap, setting, context);
  const { justMyCode, hasPipes, mapsWorkingFolder } = setting;
  const forChildren = { justMyCode, hasPipes, mapsWorkingFolder, bootFolder: boot.folder };
  return {
    ...plan,
    dap: wrapDap(plan.dap, {
      event(event, emit) {
        emit(event);
        if (event.event !== 'initialized') return;
        // All are the root's children, so that one which outlives its own parent is still served.
        boot.onChild(({ name, pid, failure, isFork, socket }) => {
          if (failure)
            return context.warn(`A child process (${name.slice(0, 100)}) runs without a debugger: ${failure}`);
          const reach = { signals: new Signals(pid, boot.folder), mayFreeze: !setting.isAttached };
          const child = planFor(connectDap(socket, socket), { ...forChildren, reach }, context);
          emit({ event: 'child', body: { name: shorten(name), pid, isFork, plan: child } });
        });
      },
    }),
  };
}

/** A plan for a process behind debugpy's adapter. Its children wait there until a client has configured them. */
export async function adapterPlan(
  address: Address,
  setting: Setting,
  context: Context<Options>,
  subProcessId?: number,
): Promise<Plan> {
  const socket = await context.connect(address);
  const connection = throughAdapter(connectDap(socket, socket));
  const plan = planFor(subProcessId ? releasedOnClose(connection, subProcessId) : connection, setting, context);
  const { justMyCode, hasPipes, mapsWorkingFolder, bootFolder } = setting;
  const forChildren = { justMyCode, hasPipes, mapsWorkingFolder, bootFolder };
  const dap = wrapDap(plan.dap, {
    async event(event, emit) {
      const waiting = customEvent<{ name: string; subProcessId: number }>(event, 'debugpyAttach');
      if (!waiting) return emit(event);
      const { name, subProcessId: pid } = waiting;
      try {
        // The event has the address as the target sees it, which may not be ours.
        const child = await adapterPlan(address, forChildren, context, pid);
        if (context.options.autoAttachChildren === false) child.dap.close();
        else emit({ event: 'child', body: { name, pid, plan: child } });
      } catch (error) {
        context.warn(`Child process ${pid} waits for a debugger, and could not be reached: ${messageOf(error)}`);
      }
    },
  });
  return { ...plan, dap, config: { ...plan.config, subProcessId } };
}

/** Finishes the handshake before it closes, or the child would wait for ever. */
function releasedOnClose(inner: Dap, subProcessId: number): Dap {
  const unsent = new Map<string, object>(
    Object.entries({ initialize: INITIALIZE, attach: { subProcessId }, configurationDone: {} }),
  );
  let isClosing = false;
  return {
    onEvent: (listener) => inner.onEvent(listener),
    request(command, args) {
      unsent.delete(command);
      return isClosing ? Promise.reject(engineLost('the connection was closed')) : inner.request(command, args);
    },
    close() {
      isClosing = true;
      void Promise.allSettled([...unsent].map(([command, args]) => inner.request(command, args))).then(() =>
        inner.close(),
      );
    },
  };
}

/** Without the interpreter's flags, and without the code that multiprocessing starts a worker with. */
export function shorten(commandLine: string): string {
  if (commandLine.endsWith('exec(eval(sys.stdin.readline()))')) return 'pytest-xdist worker';
  if (commandLine.endsWith('--multiprocessing-fork')) return 'multiprocessing worker';
  return (
    commandLine
      .replace(/^(-[uBOsb]+ |-X ?\S+ )+/, '')
      .replace(/^\/\S*\/bin\/|^\w:\\.*?\\Scripts\\/, '')
      .replace(/\n.*/s, '…') || 'python'
  );
}
