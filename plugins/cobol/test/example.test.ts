import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const [, pair] = await pairs();

describe('the payroll example', { skip: pair!.skip }, () => {
  const bench = new Workbench(pair!, '../../../examples/bugs/cobol');

  it('one call shows the pay that lost its thousands, and the picture that is too small', async () => {
    const wrongPay = {
      statement: 'ADD BASE-PAY EXTRA-PAY',
      condition: 'BASE-PAY NOT = BASE-HOURS * TC-RATE (CARD-IX)',
    };
    const stop = await bench.start('payroll.cob', [wrongPay]);
    const local = (name: string) => stop.locals.find((each: Reply) => each.name === name);
    assert.deepEqual(stop.locals[0], { name: 'BASE-PAY', value: '120.00', type: 'PIC S9(3)V99 COMP-3' });
    assert.deepEqual([local('BASE-HOURS').value, local('TC-RATE(CARD-IX)').value], ['40.0', '28.00']);
    assert.ok(JSON.stringify(stop).length < 6000);
  });

  it('a trace records each PERFORM of a paragraph, with what its statements changed', async () => {
    await bench.start('payroll.cob', [], { stopOnEntry: true });
    const { calls } = await bench.move('trace_calls', {
      function: '1000-pay-employee',
      expressions: ['TC-NAME (CARD-IX)'],
    });
    const grossOf = ({ lines }: Reply) => lines[1].changed['GROSS-PAY'];
    assert.deepEqual(calls.map(grossOf), ['855.00', '330.00', '790.00', '546.25']);

    await bench.move('restart_debugging');
    const inner = await bench.move('trace_calls', { function: '1200-COMPUTE-PAY', maxCalls: 1 });
    assert.deepEqual(inner.calls[0].lines.at(-1).changed, { 'GROSS-PAY': '855.00' });
    assert.equal(calls[1].values['TC-NAME (CARD-IX)'], '"LINDGREN"');
  });
});
