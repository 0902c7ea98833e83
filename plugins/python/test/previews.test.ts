import assert from 'node:assert/strict';
import { join } from 'node:path';
import { byName } from '../../../test/support.ts';
import { on, onAll, onBoth, onNewest, project } from './support.ts';

const changed = ({ locals }) => locals.filter((each) => each.changed).map(({ name }) => name);

onBoth('a change inside an object marks it, and a look inside does not', async ({ host, run }) => {
  const program = [
    'import decimal, pathlib',
    'class Node: pass',
    'def main():',
    '  many, tree, still = list(range(999)), Node(), [[[[Node(), pathlib.Path("a")]]]]',
    '  tree.kids = [{"a": [[decimal.Decimal(1)]]}]',
    '  many[900] = -1',
    '  tree.kids[0]["a"][0][0] += 1',
    '  pass',
    'main()',
  ];
  await run(program, { breakpoints: [{ line: 6 }] });
  await host.call('evaluate_expression', { expression: 'vars(still[0][0][0][0]), str(still)' });
  assert.deepEqual(changed(await host.move('step_over')), ['many']);
  assert.deepEqual(changed(await host.move('step_over')), ['tree']);
});

onNewest('maxLength gives the whole of a value that fits, at any depth', async ({ host, run }) => {
  await run(['pass'], { breakpoints: [{ line: 1 }] });
  const expression = `{'k': {'j': [[[('${'a'.repeat(200)}', 'b')]]]}, 'l': 'c'}`;
  const show = (maxLength) => host.call('evaluate_expression', { expression, maxLength });
  assert.equal((await show(expression.length)).result, expression);
  assert.equal((await show(expression.length - 1)).truncated, true);
});

onAll("imported names and unittest's own fields are out of the way", async ({ host }) => {
  const folder = project(host, {
    'consts.py': ['globals().update({f"C{i}": i for i in range(40)})'],
    'main.py': [
      'from consts import *',
      'from os import sep, linesep as ending',
      'import unittest',
      'mine = C1 = 1',
      'class Case(unittest.TestCase):',
      '  def test(self):',
      '    from math import pi',
      '    self.total = 2',
      '    pass',
      'unittest.main()',
    ],
  });
  const breakpoints = [{ line: 10 }, { line: 9 }];
  const stop = await host.move('start_debugging', { scriptPath: join(folder, 'main.py'), breakpoints });
  assert.deepEqual(byName(stop.locals), { mine: '1', C1: '1' });
  assert.deepEqual(byName((await host.move('continue_execution')).locals), { self: 'Case(total=2)' });
});

onNewest('what an evaluation printed is in its reply once, whoever captures it', async ({ host }) => {
  const cwd = project(host, {
    'test_it.py': [
      'import sys',
      'def test_it():',
      '  print("before")',
      '  pass',
      'if __name__ == "__main__": test_it()',
    ],
  });
  const [scriptPath, expression] = [join(cwd, 'test_it.py'), 'print("out"), print("err", file=sys.stderr)'];
  const launches = [
    { scriptPath },
    { scriptPath, test: 'test_it' },
    ...['python test_it.py', 'pytest', 'pytest --capture=sys', 'pytest -s'].map((command) => ({ command, cwd })),
  ];
  for (const launch of launches) {
    await host.move('start_debugging', { ...launch, breakpoints: [{ file: scriptPath, line: 4 }] });
    const { output = '' } = await host.call('evaluate_expression', { expression });
    assert.deepEqual(output.trim().split('\n').toSorted(), ['err', 'out'], JSON.stringify(launch));
    await host.call('close_debug_session', { all: true });
  }
});

on('pandas', "arrays and data frames show shape and type, and run none of the program's code", async (bench) => {
  const { host, run } = bench;
  const program = [
    'import numpy as np, pandas as pd',
    'class Mine(pd.DataFrame):',
    '  shape = dtypes = columns = property(lambda _: print("ran"))',
    'def main(mine):',
    '  frame = pd.DataFrame({"id": range(5000), "amount": 1.5, "day": np.datetime64("2024-01-01", "s")})',
    '  grid, series = np.ones((5000, 3)), pd.Series([1, 2], name="n")',
    '  frame.loc[4000, "amount"] = np.nan',
    '  grid[4000, 1] = 2',
    '  pass',
    'main(Mine(np.ones((2, 1))))',
  ];
  const stop = await run(program, { breakpoints: [{ line: 7 }], timeout: 100_000 });
  const { grid, ...tables } = byName(stop.locals);
  assert.match(grid, /^array\(\[\[1\.0, 1\.0, 1\.0\], .*… 5000 items\], shape=\(5000, 3\), dtype=float64\)$/);
  assert.deepEqual(tables, {
    mine: 'Mine(shape=(2, 1), dtypes={0: float64})',
    frame: "DataFrame(shape=(5000, 3), dtypes={'id': int64, 'amount': float64, 'day': datetime64[s]})",
    series: "Series(shape=(2,), dtype=int64, name='n')",
  });
  assert.deepEqual(changed(await host.move('step_over')), ['frame']);
  assert.deepEqual(changed(await host.move('step_over')), ['grid']);
  assert.equal(await host.output('stdout'), '');
  assert.match((await host.call('evaluate_expression', { expression: 'frame.info()' })).output, /5000 entries/);
});
