import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { openTour } from './support.ts';
import { bothJdks } from './toolchains.ts';

for (const [title, jdk] of await bothJdks()) {
  describe(`what is reported is what the program does, on ${title}`, { skip: jdk.skip }, async () => {
    const { host, sample, start, evaluate } = await openTour(jdk);
    const proceed = () => host.move('continue_execution');
    const printed = async () => (await host.output('stdout')).trimEnd().split('\n');
    const refusal = (expression: string) => host.refuse('evaluate_expression', { expression }, 'evaluation_failed');
    /** The lines of a file that match, each with the pattern's first group. */
    const marked = (name: string, pattern: RegExp) => {
      const file = sample.path(`tour/${name}.java`);
      return readFileSync(file, 'utf8')
        .split('\n')
        .flatMap((text, index) => (pattern.exec(text) ?? []).slice(1).map((mark) => ({ file, line: index + 1, mark })));
    };

    it('an expression means what it means to javac on that line', async () => {
      const shown = marked('Names', /^\s+show\((.*)\);$/);
      const ours: string[] = [];
      const breakpoints = shown.map(({ file, line }) => ({ file, line }));
      for (let stop = await start('names', breakpoints); stop.state === 'paused'; stop = await proceed()) {
        const expression = `"" + (${shown.find(({ line }) => line === stop.location.line)?.mark})`;
        const { result, error } = await host.attempt('evaluate_expression', { expression });
        ours.push(error ?? JSON.parse(result));
      }
      assert.equal(ours.length, shown.length);
      assert.deepEqual(ours, await printed());
    });

    it('a variable that has no value here still hides a field', async () => {
      await start('names', ['unassigned', 'uncaptured', 'unused']);
      assert.match(await refusal('count'), /variable count has no value here/);
      assert.equal(await evaluate('secret + this.count'), '"local1"');
      for (const mark of ['uncaptured', 'unused']) {
        sample.assertAt(await proceed(), mark);
        assert.match(await refusal('secret'), /keeps only the variables that it uses/);
      }
    });

    it('a write takes effect, or is refused', async () => {
      const set = (name: string, value: number) => host.call('set_variable', { name, value: `${value}` });
      const refused = (name: string) => host.refuse('set_variable', { name, value: '0' }, 'evaluation_failed');
      await start('writes', ['uncopied', 'copied', 'copy', 'field']);
      for (const name of ['LIMIT', 'inlined', 'constant']) assert.match(await refused(name), /is a constant/);
      assert.match(await refused('point.x'), /is final/);
      for (const [name, value] of Object.entries({ computed: 30, fixed: 50, unused: 60, shared: 70 })) {
        await set(name, value);
      }
      const unwatchable = (expression: string) => host.refuse('set_watchpoint', { expression }, 'evaluation_failed');
      assert.match(await unwatchable('inlined'), /is a constant/);
      assert.match(await unwatchable('atomic.value'), /atomic operations/);
      await host.call('set_watchpoint', { expression: 'watched' });

      sample.assertAt(await proceed(), 'copied');
      assert.match(await refused('shared'), new RegExp(`copied into .* line ${sample.at('uncopied').line}`));
      sample.assertAt(await proceed(), 'copy');
      assert.match(await refused('shared'), /only a copy/);
      await set('own', 900);
      sample.assertAt(await proceed(), 'field');
      assert.match(await refused('shared'), /only a copy/);
      assert.equal((await proceed()).lastStop.newValue, '70');
      assert.match(await refused('watched'), /about to write/);
      await host.call('clear_breakpoints');
      assert.equal((await proceed()).output, '2 30 4 50 970 70\n');
    });

    it('one pass of a line is one hit, and so is one call', async () => {
      const counted = marked('Passes', /\/\/ (\d+)$/);
      const end = await start('passes', [
        ...counted.map(({ file, line }) => ({ file, line, logMessage: `${line}` })),
        ...['drain', 'countDown'].map((name) => ({ function: `Passes.${name}`, logMessage: name })),
      ]);
      assert.equal(end.exitCode, 0);
      const hits: Record<string, number> = {};
      for (const key of (await host.output('console')).trimEnd().split('\n')) hits[key] = (hits[key] ?? 0) + 1;
      const passes = Object.fromEntries(counted.map(({ line, mark }) => [line, Number(mark)]));
      assert.deepEqual(hits, { ...passes, drain: 2, countDown: 2 });
    });

    const exceptionsOf = async (part: string): Promise<Reply[]> => {
      const stops: Reply[] = [];
      let stop = await start(part, [], { breakOnExceptions: 'all' });
      for (; stop.state === 'paused' && stop.lastStop.description !== 'Uncaught exception'; stop = await proceed()) {
        stops.push(stop.lastStop.text);
      }
      return stops;
    };

    it("a NullPointerException's message is the JVM's own", async () => {
      assert.deepEqual(await exceptionsOf('nulls'), await printed());
    });

    it("an exception's text is read from its fields, and its own getMessage runs only when asked", async () => {
      assert.deepEqual(await exceptionsOf('messages'), await printed());
      const { lastStop } = await host.move('wait_for_stop');
      assert.equal(
        lastStop.text,
        'tour.Failures$Priced: {cents=250} (for its message, evaluate $exception.getMessage())',
      );
      assert.equal(await evaluate('$exception.getMessage()'), '"short by 250, asked 1"');
    });

    it('an exception that the JVM wraps stops only if nothing catches the wrapper', async () => {
      assert.deepEqual([(await start('wrapped', [])).exitCode, await printed()], [0, ['invocation', 'initializer']]);
      const stop = await start('wrapped', [], { args: ['wrapped', 'fatal'] });
      assert.match(stop.lastStop.text, /IllegalStateException: cannot load prices/);
      assert.equal((await proceed()).exitCode, 1);
    });
  });
}
