import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { startDetachGuard } from '../src/detach-guard.ts';

const HELPER = new URL('../src/detach-guard.ts', import.meta.url).href;

test('when its owner is killed, the command gets its input and the shared socket', async (t) => {
  const server = createServer().listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const connected = once(server, 'connection') as Promise<[Socket]>;
  const program = `
    import { connect } from 'node:net';
    import { startDetachGuard } from ${JSON.stringify(HELPER)};
    const socket = connect(${(server.address() as AddressInfo).port}, '127.0.0.1', () => {
      startDetachGuard('/bin/sh', ['-c', 'cat >&3'], { socket }).write(Uint8Array.from({ length: 256 }, (_, n) => n));
      process.kill(process.pid, 'SIGKILL');
    });`;
  spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', program], { stdio: 'inherit' });
  const [socket] = await connected;
  assert.deepEqual([...(await buffer(socket))], [...Array(256).keys()]);
});

test('a run says how the command ended, and a cancelled one never starts', async () => {
  assert.equal(await startDetachGuard('true', [])?.run(), true);
  assert.equal(await startDetachGuard('false', [])?.run(), false);
  const cancelled = startDetachGuard('true', []);
  cancelled?.cancel();
  assert.equal(await cancelled?.run(), false);
});

test('an abort starts the command, and a later cancel does not stop it', async () => {
  const ending = new AbortController();
  const guard = startDetachGuard('true', [], { signal: ending.signal });
  ending.abort();
  guard?.cancel();
  assert.equal(await guard?.run(), true);
});
