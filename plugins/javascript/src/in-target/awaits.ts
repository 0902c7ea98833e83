/** Positions are counted from 0. */
export interface AwaitSite {
  name: string;
  file: string;
  position: { lineNumber: number; columnNumber: number };
  functionStart: { lineNumber: number; columnNumber: number };
}

export interface AwaitTracker {
  /** For each pending `await`, oldest first: where it is, and then its callers. */
  pending(): AwaitSite[][];
  /** The functions that wait for the one that is running, innermost first. */
  callers(): AwaitSite[];
  resume(): void;
  stop(): void;
}

/**
 * V8 cannot list the functions that wait, and collects one that nothing can wake. So each await is noted as it begins.
 * After `budget` of them in a second it stops until `resume`, and compiles a script named `spentUrl` to say so.
 */
export function trackAwaits(load: typeof process.getBuiltinModule, budget: number, spentUrl: string): AwaitTracker {
  type Note = { promise?: object; stack?: NodeJS.CallSite[] };
  const [KEPT, FRAMES] = [1000, 10];
  const { promiseHooks } = load('node:v8');
  const { compileFunction } = load('node:vm');
  const { inspect } = load('node:util');
  const notes = new WeakMap<object, Note>();
  const pending = new Set<Note>();
  const capture = Error.captureStackTrace.bind(Error);
  // This is our own realm's Error.
  Error.prepareStackTrace = (_error, sites) => sites;
  const start = (): (() => void) => promiseHooks.createHook({ init, settled }) as () => void;
  let stop = start();
  let [left, since] = [budget, Date.now()];

  function init(promise: object, parent: object | undefined): void {
    if (!parent) return;
    const note = { promise };
    capture(note, init);
    notes.set(promise, note);
    if (--left === 0) checkRate(note);
    if (pending.add(note).size <= 2 * KEPT) return;
    for (const oldest of [...pending].slice(0, KEPT)) pending.delete(oldest);
  }

  function checkRate({ stack = [] }: Note): void {
    // Loading modules takes many awaits, and ends by itself.
    const isLoading = stack[0]?.getFileName()?.startsWith('node:internal/modules/');
    const isFast = Date.now() - since < 1000;
    [left, since] = [budget, Date.now()];
    if (!isFast || isLoading) return;
    stop();
    compileFunction('', [], { filename: spentUrl });
  }

  function settled(promise: object): void {
    const note = notes.get(promise);
    if (note && pending.delete(note)) notes.delete(promise);
  }

  const at = (line: number | null, column: number | null): AwaitSite['position'] => ({
    lineNumber: (line ?? 1) - 1,
    columnNumber: (column ?? 1) - 1,
  });
  const siteOf = (site: NodeJS.CallSite): AwaitSite => ({
    name: site.getFunctionName() ?? '',
    file: site.getScriptNameOrSourceURL() ?? '',
    position: at(site.getLineNumber(), site.getColumnNumber()),
    functionStart: at(site.getEnclosingLineNumber(), site.getEnclosingColumnNumber()),
  });
  // When the program has hooks too, Node calls ours from a function of its own.
  const isDispatch = (site: NodeJS.CallSite): boolean => site.getFileName() === 'node:internal/promise_hooks';
  // It may have settled while nothing was noted.
  const isPending = ({ promise }: Note): boolean =>
    /^[^{]*\{\s*<pending>/.test(inspect(promise, { depth: 0, customInspect: false, colors: false }));
  return {
    stop: () => stop(),
    resume() {
      stop();
      stop = start();
      [left, since] = [budget, Date.now()];
    },
    pending: () =>
      [...pending]
        .filter(isPending)
        .map(({ stack = [] }) => Array.from(stack).flatMap((site) => (isDispatch(site) ? [] : siteOf(site)))),
    callers() {
      const note: Note = {};
      Error.stackTraceLimit = Infinity;
      capture(note);
      Error.stackTraceLimit = FRAMES;
      return Array.from(note.stack ?? []).flatMap((site) => (site.isAsync() ? siteOf(site) : []));
    },
  };
}
