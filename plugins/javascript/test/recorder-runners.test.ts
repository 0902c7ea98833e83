import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project } from './recorder-support.ts';
import { runners } from './toolchains.ts';

const packages = await runners();
const TAX = ['function tax(amount, rate) {', '  const due = amount * rate;', '  return due;', '}'];

function suite(head: string, equal: (actual: string, expected: number) => string): string[] {
  return [
    head,
    "describe('shop', () => {",
    '  beforeEach(() => { tax(0, 0); });',
    `  it('passes', () => { ${equal('tax(1, 1)', 1)} });`,
    "  it.skip('is skipped', () => {});",
    `  it('fails', async () => { await null; ${equal('tax(2, 3)', 7)} });`,
    '});',
  ];
}

const asserts = (actual: string, expected: number) => `assert.strictEqual(${actual}, ${expected});`;
const expects = (actual: string, expected: number) => `expect(${actual}).toBe(${expected});`;
const ASSERT = "import assert from 'node:assert'; import { tax } from './tax.mjs';";
const TAX_MODULE = [...TAX, 'export { tax };'];

const CASES = {
  'node:test': {
    files: {
      'tax.mjs': TAX_MODULE,
      'a.test.mjs': suite(`${ASSERT} import { beforeEach, describe, it } from 'node:test';`, asserts),
    },
    args: ['--test', 'a.test.mjs'],
  },
  mocha: {
    files: { 'tax.mjs': TAX_MODULE, 'a.test.mjs': suite(ASSERT, asserts) },
    args: ['node_modules/mocha/bin/mocha.js', 'a.test.mjs'],
  },
  vitest: {
    files: { 'tax.ts': TAX_MODULE, 'a.test.ts': suite("import { tax } from './tax';", expects) },
    args: ['node_modules/vitest/vitest.mjs', 'run', '--globals'],
  },
  jest: {
    files: {
      'tax.js': [...TAX, 'exports.tax = tax;'],
      'a.test.js': suite("const { tax } = require('./tax');", expects),
    },
    args: ['node_modules/jest/bin/jest.js', '--coverage', '--cacheDirectory=cache'],
  },
};

for (const [runner, { files, args }] of Object.entries(CASES)) {
  test(`${runner}: each test has its calls, and a failure has its exception and both sides`, async () => {
    const app = project(files, runner === 'node:test' ? {} : { [runner]: packages });
    const { result, tests, calls, named, of } = await app.record(args);
    const details = JSON.stringify([result, tests, of('notice')]);
    assert.deepEqual([result.status, of('notice'), of('end').length > 0], [1, [], true], details);
    const outcomes = tests.map(({ name, outcome }) => `${name.replace('shop > ', '')}: ${outcome}`);
    assert.deepEqual(outcomes.sort(), ['fails: failed', 'is skipped: skipped', 'passes: passed'], details);

    const taxes = named('tax').map((call) => `${call.test.outcome} ${call.writes}`);
    assert.deepEqual(taxes, ['passed 2: due 0', 'passed 2: due 1', 'failed 2: due 0', 'failed 2: due 6']);
    const { actual, expected, exception } = named('tax')[3].test.failure;
    const ended = calls.find(({ identity }) => identity === exception);
    assert.deepEqual([actual, expected, ended?.lines.at(-1), named('tax')[3].parent], ['6', '7', 6, ended]);

    if (runner === 'jest') assert.match(result.stdout, /tax\.js +\| +100 \| +100 \| +100 \| +100/);
    if (runner === 'jest' || runner === 'vitest') assert.match(result.stderr, /a\.test\.[jt]s:6:59/);
    for (const file of readdirSync(app.folder, { recursive: true, withFileTypes: true })) {
      if (file.isFile() && !file.parentPath.includes(`node_modules/${runner}`)) {
        assert.doesNotMatch(readFileSync(join(file.parentPath, file.name), 'utf8'), /__debugmcp/, file.name);
      }
    }
  });
}

test('in a large run, passing tests give way to a late failure', async () => {
  const { tests, calls, of } = await project({
    'a.test.cjs': [
      "const { test } = require('node:test');",
      'const id = (n) => n;',
      'for (let n = 0; n < 60; n++) test(`case ${n}`, () => {',
      '  for (let pass = 0; pass < 150; pass++) id(pass);',
      "  if (n === 59) throw new Error('late');",
      '});',
    ],
  }).record(['a.test.cjs'], { maxBytes: 400_000 });
  assert.equal(tests.filter(({ outcome }) => outcome === 'passed').length, 59);
  assert.equal(calls.filter((call) => call.fn.name === 'id' && call.test === tests[59]).length, 150);
  assert.ok(of('covered').length > 50);
  assert.match(of('notice')[0][0].reason, /keep their lines/);
});
