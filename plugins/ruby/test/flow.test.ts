import assert from 'node:assert/strict';
import { it } from 'node:test';
import { byName, lines, write } from '../../../test/support.ts';
import { onEach } from './bench.ts';

onEach('flow', (bench) => {
  const { reach, evaluate } = bench;
  const run = (mode: string, marks: string[] = [], rest = {}) => bench.start(marks, { args: [mode], ...rest });

  it('a breakpoint on line 1 gives one stop, with or without stopOnEntry', async () => {
    for (const stopOnEntry of [false, true]) {
      bench.sample.assertAt(await run('steps', ['first'], { stopOnEntry }), 'first');
      const end = await bench.host.move('continue_execution');
      assert.deepEqual([end.exitCode, end.output], [0, '6\n']);
    }
  });

  it('a breakpoint on a def stops at the call, and one in a later file binds when that loads', async () => {
    const first = await run('steps', ['build', 'def', 'comment', 'late', 'unused']);
    assert.deepEqual([first.location.function, byName(first.locals).prices], ['Shop::Cart.build', '[1, 2, 3]']);
    assert.equal(byName((await reach('continue_execution', 'begins')).locals).self, '#<Shop::Cart @prices=[1, 2, 3]>');
    await reach('continue_execution', 'each');
    await reach('continue_execution', 'late');
    const { missedBreakpoints } = await bench.host.move('continue_execution');
    assert.deepEqual(
      missedBreakpoints.map(({ id, reason }) => [id, reason]),
      [['b5', 'file never loaded']],
    );
  });

  it('steps follow a loop’s block, leave it, pass over a require and a fiber, and land in a rescue', async () => {
    await run('steps', ['each']);
    await reach('step_over', 'body');
    assert.equal(byName((await reach('step_over', 'body')).locals).price, '2');
    await reach('step_out', 'each');
    await reach('step_over', 'sum');
    assert.equal((await reach('step_out', 'total')).returnValue.value, '6');
    await reach('step_over', 'require');
    await reach('step_over', 'required');
    await reach('step_over', 'resumed');
    await reach('step_into', 'guarded');
    assert.equal((await reach('step_over', 'rescue')).stack.length, 1);
  });

  it('method breakpoints tell owners apart, and wait for a definition', async () => {
    await run('steps', ['total']);
    const set = async (name: string) => (await bench.host.call('set_breakpoint', { function: name })).verified;
    assert.deepEqual(
      [await set('Cart#total'), await set('Late#total'), await set('Shop::Cart#build')],
      [true, false, false],
    );
    for (const [name, id] of [
      ['Shop::Cart#total', 'b2'],
      ['Late#total', 'b3'],
    ]) {
      const { location, lastStop } = await bench.host.move('continue_execution');
      assert.deepEqual([location.function, lastStop.breakpointIds], [name, [id]]);
    }
  });

  it('a rescued exception stops only with breakOnExceptions: all', async () => {
    const stop = await run('steps', [], { breakOnExceptions: 'all' });
    bench.sample.assertAt(stop, 'raise');
    assert.equal(stop.lastStop.text, 'ArgumentError: negative');
    assert.equal((await bench.host.move('continue_execution')).exitCode, 0);
  });

  it('a stack overflow stops on its line', async () => {
    const stop = await run('overflow');
    bench.sample.assertAt(stop, 'overflow');
    assert.match(stop.lastStop.text, /^SystemStackError/);
  });

  it('a trace follows recursion, a long loop and an exception', async () => {
    await run('trace', [], { stopOnEntry: true });
    const trace = async (name: string, maxCalls: number) =>
      (await bench.host.move('trace_calls', { function: name, maxCalls })).calls.map(
        ({ args, returnValue, exception }) => [args, returnValue ?? exception],
      );
    assert.deepEqual(await trace('factorial', 3), [
      [{ n: '3' }, '6'],
      [{ n: '2' }, '2'],
      [{ n: '1' }, '1'],
    ]);
    assert.deepEqual(await trace('sum_to', 1), [[{ limit: '2000' }, '2001000']]);
    assert.deepEqual(await trace('check', 2), [
      [{ number: '-1' }, 'ArgumentError: negative'],
      [{ number: '2' }, '2'],
    ]);
  });

  it("a trace has the lines of a method's own blocks", async () => {
    const program = lines(
      'def total(all)',
      '  sum = 0',
      '  all.each do |n|',
      '    sum += n',
      '  end',
      '  sum',
      'end',
      'total([5, 6])',
    );
    await bench.host.move('start_debugging', {
      scriptPath: write(bench.host, 'blocks.rb', program),
      stopOnEntry: true,
    });
    const [call] = (await bench.host.move('trace_calls', { function: 'total' })).calls;
    const inBlock = call.lines.filter(({ line }) => line === 4).map(({ changed }) => changed.sum);
    assert.deepEqual([inBlock, call.returnValue], [['5', '11'], '11']);
  });

  it("a trace has the result of a thread's first method", async () => {
    const program = lines('def work(n)', '  n * 2', 'end', '[1, 2].each { |n| Thread.new(n, &method(:work)).join }');
    const scriptPath = write(bench.host, 'first.rb', program);
    await bench.host.move('start_debugging', { scriptPath, stopOnEntry: true });
    const { calls } = await bench.host.move('trace_calls', { function: 'work', maxCalls: 2 });
    assert.deepEqual(
      calls.map(({ returnValue }) => returnValue),
      ['2', '4'],
    );
    assert.equal((await bench.host.move('continue_execution')).exitCode, 0);
  });

  it('hits on many threads are all heard, and do not derail a step', async () => {
    await run('threads', ['join']);
    await bench.host.call('clear_breakpoints');
    await bench.host.call('set_breakpoint', { ...bench.sample.at('visit'), logMessage: '{id}' });
    await reach('step_over', 'joined');
    const ids = (await bench.host.output('console')).trim().split('\n').map(Number);
    assert.deepEqual(
      ids.toSorted((a, b) => a - b),
      [...Array(20).keys()],
    );
  });

  it('a sleeping program pauses with its locals, and code that locks can be evaluated there', async () => {
    await run('asleep', ['asleep']);
    await bench.host.call('continue_execution', { timeout: 0 });
    assert.equal(byName((await reach('pause_execution', 'asleep')).locals).mode, '"asleep"');
    assert.equal(await evaluate('lock.synchronize { 1 + 1 }'), '2');
  });

  it('binding.break and debugger stop the program', async () => {
    bench.sample.assertAt(await run('asks'), 'asks');
    await reach('continue_execution', 'debugger');
    const end = await bench.host.move('continue_execution');
    assert.deepEqual([end.exitCode, await bench.host.output()], [0, '']);
  });

  it('a forked child stops at breakpoints, in a session of its own', async () => {
    const inChild = await run('fork', ['visit']);
    assert.deepEqual([byName(inChild.locals).id, inChild.parentSessionId !== undefined], ['1', true]);
    const stop = await bench.host.move('continue_execution');
    assert.deepEqual([byName(stop.locals).id, stop.output], ['2', '2\n']);
  });

  it('the state is true after the program is killed, and restart works', async () => {
    await run('spin', ['spin']);
    for (const signal of ['SIGKILL', 'SIGTERM']) {
      const [{ pid }] = (await bench.host.call('list_debug_sessions')).sessions;
      process.kill(pid, signal);
      let end;
      do end = await bench.host.move('wait_for_stop');
      while (end.state === 'paused');
      assert.equal(end.signal, signal);
      await reach('restart_debugging', 'spin');
    }
  });
});
