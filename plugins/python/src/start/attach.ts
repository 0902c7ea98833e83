import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  connectDap,
  DebugError,
  missingToolchain,
  requireAddress,
  type AttachRequest,
  type Context,
  type Plan,
} from 'debugmcp-plugin-api';
import { Signals } from '../engine/signals.ts';
import type { Options } from '../options.ts';
import { literal } from '../runtime.ts';
import type { PythonToolchain } from '../toolchain/toolchain.ts';
import { Boot, BOOT_PACKAGE } from './boot.ts';
import { adapterPlan, directPlan } from './children.ts';
import { listenFor } from './listen.ts';

export async function attach(
  request: AttachRequest,
  toolchain: PythonToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { processId, justMyCode } = request;
  const mapsWorkingFolder = request.pathMappings.some(({ remoteRoot }) => /^\.\/?$/.test(remoteRoot));
  if (context.options.listen && !processId)
    return listenFor(requireAddress(request), { justMyCode, mapsWorkingFolder, isAttached: true }, context);
  if (!processId)
    return adapterPlan(requireAddress(request), { justMyCode, mapsWorkingFolder, isAttached: true }, context);

  const boot = await Boot.prepare(toolchain.debugpyHome, context);
  const connection = boot.root();
  await inject(processId, boot.folder, context);
  const { socket, failure } = await connection;
  if (failure) throw new DebugError('attach_failed', `debugpy could not start in it: ${failure}`);
  const reach = { signals: new Signals(processId, boot.folder), mayFreeze: false };
  return directPlan(
    connectDap(socket, socket),
    boot,
    { justMyCode, mapsWorkingFolder, bootFolder: boot.folder, isAttached: true, reach },
    context,
  );
}

/** Has a running interpreter start our boot code, by calling Python's C API through gdb. */
async function inject(pid: number, folder: string, context: Context): Promise<void> {
  const [gdb] = await context.which('gdb');
  if (!gdb) {
    const install = 'Install it (gdb from Debian or conda-forge), or attach by port, which needs none.';
    throw missingToolchain({ what: 'gdb, which an attach by process id needs,', lookedIn: ['PATH'], install });
  }
  const script = join(folder, 'inject.gdb');
  await writeFile(script, gdbScript(bootCode(folder)));
  const args = ['-nx', '-batch', '--readnever', '-iex', 'set auto-load off', '-p', String(pid), '-x', script];
  // Not `run`, which would kill it at a timeout. A gdb that dies in the middle of a call takes the target along.
  const injector = await context.spawn(gdb, args);
  injector.stdout.resume();
  injector.stderr.resume();
  if ((await injector.exited).exitCode !== 0) throw failureOf(injector.lastWords());
}

/** It leaves no name in the program's `__main__`, and the folder may be gone by the time that it runs. */
function bootCode(folder: string): string {
  const lines = [
    'import os, sys',
    `if os.path.isdir(${literal(folder)}):`,
    `  sys.path.append(${literal(folder)})`,
    `  try: from ${BOOT_PACKAGE} import start`,
    `  finally: sys.path.remove(${literal(folder)})`,
    '  start.inside_running_program()',
  ];
  return `exec(bytes.fromhex('${Buffer.from(lines.join('\n')).toString('hex')}'), {})`;
}

/** A thread that holds the interpreter's lock may be in the middle of anything, so Python is left to pick the moment. */
function gdbScript(code: string): string {
  return `set language c
handle all nostop noprint pass
thread 1
if (int) PyGILState_Check()
  call (int) Py_AddPendingCall((void *) PyRun_SimpleString, "${code}")
else
  set $state = (int) PyGILState_Ensure()
  call (int) PyRun_SimpleString("${code}")
  call (void) PyGILState_Release($state)
end
`;
}

function failureOf(stderr: string): DebugError {
  if (/ptrace: /.test(stderr)) {
    const advice = 'End any other tracer of it, get CAP_SYS_PTRACE or kernel.yama.ptrace_scope=0, or attach by port.';
    return new DebugError('attach_failed', 'The system did not let gdb trace it', advice);
  }
  return new DebugError('attach_failed', `gdb could not call into it: ${stderr.trim().slice(-400)}`);
}
