import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName } from '../../../test/support.ts';
import { serve } from './support.ts';
import { compilers, runners } from './toolchains.ts';

const [compilerPackages, runnerPackages] = [await compilers(), await runners()];
const { host, project, run } = await serve();

/** A pattern stands for the reason why it fails. */
async function assertEvaluates(expected: Record<string, string | RegExp>): Promise<void> {
  const found: Record<string, string | RegExp> = {};
  for (const [expression, wanted] of Object.entries(expected)) {
    const { result, error } = await host.attempt('evaluate_expression', { expression });
    found[expression] = wanted instanceof RegExp && wanted.test(error ?? '') ? wanted : (result ?? error);
  }
  assert.deepEqual(found, expected);
}

test('await gives what has settled, says what has not, and runs none of the pending tasks', async () => {
  await run('main.mjs', [
    'const next = async (n) => n + 1, late = async () => { await null; throw new Error("late"); };',
    'const fails = async () => { throw new RangeError("no"); };',
    'const done = next(1), waits = new Promise(() => {});',
    'await done;',
    'queueMicrotask(() => console.log("task"));',
    'debugger;',
    'console.log("line");',
  ]);
  await assertEvaluates({
    'await next(4)': '5',
    '(await next(await done)) * 2': '6',
    'false && (await waits)': 'false',
    'await { then: (give) => give(7) }': '7',
    'await fails()': /^RangeError: no/,
    'await waits': /still pending/,
    'await late()': /still pending.*goes on/,
    'import.meta.url.endsWith("/main.mjs")': 'true',
  });
  const end = await host.move('continue_execution');
  assert.deepEqual([end.output, end.exitCode], ['line\ntask\n', 0]);
});

test('super, new.target and private names are those of the paused method', async () => {
  await run('main.cjs', [
    'class A { name() { return "a" + this.n; } static kind() { return "A"; } }',
    'class B extends A {',
    '  n = 1; #p = 2; static #s = 3;',
    '  constructor() { super(); debugger; }',
    '  name() { [0].map(() => { debugger; }); }',
    '  static kind() { debugger; }',
    '}',
    'class C extends B { name() { return super.name(); } }',
    'new C().name(); C.kind();',
  ]);
  await assertEvaluates({ 'new.target.name': "'C'", 'super.name()': "'a1'", 'this.#p + B.#s': '5' });
  await host.move('continue_execution');
  await assertEvaluates({ 'super.name()': "'a1'", 'this.#p': '2', 'arguments.length': '0' });
  await host.move('continue_execution');
  await assertEvaluates({ 'super.kind()': "'A'" });
});

test('a variable that V8 has dropped is read in its caller, or gets the reason', async () => {
  await run('main.cjs', [
    'const LIMIT = 10, table = { a: 1 };',
    'function make(fetch) {',
    '  [1].forEach((item) => { debugger; const after = item; });',
    '  return () => { debugger; };',
    '}',
    'const [first, second] = [make(5), null];',
    'setImmediate(first);',
  ]);
  await assertEvaluates({
    'fetch + item + table.a': '7',
    '({ fetch })': '{fetch: 5}',
    'fetch = 1': /frameId/,
    after: /after has no value yet/,
    nowhere: /nowhere is not defined/,
  });
  await host.move('continue_execution');
  await assertEvaluates({
    fetch: /V8 has dropped fetch/,
    'typeof table': /V8 has dropped table/,
    'LIMIT > 20 && table': 'false',
    '__filename.endsWith("main.cjs")': 'true',
  });
});

for (const file of ['main.cjs', 'main.ts']) {
  test(`a condition never reads the namesake of a variable that V8 has dropped, in ${file}`, async () => {
    const source = [
      'const size = 1;',
      'function outer(size, fetch) {',
      '  function inner(item) {',
      '    console.log(item);',
      '  }',
      '  inner(10);',
      '}',
      'const keep = () => size;',
      'outer(keep(), 1), outer(2, 2), outer(3, 3);',
    ];
    for (const condition of ['size === 2', 'fetch === 2']) {
      // Under coverage nothing is compiled in.
      const env = { NODE_V8_COVERAGE: `${host.folder}/coverage` };
      const stop = await run(file, source, { env, breakpoints: [{ line: 4, condition }] });
      assert.deepEqual([stop.location?.line, stop.output, stop.lastStop?.conditionError], [4, '10\n', undefined]);
      await host.call('close_debug_session');
    }
  });
}

