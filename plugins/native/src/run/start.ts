import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  DebugError,
  EventChannel,
  type AttachRequest,
  type Context,
  type Events,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import { requireExecutable } from '../build/binary.ts';
import { hookLaunch } from '../command/launch-hook.ts';
import type { Dialect } from '../dialect.ts';
import type { Debuggee } from '../engines/driver.ts';
import type { Engine } from '../engines/find.ts';
import type { NativeOptions } from '../shared-options.ts';
import { planFor } from './plan.ts';

/** Launches the executable that `request.program` names, or opens the `coreFile` option's dump of it. */
export async function launchBinary(
  request: LaunchRequest,
  engine: Engine,
  context: Context<NativeOptions>,
  dialect: Dialect = {},
): Promise<Plan> {
  const { args, cwd, stdin = '', stopOnEntry, interactive, justMyCode } = request;
  const { coreFile } = context.options;
  const program = requireExecutable(request.program);
  const env = Object.fromEntries(
    Object.entries(request.env).filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
  const events = new EventChannel();
  const shared = { engine, dialect, sourceFolders: [cwd, dirname(program)] };
  const offer = (body: Events['child']): void => events.emit({ event: 'child', body });
  const debuggee: Debuggee = coreFile
    ? { kind: 'core', program, coreFile: existing('coreFile', coreFile, cwd) }
    : {
        kind: 'launch',
        program,
        args,
        cwd,
        env: await hookLaunch({ ...shared, program, env, interactive, offer }, context),
      };
  return planFor({ ...shared, debuggee, stopOnEntry, justMyCode, stdin, interactive }, context, events);
}

/** Attaches by process id, or to a gdbserver, lldb-server or rr by its port. */
export async function attachBinary(
  request: AttachRequest,
  engine: Engine,
  context: Context<NativeOptions>,
  dialect: Dialect = {},
): Promise<Plan> {
  const { stopOnEntry, justMyCode, sourcePaths: sourceFolders } = request;
  return planFor(
    { debuggee: debuggeeOf(request, context.options), engine, dialect, stopOnEntry, justMyCode, sourceFolders },
    context,
  );
}

function debuggeeOf({ host, port, processId }: AttachRequest, options: NativeOptions): Debuggee {
  const program = options.program && existing('program', options.program, process.cwd());
  if (processId) return { kind: 'pid', program, processId };
  if (port) {
    // It becomes part of a command.
    if (!/^[\w.:-]+$/.test(host)) throw new DebugError('invalid_argument', `${host} is no host name`, 'Fix `host`.');
    return { kind: 'remote', program, host, port };
  }
  if (program && options.coreFile) {
    return { kind: 'core', program, coreFile: existing('coreFile', options.coreFile, dirname(program)) };
  }
  throw new DebugError(
    'invalid_argument',
    'Nothing says what to attach to',
    "Give `processId`, or a gdbserver's `port`.",
  );
}

function existing(option: string, given: string, base: string): string {
  const path = resolve(base, given);
  if (!existsSync(path))
    throw new DebugError('file_not_found', `${path} does not exist`, `Fix the \`${option}\` option.`);
  return path;
}
