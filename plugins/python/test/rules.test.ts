import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { byName, lines, where, write } from '../../../test/support.ts';
import { logged, on, onAll, onBoth } from './support.ts';

const SCOPES = [
  'limit = 2',
  'class Account:',
  '  def __init__(self): self.__pin = 7',
  '  def pay(self, amounts):',
  '    shared = 0',
  '    def peek(): return shared',
  '    for amount in amounts:',
  '      shared += amount',
  '      late = amount',
  'Account().pay([1, 2, 3])',
  'for turn in range(3): limit += turn',
  'class Body:',
  '  size = 4',
  '  other = size',
];

onAll('a rule sees cells, private names, unset variables, and the names of a module or a class', async (bench) => {
  const breakpoints = [
    { line: 6, logMessage: 'defined {amounts!r} {late}' },
    {
      line: 8,
      condition: 'amount == 1 or late > 1 # or not',
      logMessage: '{shared} {self.__pin} {[amount * k for k in range(limit)]} {peek()}',
    },
    { line: 11, hitCondition: '>1', logMessage: 'turn {turn}' },
    { line: 14, condition: 'size == 4', logMessage: '{sorted(n for n in locals() if n == "size")}' },
  ];
  assert.equal((await bench.run(SCOPES, { breakpoints })).exitCode, 0);
  const [defined, ...rest] = await logged(bench.host);
  assert.match(defined, /^defined <SyntaxError.*> <UnboundLocalError: late has no value here.*>$/);
  assert.deepEqual(rest, ['0 7 [0, 1] 0', '3 7 [0, 3] 3', 'turn 0', 'turn 1', 'turn 2', "['size']"]);
});

onAll('a flood of hits is logged whole, from threads, and before an exit that skips all clean-up', async (bench) => {
  const program = [
    'import os, threading',
    'def work():',
    '  for i in range(5000):',
    '    pass',
    'threads = [threading.Thread(target=work) for _ in range(4)]',
    'for each in threads: each.start()',
    'for each in threads: each.join()',
    'os._exit(3)',
  ];
  const end = await bench.run(program, { breakpoints: [{ line: 4, hitCondition: '%100', logMessage: 'x' }] });
  assert.deepEqual([end.exitCode, (await logged(bench.host)).length], [3, 200]);
});

