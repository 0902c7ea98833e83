import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName, where } from '../../../test/support.ts';
import { serve } from './support.ts';

const { host, run, finish } = await serve();
const LOAD = ['async function load(id) {', '  throw new RangeError(`no ${id}`);', '}'];

for (const main of ['main.cjs', 'main.mjs']) {
  test(`${main}: a program that handles its errors never stops`, async () => {
    const end = await run(main, [
      ...LOAD,
      'const kept = load(1);',
      'let fail;',
      'const manual = new Promise((_, reject) => (fail = reject));',
      'const cancel = async () => { fail(new TypeError("cancelled")); };',
      'cancel();',
      'fail(new Error("again"));',
      'Promise.allSettled([kept, manual, ...[2, 3].map(load)]);',
      '(() => { try { throw new Error("lost"); } finally { return; } })();',
      'new Response("hello").body.pipeTo(new WritableStream());',
      'process.on("unhandledRejection", () => {});',
      'load(4);',
      'process.on("uncaughtException", (error) => console.log(error.message));',
      'setTimeout(() => { throw new Error("handled"); });',
    ]);
    assert.deepEqual([end.state, end.exitCode, end.output], ['stopped', 0, 'handled\n'], JSON.stringify(end));
  });

  test(`${main}: a rejection that turns out unhandled stops once, with the variables of its throw`, async () => {
    const stop = await run(main, [...LOAD, 'const [good, bad] = [load(1), load(2)];', 'good.catch(() => {});']);
    assert.deepEqual(
      [where(stop), stop.lastStop.text, byName(stop.locals)],
      ['load:2', 'RangeError: no 2', { id: '2' }],
    );
    assert.match(stop.warning, /as they were when it was thrown/);
    assert.equal((await host.call('evaluate_expression', { expression: 'id * 10' })).result, '20');
    await host.refuse('set_variable', { name: 'id', value: '3' }, 'wrong_state');
    assert.equal((await host.move('continue_execution')).exitCode, 1);
  });
}

test('a rejection through Promise.all stops at its throw', async () => {
  const { stops, end } = await finish(await run('main.mjs', [...LOAD, 'await Promise.all([7].map(load));']));
  assert.deepEqual([stops.map(where), stops[0].warning, end.exitCode], [['load:2'], undefined, 1]);
});

test('an error whose throw made no pause stops where it was made, and says that it has no variables', async () => {
  const stop = await run('main.mjs', [
    'let reads = 0;',
    'class Lazy extends Error { get message() { return `read ${++reads}`; } }',
    'try { throw new Lazy(); } catch { console.log(reads); }',
    'const down = (n) => 1 + down(n + 1);',
    'down(0);',
  ]);
  assert.deepEqual([where(stop), stop.output], ['down:4', '0\n']);
  assert.match(stop.lastStop.text, /^RangeError: Maximum call stack/);
  assert.match(stop.warning, /with no variables/);
});
