import assert from 'node:assert/strict';
import { it } from 'node:test';
import { byName } from '../../../test/support.ts';
import { onEach, rubies } from './bench.ts';

onEach('meaning', (bench) => {
  const { evaluate, reach } = bench;
  const startIf = (mark: string, condition: string) =>
    bench.start([], { breakpoints: [{ ...bench.sample.at(mark), condition }] });

  it('an expression means what it would on its line, and leaves the last match alone', async () => {
    const stop = await startIf('forwarding', "'z'[/(z)/] && Base.new.sum(...) == 12");
    bench.sample.assertAt(stop, 'forwarding');
    assert.equal(await evaluate("'q'[/(q)/]"), '"q"');
    assert.equal(await evaluate('[yield, super, $1, 2.doubled, __method__]'), '[2, 12, "a", 4, :sum]');
    assert.equal(
      await evaluate("[File.basename(__FILE__), __LINE__, '__LINE__', __dir__ == File.dirname(File.realpath($0))]"),
      `["main.rb", ${stop.location.line}, "__LINE__", true]`,
    );
    assert.match(await bench.host.refuse('evaluate_expression', { expression: '_1' }, 'evaluation_failed'), /not kept/);
    await bench.host.call('close_debug_session', { all: true });
    await startIf('forwarding', "'z'[/(y)?z/].nil?");
    assert.equal(await bench.host.output('stdout'), 'a\na\na\n');
  });

  it('a block’s implicit parameter has its value', async () => {
    const marks = bench.env === rubies[0].env ? { numbered: '_1', it: 'it', rescued: 'it' } : { numbered: '_1' };
    for (const [mark, name] of Object.entries(marks)) {
      await startIf(mark, `${name} == 20`);
      await evaluate('fresh = 1');
      assert.equal(await evaluate(`"é ${name} #{${name} + fresh}"`), `"é ${name} 21"`);
      if (name === 'it') assert.equal(await evaluate('[it].map { it + 1 } << it'), '[21, 20]');
      assert.equal((await bench.host.move('continue_execution')).state, 'stopped');
    }
  });

  it('causes, buffers, deep values, hidden changes and captured output all show', async () => {
    const locals = byName((await bench.start(['change'])).locals);
    assert.equal(locals.error, '#<RuntimeError: outer, cause=#<KeyError: inner>>');
    assert.equal(locals.buffer, '#<StringIO string="", pos=0>');
    assert.equal((await bench.host.call('evaluate_expression', { expression: 'puts 7' })).output, '7\n');
    assert.equal(await evaluate('buffer.string'), '"7\\n"');
    assert.equal(await evaluate('20.times.reduce(1) { |all, _| [all] }'), `${'['.repeat(20)}1${']'.repeat(20)}`);
    assert.match(await evaluate('{ a: "x" * 900, b: 1 }', { maxLength: 100 }), /^\{a: "x+…", … 2 items\}$/);
    const after = await bench.host.move('step_over');
    assert.equal(after.locals.find(({ name }) => name === 'rows').changed, true);
  });

  it('a step goes on in the code that resumed a fiber, when it yields or ends', async () => {
    await bench.start(['yields', 'ends']);
    await reach('step_over', 'consumer');
    await reach('continue_execution', 'ends');
    await reach('step_over', 'resumer');
  });
});
