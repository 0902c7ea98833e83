import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { write } from '../../../test/support.ts';
import { env, fixture, host, skip, valuesOf } from './bench.ts';

const sample = fixture('commands');
const run = (command: string, rest = {}) =>
  host.move('start_debugging', { command, cwd: sample.folder, timeout: 150_000, ...rest });
const resume = (rest = {}) => host.move('continue_execution', { timeout: 150_000, ...rest });
const plainly = (...args: string[]) =>
  execFileSync('go', args, { cwd: sample.folder, env: { ...process.env, ...env }, encoding: 'utf8' });
const atDouble = { breakpoints: [sample.at('double')] };

test('go test runs a package whose result is cached', { skip }, async () => {
  const args = ['test', '-run', 'Passes', './left'];
  plainly(...args);
  assert.match(plainly(...args), /\(cached\)/);
  sample.assertAt(await run(`go ${args.join(' ')}`, { breakpoints: [sample.at('left-passes')] }), 'left-passes');
  assert.equal((await resume()).exitCode, 0);
  sample.assertAt(
    await run(`go ${args.join(' ')}`, { stopOnEntry: true }).then(() => host.move('step_over')),
    'left-passes',
  );
});

test('packages that fail together are all reachable, with their messages', { skip }, async () => {
  const before = readdirSync(sample.folder, { recursive: true });
  const first = await run('go test -p 4 -v ./left ./right');
  // Neither moves until both have stopped.
  const isPaused = ({ state }: { state: string }) => state === 'paused';
  while ((await host.call('list_debug_sessions')).sessions.filter(isPaused).length < 2) await setImmediate();
  const stops = [first, await host.move('wait_for_stop')];
  const sides = stops.map(({ location }) => location.function.split('.')[0]);
  assert.deepEqual(new Set(sides), new Set(['left', 'right']));
  for (const [index, { sessionId, lastStop }] of stops.entries()) {
    sample.assertAt(stops[index], `${sides[index]}-fails`);
    assert.equal(lastStop.text, `Test failed: ${sides[index]} got 9`);
    const { result } = await host.call('evaluate_expression', { sessionId, expression: 'got' });
    assert.equal(result, '9');
  }
  assert.equal((await resume({ sessionId: first.sessionId })).sessionId, stops[1].sessionId);
  assert.equal((await resume()).exitCode, 1);
  assert.deepEqual(readdirSync(sample.folder, { recursive: true }), before);
});

test("go run keeps the user's flags and arguments, and lets go of a closed session", { skip }, async () => {
  const stop = await run(`GOFLAGS="-trimpath '-ldflags=-s -X main.version=7'" go run ./app -o 'a b'`, atDouble);
  assert.equal(valuesOf(stop.locals).twice, '6');
  await host.call('close_debug_session', { sessionId: stop.sessionId });
  const end = await host.move('wait_for_stop', { sessionId: stop.parentSessionId });
  assert.deepEqual([end.exitCode, await host.output('stdout')], [1, '7 6 [-o a b] \n']);
  assert.equal(await host.output('stderr'), 'exit status 3\n');
});

test('make builds the binary that it would alone, and its run has every variable', { skip }, async () => {
  const stop = await run('make run', atDouble);
  assert.deepEqual([valuesOf(stop.locals).twice, stop.warning], ['6', undefined]);
  await resume();
  assert.match(await host.output(), /^unset 6 \[from make\] \n.*Error 3\n$/);
  plainly('build', '-o', 'bin/plain', './app');
  assert.ok(readFileSync(sample.path('bin/app')).equals(readFileSync(sample.path('bin/plain'))));

  const earlier = await run('bin/app; echo $?', { stopOnEntry: true });
  assert.match(earlier.warning, /built with optimisation/);
  assert.equal((await resume()).output, 'unset 2 [] \n3\n');
});

test('what is not debugged runs as it is, and the reply says why', { skip }, async () => {
  plainly('build', '-ldflags=-w', '-o', 'bin/bare', './app');
  const end = await run('gofmt -l app; bin/bare; go vet ./nowhere', atDouble);
  assert.deepEqual(end.processes.slice(0, 2), [
    { name: 'gofmt', debugged: false, reason: 'it has none of your code, or was built with -trimpath' },
    { name: 'bare', debugged: false, reason: 'it has no debug information' },
  ]);
  assert.deepEqual([end.exitCode, await host.output('stdout')], [1, 'unset 2 [] \n']);

  const dlv = write(
    host,
    'broken/dlv',
    '#!/bin/sh\n[ "$1" = version ] && echo "Version: 1.26.0" || echo "no luck" >&2',
  );
  execFileSync('chmod', ['+x', dlv]);
  const undebugged = await run('go run ./app', { ...atDouble, env: { DLV_PATH: dlv } });
  assert.match(undebugged.processes[0].reason, /no luck/);
  assert.equal(undebugged.output, 'unset 2 [] \nexit status 3\n');
});

test('a task runner that is written in Go leads to the tests that it starts', { skip }, async () => {
  const runner = `package main
    import ("os"; "os/exec")
    func main() { if exec.Command(os.Args[1], os.Args[2:]...).Run() != nil { os.Exit(9) } }`;
  plainly('build', '-trimpath', '-o', 'bin/runner', write(host, 'runner/main.go', runner));
  sample.assertAt(await run('bin/runner go test ./left'), 'left-fails');
  assert.equal((await resume()).exitCode, 9);
});

test("a debug build adds nothing to the user's build cache", { skip }, async () => {
  const GOCACHE = join(host.folder, 'go-cache');
  mkdirSync(GOCACHE);
  write(sample, 'tiny/main.go', 'package main\nfunc main() { println("tiny") }');
  assert.equal((await run('go run ./tiny', { env: { GOCACHE } })).output, 'tiny\n');
  const entries = readdirSync(GOCACHE, { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    entries.filter((name) => /-[ad]$/.test(name)),
    [],
  );
});

test('a panic that the server or a middleware recovers is reported without a pause', { skip }, async () => {
  const errors = [];
  let reply = await run('go run ./web');
  for (; reply.state === 'running'; reply = await host.move('wait_for_stop'))
    errors.push(...(reply.handledErrors ?? []));
  errors.push(...(reply.handledErrors ?? []));
  assert.deepEqual([reply.exitCode, await host.output('stdout')], [0, '/guarded 500\n/tolerant 200\n']);
  assert.equal(
    errors.reduce((sum, { count = 1 }) => sum + count, 0),
    2,
    JSON.stringify(errors),
  );
  for (const { text, location, locals } of errors) {
    assert.match(text, /^panic: .*integer divide by zero/);
    assert.deepEqual([location.line, valuesOf(locals).people], [sample.at('handler').line, '0']);
  }
});
