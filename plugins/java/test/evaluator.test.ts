import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { isDebugError } from 'debugmcp-plugin-api';
import fc from 'fast-check';
import { lines, write } from '../../../test/support.ts';
import { parseExpression } from '../src/expressions/parse.ts';
import { openTour } from './support.ts';
import { jdk25 } from './toolchains.ts';

// Before JDK 19, Double.toString sometimes printed a digit too many.
const jdk = await jdk25();

const LOCALS =
  'byte b = -128; short s = 300; char c = 65535; int i = -7; long l = 1L << 62; float f = 1.1f; double d = -2.5e-9; Integer box = 9; boolean yes = true;';
const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));
const any = (words: string) => fc.constantFrom(...words.split(' '));

/** Expressions that javac accepts. Most have no parentheses, so that precedence is tested too. */
const { anything } = fc.letrec<Record<'whole' | 'term' | 'number' | 'test' | 'anything', string>>((tie) => {
  const pick = (...choices: fc.Arbitrary<string>[]) =>
    fc.oneof({ maxDepth: 4, depthIdentifier: 'all', depthSize: 'large' }, ...choices);
  return {
    term: pick(
      fc.oneof(
        any("b s c i l box 0 1 'a' '\\u0041' '\\n' 0xFFFFFFFF 0b101 017 1_000 -2147483648 Long.MIN_VALUE"),
        fc.constantFrom('(i)', '(i & l)', '(Integer.MAX_VALUE)'),
        fc.integer().map(String),
        fc.bigInt(0n, 2n ** 63n - 1n).map((value) => `${value}L`),
      ),
      joined(any('- + ~'), tie('term')),
      joined('(', any('byte short char int long'), ') + (', tie('number'), ')'),
      joined('(', tie('whole'), any('& | ^ << >> >>>'), tie('whole'), any('& | ^ << >> >>>'), tie('term'), ')'),
    ),
    whole: pick(tie('term'), joined(tie('whole'), any('+ - * / %'), tie('whole'))),
    number: pick(
      fc.oneof(
        any('f d 0.0 -0.0 0.1f 1e300 .5 0x1.8p1 Double.NaN Float.MIN_VALUE'),
        fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => `${value}d`),
      ),
      tie('whole'),
      joined('(', any('float double'), ') +', tie('term')),
      joined(tie('number'), any('+ - * / %'), tie('number')),
      joined('(', tie('test'), '?', any('b s c i l f 1'), ':', any('b s c i d 70000'), ')'),
    ),
    test: pick(
      any('yes false !yes'),
      joined(tie('number'), any('< <= > >= == !='), '+', tie('number')),
      joined(tie('test'), any('&& || & | ^'), tie('test')),
    ),
    anything: fc.oneof(tie('whole'), tie('number'), tie('test'), joined(tie('number'), '+ "\\t" +', tie('term'))),
  };
});

describe('the evaluator', { skip: jdk.skip }, async () => {
  const { host } = await openTour(jdk);

  it('agrees with javac on the value and the type of generated expressions', async () => {
    const expressions = [...new Set(fc.sample(anything, { seed: 7, numRuns: 400 }))];
    const types = ['boolean', 'byte', 'short', 'char', 'int', 'long', 'float', 'double', 'String', 'Integer'];
    const source = lines(
      'public class Oracle {',
      `public static void main(String[] args) { ${LOCALS}`,
      ...expressions.map(
        (each) => `try { show(${each}); } catch (ArithmeticException e) { System.out.println("/ by zero"); }`,
      ),
      'return; }',
      ...types.map(
        (type) =>
          `static void show(${type} x) { System.out.println("${type} " + ${type === 'char' ? '(int) x' : 'x'}); }`,
      ),
      '}',
    );
    const scriptPath = write(host, 'oracle/Oracle.java', source.replace(/String " \+ x/, 'String " + x.hashCode()'));
    await host.move('start_debugging', {
      scriptPath,
      breakOnExceptions: 'none',
      breakpoints: [{ line: expressions.length + 3 }],
    });
    const evaluate = (expression: string) => host.attempt('evaluate_expression', { expression });
    const ours = [];
    for (const expression of expressions) {
      const { type, result, error } = await evaluate(expression);
      const exact = { char: `(int) (${expression})`, String: `(${expression}).hashCode()` }[type as string];
      const answer = error
        ? (/\/ by zero/.exec(error)?.[0] ?? error)
        : `${type} ${exact ? (await evaluate(exact)).result : result}`;
      ours.push(`${expression} => ${answer}`);
    }
    await host.move('continue_execution');
    const javas = (await host.output('stdout')).trimEnd().split('\n');
    assert.deepEqual(
      ours,
      javas.map((answer, index) => `${expressions[index]} => ${answer}`),
    );
  });
});

it('any text is parsed, or refused in words of ours', () => {
  const tokens = any(
    'a b.c 1 08 0x 1e 99999999999 "s" "\\q" \'\' \'ab\' ( ) [ ] { } , . ; : ? + - ++ < > = -> :: new this super class int instanceof // /* @ \\ é',
  );
  const property = fc.property(fc.array(tokens, { maxLength: 7 }), (words) => {
    try {
      assert.ok(parseExpression(words.join(' ')).kind);
    } catch (error) {
      assert.ok(isDebugError(error, 'evaluation_failed'), String(error));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
