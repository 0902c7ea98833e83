import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort, Target } from 'debugmcp-plugin-api/testing';
import { startHost, write } from '../support.ts';

const LAUNCH_JSON = `\uFEFF{\r
  // As VS Code saves it.\r
  "version": "0.2.0",
  "configurations": [
    {
      "name": "App", "type": "node", "request": "launch", "console": "integratedTerminal",
      "program": "\${workspaceFolder}/src/app.cjs",
      "args": "one 'two words'",
      "env": { "A": "\${env:OUTER}", "B": "entry", "GONE": null },
      "envFile": "\${workspaceFolder}/.env",
      "preLaunchTask": "build", "colour": "red",
      "linux": { "args": "one 'two words' unix" }, "osx": { "args": "one 'two words' unix" },
      "windows": { "program": "\${command:pick}" },
    },
    { "name": "Current", "type": "node", "request": "launch", "program": "\${file}" },
    { "name": "Attach", "type": "node", "request": "attach", "port": PORT },
    { "name": "Browser", "type": "chrome", "request": "launch" },
  ],
}`;

async function open(t, port = 1) {
  const host = await startHost(t, { env: { OUTER: 'outer' } });
  write(host, '.vscode/launch.json', LAUNCH_JSON.replace('PORT', port));
  write(host, '.env', '\uFEFFB=file\r\nC="from file"\r\n');
  const program =
    'const { A, B, C } = process.env;\nconsole.log(JSON.stringify([process.argv.slice(2), A, B, C, process.cwd()]));\n';
  return { host, scriptPath: write(host, 'src/app.cjs', program) };
}

test('an entry is launched with its variables, files and system block, and nothing is dropped silently', async (t) => {
  const { host } = await open(t);
  const { output, warning } = await host.move('start_debugging', { configuration: 'App', env: { C: 'call' } });
  assert.deepEqual(JSON.parse(output), [['one', 'two words', 'unix'], 'outer', 'entry', 'call', host.folder]);
  assert.match(warning, /preLaunchTask "build" was not run.*colour/);
  assert.equal(JSON.parse((await host.move('start_debugging', { configuration: 'App' })).output)[3], 'from file');
});

test('what cannot be used is named', async (t) => {
  const { host, scriptPath } = await open(t);
  const refusal = (configuration) => host.refuse('start_debugging', { configuration }, 'invalid_argument');
  assert.match(await refusal('Nope'), /"App", "Current", "Attach", "Browser"/);
  assert.match(await refusal('Current'), /\$\{file\} in `program`.*`scriptPath`/);
  assert.match(await refusal('Attach'), /Use attach_to_process/);
  assert.match(await refusal('Browser'), /"chrome"/);
  assert.equal((await host.move('start_debugging', { configuration: 'Current', scriptPath })).exitCode, 0);
  write(host, '.vscode/launch.json', '{\n"configurations": [\n}');
  assert.match(await host.refuse('start_debugging', { configuration: 'App' }, 'invalid_config'), /launch\.json:3/);
});

test('an entry attaches', async (t) => {
  const port = await freePort();
  const target = new Target({
    command: process.execPath,
    args: [`--inspect=127.0.0.1:${port}`, '-e', 'console.log("up"); for (;;);'],
  });
  t.after(() => target.kill());
  await target.prints(/up/);
  const { host } = await open(t, port);
  assert.equal((await host.move('attach_to_process', { configuration: 'Attach' })).state, 'paused');
});

test('a name matches however its accents are composed', async (t) => {
  const { host, scriptPath: program } = await open(t);
  const configurations = [{ name: 'Cafe\u0301', type: 'node', request: 'launch', program }];
  write(host, '.vscode/launch.json', JSON.stringify({ configurations }));
  assert.equal((await host.move('start_debugging', { configuration: 'Caf\u00e9' })).exitCode, 0);
});

