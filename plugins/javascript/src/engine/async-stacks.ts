import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { Settings } from './settings.ts';

const DEPTH = 16;

/**
 * V8 follows promises by itself. For timers and I/O, Node would turn on its async hooks, which add a frame to the
 * stacks of errors, and on Node 20 two symbols to each promise.
 */
const NO_ASYNC_HOOKS = `${bindingOf('inspector')}.registerAsyncHook(() => {}, () => {})`;

/** Call once Node has set itself up. */
export async function enableAsyncStacks(cdp: Cdp, helper: RemoteHelper, settings: Settings): Promise<void> {
  const { asyncStacks, isAttached } = settings;
  if (asyncStacks === false) return;
  await Promise.all([
    asyncStacks || runInTarget(cdp, NO_ASYNC_HOOKS).catch(ignore),
    cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: DEPTH }),
    // An attached program would keep the hook if the server were killed.
    isAttached || helper.run('trackAwaits').catch(ignore),
  ]);
}
