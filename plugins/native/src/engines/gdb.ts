import { procPath } from 'debugmcp-plugin-api';
import { hasOtherMounts } from '../files.ts';
import type { Driver, DriverConfig, Debuggee } from './driver.ts';

/** Where distributions keep the printers of their libraries. A gdb from elsewhere does not look there. */
const SYSTEM_SCRIPTS = '/usr/share/gdb/auto-load';

const SETTINGS = [
  'confirm off',
  'width unlimited',
  'breakpoint pending on',
  // A printer may call the program. The inspector allows calls while it evaluates an expression of the agent's.
  'may-call-functions off',
  'unwindonsignal on',
  'max-value-size 16777216',
  // Nobody reads what gdb prints at a stop, and a big value takes long to print.
  'print frame-arguments none',
  'print frame-info short-location',
  'print finish off',
  'print asm-demangle on',
  'print thread-events off',
  'print inferior-events off',
  'debuginfod enabled off',
  // gdb would knock at a closed port for 15 s, and then call it silent.
  'tcp auto-retry off',
];

export function gdbDriver({ debuggee, bootLine, systemSymbols }: DriverConfig): Driver {
  const commands = [
    ...SETTINGS.map((setting) => `set ${setting}`),
    // Out of a stopped program's code, they cannot end it if gdb is killed.
    `set breakpoint always-inserted ${debuggee.kind === 'pid' ? 'off' : 'on'}`,
    // gdbserver and Windows pause with SIGINT. Elsewhere we pause with SIGSTOP.
    ...(debuggee.kind === 'remote' || process.platform === 'win32'
      ? []
      : ['handle SIGINT pass nostop noprint', 'handle SIGSTOP nopass']),
    ...(systemSymbols ? [] : ['set debug-file-directory']),
    ...(debuggee.kind === 'pid' ? whereFilesAre(debuggee.processId) : []),
    `add-auto-load-scripts-directory ${SYSTEM_SCRIPTS}`,
    `add-auto-load-safe-path ${SYSTEM_SCRIPTS}`,
    `python ${bootLine('None')}`,
  ];
  const files = [
    ...(debuggee.program ? [`--se=${debuggee.program}`] : []),
    ...(debuggee.kind === 'core' ? [`--core=${debuggee.coreFile}`] : []),
  ];
  return {
    args: ['-q', '-nx', '-i', 'dap', ...commands.flatMap((command) => ['-iex', command]), ...files],
    // gdb starts a program through the shell, and the inspector quotes for this one.
    env: { SHELL: '/bin/sh' },

    async prepare({ inspector }) {
      if (debuggee.kind !== 'launch') await inspector.request('open', { command: commandToOpen(debuggee) });
    },

    async begin({ inspector, onLaunched }) {
      if (debuggee.kind !== 'launch') return;
      const { args, env, cwd } = debuggee;
      onLaunched(((await inspector.request('start', { args, env, cwd })) as { pid: number }).pid);
    },

    move: ({ inspector }, order) => inspector.request('move', order),

    pause: ({ inspector }) => inspector.request('interrupt', {}),

    detach: ({ inspector }) => inspector.request('detach', {}),
  };
}

function commandToOpen(debuggee: Exclude<Debuggee, { kind: 'launch' }>): string | undefined {
  if (debuggee.kind === 'pid') return `attach ${debuggee.processId}`;
  // The command line has loaded it, since versions differ in how a command quotes a path.
  if (debuggee.kind === 'core') return undefined;
  return `target remote tcp:${debuggee.host.includes(':') ? `[${debuggee.host}]` : debuggee.host}:${debuggee.port}`;
}

/** gdb would enter another mount namespace to read a process's files, which a debug container has no right to do. */
function whereFilesAre(pid: number): string[] {
  return [
    `set solib-search-path ${procPath(pid, 'cwd')}`,
    ...(hasOtherMounts(pid) ? [`set sysroot ${procPath(pid, 'root')}`] : []),
  ];
}
