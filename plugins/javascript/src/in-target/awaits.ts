import type * as V8 from 'node:v8';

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
  stop(): void;
}

/** V8 cannot list the functions that wait, and collects one that nothing can wake. So each await is noted as it begins. */
export function trackAwaits(promiseHooks: typeof V8.promiseHooks): AwaitTracker {
  type Note = { stack?: NodeJS.CallSite[] };
  const KEPT = 1000;
  const notes = new WeakMap<object, Note>();
  const pending = new Set<Note>();
  const capture = Error.captureStackTrace.bind(Error);
  // This is our own realm's Error.
  Error.prepareStackTrace = (_error, sites) => sites;

  function init(promise: object, parent: object | undefined): void {
    if (!parent) return;
    const note = {};
    capture(note, init);
    notes.set(promise, note);
    if (pending.add(note).size <= 2 * KEPT) return;
    for (const oldest of [...pending].slice(0, KEPT)) pending.delete(oldest);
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
  return {
    stop: promiseHooks.createHook({ init, settled }) as () => void,
    pending: () =>
      [...pending].map(({ stack = [] }) => Array.from(stack).flatMap((site) => (isDispatch(site) ? [] : siteOf(site)))),
  };
}
