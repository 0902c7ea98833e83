import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { project } from './recorder-support.ts';
import { compilers } from './toolchains.ts';

const TAX = [
  'export function tax(amount: number, rate: number): number {',
  '  const due = amount * rate;',
  '  return due;',
  '}',
];
const TAX_JS = TAX.map((line) => line.replaceAll(': number', ''));

function assertTax({ named, of, result }, file: string, shift = 0): void {
  const [call] = named('tax');
  assert.deepEqual(
    [call?.fn.file, call?.args, call?.writes, call?.value, of('notice')],
    [file, { amount: '2', rate: '3' }, [`${2 + shift}: due 6`], '6', []],
    JSON.stringify([call, of('notice'), result]),
  );
}

test('a program of odd syntax and hostile objects prints and ends as it does plainly', async () => {
  const app = project({ 'main.cjs': readFileSync(new URL('fixtures/recorder/syntax.cjs', import.meta.url), 'utf8') });
  const { result, named, of } = await app.record(['main.cjs']);
  assert.deepEqual(result, app.plain(['main.cjs']));
  assert.doesNotMatch(result.stdout, /RAN/);
  assert.deepEqual([of('notice'), of('failure')[0][0].text], [[], 'RangeError: the end']);
  assert.deepEqual(
    named('look')
      .map(({ args }) => args.value)
      .slice(0, 3),
    ['Proxy', 'Proxy', '{}'],
  );
  assert.deepEqual(named('Base.bump')[0].writes, ['25: this.#n 2']);
});

test('an uncaught error is printed as it is plainly, and ends each call', async () => {
  const faults = ['return x.y.z', 'throw new Error("no")', 'throw "text"', 'assert.equal(x, 1)', 'JSON.parse("{")'];
  for (const [file, head] of [
    ['main.cjs', 'const assert = require("node:assert");'],
    ['main.mjs', 'import assert from "node:assert";'],
  ]) {
    for (const fault of file === 'main.cjs' ? faults : faults.slice(0, 2)) {
      const app = project({
        [file]: [head, `function fail(x) { if (x) ${fault}; }`, 'const go = () => fail({});', 'go();'],
      });
      const { result, calls, of } = await app.record([file]);
      assert.deepEqual(result, app.plain([file]));
      const [[{ exception }]] = of('failure');
      assert.deepEqual(
        calls.map((call) => [Boolean(call.error), call.identity]),
        Array(3).fill([true, exception]),
        fault,
      );
    }
  }
});

test('ES modules are recorded when imported, required, and in a cycle', async () => {
  const app = project({
    'tax.mjs': TAX_JS,
    'main.mjs': [
      'import "./other.mjs";',
      'import { tax } from "./tax.mjs";',
      'export function early() { return 1; }',
      'tax(2, await 3);',
    ],
    'other.mjs': ['import { early } from "./main.mjs";', 'early();'],
    'again.mjs': ['export * from "./tax.mjs";'],
    'main.cjs': ['require("./again.mjs").tax(2, 3);'],
  });
  const run = await app.record(['main.mjs']);
  assertTax(run, 'tax.mjs');
  assert.deepEqual([run.named('early')[0].value, run.named('tax')[0].parent.fn.file], ['1', 'main.mjs']);
  assertTax(await app.record(['main.cjs']), 'tax.mjs');
});

test('TypeScript is recorded at its own lines under tsx, as a module and as CommonJS', async () => {
  const main = ['import { tax } from "./tax";', 'tax(2, 3);'];
  for (const type of ['module', 'commonjs']) {
    const files = { 'package.json': JSON.stringify({ type }), 'tax.ts': ['enum Kind {}', '', ...TAX], 'main.ts': main };
    assertTax(await project(files, { tsx: await compilers() }).record(['--import', 'tsx', 'main.ts']), 'tax.ts', 2);
  }
});

