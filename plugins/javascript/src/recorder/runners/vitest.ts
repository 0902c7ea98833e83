import { describe } from '../runtime/reflect.ts';
import type { Tests } from '../runtime/tests.ts';

interface Task {
  type: string;
  name: string;
  mode: string;
  suite?: Task;
  file?: { filepath?: string };
  filepath?: string;
  tasks?: Task[];
  result?: { state: string; duration?: number; errors?: unknown[] };
}

const watched = new WeakSet<object>();

/** A worker's state names the task that runs, and names its suite again once the task has a result. */
export function watchVitest(global: object, tests: Tests, onEnd: () => void): void {
  const state = describe(global, '__vitest_worker__')?.value as { current?: Task } | undefined;
  if (!state || watched.has(state)) return;
  watched.add(state);
  tests.hasRunner = true;
  const running = new Set<Task>();
  let current = state.current;
  let file = current;

  const set = (task: Task | undefined): void => {
    current = task;
    for (const each of running) {
      const { state: outcome, duration, errors = [] } = each.result ?? {};
      if (task && duration === undefined) continue;
      running.delete(each);
      if (outcome === 'fail') tests.fail(each, errors[0]);
      tests.finish(each, outcome === 'fail' ? 'failed' : outcome === 'pass' ? 'passed' : 'skipped');
    }
    if (task?.filepath) file = task;
    if (task?.type === 'test' || task?.type === 'custom') {
      if (task.mode !== 'run' && task.mode !== 'queued') return;
      running.add(task);
      tests.begin(task, nameOf(task), task.file?.filepath);
    } else if (!task) {
      if (file) reportRest(file, tests);
      file = undefined;
      tests.checkWanted();
      onEnd();
    }
  };
  Object.defineProperty(state, 'current', { get: () => current, set, enumerable: true, configurable: true });
}

/** Tests that did not run, and the errors of loading a file and of `beforeAll`. */
function reportRest(task: Task, tests: Tests): void {
  const { tasks, result, file } = task;
  if (!tasks) return result?.duration === undefined ? tests.skip(nameOf(task), file?.filepath) : undefined;
  if (result?.errors?.length) tests.fail(undefined, result.errors[0]);
  for (const each of tasks) reportRest(each, tests);
}

function nameOf({ name, suite }: Task): string {
  return suite && !suite.filepath && suite.name ? `${nameOf(suite)} > ${name}` : name;
}
