import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

onEachEngine(await engines(await rust()), where, (suite) => {
  it('gives what the compiled program gives, in evaluations, conditions and logpoints', async () => {
    const { host, sample } = suite;
    const logMessage = 'logged {ops.iter().position(|each| each == op).unwrap()} {describe(op).is_ok()}';
    await suite.start('expressions.rs', [
      { ...sample.at('each-op'), condition: '*op == Op::Neg || matches!(op, Op::Push(n) if *n > cart.total() as i64)' },
      { ...sample.at('each-op'), logMessage },
      'in-closure',
    ]);
    const cases = (await host.output('stdout')).trimEnd().split('\n');
    assert.ok(cases.length > 40);
    const wrong = [];
    for (const [source, value] of cases.map((line) => line.split('\t'))) {
      const expression = `format!("{:?}", ${source})`;
      const { result, error } = await host.attempt('evaluate_expression', { expression, maxLength: 9000 });
      if (error || JSON.parse(result) !== value) wrong.push({ source, value, got: error ?? JSON.parse(result) });
    }
    assert.deepEqual(wrong, []);

    await suite.assertResults({
      op: 'Neg',
      'ops.last()': 'Some(Name {text: "x"})',
      'numbers.iter().map(|n| n * 2)': '[6, 2, 8, 2, 10]',
      '&bytes[..3]': 'b"GET"',
      'cart.clone().with(2)': 'Cart {owner: "ann", prices: [5, 7, 2]}',
    });
    const failures = {
      'small + 100': /would panic: attempt to add with overflow/,
      'numbers[5]': /would panic: index out of bounds: the len is 5 but the index is 5/,
      'cart.price(9)': /would panic at .*expressions.rs:\d+, so the call was abandoned/,
      'cart.with(1)': /would move a .*Cart that the program still owns/,
      '*op == Op::Nag': /Op has no variant `Nag`/,
      'cart.ownr': /has no field `ownr`. It has owner, prices/,
      'cart.weight()': /has no method `weight`/,
      'cart.price("a")': /expected u.*, found &str/,
      'small == "a"': /u8 cannot be compared with &str/,
      'println!("a")': /`println!` is a macro/,
      '1 +': /expected an expression, found the end/,
      nothing: /no variable, constant or variant here is named `nothing`/,
    };
    for (const [expression, message] of Object.entries(failures)) {
      assert.match((await host.attempt('evaluate_expression', { expression })).error ?? expression, message);
    }

    const closure = await host.move('continue_execution');
    sample.assertAt(closure, 'in-closure');
    assert.deepEqual(valuesOf(closure.locals), { n: '1', 'point.x': '3', offset: '10' });
    await suite.assertResults({ 'n + point.x + offset': '14', 'point.y': '-4', 'cart.total()': '12' });
    assert.match(await host.output('console'), /logged 0 false\nlogged 1 false\nlogged 2 true\nlogged 3 false/);
    await suite.evaluate('cart.prices[0] += 10');
    const end = await host.move('continue_execution');
    assert.deepEqual([end.output, end.exitCode], ['total 22\n', 0]);
  });

  it('does not take raw pointers for references', async () => {
    await suite.start('pointers.rs', ['raw-pointers']);
    await suite.assertResults({
      'first == same': 'true',
      'first == third': 'false',
      'first != null': 'true',
      '*first == *second': 'true',
      'std::ptr::eq(first, second)': 'false',
    });
    const { error } = await suite.host.attempt('evaluate_expression', { expression: 'first == second' });
    assert.match(error, /references or raw pointers/);
  });

  it("shows the standard library's everyday types", async () => {
    const { locals } = await suite.start('library.rs', ['library']);
    const { variables } = await suite.host.call('get_local_variables', { count: 100 });
    assert.ok(locals.length > 0);
    assert.deepEqual(valuesOf(variables), {
      os: '"os"',
      c: '"c"',
      c_borrowed: '"c"',
      cow: '"cow"',
      shared_text: '"shared"',
      shared_items: '[1, 2]',
      bytes: 'b"GET /\\r\\n"',
      array: 'b"abc"',
      binary: '[0, 255]',
      wait: '1.5s',
      short: '20µs',
      when: '2001-09-09T01:46:40.25Z',
      missing: 'Os {code: 2, kind: NotFound, message: "No such file or directory"}',
      plain: 'Error {kind: TimedOut}',
      custom: 'Custom {kind: Other, error: "boom"}',
      message: '"text"',
      chained: 'Failure {step: 2, source: ParseIntError {kind: InvalidDigit}}',
      shape: 'Square(2.0)',
      shapes: '[Square(3.0)]',
      counted: 'Square(4.0)',
      number: '7',
      weak: '(Weak)',
      gone: '(Weak, dropped)',
      ring: 'Node {next: Some([Circular])}',
      flag: 'true',
      range: '1..=3',
      rest: 'Chars("bc")',
      closure: 'closure {short: 20µs}',
      future: '<future of a block in main>',
      dangling: '0x8',
      list: '[1, 2]',
      address: '127.0.0.1:80',
    });
    await suite.assertResults({ 'weak.upgrade()': 'Some([1, 2])', 'matches!(cow, Cow::Borrowed(_))': 'true' });
  });
});
