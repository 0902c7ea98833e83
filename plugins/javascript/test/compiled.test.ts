import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { byName } from '../../../test/support.ts';
import { at, serve } from './support.ts';
import { compilers, laterNode, runners } from './toolchains.ts';

const { host, project, finish } = await serve();
const [packages, tools] = [await runners(), await compilers()];
const NODES = {
  'this Node': { bin: (name: string) => join(dirname(process.execPath), name), skip: undefined },
  'Node 22': await laterNode(22),
  'Node 24': await laterNode(24),
};
/** V8's own conditions would take an hour for so many. */
const PASSES = 20_000_000;
const LAST = `i === ${PASSES - 1}`;
const SUM = [
  'function sum(count) {',
  "  const label = 'never read';",
  '  let total = 0;',
  '  for (let i = 0; i < count; i++) {',
  '    total += i % 2;',
  '  }',
  '  return total;',
  '}',
];

const envOf = (bin: string) => ({ PATH: `${bin}:${join(packages, 'node_modules/.bin')}:${process.env.PATH}` });
const counts = async () => (await host.call('list_breakpoints')).breakpoints.map(({ passes, hits }) => [passes, hits]);

for (const [name, node] of Object.entries(NODES)) {
  const [adapterLaunchConfig, skip] = [{ runtimeExecutable: node.bin('node') }, node.skip];

  test(`${name}: a hot condition stops with all locals, in CommonJS, a module and under tsx`, { skip }, async () => {
    const files = ['main.cjs', 'main.mjs', 'main.cts', 'main.mts'];
    const app = project(Object.fromEntries(files.map((file) => [file, [...SUM, `console.log(sum(${PASSES}));`]])));
    app.link(tools, 'tsx');
    for (const file of files) {
      const stop = await app.start(file, { adapterLaunchConfig, breakpoints: [{ line: 5, condition: LAST }] });
      assert.deepEqual([at(stop), stop.location.column, stop.stack.length], [`${file}:5`, 5, 1], JSON.stringify(stop));
      const expected = { i: `${PASSES - 1}`, count: `${PASSES}`, label: "'never read'", total: `${PASSES / 2 - 1}` };
      assert.deepEqual(byName(stop.locals), expected);
      assert.deepEqual(await counts(), [[PASSES, 1]]);
      await host.call('set_variable', { name: 'total', value: '41' });
      assert.match((await host.move('continue_execution')).output, /^42\n/);
      await host.call('close_debug_session', { all: true });
    }
  });

  test(`${name}: a condition goes into code that is loaded, and an edit of it stays there`, { skip }, async () => {
    const app = project({ 'main.mjs': [...SUM, 'sum(1);', `console.log(sum(${PASSES}));`, 'console.log("end");'] });
    const file = app.path('main.mjs');
    await app.start('main.mjs', { adapterLaunchConfig, breakpoints: [{ line: 10 }, { line: 11 }] });
    await host.call('set_breakpoint', { file, line: 5, condition: `i === ${PASSES / 2}` });
    const { lastStop, ...stop } = await host.move('continue_execution');
    assert.deepEqual([at(stop), stop.location.column, byName(stop.locals).i], ['main.mjs:5', 5, `${PASSES / 2}`]);
    await host.call('remove_breakpoint', { breakpointId: lastStop.breakpointIds[0] });
    await host.call('set_breakpoint', { file, line: 5, condition: `label && ${LAST}` });
    const { stops } = await finish(await host.move('continue_execution'));
    assert.deepEqual(stops.map(at), ['main.mjs:5', 'main.mjs:11']);
  });
}

test('a condition is as fast when it is set at a stop in its function, or while the program runs', async () => {
  const app = project({
    'stopped.cjs': [...SUM, `sum(${PASSES});`],
    'running.cjs': [...SUM, 'setInterval(() => sum(globalThis.count), 10);', "console.log('ready');"],
  });
  await app.start('stopped.cjs', { breakpoints: [{ line: 3 }] });
  await host.call('set_breakpoint', { file: app.path('stopped.cjs'), line: 5, condition: LAST });
  assert.equal(byName((await host.move('continue_execution')).locals).i, `${PASSES - 1}`);
  await host.call('close_debug_session', { all: true });

  await app.start('running.cjs', { untilOutput: 'ready' });
  await host.call('set_breakpoint', { file: app.path('running.cjs'), line: 5, condition: LAST });
  await host.call('evaluate_expression', { expression: `globalThis.count = ${PASSES}` });
  assert.equal(byName((await host.move('wait_for_stop')).locals).i, `${PASSES - 1}`);
});

const RUNNERS = {
  jest: ['jest', 'sum.test.js', "const { sum } = require('./sum.js');", 'module.exports = { sum };', 'this Node'],
  vitest: [
    'vitest run',
    'sum.test.ts',
    "import { it } from 'vitest'; import { sum } from './sum.js';",
    'export { sum };',
    'Node 24',
  ],
  mocha: [
    'mocha --timeout 0 sum.test.mjs',
    'sum.test.mjs',
    "import { sum } from './sum.js';",
    'exports.sum = sum;',
    'Node 22',
  ],
} as const;

