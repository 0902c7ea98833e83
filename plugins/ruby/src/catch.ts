import { join } from 'node:path';
import {
  connectDap,
  DebugError,
  messageOf,
  type CatchRequest,
  type Context,
  type EnvironmentHook,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { LIBRARY, planFor } from './plan.ts';
import { forkOf, hear, serveProcesses, tell, type Caller } from './process-server.ts';
import { ENGINE_PARTS, requireHook } from './runtime.ts';
import { resolveToolchain } from './toolchain.ts';

export async function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  if (process.platform === 'win32') {
    throw new DebugError(
      'unsupported',
      'On Windows, Ruby is not debugged under a command',
      'Give the file as `scriptPath`.',
    );
  }
  const address = await serveProcesses(context, async (caller) => {
    const { purpose, name, pid, socket } = caller;
    if (purpose === 'fork') return request.offer(forkOf(caller, request.justMyCode));
    if (purpose === 'debug') return offer(caller, request, context);
    // This stands unless the process is offered later.
    request.skip({ name, pid, reason: 'it ran none of your code' });
    const folders = request.roots.map((root) => join(root, '/'));
    tell(socket, [LIBRARY.source, ...folders, ...request.breakpointFiles()]);
  });
  return {
    set: { DEBUGMCP_RUBY_SOCKET: address },
    prepend: await requireHook('catch', context),
  };
}

async function offer(caller: Caller, request: CatchRequest, context: Context<Options>): Promise<void> {
  const { name, pid, socket } = caller;
  const [executablePath, program] = caller.details;
  const { cwd, env, justMyCode } = request;
  try {
    const { local } = await resolveToolchain({ mode: 'launch', cwd, env, executablePath }, context);
    tell(socket, [ENGINE_PARTS.join(' '), ...(local?.gemPaths ?? [])]);
    const [failure] = await hear(socket);
    if (failure) throw new Error(`the debugger did not load (${failure})`);
  } catch (error) {
    request.skip({ name, pid, reason: messageOf(error) });
    return void socket.destroy();
  }
  const plan = planFor(connectDap(socket, socket), { program, justMyCode, stopOnEntry: request.stopOnEntry });
  request.offer({ name, pid, plan });
}
