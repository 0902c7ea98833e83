import assert from 'node:assert/strict';
import { valueIn, type Checks } from '../bench.ts';

export const previewChecks: Checks = {
  async 'a collection that is cut gives its count, and maxLength gets all of it'(bench) {
    const { host, names } = bench;
    const { locals } = await bench.start(['print']);
    assert.match(valueIn(locals, names.items) ?? '', /\b0, 10, 20, .*… 100 items[\])}]/);
    const whole = await host.call('evaluate_expression', { expression: names.items, maxLength: 9000 });
    assert.match(whole.result, /^[^…]*\b0, 10, 20, [^…]*, 980, 990[\])}]+$/);
    assert.equal(whole.truncated, undefined);
  },
};
