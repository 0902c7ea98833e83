import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { lines, where, write } from '../../../test/support.ts';
import { parseThreadDump } from '../src/engine/thread-dump.ts';
import { logged, onBoth, onNewest } from './support.ts';

/** Each line with the number of its passes. */
const PASSES = [
  ['import contextlib', 1],
  ['class Box:', 1],
  ['  size = 1', 1],
  ['for n in range(', 3],
  ['  2):', 1],
  ['  total = max(', 2],
  ['    n,', 2],
  ['    1)', 2],
  ['  with contextlib.suppress(KeyError):', 2],
  ['    {0: 0}[n]', 2],
  ['  squares = [k * k for k in range(3)] + list(k for k in range(3))', 2],
  ['  pair = (n or', 2],
  ['    5, 6)', 2],
  ['  try: {0: 0}[n]', 2],
  ['  except KeyError: pass', 1],
  ['  finally: n += 0', 2],
  ['while n < 3:', 3],
  ['  n += 1', 2],
] as const;

onBoth('one pass of a line is one hit', async ({ host, run }) => {
  const breakpoints = PASSES.map((_, index) => ({ line: index + 1, logMessage: String(index) }));
  await run(
    PASSES.map(([text]) => text),
    { breakpoints },
  );
  const hits = await logged(host);
  assert.deepEqual(
    PASSES.map(([text], index) => [text, hits.filter((hit) => hit === String(index)).length]),
    PASSES,
  );
});

onBoth('a breakpoint is verified only where it can stop', async ({ host, run, t }) => {
  const own = write(host, 'shop/queue.py', 'size = 1\n');
  t.after(() => rmSync(own));
  await run(['import os, threading', 'import shop.queue', 'os.path.join("a", "b")'], { breakpoints: [{ line: 2 }] });
  const pathOf = async (module) =>
    (await host.call('evaluate_expression', { expression: `${module}.__file__` })).result.slice(1, -1);
  const frozen = await pathOf('os.path');
  for (const [file, reason] of [
    [write(host, 'page.html', '{{ name }}\n'), /not a Python file/],
    [write(host, 'broken.py', 'def f(:\n'), /does not compile/],
    [await pathOf('threading'), /does not trace/],
  ] as const) {
    const reply = await host.call('set_breakpoint', { file, line: 1 });
    assert.equal(reply.verified, false);
    assert.match(JSON.stringify(reply), reason);
  }
  await host.call('set_breakpoint', { file: own, line: 1 });
  assert.equal((await host.move('continue_execution')).location.file, own);
  await host.call('set_breakpoint', { file: frozen, statement: 'path = a' });
  assert.equal((await host.move('continue_execution')).location.function, 'join');
});

onBoth('a breakpoint stops in a function that has a twin in another file', async ({ host, run }) => {
  const [, file] = ['left.py', 'right.py'].map((name) => write(host, name, lines('def f():', '  return 1')));
  const breakpoints = [{ file, line: 2, logMessage: '{__name__}' }];
  await run(['import left, right', 'for _ in 1, 2: left.f(), right.f()'], { breakpoints });
  assert.deepEqual(await logged(host), ['right', 'right']);
});

onBoth('a function breakpoint stops once in a coroutine', async ({ host, run }) => {
  const program = ['import asyncio', 'async def work():', '  await asyncio.sleep(0)', 'asyncio.run(work())'];
  assert.equal((await run(program, { breakpoints: [{ function: 'work' }] })).location.function, 'work');
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

onBoth('an endless recursion pauses as uncaught', async ({ run }) => {
  const stop = await run(['def down(n):', '  down(n + 1)', 'down(0)']);
  assert.deepEqual([where(stop), stop.lastStop.exceptionInfo.exceptionId], ['down:2', 'RecursionError']);
});

onNewest('a breakpoint binds to the lines of a module that was edited and reloaded', async ({ host, run }) => {
  const file = write(host, 'rates.py', lines('def rate():', '', '', '  return 1'));
  const program = ['import importlib, rates', 'rates.rate()', 'importlib.reload(rates).rate()'];
  await run(program, { breakpoints: [{ file, line: 4 }] });
  await host.call('clear_breakpoints');
  write(host, 'rates.py', lines('def rate():', '  base = 2', '  extra = 3', '  return base + extra'));
  await host.call('set_breakpoint', { file, line: 2 });
  assert.equal(where(await host.move('continue_execution')), 'rate:2');
});

test('a dump of threads is read back, whatever its names', () => {
  const escape = (text: string): string =>
    text.replace(/[^ -~]/gu, (character) => `\\U${character.codePointAt(0)!.toString(16).padStart(8, '0')}`);
  const text = fc.string({ unit: 'binary' }).filter((each) => !/[\\"]/.test(each));
  const thread = fc.array(fc.tuple(text, fc.nat(), text));
  fc.assert(
    fc.property(fc.array(thread), (threads) => {
      const dump = threads.flatMap((frames, index) => [
        `Thread 0x${index} (most recent call first):`,
        ...frames.map(([path, line, name]) => `  File "${escape(path)}", line ${line} in ${escape(name)}`),
      ]);
      const read = parseThreadDump(dump.join('\n')).toReversed();
      assert.deepEqual(
        read.map(({ frames }) => frames.map(({ source, line, name }) => [source?.path, line, name])),
        threads.map((frames) => frames.map((frame) => [...frame])),
      );
    }),
    { seed: 1, numRuns: 50 },
  );
});
