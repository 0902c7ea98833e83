import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { byName, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { jdk17 } from './toolchains.ts';

const jdk = await jdk17();

describe('breakpoints', { skip: jdk.skip }, async () => {
  const { host, sample, start, evaluate, tool } = await openTour(jdk);
  const line = (mark: string) => sample.at(mark).line;
  /** Every stop up to the end, and the end. */
  const runOn = async (first: Reply): Promise<Reply[]> =>
    first.state === 'paused' ? [first, ...(await runOn(await host.move('continue_execution')))] : [first];

  it('they bind in nested, anonymous and lambda code, and stop once for each visit', async () => {
    const stops = await runOn(
      await start('places', ['nested', 'new', 'comment', 'lambda', 'statement', 'finally', 'between']),
    );
    const end = stops.pop();
    assert.deepEqual(
      stops.map(({ location }) => [location.function, location.line]),
      [
        ['Places$Nested.area', line('nested')],
        ['Places.run', line('new')],
        ['Places$1.run', line('anonymous')],
        ['Places.lambda$run$0', line('lambda')],
        ['Places.lambda$run$0', line('lambda')],
        ['Places.run', line('statement')],
        ['Places.run', line('finally')],
        ['Places.run', line('finally')],
      ],
    );
    assert.deepEqual(
      end?.missedBreakpoints.map(({ line, reason }: Reply) => [line, reason]),
      [[line('between'), 'no code on that line']],
    );
  });

  it('one binds in every class loader, and its file may be a class name', async () => {
    const stops = await runOn(await start('loaders', [{ file: 'tour.Places', line: line('shared') }]));
    assert.deepEqual(
      stops.map(({ locals }) => locals && byName(locals).n),
      ['1', '2', undefined],
    );
    sample.assertAt(stops[0], 'shared');
  });

  it('a function is named in four ways, and all its overloads stop', async () => {
    const names = ['area', 'Nested.<init>', 'tour.Places.inTwoLoaders', 'Places.sharde', 'Node.<init>'];
    const stops = await runOn(
      await start(
        'places',
        names.map((name) => ({ function: name })),
      ),
    );
    const end = stops.pop();
    assert.deepEqual(
      stops.map(({ lastStop, locals }) => [
        lastStop.reason,
        ...lastStop.breakpointIds,
        byName(locals).size ?? byName(locals).scale,
      ]),
      [
        ['function breakpoint', 'b2', undefined],
        ['function breakpoint', 'b2', '1'],
        ['function breakpoint', 'b1', '2'],
        ['function breakpoint', 'b1', '2.5'],
      ],
    );
    const [bound, misspelt] = end?.missedBreakpoints ?? [];
    assert.deepEqual([bound.reason, bound.message], ['not reached', undefined]);
    assert.match(misspelt.message, /tour.Places has no method sharde. It has: .*shared/);
  });

  it('a method of the JDK needs its whole name, and can stop before main', async () => {
    const { location } = await start('places', [{ function: 'java.lang.ClassLoader.defineClass' }]);
    assert.equal(location.function, 'java.lang.ClassLoader.defineClass');
  });

  it('a method that the JVM replaces with its own code is not bound', async () => {
    const { missedBreakpoints } = await start('places', [{ function: 'java.lang.Math.sin' }]);
    assert.match(missedBreakpoints[0].message, /runs java.lang.Math.sin without its bytecode/);
  });

  it('nor is a line of such a method', async () => {
    await start('places', ['entry']);
    const { stdout } = await tool('javap', '-l', 'java.lang.Math');
    const line = Number(/ sin\(double\);\s+LineNumberTable:\s+line (\d+)/.exec(stdout)?.[1]);
    const reply = await host.call('set_breakpoint', { file: 'java.lang.Math', line });
    assert.equal(reply.verified, false, JSON.stringify(reply));
    assert.match(JSON.stringify(reply), /without its bytecode/);
  });

  it('a file that only shares its name with the running one is not bound, and says so', async () => {
    const file = write(host, 'old/tour/Tour.java', `package tour;${'\nint x;'.repeat(9)}`);
    const { missedBreakpoints } = await start('fields', [{ file, line: line('entry') }, 'deep']);
    assert.deepEqual(
      missedBreakpoints.map(({ reason }: Reply) => reason),
      ['file never loaded', 'file never loaded'],
    );
    const [namesake] = (await host.call('list_breakpoints', { file })).breakpoints;
    assert.equal(
      namesake.message,
      `The program's tour/Tour.java is ${sample.path('tour/Tour.java')}. Set the breakpoint there.`,
    );
  });

  it('one that is set where a step has just ended does not stop there again', async () => {
    await start('steps', ['jdk']);
    sample.assertAt(await host.move('step_over'), 'bridge');
    await host.call('set_breakpoint', sample.at('bridge'));
    assert.equal((await host.move('continue_execution')).state, 'stopped');
  });

  it("a watchpoint follows one object's field, and its condition sees the new value", async () => {
    await start('fields', ['fields']);
    assert.match(
      await host.refuse('set_watchpoint', { expression: 'mine' }, 'evaluation_failed'),
      /watches only fields/,
    );
    const { breakpointId } = await host.call('set_watchpoint', {
      expression: 'mine.balance',
      condition: 'balance > 10',
    });
    const write = await host.move('continue_execution');
    sample.assertAt(write, 'write');
    assert.deepEqual([write.lastStop.oldValue, write.lastStop.newValue, await evaluate('balance')], ['5', '25', '25']);

    await host.call('remove_breakpoint', { breakpointId });
    await host.call('set_watchpoint', { expression: 'Fields.balance', access: 'read' });
    const reads = await runOn(await host.move('continue_execution'));
    assert.deepEqual(
      reads.map(({ lastStop }) => lastStop?.newValue),
      ['100', '25', undefined],
    );
    assert.equal(await host.output('stdout'), 'balance 25\n');
  });

  it('an uncaught exception stops once, where it is thrown, though finally blocks lie ahead', async () => {
    const [stop, end, ...more] = await runOn(await start('uncaught', []));
    sample.assertAt(stop, 'throw');
    assert.equal(stop.lastStop.description, 'Uncaught exception');
    assert.equal(
      stop.lastStop.text,
      'java.lang.IllegalStateException: cannot load prices\nCaused by: java.io.IOException: disk full',
    );
    assert.deepEqual([byName(stop.locals), end.exitCode, more], [{ name: '"prices"' }, 1, []]);
    assert.equal(await host.output('stdout'), 'cleaned up\n');
  });

  it('a NullPointerException names what was null', async () => {
    const stop = await start('null', []);
    sample.assertAt(stop, 'null');
    assert.match(stop.lastStop.text, /^java.lang.NullPointerException: .*"text" is null/);
  });

  it("a caught exception stops only when asked, and never one that is the JDK's own affair", async () => {
    assert.equal((await start('caught', [])).exitCode, 0);
    const [stop, end] = await runOn(await start('caught', [], { breakOnExceptions: 'all' }));
    sample.assertAt(stop, 'parse');
    assert.deepEqual(
      [stop.lastStop.description, stop.lastStop.text],
      ['Exception raised', 'java.lang.NumberFormatException: For input string: "x"'],
    );
    assert.equal(end.exitCode, 0);
  });
});
