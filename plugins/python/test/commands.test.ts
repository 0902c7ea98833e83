import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byName, lines, where, write } from '../../../test/support.ts';
import { on, onBoth, onNewest, onTools, project } from './support.ts';

const SHOP = {
  'pyproject.toml': ['[project]', 'name = "shop"', 'version = "0"'],
  'src/shop.py': ['def tax(amount):', '    return amount // 10'],
  'tests/test_shop.py': [
    'import unittest, shop',
    'class Tax(unittest.TestCase):',
    '    def test_none(self):',
    '        self.assertEqual(shop.tax(0), 0)',
    '    def test_full(self):',
    '        got = shop.tax(100)',
    '        self.assertEqual(got, 20)',
  ],
  Makefile: ['test:', '\tPYTHONPATH=src python3 -m pytest -q tests'],
  'run.sh': ['export PYTHONPATH=src', 'python3 -m unittest discover tests'],
  'tox.ini': [
    '[testenv]',
    'skip_install = true',
    'set_env = PYTHONPATH=src',
    'commands = python -m unittest discover tests',
  ],
};
// Where CI is set, tox lists the dependencies with pip, which this environment lacks.
const TOX =
  'VIRTUALENV_NO_SEED=1 VIRTUALENV_NO_PERIODIC_UPDATE=1 VIRTUALENV_OVERRIDE_APP_DATA=.data tox -e py --no-list-dependencies';

async function assertFails(host, start, exitCode = 1) {
  const stop = await host.move('start_debugging', start);
  assert.deepEqual([where(stop), byName(stop.locals).got], ['test_full:7', '10'], JSON.stringify(stop));
  // Nothing tells the host that a module is a test runner, so its lines stay.
  if (!start.adapterLaunchConfig?.module)
    assert.doesNotMatch(stop.output ?? '', /test session starts|rootdir|collected/);
  const end = await host.move('continue_execution');
  assert.deepEqual([end.state, end.exitCode], ['stopped', exitCode], JSON.stringify(end));
}

for (const [command, exitCode] of Object.entries({
  'make test': 2,
  'PYTHONPATH=src pytest tests/test_shop.py::Tax::test_full': 1,
  'PYTHONPATH=src uv run --offline --no-cache --no-project python -m pytest -n 1': 1,
  [TOX]: 1,
})) {
  onTools(`it stops at the failing assertion under: ${command}`, ({ host }) =>
    assertFails(host, { command, cwd: project(host, SHOP) }, exitCode),
  );
}

onBoth('a shell script that sets PYTHONPATH stops at the failing assertion', async ({ host }) => {
  const cwd = project(host, SHOP);
  await assertFails(host, { scriptPath: 'run.sh', cwd });
  const left = readdirSync(cwd, { recursive: true, encoding: 'utf8' }).filter((name) => /\.\w+$|file$/.test(name));
  assert.deepEqual(left.filter((name) => !name.includes('__pycache__')).toSorted(), Object.keys(SHOP).toSorted());
});

onTools('a test file finds its project without a cwd, also by a node id, a class or with workers', async ({ host }) => {
  const cwd = project(host, SHOP);
  const scriptPath = join(cwd, 'tests/test_shop.py');
  await assertFails(host, { scriptPath: `${scriptPath}::Tax::test_full` });
  await assertFails(host, { scriptPath, test: 'Tax', args: ['-n', '1'] });
  const asModule = { language: 'python', adapterLaunchConfig: { module: 'pytest' }, env: { PYTHONPATH: 'src' } };
  await assertFails(host, { ...asModule, cwd, args: ['-n', '1'] });
});

onTools('workers that stop together are all reachable', async ({ host }) => {
  const cwd = project(host, { 'test_each.py': ['def test_each(worker_id):', '    assert worker_id is None'] });
  const first = await host.move('start_debugging', { command: 'pytest --dist=each --tx 2*popen', cwd });
  let second = first;
  while (second.sessionId === first.sessionId)
    second = await host.move('wait_for_stop', { sessionId: first.parentSessionId });
  const ids = [];
  for (const { sessionId } of [first, second])
    ids.push((await host.call('evaluate_expression', { sessionId, expression: 'worker_id' })).result);
  assert.deepEqual(new Set(ids), new Set(["'gw0'", "'gw1'"]));
});

const EXPECTED = [
  'import multiprocessing, subprocess, sys, threading, unittest',
  'def crash(): raise KeyError("on purpose")',
  'class Expected(unittest.TestCase):',
  '    @unittest.expectedFailure',
  '    def test_expected(self): self.assertEqual(1, 2)',
  '    def test_skipped(self): self.skipTest("no")',
  '    def test_inner_suite(self):',
  '        self.assertFalse(unittest.FunctionTestCase(crash).run().wasSuccessful())',
  '    def test_process(self):',
  '        self.assertEqual(subprocess.run([sys.executable, __file__]).returncode, 1)',
  '    def test_thread_and_fork(self):',
  '        for kind in threading.Thread, multiprocessing.get_context("fork").Process:',
  '            worker = kind(target=crash); worker.start(); worker.join()',
  'if __name__ == "__main__": crash()',
];

