import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { byName } from '../../../test/support.ts';
import { onEach } from './bench.ts';

onEach('values', (bench) => {
  const { reach, evaluate } = bench;
  const open = (locals, name: string, rest = {}) =>
    bench.host.call('get_variables', { scope: locals.find((each) => each.name === name).variablesReference, ...rest });

  it('values read alike in every Ruby, even those that resist inspection', async () => {
    const { locals } = await bench.start(['small']);
    assert.deepEqual(byName(locals), {
      point: '#<Point x=3, y=4>',
      ring: '#<Node @name="a", @next_node=[Circular]>',
      prices: '{tea: 2.5, "two words" => [nil, true]}',
      tags: 'Set[:a, :b]',
      bytes: '"\\xFF"',
      span: '1..3',
      bare: '#<BasicObject>',
      rude: '#<Rude>',
    });
    assert.equal(await evaluate('rude'), '#<Rude, whose inspect raised RuntimeError>');
    assert.deepEqual(byName((await open(locals, 'ring')).variables), { '@name': '"a"', '@next_node': '[Circular]' });
    assert.deepEqual(byName((await open(locals, 'prices')).variables), { ':tea': '2.5', '"two words"': '[nil, true]' });
    assert.equal((await bench.host.call('set_variable', { name: 'point.x', value: '30 # thirty' })).value, '30');
    assert.equal((await bench.host.move('step_over')).output, '30\n');
  });

  it('an evaluation that fails, exits or never ends leaves the program paused', async () => {
    await bench.start(['small']);
    const refuse = (expression: string, code, rest = {}) =>
      bench.host.refuse('evaluate_expression', { expression, ...rest }, code);
    assert.match(await refuse('1 / 0', 'evaluation_failed'), /ZeroDivisionError: divided by 0/);
    for (const expression of ['exit', '1 +', 'throw :out', ',info']) await refuse(expression, 'evaluation_failed');
    for (const expression of ['loop {}', 'sleep']) await refuse(expression, 'timeout', { timeout: 100 });
    assert.equal(await evaluate('return 5'), '5');
    assert.equal(await evaluate('Thread.new { point.x }.value'), '3');
    await reach('wait_for_stop', 'small');
  });

  it('any text reaches the program, and comes back, as it is', async () => {
    await bench.start(['small']);
    const text = fc.string({
      unit: fc.oneof(
        fc.constantFrom('"', '\\', '\n', '\t', '\u0001', '{', ']'),
        fc.string({ unit: 'grapheme', maxLength: 1 }),
      ),
    });
    const roundTrips = fc.asyncProperty(text, async (sent) => {
      const literal = `'<${sent.replace(/['\\]/g, '\\$&')}>'`;
      assert.equal(
        await evaluate(`Object.new.tap { |o| o.define_singleton_method(:inspect) { ${literal} } }`),
        `<${sent}>`,
      );
    });
    await fc.assert(roundTrips, { seed: 4, numRuns: 60 });
  });

  it('huge values, a deep stack and 1,000 threads give bounded replies', async () => {
    const bottom = { ...bench.sample.at('descend'), condition: 'depth == 10_000' };
    const breakpoints = [bench.sample.at('large'), bottom, bench.sample.at('crowd')];
    const large = await bench.start([], { breakpoints });
    assert.ok(JSON.stringify(large).length < 8000);
    assert.match(byName(large.locals).numbers, /^\[0, 1, 2, .*, … 1000000 items\]$/);
    assert.deepEqual(byName((await open(large.locals, 'numbers', { start: 999_999 })).variables), {
      '[999999]': '999999',
    });
    assert.deepEqual(byName((await open(large.locals, 'table', { start: 999_999 })).variables), { 999999: '-999999' });
    assert.equal(await evaluate('text[49_970_000..]', { maxLength: 40_000 }), `"${'x'.repeat(30_000)}the end"`);

    await reach('continue_execution', 'descend');
    const deepest = await bench.host.call('get_stack_trace', { start: 9999 });
    assert.equal(deepest.total, 10_001);
    assert.equal(await evaluate('depth', { frameId: deepest.stackFrames[0].id }), '1');

    await reach('continue_execution', 'crowd');
    const listed = await bench.host.call('list_threads');
    assert.ok(JSON.stringify(listed).length <= 8000);
    assert.equal(listed.total, 1001);
    bench.sample.assertAt(listed.threads[1], 'waiting');
  });
});
