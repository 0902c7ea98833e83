import { machine } from 'node:os';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { ask, type Driver, type DriverConfig, type Debuggee, type Order } from './driver.ts';
import { whileStubLives } from './lldb-server.ts';

const SETTINGS = [
  'target.preload-symbols false',
  'target.inherit-env false',
  // The host decides which code a step passes over.
  'target.process.thread.step-avoid-regexp ""',
  'target.load-script-from-symbol-file false',
];

export function lldbDriver({ debuggee, bootLine, systemSymbols }: DriverConfig, isCodeLldb: boolean): Driver {
  const lacksProgram = debuggee.kind === 'remote' && !debuggee.program;
  const settings = [...SETTINGS, ...(systemSymbols ? [] : ['symbols.enable-external-lookup false'])];
  const initCommands = [
    ...settings.map((setting) => `settings set ${setting}`),
    // LLDB would keep it from the program. With gdbserver it must, since that is how a pause is made.
    ...(debuggee.kind === 'remote' ? [] : ['process handle SIGINT --pass true --stop false --notify false']),
    // At a sanitizer's report it would call the program, and hide our own breakpoint there. Older versions lack the command.
    'plugin disable instrumentation-runtime',
    `script ${bootLine('lldb.debugger')}`,
  ];
  const config = { initCommands, ...(isCodeLldb ? codeLldbConfig(debuggee) : lldbDapConfig(debuggee)) };
  let answered: Promise<unknown> | undefined;
  return {
    args: [],

    async prepare({ pid, stock, initialized, inspector }) {
      answered = stock.request(debuggee.kind === 'launch' ? 'launch' : 'attach', config);
      await whileStubLives(pid, Promise.race([initialized, answered.then(() => initialized)]));
      if (debuggee.kind === 'launch') await inspector.request('prepareLaunch', {});
      if (debuggee.kind === 'remote') await inspector.request('detachAtExit', {});
      if (!lacksProgram || (await ask(inspector, 'hasExecutable'))) return;
      await stock.request('disconnect', { terminateDebuggee: false });
      const advice = 'Give a local copy as `adapterConfig.program`, or use the gdb engine.';
      throw new DebugError('invalid_argument', "LLDB cannot fetch the target's executable", advice);
    },

    async begin({ stock }) {
      await Promise.all([answered, stock.request('configurationDone', {})]);
    },

    async move({ stock, inspector }, order) {
      const { command, threadId, granularity } = (await inspector.request('beginMove', order)) as Partial<Order>;
      if (!command || threadId === undefined) return;
      await stock.request(command, { threadId, granularity: granularity ?? undefined }).catch((error: unknown) => {
        // The inspector has seen a stop that LLDB resumes from by itself, as at a fork.
        if (command !== 'continue' || !messageOf(error).includes('notStopped')) throw error;
      });
    },

    async pause({ stock, inspector }, args) {
      if (!(await ask(inspector, 'interrupt'))) await stock.request('pause', args);
    },
    // Even a signal is lost, if it comes while LLDB runs code of its own for a condition.
    losesPauses: true,

    hasMissedEnd: ({ inspector }) => ask(inspector, 'hasMissedEnd'),
  };
}

function lldbDapConfig(debuggee: Debuggee): object {
  const { program } = debuggee;
  if (debuggee.kind === 'launch') {
    const { args, cwd, env } = debuggee;
    // A container may forbid turning address randomisation off, and LLDB then refuses to launch.
    return { program, args, cwd, env: Object.entries(env).map((pair) => pair.join('=')), disableASLR: false };
  }
  if (debuggee.kind === 'core') return { program, coreFile: debuggee.coreFile, stopOnEntry: true };
  if (debuggee.kind === 'pid') return { program, pid: debuggee.processId, stopOnEntry: true };
  // gdbserver does not name its system, and LLDB then does not look for the executable.
  const targetTriple = !program && process.platform === 'linux' ? `${machine()}-pc-linux-gnu` : undefined;
  return {
    program,
    targetTriple,
    'gdb-remote-hostname': debuggee.host,
    'gdb-remote-port': debuggee.port,
    // In seconds. It waits this long for a first stop even after it has failed to connect.
    timeout: 2,
    stopOnEntry: true,
  };
}

function codeLldbConfig(debuggee: Debuggee): object {
  const { program } = debuggee;
  if (debuggee.kind === 'launch') {
    const { args, cwd, env } = debuggee;
    return { program, args, cwd, env, terminal: 'console' };
  }
  if (debuggee.kind === 'pid') return { program, pid: debuggee.processId, stopOnEntry: true };
  const target = `target create ${JSON.stringify(program ?? '')}`;
  return debuggee.kind === 'core'
    ? { targetCreateCommands: [`${target} --core ${JSON.stringify(debuggee.coreFile)}`], processCreateCommands: [] }
    : {
        targetCreateCommands: [target],
        processCreateCommands: [`gdb-remote ${debuggee.host}:${debuggee.port}`],
        stopOnEntry: true,
      };
}