onBoth('a passing suite never stops, and what crashes beside its tests is only reported', async ({ host }) => {
  const cwd = project(host, { 'test_expected.py': EXPECTED });
  const end = await host.move('start_debugging', { command: 'python3 -m unittest', cwd });
  assert.deepEqual([end.state, end.exitCode], ['stopped', 0], JSON.stringify(end));
  assert.deepEqual(
    end.handledErrors.map(({ text }) => text),
    Array.from({ length: 3 }, () => "KeyError: 'on purpose'"),
  );
});

onNewest(
  'pytest does not stop at an expected failure, and prints what it would without us',
  async ({ host, toolchain }) => {
    const marked = ['import pytest, unittest', 'pytestmark = pytest.mark.xfail', 'def test_plain(): assert 0'];
    const inClass = ['class Marked(unittest.TestCase):', '    def test_method(self): self.fail()'];
    const cwd = project(host, {
      'test_expected.py': EXPECTED.toSpliced(10, 3),
      'test_marked.py': [...marked, ...inClass],
    });
    const command = 'pytest -W error';
    const end = await host.move('start_debugging', { command, cwd });
    assert.deepEqual([end.state, end.exitCode], ['stopped', 0], JSON.stringify(end));
    const plain = execFileSync('sh', ['-c', command], {
      cwd,
      env: { ...process.env, ...toolchain.env },
      encoding: 'utf8',
    });
    const untimed = (text) => text.replace(/=+ (.*) in [\d.]+s.*/, '$1');
    assert.equal(untimed(await host.output('stdout')), untimed(plain));
  },
);

onNewest('an error before any test runs stops too', async ({ host }) => {
  const setUp = [
    'import unittest',
    'class Early(unittest.TestCase):',
    '    @classmethod',
    '    def setUpClass(cls): 1 / 0',
  ];
  for (const [command, name, source, place] of [
    ['pytest', 'conftest.py', ['1 / 0'], '<module>:1'],
    ['python3 -m unittest', 'test_early.py', ['1 / 0'], '<module>:1'],
    ['python3 -m unittest', 'test_early.py', [...setUp, '    def test_it(self): pass'], 'setUpClass:4'],
  ] as const) {
    assert.equal(where(await host.move('start_debugging', { command, cwd: project(host, { [name]: source }) })), place);
  }
});

onBoth("tools run undebugged, the user's sitecustomize runs, and our hook is out of sight", async ({ host }) => {
  const cwd = project(host, {
    'own/sitecustomize.py': ['print("customized")'],
    'app.py': [
      'import os, sys',
      'print(os.environ["PYTHONPATH"], os.path.basename(sys.path[1]), exec)',
      'if not os: pass',
    ],
  });
  const command = `python3 -c 'import json, sys; print("pydevd" in sys.modules, sys.gettrace(), sys.getprofile())'; python3 -m app`;
  const breakpoints = [{ file: 'app.py', line: 3, condition: 'False' }];
  const end = await host.move('start_debugging', { command, cwd, env: { PYTHONPATH: 'own' }, breakpoints });
  assert.equal(end.output, lines('customized', 'False None None', 'customized', 'own own <built-in function exec>'));
  const told = end.processes.filter(({ name }) => name.startsWith('-'));
  assert.deepEqual(
    told.map(({ name, debugged, reason }) => [name.slice(0, 6), debugged, reason]),
    [
      ['-m app', true, undefined],
      ['-c imp', false, 'it ran none of your files'],
    ],
  );
});

