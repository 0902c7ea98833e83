interface VitestTask {
  fails?: boolean;
  retry?: number | { count?: number };
  result?: { retryCount?: number };
}

interface JestState {
  currentlyRunningTest?: { failing?: boolean; invocations: number } | null;
}

/** Whether Vitest's or Jest's current test is meant to fail, or has another try. It runs in the test's own context. */
export function mayStillPass(global: Record<string | symbol, unknown>): boolean {
  const task = (global['__vitest_worker__'] as { current?: VitestTask } | undefined)?.current;
  if (task) {
    const retries = typeof task.retry === 'object' ? task.retry.count : task.retry;
    return task.fails === true || (task.result?.retryCount ?? 0) < (retries ?? 0);
  }
  const key = Object.getOwnPropertySymbols(global).find(({ description }) => description === 'JEST_STATE_SYMBOL');
  const test = key && (global[key] as JestState).currentlyRunningTest;
  return test ? test.failing === true || test.invocations <= Number(global[Symbol.for('RETRY_TIMES')]) : false;
}
