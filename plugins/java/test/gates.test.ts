import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, afterEach, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { Sample, TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import { byName, where } from '../../../test/support.ts';
import { PLUGIN } from './support.ts';
import { bothJdks } from './toolchains.ts';

/** So many passes would take an hour with a round trip for each. */
const MANY = 3_000_000;

const EXPRESSIONS = `
  i / 2; i % 4; -i * big; i >>> 28; big >> 1; i << 33; ~i & 255 | 8; i ^ big; f * 3; f + 0.1; -f; b + c; +b; c; b
  nan < 1; nan >= 1; nan != nan; f > 0.1f; f <= 0.1; big == 8589934592L; c == 10; (byte) 200; (char) 97; (int) nan
  (long) f; (float) big; (short) big; (double) i; !flags[0]; flags[0] ^ true; i < 0 && c > 0 || none.isEmpty()
  i > 0 ? 1 : 2.5; i < 0 ? "yes" : none; grid[1][0] + grid.length; none; none == null; any != item; huge; unit
  unit == TimeUnit.DAYS; label; base + i; helped; Rules.helped; Integer.MAX_VALUE + 1; item.name; item.count
  item.count > 299; item.name().length(); items.get(0).count + 1; counts.get("a") == 7; counts.containsKey(i)
  any instanceof String; none instanceof Object; ((String) any).charAt(1); "a" + i + c + f + none + b; Math.abs(i)
  Math.max(big, i); any.equals("text"); this != null; label.value.length; unit.name()`
  .trim()
  .split(/; |\n\s*/);

for (const [title, jdk] of await bothJdks()) {
  describe(`gates on ${title}`, { skip: jdk.skip }, async () => {
    if (jdk.skip) return;
    const opening = TestHost.start({ config: { plugins: [PLUGIN] }, env: { ...jdk.env, LC_ALL: 'C.UTF-8' } });
    afterEach(async () => (await opening).call('close_debug_session', { all: true }));
    after(async () => (await opening).close());
    const host = await opening;
    const sample = new Sample(new URL('fixtures/gates', import.meta.url), host.folder);
    const javac = (output: string, file = 'Rules.java') =>
      promisify(execFile)(
        jdk.bin('javac'),
        ['-J-XX:TieredStopAtLevel=1', '-g', '-encoding', 'UTF-8', '-d', output, file],
        { cwd: sample.folder },
      );
    await javac('out');
    const adapterLaunchConfig = { mainClass: 'Rules', classpath: sample.path('out') };
    const start = (part: string, passes: number, ...breakpoints: object[]): Promise<Reply> =>
      host.move('start_debugging', {
        scriptPath: sample.path('Rules.java'),
        adapterLaunchConfig,
        args: [part, `${passes}`],
        breakpoints,
      });
    const at = (mark: string, rule: object = {}): object => ({ ...sample.at(mark), ...rule });
    const resume = (): Promise<Reply> => host.move('continue_execution');
    const counts = async (): Promise<string[]> => {
      const { breakpoints, functionBreakpoints = [] } = await host.call('list_breakpoints');
      return [...breakpoints, ...functionBreakpoints].map(({ hits, passes }: Reply) => `${hits} of ${passes}`);
    };

    it('gives each expression the value that the evaluator does', async () => {
      const logMessage = ['inGate()', ...EXPRESSIONS].map((each) => `{${each}}`).join(' ¦ ');
      await start('values', 0, at('values', { logMessage }), at('delegates', { logMessage: '{seed}' }));
      const [seed, ...rows] = (await host.output('console')).trimEnd().split('\n');
      const [slow = [], fast = []] = rows.map((row) => row.split(' ¦ '));
      assert.deepEqual([seed, slow.shift(), fast.shift()], ['5', 'false', 'true']);
      const named = (values: string[]): string[] => values.map((value, place) => `${EXPRESSIONS[place]}: ${value}`);
      assert.deepEqual(named(fast), named(slow));
      assert.equal(fast.length, EXPRESSIONS.length);
    });

    it('stops after many passes, steps through gates, and takes an edit in a method under way', async () => {
      const stop = await start('count', 2 * MANY, at('pass', { condition: `i == ${MANY}` }));
      assert.deepEqual(Object.keys(byName(stop.locals)), ['passes', 'total', 'i', 'text']);
      assert.deepEqual([where(stop), await counts()], [`Rules.count:${sample.at('pass').line}`, [`1 of ${MANY + 1}`]]);
      const lines = [];
      for (const tool of ['step_into', 'step_out', 'step_over', 'step_over', 'step_into', 'step_into'])
        lines.push((await host.move(tool)).location.line);
      const [small, head, pass] = ['small', 'head', 'pass'].map((mark) => sample.at(mark).line) as [
        number,
        number,
        number,
      ];
      assert.deepEqual(lines, [small, pass, head, head + 1, pass, small]);
      await host.call('clear_breakpoints');
      await host.call('set_breakpoint', { ...sample.at('pass'), line: head + 1, hitCondition: '200000' });
      assert.equal(byName((await resume()).locals).i, `${MANY + 200_001}`);
    });

    it('stops at the throw of an uncaught exception, among many of its kind that are caught', async () => {
      for (const [ending, mark] of Object.entries({ other: 'last', same: 'again' })) {
        const stop = await start(ending, 200_000);
        assert.deepEqual([stop.lastStop.reason, stop.location.line], ['exception', sample.at(mark).line]);
        assert.equal(
          (await host.call('evaluate_expression', { expression: 'helped' })).result,
          mark === 'last' ? '199999' : '200000',
        );
        assert.equal((await resume()).exitCode, 1);
        await host.call('close_debug_session');
      }
      assert.match(JSON.stringify((await start('overflow', 200_000)).lastStop), /StackOverflowError/);
    });

    if (title !== 'JDK 17') return;

    it('counts and logs exactly across threads, to the last line', async () => {
      const end = await start('threads', 50_000, at('pass', { logMessage: 'n{i}', condition: 'i % 2 == 1' }), {
        function: 'small',
        hitCondition: '999999',
      });
      assert.deepEqual(await counts(), ['100000 of 200000', '200000 of 200000']);
      assert.match(end.output, /n49999\n/);
    });

    it("stops at a condition's first error, and passes over the rest", async () => {
      const stop = await start('count', MANY, at('pass', { condition: 'text.isEmpty()' }));
      assert.deepEqual([byName(stop.locals).i, /text is null/.test(stop.lastStop.conditionError)], ['999', true]);
      assert.deepEqual([(await resume()).exitCode, await counts()], [0, [`0 of ${MANY}`]]);
    });

    it('takes no call that a rule or an evaluation makes for a pass', async () => {
      const stop = await start(
        'count',
        MANY,
        at('pass', { condition: `help(i) == ${MANY - 1}` }),
        at('help', { logMessage: 'helps' }),
      );
      assert.equal(byName(stop.locals).i, `${MANY - 1}`);
      await host.call('evaluate_expression', { expression: 'help(1)' });
      await resume();
      assert.equal(await host.output('console'), '');
      assert.match(await host.output('stdout'), new RegExp(` ${MANY + 1}\n`));
    });

    it('gives gates to a method once its call has returned', async () => {
      await start('count', MANY, at('small'));
      await host.call('clear_breakpoints');
      await host.call('set_breakpoint', at('small', { hitCondition: `${MANY - 1}` }));
      assert.equal(byName((await resume()).locals).number, `${MANY - 1}`);
    });

    it('leaves to the evaluator what it cannot do', async () => {
      await start('values', 0, at('values', { logMessage: '{item} {inGate()}' }));
      assert.equal(await host.output('console'), 'Item[name="fig", count=300] false\n'.repeat(2));
    });

    it('keeps a method under way through a hot swap of its neighbour', async () => {
      await start('count', MANY, at('pass', { condition: `i == 5 || i == ${MANY - 1}` }));
      const text = readFileSync(sample.path('Rules.java'), 'utf8');
      writeFileSync(sample.path('out/Rules.java'), text.replace('return number + 1;', 'return "".length();'));
      await javac('swapped', 'out/Rules.java');
      assert.equal((await host.call('redefine_classes', { classesDir: sample.path('swapped') })).warning, undefined);
      const { i, total } = byName((await resume()).locals);
      assert.deepEqual([i, total], [`${MANY - 1}`, '15']);
    });

    it('works under a command, in a class that was compiled in memory', async () => {
      const command = `${jdk.bin('java')} Rules.java count ${MANY}`;
      const breakpoints = [at('pass', { hitCondition: `${MANY}` })];
      const stop = await host.move('start_debugging', { command, cwd: sample.folder, breakpoints });
      assert.equal(byName(stop.locals).i, `${MANY - 1}`);
    });
  });
}
