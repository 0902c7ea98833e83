import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { debiansEngine, engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

onEachEngine([...(await engines(await rust())), await debiansEngine(await rust())], where, (suite) => {
  it('shows what values hold, evaluates expressions on them, and finds functions by their short names', async () => {
    const { host, sample } = suite;
    await suite.start('values.rs', ['here', { function: 'Order::length' }, { function: 'pick' }]);
    const { variables } = await host.call('get_local_variables', { count: 100 });
    const { squares, ...values } = valuesOf(variables);
    assert.match(squares ?? '', /^\{0: 0, 1: 1, 2: 4, .*… 200 items\}$/);
    const order = 'Order {customer: "ann", stops: [Point {x: 3, y: 4}]}';
    assert.deepEqual(values, {
      text: '"héllo \\"you\\""',
      word: '"plain"',
      path: '"/a/b"',
      tuple: "(1, 'x', true, -2)",
      array: '[1, 2, 3]',
      numbers: '[1, 2, 3]',
      slice: '[2, 3]',
      queue: '[1, 2, 3]',
      ages: '{"ann": 31}',
      seen: '{7}',
      primes: '{2, 3, 5}',
      some: 'Some(5)',
      none: 'None',
      no_text: 'None',
      empty_text: 'Some("")',
      no_borrow: 'None',
      nested: 'Some(None)',
      good: 'Ok(1)',
      bad: 'Err("no")',
      shapes: '[Dot, Circle(1.5), Rect {w: 1, h: 2}]',
      colour: 'Green',
      height: 'Meters(0.1)',
      boxed: 'Point {x: 1, y: 2}',
      shared: '[9]',
      locked: '4',
      order,
      borrowed: order,
      big: '340282366920938463463374607431768211455',
      shadowed: '6',
    });
    const typeOf = (wanted: string) => variables.find(({ name }) => name === wanted).type;
    const types = ['ages', 'array', 'shared', 'borrowed'].map(typeOf);
    assert.deepEqual(types, ['HashMap<String, i32>', '[u16; 3]', 'Rc<RefCell<Vec<i32>>>', 'pointer to values::Order']);

    await suite.assertResults({
      'numbers[1] + 1': '3',
      'numbers[1..]': '[2, 3]',
      'numbers.len() > 9 && numbers[9] == 1': 'false',
      'ages["ann"]': '31',
      'squares[&150]': '22500',
      'boxed.y * 2': '4',
      'borrowed.stops[0].y': '4',
      'order.customer == "ann"': 'true',
      'tuple.0 + 1': '2',
      'shapes[2].h': '2',
      'some.is_some() && some.unwrap() > 4': 'true',
      'none == None': 'true',
      'colour == Colour::Green': 'true',
      'colour != Colour::Red': 'true',
    });
    assert.equal((await host.call('set_variable', { name: 'numbers[1]', value: '20' })).value, '20');

    sample.assertAt(await host.move('continue_execution'), 'method');
    await suite.assertResults({ '*scale + 1': '7', 'scale == 6': 'true', 'self.stops.len() * scale': '6' });
    sample.assertAt(await host.move('continue_execution'), 'generic');
    assert.equal((await host.move('step_out')).returnValue.value, 'Some(1)');
    assert.equal((await host.move('continue_execution')).output, '6 [1, 20, 3, 1]\n');
  });

  it('shows results that come in registers, and hides the iterator of a loop', async () => {
    const { host } = suite;
    const expected = [
      'Point {x: -1, y: 2}',
      'Meters(0.5)',
      '(1, 2.5)',
      '(0.5, 1.5)',
      '(1, 2, 3)',
      '[7, 8]',
      '"text"',
      'Some(5)',
      'None',
      'Some(6)',
      'Ok(4)',
      'Err(9)',
      // Where three fields in 12 bytes go depends on the compiler's version.
      undefined,
      '(1, 2, 3)',
    ];
    await suite.start('values.rs', ['here', 'counting', 'shadowing']);
    const { calls } = await host.move('trace_calls', { function: 'same', maxCalls: expected.length });
    assert.deepEqual(
      calls.map(({ returnValue }: Reply) => returnValue),
      expected,
    );
    assert.deepEqual(valuesOf((await host.move('continue_execution')).locals), { n: '0' });
    assert.deepEqual(valuesOf((await host.move('continue_execution')).locals), { iter: '7', n: '8' });
    await suite.assertResults({ iter: '7' });
  });

  it('steps over the standard library', async () => {
    await suite.start('values.rs', ['method']);
    const { location } = await suite.host.move('step_into');
    assert.deepEqual(
      [location.file, location.line],
      [suite.sample.path('values.rs'), suite.sample.at('method').line + 1],
    );
  });
});
