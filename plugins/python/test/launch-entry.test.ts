import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { freePort, Target } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { on, onNewest } from './support.ts';

const save = (host, entry) =>
  write(host, '.vscode/launch.json', JSON.stringify({ configurations: [{ name: 'it', type: 'debugpy', ...entry }] }));

onNewest("an entry gets .env, pythonArgs and the plugin's own interpreter", async ({ host }) => {
  write(host, '.env', lines('Z=z', 'A=${Z}-${UNSET}-\\${Z}'));
  const scriptPath = write(host, 'entry.py', 'import os\nprint(os.environ["A"], "HOME" in os.environ, __debug__)\n');
  const python = '${command:python.interpreterPath}';
  save(host, { request: 'launch', program: '${file}', python, pythonArgs: ['-O'], env: { HOME: null } });
  const { output, warning } = await host.move('start_debugging', { configuration: 'it', scriptPath });
  assert.deepEqual([output, warning], ['z--${Z} False False\n', undefined]);
});

onNewest('a remoteRoot of "." is the folder that the target runs in', async ({ host, toolchain, t }) => {
  const text = lines('import time', 'while True:', '  print("tick", flush=True)', '  time.sleep(0.01)');
  const [file, remote] = [write(host, 'here/app.py', text), write(host, 'there/app.py', text)];
  const port = await freePort();
  const args = ['-Xfrozen_modules=off', '-m', 'debugpy', '--listen', `127.0.0.1:${port}`, remote];
  const target = new Target({ command: toolchain.bin('python3'), args }, dirname(remote));
  t.after(() => target.kill());
  await target.prints(/tick/);
  save(host, { request: 'attach', connect: { port }, pathMappings: [{ localRoot: dirname(file), remoteRoot: '.' }] });
  const first = await host.move('attach_to_process', { configuration: 'it', breakpoints: [{ file, line: 3 }] });
  const { location } = first.pending ? await host.move('wait_for_stop') : first;
  assert.match(`${location.file}:${location.line}`, /(^|\/)here\/app\.py:3$/);
});

on('Python 3.9', 'a debugpy that needs a newer Python is passed over', async ({ host }) => {
  const scriptPath = write(host, 'old.py', 'print(1)\n');
  const { data } = await host.call('start_debugging', { scriptPath, dryRunSpawn: true });
  assert.match(data.toolchain, /^Python 3\.9.* with debugpy 1\.6/);
});

onNewest("an entry may hold the code itself, and its PATH comes before the server's", async ({ host }) => {
  const code = ['import os', 'print(os.environ["PATH"].split(os.pathsep)[0], os.pathsep in os.environ["PATH"])'];
  save(host, { request: 'launch', code, env: { PATH: '/own' } });
  assert.equal((await host.move('start_debugging', { configuration: 'it' })).output, '/own True\n');
});

onNewest(
  'with `listen`, the attach returns, and the target and its children connect',
  async ({ host, toolchain, t }) => {
    const start = 'if len(sys.argv) < 2: subprocess.run([sys.executable, __file__, "child"])';
    const file = write(
      host,
      'dials.py',
      lines('import subprocess, sys', 'role = sys.argv[1:]', start, 'print("end", role)'),
    );
    const port = await freePort();
    save(host, { request: 'attach', listen: { host: '127.0.0.1', port } });
    const listening = await host.move('attach_to_process', { configuration: 'it' });
    assert.equal(listening.state, 'running');
    assert.match(listening.warning, new RegExp(`--connect 127.0.0.1:${port}`));
    await host.call('set_breakpoint', { file, line: 3 });

    const args = ['-Xfrozen_modules=off', '-m', 'debugpy', '--connect', `127.0.0.1:${port}`, '--wait-for-client', file];
    const target = new Target({ command: toolchain.bin('python3'), args });
    t.after(() => target.kill());
    const role = async () => (await host.call('evaluate_expression', { expression: 'role' })).result;
    assert.equal((await host.move('wait_for_stop')).location.line, 3);
    assert.equal(await role(), '[]');
    assert.equal((await host.move('continue_execution')).location.line, 3);
    assert.equal(await role(), "['child']");
    await host.call('close_debug_session', { sessionId: listening.sessionId });
    await target.prints(/end \['child'\]\s+end \[\]/);
  },
);
