import assert from 'node:assert/strict';
import { it } from 'node:test';
import { byName } from '../../../test/support.ts';
import { onEach, rubies } from './bench.ts';

const RUNNERS = [
  {
    runner: 'minitest',
    file: 'test/price_test.rb',
    wrong: 'rounds up',
    suite: 'Price',
    text: /Expected: 5\s+Actual: 4/,
    on: rubies,
  },
  // Only Debian's Ruby has it.
  {
    runner: 'rspec',
    file: 'spec/price_spec.rb',
    wrong: 'Price when small rounds up',
    suite: 'when small',
    text: /expected: 5\s+got: 4/,
    on: rubies.slice(1),
  },
];

for (const { runner, file, wrong, suite, text, on } of RUNNERS) {
  onEach(
    'suite',
    (bench) => {
      const run = (test: string, marks: string[] = []) =>
        bench.start(marks, { scriptPath: bench.sample.path(file), test });

      it(`${runner}: a name is matched exactly, special characters included`, async () => {
        bench.sample.assertAt(await run('adds 20% (1+1)', [`${runner}-exact`, `${runner}-longer`]), `${runner}-exact`);
        const end = await bench.host.move('continue_execution');
        assert.equal(end.exitCode, 0);
        assert.match(end.output, /\b1 (runs|example),/);
      });

      it(`${runner}: only a failure that counts pauses, in the test, with its locals`, async () => {
        for (const name of [wrong, suite, '*']) {
          const stop = await run(name);
          bench.sample.assertAt(stop, `${runner}-wrong`);
          assert.match(stop.lastStop.text, text);
          assert.deepEqual([byName(stop.locals).got, stop.stack], ['4', []]);
          assert.match(byName(stop.locals).self, /^#<[^@]+>$/);
          assert.doesNotMatch(stop.output ?? '', /# Running/);
          assert.equal((await bench.host.move('continue_execution')).exitCode, 1);
        }
      });

      it(`${runner}: a name that matches nothing lists near ones`, async () => {
        const args = { scriptPath: bench.sample.path(file), test: 'rounds', timeout: 60_000 };
        assert.match(
          await bench.host.refuse('start_debugging', { ...args, timeout: 60_000 }, 'invalid_argument'),
          /nearest are: "rounds up"/,
        );
      });
    },
    on,
  );
}
