import { fileURLToPath } from 'node:url';
import { requireAddress, startDetachGuard, type AttachRequest, type Context, type Plan } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import { connectTo, startHeadless } from '../delve/headless.ts';
import { Engine, type Setting } from '../engine/engine.ts';
import { NO_GOROUTINE } from '../engine/goroutines.ts';
import type { Options } from '../options.ts';
import type { GoToolchain } from '../toolchain.ts';
import { prepareSafetyNet } from './safety-net.ts';

const SINGLE_CLIENT =
  'This Delve was started without --accept-multiclient, so it ends with the session, and so does a program that it launched.';
const RUNS_ON = 'Delve has died. Its breakpoints were taken out of the program, which runs on';
const WILL_DIE =
  'Delve has died. If it had breakpoints in the program, the program will die of SIGTRAP at the next one';

export async function attach(request: AttachRequest, { dlv }: GoToolchain, context: Context<Options>): Promise<Plan> {
  const begin: Setting['begin'] = async ({ control, stops }) => {
    if (!request.stopOnEntry) return control.continue();
    const threadId = await stops.goroutineInUserCode();
    return threadId === NO_GOROUTINE ? control.enter() : control.announce([{ reason: 'pause', threadId }]);
  };
  if (!request.processId || !dlv) return attachToDelve(requireAddress(request), begin, context);
  const pid = request.processId;
  const installNet = await prepareSafetyNet(pid, context);
  // This Delve lets go of the program by itself if our connection drops.
  const { delve, child } = await startHeadless(dlv, ['attach', String(pid)], {}, context);
  const net = await installNet(delve);
  const setting: Setting = {
    begin,
    dlv,
    local: { pid, child },
    async leave(Kill) {
      await net?.remove();
      await delve.call('Detach', { Kill });
    },
    onWatching: (isWatching) => net?.setWatching(isWatching),
    onLost: async () => ((await net?.restore()) ? RUNS_ON : WILL_DIE),
  };
  return (await Engine.open(delve, setting, context)).plan;
}

async function attachToDelve(
  address: { host: string; port: number },
  begin: Setting['begin'],
  context: Context<Options>,
): Promise<Plan> {
  const delve = await connectTo(address, context);
  const { IsMulticlient: isShared } = await delve.call('IsMulticlient', {});
  if (!isShared) context.warn(SINGLE_CLIENT);
  if ((await delve.call('State', { NonBlocking: true })).State.Running) await delve.call('Command', { name: 'halt' });

  const leave = async (Kill: boolean): Promise<void> => {
    if (Kill || !isShared) await delve.call('Detach', { Kill });
    else await resume(delve);
    guard?.cancel();
  };
  const onLost: Setting['onLost'] = async (reason) =>
    `${reason}. If Delve was killed, the program will die of SIGTRAP at its next breakpoint`;
  const engine = await Engine.open(delve, { begin, leave, onLost }, context);
  // A shared Delve keeps a lost client's breakpoints, and its program frozen.
  const script = fileURLToPath(new URL('../runtime/release.mjs', import.meta.url));
  const release = [script, address.host, String(address.port), engine.sites.prefix];
  const guard = isShared ? startDetachGuard(process.execPath, release, { signal: context.signal }) : undefined;
  return engine.plan;
}

async function resume(delve: Delve): Promise<void> {
  // Its answer would come at the next stop. Delve reads the request after it once the program runs.
  delve.call('Command', { name: 'continue' }).catch(() => {});
  await delve.call('State', { NonBlocking: true });
}
