import { before } from '../hooks/patch.ts';
import type { Tests } from '../runtime/tests.ts';

interface Runnable {
  type: 'test' | 'hook';
  file?: string;
  ctx?: { currentTest?: Runnable };
  titlePath(): string[];
  isPending(): boolean;
}

export const MOCHA_RUNNER = /[\\/]mocha[\\/]lib[\\/]runner\.c?js$/;

export function watchMocha(exported: unknown, tests: Tests): void {
  const runner = (typeof exported === 'function' ? exported : (exported as { Runner?: unknown }).Runner) as () => void;
  const nameOf = (runnable: Runnable): string => runnable.titlePath().join(' > ');
  tests.hasRunner = true;
  before(runner.prototype as object, 'emit', (_runner, args) => {
    const [event, runnable, error] = args as [string, Runnable, unknown];
    if (event === 'test') tests.begin(runnable, nameOf(runnable), runnable.file);
    else if (event === 'pass') tests.finish(runnable, 'passed');
    else if (event === 'retry') tests.finish(runnable, 'skipped');
    else if (event === 'end') tests.checkWanted();
    else if (event === 'pending') {
      if (tests.isOpen(runnable)) tests.finish(runnable, 'skipped');
      else tests.skip(nameOf(runnable), runnable.file);
    } else if (event === 'fail') {
      const current = runnable.ctx?.currentTest;
      const test = runnable.type === 'hook' && current && tests.isOpen(current) ? current : runnable;
      tests.begin(test, nameOf(test), test.file);
      tests.fail(test, error);
      tests.finish(test, 'failed');
    }
  });
}
