import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byName, lines, where, write } from '../../../test/support.ts';
import { onBoth, onNewest } from './support.ts';

onBoth('the program sees the argv, path, environment and stack of a plain run', async ({ host, run, toolchain }) => {
  const program = [
    'import os, socket, sys, time, traceback',
    'print(sys.argv, sys.path, len(traceback.extract_stack()), time.sleep, "connect" in vars(socket.socket))',
    'print(os.environ.get("PYTHONPATH"), [key for key in os.environ if "DEBUG" in key or "PYDEV" in key])',
  ];
  const args = ['a b', '$HOME', '--'];
  const { output } = await run(program, { args });
  const env = { ...process.env, ...toolchain.env };
  assert.equal(output, execFileSync('python3', [join(host.folder, 'main.py'), ...args], { env, encoding: 'utf8' }));
});

onNewest('a module is launched, and a file that shadows the standard library is no trouble', async ({ host, t }) => {
  write(host, 'shop/__init__.py', '');
  const shadow = write(host, 'queue.py', 'NAME = "mine"\n');
  t.after(() => rmSync(shadow));
  const file = write(host, 'shop/cli.py', lines('import queue', 'name = queue.NAME', 'print(name)'));
  const launch = { adapterLaunchConfig: { module: 'shop.cli' }, breakpoints: [{ file, line: 3 }] };
  const stop = await host.move('start_debugging', { language: 'python', ...launch });
  assert.deepEqual([byName(stop.locals), stop.stack], [{ name: "'mine'" }, []]);
});

onBoth("the project's virtualenv is used, and stays without debugpy", async ({ host, run, toolchain, t }) => {
  const venv = join(host.folder, '.venv');
  execFileSync(toolchain.bin('python3'), ['-m', 'venv', '--without-pip', venv]);
  t.after(() => rmSync(venv, { recursive: true }));
  const before = readdirSync(venv, { recursive: true });
  const stop = await run(['import sys', 'prefix = sys.prefix', 'pass'], { breakpoints: [{ line: 3 }] });
  assert.equal(byName(stop.locals).prefix, `'${venv}'`);
  assert.deepEqual(readdirSync(venv, { recursive: true }), before);
});

onNewest("a syntax error comes back in Python's words", async ({ host }) => {
  const scriptPath = write(host, 'main.py', lines('x = 1', 'def f(:'));
  assert.match(
    await host.refuse('start_debugging', { scriptPath, timeout: 60_000 }, 'launch_failed'),
    /line 2.*SyntaxError/s,
  );
});

onNewest('a fallback to stock debugpy says why', async ({ host, run }) => {
  const PYTHONPATH = dirname(write(host, 'odd/sitecustomize.py', 'import sys\nsys.modules["_queue"] = None\n'));
  const stop = await run(['n = 1', 'pass'], { breakpoints: [{ line: 2 }], env: { PYTHONPATH } });
  assert.deepEqual(byName(stop.locals), { n: '1' });
  assert.match(stop.warning, /Stock debugpy handles this run \(.*_queue.*\)\. It runs the program's __repr__/);
});

onNewest('buffered output is shown at a stop, and while the program runs', async ({ host, run }) => {
  const program = ['import time', 'print("a")', 'print("b")', 'time.sleep(1000)'];
  assert.equal((await run(program, { breakpoints: [{ line: 3 }], env: { PYTHONUNBUFFERED: '' } })).output, 'a\n');
  await host.call('continue_execution', { timeout: 0 });
  // No event says that there is output.
  while ((await host.output('stdout')) !== 'a\nb\n') await host.call('wait_for_stop', { timeout: 100 });
});

onNewest("debugpy's own adapter serves as well", async ({ host, run }) => {
  const stop = await run(['items = [1, 2]', 'pass'], {
    breakpoints: [{ line: 2 }],
    adapterLaunchConfig: { stock: true },
  });
  assert.deepEqual([where(stop), byName(stop.locals)], ['<module>:2', { items: '[1, 2]' }]);
  assert.match(stop.warning, /Stock debugpy handles this run \(the `stock` option is set\)/);
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});
