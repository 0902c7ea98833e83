import assert from 'node:assert/strict';
import type { Checks } from '../bench.ts';
import type { Reply } from '../host.ts';

export const truthChecks: Checks = {
  async 'calls that are sent together each act on their own stop'(bench) {
    const { host, names } = bench;
    await bench.start(['add']);
    const passes = ['1', '2', '3', '4'];
    const sent = passes.map(() => [bench.evaluate(names.b), host.move('continue_execution')] as const);
    assert.deepEqual(await Promise.all(sent.map(async (pair) => (await Promise.all(pair))[0])), passes);
  },

  async 'a breakpoint that cannot bind is named, and a trace from a function’s breakpoint has every call'(bench) {
    const { host, names } = bench;
    if (!bench.can('functionBreakpoints')) return;
    const stop = await bench.start([{ function: names.add }, { function: 'nosuchname' }]);
    assert.deepEqual(
      stop.unbound?.map(({ id }: Reply) => id),
      ['b2'],
      JSON.stringify(stop),
    );
    const trace = await host.move('trace_calls', { function: names.add, expressions: [names.b] });
    const seen = trace.calls.map(({ values, partial }: Reply) => partial ?? values[names.b]);
    assert.deepEqual(seen, ['1', '2', '3', '4', '5'], JSON.stringify(trace));
  },

  async 'a pause stops a loop whose condition is never true'(bench) {
    const { host, sample, expected } = bench;
    await bench.start(['spin'], bench.mode('spin'));
    await host.call('clear_breakpoints');
    await host.call('set_breakpoint', { ...sample.at('spin'), condition: expected.never });
    for (let round = 0; round < 3; round++) {
      assert.equal((await host.call('continue_execution', { timeout: 30 * round })).state, 'running');
      const paused = await host.move('pause_execution');
      assert.equal(paused.lastStop?.reason, 'pause', JSON.stringify(paused));
      assert.equal(paused.location?.file, sample.at('spin').file, JSON.stringify(paused));
    }
  },
};
