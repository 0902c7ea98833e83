import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { byName, lines, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { jdk25 } from './toolchains.ts';

const jdk = await jdk25();

describe('threads', { skip: jdk.skip }, async () => {
  const { host, sample, start, evaluate } = await openTour(jdk);
  const threads = async (): Promise<Reply[]> => (await host.call('list_threads')).threads;

  it('a deadlock shows who holds and who waits, paused or running', async () => {
    await start('deadlock', ['stuck']);
    const locks = async () =>
      (await threads()).map(({ name, holds = [], waitsFor = '' }) =>
        `${name}: ${holds.join()} / ${waitsFor}`.replace(/ #\d+/g, ''),
      );
    const expected = [
      'main: ReentrantLock / ',
      'left: Account[owner="ann"] / Account[owner="bob"], held by "right" (deadlock)',
      'right: Account[owner="bob"] / Account[owner="ann"], held by "left" (deadlock)',
      'parked:  / ReentrantLock, held by "main"',
    ];
    assert.deepEqual(await locks(), expected);
    const all = await threads();
    assert.deepEqual(
      all.map(({ state }) => state),
      ['RUNNABLE', 'BLOCKED', 'BLOCKED', 'TIMED_WAITING'],
    );
    assert.equal(all[1].location.function, 'Threads.transfer');

    await host.call('continue_execution', { timeout: 0 });
    assert.deepEqual(await locks(), expected);
    const paused = await host.move('pause_execution', { threadId: all[2].id });
    assert.equal(byName(paused.locals).from, 'Account[owner="bob"]');
    assert.equal(await evaluate('to.owner + "!"'), '"ann!"');
    assert.match(
      await host.refuse('evaluate_expression', { expression: 'to.owner()' }, 'evaluation_failed'),
      /take a step first/,
    );
  });

  for (const suspendPolicy of ['all', 'thread']) {
    it(`threads that arrive together each get their stop, and can run a call (${suspendPolicy})`, async () => {
      const seen = [];
      let stop = await start('workers', [{ ...sample.at('work'), suspendPolicy }]);
      for (; stop.state === 'paused'; stop = await host.move('continue_execution')) {
        seen.push(await evaluate('Thread.currentThread().getName() + ":" + id'));
      }
      assert.deepEqual(seen.sort(), ['"worker-0:0"', '"worker-1:1"', '"worker-2:2"', '"worker-3:3"']);
      assert.equal(stop.exitCode, 0);
    });
  }

  it('with suspendPolicy thread the others run on, and a pause finds the busy thread', async () => {
    await start('ticker', [{ ...sample.at('started'), suspendPolicy: 'thread' }]);
    const before = Number(await evaluate('ticks'));
    while (Number(await evaluate('ticks')) < before + 3);
    const [, ticker] = await threads();
    assert.match((await host.attempt('get_stack_trace', { threadId: ticker.id })).error, /that thread is running/);

    await host.call('continue_execution', { timeout: 0 });
    while ((await threads()).some(({ name }) => name === 'main'));
    assert.equal((await host.move('pause_execution')).location.file, sample.at('tick').file);
  });

  it('a pause finds a virtual thread that is busy', async () => {
    const source = lines(
      'void main() {',
      '    Thread.ofVirtual().start(() -> { IO.println("busy"); while (true); });',
      '    new Thread(java.util.concurrent.locks.LockSupport::park).start();',
      '}',
    );
    await host.call('start_debugging', { scriptPath: write(host, 'busy/Busy.java', source), timeout: 0 });
    while (!(await host.output('stdout')).includes('busy'));
    while ((await threads()).some(({ name }) => name === 'main'));
    assert.equal((await host.move('pause_execution')).location.line, 2);
  });

  it('a virtual thread stops, steps and is listed, in a compact source file', async () => {
    const source = lines(
      'void main() throws Exception {',
      '    Thread.ofVirtual().name("light").start(() -> {',
      '        int n = 1;',
      '        IO.println(n);',
      '    }).join();',
      '}',
    );
    const scriptPath = write(host, 'compact/Light.java', source);
    await host.move('start_debugging', { scriptPath, breakpoints: [{ line: 3 }] });
    assert.equal(byName((await host.move('step_over')).locals).n, '1');
    assert.equal(await evaluate('Thread.currentThread().isVirtual()'), 'true');
    assert.equal((await threads()).find(({ name }) => name === 'light')?.location.line, 4);
    assert.equal((await host.move('continue_execution')).output, '1\n');
  });
});
