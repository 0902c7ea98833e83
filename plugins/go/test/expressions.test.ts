import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { evaluate, fixture, host, skip, start, valuesOf } from './bench.ts';

const sample = fixture('expressions');
const refusal = (expression: string, rest = {}) =>
  host.refuse('evaluate_expression', { expression, ...rest }, 'evaluation_failed');

async function assertResults(expected: Record<string, string>): Promise<void> {
  const results = {};
  for (const expression of Object.keys(expected)) results[expression] = await evaluate(expression);
  assert.deepEqual(results, expected);
}

// Under a command the standard library is optimised.
test('an expression gives what the program gets', { skip }, async () => {
  await host.move('start_debugging', { command: 'go run .', cwd: sample.folder, breakpoints: [sample.at('main')] });
  const lists = [...readFileSync(sample.path('main.go'), 'utf8').matchAll(/^\tsame\((.*)\)/gm)].map(([, list]) => list);
  const ours = [];
  for (const list of lists) ours.push(JSON.parse(await evaluate(`show(${list})`)));
  assert.equal((await host.move('continue_execution')).exitCode, 0);
  assert.deepEqual(ours, (await host.output('stdout')).split('\n').slice(0, lists.length));
  assert.ok(lists.length > 20);
});

test('names reach as far as in the source, and what cannot be had says why', { skip }, async () => {
  await start(sample, ['main', 'generic', 'closure', 'returned']);
  await assertResults({
    body: '[]byte("hello world")',
    '*&queue': 'chan, 1 of 2 buffered',
    '*&named.tags': 'map["a": [1, 2]]',
    'split(9)': '(4, nil)',
    huge: String(2n ** 70n),
    'Color(2)': 'Blue (2)',
    '[]any{Point{1, 2}, &Point{}, nil}': '[Point{X: 1, Y: 2}, &Point{X: 0, Y: 0}, nil]',
    // The program uses none of these.
    'strings.ToUpper(text)': '"NAÏVE, REALLY"',
    'strings.Cut(text, ", ")': '("naïve", "really", true)',
    'strconv.Itoa(len(bytes.Fields(body)))': '"2"',
    'slices.ContainsFunc(numbers, func(n int) bool { return n > point.X })': 'false',
    'slices.Max([]float64{1, 2.5})': '2.5',
    'wait.Milliseconds()': '1500',
    'day.Add(-wait).Before(day)': 'true',
    // Delve's own forms.
    'runtime.curg.goid': '1',
    '"example.com/expressions/units".Calls': '0',
  });
  for (const [expression, reason] of Object.entries({
    'unused(1)': /main.unused is not in the binary: .*linker dropped/,
    'point.Unused()': /Point.Unused is not in the binary/,
    'Half(uint8(1))': /Half\[uint8\] .*only for the types that the program calls it with/,
    forgot: /linker dropped/,
    'fmt.Sprint(*quiet)': /linker dropped/,
    round: /declaration on line \d+ has not run/,
    nonsense: /nonsense is not declared/,
    'numbers[3]': /would panic: index out of range \[3\] with length 3/,
    'nothing.X': /would panic: .*nil pointer/,
    'first("")': /call panicked/,
    'anything.(int)': /is float64, not int/,
    'small + point.X': /uint8 and int do not match/,
    'sum("1")': /string cannot be used as int/,
    'first(': /Syntax error/,
    'small = 1': /call set_variable/,
    'sort.Slice(numbers, func(i, j int) bool { return i < j })': /no code for just that function/,
    'first(collect("a") + "b")': /collected garbage/,
  }))
    assert.match(await refusal(expression), reason);

  const { variablesReference: scope } = await host.call('evaluate_expression', { expression: 'append(numbers, 7)' });
  const { variables } = await host.call('get_variables', { scope, start: 2 });
  assert.deepEqual(valuesOf(variables), { '[2]': '2', '[3]': '7' });

  const { stack } = await host.move('continue_execution');
  await assertResults({ 'A(2.0) + each': '5', '[]B{change(each)}': '["***"]' });
  assert.equal(await evaluate('point.Add(point).Y', { frameId: stack[0].id }), '8');
  await host.call('remove_breakpoint', { breakpointId: 'b2' });

  sample.assertAt(await host.move('continue_execution'), 'closure');
  await assertResults({ 'numbers[i] + point.X': '4', 'local + text[:1]': '"nearn"' });
  await host.call('remove_breakpoint', { breakpointId: 'b3' });
  await host.move('continue_execution');
  await assertResults({ 'n * by': '12' });
  assert.match(await refusal('spare'), /does not capture spare/);

  await host.move('continue_execution', { to: sample.at('end') });
  await assertResults({ '<-queue': '"job"', 'copy(numbers, []int{9})': '1' });
  assert.match(await refusal('<-queue'), /would block/);
  await host.call('set_variable', { name: 'err', value: 'fmt.Errorf("%d: %w", 2, io.EOF)' });
  await host.call('set_variable', { name: 'shape', value: '&Point{X: len(text)}' });
  await evaluate('close(queue)');
  await evaluate('runtime.GC()');
  assert.match((await host.move('continue_execution')).output, / \[9 2 3\] naïve, really 2: EOF &\{14 0\}\n/);
});

test('conditions and logpoints mean the same, whenever they are set', { skip }, async () => {
  const rules = {
    loop: { condition: 'str.HasSuffix(name, "-7") && first(name) == 105', logMessage: '{len(label(round))} {Blue}' },
    float: { condition: 'price == 0.1', logMessage: 'tenth {round}' },
    rounded: { condition: 'price*3 == price+price+price && price*10 == 1', logMessage: 'rounded {round}' },
    absent: { condition: 'squares[round-8] == 1', logMessage: '{wait} {body}' },
  };
  const breakpoints = Object.entries(rules).map(([mark, rule]) => ({ ...sample.at(mark), ...rule }));
  for (const isEarly of [true, false]) {
    await start(sample, [], { breakpoints: [sample.at('main'), ...(isEarly ? breakpoints : [])] });
    for (const breakpoint of isEarly ? [] : breakpoints) await host.call('set_breakpoint', breakpoint);
    assert.equal((await host.move('continue_execution')).exitCode, 0);
    const lines = (await host.output('console')).trim().split('\n');
    assert.deepEqual(lines.sort(), ['1.5s []byte("hello world")', '7 Blue (2)', 'rounded 1', 'tenth 1']);
    await host.call('close_debug_session', { all: true });
  }
});
