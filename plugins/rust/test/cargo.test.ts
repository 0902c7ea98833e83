import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { write } from '../../../test/support.ts';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

// Building is the same for both engines.
onEachEngine((await engines(await rust())).slice(0, 1), where, (suite) => {
  const outputOf = async (path: string, rest = {}) => (await suite.start(`workspace/${path}`, [], rest)).output;
  const refusal = (path: string, rest = {}, code: 'invalid_argument' | 'launch_failed' = 'invalid_argument') =>
    suite.host.refuse('start_debugging', { scriptPath: suite.sample.path(path), ...rest }, code);

  it('runs the program that a file, a manifest, a folder or an option means', async () => {
    suite.sample.assertAt(await suite.start('workspace/shop/src/prices.rs', ['total']), 'total');
    assert.equal(await outputOf('Cargo.toml'), 'app 3 false\n');
    assert.equal(await outputOf('app/src/bin/tool.rs'), 'tool\n');
    assert.equal(await outputOf('app', { adapterLaunchConfig: { bin: 'tool' } }), 'tool\n');
    assert.equal(await outputOf('Cargo.toml', { adapterLaunchConfig: { example: 'demo' } }), 'demo\n');
    assert.equal(await outputOf('app/src/main.rs', { adapterLaunchConfig: { features: ['loud'] } }), 'app 3 true\n');
  });

  it('lists the programs when the one that is asked for is not there', async () => {
    assert.match(
      await refusal('workspace', { adapterLaunchConfig: { bin: 'tol' } }),
      /no bin named tol.*\(app, tool\).*\(demo\)/,
    );
    assert.match(await refusal('workspace/shop/tests/outside.rs'), /belongs to no program.*`test`/);
  });

  it('compiles a stray file in a project on its own', async () => {
    writeFileSync(suite.sample.path('workspace/app/my-scratch.rs'), 'fn main() { println!("stray"); }');
    assert.equal(await outputOf('app/my-scratch.rs'), 'stray\n');
  });

  it('gives a compile error in the compiler’s words', async () => {
    for (const path of ['broken.rs', 'workspace/app/examples/broken.rs']) {
      writeFileSync(suite.sample.path(path), 'fn main() {\n    nosuchname();\n}\n');
      assert.match(await refusal(path, {}, 'launch_failed'), /error\[E0425\].*nosuchname[^]*broken\.rs:2:5/);
    }
  });

  it('runs one test by its name, the file’s own before any other', async () => {
    const inModule = await outputOf('shop/src/prices.rs', { test: 'sums' });
    assert.match(inModule, /running 1 test\n.*the module's sums in true/);
    assert.match(await outputOf('shop/src/lib.rs', { test: 'sums' }), /running 1 test\n.*the root's sums/);
    assert.match(await outputOf('shop/Cargo.toml', { test: 'from_outside' }), /outside 3/);
    assert.match(
      await refusal('workspace/shop/src/prices.rs', { test: 'sums_wrong' }),
      /nearest are: "prices::tests::sums_wrongly"/,
    );
  });

  it('runs a module’s tests by its name', async () => {
    const stop = await suite.start('workspace/shop/Cargo.toml', [], { test: 'prices' });
    suite.sample.assertAt(stop, 'failing');
    assert.match(await suite.host.output('stdout'), /running 2 tests/);
  });

  it('stops at the failed assertion of cargo test, with its message, and keeps cargo’s status', async () => {
    const stop = await suite.command('cd workspace && cargo test -p shop');
    suite.sample.assertAt(stop, 'failing');
    assert.equal(valuesOf(stop.locals).sum, '4');
    assert.match(stop.lastStop.text, /^panic: assertion `left == right` failed\n +left: 4\n right: 5$/);
    assert.doesNotMatch(stop.output ?? '', /Compiling|Finished|Running|running \d/);
    assert.ok(stop.routineLines >= 3);
    assert.equal((await suite.host.move('continue_execution')).exitCode, 101);
  });

  it('debugs the program of cargo run, and not its build script', async () => {
    writeFileSync(suite.sample.path('workspace/app/build.rs'), 'fn main() {}');
    const stop = await suite.command('cd workspace && cargo run -q', ['total']);
    suite.sample.assertAt(stop, 'total');
    assert.equal(stop.sessionId, `${stop.parentSessionId}.1`);
    assert.equal((await suite.host.move('continue_execution')).output, 'app 3 false\n');
  });

  it('leaves a binary of C, whose plugin is not there, undebugged', async () => {
    writeFileSync(suite.sample.path('crash.c'), 'int main(void) { return *(volatile int *)0; }');
    const end = await suite.command('cc -g crash.c -o crash && ./crash; echo "status $?"');
    assert.match(end.output, /^status 139$/m);
  });

  it('runs all of a file’s tests, and pauses in one that fails', async () => {
    const stop = await suite.start('workspace/shop/src/prices.rs', [], { test: '*' });
    suite.sample.assertAt(stop, 'failing');
    assert.match(stop.lastStop.text, /left: 4\n right: 5/);
    assert.equal(valuesOf(stop.locals).sum, '4');
    const end = await suite.host.move('continue_execution');
    assert.equal(end.exitCode, 101);
    assert.match(end.output, /1 passed; 1 failed/);
  });

  it('launches an lldb entry of launch.json', async () => {
    const { sample, host } = suite;
    const entry = {
      name: 'tool',
      type: 'lldb',
      request: 'launch',
      program: '${workspaceFolder}/workspace/target/debug/tool',
    };
    suite.run('cargo', 'build', '--manifest-path=workspace/Cargo.toml', '--bin=tool');
    write(sample, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
    assert.equal((await host.move('start_debugging', { configuration: 'tool', cwd: sample.folder })).output, 'tool\n');
  });

  it("builds the target of CodeLLDB's cargo block", async () => {
    const { sample, host } = suite;
    const args = ['build', '--bin', 'app', '--features', 'loud', '--manifest-path=workspace/Cargo.toml'];
    const entry = { name: 'app', type: 'lldb', request: 'launch', cargo: { args, filter: { kind: 'bin' } } };
    write(sample, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
    const { output } = await host.move('start_debugging', { configuration: 'app', cwd: sample.folder });
    assert.equal(output, 'app 3 true\n');
  });

  it('takes a Rust binary from the C++ plugin, and says that it has no debug information', async () => {
    suite.run('rustc', 'panics.rs', '-o', 'bare');
    const plugins = ['../../cpp', '..'].map((folder) => fileURLToPath(new URL(folder, import.meta.url)));
    const host = await TestHost.start({ config: { plugins }, env: suite.setting.env });
    try {
      const stop = await host.move('start_debugging', { scriptPath: suite.sample.path('bare'), args: ['lines'] });
      assert.match(stop.lastStop.text, /^panic: assertion/);
      assert.match(stop.warning, /no debug information.*cargo build/);
    } finally {
      await host.close();
    }
  });
});
