import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName } from '../../../test/support.ts';
import { at, serve } from './support.ts';
import { runners } from './toolchains.ts';

const packages = await runners();
const { host, project, finish } = await serve();
const NAME = 'adds (1+1) "$x"';

const ASSERT = {
  equal: (value, wanted) => `assert.strictEqual(${value}, ${wanted});`,
  throws: (call) => `assert.throws(${call});`,
  rejects: (call) => `await assert.rejects(${call});`,
};
const EXPECT = {
  equal: (value, wanted) => `expect(${value}).toBe(${wanted});`,
  throws: (call) => `expect(${call}).toThrow();`,
  rejects: (call) => `await expect(${call}).rejects.toThrow();`,
};

/** The wanted test expects two errors, and then fails on line 10. */
function suite(head: string, { equal, throws, rejects }): string[] {
  return [
    head,
    "const fail = () => { throw new Error('expected'); };",
    "describe('sums', () => {",
    `  it('also ${NAME}', () => { console.log('OTHER'); });`,
    `  it('${NAME}', async () => {`,
    `    ${throws('() => fail()')}`,
    `    ${rejects('async () => { await null; fail(); }')}`,
    '    try { fail(); } catch {}',
    '    const sum = 1 + 1;',
    `    ${equal('sum', 3)}`,
    '  });',
    '});',
  ];
}

const NODE_TEST = "import assert from 'node:assert'; import { describe, it } from 'node:test'; enum Typed {}";

for (const [runner, file, text] of [
  ['node:test', 'sum.test.mts', suite(NODE_TEST, ASSERT)],
  ['vitest', 'sum.test.ts', suite("import { describe, expect, it } from 'vitest'; enum Typed {}", EXPECT)],
  ['jest', 'sum.test.js', suite('', EXPECT)],
  ['mocha', 'sum.test.js', suite("const assert = require('node:assert');", ASSERT)],
] as const) {
  const open = () => {
    const app = project({ [file]: text });
    if (runner !== 'node:test') app.link(packages, runner);
    return app;
  };

  test(`${runner}: one test runs, and its failing assertion stops with its locals`, async () => {
    const { stops, end } = await finish(await open().start(file, { test: NAME, breakpoints: [{ line: 6 }] }));
    assert.deepEqual(stops.map(at), [`${file}:6`, `${file}:10`], JSON.stringify([stops, end]));
    assert.deepEqual([stops[1].lastStop.reason, byName(stops[1].locals).sum], ['exception', '2']);
    assert.equal(end.exitCode, 1);
    assert.doesNotMatch(await host.output(), /OTHER/);
  });

  test(`${runner}: a suite's name runs its tests, in plain text`, async () => {
    // Where CI is set, Jest colours its code frames in a plain run too.
    const { stops } = await finish(await open().start(file, { test: 'sums', env: { TERM: 'xterm', CI: '' } }));
    const output = await host.output();
    assert.deepEqual([stops.map(at), /OTHER/.test(output), output.includes('\x1b')], [[`${file}:10`], true, false]);
  });

  test(`${runner}: a name that matches nothing lists near ones`, async () => {
    const args = { scriptPath: open().path(file), test: 'adds (1+1)', timeout: 60_000 };
    const words = await host.refuse('start_debugging', { ...args, timeout: 60_000 }, 'invalid_argument');
    assert.ok(words.includes(`The nearest are: ${JSON.stringify(NAME)}`), words);
  });
}

test('* runs all of the file', async () => {
  const { start } = project({ 'sum.test.mts': suite(NODE_TEST, ASSERT) });
  const { stops } = await finish(await start('sum.test.mts', { test: '*', breakpoints: [{ line: 4 }] }));
  assert.equal(at(stops.at(-1)), 'sum.test.mts:10');
  assert.match(await host.output(), /OTHER/);
});
