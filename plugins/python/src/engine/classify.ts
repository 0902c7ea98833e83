import type { CodeKind } from 'debugmcp-plugin-api';

const LIBRARY = /\/(site-packages|dist-packages|lib\/python3\.\d+t?|Lib)\//;
/** The machinery that starts programs, imports, threads, tasks, workers and tests, and the debugger itself. */
const MACHINERY = new RegExp(
  `/(${[
    'runpy\\.py',
    'importlib/_bootstrap(_external)?\\.py',
    'asyncio/(base_events|events|runners)\\.py',
    'multiprocessing/(spawn|forkserver|context|popen_\\w+)\\.py',
    'unittest/(__main__|case|main|runner|suite)\\.py',
    '(_?pytest|pluggy|xdist|execnet|debugpy)/.*',
    '_?pydev[^/]*(/.*)?',
  ].join('|')})$`,
);

export function classify(code: { path?: string; function?: string }, bootFolder: string | undefined): CodeKind {
  const { path } = code;
  if (!path || /<[^/]*>$/.test(path) || (bootFolder && path.startsWith(bootFolder))) return 'internal';
  const slashed = path.replaceAll('\\', '/');
  if (!LIBRARY.test(slashed)) return 'user';
  const startsWorker =
    /\/(threading|multiprocessing\/process)\.py$/.test(slashed) &&
    /^(_bootstrap(_inner)?|run|start)$/.test(code.function ?? '');
  return startsWorker || MACHINERY.test(slashed) ? 'internal' : 'library';
}
