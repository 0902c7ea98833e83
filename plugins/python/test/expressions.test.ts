import assert from 'node:assert/strict';
import { where } from '../../../test/support.ts';
import { logged, on, onAll } from './support.ts';

const PROGRAM = [
  'import asyncio',
  'shadow = item = "global"',
  'class Base:',
  '  def fee(self): return 1',
  'class Account(Base):',
  '  __rate = 3',
  '  def __init__(self): self.__pin = 41',
  '  def fee(self):',
  '    amounts = [item for item in (1, 2)]',
  '    def inner():',
  '      return self',
  '    try: 1 / 0',
  '    except Exception as error: pass',
  '    return inner()',
  'def make(shadow):',
  '  def made():',
  '    return 0',
  '  return made',
  'def build(size):',
  '  class Body:',
  '    shadow = "class"',
  '    other = 1',
  'def bump(): global item; item = "bumped"',
  'async def twice(n):',
  '  await asyncio.sleep(0)',
  '  return n * 2',
  'async def numbers(): yield 1',
  'async def main(k):',
  '  task = asyncio.ensure_future(twice(1))',
  '  print(await task)',
  'Account().fee(); make(1)(); build(7); asyncio.run(main(4))',
];

/** By line: what each expression gives, or how it fails. */
const EXPECTED: Record<number, Record<string, string | RegExp>> = {
  14: {
    'self.__pin + Account.__rate': '44',
    '(lambda __n: __n + self.__pin)(1)': '42',
    'super().fee()': '1',
    '*[1, 2], 3': '(1, 2, 3)',
    'len(amounts); amounts[1]': '2',
    '__class__.__name__': "'Account'",
    '[n * self.__pin for n in amounts]': '[41, 82]',
    'sorted(locals()) == sorted(vars()) == dir() == ["amounts", "inner", "self"]': 'True',
    'f"{amounts[0]:>{self.__rate}}"': "'  1'",
    item: "'global'",
    error: /error has no value here in fee: .* `except` block/,
    '(yield 1)': /would suspend/,
  },
  11: { amounts: '[1, 2]', 'self.__pin': '41' },
  17: { shadow: /shadow is a variable of make that made does not use.* not on the stack/ },
  22: { 'shadow, size': "('class', 7)", '(lambda: shadow)()': "'global'", 'bump() or item': "'bumped'" },
  30: {
    'await twice(k)': '8',
    '[n + k async for n in numbers()]': '[5]',
    'await task': /would have to wait/,
    'await asyncio.sleep(9)': /would have to wait/,
  },
};

onAll('an expression means what it would on the paused line', async ({ host, run }) => {
  let stop = await run(PROGRAM, { breakpoints: Object.keys(EXPECTED).map((line) => ({ line: Number(line) })) });
  const seen = [];
  for (; stop.state === 'paused'; stop = await host.move('continue_execution')) {
    seen.push(stop.location.line);
    for (const [expression, expected] of Object.entries(EXPECTED[stop.location.line])) {
      const { result, error } = await host.attempt('evaluate_expression', { expression });
      if (typeof expected === 'string') assert.equal(result ?? error, expected, expression);
      else assert.match(error ?? result, expected);
    }
  }
  assert.deepEqual([seen, stop.exitCode, await host.output('stdout')], [[14, 11, 17, 22, 30], 0, '2\n']);
});

onAll('a condition and a logpoint give it the same meaning', async ({ host, run }) => {
  const breakpoints = [
    { line: 14, condition: 'super().fee() == 1', logMessage: '{item} {__class__.__name__}' },
    { line: 11, condition: 'amounts == [1, 2]', logMessage: '{amounts} {self.__pin}' },
    { line: 17, logMessage: '{shadow}' },
    { line: 30, condition: 'await twice(k) == 8', logMessage: '{await twice(5)}' },
  ];
  assert.equal((await run(PROGRAM, { breakpoints })).exitCode, 0);
  assert.match(
    (await logged(host)).join('|'),
    /^'?global'? '?Account'?\|\[1, 2\] 41\|<NameError: shadow is a .*>\|10$/,
  );
});

on('debugpy 1.8', 'type parameters can be read, and an outer variable can be set', async ({ host, run }) => {
  const program = [
    'class Box[K]:',
    '  def get[V](self, n):',
    '    def inner():',
    '      pass',
    '    inner()',
    '    print(n)',
    'Box().get(1)',
  ];
  await run(program, { breakpoints: [{ line: 5 }, { line: 4 }] });
  assert.equal((await host.call('evaluate_expression', { expression: 'K, V' })).result, '(K, V)');
  await host.move('continue_execution');
  await host.call('set_variable', { name: 'n', value: '2' });
  assert.equal((await host.move('continue_execution')).output, '2\n');
});

const SUSPENDING = [
  'import asyncio',
  'def numbers():',
  '  yield 1',
  '  yield 2',
  'def relay():',
  '  yield from numbers()',
  '  return 3',
  'async def ticks():',
  '  await asyncio.sleep(0.001)',
  '  yield 1',
  '  await asyncio.sleep(0.001)',
  'async def work(n):',
  '  await asyncio.sleep(0.001)',
  '  return n',
  'async def main():',
  '  for n in relay():',
  '    last = n',
  '  async for n in ticks():',
  '    last = n',
  '  await work(1)',
  '  await asyncio.gather(work(2), work(3))',
  '  return last',
  'asyncio.run(main())',
  'pass',
];

onAll('steps follow the source through awaits and generators', async ({ host, run }) => {
  const walks = [
    [16, 'step_over', '17 16 17 16 18 19'],
    [18, 'step_into', '9 10 19 18 11'],
    [20, 'step_over', '21 22'],
    // A generator may never be resumed, so a step at its yield goes to the consumer.
    [3, 'step_over', '17'],
    [3, 'step_out', '17'],
    [9, 'step_over', '10 19'],
    [9, 'step_out', '19'],
  ] as const;
  for (const [line, tool, expected] of walks) {
    await run(SUSPENDING, { breakpoints: [{ line, hitCondition: '1' }] });
    const seen = [];
    for (const _ of expected.split(' ')) seen.push((await host.move(tool)).location?.line);
    assert.equal(seen.join(' '), expected, `${tool} from ${line}`);
    await host.call('close_debug_session', { all: true });
  }
});

onAll('a function breakpoint stops once a call, however often that is resumed', async ({ host, run }) => {
  const seen = [];
  let stop = await run(SUSPENDING, { breakpoints: ['work', 'ticks', 'numbers'].map((name) => ({ function: name })) });
  for (; stop.state === 'paused'; stop = await host.move('continue_execution')) seen.push(where(stop).split(':')[0]);
  assert.deepEqual(seen, ['numbers', 'ticks', 'work', 'work', 'work']);
});
