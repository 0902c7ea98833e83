import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { connectDap, listsListener, procPath, type Context, type Dap } from 'debugmcp-plugin-api';
import type { Dialect } from '../dialect.ts';
import type { Driver, Debuggee } from '../engines/driver.ts';
import { isCodeLldb, type Engine } from '../engines/find.ts';
import { gdbDriver } from '../engines/gdb.ts';
import { lldbDriver } from '../engines/lldb.ts';
import { hasOtherMounts } from '../files.ts';
import { bootLine, installInspector, type InspectorSettings } from '../inspector/install.ts';
import type { NativeOptions } from '../shared-options.ts';
import { foreignCode } from './classify.ts';

export interface RunConfig {
  debuggee: Debuggee;
  engine: Engine;
  dialect: Dialect;
  stopOnEntry: boolean;
  justMyCode?: boolean;
  stdin?: string;
  interactive?: boolean;
  /** Called once the engine has stopped the process of an attach. */
  onAttached?: () => void;
  /** Where a relative path in the debug information may lead. */
  sourceFolders: string[];
}

export interface StartedEngine {
  driver: Driver;
  pid: number;
  stock: Dap;
  /** Settles once the engine has run the inspector. */
  inspector: Promise<Dap>;
  /** Whether the inspector carries the program's output. */
  hasStreams: boolean;
}

export async function startEngine(config: RunConfig, context: Context<NativeOptions>): Promise<StartedEngine> {
  const { debuggee, engine, dialect, sourceFolders } = config;
  if (engine.kind !== 'gdb' && debuggee.kind === 'remote') await requireOpenPort(debuggee, context);
  const { systemSymbols = false } = context.options;
  const [home, { port, connection }, stdio] = await Promise.all([
    installInspector(engine, dialect, context),
    context.listen(),
    debuggee.kind === 'launch' ? prepareStdio(config, context) : undefined,
  ]);
  const isOurs = debuggee.kind === 'launch' || (debuggee.kind === 'pid' && debuggee.isHeld === true);
  const settings = {
    port,
    stdio,
    sourceFolders,
    foreignCode: foreignCode(dialect),
    catchers: dialect.catchers ?? [],
    justMyCode: config.justMyCode ?? true,
    isAttached: debuggee.kind === 'pid',
    cwd: workingDirectoryOf(debuggee),
    isHeld: debuggee.kind === 'pid' && debuggee.isHeld === true,
    isRemote: debuggee.kind === 'remote',
    mayPatch: isOurs && process.platform === 'linux' && process.arch === 'x64',
  };
  const forDriver = { debuggee, systemSymbols, bootLine: (object: string): string => bootLine(home, settings, object) };
  const driver = engine.kind === 'gdb' ? gdbDriver(forDriver) : lldbDriver(forDriver, isCodeLldb(engine.path));
  // The server's environment, since the program's could load its own libraries into the engine.
  const env = { ...process.env, LC_ALL: 'C.UTF-8', DEBUGINFOD_URLS: undefined, PYTHONHOME: undefined, ...driver.env };
  // gdb would take any file in its own folder for a source of the same name.
  const cwd = (dialect.loadsRelativeLibraries && workingDirectoryOf(debuggee)) || home;
  const child = await context.spawn(resolve(engine.path), driver.args, { env, cwd });
  return {
    driver,
    pid: child.pid,
    stock: connectDap(child.stdout, child.stdin),
    inspector: connection.then((socket) => connectDap(socket, socket)),
    hasStreams: stdio !== undefined,
  };
}

/**
 * LLDB knocks at a closed port for seconds. A stub takes only one connection, so a port is tried only where Linux lists no
 * listener on it, which makes the attempt fail with the system's own error.
 */
async function requireOpenPort({ host, port }: { host: string; port: number }, context: Context): Promise<void> {
  const isLocal = /^(localhost|127\.[\d.]+|::1)$/.test(host);
  if (isLocal && (await listsListener(port)) === false) (await context.connect({ host, port })).destroy();
}

function workingDirectoryOf(debuggee: RunConfig['debuggee']): string | undefined {
  if (debuggee.kind === 'launch') return debuggee.cwd;
  const isInReach = debuggee.kind === 'pid' && process.platform === 'linux' && !hasOtherMounts(debuggee.processId);
  return isInReach ? procPath(debuggee.processId, 'cwd') : undefined;
}

async function prepareStdio(
  { stdin: input = '', interactive }: RunConfig,
  context: Context,
): Promise<InspectorSettings['stdio']> {
  if (process.platform === 'win32') {
    if (input) context.warn('`stdin` does not reach a native program on Windows.');
    return undefined;
  }
  const folder = await context.tempDir();
  const stdio = { stdin: join(folder, 'stdin'), stdout: join(folder, 'stdout'), stderr: join(folder, 'stderr') };
  if (!interactive) await writeFile(stdio.stdin, input);
  return stdio;
}
