import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { freePort, type Reply } from 'debugmcp-plugin-api/testing';
import { valuesOf, Workbench } from './helpers.ts';
import { aspNetCore, dotnetSdk } from './toolchains.ts';

const [{ skip, env, dotnet: sdk }, web] = [await dotnetSdk(), await aspNetCore()];
const BIN = 'Shop/bin/Debug';

describe('commands', { skip }, () => {
  const bench = new Workbench('fixtures/commands', env);
  const run = (command: string, rest: object = {}): Promise<Reply> =>
    bench.host.move('start_debugging', { command, cwd: bench.sample.folder, timeout: 150_000, ...rest });

  before(() =>
    promisify(execFile)('dotnet', ['build', '--disable-build-servers', '-maxCpuCount:1'], {
      cwd: bench.sample.folder,
      env: { ...process.env, ...env },
    }),
  );

  it("debugs a dll and not the SDK, beside the user's startup hook", async () => {
    const line = `dotnet --version >/dev/null; DOTNET_STARTUP_HOOKS="$PWD/${BIN}/Small.TestAdapter.dll" dotnet ${BIN}/Shop.dll one`;
    const end = await run(line, { breakpoints: [bench.sample.at('assert')], env: { DOTNET_EnableDiagnostics: '0' } });
    assert.deepEqual([end.exitCode, end.output], [2, 'hooked\nworker one\n']);
    const listed = end.processes.filter(({ name }: Reply) => name === 'Shop' || name === 'dotnet --version');
    assert.deepEqual(listed, [
      { name: 'Shop', debugged: true },
      { name: 'dotnet --version', debugged: false, reason: 'it ran none of your code' },
    ]);
  });

  it("reaches each child of an app's own executable", async () => {
    const DOTNET_ROOT = dirname(sdk);
    const first = await run(`${BIN}/Shop parent`, { breakpoints: [bench.sample.at('work')], env: { DOTNET_ROOT } });
    const second = await bench.moveTo('continue_execution', 'work');
    assert.deepEqual([first, second].map(({ locals }) => valuesOf(locals).name ?? '').sort(), ['"a"', '"b"']);
    assert.equal((await bench.host.move('continue_execution')).exitCode, 4);
  });

  it('a process runs on when its session is closed', async () => {
    const stop = await run(`dotnet ${BIN}/Shop.dll one`, { stopOnEntry: true });
    assert.equal(stop.lastStop.reason, 'entry');
    await bench.host.call('close_debug_session', { sessionId: stop.sessionId });
    assert.equal((await bench.host.move('wait_for_stop', { sessionId: stop.parentSessionId })).exitCode, 2);
  });

  it('a process runs as without a debugger where there is no SDK', { skip: web.skip }, async () => {
    const end = await run(`${web.dotnet} ${BIN}/Shop.dll one`, { env: { PATH: '/nowhere', HOME: bench.host.folder } });
    assert.deepEqual([end.exitCode, end.output], [2, 'worker one\n']);
    assert.match(end.processes.find(({ name }: Reply) => name === 'Shop').reason, /no SDK/);
  });

  it('a held process is let go when the engine does not build', async () => {
    const dotnet = join(bench.host.folder, 'dotnet');
    writeFileSync(dotnet, '#!/bin/sh\necho "10.0.0 [/broken]"; test "$1" = --list-sdks\n', { mode: 0o755 });
    const end = await run(`${sdk} ${BIN}/Shop.dll one`, { env: { PATH: bench.host.folder } });
    assert.deepEqual([end.exitCode, end.output], [2, 'worker one\n']);
    assert.match(end.processes.find(({ name }: Reply) => name === 'Shop').reason, /engine did not build/);
  });

  it('records the tests of dotnet test, and each child of an app', async () => {
    const given = { cwd: bench.sample.folder, timeout: 150_000, env: { DOTNET_ROOT: dirname(sdk) } };
    const { tests, failure } = await bench.host.call('record_run', {
      command: 'dotnet test Shop --no-build',
      ...given,
    });
    assert.deepEqual(tests, { passed: 1, failed: ['CartTests.Adds', 'CartTests.AddsLater', 'CartTests.Loads'] });
    assert.equal(failure.location.line, bench.sample.at('assert').line);
    const { exitCode, recorded } = await bench.host.call('record_run', { command: `${BIN}/Shop parent`, ...given });
    assert.deepEqual([exitCode, recorded.processes], [4, 3]);
  });

  it('applies a compiled condition in the host of dotnet test', async () => {
    const breakpoints = [{ ...bench.sample.at('assert-later'), condition: 'new[] { total }.Distinct().Single() == 6' }];
    const stop = await run('dotnet test Shop --no-build', { breakpoints, breakOnExceptions: 'none' });
    bench.sample.assertAt(stop, 'assert-later');
    assert.deepEqual([valuesOf(stop.locals).total, stop.lastStop.conditionError], ['6', undefined]);
  });

  it('stops at each failing test under dotnet test, and not at an expected exception', async () => {
    const first = await run('dotnet test Shop --no-build');
    bench.sample.assertAt(first, 'assert');
    assert.match(first.lastStop.text, /Expected 5, actual 4/);
    assert.deepEqual([valuesOf(first.locals).total, first.warnings], ['4', undefined]);
    assert.equal(valuesOf((await bench.moveTo('continue_execution', 'assert-later')).locals).total, '6');
    assert.equal(valuesOf((await bench.moveTo('continue_execution', 'load')).locals).id, '8');
    const end = await bench.host.move('continue_execution');
    assert.equal(end.exitCode, 1);
    assert.match(await bench.host.output('stdout'), /Failed: +3, Passed: +1,/);
  });

  // Kestrel itself answers, then UseExceptionHandler, then the developer exception page.
  for (const environment of ['Production', 'Staging', 'Development']) {
    it(`reports what ASP.NET Core answers with a 500, in ${environment}`, { skip: web.skip }, async () => {
      const port = await freePort();
      const url = `http://127.0.0.1:${port}`;
      await run(`${web.dotnet} Web/bin/Debug/Web.dll --urls ${url} --environment ${environment}`, { untilPort: port });
      assert.equal((await fetch(`${url}/missing`)).status, 404);
      for (const [path, mark, name, value] of [
        ['share/0', 'share', 'bill', '90'],
        ['later/3', 'later', 'id', '3'],
      ] as const) {
        assert.equal((await fetch(`${url}/${path}`)).status, 500);
        const { state, handledErrors } = await bench.host.move('wait_for_stop');
        assert.deepEqual([state, handledErrors.length], ['running', 1], JSON.stringify(handledErrors));
        const [{ location, locals }] = handledErrors;
        assert.deepEqual([location.line, valuesOf(locals)[name]], [bench.sample.at(mark).line, value]);
      }
    });
  }

  it('runs a single file, as scriptPath and under dotnet run', async () => {
    const scriptPath = join(bench.host.folder, 'app.cs');
    writeFileSync(scriptPath, '#:property PublishAot=false\nint sum = 40 + args.Length;\nConsole.WriteLine(sum);\n');
    const rest = { breakpoints: [{ file: scriptPath, line: 3 }], env: { XDG_DATA_HOME: bench.sample.folder } };
    const launched = await bench.host.move('start_debugging', { scriptPath, ...rest });
    assert.equal(valuesOf(launched.locals).sum, '40');
    const caught = await run('dotnet run app.cs --disable-build-servers -- x', { ...rest, cwd: bench.host.folder });
    assert.equal(valuesOf(caught.locals).sum, '41');
  });
});
