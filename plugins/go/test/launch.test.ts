import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { write } from '../../../test/support.ts';
import { buildBinary } from './binaries.ts';
import { env, evaluate, fixture, host, skip, start, valuesOf } from './bench.ts';

const shop = fixture('shop');
const main = { scriptPath: shop.path('cmd/shop/main.go') };
const tests = { scriptPath: shop.path('cart/cart_test.go') };

function folderWith(name: string, files: Record<string, string>): string {
  const folder = join(host.folder, name);
  mkdirSync(folder);
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text, { mode: 0o755 });
  return folder;
}

test('a file, a folder and a binary launch from anywhere, and the tree stays as it was', { skip }, async () => {
  const before = readdirSync(shop.folder, { recursive: true });
  for (const scriptPath of [
    main.scriptPath,
    shop.path('cmd/shop'),
    await buildBinary(shop.path('cmd/shop'), host.folder, env),
  ]) {
    shop.assertAt(await start(shop, ['tax'], { scriptPath, cwd: '/' }), 'tax');
    const end = await host.move('continue_execution');
    assert.deepEqual([end.exitCode, end.output], [0, 'total 120\n']);
  }
  assert.deepEqual(readdirSync(shop.folder, { recursive: true }), before);
});

test('one of several programs in a folder with no module gets its helpers and its arguments', { skip }, async () => {
  const program = (name: string) => `package main\nimport "os"\nfunc main() { println("${name}", help(), os.Args[1]) }`;
  const folder = folderWith('scripts', {
    'a.go': program('a'),
    'b.go': program('b'),
    'help.go': 'package main\nfunc help() int { return 1 }',
  });
  const { output } = await host.move('start_debugging', { scriptPath: join(folder, 'b.go'), args: ['--$x "y"'] });
  assert.equal(output, 'b 1 --$x "y"\n');
});

