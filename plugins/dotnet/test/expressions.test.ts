import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();

describe('.NET expressions mean what they do in the source', { skip }, () => {
  const bench = new Workbench('fixtures/tour', env);
  const typeOf = async (expression: string): Promise<string> =>
    (await bench.host.call('evaluate_expression', { expression })).type;

  it('in a method, a lambda, a query, a struct and an async method', async () => {
    await bench.start('language', [
      'language',
      { ...bench.sample.at('captured'), hitCondition: '2' },
      'meter',
      'hoisted',
    ]);
    await bench.assertResults({
      'items[0].Twice() + plain.Twice()': '10',
      'nothing.IsBlank()': 'true',
      'items.GroupBy(i => i.Price > 2).Select(g => g.Count())': '[2, 1]',
      'from i in items where i.Quantity < Limit orderby i.Name select new { i.Name, step }':
        '[{ Name = "bun", step = 10 }, { Name = "jam", step = 10 }]',
      'numbers.Select((n, at) => { int sum = n + at; return sum; }).Distinct()': '[3, 2, 4]',
      'items.AsQueryable().Count(i => i.Quantity > plain)': '2',
      '((decimal?)null ?? 1) / 4': '0.25',
      'Enumerable.Range(1, 2)': '[1, 2]',
      'none.FirstOrDefault()': '0',
      'sequence.Reverse()': '[2, 1]',
      sequence: '[1, 2]',
      'word.Slice(1).Length': '4',
      'word[1..^1]': '"orl"',
      'word.StartsWith("wo") && cursor.Peek() == word[0]': 'true',
      'new Cursor(word[3..])': '{ Rest = "ld" }',
      'points[1].X + points.Length': '5',
      'numbers[1..]': '[1, 2]',
      'numbers is [3, .., var last] && last == 2': 'true',
      'items[0] is { Name.Length: Limit, Price: > 2 }': 'true',
      'boxed switch { int n and > 5 => n, _ => 0 }': '7',
      'items[1] with { Quantity = step }': '{ Name = "jam", Price = 4, Quantity = 10 }',
      '$"{Limit:D2} {word} {person.Name,4} {Size}"': '"03 world  ann Large"',
      'new List<int>(numbers) { plain }': '[3, 1, 2, 1]',
      '[plain, owner]': '[1, "ann"]',
      'Echo(person).Age + Total(1, 2) + Bounds().High': '42',
      'tagged[1].Tag + tagged.Max(t => t.Id)': '"b2"',
      'anonymous.Tags.Append("y")': '["x", "y"]',
      'stock.TryGetValue("tea", out var n) ? n : -1': '3',
      'Kind(boxed) + Kind(shape) + Kind((Square)shape) + Kind(value: 1)': '"objectshapesquareint"',
      'Max(step, first) + new Stock().Count': '10',
      'typeof(Clock).FullName + typeof(StringBuilder).Name': '"System.Timers.TimerStringBuilder"',
      'nameof(items) + nameof(plain) + nameof(Shift) + default(Mode)': '"itemsplainShiftOff"',
      'Size == Size.Large && usual is Size.Large && Size.HasFlag(usual)': 'true',
      'secret.Twice() + Secret() + base.Secret()': '6',
      'owner.Reverse().First()': "'n'",
      'Changed?.GetInvocationList().Length ?? 0.Twice()': '0',
      'Shift(1) + numbers.Select(Shift).Sum() + numbers.Sum(Halve)': '49',
      'loose.Rate + 1': '6',
      'hidden.Level.Twice() + new Hidden().Level': '12',
      'await Task.FromResult(plain)': '1',
      // Only the type at run time has it.
      'shape.Area': '9',
      // The getter runs once, though the interpreter starts and the compiler finishes.
      'Next.Twice()': '2',
      'this?.Next.Twice()': '4',

      'items.Single()': /threw System.InvalidOperationException: Sequence contains more than one/,
      'items.Select(i => i.Nope)': /'Item' does not contain a definition for 'Nope'/,
      'word.GetEnumerator()': /Enumerator is a ref struct.*one of its members/,
      'base.Name()': /Name is overridden/,
      'spare + 1': /spare is a parameter of the constructor, which the object does not keep/,

      'int.TryParse("12", out plain)': 'true',
      '(step, first) = (step.Twice(), 30)': '(20, 30)',
      'points[1].X = 8': '8',
      '(kept = () => plain) != null': 'true',
    });
    assert.deepEqual(
      [await typeOf('tagged'), await typeOf('word.Slice(1)'), await typeOf('tagged.Select(t => (t.Tag, Size: 1))')],
      ['List<(int Id, string Tag)>', 'ReadOnlySpan<char>', 'IEnumerable<(string Tag, int Size)>'],
    );

    assert.equal((await bench.moveTo('continue_execution', 'captured')).output, '34\n12 20 30 8 2\n');
    await bench.assertResults({
      'new[] { each, best, default(T) }.Max().CompareTo(best) + bonus': '7',
      'typeof(T)': 'typeof(int)',
      // It is not the field of that name.
      count: /count is a variable of the method around Language.Best.lambda, which has not captured it/,
      'label.Twice()': /label is a variable of the method around/,
      'items.Count': /items needs an instance/,
    });
    await bench.host.call('set_breakpoint', { ...bench.sample.at('query'), condition: "text.Any(c => c == '4')" });
    await bench.moveTo('continue_execution', 'query');
    await bench.assertResults({ '(each, text).ToString()': '"(4, 4)"' });

    await bench.moveTo('continue_execution', 'meter');
    await bench.assertResults({
      'new Action(() => { GC.Collect(); Reading = 40; total += amount.Twice(); })()': 'void',
    });
    await bench.moveTo('continue_execution', 'hoisted');
    await bench.assertResults({ 'items.Count(i => i.Quantity > price.Tax) + amount': '13' });
    assert.equal((await bench.host.move('continue_execution')).output, '11\n11 42 12\n');
  });

  it('in a frame that an exception has left, and in conditions and logpoints that are set late', async () => {
    await bench.start('faulted');
    await bench.assertResults({ 'parcels.Select(p => p + index + $exception.GetType().Name[0])': '["box7A"]' });

    await bench.host.call('close_debug_session', { all: true });
    await bench.start('race', [], { stopOnEntry: true });
    const rule = { condition: 'new[] { lap }.Any(n => n == 3)', logMessage: '{Enumerable.Repeat(runner, 2).Sum()}' };
    await bench.host.call('set_breakpoint', { ...bench.sample.at('lap'), ...rule });
    await bench.host.move('continue_execution');
    assert.deepEqual((await bench.host.output('console')).trim().split('\n').sort(), ['0', '2', '4', '6']);
  });
});
