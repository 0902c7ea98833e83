import assert from 'node:assert/strict';
import { byName, where } from '../../../test/support.ts';
import { onBoth, onNewest } from './support.ts';

const STANDARD = {
  'datetime.date(2020, 1, 2)': 'datetime.date(2020, 1, 2)',
  'datetime.time(1, tzinfo=datetime.timezone.utc)': 'datetime.time(1, 0, tzinfo=datetime.timezone.utc)',
  'datetime.datetime(2020, 1, 2)': 'datetime.datetime(2020, 1, 2, 0, 0)',
  'decimal.Decimal("1.5")': "Decimal('1.5')",
  'fractions.Fraction(1, 3)': 'Fraction(1, 3)',
  'pathlib.PurePosixPath("/a/b")': "PurePosixPath('/a/b')",
  'uuid.UUID(int=1)': "UUID('00000000-0000-0000-0000-000000000001')",
  'ipaddress.ip_address("127.0.0.1")': "IPv4Address('127.0.0.1')",
  're.match("a+", "aab")': "<re.Match object; span=(0, 2), match='aa'>",
  'logging.getLogger("shop")': '<Logger shop (WARNING)>',
  'threading.Thread(target=Mine, name="t")': '<Thread(t, initial)>',
  'collections.OrderedDict(a=Mine())': "OrderedDict({'a': Mine(n=1)})",
  'collections.deque([Mine()])': 'deque([Mine(n=1)])',
  'collections.namedtuple("P", "x")(Mine())': 'P(x=Mine(n=1))',
  'array.array("i", [1])': "array('i', [1])",
  'enum.IntEnum("Level", "LOW").LOW': '<Level.LOW: 1>',
  'KeyError(Mine())': 'KeyError(Mine(n=1))',
  'Mine().__repr__': '<bound method Mine.__repr__ of Mine(n=1)>',
  'io.StringIO("ab")': "StringIO('ab')",
  'io.BytesIO(b"ab")': "BytesIO(b'ab')",
  'memoryview(b"ab")': "memoryview(b'ab')",
  'queue.Queue()': 'Queue(deque())',
  'datetime.timedelta(minutes=1)': 'datetime.timedelta(seconds=60)',
  'OSError(2, "gone", "f")': "FileNotFoundError(2, 'gone', 'f')",
  '(e := ValueError(1), setattr(e, "__cause__", KeyError(2)))[0]': 'ValueError(1) from KeyError(2)',
  '[[[[1, 2]]]]': '[[[[… 2 items]]]]',
  '["ab" * 99]': `['${'ab'.repeat(52)}a…']`,
  '1 << 20_000': '<int of 20001 bits>',
  'range(3)': 'range(0, 3)',
  'set()': 'set()',
  'iter([])': '<list_iterator object>',
};
const MINE = [
  'class Mine:',
  '  def __init__(self): self.n = 1',
  '  def __repr__(self): return "mine"',
  '  @property',
  '  def twice(self): return self.n * 2',
];

onBoth("the standard library's values read as usual, and the program's by their fields", async ({ host, run }) => {
  const program = [
    'import array, collections, datetime, decimal, enum, fractions, ipaddress, logging, pathlib, re, threading, uuid, io, queue',
    ...MINE,
    `values = [${Object.keys(STANDARD).join(', ')}]`,
    'pass',
  ];
  const { locals } = await run(program, { breakpoints: [{ line: program.length }] });
  const { variables } = await host.call('get_variables', { scope: locals.at(-1).variablesReference });
  assert.deepEqual(
    variables.map(({ value }) => value),
    Object.values(STANDARD),
  );
});

onNewest(
  'a property is listed with its expression, and only an evaluation runs it or a repr',
  async ({ host, run }) => {
    const stop = await run([...MINE, 'all = {"k": [Mine()]}', 'pass'], { breakpoints: [{ line: 7 }] });
    let { variablesReference: scope } = stop.locals[0];
    for (const _ of ['k', 0]) scope = (await host.call('get_variables', { scope })).variables[0].variablesReference;
    const { variables } = await host.call('get_variables', { scope });
    assert.deepEqual(byName(variables), { n: '1', twice: "<not run: evaluate all['k'][0].twice>" });
    const evaluate = async (expression) => (await host.call('evaluate_expression', { expression })).result;
    assert.deepEqual([await evaluate("all['k'][0].twice"), await evaluate('all')], ['2', "{'k': [mine]}"]);
  },
);

onBoth("an exception's own __str__ is left for an evaluation", async ({ host, run }) => {
  const program = [
    'import subprocess',
    'class Odd(Exception):',
    '  def __str__(self): return "odd"',
    'for error in subprocess.CalledProcessError(2, "ls"), OSError(2, "gone", "f"), Odd(7):',
    '  try: raise error',
    '  except Exception: pass',
  ];
  const stops = [await run(program, { breakOnExceptions: 'all' })];
  stops.push(await host.move('continue_execution'), await host.move('continue_execution'));
  assert.deepEqual(
    stops.map(({ lastStop }) => lastStop.text),
    [
      "subprocess.CalledProcessError: Command 'ls' returned non-zero exit status 2.",
      "FileNotFoundError: [Errno 2] gone: 'f'",
      'Odd: 7 <__str__ not run: evaluate str(__exception__[1])>',
    ],
  );
  assert.equal((await host.call('evaluate_expression', { expression: 'str(__exception__[1])' })).result, "'odd'");
});

onBoth('set_variable reaches the running program, or fails', async ({ host, run }) => {
  const program = [
    'class Account:',
    '  def __init__(self): self.__pin = 1',
    '  def show(self, own, shared):',
    '    def inner():',
    '      return shared',
    '    print(inner(), own, self.__pin, total)',
    '    raise KeyError(own)',
    'total = 1',
    'Account().show(1, 1)',
  ];
  const { stack } = await run(program, { breakpoints: [{ line: 5 }] });
  for (const name of ['shared', 'own', 'self.__pin', 'total']) {
    await host.call('set_variable', { name, value: '2', frameId: stack[0].id });
  }
  assert.match(await host.refuse('set_variable', { name: 'len', value: '2' }, 'evaluation_failed'), /no variable len/);
  const crash = await host.move('continue_execution');
  assert.deepEqual([where(crash), crash.output], ['show:7', '2 2 2 2\n']);
  assert.match(await host.refuse('set_variable', { name: 'own', value: '3' }, 'wrong_state'), /already left show/);
});

onBoth('a step keeps no object alive', async ({ host, run }) => {
  const program = [
    'class Noisy:',
    '  def __del__(self): print("freed")',
    'def work():',
    '  held = Noisy()',
    '  return 1',
    'work(), print("returned")',
    'pass',
  ];
  await run(program, { breakpoints: [{ line: 5 }] });
  await host.call('set_breakpoint', { line: 7, condition: 'False' });
  await host.move('step_into');
  await host.move('continue_execution');
  assert.equal(await host.output('stdout'), 'freed\nreturned\n');
});