test('what cannot be built or run is refused in the words of the tool', { skip }, async () => {
  const folder = folderWith('broken', {
    'main.go': 'package main\nimport "fmt"\nfunc main() { fmt.Print(missing) }',
    script: 'not a program\n',
  });
  const refusal = (scriptPath: string) =>
    host.refuse('start_debugging', { scriptPath, language: 'go' }, 'launch_failed');
  assert.match(await refusal(folder), /broken:\n#.*\n\.\/main\.go:3:25: undefined: missing\nFix/);
  assert.match(await refusal(shop.path('tax')), /is not a program/);
  assert.match(await refusal(join(folder, 'script')), /could not launch process/);
});

test('a Delve that is too old is named', { skip }, async () => {
  const dlv = join(folderWith('old', { dlv: '#!/bin/sh\necho "Version: 1.8.3"' }), 'dlv');
  const error = await host.refuse('start_debugging', { ...main, adapterLaunchConfig: { dlv } }, 'missing_toolchain');
  assert.match(error, /Delve 1\.22 or later .*old\/dlv \(1\.8\.3, which is too old\).*go install/);
});

test("Delve's refusal of the program's Go comes with the command for one that fits", { skip }, async () => {
  const refusal = 'Version of Delve is too old for Go version go1.26.1 (maximum supported version 1.24)';
  const script = `#!/bin/sh\n[ $1 = version ] && echo "Version: 1.24.2" && exit\necho "${refusal}" >&2\nexit 1`;
  const dlv = join(folderWith('unfit', { dlv: script }), 'dlv');
  const error = await host.refuse('start_debugging', { ...main, adapterLaunchConfig: { dlv } }, 'missing_toolchain');
  assert.match(error, /too old for Go 1\.26.*dlv@v1\.26`/);
});

test('a function is found by a short name, or its candidates are listed', { skip }, async () => {
  shop.assertAt(await start(shop, ['comment'], main), 'net');
  const set = (name: string) => host.call('set_breakpoint', { function: name });
  assert.match(JSON.stringify(await set('Total')), /cart\.\(\*Cart\)\.Total, example\.com\/shop\/tax\.Total/);
  assert.match(JSON.stringify(await set('gopark')), /"verified":false.*runtime\.gopark/);
  for (const name of ['Cart.Total', 'Sum', 'label', 'main.label', 'tax.Total']) {
    assert.equal((await set(name)).verified, true, name);
  }
  const visited = [];
  for (let stop; (stop = await host.move('continue_execution')).state === 'paused';) {
    visited.push(`${stop.location.function.replace(/\[.*/, '')} ${stop.lastStop.breakpointIds}`);
  }
  assert.deepEqual(visited, ['cart.(*Cart).Total b4', 'cart.Sum b5', 'main.label b6,b7', 'tax.Total b8']);
});

test('a bare name is found in a package whose code begins with that of another', { skip }, async () => {
  const folder = folderWith('bare', {
    'go.mod': 'module example.com/bare\ngo 1.22\n',
    'main.go': 'package main\nimport "example.com/bare/calc"\nfunc main() { println(calc.Run(2)) }',
  });
  const calc = [
    'package calc',
    'import "regexp"',
    'var digits = regexp.MustCompile(`1`)',
    'func double(n int) int { return n * 2 }',
    'func Run(n int) int { return double(n) + len(digits.FindString("")) }',
  ];
  write({ folder }, 'calc/calc.go', calc.join('\n'));
  const stop = await host.move('start_debugging', { scriptPath: folder, breakpoints: [{ function: 'double' }] });
  assert.equal(stop.location.function, 'calc.double');
});

test('a passing test that fails a testing.T of its own does not stop', { skip }, async () => {
  const folder = folderWith('mock', {
    'go.mod': 'module mock\ngo 1.22\n',
    'a_test.go': 'package mock\nimport "testing"\nfunc TestA(t *testing.T) { new(testing.T).Fail() }',
  });
  assert.equal((await host.move('start_debugging', { scriptPath: join(folder, 'a_test.go') })).exitCode, 0);
});

test('a subtest runs by its exact name', { skip }, async () => {
  shop.assertAt(await start(shop, ['case'], { ...tests, test: 'TestTotal/1+1 (small)' }), 'case');
  assert.equal(await evaluate('prices'), '[1, 1]');
  const end = await host.move('continue_execution');
  assert.deepEqual([end.exitCode, end.warning], [0, undefined]);
});

test('a failed assertion and a panic each pause once, in their test', { skip }, async () => {
  const wrong = await start(shop, [], { ...tests, test: '*' });
  shop.assertAt(wrong, 'wrong');
  assert.equal(wrong.lastStop.text, 'Test failed: got 4, want 5');
  assert.equal(valuesOf(wrong.locals).got, '4');
  const panic = await host.move('continue_execution');
  shop.assertAt(panic, 'panics');
  assert.match(panic.lastStop.text, /^panic: runtime error: .*nil pointer dereference/);
  assert.equal((await host.move('continue_execution')).exitCode, 2);
});

test('a name that matches no test lists near ones', { skip }, async () => {
  const error = await host.refuse('start_debugging', { ...tests, test: 'TestTotl' }, 'invalid_argument');
  assert.match(error, /nearest are: "TestTotal",/);
  const subtest = await host.refuse(
    'start_debugging',
    { ...tests, test: 'TestTotal/1+1', timeout: 60_000 },
    'invalid_argument',
  );
  assert.match(subtest, /nearest are: "TestTotal\/1\+1_\(small\)"/);
});

test('an entry of launch.json runs, with its build flags', { skip }, async () => {
  const folder = folderWith('tagged', {
    'go.mod': 'module tagged\ngo 1.22\n',
    'main.go': '//go:build extra\npackage main\nfunc main() { println("tagged") }',
  });
  const entry = {
    type: 'go',
    name: 'Run',
    request: 'launch',
    mode: 'auto',
    program: '${workspaceFolder}',
    buildFlags: '-tags extra',
  };
  write({ folder }, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
  const end = await host.move('start_debugging', { configuration: 'Run', cwd: folder });
  assert.deepEqual([end.output, end.warning], ['tagged\n', undefined]);
});
