import type { Tests } from '../runtime/tests.ts';

interface Block {
  name: string;
  parent?: Block;
}

interface CircusEvent {
  name: string;
  test?: Block & { errors: unknown[]; failing?: boolean };
  error?: unknown;
}

interface Environment {
  handleTestEvent?: (event: CircusEvent, state: unknown) => unknown;
}

type Adapter = (
  globalConfig: unknown,
  config: unknown,
  environment: Environment,
  runtime: unknown,
  path: string,
) => unknown;

export const JEST_RUNNER = /[\\/]jest-circus[\\/](build[\\/])?runner\.js$/;

/** Returns the runner to export. Circus tells a test's environment of each event. */
export function watchJest(exported: unknown, tests: Tests, onEnd: () => void): unknown {
  const adapter = (typeof exported === 'function' ? exported : (exported as { default: unknown }).default) as Adapter;
  tests.hasRunner = true;
  const watched: Adapter = (globalConfig, config, environment, runtime, path, ...rest) => {
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state): unknown => {
      handle(event, path, tests);
      return own?.(event, state);
    };
    const run = adapter(globalConfig, config, environment, runtime, path, ...rest) as Promise<unknown>;
    const onLoadError = (error: unknown): void => tests.fail(undefined, error);
    void run.then(() => tests.checkWanted(), onLoadError).then(onEnd);
    return run;
  };
  return typeof exported === 'function' ? watched : { __esModule: true, default: watched };
}

function handle({ name, test, error }: CircusEvent, path: string, tests: Tests): void {
  if (name === 'hook_failure' || name === 'error') return tests.fail(test, error);
  if (!test) return;
  if (name === 'test_started' || name === 'test_fn_start') tests.begin(test, nameOf(test), path);
  else if (name === 'test_skip' || name === 'test_todo') tests.skip(nameOf(test), path);
  else if (name === 'test_done') {
    const [first] = test.errors;
    tests.begin(test, nameOf(test), path);
    if (test.errors.length > 0) tests.fail(test, Array.isArray(first) ? (first[0] ?? first[1]) : first);
    tests.finish(test, test.errors.length > 0 ? 'failed' : 'passed');
  }
}

function nameOf({ name, parent }: Block): string {
  return parent?.parent ? `${nameOf(parent)} > ${name}` : name;
}
