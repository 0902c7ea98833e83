import assert from 'node:assert/strict';
import { where } from '../../../test/support.ts';
import { onAll, onBoth } from './support.ts';

const PROGRAM = [
  'def fib(n):',
  '  if n < 2: return n',
  '  return fib(n - 1) + fib(n - 2)',
  'def count(limit):',
  '  total = 0',
  '  for i in range(limit):',
  '    total += i',
  '  return total',
  'def fail(key):',
  '  return {}[key]',
  'fib(3)',
  'count(2_000)',
  'try: fail("k")',
  'except KeyError: pass',
];

onBoth('a trace has the results of recursion, of a long loop, and of a call that raises', async ({ host, run }) => {
  await run(PROGRAM, { stopOnEntry: true });
  const trace = async (name, maxCalls) => (await host.move('trace_calls', { function: name, maxCalls })).calls;
  assert.deepEqual(
    (await trace('fib', 5)).map(({ depth, args, returnValue }) => `${depth}: ${args.n} -> ${returnValue}`),
    ['0: 3 -> 2', '1: 2 -> 1', '2: 1 -> 1', '2: 0 -> 0', '1: 1 -> 1'],
  );
  const [count] = await trace('count', 1);
  assert.deepEqual([count.returnValue, count.lines.find(({ skipped }) => skipped).changed.i], ['1999000', '1999']);
  const [fail] = await trace('fail', 1);
  assert.deepEqual([fail.exception, fail.returnValue], ["KeyError: 'k'", undefined]);
});

onBoth('a trace tells threads apart, and gives no call the values of another', async ({ host, run }) => {
  const program = [
    'import threading',
    'together = threading.Barrier(3)',
    'def work(n):',
    '    together.wait()',
    '    twice = n * 2',
    '    return twice',
    'threads = [threading.Thread(target=lambda n=n: work(n)) for n in (1, 2, 3)]',
    'for each in threads: each.start()',
    'for each in threads: each.join()',
  ];
  await run(program, { stopOnEntry: true });
  const { calls } = await host.move('trace_calls', { function: 'work' });
  assert.deepEqual(
    calls.map(({ args }) => args.n).toSorted((a, b) => a - b),
    ['1', '2', '3'],
  );
  assert.equal(new Set(calls.map(({ threadId }) => threadId)).size, 3);
  for (const { args, lines, returnValue } of calls) {
    assert.equal(returnValue, String(args.n * 2));
    assert.deepEqual(lines.find(({ line }) => line === 5).changed, { twice: returnValue });
  }
});

onBoth("a trace has the result of a thread's first function", async ({ host, run }) => {
  const program = [
    'import threading',
    'def work(n):',
    '    twice = n * 2',
    '    return twice',
    'for n in (1, 2):',
    '    thread = threading.Thread(target=work, args=(n,))',
    '    thread.start()',
    '    thread.join()',
  ];
  await run(program, { stopOnEntry: true });
  const { calls } = await host.move('trace_calls', { function: 'work' });
  assert.deepEqual(
    calls.map(({ returnValue }) => returnValue),
    ['2', '4'],
  );
});

onAll('a trace follows coroutines and generators, and ends where a step out would', async ({ host, run }) => {
  const program = [
    'import asyncio',
    'async def work(n):',
    '    await asyncio.sleep(0)',
    '    twice = n * 2',
    '    return twice',
    'async def main():',
    '    await asyncio.gather(work(1), work(2))',
    'def count(n):',
    '    yield n',
    '    raise KeyError(n)',
    'asyncio.run(main())',
    'try: list(count(5))',
    'except KeyError: pass',
  ];
  await run(program, { stopOnEntry: true });
  const { calls } = await host.move('trace_calls', { function: 'work', maxCalls: 2 });
  assert.deepEqual(
    calls.map(({ depth, lines, returnValue }) => [depth, lines.map(({ line }) => line).join(), returnValue]),
    [
      [0, '2,3,4,5', '2'],
      [0, '2,3,4,5', '4'],
    ],
  );
  const thrown = await host.move('trace_calls', { function: 'count', maxCalls: 1 });
  assert.deepEqual([thrown.calls[0].exception, where(thrown)], ['KeyError: 5', '<module>:13']);
});

onAll("a trace has its condition and expressions, redacts, and gives way to the agent's breakpoint", async (bench) => {
  const { host, run } = bench;
  const program = ['def log_in(n):', '    password = "hunter2-%d" % n', '    return n', 'for n in range(9): log_in(n)'];
  await run(program, { stopOnEntry: true });
  const wanted = { function: 'log_in', condition: 'n % 2', expressions: ['n + 1', 'nope'], maxCalls: 2 };
  const picked = await host.move('trace_calls', wanted);
  assert.deepEqual(
    picked.calls.map(({ caller, values }) => `${caller} ${values['n + 1']} ${values.nope}`),
    [2, 4].map((value) => `<module> main.py:4 ${value} <NameError: name 'nope' is not defined>`),
  );
  assert.match(picked.calls[0].lines[1].changed.password, /redacted/i);
  assert.equal(where(picked), '<module>:4');

  const failed = await host.move('trace_calls', { function: 'log_in', condition: 'nope' });
  assert.equal(where(failed), 'log_in:1');
  assert.match(failed.warning, /The trace's condition failed: NameError/);

  await host.call('set_breakpoint', { line: 3, condition: 'n == 6' });
  const stopped = await host.move('trace_calls', { function: 'log_in' });
  assert.deepEqual(
    [where(stopped), ...stopped.calls.map(({ args, partial }) => `${args.n} ${partial ?? ''}`.trim())],
    ['log_in:3', '5', '6 Its return was not seen.'],
  );
  const never = await host.move('trace_calls', { function: 'log_in', condition: 'n < 0' });
  assert.deepEqual([never.exitCode, never.miss.reason], [0, 'condition never true']);
});
