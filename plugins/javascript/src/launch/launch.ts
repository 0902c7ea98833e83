import { realpathSync } from 'node:fs';
import { whileAlive, type Context, type Events, type LaunchRequest, type Plan } from 'debugmcp-plugin-api';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { connectCdp } from '../cdp/connect.ts';
import { planForProcess } from '../children/workers.ts';
import type { SharedSettings } from '../engine/settings.ts';
import { inspectorIdOf } from '../injected/banner-filter.ts';
import { variablesFor, type Announcement } from '../injected/preload-config.ts';
import type { Options } from '../options.ts';
import type { NodeToolchain } from '../toolchain.ts';
import { announcementsIn } from './announcements.ts';
import { Banners } from './banners.ts';
import { commandFor } from './command.ts';
import { requireFlag } from './injected-files.ts';

/** Starts the program. Its first Node process is the session's own, and all later ones are its children. */
export async function launch(
  request: LaunchRequest,
  toolchain: NodeToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { command, args, env, errorAfterExit } = await commandFor(request, toolchain, context);
  const { program: script, test, cwd, justMyCode } = request;
  const testFile = test && script ? realpathSync(script) : undefined;
  const shared: SharedSettings = {
    justMyCode,
    testFile,
    asyncStacks: context.options.asyncStacks,
    // A runner may run the tests in a child.
    autoAttachChildren: (context.options.autoAttachChildren ?? true) || testFile !== undefined,
    isAttached: false,
    warn: (message) => context.warn(message),
  };

  const folder = await context.tempDir();
  const announcements = announcementsIn<Announcement>(folder, context.signal);
  // Over HTTP, the inspector would give its secret URL to any user of the machine.
  const flag = `--inspect-publish-uid=stderr ${requireFlag('preload')}`;
  const ours = variablesFor({ folder, flag, followsChildren: shared.autoAttachChildren }, env.NODE_OPTIONS);
  const banners = new Banners(folder);
  const program = banners.dropFrom(await context.spawn(command, args, { cwd, env: { ...env, ...ours } }));
  const [first] = (await whileAlive(program, announcements.next())).value as [Announcement];

  const stopOnEntry = request.stopOnEntry;
  const { plan, emit } = planForProcess(await connectTo(first, banners, context), shared, {
    isWaiting: true,
    stopOnEntry,
    entry: testFile ?? first.entry,
    hasLauncher: first.pid !== program.pid,
    awaitStart:
      testFile || !first.entry || first.pid !== program.pid ? undefined : (started) => whileAlive(program, started),
  });

  const offer = (body: Events['child']): void => emit({ event: 'child', body });
  const adopt = async ({ pid, entry, ...news }: Announcement): Promise<void> => {
    const own = { isWaiting: true, stopOnEntry: stopOnEntry && testFile !== undefined, entry: testFile ?? entry };
    offer({
      name: entry ?? 'node',
      pid,
      plan: planForProcess(await connectTo(news, banners, context), shared, own, offer).plan,
    });
  };
  const adoptAll = async (): Promise<void> => {
    // A child can be killed before we reach it.
    for await (const [news] of announcements) adopt(news).catch(ignore);
  };
  adoptAll().catch(ignore);

  const exited = program.exited.then((exit) => {
    const error = errorAfterExit?.();
    if (error) emit({ event: 'failed', body: { error } });
    return exit;
  });
  return { ...plan, program: { ...program, exited } };
}

async function connectTo({ url }: { url: string }, banners: Banners, context: Context): Promise<Cdp> {
  const { hostname, port, pathname } = new URL(url);
  const cdp = await connectCdp(context, { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) }, pathname);
  const noteExit = (): void => banners.noteExit(inspectorIdOf(url));
  // A child that we let go of can end before the connection has.
  return cdp.on('NodeRuntime.waitingForDisconnect', noteExit).on('closed', noteExit);
}
