// The ledger's right answers, on each compiler and each engine.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { describe, it } from 'node:test';
import { Target, type Reply } from 'debugmcp-plugin-api/testing';
import expected from './fixtures/ledger/expected.json' with { type: 'json' };
import { Workbench, lineOf, stopOf } from './helpers.ts';
import { cobc, pairs } from './toolchains.ts';

const SCOPES = ['WORKING-STORAGE', 'LOCAL-STORAGE', 'LINKAGE', 'FILE'];
const SOURCES = { adapterLaunchConfig: { sources: ['feecalc.cob'] } };

/** The cases of `expected.steps` by index, in runs. Each starts at a first hit that is later than the end of the last. */
const STEP_RUNS = [[0], [2, 3, 4, 9], [6, 7, 1, 8], [5, 12, 11, 13], [10]];

for (const pair of await pairs()) {
  describe(`the ledger: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/ledger');

    it('stops by name, logs, and shows stacks and values', async () => {
      const { host, sample } = bench;
      const files = readdirSync(sample.folder);
      const names = Object.keys(expected.nameBreakpoints);
      const logpoint = { ...bench.place(expected.logpoint.at), logMessage: expected.logpoint.message };
      const stops = [...expected.stacks, ...expected.values].map(({ at }) => at);
      const breakpoints = [...names.map((name) => ({ function: name.toLowerCase() })), logpoint, ...stops];
      const named: Record<string, string> = {};
      const visited = new Set<string>();
      let stop = await bench.start('ledger.cob', breakpoints, SOURCES);
      for (; stop.state === 'paused'; stop = await bench.move('continue_execution')) {
        const at = stopOf(stop);
        visited.add(at);
        for (const id of stop.lastStop.breakpointIds) {
          const name = names[Number(id.slice(1)) - 1];
          if (name) named[name] = at;
        }
        for (const { frames, paragraphs } of expected.stacks.filter((each) => each.at === at)) {
          assert.deepEqual([at, ...stop.stack.map(lineOf)], frames);
          assert.deepEqual([stop.location.function, ...stop.stack.map(({ name }: Reply) => name)], paragraphs);
        }
        for (const values of expected.values.filter((each) => each.at === at)) await checkValues(bench, values);
        if (at === expected.markers.deep) {
          const leading = stop.locals.slice(0, 3).map(({ name }: Reply) => name);
          assert.deepEqual(leading, ['WS-AMOUNT(WS-I)', 'WS-I', 'WS-TOTAL']);
        }
      }
      assert.deepEqual([stop.exitCode, stop.missedBreakpoints], [0, undefined]);
      assert.deepEqual(
        stops.filter((at) => !visited.has(at)),
        [],
      );
      assert.deepEqual(named, expected.nameBreakpoints);
      assert.deepEqual((await host.output('console')).trim().split('\n'), expected.logpoint.output);
      assert.deepEqual(new Set(readdirSync(sample.folder)), new Set([...files, 'ledger.out']));
    });

    it('steps', async () => {
      assert.deepEqual(new Set(STEP_RUNS.flat()), new Set(expected.steps.keys()));
      for (const run of STEP_RUNS) {
        let stop: Reply | undefined;
        for (const { from, mode, stops, note } of run.map((index) => expected.steps[index]!)) {
          if (!stop) {
            stop = await bench.start('ledger.cob', [from], SOURCES);
            await bench.host.call('clear_breakpoints');
          } else if (stopOf(stop) !== from) stop = await bench.runTo(from);
          const actual = [stopOf(stop)];
          while (actual.length <= stops.length)
            actual.push(stopOf((stop = await bench.move(`step_${mode}`, { detail: 'brief' }))));
          assert.deepEqual(actual, [from, ...stops], note);
        }
      }
    });

    it('pauses on runtime errors', async () => {
      for (const { args, at, contains } of expected.errors) {
        const stop = await bench.start('ledger.cob', [], { ...SOURCES, args });
        assert.deepEqual([stopOf(stop), stop.lastStop.reason], [at, 'exception']);
        for (const words of contains) assert.ok(stop.lastStop.text.includes(words), stop.lastStop.text);
        assert.equal(await bench.evaluate('WS-TOTAL'), '-359.25');
        assert.equal(
          stop.locals[0].value,
          args[0] === 'bad' ? '<invalid: X"3132414220202020">' : '<The subscript 6 of WS-AMOUNT is outside 1 to 3>',
        );
        let end = stop;
        while (end.state === 'paused') end = await bench.move('continue_execution');
        assert.deepEqual([end.exitCode, await bench.host.output('stderr')], [0, '']);
      }
    });

    it('attaches to a build of its own', async () => {
      const { host, sample } = bench;
      await host.call('close_debug_session', { all: true });
      cobc(['-x', '-I', '.', '-o', 'ledger', 'ledger.cob', 'feecalc.cob'], sample.folder, pair.env);
      const target = new Target({ command: sample.path('ledger'), args: expected.attach.args }, sample.folder);
      try {
        await target.prints(/ACC-SMALL=true/);
        const breakpoints = [bench.place(expected.attach.at)];
        const stop = await bench.move('attach_to_process', { language: 'cobol', processId: target.pid, breakpoints });
        assert.equal(stopOf(stop.state === 'paused' ? stop : await bench.move('wait_for_stop')), expected.attach.at);
        await host.call('clear_breakpoints');
        await host.call('continue_execution', { timeout: 0 });
        assert.equal(stopOf(await bench.move('pause_execution')), expected.attach.at);
        await bench.expect({ 'WS-MODE': '"wait"', 'WS-FEE': '7.19' });
      } finally {
        await target.kill();
      }
    });
  });
}

async function checkValues(bench: Workbench, values: Reply) {
  const all: Record<string, Reply> = {};
  for (const name of SCOPES.filter((each) => values[each])) {
    const scope = await bench.scope(name);
    Object.assign(all, scope);
    for (const [item, wanted] of Object.entries(values[name])) {
      const { value, type } = scope[item] ?? assert.fail(`${name} lacks ${item}`);
      const isText = /^PIC [X$-]/.test(type);
      assert.equal(value, wanted === null ? '<no storage>' : isText ? `"${wanted as string}"` : wanted, item);
    }
  }
  for (const [name, holds] of Object.entries(values.conditions ?? {}))
    assert.equal(all[name]?.value, String(holds), name);
  for (const name of values.absent ?? []) assert.equal(all[name], undefined);
}
