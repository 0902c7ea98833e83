import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { byName, where, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { jdk17 } from './toolchains.ts';

const jdk = await jdk17();

describe('scale, and evaluations that do not return', { skip: jdk.skip }, async () => {
  const { host, sample, start, evaluate } = await openTour(jdk);

  it('a million items and a 50 MB string make a small report, and pages at either end can be read', async () => {
    const stop = await start('huge', ['huge']);
    assert.ok(JSON.stringify(stop).length < 8000);
    const { list, text } = byName(stop.locals);
    assert.match(list, /^\[0, 1, 2, .*, … 1000000 items\]$/);
    assert.match(text, /^"x+…"$/);
    const lastOf = async (name: string) => {
      const scope = stop.locals.find((each: Reply) => each.name === name).variablesReference;
      const { variables, total } = await host.call('get_variables', { scope, start: 999_999 });
      return [total, byName(variables)];
    };
    for (const name of ['array', 'list', 'linked'])
      assert.deepEqual(await lastOf(name), [1e6, { '[999999]': '999999' }]);
    const scope = stop.locals.find(({ name }: Reply) => name === 'linked').variablesReference;
    assert.match(await host.refuse('get_variables', { scope, start: 500_000 }, 'limit_exceeded'), /toArray\(\)/);
    const last = await evaluate('map.keySet().toArray()[999999]');
    assert.deepEqual(await lastOf('map'), [1e6, { [last]: `-${last}` }]);
  });

  it('a stack 10,000 deep is read to its end, and stepped in', async () => {
    await start('deep', ['deep'], { adapterLaunchConfig: { vmArgs: ['-Xss16m'] } });
    const { stackFrames, total } = await host.call('get_stack_trace', { start: 10_000 });
    assert.deepEqual([total, stackFrames.map(({ name }: Reply) => name)], [10_002, ['Scale.deep', 'Tour.main']]);
    assert.equal(await evaluate('left', { frameId: stackFrames[0].id }), '10000');
    assert.equal((await host.move('step_out')).returnValue.value, '0');
  });

  it('a stack overflow stops where it happens', async () => {
    const stop = await start('deep', [], { adapterLaunchConfig: { vmArgs: ['-Xss300k'] } });
    assert.deepEqual([stop.lastStop.text, stop.location.function], ['java.lang.StackOverflowError', 'Scale.deep']);
    assert.equal((await host.move('continue_execution')).exitCode, 1);
  });

  it('1,000 threads are listed by pages', async () => {
    await start('crowd', ['crowd']);
    const { threads, total } = await host.call('list_threads', { start: 1000 });
    assert.deepEqual([total, threads.map(({ name }: Reply) => name)], [1001, ['idle-999']]);
  });

  it('1,000 breakpoints all bind, and the one that is reached stops', async () => {
    const body = `if (args.length > 0) {\n${'n++;\n'.repeat(999)}} n--;`;
    const scriptPath = write(
      host,
      'many/Many.java',
      `class Many { public static void main(String[] args) { int n = 0; ${body} } }`,
    );
    const breakpoints = Array.from({ length: 1000 }, (_, index) => ({ line: index + 2 }));
    const stop = await host.move('start_debugging', { scriptPath, breakpoints });
    assert.deepEqual([where(stop), stop.lastStop.breakpointIds], ['Many.main:1001', ['b1000']]);
    const [{ verified, line }] = (await host.call('list_breakpoints', { breakpointId: 'b999' })).breakpoints;
    assert.deepEqual([verified, line], [true, 1000]);
  });

  it('a continue behind an endless evaluation acts once that has been ended', async () => {
    await start('expressions', ['expressions', 'inner']);
    const waiting = host.attempt('evaluate_expression', { expression: 'spin()', timeout: 1000 });
    sample.assertAt(await host.move('continue_execution'), 'inner');
    assert.equal((await waiting).code, 'timeout');
  });
});
