import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { debiansEngine, engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

onEachEngine([...(await engines()), await debiansEngine()], where, (suite) => {
  before(() => void suite.run('g++', '-g', 'values.cpp', '-o', 'values'));

  it('shows what values hold, and leaves out a local whose declaration has not run', async () => {
    const { host } = suite;
    await suite.start('values', ['here']);
    const { variables } = await host.call('get_local_variables', { count: 100 });
    assert.deepEqual(valuesOf(variables), {
      text: '"héllo \\"you\\"\\n"',
      bytes: '"a\\u0000\\xff"',
      wide: '"wide"',
      literal: '"plain"',
      buffer: '"abc"',
      letter: "97 'a'",
      byte: '200',
      tenth: '0.1',
      yes: 'true',
      colour: 'Green',
      grid: '[[1, 2], [3, 4]]',
      flags: '{low: 5, high: 17, whole: 0, real: 0.0}',
      numbers: '[1, 2, 3]',
      alias: '[1, 2, 3]',
      bits: '[true, false, true]',
      couple: '[7, 8]',
      queue: '[1, 2, 3]',
      names: '["ann", "bob"]',
      primes: '{2, 3, 5}',
      ages: '{"ann": 31, "bob": 42}',
      words: '{1: "one"}',
      owned: 'ADDRESS → {x: 1, y: 2}',
      shared: 'ADDRESS → "both"',
      nobody: '0x0',
      shape: 'ADDRESS → Square {sides: 4, width: 2.5}',
      some: '5',
      none: 'nullopt',
      both: '(1, 2.5)',
      orders: '[{customer: "ann", stops: [{x: 1, y: 2}, {x: 3, y: 4}]}]',
      ring: '{id: 1, next: ADDRESS → [Circular]}',
      function: 'ADDRESS <twice(int)>',
      shadowed: '2',
    });
    const named = (wanted: string) => variables.find(({ name }) => name === wanted);
    assert.equal(named('ages').type, 'std::map<std::string, int>');
    const childrenOf = async (scope: number) => valuesOf((await host.call('get_variables', { scope })).variables);
    assert.deepEqual(await childrenOf(named('ages').variablesReference), { '"ann"': '31', '"bob"': '42' });
    assert.deepEqual(await childrenOf(named('owned').variablesReference), { x: '1', y: '2' });
    assert.deepEqual(await childrenOf(named('ring').variablesReference), { id: '1', next: '[Circular]' });
    const { scopes } = await host.call('get_scopes');
    assert.equal((await childrenOf(scopes[1].variablesReference)).calls, '0');
    const special = await host.call('get_local_variables', { includeSpecial: true, count: 100 });
    assert.ok('unborn' in valuesOf(special.variables));
  });

  it('evaluates expressions that index, compare and call, and sets what they name', async () => {
    const { host } = suite;
    await suite.start('values', ['here', 'member', 'corner']);
    await suite.assertResults({
      'numbers[1] + 1': '3',
      'numbers[shadowed]': '3',
      'numbers.size() > 9 && numbers[9] == 1': 'false',
      'numbers[1..3]': '[2, 3]',
      'ages["bob"]': '42',
      'words[1]': '"one"',
      'owned->y * 2': '4',
      '(*owned).x': '1',
      '*shared == "both"': 'true',
      '*some + 1': '6',
      'orders[0].stops[1].y': '4',
      'orders[0].customer != "ann"': 'false',
      'grid[1][0]': '3',
      '&numbers[1]': 'ADDRESS → 2',
      'flags.high + 1': '18',
      'colour == Colour::Green': 'true',
      'ring.next == &ring': 'true',
      'twice(numbers[2])': '6',
      calls: '1',
    });
    const refusal = (expression: string) => host.refuse('evaluate_expression', { expression }, 'evaluation_failed');
    assert.match(await refusal('numbers[9]'), /index 9 is out of range: the size is 3/);
    assert.match(await refusal('ages["cy"]'), /no such key/);
    assert.match(await refusal('nobody->x'), /memory cannot be read/);

    await suite.evaluate('loud()');
    assert.equal(await host.output('console'), 'from a call\n');
    // The breakpoint in it does not stop a call.
    assert.equal(await suite.evaluate('corner(4).y'), '5');

    assert.equal((await host.call('set_variable', { name: 'numbers[1]', value: '20' })).value, '20');
    assert.equal((await host.call('set_variable', { name: 'owned->y', value: 'numbers[0] + 8' })).value, '9');
    await host.refuse('set_variable', { name: 'text', value: '"x"' }, 'evaluation_failed');
    suite.sample.assertAt(await host.move('continue_execution'), 'member');
    await suite.assertResults({ 'prices[1]': '6', 'this->prices.size()': '2' });
    await host.move('continue_execution');
    assert.equal((await host.move('step_out')).returnValue.value, '{x: 2, y: 3}');
    assert.equal((await host.move('continue_execution')).output, 'from a call\n7 20 9\n');
  });

  it('steps over the standard library, unless justMyCode is false', async () => {
    const { host } = suite;
    await suite.start('values', ['member']);
    assert.equal((await host.move('step_into')).location.file, suite.sample.path('values.cpp'));
    await host.call('close_debug_session');
    await suite.start('values', ['member'], { dapLaunchArgs: { justMyCode: false } });
    assert.match((await host.move('step_into')).location.function, /^std::vector<int>::front/);
  });
});
