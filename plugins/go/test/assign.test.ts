import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { lines, write } from '../../../test/support.ts';
import { evaluate, fixture, host, skip, start } from './bench.ts';

const sample = fixture('assign');

/** Each function's result if the new value is seen, or else its plain result, where it must be refused. */
const CASES = [
  { mark: 'rearranged', refused: '4' },
  { mark: 'constant', refused: '4' },
  { mark: 'stored', seen: '101' },
  { mark: 'argument', seen: '102' },
  { mark: 'entered', seen: '300' },
  { mark: 'passed', seen: '100' },
  { mark: 'returned', seen: '101' },
  { mark: 'afterCall', seen: '102' },
  { mark: 'copied', refused: '0' },
  { mark: 'derived', refused: '7' },
  { mark: 'float', seen: '100.5' },
  { mark: 'flag', value: 'false', seen: 'false' },
  { mark: 'narrow', value: '-7', seen: '-7' },
  { mark: 'text', value: '"brand new"', seen: 'brand new' },
  { mark: 'result', seen: '100' },
  { mark: 'field', name: 'p.X', seen: '102' },
  { mark: 'pointed', name: 'p.X', refused: '3' },
  { mark: 'aliased', seen: '100' },
  { mark: 'captured', refused: '3' },
  { mark: 'global', name: 'counter', seen: '101' },
  { mark: 'loop', seen: '102' },
  { mark: 'spread', refused: '2' },
];

test('set_variable takes effect in the running program, or is refused and changes nothing', { skip }, async () => {
  let stop = await start(
    sample,
    CASES.map(({ mark }) => mark),
  );
  const outcomes = [];
  for (const { mark, name = 'k', value = '100' } of CASES) {
    sample.assertAt(stop, mark);
    const before = await evaluate(name);
    const { code, error } = await host.attempt('set_variable', { name, value });
    if (error) {
      assert.equal(code, 'unsupported', `${mark}: ${error}`);
      assert.match(error, /was not set: Go compiled line \d+/);
      assert.equal(await evaluate(name), before);
    }
    stop = await host.move('continue_execution');
    outcomes.push(error ? 'refused' : 'seen');
  }
  const printed = (await host.output('stdout')).split('\n');
  assert.deepEqual(
    CASES.map(({ mark }, index) => ({ mark, [outcomes[index]]: printed[index] })),
    CASES.map(({ mark, seen, refused }) => ({ mark, ...(refused ? { refused } : { seen }) })),
  );
});

const NAMES = ['a', 'b', 'c', 'p.X', 'p.Y', 'q.X', 'g', 'v[0]', 'v[1]'];
const name = fc.constantFrom(...NAMES);
const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { maxDepth: 2 },
    name,
    name,
    fc.integer({ min: 1, max: 4 }).map(String),
    fc.tuple(tie('term'), fc.constantFrom('+', '-', '*'), tie('term')).map((parts) => `(${parts.join(' ')})`),
    fc.tuple(name, fc.constantFrom('+', '*'), fc.integer({ min: 1, max: 4 })).map((parts) => `(${parts.join(' ')})`),
    tie('term').map((inner) => `same(${String(inner)})`),
  ),
}));
const assignment = fc.tuple(name, fc.constantFrom('=', '=', '+='), term).map((parts) => parts.join(' '));
/** Each reads the same in Go and in JavaScript. */
const statement = fc.oneof(
  { arbitrary: assignment, weight: 4 },
  { arbitrary: fc.tuple(name, term, assignment).map(([a, b, then]) => `if (${a} > ${b}) { ${then} }`), weight: 1 },
);
const some = fc.array(statement, { minLength: 1, maxLength: 3 });

test(
  'in generated functions, a value that set_variable accepts is the one that they go on with',
  { skip },
  async () => {
    const cases = fc.sample(fc.record({ before: some, after: some, target: name }), { seed: 16, numRuns: 80 });
    const source = ['package main', 'type P struct{ X, Y int }', 'var g int', 'func same(n int) int { return n }'];
    const breakpoints = cases.map(({ before, after }, index) => {
      source.push(`func f${index}(a, b int, q *P) {`, 'c := a + 1', 'p := P{a, 2}', 'v := [2]int{b, 1}', ...before);
      const line = source.length + 1;
      source.push(...after, 'same(0)', `println(${NAMES.join(', ')})`, '}');
      return { line };
    });
    source.push('func main() {', ...cases.map((_, index) => `g = 5; f${index}(3, 4, &P{6, 7})`), '}');
    const scriptPath = write(host, 'generated/main.go', lines(...source));
    let stop = await host.move('start_debugging', { scriptPath, breakpoints });

    const expected = [];
    let accepted = 0;
    for (const [index, { before, after, target }] of cases.entries()) {
      // `a = a * 1` compiles to nothing, and so takes no breakpoint.
      const isThere = stop.location?.line === breakpoints[index].line;
      const { code } = isThere
        ? await host.attempt('set_variable', { name: target, value: '10' })
        : { code: 'unsupported' };
      assert.ok(code === undefined || code === 'unsupported', code);
      if (!code) accepted++;
      const body = [...before, ...(code ? [] : [`${target} = 10`]), ...after].join(';\n');
      const given = 'let a = 3, b = 4, g = 5, q = { X: 6 }, c = 4, p = { X: 3, Y: 2 }, v = [4, 1], same = (n) => n';
      expected.push(runInNewContext(`${given}; ${body}; [${NAMES.join()}].join(' ')`));
      if (isThere) stop = await host.move('continue_execution');
    }
    const printed = (await host.output('stderr')).split('\n');
    for (const [index, each] of cases.entries()) assert.equal(printed[index], expected[index], JSON.stringify(each));
    assert.ok(accepted > cases.length / 2, `only ${accepted} were accepted`);
  },
);