onBoth(
  "an environment without debugpy borrows one, and keeps the system's sitecustomize",
  async ({ host, toolchain }) => {
    const probe = 'getattr(__import__("sitecustomize"), "__file__", "")';
    const cwd = project(host, { 'app.py': ['def main():', '    1 / 0'] });
    execFileSync(toolchain.bin('python3'), ['-m', 'venv', '--without-pip', 'env'], { cwd });
    const stop = await host.move('start_debugging', {
      command: 'env/bin/python -c "import app; app.main()"',
      cwd,
      stopOnEntry: true,
    });
    assert.deepEqual([where(stop), stop.lastStop.reason], ['<module>:1', 'entry']);
    assert.equal(where(await host.move('continue_execution')), 'main:2');
    if (toolchain.prefix === '/usr')
      assert.match((await host.call('evaluate_expression', { expression: probe })).result, /^'\/(usr|etc)\//);
  },
);

onNewest('a first line chooses the interpreter and its flags', async ({ host, toolchain }) => {
  const python = join(project(host, { empty: [] }), 'env/bin/python');
  execFileSync(toolchain.bin('python3'), ['-m', 'venv', '--without-pip', dirname(dirname(python))]);
  const body = ['import sys', 'print(sys.executable, __debug__)'];
  const scriptPath = write(host, 'tool', lines(`#!${python} -O`, ...body));
  const end = await host.move('start_debugging', { scriptPath });
  assert.equal(end.output, `${python} False\n`);
  assert.ok(end.data.toolchain.includes(python));
  const chosen = await host.move('start_debugging', { scriptPath, adapterLaunchConfig: { python: 'python3' } });
  assert.equal(chosen.output, `${toolchain.bin('python3')} True\n`);
});

onNewest('a prompt shows although it was never flushed', async ({ host }) => {
  const cwd = project(host, {
    'ask.py': ['import sys', 'print("Name? ", end="")', 'print(sys.stdin.readline().upper())'],
  });
  const waiting = await host.move('start_debugging', {
    command: 'python3 ask.py',
    cwd,
    interactive: true,
    untilOutput: 'Name?',
  });
  assert.deepEqual([waiting.state, waiting.output], ['running', 'Name? ']);
  assert.equal((await host.move('continue_execution', { input: 'ok' })).output, 'OK\n\n');
});

const SPINS = [
  'import unittest',
  'def turn(n):',
  '    return n + 1',
  'class Spins(unittest.TestCase):',
  '    def test_spin(self):',
  '        n = 0; print("spinning", flush=True)',
  '        while True:',
  '            n = turn(n)',
];

onBoth('a test that began with no breakpoint can be paused, and takes one later', async ({ host }) => {
  const start = {
    command: 'python3 -m unittest',
    cwd: project(host, { 'test_spins.py': SPINS }),
    untilOutput: 'spinning',
  };
  await host.move('start_debugging', start);
  await host.call('set_breakpoint', { file: join(start.cwd, 'test_spins.py'), line: 3 });
  assert.equal(where(await host.move('wait_for_stop')), 'turn:3');
  await host.call('close_debug_session', { all: true });
  await host.move('start_debugging', start);
  await host.move('pause_execution');
  assert.equal((await host.move('step_over')).lastStop.reason, 'step');
});

on('debugpy 1.6', 'coverage keeps its tracer, unless there is a breakpoint', async ({ host, toolchain }) => {
  const cwd = project(host, SHOP);
  const command = 'PYTHONPATH=src python3 -m coverage run -m unittest discover tests; python3 -m coverage report';
  await assertFails(host, { command, cwd }, 0);
  const report = (text) => text.slice(text.indexOf('Name '));
  const env = { ...process.env, ...toolchain.env };
  const plain = execFileSync('sh', ['-c', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  assert.equal(report(await host.output('stdout')), report(plain));
  const stop = await host.move('start_debugging', { command, cwd, breakpoints: [{ file: 'src/shop.py', line: 2 }] });
  assert.equal(where(stop), 'tax:2');
  assert.match(stop.warning, /coverage's tracer/);
});

on('debugpy 1.6', 'coverage keeps its tracer through a pause', async ({ host }) => {
  const program = ['import os', 'print("ready", flush=True)', 'while not os.path.exists("go"): pass', 'done = True'];
  const cwd = project(host, { 'wait.py': program });
  const command = 'python3 -m coverage run wait.py; python3 -m coverage report';
  await host.move('start_debugging', { command, cwd, untilOutput: 'ready' });
  assert.equal(where(await host.move('pause_execution')), '<module>:3');
  writeFileSync(join(cwd, 'go'), '');
  await host.move('continue_execution');
  assert.match(await host.output('stdout'), /-\nwait.py +4 +0 +100%\n-/);
});

onNewest('a breakpoint in the source stops in its installed copy', async ({ host, toolchain }) => {
  const source = ['def tax(amount):', '    rate = 10', '    return amount // rate', 'tax(100)'];
  const cwd = project(host, { 'src/shop.py': source, 'env/lib/python3.13/site-packages/shop.py': source });
  execFileSync(toolchain.bin('python3'), ['-m', 'venv', '--without-pip', 'env'], { cwd });
  const breakpoints = [{ file: 'src/shop.py', line: 2 }];
  const stop = await host.move('start_debugging', { command: 'env/bin/python -m shop', cwd, breakpoints });
  assert.deepEqual([stop.location.file, stop.lastStop.breakpointIds.length], [join(cwd, 'src/shop.py'), 1]);
  assert.equal(where(await host.move('step_over')), 'tax:3');
});
