import assert from 'node:assert/strict';
import { byName, where } from '../../../test/support.ts';
import { logged, onBoth, onNewest } from './support.ts';

const WORKERS = [
  'import threading',
  'def work(n):',
  '  for i in range(10):',
  '    x = n * 100 + i',
  'threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]',
  'def main():',
  '  for t in threads: t.start()',
  '  for t in threads: t.join()',
  'main()',
  'done = True',
];

onBoth('every hit of every thread is seen, and a step outlasts them all', async ({ host, run }) => {
  await run(WORKERS, { breakpoints: [{ line: 4, logMessage: '{n}.{i}' }, { line: 9 }] });
  const stop = await host.move('step_over');
  assert.deepEqual([where(stop), stop.lastStop.reason], ['<module>:10', 'step']);
  const expected = [0, 1, 2, 3].flatMap((n) => Array.from({ length: 10 }, (_, i) => `${n}.${i}`));
  assert.deepEqual((await logged(host)).toSorted(), expected.toSorted());
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

onBoth('a deadlock can be paused, read, undone and stepped out of', async ({ host, run }) => {
  const program = [
    'import threading',
    'lock, started = threading.Lock(), threading.Event()',
    'def take(who):',
    '  started.set(); lock.acquire()',
    '  return who',
    'lock.acquire()',
    'worker = threading.Thread(target=take, args=("me",), name="taker")',
    'worker.start(); started.wait()',
    'worker.join()',
    'done = True',
  ];
  await run(program, { breakpoints: [{ line: 9 }] });
  await host.call('clear_breakpoints');
  // No event says that the threads have come to wait.
  let main, taker;
  do {
    assert.equal((await host.call('continue_execution', { timeout: 20 })).state, 'running');
    assert.equal(where(await host.move('pause_execution')), '<module>:9');
    [main, taker] = (await host.call('list_threads')).threads;
  } while (main.state !== 'blocked' || taker.state !== 'blocked');
  assert.equal(main.waitsFor, 'the end of taker');
  assert.equal(where(taker), 'take:4');
  const { frameId } = taker.location;
  assert.deepEqual(byName((await host.call('get_local_variables', { frameId })).variables), { who: "'me'" });
  await host.call('evaluate_expression', { expression: 'lock.release()', frameId });
  assert.equal(where(await host.move('step_over')), '<module>:10');
});

onNewest('a loop within one line stands still when paused', async ({ host, run }) => {
  await run(['n = 0', 'while True: n += 1'], { breakpoints: [{ line: 2 }] });
  await host.call('clear_breakpoints');
  await host.call('continue_execution', { timeout: 20 });
  await host.move('pause_execution');
  const expression = '(lambda before: (__import__("time").sleep(0.02), globals()["n"] - before)[1])(n)';
  assert.equal((await host.call('evaluate_expression', { expression })).result, '0');
});

onBoth("values are read on their own thread, and a thread's crash pauses there", async ({ host, run }) => {
  const program = [
    'import sqlite3, threading',
    'def work():',
    '  db = sqlite3.connect(":memory:")',
    '  db.execute("nonsense")',
    'worker = threading.Thread(target=work)',
    'worker.start(); worker.join()',
  ];
  const stop = await run(program);
  assert.deepEqual([where(stop), stop.lastStop.exceptionInfo.exceptionId], ['work:4', 'sqlite3.OperationalError']);
  const expression = 'db.execute("select 6 * 7").fetchone()';
  assert.equal((await host.call('evaluate_expression', { expression })).result, '(42,)');
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

const TASKS = [
  'import asyncio',
  'async def fetch(n):',
  '  for _ in range(n): await asyncio.sleep(0)',
  '  return n',
  'async def handle(n):',
  '  a = await fetch(n)',
  '  await asyncio.sleep(0)',
  '  return a',
  'async def tick():',
  '  while True:',
  '    await asyncio.sleep(0)',
  'async def main():',
  '  ticker = asyncio.create_task(tick(), name="ticker")',
  '  await asyncio.gather(*[asyncio.create_task(handle(n), name=f"job{n}") for n in (9, 1)])',
  'asyncio.run(main())',
];

onBoth(
  'steps stay in their coroutine, while other tasks run the same lines and hit logpoints',
  async ({ host, run }) => {
    const breakpoints = [
      { line: 6, condition: 'n == 9' },
      { line: 11, logMessage: 'tick' },
    ];
    await run(TASKS, { breakpoints });
    const step = async (tool) => {
      const stop = await host.move(tool);
      return `${where(stop)} n=${byName(stop.locals).n}`;
    };
    assert.equal(await step('step_over'), 'handle:7 n=9');
    assert.equal(await step('step_into'), 'handle:8 n=9');
    assert.ok((await logged(host)).length > 9);

    await host.move('restart_debugging');
    assert.equal(await step('step_into'), 'fetch:3 n=9');
    assert.match(await step('step_out'), /^handle:[67] n=9$/);
  },
);

onBoth('tasks are listed with what they await, and a stack goes on to those that await it', async ({ host, run }) => {
  const stop = await run(TASKS, { breakpoints: [{ line: 4 }] });
  assert.deepEqual(
    stop.stack.map(({ name, line, async }) => `${name}:${line}${async ? ' async' : ''}`),
    ['handle:6', '<module>:15', 'main:14 async'],
  );
  const { threads } = await host.call('list_threads');
  assert.deepEqual(
    threads.map((thread) => [thread.name, thread.state, thread.waitsFor, where(thread)]),
    [
      ['MainThread', undefined, undefined, 'fetch:4'],
      ['job1', 'running task', undefined, 'fetch:4'],
      ['job9', 'waiting task', undefined, 'fetch:3'],
      ['Task-1', 'waiting task', 'job1, job9', 'main:14'],
      ['ticker', 'waiting task', undefined, 'tick:11'],
    ],
  );
  const { id: threadId, location } = threads[2];
  assert.equal((await host.call('evaluate_expression', { expression: 'n', frameId: location.frameId })).result, '9');
  assert.match(await host.refuse('step_over', { threadId }, 'invalid_argument'), /A task cannot be stepped/);
  assert.equal(where(await host.move('continue_execution')), 'fetch:4');
});

onNewest('a step over a line that raises ends in the handler', async ({ host, run }) => {
  const program = ['def fail():', '  raise KeyError', 'try:', '  fail()', 'except KeyError:', '  pass'];
  await run(program, { breakpoints: [{ line: 2 }] });
  assert.equal(where(await host.move('step_over')), '<module>:5');
});
