import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { assertGone, freePort, Target } from 'debugmcp-plugin-api/testing';
import { byName, lines, startHost, where, write } from '../../../test/support.ts';
import { config, on, onBoth, onNewest } from './support.ts';
import { gdb } from './toolchains.ts';

const injector = await gdb();
const language = 'python';
const SPIN = lines(
  'import time',
  'def tick(n):',
  '  print("tick", flush=True)',
  'for n in range(10**9):',
  '  tick(n)',
  '  time.sleep(0.01)',
);
/** More ticks than can have been on their way when the target was last stopped. */
const RUNS_ON = /(tick\s+){5}/;

/** Starts a program with no debugger of ours, and gives the arguments that attach to it. */
async function startTarget({ host, toolchain, t }, way, text = SPIN) {
  const file = write(host, 'target.py', text);
  const port = await freePort();
  const listening = way === 'port' ? ['-Xfrozen_modules=off', '-m', 'debugpy', '--listen', `127.0.0.1:${port}`] : [];
  const target = new Target({ command: toolchain.bin('python3'), args: [...listening, file] });
  t.after(() => target.kill());
  await target.prints(/tick/);
  const address = { language, ...(way === 'port' ? { port } : { processId: target.pid }) };
  return { target, file, port, address, runsOn: () => target.prints(RUNS_ON, target.output.length) };
}