const GEOMETRY = [
  'export default function area(w: number) { return w * w; }',
  'export const fetch = (n: number) => n + 100;',
  'export const unit = 2;',
];
const MAIN = [
  "import area, { fetch, unit as step } from './geometry';",
  "import * as all from './geometry';",
  'enum Side { Left = 1, Right }',
  'export const scale: number = 10;',
  'const size = 1;',
  'const first = <T,>(list: T[]) => list[0];',
  'class Shape {',
  '  #edges = 4;',
  '  measure(n: number) {',
  '    const size = n + 1;',
  '    return area(n) + fetch(size) + step + all.unit + scale + Side.Left + first([this.#edges]);',
  '  }',
  '}',
  'export function main() {',
  '  for (const n of [size, 2, 3, 4, 5]) new Shape().measure(n);',
  '}',
];
const BABEL = { presets: ['@babel/preset-typescript'], plugins: ['@babel/plugin-transform-modules-commonjs'] };
const TS_NODE = { compilerOptions: { target: 'es2020', module: 'commonjs' }, 'ts-node': { transpileOnly: true } };

for (const [title, files, links, last] of [
  ['the built-in compiler', {}, [], 'main();'],
  ['tsx', {}, ['tsx'], 'main();'],
  ['ts-node', { 'tsconfig.json': JSON.stringify(TS_NODE) }, ['ts-node', 'typescript'], 'main();'],
  ['Jest and Babel', { '.babelrc': JSON.stringify(BABEL) }, ['@babel', 'jest'], "test('it', main);"],
  ['Vitest', {}, ['vitest'], "import { test } from 'vitest'; test('it', main);"],
] as const) {
  test(`TypeScript's names and syntax mean the same in evaluations, conditions and logpoints: ${title}`, async () => {
    const { link, start } = project({ ...files, 'geometry.ts': GEOMETRY, 'main.test.ts': [...MAIN, last] });
    for (const name of links) link(/jest|vitest/.test(name) ? runnerPackages : compilerPackages, name);
    const isTest = last !== 'main();';
    const stop = await start('main.test.ts', {
      breakpoints: [{ line: 11, condition: 'area(n as number) === 9 && size! === 4 && fetch(0) === 100' }],
      test: isTest ? 'it' : undefined,
      timeout: 60_000,
    });
    assert.deepEqual([byName(stop.locals).n, byName(stop.locals).size], ['3', '4']);
    await assertEvaluates({
      'area(n)': '9',
      'fetch(size)': '104',
      '({ step, unit: all.unit, scale })': '{step: 2, unit: 2, scale: 10}',
      '{ n } as object': '{n: 3}',
      'Side[Side.Right]': "'Right'",
      'first<number>([n as number])!': '3',
      'this.#edges satisfies number': '4',
      '[1].map((area: number) => area + step)': '[3]',
    });
    const printing = await host.call('evaluate_expression', { expression: 'console.log("seen", n)' });
    assert.equal(printing.output, 'seen 3\n');
    await host.call('clear_breakpoints');
    const file = stop.location.file;
    await host.call('set_breakpoint', {
      file,
      line: 11,
      condition: 'size === 5',
      logMessage: '{fetch(size as 5)} {await n}',
    });
    await host.move('continue_execution');
    assert.match(await host.output(), /^105 4$/m);
  });
}

test('imported names are not among the locals', async () => {
  for (const [name, ...head] of [
    ['tsx.ts', "import fs, { constants } from 'node:fs';", "import * as os from 'node:os';"],
    ['main.mjs', "import fs, { constants } from 'node:fs';", "import * as os from 'node:os';"],
    ['main.cjs', "const fs = require('node:fs');", "const { constants, EOL: os } = require('node:os');"],
    ['main.ts', "import fs, { constants } from 'node:fs';", "import * as os from 'node:os';"],
  ]) {
    const { link, start } = project({
      [name]: [...head, 'const mine = [fs, constants, os].length;', 'console.log(mine);'],
    });
    if (name === 'tsx.ts') link(compilerPackages, 'tsx');
    const stop = await start(name, { breakpoints: [{ line: 4 }] });
    assert.deepEqual(byName(stop.locals), { mine: '3' });
    await host.call('close_debug_session');
  }
});
