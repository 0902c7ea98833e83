import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import {
  connectDap,
  DebugError,
  fileContains,
  type Context,
  type Environment,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { assemblyFor } from '../program/locate.ts';
import type { NetcoredbgTools } from '../toolchain.ts';
import { withItems } from './collections.ts';
import { withQuirksFixed } from './quirks.ts';

const EMBEDDED_PDB_SIGNATURE = 'MPDB';
/** netcoredbg has no way to give a program its input, but it runs whichever `dotnet` is first on the PATH. */
const DOTNET_WITH_INPUT = '#!/bin/sh\nPATH=${PATH#*:}\nexec dotnet "$@" < "$DEBUGMCP_STDIN"\n';

export async function launchNetcoredbg(
  request: LaunchRequest,
  tools: NetcoredbgTools,
  context: Context<Options>,
): Promise<Plan> {
  const { args, cwd, justMyCode, stopOnEntry, stdin } = request;
  const program = await assemblyFor(request, tools.dotnet, context);
  if (!existsSync(program.replace(/\.\w+$/, '.pdb')) && !(await fileContains(program, [EMBEDDED_PDB_SIGNATURE]))) {
    context.warn(
      `${basename(program)} has no PDB beside it, so it has no lines or locals. Build it with -c Debug and DebugType portable.`,
    );
  }
  // The program inherits netcoredbg's environment.
  const env = firstOnPath(dirname(tools.dotnet), request.env);
  const config = { program, args, cwd, justMyCode, stopAtEntry: stopOnEntry };
  return start(config, stdin === undefined ? env : await withInput(stdin, env, context), tools, context);
}

export function attachNetcoredbg(
  { processId }: { processId: number },
  tools: NetcoredbgTools,
  context: Context,
): Promise<Plan> {
  return start({ processId }, process.env, tools, context);
}

async function start(
  config: Plan['config'],
  env: Environment,
  tools: NetcoredbgTools,
  context: Context,
): Promise<Plan> {
  const engine = await context.spawn(tools.netcoredbg, ['--interpreter=vscode'], { env });
  const dap = withItems(withQuirksFixed(connectDap(engine.stdout, engine.stdin), context));
  return { dap, config, exceptionFilters: { uncaught: ['unhandled'], all: ['all', 'unhandled'] } };
}

async function withInput(text: string, env: Environment, context: Context): Promise<Environment> {
  if (process.platform === 'win32') {
    throw new DebugError(
      'unsupported',
      'On Windows, netcoredbg cannot give a program its `stdin`',
      'Start it yourself, and attach.',
    );
  }
  const folder = await context.tempDir();
  await writeFile(join(folder, 'stdin'), text);
  await writeFile(join(folder, 'dotnet'), DOTNET_WITH_INPUT, { mode: 0o700 });
  return { ...firstOnPath(folder, env), DEBUGMCP_STDIN: join(folder, 'stdin') };
}

function firstOnPath(folder: string, env: Environment): Environment {
  const name = Object.keys(env).find((each) => each.toUpperCase() === 'PATH') ?? 'PATH';
  return { ...env, [name]: [folder, env[name]].filter(Boolean).join(delimiter) };
}
