// macOS has no /proc. Here the server runs in a mount namespace without one, where only `ps` can still see it.
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { assertGone, freePort } from 'debugmcp-plugin-api/testing';
import { scratch } from '../packaging/workshop.ts';
import { debianToolchain } from '../setup/toolchains.ts';
import { lines, SERVER, startHost, write } from '../support.ts';

const { skip } = await debianToolchain(['procps'], '/usr/bin/ps');

/** Its child leaves the process group, so only a list of processes leads to it. */
const PROGRAM = lines(
  "const { pid } = require('node:child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });",
  "require('node:net').createServer().listen(process.argv[2], 'localhost', () =>",
  "  console.log(require('node:fs').existsSync('/proc/self'), process.pid, pid, 'up'));",
);

async function startProgram(t) {
  const folder = scratch();
  const proc = join(folder, 'proc');
  mkdirSync(proc);
  const ps = `exec unshare --mount sh -c 'mount --rbind "$REAL_PROC" /proc && exec /usr/bin/ps "$@"' ps "$@"`;
  chmodSync(write({ folder }, 'bin/ps', lines('#!/bin/sh', ps)), 0o755);
  const hide = 'mount --rbind /proc "$REAL_PROC" && mount -t tmpfs none /proc && exec "$@"';
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const host = await startHost(t, {
    command: ['unshare', ...asRoot, '--mount', 'sh', '-c', hide, 'sh', process.execPath, SERVER],
    env: { REAL_PROC: proc, PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}` },
  });
  const port = await freePort();
  const scriptPath = write(host, 'main.cjs', PROGRAM);
  const started = await host.move('start_debugging', { scriptPath, args: [String(port)], untilPort: port });
  assert.equal(started.message, `Port ${port} is listening.`);
  await host.move('wait_for_stop', { untilOutput: 'up' });
  const [seesProc, ...pids] = (await host.output('stdout')).match(/false|true|\d+/g);
  assert.equal(seesProc, 'false');
  return { host, pids: pids.map(Number) };
}

test('with no /proc, a closed session leaves nothing, not even a child that left its group', { skip }, async (t) => {
  const { host, pids } = await startProgram(t);
  await host.call('close_debug_session');
  await assertGone(pids);
});

test('with no /proc, a killed server leaves nothing', { skip }, async (t) => {
  const { host, pids } = await startProgram(t);
  process.kill(host.pid, 'SIGKILL');
  await assertGone(pids);
});