for (const [name, [line, file, head, tail, node]] of Object.entries(RUNNERS)) {
  test(
    `under ${name}, rules run in the program, and a test that fails after a burst of awaits stops`,
    { skip: NODES[node].skip },
    async () => {
      const app = project({
        'sum.js': [...SUM, tail],
        [file]: [
          head,
          'async function check() {',
          '  for (let i = 0; i < 100_000; i++) await i;',
          "  throw new Error('wrong');",
          '}',
          "it('sums', async () => {",
          `  sum(${PASSES});`,
          '  await check();',
          `}${name === 'mocha' ? '' : ', 60_000'});`,
        ],
      });
      app.link(packages, name);
      const breakpoints = [
        { file: app.path('sum.js'), line: 5, condition: LAST },
        { file: app.path('sum.js'), line: 7, logMessage: 'total {total}' },
      ];
      const stop = await app.command(line, { env: envOf(NODES[node].bin('')), breakpoints, timeout: 60_000 });
      assert.deepEqual([at(stop), byName(stop.locals).label], ['sum.js:5', "'never read'"], JSON.stringify(stop));
      const failed = await host.move('continue_execution');
      assert.equal(failed.state, 'paused', JSON.stringify(failed));
      assert.deepEqual([at(failed), failed.lastStop.reason, failed.stack[0].line], [`${file}:4`, 'exception', 8]);
      assert.match(failed.output, /total 10000000\n/);
    },
  );
}

test('a program prints the same with rules compiled in', async () => {
  const program = [
    'class Cart {',
    '  #items = [1, 2];',
    '  total(extra) {',
    '    let sum = 0',
    '    for (const item of this.#items)',
    '      if (item > 1)',
    '        sum += item; else console.log(new Error().stack.split("\\n")[1])',
    '    switch (extra) {',
    '      case 1: // one',
    '        sum++',
    '    }',
    '    if (extra > 1) throw new RangeError(`no ${sum}`);',
    '    return sum;',
    '  }',
    '}',
    'console.log(new Cart().total(1), Cart.toString(), Object.getOwnPropertyNames(globalThis).length);',
    'Error.stackTraceLimit = 2;',
    'new Cart().total(2);',
  ];
  const app = project({ 'main.cjs': program, 'main.mjs': program, 'main.ts': program });
  app.link(tools, 'tsx');
  for (const [file, ...flags] of [['main.cjs'], ['main.mjs'], ['main.ts', '--import', 'tsx']]) {
    const breakpoints = [4, 6, 7, 10, 13].map((line) => ({ line, condition: 'this.#items.length > 2' }));
    const { stops } = await finish(await app.start(file, { breakpoints }));
    assert.deepEqual(stops.map(at), [`${file}:12`]);
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    const plain = spawnSync(process.execPath, [...flags, app.path(file)], { cwd: app.folder, env, encoding: 'utf8' });
    assert.deepEqual([await host.output('stdout'), await host.output('stderr')], [plain.stdout, plain.stderr]);
    assert.deepEqual(
      (await counts()).map(([passes]) => passes),
      [2, 4, 2, 1, 1],
    );
    await host.call('close_debug_session', { all: true });
  }
});

test('steps, evaluations and the calls of a condition pass compiled-in code without a trace', async () => {
  const app = project({
    'main.cjs': [
      'function twice(n) {',
      '  const result = n * 2;',
      '  return result;',
      '}',
      'let a = twice(1);',
      'a = twice(a);',
      'a = twice(a);',
      'console.log(a);',
    ],
  });
  const breakpoints = [
    { line: 2, logMessage: 'n={n}' },
    { line: 3, condition: 'result.missing.field' },
    { line: 6, condition: 'twice(a) === 4' },
    { line: 7, condition: 'twice(a) === 0' },
  ];
  const first = await app.start('main.cjs', { breakpoints, breakOnExceptions: 'all' });
  assert.match(first.lastStop.conditionError, /TypeError/);
  const stops = [await host.move('continue_execution')];
  assert.equal((await host.call('evaluate_expression', { expression: 'twice(21)' })).result, '42');
  for (const tool of ['step_into', 'step_over', 'step_out', 'step_over']) stops.push(await host.move(tool));
  assert.deepEqual(stops.map(({ location }) => location.line).slice(0, 4), [6, 2, 3, 7]);
  assert.deepEqual(
    (await host.call('get_scopes')).scopes.map(({ name }) => name),
    ['Local', 'Global'],
  );
  await finish(stops.at(-1));
  assert.equal(await host.output('console'), 'n=1\nn=2\nn=4\n');
});

test('a hot logpoint loses no hit, up to the exit of a process under a command', async () => {
  const program = [...SUM, 'sum(60_000);', "process.on('exit', () => sum(2));", 'process.exit(3);'];
  const app = project({ 'main.cjs': program });
  const breakpoints = [
    { file: app.path('main.cjs'), line: 5, logMessage: '{label} {i}' },
    { function: 'sum', logMessage: 'sum of {count}', hitCondition: '>=1' },
  ];
  const end = await app.command('node main.cjs', { breakpoints });
  assert.equal(end.exitCode, 3);
  assert.match(end.output, /never read 59999\nsum of 2\nnever read 0\nnever read 1\n$/);
  assert.equal((await counts())[0][1], 60_002);
});

test('after a burst of awaits, a stop has its async callers, and a rejection stops at its throw', async () => {
  const app = project({
    'main.mjs': [
      'async function inner() {',
      '  for (let i = 0; i < 100_000; i++) await i;',
      "  const reason = 'late';",
      '  throw new Error(reason);',
      '}',
      'async function outer() {',
      '  await inner();',
      '}',
      'await outer();',
    ],
  });
  const { stops } = await finish(await app.start('main.mjs', { breakpoints: [{ line: 3 }] }));
  assert.deepEqual(stops.map(at), ['main.mjs:3', 'main.mjs:4']);
  for (const { stack } of stops)
    assert.deepEqual(
      stack.map(({ line, async }) => [line, async]),
      [
        [7, true],
        [9, true],
      ],
    );
  assert.equal(byName(stops[1].locals).reason, "'late'");
});
