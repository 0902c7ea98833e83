import assert from 'node:assert/strict';
import { byName, lines, startHost, where, write } from '../../../test/support.ts';
import { config, onBoth, onNewest } from './support.ts';
import { gevent } from './toolchains.ts';

/** Launches a program that hangs after its line `pass  # ready`, and pauses it at that place. */
async function pauseAt({ host, run }, program, place) {
  await run(program, { timeout: 0, breakpoints: [{ statement: 'pass  # ready' }] });
  await host.move('wait_for_stop');
  let stop;
  // No event says that it has entered the call.
  do {
    await host.call('continue_execution', { timeout: 100 });
    stop = await host.move('pause_execution', { timeout: 60_000 });
  } while (where(stop) !== place);
  return stop;
}

onBoth('a pause inside a regular expression shows its caller and the locals', async (bench) => {
  const program = [
    'import re',
    'def clean(pattern, text):',
    '  pass  # ready',
    '  return pattern.sub("", text)',
    'clean(re.compile("(a+)+b"), "a" * 60)',
  ];
  let stop = await pauseAt(bench, program, 'clean:4');
  // The first pause may have come at the start of the line.
  while (!stop.lastStop.description) {
    await bench.host.call('continue_execution', { timeout: 100 });
    stop = await bench.host.move('pause_execution', { timeout: 60_000 });
  }
  assert.match(stop.lastStop.description, /native code/);
  assert.equal(byName(stop.locals).text, `'${'a'.repeat(60)}'`);
  assert.equal(where((await bench.host.call('list_threads')).threads[0]), 'clean:4');
});

onNewest('a pause inside native code that takes no signals freezes it, in any thread', async (bench) => {
  const { host } = bench;
  const program = [
    'import threading',
    'def é():',
    '  pass  # ready',
    '  return sum(range(10**15))',
    'threading.Thread(target=é).start()',
  ];
  await pauseAt(bench, program, 'é:4');
  const { threads } = await host.call('list_threads');
  assert.deepEqual(
    threads.map(({ state }) => state),
    ['blocked', 'in native code'],
  );
  assert.match(await host.refuse('evaluate_expression', { expression: '1' }, 'wrong_state'), /frozen in native code/);
  assert.equal((await host.call('continue_execution', { timeout: 0 })).state, 'running');
  assert.equal(where(await host.move('pause_execution', { timeout: 60_000 })), 'é:4');
});

onBoth('a pause of an idle event loop shows where its tasks wait', async (bench) => {
  const program = [
    'import asyncio',
    'async def stuck():',
    '  pass  # ready',
    '  await asyncio.Event().wait()',
    'async def main():',
    '  await asyncio.create_task(stuck())',
    'asyncio.run(main())',
  ];
  const { stack } = await pauseAt(bench, program, '<module>:7');
  assert.deepEqual(
    stack.filter(({ file }) => file.endsWith('main.py')).map(({ name, line }) => `${name}:${line}`),
    ['stuck:4', 'main:6'],
  );
});

onBoth('an evaluation that blocks the main thread is interrupted', async ({ host, run }) => {
  await run(['import threading', 'print("on")'], { breakpoints: [{ line: 2 }] });
  await host.refuse('evaluate_expression', { expression: 'threading.Event().wait()', timeout: 100 }, 'timeout');
  assert.equal((await host.move('continue_execution')).output, 'on\n');
});

const patched = await gevent();
onNewest(
  'a program that gevent has patched stops, steps over a switch, and ends as usual',
  async ({ t }) => {
    const host = await startHost(t, { config, env: patched.env });
    const program = lines(
      'from gevent import monkey; monkey.patch_all()',
      'import gevent, time',
      'def job(n):',
      '  time.sleep(0.01)',
      '  return n * 2',
      'jobs = [gevent.spawn(job, n) for n in (4, 5)] + [gevent.spawn(time.sleep, 60)]',
      'jobs[1].join(); jobs[2].kill()',
      'print([job.value for job in jobs[:2]])',
    );
    const breakpoints = [{ line: 4, condition: 'n == 4' }];
    const stop = await host.move('start_debugging', { scriptPath: write(host, 'main.py', program), breakpoints });
    const stepped = await host.move('step_over');
    assert.deepEqual([where(stop), where(stepped), byName(stepped.locals)], ['job:4', 'job:5', { n: '4' }]);
    assert.equal((await host.call('list_threads')).threads.length, 1);
    const { output, exitCode } = await host.move('continue_execution');
    assert.deepEqual([output, exitCode], ['[8, 10]\n', 0]);
  },
  patched.skip,
);
