import type { CatchRequest, Context } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import { startHeadless } from '../delve/headless.ts';
import { assertionTraps } from '../engine/assertions.ts';
import { Engine, type Setting } from '../engine/engine.ts';
import type { Packages } from '../engine/packages.ts';
import type { Options } from '../options.ts';
import type { CompiledRule } from '../rewriting/rewriter.ts';

interface StoppedProcess {
  name: string;
  pid: number;
  args: string[];
  dlv: string;
  rules: CompiledRule[];
}

/** Attaches to a process that is stopped at its first instruction, and offers it. */
export async function debugProcess(
  { name, pid, args, dlv, rules }: StoppedProcess,
  request: CatchRequest,
  context: Context<Options>,
): Promise<void> {
  // This Delve lets go of the program by itself when our connection closes.
  const { delve, child } = await startHeadless(dlv, ['attach', String(pid)], {}, context);
  for (const stream of [child.stdout, child.stderr]) stream.resume();
  let stopOnEntry = false;
  const setting: Setting = {
    dlv,
    rules,
    local: { pid, child },
    traps: assertionTraps(args),
    async begin({ stops, control, packages }) {
      if (stopOnEntry) for (const entry of await entriesOf(delve, packages)) await stops.stopAtEntry(entry);
      control.continue();
    },
    leave: (Kill) => delve.call('Detach', { Kill }),
  };
  try {
    const { plan, packages } = await Engine.open(delve, setting, context);
    // A tool that is built from the vendor folder has its sources among the user's.
    const { Sources } = await delve.call('ListSources', {});
    const wanted = request.breakpointFiles();
    if (!Sources?.some((file) => packages.classify(file) === 'user' || wanted.includes(file)))
      throw new Error('it has none of your code');
    // Delve holds it now. Each new thread would join the stop that it came in.
    process.kill(pid, 'SIGCONT');
    ({ stopOnEntry } = request);
    request.offer({ name, pid, plan });
  } catch (error) {
    delve.close();
    throw error;
  }
}

/** A test binary's `main` is generated, so its entry is whichever test runs first. */
async function entriesOf(delve: Delve, packages: Packages): Promise<string[]> {
  if (await packages.isUsers('main.main')) return ['main.main'];
  const { Funcs } = await delve.call('ListFunctions', { Filter: '^[^()]*\\.(Test|Example|Fuzz|Benchmark)\\w*$' });
  const owned = await Promise.all((Funcs ?? []).map(async (each) => ((await packages.isUsers(each)) ? [each] : [])));
  return owned.flat();
}
