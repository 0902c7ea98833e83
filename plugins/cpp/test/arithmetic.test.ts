import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { it } from 'node:test';
import fc from 'fast-check';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const DECLARATIONS = `
  signed char tiny = -100; unsigned short few = 65000; int n = -7; unsigned u = 4000000000u; long big = -(1L << 40);
  bool yes = true; enum Kind { Low = 2, High = 9 } kind = High; struct { unsigned top : 5; int low : 4; } bits = {17, -3};
  int row[3] = {4, 5, 6}, *at = row + 1;`;
const NAMES = 'tiny few n u big yes kind Low (+bits.top) (0+bits.low) row[2] *at at[-1] (at-row) sizeof(row)'.split(
  ' ',
);
const LITERALS = ['3', '017', '0xFFFFFFFF', '2147483648', '5u', '9LL', "'a'", "'\\xf0'", 'int(2.9f * 3)'];
const OPERATORS = '+ - * & | ^ < <= == != > >= && ||'.split(' ');

const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const inner = tie('expression');
  const of = (...parts: (fc.Arbitrary<string> | string[])[]) =>
    fc
      .tuple(...parts.map((each) => (Array.isArray(each) ? fc.constantFrom(...each) : each)))
      .map((all) => all.join(' '));
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthSize: 'large' },
      fc.constantFrom(...NAMES, ...LITERALS),
      of(inner, OPERATORS, inner),
      of(['('], inner, ['/ 3 )', '% -5 )', '>> 2 )', ')']),
      of(['-', '~', '!', '(short)', '(unsigned char)', '(unsigned long)', '(bool)'], inner),
      of(['('], inner, ['?'], inner, [':'], inner, [')']),
    ),
  };
});

onEachEngine(await engines(), where, (suite) => {
  it('computes what the compiler does, with its types, and survives any text', async () => {
    const expressions = fc.sample(expression, { seed: 22, numRuns: 150 });
    const prints = expressions.map((each) => `printf("%ld %zu\\n", (long)(${each}), sizeof(${each}));`);
    const source = ['#include <cstdio>', `int main() {${DECLARATIONS.replaceAll('\n', '')}`, ...prints, '}'];
    writeFileSync(suite.sample.path('sums.cpp'), source.join('\n'));
    suite.run('g++', '-g', '-w', '-fwrapv', 'sums.cpp', '-o', 'sums');
    const printed = suite.run('./sums').split('\n');
    await suite.start('sums', [{ file: suite.sample.path('sums.cpp'), line: 3 }]);
    for (const [index, each] of expressions.entries()) {
      const computed = `${await suite.evaluate(`(long)(${each})`)} ${await suite.evaluate(`sizeof(${each})`)}`;
      assert.equal(computed, printed[index], each);
    }

    const token = fc.constantFrom(
      ...NAMES,
      ...OPERATORS,
      ...'( ) [ ] { } , . -> :: ? : " int std::max static_cast'.split(' '),
    );
    for (const tokens of fc.sample(fc.array(token, { minLength: 1, maxLength: 5 }), { seed: 22, numRuns: 40 })) {
      const { error = '' } = await suite.host.attempt('evaluate_expression', { expression: tokens.join(' ') });
      assert.doesNotMatch(error, /object has no attribute|index out of range|NoneType|Traceback/, tokens.join(' '));
    }
  });
});
