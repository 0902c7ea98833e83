import assert from 'node:assert/strict';
import { valueIn, type Bench, type Checks } from '../bench.ts';
import type { Reply } from '../host.ts';

/** Each gets the breakpoints into a run, and gives its first stop at one of them. */
const ROUTES: Record<string, (bench: Bench, breakpoints: object[]) => Promise<Reply>> = {
  // The host judges all breakpoints that share a line.
  'judged by the host'(bench, breakpoints) {
    const twins = ['add', 'return', 'after'].map((mark) => ({ ...bench.sample.at(mark), hitCondition: '99' }));
    return bench.start([...breakpoints, ...twins]);
  },
  'known at launch': (bench, breakpoints) => bench.start(breakpoints),
  async 'set at a stop'(bench, breakpoints) {
    await bench.start(['call']);
    await bench.host.call('clear_breakpoints');
    for (const breakpoint of breakpoints) await bench.host.call('set_breakpoint', breakpoint);
    return bench.host.move('continue_execution');
  },
};

/** All that must not depend on who judges a breakpoint. */
function essenceOf({ names }: Bench, { lastStop, location, stack = [], locals = [], returnValue }: Reply): Reply {
  return {
    reason: lastStop?.reason,
    error: lastStop?.conditionError?.replace(/\bb\d+\b/, ''),
    at: [location?.file, location?.line, location?.function],
    callers: (stack as Reply[]).map(({ name, line }) => `${name}:${line}`),
    locals: (locals as Reply[]).map(({ name }): unknown => name),
    b: valueIn(locals, names.b),
    returned: returnValue?.value,
  };
}

async function transcriptOf(bench: Bench, route: (typeof ROUTES)[string]): Promise<Reply> {
  const { host, sample, names, expected } = bench;
  const message = `sum={${names.sum}} {{{${expected.brokenCondition}}}}`;
  const stops = [
    await route(bench, [
      { ...sample.at('add'), condition: expected.condition },
      { ...sample.at('return'), logMessage: message, hitCondition: '>=2' },
      { ...sample.at('after'), condition: expected.brokenCondition },
    ]),
  ];
  for (const tool of ['continue_execution', 'step_over', 'step_out']) stops.push(await host.move(tool));
  const listed = async (): Promise<Reply[]> => (await host.call('list_breakpoints')).breakpoints as Reply[];
  const [conditional] = await listed();

  await host.call('remove_breakpoint', { breakpointId: conditional?.id });
  await host.call('set_breakpoint', { ...sample.at('add'), hitCondition: '2' });
  stops.push(await host.move('continue_execution'));
  const { exitCode } = await host.move('continue_execution');
  const counts = [conditional ?? {}, ...(await listed())]
    .filter(({ hitCondition }) => hitCondition !== '99')
    .map(({ passes, hits }) => `${hits} of ${passes}`);
  return { stops: stops.map((stop) => essenceOf(bench, stop)), exitCode, counts, log: await host.output('console') };
}

export const ruleChecks: Checks = {
  async 'a condition, a hit count and a logpoint mean the same, whoever applies them'(bench) {
    const transcripts: [string, Reply][] = [];
    for (const [name, route] of Object.entries(ROUTES)) {
      transcripts.push([name, await transcriptOf(bench, route)]);
      await bench.clear();
    }
    const [[, reference] = ['', {}], ...others] = transcripts;
    const { stops, exitCode, counts, log } = reference;
    const lines = ['after', 'add', 'return', 'add'].map((mark) => bench.sample.at(mark).line);
    assert.deepEqual(
      [0, 1, 2, 4].map((index): unknown => stops[index].at[1]),
      lines,
      JSON.stringify(stops),
    );
    assert.ok(stops[0].error);
    assert.deepEqual([stops[1].b, stops[4].b, exitCode], ['3', '5', 3]);
    assert.deepEqual(counts, ['1 of 3', '5 of 5', '0 of 5', '2 of 2']);
    assert.match(log, /^sum=3 \{<.+>\}\nsum=6 \{<.+>\}\nsum=10 \{<.+>\}\nsum=15 \{<.+>\}\n$/s);
    for (const [name, transcript] of others) {
      // A stock engine passes over false conditions without a count.
      if (transcript.counts[0] === '1 of undefined') transcript.counts[0] = counts[0];
      assert.deepEqual({ [name]: transcript }, { [name]: reference });
    }
  },

  async 'a wait that ends with no stop says where the program is, and how often a condition was false'(bench) {
    const { host, sample, expected } = bench;
    const { file } = sample.at('spin');
    const { never = '' } = expected;
    await bench.start(['spin'], bench.mode('spin'));
    await host.call('clear_breakpoints');
    await host.call('set_breakpoint', { ...sample.at('spin'), condition: never });
    let reply = await host.call('continue_execution', { timeout: 100 });
    // On a busy machine, a look may come too late for its reply.
    for (let tries = 0; tries < 300 && (!reply.runningAt || reply.armed?.[0].passes < 2); tries++) {
      reply = await host.call('wait_for_stop', { timeout: 100 });
    }
    assert.deepEqual([reply.state, reply.runningAt?.file], ['running', file], JSON.stringify(reply));
    const [{ passes, passesPerSecond }] = reply.armed;
    assert.ok(passes === undefined || (passes >= 2 && passesPerSecond > 0), JSON.stringify(reply));
    assert.equal((await host.move('pause_execution')).state, 'paused');
  },
};
