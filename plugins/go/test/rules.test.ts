// At a stop for each pass, the millions of passes here would take an hour.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { evaluate, fixture, host, skip, valuesOf } from './bench.ts';

describe('rules that are compiled in', { skip: skip ?? (process.arch !== 'x64' && 'it needs x86-64') }, () => {
  const sample = fixture('rules');
  const at = (mark: string, rule = {}) => ({ ...sample.at(mark), ...rule });
  const start = (mode: string, breakpoints: object[], rest = {}) =>
    host.move('start_debugging', { scriptPath: sample.folder, args: [mode], breakpoints, ...rest });
  const counts = async () =>
    (await host.call('list_breakpoints')).breakpoints.map(({ hits, passes }) => `${hits} of ${passes}`);
  const placeOf = ({ location }) => [location.function, location.line];
  const line = (mark: string) => sample.at(mark).line;

  it('stop at the millionth pass, and steps go through them as through any line', async () => {
    const never = { condition: 'n < 0' };
    const stop = await start('hot', [at('hot', { condition: 'i == 1e6' }), at('entry', never), at('half', never)]);
    assert.deepEqual(Object.keys(valuesOf(stop.locals)), ['total', 'i']);
    assert.deepEqual(await counts(), ['1 of 1000001', '0 of 1000000', '0 of 1000000']);
    const places = [];
    for (const tool of ['step_into', 'step_over', 'step_over', 'step_out', 'step_over'])
      places.push(placeOf(await host.move(tool))[1]);
    assert.deepEqual(places, ['entry', 'half', 'result', 'hot', 'next'].map(line));
    assert.equal(await evaluate('half(-8)'), '-4');
    assert.deepEqual(await counts(), ['1 of 1000001', '0 of 1000001', '0 of 1000001']);
  });

  it('give way to an edit, and come back', async () => {
    await start('hot', [at('hot', { condition: 'i%1000000 == 7' })]);
    for (const [rule, expected] of [
      [{}, '8'],
      [{ condition: 'i == 11' }, '11'],
      [{ condition: 'i%1000000 == 7', hitCondition: '2' }, '2000007'],
    ] as const) {
      await host.call('clear_breakpoints');
      await host.call('set_breakpoint', at('hot', rule));
      assert.equal(valuesOf((await host.move('continue_execution')).locals).i, expected);
    }
  });

  it('count in a function breakpoint, in each instance of a generic, and under a command', async () => {
    const breakpoints = [{ function: 'half', hitCondition: '2000000' }, at('generic', { hitCondition: '4000000' })];
    const stop = await host.move('start_debugging', { command: 'go run . hot', cwd: sample.folder, breakpoints });
    assert.deepEqual([placeOf(stop), valuesOf(stop.locals).n], [['main.half', line('entry')], '1999999']);
    assert.equal(valuesOf((await host.move('continue_execution')).locals).amount, '0.5');
  });

  it('lose no pass or line of several goroutines', async () => {
    const logpoint = at('result', { condition: 'n%10 == 0', logMessage: 'r={result}' });
    assert.equal((await start('threads', [at('half', { condition: 'n < 0' }), logpoint])).exitCode, 0);
    assert.deepEqual(await counts(), ['0 of 400000', '40000 of 400000']);
  });

  it('log and fail as Delve does', async () => {
    const run = async (rule: object, twins: object[]) => {
      let stop = await start('values', [at('values', rule), ...twins]);
      const stops = [];
      for (; stop.state === 'paused'; stop = await host.move('continue_execution'))
        stops.push([valuesOf(stop.locals).index, stop.lastStop.conditionError?.replace(/\bb\d+\b/, '')]);
      const outcome = { stops, log: await host.output('console'), counts: (await counts())[0] };
      await host.call('close_debug_session', { all: true });
      return outcome;
    };
    for (const rule of [
      { logMessage: '{item} {ratio} {1 / ratio} {many} {all[0].sizes} {index > 1}' },
      { logMessage: '{body} {raw} {rows}' },
      { logMessage: '{item.name} {item.sizes[1]}' },
      { logMessage: '{rates} {all}', condition: 'index != 1' },
      { condition: 'item.sizes[0] < 6 / (3 - index)' },
    ]) {
      const judgedByHost = await run(rule, [at('values', { hitCondition: '99' })]);
      assert.ok(judgedByHost.log || judgedByHost.stops.length > 0);
      assert.deepEqual(await run(rule, []), judgedByHost);
    }
  });

  it('never show in a pause', async () => {
    const breakpoints = [at('half', { condition: 'n < 0' })];
    await start('forever', [...breakpoints, { function: 'main' }]);
    for (let round = 0; round < 8; round++) {
      await host.call('continue_execution', { timeout: 1 });
      const { location } = await host.move('pause_execution');
      assert.equal(location.file.split('/').at(-1), 'main.go');
      assert.doesNotMatch(JSON.stringify(await host.call('get_stack_trace')), /recorder/);
    }
  });
});
