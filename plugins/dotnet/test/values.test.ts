import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import fc from 'fast-check';
import { valuesOf, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();

describe('.NET values and expressions', { skip }, () => {
  const bench = new Workbench('fixtures/tour', env);

  it('shows values as C# writes them, and opens them without raw fields or a false Item', async () => {
    await bench.start('values', ['values']);
    const { variables } = await bench.host.call('get_local_variables', { count: 100 });
    assert.deepEqual(
      variables.map(({ name, type, value }: Reply) => `${type} ${name} = ${value}`),
      [
        'bool flag = true',
        "char letter = '\\n'",
        'sbyte tiny = -3',
        'ulong huge = 18446744073709551615',
        'float ratio = 0.1',
        'double real = -2.5E-09',
        'decimal money = 19.90',
        'string text = "say \\"héllo\\" 😀"',
        'string nothing = null',
        'Size size = Large',
        'Access access = Read | Write',
        'int? some = 5',
        'int? none = null',
        'long boxed = 7',
        'Item item = { Name = "tea", Price = 2.5, Quantity = 4 }',
        'Point point = { X = 1, Y = 2 }',
        '(int, string) tuple = (1, "one")',
        'anonymous anonymous = { Id = 3 }',
        'int[] array = [1, 2, 3]',
        'int[,] grid = [1, 2, 3, 4, 5, 6]',
        'List<Item> list = [Item { Name = "tea", Price = 2.5, Quantity = 4 }]',
        'Dictionary<string, int> map = {"a": 1, "c": 3}',
        'HashSet<int> set = [5, 6]',
        'Queue<int> queue = [1, 2]',
        'Stack<int> stack = [2, 1]',
        'LinkedList<int> linked = [1, 2]',
        'SortedDictionary<int, string> sorted = {1: "a", 2: "b", 3: "c"}',
        'ConcurrentDictionary<int, int> concurrent = {1: 2}',
        'ImmutableArray<int> frozen = [8, 9]',
        'IReadOnlyList<int> readOnly = [6, 7]',
        'Span<int> span = [2, 3]',
        'StringBuilder builder = "0123456789abcdef-more"',
        'DateTime date = 2024-02-29T13:05:00Z',
        'DateTimeOffset moment = 2024-02-29T13:05:00+02:00',
        'TimeSpan duration = 01:30:00',
        'Guid id = 00112233-4455-6677-8899-aabbccddeeff',
        'Task<int> pending = { Status = Pending }',
        'Square square = { sides = 4, edge = 3, Label = "box" }',
        'Node ring = { Next = [Circular] }',
        'decimal rate = 0.2',
      ],
    );

    const open = async (name: string, page = {}) => {
      const scope = variables.find((each: Reply) => each.name === name).variablesReference;
      return valuesOf((await bench.host.call('get_variables', { scope, ...page })).variables);
    };
    assert.deepEqual(await open('item'), {
      Name: '"tea"',
      Price: '2.5',
      Quantity: '4',
      Cost: '<not evaluated: item.Cost>',
    });
    const Broken = '<not evaluated: square.Broken>';
    const Area = '<not evaluated: square.Area>';
    assert.deepEqual(await open('square'), { sides: '4', edge: '3', Label: '"box"', Area, Broken });
    assert.deepEqual(Object.keys(await open('list')), ['[0]']);
    assert.deepEqual(await open('map', { start: 1 }), { '"c"': '3' });
    assert.deepEqual(await open('set'), { '[0]': '5', '[1]': '6' });
    assert.deepEqual(await open('grid', { start: 2, count: 2 }), { '[0, 2]': '3', '[1, 0]': '4' });
    assert.deepEqual(await open('ring'), { Next: '[Circular]' });
    // Reading the Result of a task that is pending would block.
    assert.equal((await open('pending')).Result, undefined);
  });

  it('shows buffers, causes and immutable collections, gives the whole on request, and finds hidden changes', async () => {
    const { host } = bench;
    await bench.start('buffers', ['buffers']);
    const { orders, deep, ...shown } = valuesOf((await host.call('get_local_variables', { count: 100 })).variables);
    assert.deepEqual(shown, {
      letters: '"abc"',
      word: '"orl"',
      memory: '"ell"',
      utf8: '"héllo\\n"u8',
      binary: '[0, 200]',
      padded: '"GET /\\0\\0"u8',
      segment: '[2, 3]',
      stream: '"body"u8',
      names: '["a", null]',
      points: '[… 1 item]',
      text: `"${'x'.repeat(220)}…"`,
      error: 'InvalidOperationException("outer") ---> FormatException("inner")',
      faulted: '{ Status = Faulted, Exception = FormatException("inner") }',
      ready: '{ Result = 5 }',
      lazy: '{ IsValueCreated = false }',
      day: '2024-02-29',
      version: '1.2.3',
      range: '1..^2',
      wide: '18446744073709551616',
      pair: '(1, "a")',
      nine: '(1, 2, 3, 4, 5, 6, 7, 8, 9)',
      list: '[1, 2, 3]',
      set: '[4]',
      map: '{1: "a", 2: "b"}',
      sorted: '{1: "a", 2: "b"}',
      ordered: '{"z": 1, "a": 2}',
      lookup: '[true: [1, 3], false: [2]]',
      heap: '[("a", 1)]',
    });
    assert.match(`${orders} ${deep}`, /… 50 items\] .*Node \{ … \}/);
    const whole = async (expression: string): Promise<string> =>
      (await host.call('evaluate_expression', { expression, maxLength: 4000 })).result;
    assert.doesNotMatch((await whole('orders')) + (await whole('deep')) + (await whole('text')), /…/);
    await bench.assertResults({ 'nine.Last': '9' });

    const changes = [];
    for (let step = 0; step < 4; step++) {
      const { locals } = await host.move('step_over');
      changes.push((locals ?? []).filter(({ changed }: Reply) => changed).map(({ name }: Reply) => name));
    }
    assert.deepEqual(changes, [[], ['orders'], [], ['deep']]);
  });

  it('evaluates members, indexers, operators, calls and queries', async () => {
    await bench.start('expressions', ['ring', 'twice']);
    await bench.assertResults({
      'count / 2.0': '3.5',
      '-count % 4': '-3',
      'unsigned - 2': '4294967295',
      'total / 3 > 5.3': 'true',
      'text + count + true': '"hello7True"',
      'text == "hello" && !(count < 3)': 'true',
      'text[1]': "'e'",
      'text[1..^1].ToUpper()': '"ELL"',
      '"a,b".Split(\',\')': '["a", "b"]',
      'nothing?.Length ?? -1': '-1',
      'maybe.HasValue ? 1 : maybe.GetValueOrDefault(5)': '5',
      'items[^1].Cost': '2',
      'items[0] == new Item("tea", 2.5m, 4)': 'true',
      'grid[1, 2] + stock["tea"] + shape[2]': '15',
      'shape["top"] + shape.Corners': '"top34"',
      'shape.Describe()': '"square of 4"',
      'shape is Square s && s.Area == 9': 'true',
      'size is Size.Small or Size.Large': 'true',
      '(Size)1': 'Large',
      '$"{count:D3}|{text,6}|{point}"': '"007| hello|Point { X = 1, Y = 2 }"',
      'Pick(1) + Pick(1.5f) + Pick("a")': '"intdoublestring Large"',
      'Show(count) + Show(size) + Show(null)': '"<7><Small><>"',
      'OrZero(4) + OrZero(maybe) + Manhattan(point) + triple(4)': '19',
      // It has a breakpoint, which an evaluation passes.
      'Twice(total)': '32',
      'System.Math.Max(count, int.MaxValue)': '2147483647',
      'day.AddDays(1) - day': '1.00:00:00',
      'name + opened + this.drawer': '"north20"',
      'items.Where(i => i.Price > 2).Select(i => i.Name)': '["tea", "jam"]',
      'items.Sum(i => i.Cost)': '16.0',
      'items.OrderBy(i => i.Name).First().Name': '"bun"',
      'stock.Any(pair => pair.Key == "tea")': 'true',
      'string.Join("+", array)': '"1+2+3"',
      'Squares().ToList()': '[1, 4, 9]',
      'Task.Delay(1).Wait()': 'void',

      'count / 0': /DivideByZeroException/,
      'nothing.Length': /Cannot read Length of null/,
      'items[5]': /index 5 is out of range, as the length is 3/,
      'stock["no"]': /threw System.Collections.Generic.KeyNotFoundException: The given key 'no'/,
      'Pick(point)': /cannot convert from 'Tour.Point' to 'int'/,
      'point.Z': /'Point' does not contain a definition for 'Z'/,
      'nosuch.x': /'nosuch' does not exist/,
      'count +': /Not a C# expression: Expected expression/,
      [`${'-('.repeat(1000)}1${')'.repeat(1000)}`]: /too deeply|too long or complex/,
    });
  });

  it('computes with int and long as C# does, and gives back any string', async () => {
    await bench.start('expressions', ['ring']);
    const apply = {
      '+': (a, b) => a + b,
      '-': (a, b) => a - b,
      '*': (a, b) => a * b,
      '/': (a, b) => a / b,
      '%': (a, b) => a % b,
      '&': (a, b) => a & b,
      '^': (a, b) => a ^ b,
    } as Record<string, (a: bigint, b: bigint) => bigint>;
    const operand = fc.integer({ min: -(2 ** 31) + 1 }).filter(Boolean);
    const arithmetic = fc.asyncProperty(
      operand,
      fc.constantFrom(...Object.keys(apply)),
      operand,
      fc.boolean(),
      (a, sign, b, isLong) => {
        const result = BigInt.asIntN(isLong ? 64 : 32, apply[sign]!(BigInt(a), BigInt(b)));
        return bench.assertResults({ [`(${a}) ${sign} (${b}${isLong ? 'L' : ''})`]: String(result) });
      },
    );
    await fc.assert(arithmetic, { seed: 8, numRuns: 60 });

    // What is shown for a string is a literal for that same string.
    const strings = fc.asyncProperty(
      fc.array(fc.oneof(fc.nat(127), fc.nat(0xffff)), { maxLength: 12 }),
      async (units) => {
        const literal = `"${units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('')}"`;
        const { value } = await bench.host.call('set_variable', { name: 'text', value: literal });
        await bench.assertResults({ [`${value} == ${literal}`]: 'true' });
      },
    );
    await fc.assert(strings, { seed: 8, numRuns: 30 });
  });

  it('assigns, so that the program sees it, and refuses a value of another type', async () => {
    await bench.start('expressions', ['ring']);
    await bench.assertResults({
      'count = "x"': /Cannot implicitly convert type 'string' to 'int'/,
      'text = 5': /Cannot implicitly convert type 'int' to 'string'/,
      'items[0] = shape': /Cannot implicitly convert type 'Tour.Shape' to 'Tour.Item'/,
      'items[0].Cost = 1': /'Item.Cost' cannot be assigned to/,
      'count += 3': '10',
      'count++': '10',
      'total = 1.5m': '1.5',
      'text = "bye"': '"bye"',
      'maybe = 4': '4',
      'anything = 12': '12',
      'size = Size.Large': 'Large',
      'array[1] = 20': '20',
      'stock["jam"] = 8': '8',
      'Drawer = 2': '200',
      'items[0] = items[1]': '{ Name = "jam", Price = 4, Quantity = 1 }',
      'shape = new Shape()': '{ sides = 4 }',
    });
    assert.equal((await bench.host.call('set_variable', { name: 'point.X', value: 'count - 2' })).value, '9');
    const { output } = await bench.host.move('continue_execution');
    assert.equal(output, 'ringing\nnorth 11 1.5 bye 4 12 Large 9 20 8 200 jam\n');
  });

  it('ends an endless evaluation, and stays usable even when one is blocked', async () => {
    const { host } = bench;
    await bench.start('expressions', ['ring']);
    await host.refuse('evaluate_expression', { expression: 'Forever()', timeout: 300 }, 'timeout');
    await bench.assertResults({ 'Twice(3)': '6' });
    await bench.moveTo('step_over', 'rung');

    await host.refuse('evaluate_expression', { expression: 'Sleep(-1)', timeout: 1000 }, 'timeout');
    await bench.assertResults({
      'count + items.Count': '10',
      'Twice(3)': /blocked inside an evaluation that timed out/,
    });
    bench.sample.assertAt(await host.move('restart_debugging'), 'ring');
  });
});