test("TypeScript is recorded under Node's own stripping", { skip: !process.features.typescript }, async () => {
  const app = project({ 'tax.mts': TAX, 'main.mts': ['import { tax } from "./tax.mts";', 'console.log(tax(2, 3));'] });
  const run = await app.record(['main.mts']);
  assertTax(run, 'tax.mts');
  assert.deepEqual(run.result, app.plain(['main.mts']));
});

test('a minified bundle is recorded with the files, lines and names of its sources', async () => {
  const source = TAX.map((line) => line.replace('return due', 'return due > 9 ? due - 1 : due'));
  const app = project({
    'src/tax.ts': source,
    'src/main.ts': ['import { tax } from "./tax";', 'tax(2, 3);', 'tax(4, 5);'],
  });
  const build = { absWorkingDir: app.folder, entryPoints: ['src/main.ts'], bundle: true, minify: true };
  buildSync({ ...build, outfile: 'dist/main.js', sourcemap: true });
  assertTax(await app.record(['dist/main.js']), 'tax.ts');
  buildSync({ ...build, outfile: 'dist/bare.js' });
  assert.match((await app.record(['dist/bare.js'])).of('notice')[0][0].reason, /build output with no source map/);
});

test('workers and children are recorded, whatever environment they are given', async () => {
  const { named, texts } = await project({
    'task.mjs': ['const task = (name) => name;', 'task(process.argv[2]);'],
    'main.cjs': [
      'const { spawn, spawnSync } = require("node:child_process");',
      'spawnSync(process.execPath, ["task.mjs", "sync"], { env: {} });',
      'spawnSync(process.execPath, ["-e", "0"]);',
      'spawn(process.execPath, ["task.mjs", "async"], { env: {} });',
      'new (require("node:worker_threads").Worker)("./task.mjs", { argv: ["worker"], env: {} });',
    ],
  }).record(['main.cjs']);
  assert.deepEqual(
    named('task')
      .map(({ value }) => value)
      .sort((a, b) => a.localeCompare(b)),
    ["'async'", "'sync'", "'worker'"],
  );
  assert.equal(texts.length, 4);
});

test('a call that runs later has the parent that arranged it', async () => {
  const { named } = await project({
    'main.cjs': [
      'const leaf = (name) => name;',
      'async function awaits(name, ms) { await new Promise((done) => setTimeout(done, ms)); return leaf(name); }',
      'function timer(name, ms) { setTimeout(leaf, ms, name); }',
      'function then(name) { Promise.resolve(name).then(leaf); }',
      'function tick(name) { process.nextTick(leaf, name); }',
      'function io(name) { require("node:fs").stat(".", () => leaf(name)); }',
      'function* items(name) { yield leaf(name); yield 2; }',
      'for (const start of [awaits, timer, then, tick, io]) { start(`${start.name} 1`, 20); start(`${start.name} 2`, 1); }',
      'for (const item of items("items")) if (item === 2) break;',
    ],
  }).record(['main.cjs']);
  assert.equal(named('leaf').length, 11);
  for (const { args, parent } of named('leaf'))
    assert.equal((parent?.args.name ? parent : parent?.parent)?.args.name, args.name);
  assert.deepEqual([named('items')[0].yields, named('items')[0].value], [["'items'", '2'], 'undefined']);
  assert.deepEqual(
    named('awaits').map(({ value }) => value),
    ["'awaits 1'", "'awaits 2'"],
  );
});

test('files that ran unrecorded are named, and `include` and `exclude` choose others', async () => {
  const app = project({
    'with.cjs': ['with (Math) console.log(PI > 3);'],
    'hidden.js': ['1 + 1;'],
    'left.cjs': ['module.exports = function left() {};'],
    'node_modules/lib/index.js': ['module.exports = function library() {};'],
    'main.cjs': [
      'require("./with.cjs"); require("./left.cjs")(); require("lib")();',
      'require("node:vm").runInNewContext("1 + 1;", {}, `${__dirname}/hidden.js`);',
    ],
  });
  const { of, result, named } = await app.record(['main.cjs'], { include: ['/node_modules/lib/'], exclude: ['left'] });
  assert.equal(result.stdout, 'true\n');
  assert.deepEqual(
    of('notice').map(([{ path }]) => basename(path)),
    ['with.cjs', 'hidden.js'],
  );
  assert.deepEqual([named('library').length, named('left').length], [1, 0]);
});

