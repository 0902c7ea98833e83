import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, startHost, where, write } from '../support.ts';

async function atEntry(t, program, args = {}) {
  const host = await startHost(t);
  await host.move('start_debugging', {
    scriptPath: write(host, 'a.mock', lines(...program)),
    stopOnEntry: true,
    ...args,
  });
  return host;
}

const SUM = [
  'func sum n',
  'let total = 0',
  'repeat i n',
  'let total = total + i',
  'end',
  'let done = true',
  'return total',
  'end',
];

test('calls have their caller, arguments, changes and result, and recursion has its depth', async (t) => {
  const down = [
    'func down n',
    'let below = 0',
    'repeat once n > 0',
    'let m = n - 1',
    'let below = call down m',
    'end',
    'return below + n',
    'end',
  ];
  const host = await atEntry(t, [...down, 'call down 2']);
  const { calls, exitCode } = await host.move('trace_calls', { function: 'down' });
  const outline = calls.map(({ depth, caller, args, returnValue }) => [depth, caller, args.n, returnValue]);
  assert.deepEqual(outline, [
    [0, 'main a.mock:9', '2', '3'],
    [1, 'down a.mock:5', '1', '1'],
    [2, 'down a.mock:5', '0', '0'],
  ]);
  assert.deepEqual(calls[0].lines.slice(2), [
    { line: 4, changed: { m: '1' } },
    { line: 5, changed: { below: '1' } },
    { line: 3 },
    { line: 7 },
  ]);
  assert.equal(exitCode, 0);
});

test('a loop is folded, and a long one is skipped to its end', async (t) => {
  const host = await atEntry(t, [...SUM, 'call sum 30', 'call sum 100000', 'pass']);
  const [short, long] = (await host.move('trace_calls', { function: 'sum', maxCalls: 2 })).calls;
  assert.deepEqual(
    short.lines.filter(({ folded }) => folded),
    [{ folded: 26, changed: { i: '27', total: '378' } }],
  );
  assert.deepEqual(short.lines.at(-4), { line: 4, changed: { total: '435' } });
  assert.deepEqual(long.lines.slice(-3), [
    { skipped: true, changed: { i: '99999', total: '4999950000' } },
    { line: 6, changed: { done: 'true' } },
    { line: 7 },
  ]);
  assert.equal(long.returnValue, '4999950000');
  assert.equal((await host.call('list_breakpoints')).count, 0);
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

test('a condition picks calls, and a line records expressions', async (t) => {
  const host = await atEntry(t, [...SUM, 'repeat k 9', 'call sum k', 'end']);
  const picked = await host.move('trace_calls', { function: 'sum', condition: 'n > 2', maxCalls: 2 });
  assert.deepEqual(
    picked.calls.map(({ returnValue }) => returnValue),
    ['3', '6'],
  );
  const hits = await host.move('trace_calls', {
    statement: 'return total',
    expressions: ['n', 'nope'],
    condition: 'n != 6',
  });
  assert.deepEqual(
    hits.calls.map(({ values }) => values.n),
    ['5', '7', '8'],
  );
  assert.equal(hits.calls[0].values.nope, '<nope is not defined>');
});

test("the user's breakpoint, an exception or a bad condition ends a trace", async (t) => {
  const host = await atEntry(t, ['func f', 'pass', 'pass', 'throw "no"', 'end', 'call f'], {
    breakpoints: [{ line: 3 }],
  });
  const stopped = await host.move('trace_calls', { function: 'f' });
  assert.deepEqual(
    [where(stopped), stopped.lastStop.breakpointIds, stopped.calls[0].partial],
    ['f:3', ['b1'], 'Its return was not seen.'],
  );
  await host.call('clear_breakpoints');
  await host.move('restart_debugging');
  assert.equal((await host.move('trace_calls', { function: 'f' })).calls[0].exception, 'Error: no');
  await host.move('restart_debugging');
  const bad = await host.move('trace_calls', { function: 'f', condition: 'nope' });
  assert.deepEqual(
    [bad.state, bad.warning],
    ['paused', "The trace's condition failed: nope is not defined. Fix the condition."],
  );
});

test('a running program runs on, after its calls or after the timeout, and the reply keeps to its limit', async (t) => {
  const host = await atEntry(t, [...SUM, 'forever', 'call sum 9', 'end']);
  await host.call('continue_execution', { timeout: 0 });
  const full = await host.move('trace_calls', { function: 'sum' });
  assert.deepEqual([full.state, full.calls.length, full.armed], ['running', 20, []]);
  assert.ok(JSON.stringify(full).length <= 8000);
  assert.match(full.truncation, /loops are shortened/);
  const more = await host.move('trace_calls', { function: 'sum', maxCalls: 300 });
  assert.ok(JSON.stringify(more).length <= 60_000);
  assert.match(more.truncation, /Lines are cut from call \d+ on/);
  assert.equal((await host.call('trace_calls', { function: 'sum', maxCalls: 1000, timeout: 5 })).state, 'running');
  const none = await host.call('trace_calls', { function: 'other', timeout: 50 });
  assert.deepEqual([none.state, none.miss.reason], ['running', 'not reached']);
});

const TWICE = ['func double n', 'let twice = n * 2', 'return twice', 'end', 'call double 1', 'call double 2'];

test('a trace begins with the call that was just entered, and a breakpoint at its own place does not end it', async (t) => {
  const host = await atEntry(t, TWICE, { stopOnEntry: false, breakpoints: [{ function: 'double' }] });
  const results = ({ calls }) => calls.map(({ args, returnValue }) => `${args.n}:${returnValue}`);
  assert.deepEqual(results(await host.move('trace_calls', { function: 'double' })), ['1:2', '2:4']);

  await host.call('clear_breakpoints');
  await host.call('set_breakpoint', { line: 5 });
  await host.move('restart_debugging');
  await host.move('step_into');
  assert.deepEqual(results(await host.move('trace_calls', { function: 'double' })), ['1:2', '2:4']);
});

test('a trace of a line begins with the pass that the program is paused at, and records no pass twice', async (t) => {
  const host = await atEntry(t, [...TWICE, 'call double 3'], { stopOnEntry: false, breakpoints: [{ line: 3 }] });
  const next = async (maxCalls) =>
    (await host.move('trace_calls', { line: 3, expressions: ['n'], maxCalls })).calls.map(({ values }) => values.n);
  assert.deepEqual([await next(2), await next(5)], [['1', '2'], ['3']]);
});

test('a trace that began in the middle of the only call says so', async (t) => {
  const host = await atEntry(t, TWICE.slice(0, -1), { stopOnEntry: false, breakpoints: [{ line: 3 }] });
  const { calls, miss } = await host.move('trace_calls', { function: 'double' });
  assert.deepEqual(calls, []);
  assert.match(miss.message, /had already begun/);
});
