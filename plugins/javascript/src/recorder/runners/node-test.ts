import { createHook, executionAsyncResource } from 'node:async_hooks';
import { fileURLToPath } from 'node:url';
import { before, onLookup } from '../hooks/patch.ts';
import { fieldOf, textField } from '../runtime/reflect.ts';
import type { Tests } from '../runtime/tests.ts';

/** Node's own object for a test, a suite or a hook. */
interface Test {
  name: string;
  parent: Test | null;
  loc?: { file?: string };
  error: unknown;
  passed: boolean;
  finished?: boolean;
  skipped?: boolean;
  filtered?: boolean;
  isTodo?: boolean;
}

const TAKES_SUITES = Number.parseInt(process.versions.node, 10) >= 22;

/** node:test exports no class, and tells its reporters of a test only later. Its tests are async resources, though. */
export function watchNodeTest(tests: Tests): { expectRunner: () => void } {
  let prototype: object | undefined;
  let isExpected = false;
  const isTest = (each: object): each is Test => Reflect.getPrototypeOf(each) === prototype && !!(each as Test).parent;
  const begin = (test: Test): void => {
    if (!test.finished && !test.skipped && !test.filtered) tests.begin(test, nameOf(test), pathOf(test));
  };

  const adopt = (resource: object): void => {
    const found = Reflect.getPrototypeOf(resource);
    if (prototype || !found || textField(fieldOf(found, 'constructor'), 'name') !== 'Test') return;
    if (!Object.hasOwn(found, 'postRun') || !Object.hasOwn(found, 'getRunArgs')) return;
    prototype = found;
    tests.hasRunner = true;
    hook.disable();
    onLookup<Test>(found, 'getRunArgs', (test) => isTest(test) && begin(test));
    before<Test>(found, 'fail', (test, [error]) => {
      if (!test.isTodo && textField(error, 'failureType') !== 'subtestsFailed') {
        if (test.parent && textField(error, 'failureType') !== 'cancelledByParent') report(test, error);
      }
    });
    onLookup<Test>(found, 'postRun', (test) => {
      if (!test.parent && Reflect.getPrototypeOf(test) === found) return tests.checkWanted();
      if (!isTest(test)) return;
      if (!tests.isOpen(test)) return test.skipped && !test.finished && tests.skip(nameOf(test), pathOf(test));
      const isSkipped = test.skipped || test.isTodo;
      if (!test.passed && !isSkipped && test.error) report(test, test.error);
      tests.finish(test, isSkipped ? 'skipped' : test.passed ? 'passed' : 'failed');
    });
  };
  const report = (test: Test, error: unknown): void => {
    const cause = textField(error, 'code') === 'ERR_TEST_FAILURE' ? fieldOf(error, 'cause') : undefined;
    tests.fail(test, cause ?? error);
  };
  // The runner turns async hooks on itself, so this one changes nothing.
  const hook = createHook({ init: (_id, type, _trigger, resource) => (type === 'Test' ? adopt(resource) : undefined) });

  tests.findCaller = (): object | undefined => {
    const resource = executionAsyncResource();
    if (!prototype) adopt(resource);
    if (!isTest(resource)) return undefined;
    begin(resource);
    return resource;
  };
  return {
    expectRunner(): void {
      if (!isExpected && !prototype) hook.enable();
      isExpected = tests.hasRunner = true;
    },
  };
}

function nameOf({ name, parent }: Test): string {
  return TAKES_SUITES && parent?.parent ? `${nameOf(parent)} > ${name}` : name;
}

function pathOf({ loc }: Test): string | undefined {
  return loc?.file?.startsWith('file:') ? fileURLToPath(loc.file) : loc?.file;
}
