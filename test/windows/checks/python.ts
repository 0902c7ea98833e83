import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { CART } from './programs.ts';
import { evaluate, finish, Project, where } from './support.ts';

const TESTS = {
  'shop/tax.py': ['def tax(net):', '    rate = 3', '    return net * rate'],
  'test_tax.py': ['from shop.tax import tax', 'def test_adds_tax():', '    assert tax(5) == 10'],
};

test('pytest is debugged and recorded, and one test runs by its name', async (t) => {
  const host = await new Project(TESTS).serve(t);
  const breakpoints = [{ file: 'shop\\tax.py', line: 3 }];
  for (const launch of [{ command: 'python -m pytest -q' }, { scriptPath: 'test_tax.py::test_adds_tax' }]) {
    const stop = await host.move('start_debugging', { ...launch, breakpoints });
    assert.equal(where(stop), 'tax:3', JSON.stringify(stop));
    assert.deepEqual(
      stop.stack.filter(({ file }) => file).map(({ name }) => name),
      ['test_adds_tax'],
    );
    assert.equal(await evaluate(host, 'net * rate'), '15');
    const failure = await host.move('continue_execution');
    assert.deepEqual([failure.lastStop?.reason, where(failure)], ['exception', 'test_adds_tax:3']);
    await host.call('close_debug_session', { sessionId: stop.parentSessionId ?? stop.sessionId });
  }
  const recorded = JSON.stringify(await host.move('record_run', { command: 'python -m pytest -q' }));
  assert.match(recorded, /test_adds_tax/);
  const [call] = (await host.call('query_recording', { function: 'tax' })).calls;
  assert.deepEqual([call.file, call.returnValue], ['shop\\tax.py', '15']);
});

test("the project's environment is used, whatever the first line of the script says", async (t) => {
  const project = new Project({ 'cart.py': ['#!/usr/bin/env python3', ...CART['cart.py']] });
  // Wine lacks that function.
  const makeEnvironment = 'import _winapi, venv; del _winapi.CopyFile2; venv.create(".venv")';
  execFileSync('python', ['-c', makeEnvironment], { cwd: project.folder });
  const host = await project.serve(t);
  const stop = await host.move('start_debugging', { scriptPath: 'cart.py', breakpoints: [{ function: 'total' }] });
  assert.equal(stop.location?.function, 'total', JSON.stringify(stop));
  assert.match(await evaluate(host, 'sys.prefix'), /My Shop \(é\)\\\\\.venv/);
  assert.equal(await finish(host), '["", 5]\r\n');
});

test('conditions, logpoints, steps past the library, and an uncaught error', async (t) => {
  const program = [
    'import json',
    'def square(n):',
    '    return len(json.dumps(n * n))',
    'for n in range(2000): square(n)',
    'raise ValueError("too far")',
  ];
  const host = await new Project({ 'main.py': program }).serve(t);
  const breakpoints = [
    { line: 3, condition: 'n == 1500' },
    { line: 5, logMessage: 'last is {n}' },
  ];
  assert.equal(where(await host.move('start_debugging', { scriptPath: 'main.py', breakpoints })), 'square:3');
  assert.equal(await evaluate(host, 'n'), '1500');
  assert.match((await host.move('step_into')).location.file, /main\.py$/);
  const crash = await host.move('continue_execution');
  assert.deepEqual([crash.lastStop?.reason, crash.location?.line], ['exception', 5], JSON.stringify(crash));
  assert.match(await host.output('console'), /last is 1999/);
});

test('a subprocess and a worker of multiprocessing are followed', async (t) => {
  const host = await new Project({
    'child.py': ['def work(n):', '    print(n * 2)', 'if __name__ == "__main__": work(21)'],
    'run.py': ['import subprocess, sys', 'subprocess.run([sys.executable, "child.py"], check=True)'],
    'pool.py': [
      'import child, multiprocessing',
      'if __name__ == "__main__":',
      '    worker = multiprocessing.Process(target=child.work, args=(21,))',
      '    worker.start(); worker.join()',
    ],
  }).serve(t);
  for (const scriptPath of ['run.py', 'pool.py']) {
    const stop = await host.move('start_debugging', { scriptPath, breakpoints: [{ file: 'child.py', line: 2 }] });
    assert.equal(where(stop), 'work:2', JSON.stringify(stop));
    assert.equal(await finish(host), '42\r\n');
  }
});

test('a program is fed while it runs, and paused; one that is in native code says so', async (t) => {
  const program = [
    'import re, time',
    'print("got", input("name? "))',
    'stuck = False',
    'while not stuck: time.sleep(0.01)',
    'print("stuck", flush=True)',
    're.match(r"(a+)+$", "a" * 64 + "b")',
  ];
  const host = await new Project({ 'ask.py': program }).serve(t);
  await host.move('start_debugging', { scriptPath: 'ask.py', interactive: true, untilOutput: 'name' });
  await host.move('continue_execution', { input: 'é☃', untilOutput: 'got é☃' });
  assert.equal((await host.move('pause_execution')).location?.line, 4);
  await host.call('set_variable', { name: 'stuck', value: 'True' });
  await host.move('continue_execution', { untilOutput: 'stuck' });
  assert.match(await host.refuse('pause_execution', { timeout: 60_000 }, 'timeout'), /native code/);
});

test('a long recording outgrows its first window of the file', async (t) => {
  const functions = Array.from({ length: 3000 }, (_, n) => `def f${n}(n): return n + ${n}\r\nf${n}(1)`);
  const host = await new Project({ 'long.py': [...functions, 'print("☃")'] }).serve(t);
  assert.equal((await host.move('record_run', { scriptPath: 'long.py' })).exitCode, 0);
  assert.equal((await host.call('query_recording', { function: 'f2999' })).calls[0]?.returnValue, '3000');
});
