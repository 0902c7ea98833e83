import { delimiter } from 'node:path';
import { causeOf, connectDap, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { withInstalledCopies } from '../engine/installed-copies.ts';
import { planFor } from '../engine/plan.ts';
import { Signals } from '../engine/signals.ts';
import type { Options } from '../options.ts';
import { borrowDebugpy } from '../toolchain/toolchain.ts';
import { Boot } from './boot.ts';
import { shorten } from './children.ts';

/** The plugin's side of runtime/boot/commands.py. */
export async function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const { cwd, env, roots, justMyCode } = request;
  const borrowed = new Map<string, Promise<string | undefined>>();
  let isEntryTaken = false;

  function skip(pid: number, name: string, reason: string): void {
    request.skip({ name: shorten(name), pid, reason });
  }

  /** The user would wait in vain for a stop in this one. */
  function giveUp(pid: number, name: string, reason: string): void {
    skip(pid, name, reason);
    context.warn(`${shorten(name).slice(0, 100)} runs without the debugger: ${reason}.`);
  }

  function borrow(minor: string): Promise<string | undefined> {
    if (!borrowed.has(minor)) borrowed.set(minor, borrowDebugpy(Number(minor), { mode: 'launch', cwd, env }, context));
    return borrowed.get(minor) ?? Promise.resolve(undefined);
  }

  function started(pid: number, [name = '']: string[]): string[] {
    skip(pid, name, 'it ran none of your files');
    return [...roots, '', ...request.breakpointFiles()];
  }

  async function joining(pid: number, [name = '', minor = '', ownHome]: string[]): Promise<string[]> {
    const home = ownHome || (await borrow(minor).catch((error: unknown) => context.log(causeOf(error))));
    if (!home) {
      const install = 'install it with pip, or python3-debugpy from Debian, or debugpy from conda-forge';
      giveUp(pid, name, `no debugpy for Python 3.${minor} was found; ${install}`);
      return [];
    }
    const stopsAtEntry = request.stopOnEntry && !isEntryTaken;
    isEntryTaken = true;
    return [home, stopsAtEntry ? 'stop' : ''];
  }

  function displaced(): string[] {
    context.warn("Before Python 3.12, breakpoints take the place of coverage's tracer, so its figures are too low.");
    return [];
  }

  const boot = await Boot.forCommand({ started, joining, displaced }, context);
  boot.onChild(({ name, pid, failure, isFork, stopsAtEntry, libraries = [], socket }) => {
    if (failure) return giveUp(pid, name, `debugpy could not start in it (${failure})`);
    const reach = { signals: new Signals(pid, boot.folder), mayFreeze: true };
    const setting = {
      justMyCode,
      bootFolder: boot.folder,
      hasPipes: true,
      reach,
      entry: stopsAtEntry ? '*' : undefined,
    };
    const plan = planFor(connectDap(socket, socket), setting, context);
    const dap = withInstalledCopies(plan.dap, roots, libraries);
    request.offer({ name: shorten(name), pid, isFork, plan: { ...plan, dap } });
  });
  return { prepend: [{ name: 'PYTHONPATH', value: boot.folder, separator: delimiter }] };
}
