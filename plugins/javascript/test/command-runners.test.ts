import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { byName } from '../../../test/support.ts';
import { at, serve } from './support.ts';
import { pnpm, runners } from './toolchains.ts';

const packages = await runners();
const PATH = [packages, await pnpm()].map((each) => join(each, 'node_modules/.bin')).join(':') + `:${process.env.PATH}`;
const { host, project, finish } = await serve();
const LIMIT_MS = 1500;

const ASSERT = {
  equal: (value, wanted) => `assert.strictEqual(${value}, ${wanted});`,
  late: 'await assert.rejects(Promise.resolve(1));',
};
const EXPECT = {
  equal: (value, wanted) => `expect(${value}).toBe(${wanted});`,
  late: 'await expect(Promise.resolve(1)).resolves.toBe(2);',
};
const CRASH = "spawnSync(process.execPath, ['crash.cjs'])";

const RUNNERS = {
  'node:test': {
    ...ASSERT,
    script: `node --test --test-timeout=${2 * LIMIT_MS}`,
    line: 'make -s test',
    file: 'sum.test.mjs',
    head: "import assert from 'node:assert'; import { it } from 'node:test'; import { spawnSync } from 'node:child_process';",
    passing: [
      "it('to do', { todo: true }, () => assert.fail());",
      "it('rejects', () => assert.rejects(async () => assert.fail()));",
    ],
  },
  vitest: {
    ...EXPECT,
    script: `NODE_OPTIONS=--no-deprecation vitest run --testTimeout=${LIMIT_MS}`,
    line: 'pnpm test',
    file: 'sum.test.ts',
    head: "import { expect, it, vi } from 'vitest'; import { spawnSync } from 'node:child_process'; enum Typed {}",
    passing: [
      "it.fails('fails', () => { expect(1).toBe(2); });",
      "let tries = 0; it('again', { retry: 1 }, () => { expect(++tries).toBe(2); });",
      "it('skips', (context) => { context.skip(); });",
      "it('waits', async () => { let n = 0; await vi.waitFor(() => { expect(++n).toBe(3); }); });",
      "it('polls', async () => { let n = 0; await expect.poll(() => ++n).toBe(3); });",
      "it('rejects', async () => { await expect(Promise.reject(new Error('no'))).rejects.toThrow('no'); });",
    ],
  },
  jest: {
    ...EXPECT,
    script: `jest --testTimeout=${LIMIT_MS}`,
    line: 'npm test',
    file: 'sum.test.js',
    head: "const { spawnSync } = require('node:child_process');",
    passing: [
      "it.failing('fails', () => { expect(1).toBe(2); });",
      "it('rejects', async () => { await expect(Promise.reject(new Error('no'))).rejects.toThrow('no'); });",
    ],
  },
  mocha: {
    ...ASSERT,
    script: `mocha --timeout ${LIMIT_MS} sum.test.js`,
    line: 'npm test',
    file: 'sum.test.js',
    head: "const assert = require('node:assert'); const { spawnSync } = require('node:child_process');",
    passing: [
      "it('skips', function () { this.skip(); });",
      "let tries = 0; it('again', async () => { await null; assert.equal(++tries, 2); }).retries(1);",
    ],
  },
};

for (const [runner, { script, line, file, head, passing, equal, late }] of Object.entries(RUNNERS)) {
  test(`${runner}, by \`${line}\`: only failures stop, and a pause does not use up a test's time`, async () => {
    const app = project({
      'package.json': JSON.stringify({ scripts: { test: script } }),
      Makefile: `test:\n\t${script}\n`,
      'vitest.config.mjs': 'export default {};',
      'crash.cjs': 'throw new Error("meant");',
      [file]: [
        head,
        "it('is slow', async () => {",
        '  await new Promise((resolve) => setTimeout(resolve, 10));',
        '});',
        "it('adds', () => {",
        '  const sum = 1 + 1;',
        `  ${equal('sum', 3)}`,
        '});',
        `it('is late', async () => { ${late} });`,
        `it('crashes a child', () => { ${equal(`${CRASH}.status`, 1)} }${runner === 'mocha' ? ').timeout(0' : runner === 'node:test' ? '' : ', 60_000'});`,
        ...passing,
      ],
    });
    if (runner !== 'node:test') app.link(packages, runner);
    const first = await app.command(line, { env: { PATH }, breakpoints: [{ file: app.path(file), line: 3 }] });
    // The time that passes is what is tested.
    await setTimeout(2 * LIMIT_MS);
    const { stops, end } = await finish(first);
    const output = stripVTControlCharacters(await host.output());
    assert.deepEqual(
      stops.map(at),
      [3, 7, 9].map((each) => `${file}:${each}`),
      JSON.stringify([stops, end]),
    );
    assert.deepEqual([stops[1].lastStop.reason, byName(stops[1].locals).sum], ['exception', '2']);
    assert.doesNotMatch(first.output ?? '', /RUN {2}v|^> test/m);
    assert.notEqual(end.exitCode, 0);
    assert.match(output, /\b2 fail(ed|ing)|fail 2/);
    assert.doesNotMatch(output, /timed out|timeout of|ebugger/i);
  });
}

for (const line of ['vitest run --pool=threads --maxWorkers=2', 'jest --maxWorkers=2 --no-cache']) {
  test(
    `${line}: workers that stop together are all reachable, and the runner itself is not debugged`,
    { timeout: 60_000 },
    async (t) => {
      const [runner] = line.split(' ');
      const head = runner === 'jest' ? '' : "import { it } from 'vitest';";
      const suite = (name) => [head, "it('works', () => {", `  const name = '${name}';`, '  name.trim();', '});'];
      const app = project({
        'a.test.js': suite('a'),
        'b.test.js': suite('b'),
        'jest.config.js': 'module.exports = {};',
      });
      app.add('unused.js', 'process.exit();');
      app.link(packages, runner);
      const breakpoints = ['a', 'b'].map((name) => ({ file: app.path(`${name}.test.js`), line: 4 }));
      breakpoints.push({ file: app.path('unused.js'), line: 1 });
      const first = await app.command(line, { env: { PATH }, breakpoints });
      const other = `${first.parentSessionId}.${first.sessionId.endsWith('.1') ? 2 : 1}`;
      const isPaused = async () =>
        (await host.call('list_debug_sessions')).sessions.some(({ id, state }) => id === other && state === 'paused');
      assert.equal(first.state, 'paused', JSON.stringify(first));
      while (!(await isPaused())) await setTimeout(50, undefined, { signal: t.signal });
      const names: string[] = [];
      for (const sessionId of [first.sessionId, other]) {
        names.push((await host.call('evaluate_expression', { sessionId, expression: 'name' })).result);
      }
      assert.match(names.sort().join(), /^.a.,.b.$/);
      const { end } = await finish(first);
      const own = end.processes.filter(({ name, debugged }) => debugged || name === runner);
      assert.deepEqual(
        [end.exitCode, own.map(({ debugged, count = 1 }) => [debugged, count])],
        [
          0,
          [
            [true, 2],
            [false, 1],
          ],
        ],
        JSON.stringify(end),
      );
    },
  );
}
