import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { valuesOf, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();
const callersOf = ({ stack }: Reply): string[] => stack.map(({ name }: Reply) => name);

describe('.NET breakpoints, steps and exceptions', { skip }, () => {
  const bench = new Workbench('fixtures/tour', env);

  it('stops in a lambda, a local function and an iterator, with what each has captured', async () => {
    const { host, sample } = bench;
    const lambda = await bench.start('closures', [
      { ...sample.at('lambda'), condition: 'n == 2' },
      'local',
      { ...sample.at('yield'), hitCondition: '2' },
    ]);
    assert.equal(lambda.location.function, 'Closures.Run.lambda');
    assert.deepEqual(valuesOf(lambda.locals), { this: '{ bonus = 100 }', factor: '3', n: '2', product: '0' });
    await bench.assertResults({ 'n * factor + bonus': '106' });

    const local = await bench.moveTo('continue_execution', 'local');
    assert.deepEqual(
      [local.location.function, valuesOf(local.locals)],
      ['Closures.Nested.Shift', { by: '1', seed: '5', offset: '10' }],
    );
    const iterator = await bench.moveTo('continue_execution', 'yield');
    assert.deepEqual(
      [iterator.location.function, valuesOf(iterator.locals)],
      ['Closures.Evens', { limit: '4', done: 'null', next: '2' }],
    );
    await bench.moveTo('step_over', 'foreach');

    const moved = await host.call('set_breakpoint', sample.at('argument'));
    assert.deepEqual([moved.line, moved.verified], [sample.at('statement').line, true]);
  });

  it('breaks on each kind of function by its name', async () => {
    const names = ['Closures.Run.lambda', 'Shift', 'Tour.Closures.Evens(int)', 'Item.Item'];
    const stop = await bench.start(
      'closures',
      names.map((name) => ({ function: name, hitCondition: '1' })),
    );
    const reached = [stop.location.function];
    while (reached.length < names.length) reached.push((await bench.host.move('continue_execution')).location.function);
    assert.deepEqual(reached, ['Closures.Run.lambda', 'Closures.Nested.Shift', 'Closures.Evens', 'Item.Item']);
  });

  it('steps into the user’s code only, past the framework and auto-properties', async () => {
    await bench.start('closures', ['library']);
    assert.deepEqual(valuesOf((await bench.moveTo('step_into', 'generic')).locals), { value: '"x"' });
    assert.equal((await bench.moveTo('step_out', 'library')).returnValue.value, '"x"');
    await bench.moveTo('step_into', 'statement');
  });

  it('gives what a method returned', async () => {
    const returned = {
      Number: '42',
      Half: '0.5',
      Text: '"te1"',
      Money: '1.25',
      Corner: '{ X = 3, Y = 4 }',
      Items: '[1, 2]',
      Nothing: undefined,
    };
    await bench.start(
      'returns',
      Object.keys(returned).map((name) => ({ function: `Returns.${name}` })),
    );
    for (const value of Object.values(returned)) {
      assert.equal((await bench.host.move('step_out')).returnValue?.value, value);
      await bench.host.move('continue_execution');
    }
  });

  it('traces a recursion, a long loop, a method left by an exception, and one that LINQ calls', async () => {
    const { host } = bench;
    await bench.start('traces', ['traces']);
    const trace = async (name: string, maxCalls: number): Promise<Reply[]> =>
      (await host.move('trace_calls', { function: name, maxCalls })).calls;
    const outcomes = (calls: Reply[]) =>
      calls.map(({ depth, args, returnValue, exception }) => [depth, args, returnValue ?? exception]);

    assert.deepEqual(outcomes(await trace('Factorial', 3)), [
      [0, { n: '3' }, '6'],
      [1, { n: '2' }, '2'],
      [2, { n: '1' }, '1'],
    ]);
    const [loop] = await trace('Total', 1);
    assert.equal(loop?.returnValue, '4999950000');
    assert.ok(
      loop.lines.some(({ skipped }: Reply) => skipped),
      JSON.stringify(loop),
    );
    const thrown = 'System.InvalidOperationException: odd 1';
    assert.deepEqual(outcomes(await trace('Halve', 2)), [
      [0, { number: '1' }, thrown],
      [0, { number: '2' }, '1'],
    ]);
    assert.deepEqual(outcomes(await trace('Triple', 2)), [
      [0, { number: '1' }, '3'],
      [0, { number: '2' }, '6'],
    ]);
  });

  it('follows one async call over its awaits, past a logpoint, and back to the one that awaits it', async () => {
    const { host, sample } = bench;
    const first = await bench.start('async', [
      { ...sample.at('delay'), condition: 'key == "mine"' },
      { ...sample.at('resumed'), logMessage: '{key}' },
    ]);
    const resumed = await bench.moveTo('step_over', 'resumed');
    assert.notEqual(resumed.lastStop.threadId, first.lastStop.threadId);
    assert.deepEqual([resumed.lastStop.reason, resumed.location.function], ['step', 'Awaits.Fetch']);
    assert.deepEqual(valuesOf(resumed.locals), { key: '"mine"', size: '20', doubled: '40', result: '0' });

    for (const mark of ['pause', 'fetched', 'fetch-end']) await bench.moveTo('step_over', mark);
    assert.equal(valuesOf((await bench.moveTo('step_over', 'second')).locals).first, '41');
    await bench.moveTo('step_over', 'third');
    await bench.moveTo('step_into', 'fetch');
    assert.equal((await bench.moveTo('step_out', 'all')).returnValue.value, '3');
    assert.deepEqual((await host.output('console')).split('\n').sort(), [
      '',
      'mine',
      'other',
      'other',
      'second',
      'third',
    ]);
  });

  it('steps out of async iterators, tasks and threads to the code that goes on', async () => {
    const { host, sample } = bench;
    const marks = ['after-wait', 'last-wait', 'pooled', 'wrapped-work', 'threaded'];
    // It is called twice, and suspended twice in each call.
    const calls = [
      await bench.start('streams', [{ function: 'Quick' }, ...marks]),
      await host.move('continue_execution'),
    ];
    assert.deepEqual(
      calls.map(({ locals }) => valuesOf(locals).number),
      ['1', '2'],
    );
    assert.deepEqual(callersOf(await bench.moveTo('continue_execution', 'after-wait')), [
      'Streams.Run',
      'Program.Main',
    ]);
    await bench.moveTo('step_over', 'consume');
    for (const [from, to] of Object.entries({ 'last-wait': 'valued', pooled: 'unwrap', 'wrapped-work': 'thread' })) {
      await bench.moveTo('continue_execution', from);
      await bench.moveTo('step_out', to);
    }
    await bench.moveTo('continue_execution', 'threaded');
    await host.move('step_over');
    const { location } = await host.move('step_over');
    assert.deepEqual([location.function, location.line <= sample.at('join').line], ['Streams.Run', true]);
  });

  it('shows who awaits an async method, and waits for a task in an expression', async () => {
    const { host, sample } = bench;
    const stop = await bench.start('async', [{ ...sample.at('fetched'), condition: 'key == "third"' }]);
    assert.deepEqual([callersOf(stop), stop.stack[0].line], [['Awaits.Run', 'Program.Main'], sample.at('third').line]);
    const { variables } = await host.call('get_local_variables', {
      frameId: stop.stack[0].id,
      names: ['first', 'second'],
    });
    assert.deepEqual(valuesOf(variables), { first: '41', second: '11' });
    await bench.assertResults({ 'Fetch("extra", 2).Result': '5' });
    assert.match((await host.move('step_over')).warning, /other threads ran meanwhile/);
  });

  it('shows a paused async program at the await that it is stuck on', async () => {
    const { host, sample } = bench;
    await bench.start('stuck', ['stuck']);
    let stop: Reply;
    // Main has no event for having begun to wait, and a pause may come before that.
    do {
      await host.call('continue_execution', { timeout: 20 });
      stop = await host.move('pause_execution');
    } while ((await host.call('list_threads')).threads[0].state !== 'WaitSleepJoin');
    sample.assertAt(stop, 'stuck');
    assert.deepEqual([valuesOf(stop.locals), callersOf(stop)], [{ ticket: '3' }, ['Program.Main']]);
  });

  it('stops where a caught exception is thrown, when asked to', async () => {
    const stop = await bench.start('caught', ['catch'], { breakOnExceptions: 'all' });
    bench.sample.assertAt(stop, 'parse');
    assert.match(stop.lastStop.text, /^System\.FormatException: .*'twelve'/);
    assert.deepEqual(callersOf(await bench.moveTo('continue_execution', 'catch')), ['Program.Main']);
    assert.equal((await bench.host.move('continue_execution')).exitCode, 0);
  });

  it('gives an unhandled exception with its inner one, and then the abort', async () => {
    const stop = await bench.start('wrapped');
    bench.sample.assertAt(stop, 'wrapped');
    const inner = "System.ArgumentException: too small (Parameter 'size')";
    assert.equal(stop.lastStop.text, `System.InvalidOperationException: could not pack ---> ${inner}`);
    assert.equal(valuesOf(stop.locals).$exception, '{ … }');
    await bench.assertResults({ '$exception.InnerException.ParamName + "$exception"': '"size$exception"' });
    assert.equal((await bench.host.move('continue_execution')).signal, 'SIGABRT');
  });

  it('shows an unhandled exception from a task where it was thrown, with the locals of that time', async () => {
    const stop = await bench.start('faulted');
    bench.sample.assertAt(stop, 'faulted');
    assert.deepEqual(callersOf(stop), ['Failures.Ship', 'Failures.Faulted', 'Program.Main']);
    await bench.assertResults({ 'parcels[0] + index': '"box7"', 'index = 0': /its frame has been left/ });
  });

  it('passes arguments and odd variable names as they are, and reports Environment.Exit', async () => {
    const [text, name] = [`$(exit) "'; *`, 'Logging__LogLevel__Microsoft.Hosting'];
    const env = { [name]: 'a b', DOTNET_EnableDiagnostics: '0' };
    assert.equal((await bench.start('', [], { args: ['echo', text, name], env })).output, `${text}|a b\n`);
    assert.equal((await bench.start('exit')).exitCode, 42);
  });

  it('misses no hit when threads reach a breakpoint together', async () => {
    await bench.start('race', [{ ...bench.sample.at('lap'), logMessage: '{runner.ToString()}{lap}' }]);
    const expected = ['0', '1', '2', '3'].flatMap((runner) => ['0', '1', '2', '3', '4'].map((lap) => runner + lap));
    assert.deepEqual((await bench.host.output('console')).trim().split('\n').sort(), expected);
  });

  it('passes over false hits on several threads, with a condition that runs code, and misses no true one', async () => {
    const logpoint = { condition: 'lap.ToString() == "3"', logMessage: '{runner}{lap}' };
    await bench.start('race', [{ ...bench.sample.at('lap'), ...logpoint }]);
    assert.deepEqual((await bench.host.output('console')).trim().split('\n').sort(), ['03', '13', '23', '33']);
  });
});