/** Listens on loopback until the test ends. */
async function serve(t, onConnection) {
  const server = createServer((socket) => onConnection(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  return server.address().port;
}

for (const [way, version] of [
  ['port', 'debugpy 1.6'],
  ['pid', 'debugpy 1.8'],
]) {
  on(
    version,
    `by ${way}: a target runs on when the server is killed in an endless evaluation, and takes more attaches`,
    async (bench) => {
      const { host, t, toolchain } = bench;
      const { file, address, runsOn, target } = await startTarget(bench, way);
      const arrive = async (server, tool, args?) => {
        const stop = await server.move(tool, args);
        assert.equal(where(await (stop.pending ? server.move('wait_for_stop') : stop)), 'tick:3');
      };
      const attach = { ...address, breakpoints: [{ file, line: 3 }] };
      const doomed = await startHost(t, { config, env: toolchain.env });
      await arrive(doomed, 'attach_to_process', attach);
      const expression = 'print("begun", flush=True) or any(False for _ in iter(int, 1))';
      doomed.attempt('evaluate_expression', { expression, timeout: 170_000 }).catch(() => {});
      await target.prints(/begun/);
      process.kill(doomed.pid, 'SIGKILL');
      await runsOn();

      await arrive(host, 'attach_to_process', attach);
      await arrive(host, 'restart_debugging');
      assert.doesNotMatch(target.output, /Traceback/);
      await host.call('evaluate_expression', { expression: 'time.sleep = __import__("sys").exit' });
      assert.equal((await host.move('continue_execution')).state, 'stopped');
    },
    way === 'pid' && injector.skip,
  );
}

onNewest('create_debug_session attaches with no local Python, and a dropped connection shows', async (bench) => {
  const { port, runsOn } = await startTarget(bench, 'port');
  const links = [];
  const relay = await serve(bench.t, (near) => {
    const far = connect(port, '127.0.0.1').on('error', () => {});
    links.push(near, far);
    near.pipe(far).pipe(near);
  });
  const host = await startHost(bench.t, { config, env: { PATH: bench.host.folder } });
  await host.move('create_debug_session', { language, port: relay });
  assert.equal((await host.move('wait_for_stop')).state, 'paused');
  await host.call('continue_execution', { timeout: 0 });
  const waiting = host.attempt('wait_for_stop', { timeout: 60_000 });
  for (const link of links) link.destroy();
  assert.match(JSON.stringify(await waiting), /"state":"error".*The connection to the target was lost/);
  await runsOn();
  assert.equal((await host.move('restart_debugging')).state, 'paused');
  await host.call('close_debug_session');
  for (const link of links) link.destroy();
});

onNewest('a refused, silent or wrong-protocol port says how to start a target', async ({ host, t }) => {
  const ports = {
    ECONNREFUSED: await freePort(),
    'No debugger answered in 300 ms': await serve(t, (socket) => socket.resume()),
    'The engine is gone': await serve(t, (socket) => socket.resume().end('HTTP/1.1 400 Bad Request\r\n\r\n')),
  };
  for (const [cause, port] of Object.entries(ports)) {
    const timeout = cause.includes('300') ? 300 : 60_000;
    const error = await host.refuse('attach_to_process', { language, port, timeout }, 'attach_failed');
    assert.match(error, new RegExp(`${cause}.*python -m debugpy --listen`, 's'));
  }
});

const PARENT = lines(
  'import multiprocessing, subprocess, sys, time',
  'def work(way):',
  '  pass',
  'if sys.argv[1:]: sys.exit(work("command"))',
  'while True:',
  '  print("tick", flush=True)',
  '  child = multiprocessing.get_context("fork").Process(target=work, args=("fork",))',
  '  child.start(); child.join()',
  '  subprocess.run([sys.executable, __file__, "child"])',
);

for (const [way, version] of [
  ['port', 'debugpy 1.8'],
  ['pid', 'debugpy 1.6'],
]) {
  on(
    version,
    `by ${way}: the target's children are debugged, and run on after a detach`,
    async (bench) => {
      const { host } = bench;
      const { file, address, target } = await startTarget(bench, way, PARENT);
      await host.move('attach_to_process', { ...address, breakpoints: [{ file, line: 3 }] });
      const stops = [await host.move('wait_for_stop'), await host.move('continue_execution')];
      assert.deepEqual(stops.map((stop) => byName(stop.locals).way).toSorted(), ["'command'", "'fork'"]);
      await host.call('detach_from_process');
      await target.prints(/tick.*tick/s, target.output.length);

      const alone = { stopOnEntry: false, adapterConfig: { autoAttachChildren: false } };
      await host.move('attach_to_process', { ...address, ...alone });
      await host.call('set_breakpoint', { file, line: 3 });
      await target.prints(/tick.*tick/s, target.output.length);
      assert.doesNotMatch(target.output, /Traceback/);
    },
    way === 'pid' && injector.skip,
  );
}

onBoth(
  'by pid: a process that sleeps or computes is reached, in all of its threads',
  async (bench) => {
    const { host } = bench;
    const spinner = [
      'import threading, time',
      'def spin(n):',
      '  while True:',
      '    n += 1',
      'print("tick", flush=True)',
    ];
    for (const start of ['spin(0)', 'threading.Thread(target=spin, args=(0,)).start(); time.sleep(1000)']) {
      const { file, address, target } = await startTarget(bench, 'pid', lines(...spinner, start));
      await host.move('attach_to_process', address);
      assert.equal((await host.move('wait_for_stop')).state, 'paused');
      await host.call('set_breakpoint', { file, line: 4 });
      assert.equal(where(await host.move('continue_execution')), 'spin:4');
      await host.call('detach_from_process', { terminateProcess: true });
      await assertGone([target.pid]);
    }
  },
  injector.skip,
);

onBoth(
  'by pid: a detach leaves the interpreter as it was',
  async (bench) => {
    const program = lines(
      'import _thread, signal, sys, threading, time',
      'def depth():',
      '  try: return depth() + 1',
      '  except RecursionError: return 0',
      'def state():',
      '  tools = [sys.monitoring.get_tool(id) for id in range(6)] if hasattr(sys, "monitoring") else []',
      '  hooks = sys.gettrace(), sys.getprofile(), sys.settrace, sys.breakpointhook, threading.gettrace()',
      '  threads = threading.enumerate.__code__, threading.active_count(), _thread.start_new_thread, dir(threading)',
      '  return tools, hooks, threads, signal.getsignal(signal.SIGURG), depth(), sys.path[:]',
      'first = state()',
      'while True:',
      '  print("tick", "same" if state() == first else "changed", flush=True)',
      '  time.sleep(0.01)',
    );
    const { file, address, target } = await startTarget(bench, 'pid', program);
    await bench.host.move('attach_to_process', { ...address, breakpoints: [{ file, line: 13 }] });
    await bench.host.move('wait_for_stop');
    await bench.host.move('continue_execution');
    await target.prints(/changed/);
    await bench.host.call('detach_from_process');
    await target.prints(/changed\s+tick same/);
  },
  injector.skip,
);

onNewest(
  'by pid: a process that is not Python, or has a debugger, is refused and unharmed',
  async (bench) => {
    const { host, t } = bench;
    const other = new Target({ command: process.execPath, args: ['-e', 'process.stdin.resume()'] });
    t.after(() => other.kill());
    const refusal = (processId) =>
      host.refuse('attach_to_process', { language, processId, timeout: 60_000 }, 'attach_failed');
    assert.match(await refusal(other.pid), /which is not Python 3/);
    const { target, runsOn } = await startTarget(bench, 'port');
    assert.match(await refusal(target.pid), /it has a debugger already/);
    await runsOn();
  },
  injector.skip,
);
