import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describe, it } from 'node:test';
import { differential } from 'debugmcp-plugin-api/testing';
import { Workbench } from './helpers.ts';
import { cobc, pairs } from './toolchains.ts';

const buildPlainly = (program: string, folder: string, env: object, flags: string[] = []) =>
  cobc(['-x', '-free', '-o', 'plain', program], folder, env, flags);

for (const pair of (await pairs()).slice(0, 2)) {
  differential(
    {
      plugin: new URL('..', import.meta.url),
      sample: new URL('fixtures/differential', import.meta.url),
      programs: ['correct.cob'],
      plain({ program, folder }) {
        buildPlainly(program, folder, pair.env);
        return { command: `${folder}/plain`, args: [] };
      },
    },
    pair,
  );

  describe(`an incorrect program: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/differential');

    /** Checks that it prints and ends as a plain build with those flags does, and returns the errors that it paused at. */
    async function errorsOnTheWay(args: string[], cobcFlags: string[] = []): Promise<string[]> {
      const { host, sample } = bench;
      buildPlainly(sample.path('incorrect.cob'), sample.folder, pair.env, cobcFlags);
      const plain = spawnSync(sample.path('plain'), args, { encoding: 'utf8' });
      const errors: string[] = [];
      let stop = await bench.start('incorrect.cob', [], { args, adapterLaunchConfig: { cobcFlags } });
      for (; stop.state === 'paused'; stop = await bench.move('continue_execution')) {
        errors.push(`${stop.location.line} ${stop.lastStop.text.replace(/^Runtime error: | \(a plain.*/g, '')}`);
      }
      // With checks of its own, libcob ends its error with a backtrace, which has the executable's path.
      const compared = (stderr: string) => (cobcFlags.length > 0 ? stderr.split('\n')[0] : stderr);
      assert.deepEqual(
        [await host.output('stdout'), compared(await host.output('stderr')), stop.exitCode ?? stop.signal],
        [plain.stdout, compared(plain.stderr), plain.status ?? plain.signal],
      );
      return errors;
    }

    it('pauses once at each failed check, and then prints and ends as a plain build does', async () => {
      assert.deepEqual(await errorsOnTheWay([]), [
        "18 'WS-BLANK' not numeric",
        "19 subscript of 'WS-DIGIT' out of bounds: 4",
        "20 offset of 'WS-TEXT' out of bounds: 4, maximum: 2",
        "21 length of 'WS-TEXT' out of bounds: 4, maximum: 2",
        "22 OCCURS DEPENDING ON 'WS-COUNT' out of bounds: 3",
        "26 module 'absent' not found",
      ]);
    });

    it('dies of an item with no address as a plain build does', async () => {
      assert.equal((await errorsOnTheWay(['x']))[5], "26 BASED/LINKAGE item 'WS-ABSENT' has NULL address");
    });

    it('ends at a check that its own flags turn on', async () => {
      assert.equal((await errorsOnTheWay([], ['-fec=EC-BOUND-SUBSCRIPT'])).length, 2);
    });
  });
}
