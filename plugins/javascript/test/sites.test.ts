import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { compileFunction } from 'node:vm';
import { RewrittenFile } from '../src/rules/rewritten-file.ts';
import { createLoopTest } from '../src/rules/worth-compiling.ts';

const require = createRequire(import.meta.url);
const TRACE = { expressions: [], maxCalls: 1, loopLines: 1, callLines: 1, traceLines: 1 };

function open(path: string) {
  const source = readFileSync(path, 'utf8');
  return { source, file: new RewrittenFile(path, source, 'registry') };
}

test('a real parser gives the same result with a site on every third line', () => {
  const path = require.resolve('acorn');
  const { source, file } = open(path);
  const lines = source.split('\n').flatMap((_, line) => (line % 3 === 0 ? line : []));
  const planned = lines.flatMap((line) => file.plan({ path, line }, undefined, false) ?? []);
  const sites = [...new Map(planned.map((site) => [site.slot, site])).values()];
  file.write({ sites, trace: [] });
  assert.ok(sites.length > 800);
  assert.equal(file.text.code.split('\n').length, source.split('\n').length);

  const passed = new Set();
  const registry = Object.fromEntries(sites.map(({ slot }) => [slot, () => void passed.add(slot)]));
  const exports = {} as typeof import('acorn');
  compileFunction(file.text.code, ['exports', 'module', 'registry'])(exports, {}, registry);
  const parse = (parser) => JSON.stringify(parser.parse(source, { ecmaVersion: 'latest' }));
  assert.equal(parse(exports), parse(require('acorn')));
  assert.ok(passed.size > 300);
  for (const { statement } of sites) {
    const before = source.slice(0, statement.start).split('\n');
    const position = { line: before.length - 1, column: before.at(-1)!.length };
    assert.deepEqual(file.toSource(file.toCode(position)), position);
  }
});

test("a real parser gives the same result with a trace's code in its functions", () => {
  const { source, file } = open(require.resolve('acorn'));
  const names = 'parseStatement parseSubscript skipSpace readString getTokenFromCode parseVar isLet readWord1'.split(
    ' ',
  );
  const traces = names.flatMap((name) => file.planTrace({ ...TRACE, function: name }) ?? []);
  assert.ok(traces.length >= 5);
  file.write({ sites: [], trace: traces.flatMap(({ insertions }) => insertions) });
  let openCalls = 0;
  const leave = (value) => (openCalls--, value);
  const enter = () => (openCalls++, { at() {}, give: leave, fail: leave });
  const exports = {} as typeof import('acorn');
  const registry = Object.fromEntries(traces.map(({ setup }) => [setup.slot, enter]));
  compileFunction(file.text.code, ['exports', 'module', 'registry'])(exports, {}, registry);
  const parse = (parser) => JSON.stringify(parser.parse(source, { ecmaVersion: 'latest' }));
  assert.equal(parse(exports), parse(require('acorn')));
  assert.throws(() => exports.parse('let a = "', { ecmaVersion: 'latest' }), /Unterminated string/);
  assert.equal(openCalls, 0);
});

test('a plain breakpoint is compiled in only beside a loop that can run without it', () => {
  const path = new URL('../../../test/bench/fixtures/speed/javascript/main.cjs', import.meta.url).pathname;
  const [lines, hasLoop] = [readFileSync(path, 'utf8').split('\n'), createLoopTest(path)];
  const marked = (mark: string) => hasLoop(lines.findIndex((line) => line.endsWith(`@${mark}`)));
  assert.deepEqual(['before', 'hot', 'after', 'elsewhere'].map(marked), [true, false, true, false]);
});
