import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import type { Suite } from './suite.ts';

/**
 * Scale, for a built program named `scale` with these arguments:
 *
 *     big      has `million`, whose last item is 7, and the 50 MB text `huge`     @big
 *     deep     recurses until `depth` is 10,000                                   @bottom
 *     threads  starts 1,000 threads that wait                                     @crowd
 */
export function scaleTests(suite: Suite): void {
  const start = (mode: string, mark: string) => suite.start('scale', [mark], { args: [mode] });

  it('reports a million items and a 50 MB text in few words, and pages to the end', async () => {
    const stop = await start('big', 'big');
    assert.ok(JSON.stringify(stop).length < 2500);
    const local = (wanted: string) => stop.locals.find(({ name }: Reply) => name === wanted);
    assert.match(local('million').value, /^\[0, 0, .*… 1000000 items\]$/);
    assert.match(local('huge').value, /^"x+…"$/);
    const page = await suite.host.call('get_variables', { scope: local('million').variablesReference, start: 999_998 });
    assert.deepEqual([page.total, page.variables.map(({ value }: Reply) => value)], [1_000_000, ['0', '7']]);
    await suite.assertResults({ 'huge[49999997..]': '"xxx"' });
  });

  it('reads a stack 10,000 deep, and steps in it', async () => {
    const { host } = suite;
    const stop = await start('deep', 'bottom');
    assert.deepEqual([stop.stack.length, stop.moreFrames], [8, true]);
    const { stackFrames, total } = await host.call('get_stack_trace', { start: 10_000 });
    assert.equal(total, 10_002);
    assert.equal(
      (await host.call('evaluate_expression', { expression: 'depth', frameId: stackFrames[0].id })).result,
      '0',
    );
    await host.move('step_out');
    assert.equal(await suite.evaluate('depth'), '9999');
  });

  it('lists 1,000 threads, each at the user’s line', async () => {
    suite.sample.assertAt(await start('threads', 'crowd'), 'crowd');
    const { threads, total } = await suite.host.call('list_threads', { start: 990 });
    assert.equal(total, 1001);
    assert.ok(threads.every(({ location }: Reply) => location.file.startsWith(suite.sample.folder)));
  });
}
