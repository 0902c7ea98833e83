// Random steps, held against a trace of every statement that breakpoints alone produce.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import fc from 'fast-check';
import { Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const positionOf = ({ location, stack }: Reply) => location && { line: location.line, depth: stack.length };
const DIRECTIONS = fc.constantFrom('into', 'into', 'into', 'into', 'over', 'over', 'over', 'out');
const SEEDS = [1, 2];

for (const [index, pair] of (await pairs()).slice(0, 2).entries()) {
  describe(`control flow: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/flow');
    const options = { adapterLaunchConfig: { cobcFlags: index === 0 ? ['-fperform-osvs'] : [] } };

    it('every step lands on the next statement of its level', async () => {
      const lines = readFileSync(bench.sample.path('maze.cob'), 'utf8').split('\n');
      const everywhere = lines.flatMap((text, at) => (/^ {4}(?! *END-)/.test(text) ? [`maze.cob:${at + 1}`] : []));
      const trace = [];
      let stop = await bench.start('maze.cob', everywhere, options);
      for (; stop.state === 'paused'; stop = await bench.move('continue_execution')) trace.push(positionOf(stop));
      assert.equal(stop.exitCode, 0);
      assert.ok(trace.length > 80 && trace.some(({ depth }) => depth === 4), JSON.stringify(trace));

      for (const seed of SEEDS) {
        assert.deepEqual(positionOf(await bench.start('maze.cob', [], { ...options, stopOnEntry: true })), trace[0]);
        let at = 0;
        for (const wanted of fc.sample(DIRECTIONS, { seed: seed + index * 100, numRuns: trace.length })) {
          const from = trace[at];
          const direction = wanted === 'out' && from.depth === 0 ? 'into' : wanted;
          const deepest = { into: Infinity, over: from.depth, out: from.depth - 1 }[direction];
          at = trace.findIndex(({ depth }, later) => later > at && depth <= deepest);
          assert.deepEqual(
            positionOf(await bench.move(`step_${direction}`)),
            trace[at],
            `${direction} from ${JSON.stringify(from)}`,
          );
          if (at < 0) break;
        }
      }
    });

    it('each call of a recursive program has its own data', async () => {
      const { location, stack } = await bench.start('maze.cob', ['bottom'], options);
      assert.deepEqual(
        [location.function, ...stack.map(({ name }: Reply) => name)],
        ['DESCEND', 'COUNTDOWN', 'DESCEND', 'COUNTDOWN', 'LAPS'],
      );
      const startAt = async (frameId: number) =>
        (await bench.host.call('evaluate_expression', { expression: 'START-AT * 10 + REST', frameId })).result;
      assert.deepEqual([await startAt(location.frameId), await startAt(stack[1].id)], ['10', '31']);
    });
  });
}