test('an envFile is read with any line end, and bytes that are not UTF-8 are named unless in a comment', async (t) => {
  const { host, scriptPath: program } = await open(t);
  const configurations = [{ name: 'Run', type: 'node', request: 'launch', program, envFile: '.env' }];
  write(host, '.vscode/launch.json', JSON.stringify({ configurations }));
  for (const end of ['\n', '\r\n', '\r']) {
    write(host, '.env', Buffer.from(['# café', 'A=1', 'B=2', ''].join(end), 'latin1'));
    const { output } = await host.move('start_debugging', { configuration: 'Run' });
    assert.deepEqual(JSON.parse(output).slice(1, 3), ['1', '2']);
  }
  write(host, '.env', Buffer.from('A=café\n', 'latin1'));
  const refusal = await host.refuse('start_debugging', { configuration: 'Run' }, 'invalid_config');
  assert.match(refusal, /\.env: `A` is not valid UTF-8/);
});

test("the call's scriptPath is the open file, also in a shell line, and a key that is merely alike is not offered", async (t) => {
  const { host } = await open(t);
  const scriptPath = write(host, 'my tests/one.cjs', 'console.log("one");\n');
  const configurations = [
    { name: 'Runner', type: 'node', program: 'src/app.cjs', args: ['${relativeFile}'], cwd: '.', runtimeVersion: '2' },
    { name: 'Shell', type: 'node-terminal', request: 'launch', command: 'node ${file}' },
  ];
  write(host, '.vscode/launch.json', JSON.stringify({ configurations }));
  const { output, warning } = await host.move('start_debugging', { configuration: 'Runner', scriptPath });
  assert.deepEqual(JSON.parse(output)[0], ['my tests/one.cjs']);
  assert.equal(warning, '`adapterLaunchConfig.runtimeVersion` is not known and was ignored.');
  assert.equal((await host.move('start_debugging', { configuration: 'Shell', scriptPath })).output, 'one\n');
});

test("settings, Windows' separators and arguments with no program mean what they do in the editor", async (t) => {
  const { host } = await open(t);
  write(host, '.vscode/settings.json', '{ "my.app": "${workspaceFolder}/src/app.cjs", /* noted */ "my.port": 80 }');
  const configurations = [
    { name: 'Windows', type: 'node', program: '${workspaceFolder}\\src\\app.cjs', args: ['a\\b', 80] },
    { name: 'Settings', type: 'node', args: ['${config:my.app}', 'a\\b', '${config:my.port}'] },
    { name: 'Piped', type: 'coreclr', request: 'attach', processName: 'app', pipeTransport: { pipeProgram: 'ssh' } },
  ];
  write(host, '.vscode/launch.json', JSON.stringify({ configurations }));
  for (const configuration of ['Windows', 'Settings']) {
    const { output } = await host.move('start_debugging', { configuration });
    assert.deepEqual(JSON.parse(output)[0], ['a\\b', '80']);
  }
  assert.match(await host.refuse('attach_to_process', { configuration: 'Piped' }, 'invalid_argument'), /pipeTransport/);
});

test('an entry attaches to the only process of a name', async (t) => {
  const { host } = await open(t);
  const processName = `a-long-name-for-a-program-${process.pid}`;
  const command = join(host.folder, processName);
  symlinkSync(process.execPath, command);
  const start = async (word) => {
    const program = 'console.log("up"); setInterval(() => {}, 10)';
    const target = new Target({ command, args: ['--inspect=127.0.0.1:0', '-e', program, word] });
    t.after(() => target.kill());
    await target.prints(/up/);
    return target;
  };
  const configuration = 'Named';
  const entry = { name: configuration, type: 'node', request: 'attach', processName };
  write(host, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
  assert.match(await host.refuse('attach_to_process', { configuration }, 'attach_failed'), /No process of yours/);

  const first = await start('first');
  const pidOf = async (call) => {
    await host.move('attach_to_process', { configuration, ...call });
    const { result } = await host.call('evaluate_expression', { expression: 'process.pid' });
    await host.call('close_debug_session');
    return Number(result);
  };
  assert.equal(await pidOf({}), first.pid);
  const second = await start('second');
  const refusal = await host.refuse('attach_to_process', { configuration }, 'invalid_argument');
  for (const { pid } of [first, second]) assert.ok(refusal.includes(`${pid} (`), refusal);
  assert.equal(await pidOf({ processId: second.pid }), second.pid);
});