onAll('a function breakpoint passes over its namesakes, and has a rule', async ({ host, run }) => {
  const program = [
    'class Hot:',
    '  def run(self, n): return n',
    'class Cold:',
    '  def run(self, n): return n',
    'for n in range(200_000): Hot().run(n)',
    'for n in range(5): Cold().run(n)',
  ];
  const stop = await run(program, { breakpoints: [{ function: 'Cold.run', condition: 'n == 3' }] });
  assert.deepEqual([where(stop), byName(stop.locals).n], ['run:4', '3']);
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

onAll('a new breakpoint reaches callers, waiting generators, copies of code and later modules', async (bench) => {
  const { host, run } = bench;
  const file = write(host, 'later.py', lines('total = 0', 'for n in range(3):', '  total += n', 'print(total)'));
  const program = [
    'import types',
    'def numbers():',
    '  yield 1',
    '  yield 2',
    'def inner():',
    '  return 0',
    'def main():',
    '  waiting = numbers(); next(waiting)',
    '  inner()',
    '  copy = types.FunctionType(inner.__code__.replace(co_name="copy"), globals())',
    '  next(waiting)',
    '  copy()',
    'main()',
    'import later',
  ];
  await run(program, { breakpoints: [{ line: 6 }] });
  for (const place of [{ line: 10 }, { line: 4 }, { file, line: 3, condition: 'n == 2' }]) {
    await host.call('set_breakpoint', place);
  }
  for (const expected of ['main:10', 'numbers:4', 'copy:6', '<module>:3']) {
    assert.equal(where(await host.move('continue_execution')), expected);
  }
  assert.equal(where(await host.move('step_over')), '<module>:2');
  assert.equal((await host.move('continue_execution')).output, '3\n');
});

onAll('a step onto a line is one pass of it, whenever its breakpoint was set', async ({ host, run }) => {
  const program = ['def main():', '  for n in range(3):', '    a = n', '    b = n', 'main()'];
  await run(program, { breakpoints: [{ line: 3, hitCondition: '1' }] });
  assert.equal(where(await host.move('step_over')), 'main:4');
  await host.call('set_breakpoint', { line: 4, logMessage: '{n}' });
  for (const expected of ['main:2', 'main:3', 'main:4']) assert.equal(where(await host.move('step_over')), expected);
  await host.move('continue_execution');
  assert.deepEqual(await logged(host), ['1', '2']);
});

onAll('an uncaught exception pauses before the hooks that the program has set', async ({ host, run }) => {
  const program = [
    'import _thread, os, sys, threading',
    'print(sys.excepthook is sys.__excepthook__, type(sys.excepthook).__name__)',
    'threading.excepthook = lambda _: print("thread hook")',
    'sys.excepthook = lambda *_: (print("main hook", flush=True), os._exit(9))',
    'def fail(n):',
    '  raise KeyError(n)',
    'thread = threading.Thread(target=fail, args=(1,)); thread.start(); thread.join()',
    'done = threading.Event()',
    'sys.unraisablehook = hook = lambda _: (print("raw hook", sys.unraisablehook is hook), done.set())',
    '_thread.start_new_thread(fail, (2,)); done.wait()',
    'fail(3)',
  ];
  const stops = [await run(program), await host.move('continue_execution'), await host.move('continue_execution')];
  assert.deepEqual(
    stops.map((stop) => `${where(stop)} ${stop.lastStop.text} ${byName(stop.locals).n}`),
    ['fail:6 KeyError: 1 1', 'fail:6 KeyError: 2 2', 'fail:6 KeyError: 3 3'],
  );
  const before = lines('True builtin_function_or_method', 'thread hook', 'raw hook True');
  assert.equal(await host.output('stdout'), before);
  assert.equal((await host.move('continue_execution')).exitCode, 9);
  assert.equal(await host.output('stdout'), `${before}main hook\n`);
});

onBoth('a crash in native code loses no line of a flood', async ({ host, run }) => {
  const program = [
    'import ctypes, resource',
    'resource.setrlimit(resource.RLIMIT_CORE, (0, 0))',
    'for n in range(777):',
    '  pass',
    'ctypes.string_at(0)',
  ];
  await run(program, { breakpoints: [{ line: 4, logMessage: '{n}' }] });
  assert.deepEqual(
    await logged(host),
    Array.from({ length: 777 }, (_, n) => `${n}`),
  );
});

on('debugpy 1.6', 'code with a breakpoint can be marshalled, and runs without a debugger', async ({ host, run }) => {
  const program = [
    'import marshal, pickle, subprocess, sys',
    'def outer(n):',
    '  def inner():',
    '    return n * 2',
    '  return inner()',
    'pickle.dumps(outer.__code__.co_consts[-3:])',
    'other = "import marshal, sys; print(type(lambda: 0)(marshal.load(sys.stdin.buffer), {})(4))"',
    'subprocess.run([sys.executable, "-I", "-c", other], input=marshal.dumps(outer.__code__))',
    'print(outer(5))',
  ];
  const end = await run(program, { breakpoints: [4, 5].map((line) => ({ line, logMessage: '{n}' })) });
  assert.deepEqual([end.exitCode, await host.output('stdout'), await logged(host)], [0, '8\n10\n', ['5', '5']]);
});

on('debugpy 1.6', 'real code with gates gives the same results, and a probe for each line event', ({ toolchain }) => {
  const paths = ['fixtures/gates.py', '../runtime/helper'].map((each) => fileURLToPath(new URL(each, import.meta.url)));
  assert.equal(
    execFileSync(toolchain.bin('python3'), ['-B', ...paths], { encoding: 'utf8' }),
    lines('argparse same', 'difflib same', '_pydecimal same', 'flow same'),
  );
});

on('debugpy 1.6', 'code with a breakpoint runs untraced, in a script and in a module', async ({ host, run }) => {
  const program = (last) => [
    'import sys',
    'def tracer():',
    '  return sys.gettrace()',
    'print(tracer(), flush=True)',
    last,
  ];
  const file = write(host, 'untraced.py', lines(...program('done = 1')));
  const breakpoints = [3, 5].flatMap((line) => [{ line }, { file, line }]).map((at) => ({ ...at, logMessage: 'hit' }));
  await run(program('import untraced'), { breakpoints });
  assert.deepEqual([await host.output('stdout'), (await logged(host)).length], ['None\nNone\n', 4]);
});

onAll('a logpoint logs once where the entry or `breakpoint()` stops', async ({ host, run }) => {
  const breakpoints = [1, 3].map((line) => ({ line, logMessage: `at ${line}` }));
  const entry = await run(['a = 1', 'breakpoint()', 'b = 2'], { breakpoints, stopOnEntry: true });
  assert.equal(entry.lastStop.reason, 'entry');
  assert.equal((await host.move('continue_execution')).state, 'paused');
  assert.equal((await host.move('continue_execution')).exitCode, 0);
  assert.deepEqual(await logged(host), ['at 1', 'at 3']);
});
