import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { builtTwice } from './builds.ts';
import { where } from './where.ts';

const { sample, builds } = await builtTwice('suspends.cpp');
const MARKS = [
  ...'begins waits woken waits-again ends counts yields inner inner-ends outer outer-ends resumes pulls'.split(' '),
  ...'counted pulled captures scales calls searches tests ranges adds iterates adds-again reads advances'.split(' '),
];
const markOf = ({ location, state }: Reply): string =>
  MARKS.find((mark) => sample.at(mark).line === location?.line) ?? String(location?.line ?? state);

onEachEngine(await engines(), where, (suite) => {
  for (const { name, skip, scriptPath } of builds) {
    it(`with ${name}, steps follow the source through coroutines and callbacks`, { skip }, async () => {
      const { host } = suite;
      const seen: Record<string, string> = {};
      let stop = await host.move('start_debugging', { scriptPath, breakpoints: [sample.at('outer')] });
      const walk = async (...moves: string[]): Promise<void> => {
        const [from, path] = [markOf(stop), []];
        for (const move of moves) path.push(`${move} ${markOf((stop = await host.move(`step_${move}`)))}`);
        seen[from] = path.join(', ');
      };
      const runTo = async (breakpoint: object): Promise<void> => {
        await host.call('clear_breakpoints');
        await host.call('set_breakpoint', breakpoint);
        stop = await host.move('continue_execution');
      };

      await walk('into', 'over', 'over', 'over');
      await host.call('close_debug_session');
      stop = await host.move('start_debugging', {
        scriptPath,
        breakpoints: [{ ...sample.at('waits'), condition: 'id == 1' }],
      });
      await walk('over', 'over', 'over');
      assert.deepEqual(valuesOf(stop.locals), { id: '1', sum: '11' });
      await runTo(sample.at('pulls'));
      await host.call('clear_breakpoints');
      await walk('into', 'over', 'over', 'out');
      await runTo(sample.at('calls'));
      await walk('into');
      assert.deepEqual(valuesOf(stop.locals), { by: '2', total: '11' });
      await runTo(sample.at('searches'));
      await host.call('clear_breakpoints');
      await walk('into', 'out');
      await runTo(sample.at('adds'));
      await host.call('clear_breakpoints');
      await walk('into', 'into', 'over', 'over');
      await runTo({ ...sample.at('advances'), condition: 'left == 1' });
      await walk('out');
      assert.deepEqual(seen, {
        outer: 'into inner, over inner-ends, over outer, over outer-ends',
        waits: 'over woken, over waits-again, over ends',
        pulls: `into counts, over yields, over ${name === 'GCC' ? 'counts' : 'counted'}, out pulled`,
        calls: `into ${name === 'GCC' ? 'captures' : 'scales'}`,
        searches: 'into tests, out searches',
        adds: 'into ranges, into adds, over ranges, over iterates',
        advances: 'out iterates',
      });
    });

    it(`with ${name}, a breakpoint in a coroutine has one hit for each call`, { skip }, async () => {
      const breakpoints = [
        { function: 'work', logMessage: 'work {id}' },
        { function: 'inner', logMessage: 'inner' },
        ...['waits', 'yields'].map((mark) => ({ ...sample.at(mark), logMessage: mark })),
      ];
      await suite.host.move('start_debugging', { scriptPath, breakpoints });
      assert.equal(await suite.host.output('console'), 'inner\nwork 1\nwaits\nwork 2\nwaits\nyields\nyields\n');
    });
  }
});
