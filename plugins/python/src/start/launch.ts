import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import {
  causeOf,
  connectDap,
  DebugError,
  whileAlive,
  wrapDap,
  type Child,
  type Context,
  type DapEvent,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import { INITIALIZE } from '../engine/plan.ts';
import { Signals } from '../engine/signals.ts';
import type { Options } from '../options.ts';
import { runtimeText } from '../runtime.ts';
import { withUtf8Streams } from '../toolchain/interpreters.ts';
import type { PythonToolchain } from '../toolchain/toolchain.ts';
import { Boot, type Connection } from './boot.ts';
import { adapterPlan, directPlan } from './children.ts';

export async function launch(
  request: LaunchRequest,
  toolchain: PythonToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const boot = await Boot.prepare(toolchain.debugpyHome, context);
  const args = [
    ...usableFlags([...(toolchain.flags ?? []), ...(context.options.pythonArgs ?? [])], context),
    ...(await whatToRun(request, boot, context.options)),
    ...request.args,
  ];
  const entry = request.stopOnEntry ? ((request.test && request.program) ?? '__main__') : undefined;
  const setting = { justMyCode: request.justMyCode, bootFolder: boot.folder, isLaunched: true, hasPipes: true, entry };

  async function start(route: 'direct' | 'adapter'): Promise<Connection & { program: Child }> {
    const PYTHONPATH = [boot.folder, request.env.PYTHONPATH].filter((each) => each !== undefined).join(delimiter);
    const env = { ...withUtf8Streams(request.env), PYTHONPATH, DEBUGMCP_ROUTE: route, DEBUGMCP_ENTRY: entry };
    const connection = boot.root();
    // Without our code in the program, nothing else shows its output at a stop, or finds the source of frozen modules.
    const flags = route === 'adapter' ? ['-u', '-Xfrozen_modules=off'] : [];
    const program = await context.spawn(toolchain.python ?? 'python3', [...flags, ...args], { cwd: request.cwd, env });
    return { ...(await whileAlive(program, connection)), program };
  }

  if (!context.options.stock) {
    const { socket, failure, pid, program } = await start('direct');
    const dap = connectDap(socket, socket);
    try {
      // This route counts on the engine speaking DAP for itself, which is not a promise of debugpy's.
      const capabilities = await dap.request('initialize', INITIALIZE);
      const initialized = wrapDap(dap, { requests: { initialize: () => capabilities }, event: outliveConnection });
      const reach = { signals: new Signals(pid, boot.folder), mayFreeze: true };
      return { ...directPlan(initialized, boot, { ...setting, reach }, context), program };
    } catch (error) {
      // The program has not begun, so it is safe to start it again the other way.
      program.kill();
      await program.exited;
      const cause = `The direct connection to debugpy failed (${failure ?? causeOf(error)}), so its own adapter is used.`;
      context.warn(
        `${cause} That is slower, output is unbuffered, and its port is open to other users of this machine.`,
      );
    }
  }
  const { adapterPort: port = 0, program } = await start('adapter');
  return { ...(await adapterPlan({ host: '127.0.0.1', port }, setting, context)), program };
}

/** `-E`, `-I` and `-S` would keep Python from loading the debugger. */
function usableFlags(flags: string[], context: Context): string[] {
  const usable = flags.map((flag) =>
    flag.replace(/^-[^WX-]+/, (letters) => letters.replaceAll('I', 's').replace(/[ES]/g, '')),
  );
  if (usable.join() !== flags.join()) context.warn('The debugger needs PYTHONPATH, so -E, -I and -S are left out.');
  return usable.filter((flag) => flag !== '-');
}

/** The engine is in the program, so a program without its connection has called `exec`, or is ending. */
function outliveConnection(event: DapEvent, emit: (event: DapEvent) => void): void {
  if (event.event === 'closed') emit({ event: 'terminated', body: {} });
  emit(event);
}

async function whatToRun({ program, test }: LaunchRequest, boot: Boot, options: Options): Promise<string[]> {
  if (program && test !== undefined) {
    const runner = join(boot.folder, 'run_tests.py');
    await writeFile(runner, runtimeText('boot/run_tests'));
    return [runner, options.testRunner ?? 'any', program, test];
  }
  if (options.module) return ['-m', options.module];
  if (options.code) return ['-c', options.code];
  if (program) return [program];
  throw new DebugError(
    'invalid_argument',
    'Nothing says what to run',
    'Give `scriptPath` or `adapterLaunchConfig.module`.',
  );
}
