import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { assertGone, descendantsOf, freePort, isAlive, Target } from 'debugmcp-plugin-api/testing';
import { startHost } from '../../../test/support.ts';
import { at, serve, startTarget } from './support.ts';

const { host, project } = await serve();
const language = 'javascript';
const TICKER = ['let n = 0;', 'setInterval(() => {', "  console.log('tick', ++n);", '}, 10);'];
const RUNS_ON = /(tick \d+\s+){5}/;

/** An attach waits only briefly for its first stop. */
async function stopAfter(tool, args = {}) {
  const reply = await host.move(tool, args);
  return reply.pending ? { ...reply, ...(await host.move('wait_for_stop')) } : reply;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

async function inspected(t, files, flag = '--inspect') {
  const app = project(files);
  const target = startTarget(t, [`${flag}=127.0.0.1:0`, Object.keys(files)[0]], app.folder);
  const [url, port] = await target.prints(/ws:\/\/127\.0\.0\.1:(\d+)\/\S+(?=\n)/);
  return { ...app, target, url, port: Number(port) };
}

test('it attaches by URL, attaches again on a restart, and sees the connection drop', async (t) => {
  const { target, url, path } = await inspected(t, { 'main.cjs': TICKER });
  await target.prints(/tick/);
  assert.equal(
    at(await stopAfter('attach_to_process', { url, breakpoints: [{ file: path('main.cjs'), line: 3 }] })),
    'main.cjs:3',
  );
  assert.equal(at(await stopAfter('restart_debugging')), 'main.cjs:3');
  await target.kill();
  assert.match(
    (await host.attempt('continue_execution', { timeout: 60_000 })).error,
    /connection to the target was lost|has failed/,
  );
});

for (const flag of ['--inspect-wait', '--inspect-brk']) {
  test(`a target that waits under ${flag} stops at its entry, and binds in what it loads`, async (t) => {
    const files = {
      'main.cjs': ['let a = 1;', "require('./lib.cjs');"],
      'lib.cjs': ['function f() {', '  return 1;', '}', 'f();'],
    };
    const { port } = await inspected(t, files, flag);
    const stop = await stopAfter('attach_to_process', { language, port });
    assert.deepEqual([at(stop), stop.lastStop.reason], ['main.cjs:1', 'entry']);
    assert.equal(at(await host.move('continue_execution', { to: { function: 'f' } })), 'lib.cjs:2');
  });
}

test('by pid it closes the inspector that it opened, and leaves the ports of the program alone', async (t) => {
  const { folder } = project({
    'main.cjs': [
      "require('node:net').createServer(() => console.log('visited')).listen(0, '127.0.0.1', () => console.log('up'));",
    ],
  });
  const port = await freePort();
  const target = startTarget(t, [`--inspect-port=${port}`, 'main.cjs'], folder);
  await target.prints(/up/);
  const attach = { language, processId: target.pid };
  const first = await stopAfter('attach_to_process', attach);
  const again = await stopAfter('restart_debugging');
  const second = await host.move('attach_to_process', { ...attach, stopOnEntry: false });
  assert.deepEqual([first.state, again.state], ['paused', 'paused']);
  await host.call('detach_from_process', { sessionId: first.sessionId });
  assert.equal(await isListening(port), true);
  await host.call('detach_from_process', { sessionId: second.sessionId });
  assert.equal(await isListening(port), false);

  const doomed = await startHost(t);
  await doomed.move('attach_to_process', attach);
  const started = descendantsOf(doomed.pid);
  process.kill(doomed.pid, 'SIGKILL');
  await assertGone(started);
  assert.deepEqual([await isListening(port), isAlive(target.pid)], [false, true]);
  assert.doesNotMatch(target.output, /visited/);
});

test("by pid it takes no other process's inspector, and signals only Node", async (t) => {
  const { port, target: other, folder } = await inspected(t, { 'main.cjs': TICKER });
  const target = startTarget(t, [`--inspect-port=${port}`, 'main.cjs'], folder);
  const stranger = new Target({ command: 'sleep', args: ['600'] });
  t.after(() => stranger.kill());
  await target.prints(/tick/);
  const refusal = (processId, code) => host.refuse('attach_to_process', { language, processId, timeout: 60_000 }, code);
  assert.match(await refusal(target.pid, 'attach_failed'), new RegExp(`may have its port, ${port}`));
  assert.doesNotMatch(other.output, /Debugger attached/);
  assert.match(await refusal(stranger.pid, 'invalid_argument'), /is not Node/);
  assert.ok(isAlive(stranger.pid));
});

test('a port that refuses, is silent or speaks another protocol says how to start a target', async (t) => {
  const ports = [await freePort()];
  for (const greet of [() => {}, (socket) => socket.end('220 ready\r\n')]) {
    const server = createServer((socket) => greet(socket.on('error', () => {}).resume())).listen(0, '127.0.0.1');
    t.after(() => server.close());
    await once(server, 'listening');
    ports.push(server.address().port);
  }
  for (const port of ports) {
    assert.match(
      await host.refuse('attach_to_process', { language, port, timeout: 300 }, 'attach_failed'),
      /node --inspect=/,
    );
  }
});

test('a mapping is proposed for compiled code, and source that is not here comes from the target', async (t) => {
  const source = ['// moved down', '', ...TICKER];
  const map = { version: 3, sources: ['../src/main.ts'], mappings: 'AAEA;AACA;AACA;AACA' };
  const remote = await inspected(t, {
    'dist/main.cjs': [...TICKER, '//# sourceMappingURL=main.map'],
    'dist/main.map': JSON.stringify(map),
    'src/main.ts': source,
  });
  await remote.target.prints(/tick/);
  const local = project({ 'src/main.ts': source });
  const attach = { port: remote.port, breakpoints: [{ file: local.path('src/main.ts'), line: 5 }] };
  await host.move('attach_to_process', { language, port: remote.port, stopOnEntry: false });
  const unbound = await host.call('set_breakpoint', attach.breakpoints[0]);
  const pathMappings = JSON.parse(/pathMappings: (\[.*?\])/.exec(unbound.warning ?? unbound.message)[1]);
  assert.deepEqual(pathMappings, [{ localRoot: local.folder, remoteRoot: remote.folder }]);
  await host.call('close_debug_session');

  const stop = await stopAfter('attach_to_process', { ...attach, pathMappings });
  assert.deepEqual([stop.location.file, stop.location.line], [local.path('src/main.ts'), 5]);
  rmSync(local.path('src/main.ts'));
  assert.equal((await host.call('get_source_context')).lineContent, source[4]);
});

test('a target on Windows has its paths mapped', async (t) => {
  const text = JSON.stringify(TICKER.join('\n'));
  const { port, target, folder, add } = await inspected(t, {
    'main.cjs': [`require('node:vm').runInThisContext(${text}, { filename: 'file:///C:/App/lib/tick.js' });`],
  });
  await target.prints(/tick/);
  const file = add('lib/tick.js', TICKER);
  const pathMappings = [{ localRoot: folder, remoteRoot: 'c:\\app' }];
  const stop = await stopAfter('attach_to_process', { port, pathMappings, breakpoints: [{ file, line: 3 }] });
  assert.deepEqual([stop.location.file, stop.location.line], [file, 3]);
});

test("a target's worker is a child session, and runs on after a detach and after the server's death", async (t) => {
  const main = ["new (require('node:worker_threads').Worker)('./tick.cjs');"];
  const { port, target, path } = await inspected(t, { 'main.cjs': main, 'tick.cjs': TICKER });
  await target.prints(/tick/);
  const stopInWorker = async (server) => {
    await server.move('attach_to_process', { port, breakpoints: [{ file: path('tick.cjs'), line: 3 }] });
    const stop = await server.move('wait_for_stop');
    assert.deepEqual([at(stop), typeof stop.parentSessionId], ['tick.cjs:3', 'string']);
  };
  const doomed = await startHost(t);
  await stopInWorker(doomed);
  const started = descendantsOf(doomed.pid);
  process.kill(doomed.pid, 'SIGKILL');
  await target.prints(RUNS_ON, target.output.length);

  await stopInWorker(host);
  started.push(...descendantsOf(host.pid));
  await host.call('detach_from_process');
  await target.prints(RUNS_ON, target.output.length);
  await assertGone(started);
});
