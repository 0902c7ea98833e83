import { requireAddress, type AttachRequest, type Context, type Plan } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import { connectCdp, findTargetPath } from '../cdp/connect.ts';
import { planForProcess } from '../children/workers.ts';
import type { Options } from '../options.ts';
import type { Inspector } from './by-pid.ts';

/** How many sessions use each inspector that we opened, by its path. The last one closes it. */
const openedInspectors = new Map<string, number>();

export async function attach(request: AttachRequest, context: Context<Options>): Promise<Plan> {
  const { justMyCode, stopOnEntry } = request;
  const { asyncStacks, autoAttachChildren = true } = context.options;
  const { address, path, isNew } = await findInspector(request, context);
  const warn = (message: string): void => context.warn(message);
  const shared = { justMyCode, asyncStacks, autoAttachChildren, isAttached: true, warn };
  const cdp = await connectCdp(context, address, path);
  if (isNew || openedInspectors.has(path)) shareInspector(cdp, path);
  return planForProcess(cdp, shared, { isWaiting: false, stopOnEntry }).plan;
}

function shareInspector(cdp: Cdp, path: string): void {
  const users = (): number => openedInspectors.get(path) ?? 0;
  let hasLeft = false;
  const leave = (): boolean => {
    if (!hasLeft) openedInspectors.set(path, users() - 1);
    hasLeft = true;
    if (users() === 0) openedInspectors.delete(path);
    return users() === 0;
  };
  openedInspectors.set(path, users() + 1);
  cdp.closeInspectorAfter(leave);
  cdp.once('closed', leave);
}

async function findInspector(request: AttachRequest, context: Context): Promise<Inspector> {
  if (request.processId) return (await import('./by-pid.ts')).inspectorOf(request.processId, context);
  const address = requireAddress(request);
  const url = request.url ? new URL(request.url) : undefined;
  const given = url?.protocol === 'ws:' && url.pathname !== '/' ? url.pathname : undefined;
  // A target that has been restarted has a new id, so the one in the URL serves only where there is no list.
  const path = await findTargetPath(context, address, given).catch((error: unknown) => given ?? Promise.reject(error));
  return { address, path };
}
