import assert from 'node:assert/strict';
import { byName, lines, where, write } from '../../../test/support.ts';
import { logged, onBoth, onNewest } from './support.ts';

const PYTESTS = lines(
  'import pytest',
  '@pytest.mark.parametrize("text", ["a", "a or b", "[x]::*", "é"])',
  'def test_echo(text):',
  '    print(text)',
  'class TestCart:',
  '    def test_total(self, tmp_path):',
  '        total = 3',
  '        assert total == 4',
  '    def test_total_of_none(self):',
  '        with pytest.raises(KeyError): {}[0]',
);

onNewest('pytest: a name matches exactly, with its parameters or for all of them', async ({ host }) => {
  const scriptPath = write(host, 'test_cart.py', PYTESTS);
  const expected = {
    'test_echo[a]': ['a'],
    'test_echo[[x]::*]': ['[x]::*'],
    'test_echo[é]': ['é'],
    test_echo: ['a', 'a or b', '[x]::*', 'é'],
  };
  for (const [test, texts] of Object.entries(expected)) {
    const end = await host.move('start_debugging', {
      scriptPath,
      test,
      breakpoints: [{ line: 4, logMessage: '{text}' }],
    });
    assert.deepEqual([end.exitCode, await logged(host)], [0, texts]);
  }
  const error = await host.refuse(
    'start_debugging',
    { scriptPath, test: 'test_totl', timeout: 60_000 },
    'invalid_argument',
  );
  assert.match(error, /No test is named "test_totl".*"TestCart::test_total"/);
});

onNewest('pytest: a failing assertion pauses in the test, with its fixtures alive', async ({ host }) => {
  const stop = await host.move('start_debugging', { scriptPath: write(host, 'test_cart.py', PYTESTS), test: '*' });
  assert.deepEqual(
    [where(stop), stop.lastStop.text, stop.stack],
    ['test_total:8', 'AssertionError: assert 3 == 4', []],
  );
  assert.deepEqual(Object.keys(byName(stop.locals)), ['self', 'tmp_path', 'total']);
  assert.equal(
    (await host.call('evaluate_expression', { expression: 'tmp_path.exists(), total' })).result,
    '(True, 3)',
  );
  const end = await host.move('continue_execution');
  assert.equal(end.exitCode, 1);
  assert.match(end.output, /1 failed, 5 passed/);
});

onNewest('pytest: a file that cannot be imported is not taken for a wrong name', async ({ host }) => {
  const scriptPath = write(host, 'test_broken.py', lines('import no_such_module'));
  assert.equal(where(await host.move('start_debugging', { scriptPath, test: 'test_any' })), '<module>:1');
  const end = await host.move('continue_execution');
  assert.equal(end.exitCode, 2);
  assert.match(end.output, /No module named 'no_such_module'/);
});

onBoth('unittest: failures pause, subtests too, and a wrong name lists near ones', async ({ host }) => {
  write(host, 'suite/__init__.py', 'LIMIT = 2\n');
  const cases = lines(
    'import unittest',
    'from . import LIMIT',
    'class Limits(unittest.TestCase):',
    '    def test_each(self):',
    '        for n in 1, 2:',
    '            with self.subTest(n): self.assertLess(n, LIMIT)',
    '        self.assertEqual(n, 3)',
    '    def test_each_other(self):',
    '        raise KeyError',
  );
  const launch = {
    scriptPath: write(host, 'suite/test_limits.py', cases),
    adapterLaunchConfig: { testRunner: 'unittest' },
  };
  const entry = await host.move('start_debugging', { ...launch, test: 'Limits.test_each', stopOnEntry: true });
  assert.deepEqual(
    [where(entry), entry.lastStop.reason, entry.location.file],
    ['<module>:1', 'entry', launch.scriptPath],
  );
  const stop = await host.move('continue_execution');
  assert.deepEqual(
    [where(stop), byName(stop.locals).n, stop.lastStop.text],
    ['test_each:6', '2', 'AssertionError: 2 not less than 2'],
  );
  assert.equal(where(await host.move('continue_execution')), 'test_each:7');
  assert.match((await host.move('continue_execution')).output, /Ran 1 test.*failures=2/s);
  const error = await host.refuse(
    'start_debugging',
    { ...launch, test: 'test_eac', timeout: 60_000 },
    'invalid_argument',
  );
  assert.match(error, /The nearest are: "Limits.test_each"/);
});