const HOT = [
  'function step(n) {',
  '  if (n === 777777) return -1;',
  '  return n & 1;',
  '}',
  'let sum = 0;',
  'for (let n = 0; n < 1e6; n++) sum += step(n);',
  'step(5);',
];

test('hot code backs off, counts what it dropped, and still tells of a rare branch', async () => {
  const { named, of } = await project({ 'main.cjs': HOT }).record(['main.cjs']);
  const calls = named('step');
  assert.ok(calls.length < 3000, `${calls.length}`);
  assert.deepEqual(
    calls.filter(({ value }) => value === '-1').map(({ args, isLate }) => [args.n, isLate]),
    [['777777', true]],
  );
  assert.deepEqual([calls.at(-1).args.n, calls.at(-1).lines], ['5', [2, 3]]);
  const dropped = of('dropped').reduce((sum, [, count]) => sum + count, 0);
  assert.equal(dropped + calls.length, 1e6 + 1);
});

test('a kill keeps what was recorded, and a full file keeps its failure', async () => {
  const busy = ['const id = (n) => n;', ...Array(40).fill('for (let n = 0; n < 150; n++) id(n);'), 'id("last");'];
  const app = project({
    'killed.cjs': [
      ...busy,
      'require("node:child_process").spawnSync("sh", ["-c", `sleep 1; kill -9 ${process.pid}`]);',
    ],
    'full.cjs': [...busy, 'throw new Error("late");'],
  });
  const killed = await app.record(['killed.cjs']);
  assert.deepEqual(
    [killed.result.signal, killed.named('id').at(-1).value, killed.of('end')],
    ['SIGKILL', "'last'", []],
  );
  const full = await app.record(['full.cjs'], { maxBytes: 40_000 });
  assert.ok(Buffer.byteLength(full.texts[0]) <= 40_000);
  assert.deepEqual([full.of('failure')[0][0].text, full.of('end').length], ['Error: late', 1]);
  assert.match(full.of('notice')[0][0].reason, /full/);
});

test('NODE_V8_COVERAGE counts the same for each line', async () => {
  const source = [
    'function used(n) {',
    '  if (n > 5) {',
    '    return 1;',
    '  }',
    '  return 2;',
    '}',
    'function unused() {',
    '  return 3;',
    '}',
    'used(1);',
    'used(2);',
  ];
  const app = project({ 'main.cjs': source });
  const counts = (name: string) => {
    const files = readdirSync(join(app.folder, name)).map((file) => readFileSync(join(app.folder, name, file), 'utf8'));
    const scripts = files.flatMap((text) => JSON.parse(text).result).filter(({ url }) => url.endsWith('main.cjs'));
    const ranges = scripts.flatMap(({ functions }) => functions).flatMap((each) => each.ranges);
    const offsets = ['if', 'return 1', 'return 2', 'return 3', 'used(2'].map((text) => source.join('\n').indexOf(text));
    return offsets.map(
      (at) => ranges.findLast(({ startOffset, endOffset }) => startOffset <= at && at < endOffset).count,
    );
  };
  const { result } = await app.record(['main.cjs'], { env: { NODE_V8_COVERAGE: 'recorded' } });
  assert.deepEqual(result, app.plain(['main.cjs'], { NODE_V8_COVERAGE: 'plain' }));
  assert.deepEqual([counts('recorded'), counts('plain')], Array(2).fill([2, 0, 2, 0, 1]));
});
