import assert from 'node:assert/strict';
import { assertGone } from 'debugmcp-plugin-api/testing';
import { byName, lines, where, write } from '../../../test/support.ts';
import { logged, onBoth, onNewest } from './support.ts';

const EVERY_WAY = [
  'import multiprocessing, os, subprocess, sys',
  'def work(way):',
  '  print("in", way)',
  'if __name__ == "__main__" and sys.argv[1:]:',
  '  work(sys.argv[1])',
  'elif __name__ == "__main__":',
  '  for way in "fork", "spawn", "forkserver":',
  '    child = multiprocessing.get_context(way).Process(target=work, args=(way,))',
  '    child.start(); child.join()',
  '  subprocess.run([sys.executable, __file__, "subprocess"], env={})',
  '  os.system(f"{sys.executable} {__file__} shell")',
  '  work("parent")',
];
const WAYS = ['fork', 'spawn', 'forkserver', 'subprocess', 'shell'];
const printed = (ways) => lines(...ways.map((way) => `in ${way}`));

onBoth('a child stops at the breakpoints, however it is started', async ({ host, run }) => {
  let stop = await run(EVERY_WAY, { breakpoints: [{ line: 3 }] });
  const root = stop.sessionId.split('.')[0];
  for (const [index, way] of WAYS.entries()) {
    assert.deepEqual(
      [stop.sessionId, where(stop), byName(stop.locals).way],
      [`${root}.${index + 1}`, 'work:3', `'${way}'`],
    );
    stop = await host.move('continue_execution');
  }
  assert.deepEqual([stop.sessionId, byName(stop.locals).way], [root, "'parent'"]);
  assert.equal((await host.move('continue_execution')).exitCode, 0);
  assert.equal(await host.output(undefined, root), printed([...WAYS, 'parent']));
});

onNewest('without autoAttachChildren, children run past the breakpoints', async ({ run }) => {
  const stop = await run(EVERY_WAY, { breakpoints: [{ line: 3 }], adapterLaunchConfig: { autoAttachChildren: false } });
  assert.deepEqual([byName(stop.locals).way, stop.output], ["'parent'", printed(WAYS)]);
});

onBoth("every hit in a pool's workers is seen, and in a grandchild", async ({ host, run }) => {
  const program = [
    'import multiprocessing, os',
    'def square(n):',
    '  return n * n',
    'if os.fork() == 0:',
    '  with multiprocessing.get_context("fork").Pool(3) as pool:',
    '    print(sum(pool.map(square, range(10))))',
    '  os._exit(0)',
    'os.wait()',
  ];
  const end = await run(program, { breakpoints: [{ line: 3, logMessage: '{n}' }] });
  assert.deepEqual([end.exitCode, await host.output('stdout'), await host.output('stderr')], [0, '285\n', '']);
  assert.equal((await logged(host)).toSorted().join(''), '0123456789');
});

onNewest("a child's crash pauses there, and closing its session lets it go", async ({ host, run }) => {
  const program = [
    'import multiprocessing, subprocess, sys',
    'def work(n):',
    '  return 1 / n',
    'child = multiprocessing.get_context("fork").Process(target=work, args=(0,))',
    'child.start(); child.join()',
    'print(child.exitcode, subprocess.run([sys.executable, "-c", "raise KeyError(7)"]).returncode)',
  ];
  const stop = await run(program);
  assert.deepEqual([where(stop), byName(stop.locals)], ['work:3', { n: '0' }]);
  await host.call('close_debug_session', { sessionId: stop.sessionId });
  assert.equal((await host.move('wait_for_stop')).lastStop.text, 'KeyError: 7');
  await host.move('continue_execution');
  assert.equal(await host.output('stdout'), '1 1\n');
});

onNewest('a child sees the environment that it was given, and ends with its parent', async ({ host, run }) => {
  const file = write(host, 'child.py', lines('import os, sys', 'seen = os.environ["PYTHONPATH"], sys.path[1]', 'pass'));
  const program = [
    'import subprocess, sys',
    `subprocess.run([sys.executable, "child.py"], env={"PYTHONPATH": "/mine"})`,
  ];
  const stop = await run(program, { cwd: host.folder, breakpoints: [{ file, line: 3 }] });
  assert.equal(byName(stop.locals).seen, "('/mine', '/mine')");
  const { sessions } = await host.call('list_debug_sessions');
  assert.deepEqual([sessions[1].name, sessions[1].parentSessionId], ['child.py', sessions[0].id]);
  await host.call('close_debug_session', { sessionId: sessions[0].id });
  await assertGone(sessions.map(({ pid }) => pid));
});

onNewest('a program that replaces itself is followed', async ({ host, run }) => {
  const program = [
    'import os, sys',
    'if not sys.argv[1:]:',
    '  os.execv(sys.executable, ["python", __file__, "again"])',
    'sys.exit(5)',
  ];
  assert.equal(where(await run(program, { breakpoints: [{ line: 4 }] })), '<module>:4');
  const [root, again] = (await host.call('list_debug_sessions')).sessions;
  assert.deepEqual([root.state, again.pid], ['running', root.pid]);
  assert.equal((await host.move('continue_execution')).exitCode, 5);
});

onNewest('the stock route follows children too', async ({ host, run }) => {
  const program = ['import os', 'if os.fork() == 0:', '  os._exit(4)', 'print(os.wait()[1] >> 8)'];
  const stop = await run(program, { breakpoints: [{ line: 3 }], adapterLaunchConfig: { stock: true } });
  assert.deepEqual([where(stop), 'parentSessionId' in stop], ['<module>:3', true]);
  await host.move('continue_execution');
  assert.equal(await host.output('stdout'), '4\n');
});

onNewest("a fork server's child does not stop in the debugger's own idle threads", async ({ run }) => {
  const end = await run([
    'import multiprocessing, time',
    'if __name__ == "__main__":',
    '  multiprocessing.get_context("forkserver").Process(target=time.sleep, args=(0.5,)).start()',
  ]);
  assert.deepEqual([end.state, end.exitCode], ['stopped', 0]);
});
