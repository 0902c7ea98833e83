import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { valuesOf, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();
const PATIENT = { timeout: 150_000 };

describe('hot code', { skip }, () => {
  const bench = new Workbench('fixtures/hot', env);
  const at = (mark: string, rule: object): object => ({ ...bench.sample.at(mark), ...rule });
  const listed = async (): Promise<Reply[]> => (await bench.host.call('list_breakpoints')).breakpoints as Reply[];
  const late = (): object[] => [at('hot', { condition: 'i % 500000 == 499999', hitCondition: '>=2' })];

  it('a compiled condition stops on its pass with nothing of ours in sight, and can be edited', async () => {
    const stop = await bench.start('loop', late(), PATIENT);
    bench.sample.assertAt(stop, 'hot');
    assert.deepEqual(valuesOf(stop.locals), { total: '499998500001', i: '999999' });
    assert.deepEqual([stop.location.function, stop.stack[0].name], ['Program.Loop', 'Program.Main']);
    const [{ id, passes, hits }] = (await listed()) as [Reply];
    assert.deepEqual([passes, hits], [1_000_000, 2]);

    await bench.host.call('remove_breakpoint', { breakpointId: id });
    await bench.host.call('set_breakpoint', at('hot', { condition: 'i == 1000002' }));
    assert.equal(valuesOf((await bench.moveTo('continue_execution', 'hot')).locals).i, '1000002');
    await bench.host.call('clear_breakpoints');
    assert.equal((await bench.host.move('continue_execution')).output, '1999999000000\n');
  });

  it("is compiled into a command's process too", async () => {
    const start = { command: 'dotnet bin/Debug/Hot.dll loop', cwd: bench.sample.folder, breakpoints: late() };
    assert.equal(valuesOf((await bench.host.move('start_debugging', { ...start, ...PATIENT })).locals).i, '999999');
  });

  it('a pause in a loop whose condition is never true is in the loop', async () => {
    await bench.start('spin', [at('hot', { condition: 'i < 0' }), 'after'], PATIENT);
    await bench.host.call('remove_breakpoint', { breakpointId: (await listed())[1]?.id });
    await bench.host.call('continue_execution', { timeout: 100 });
    assert.doesNotMatch(JSON.stringify(await bench.host.move('pause_execution')), /Debugmcp|Rules/);
  });

  it('each thread stops for its own pass, and every hit of a logpoint is printed', async () => {
    const stops = [await bench.start('tasks', [at('async', { condition: 'i == 400000 + id' })], PATIENT)];
    while (stops.length < 4) stops.push(await bench.moveTo('continue_execution', 'async'));
    assert.deepEqual(stops.map(({ locals }) => valuesOf(locals).i ?? '').sort(), [
      '400000',
      '400001',
      '400002',
      '400003',
    ]);
    await bench.host.move('continue_execution');
    assert.equal((await listed())[0]?.passes, 2_000_000);

    await bench.start('loop', [at('hot', { logMessage: '{i}', hitCondition: '%10' })], PATIENT);
    assert.deepEqual((await listed())[0]?.hits, 2_000_000);
  });

  it('logs values, fails and steps as a breakpoint that is set at a stop does', async () => {
    const rules = [
      at('before', { condition: 'item.Length > 3' }),
      at('value', { logMessage: '{item} {item.Name} {items} {counts} {odd} {item.Size} {counts["a"] / 7}' }),
    ];
    const transcript = async (first: Reply): Promise<unknown[]> => {
      const stops = [first];
      for (const tool of ['step_into', 'continue_execution', 'step_over']) stops.push(await bench.host.move(tool));
      await bench.host.move('continue_execution');
      const counts = (await listed()).map(({ passes, hits }) => `${hits} of ${passes}`);
      const essence = stops.map(({ location, lastStop }) => [location.line, lastStop.conditionError !== undefined]);
      return [essence, counts, await bench.host.output('console')];
    };
    const compiled = await transcript(await bench.start('values', rules, PATIENT));
    await bench.host.call('close_debug_session', { all: true });
    await bench.start('values', [], { stopOnEntry: true });
    for (const rule of rules) await bench.host.call('set_breakpoint', rule);
    assert.deepEqual(compiled, await transcript(await bench.host.move('continue_execution')));
    assert.match(String(compiled[2]), /^\{ Name = "fig", Size = Large \} fig /);
  });

  it('after many caught exceptions, a step still enters their methods and an uncaught one stops where it is thrown', async () => {
    await bench.start('catch', ['again'], PATIENT);
    assert.equal((await bench.host.move('step_into')).location.function, 'Program.Catch');
    const stop = await bench.moveTo('continue_execution', 'throw');
    assert.match(stop.lastStop.text, /even 8/);
    assert.equal(valuesOf(stop.locals).i, '8');

    await bench.host.call('close_debug_session', { all: true });
    assert.equal(valuesOf((await bench.start('catch', [], PATIENT)).locals).i, '8');
  });
});
