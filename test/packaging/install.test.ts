import assert from 'node:assert/strict';
import { cpSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { pathToFileURL } from 'node:url';
import type { TestHost } from 'debugmcp-plugin-api/testing';
import { newest } from '../../plugins/python/test/toolchains.ts';
import { assertDebugs, User } from '../ecosystem/stubs.ts';
import { byName, startHost } from '../support.ts';
import { copyOfSources, pack, packageIn, PLUGIN_FOLDERS, ROOT, run, scratch, write } from './workshop.ts';

const python = await newest();
const fromTarball = new User(['node_modules/.bin/debugmcp']);
// Offline, and with an empty cache: it can have nothing but the tarball.
const sealed = ['--offline', '--cache', scratch()];
await run(['npm', 'install', '--prefix', '.', ...sealed, (await pack([ROOT])).debugmcp], fromTarball.how);

async function assertWorks(t: TestContext, user: User): Promise<void> {
  const modules = user.projectModules;
  assert.deepEqual(readdirSync(modules).sort(), ['.bin', '.package-lock.json', 'debugmcp']);
  const { scripts } = packageIn(join(modules, 'debugmcp'));
  assert.deepEqual(
    Object.keys(scripts).filter((name) => name.endsWith('install')),
    [],
  );
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  const bytes = files.reduce((sum, file) => sum + lstatSync(join(modules, file)).size, 0);
  t.diagnostic(`${bytes} bytes installed`);
  assert.ok(bytes < 6_000_000, `${bytes} bytes are installed`);

  const plugins = PLUGIN_FOLDERS.map(packageIn).filter(({ debugmcp }) => debugmcp);
  assert.deepEqual(
    (await user.rows()).map(({ name, version, origin, state }) => [name, version, origin, state]),
    plugins.map(({ name, version }) => [name, version, 'built-in', 'active']),
  );
  await assertDebugs(await startHost(t, { command: user.command, ...user.how }), 'mock');
}

test('the tarball gives a small, working debugmcp in an empty folder', (t) => assertWorks(t, fromTarball));

test('so does a git URL, with one build', async (t) => {
  const cwd = copyOfSources();
  const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '--message=Sources']]) await run([...git, ...args], { cwd });
  const user = new User(fromTarball.command, { npm_config_prefer_offline: 'true', npm_config_audit: 'false' });
  // Each build runs the compiler once on the contract.
  const log = write(join(scratch(), 'builds'), '');
  const counter = write(
    `${log}.cjs`,
    `if (process.argv.at(-1) === 'plugin-api') require('fs').appendFileSync(${JSON.stringify(log)}, 'built');`,
  );
  const env = { ...user.how.env, NODE_OPTIONS: `--require ${JSON.stringify(counter)}` };
  await run(['npm', 'install', '--prefix', '.', `git+${pathToFileURL(cwd).href}`], { ...user.how, env });
  assert.equal(readFileSync(log, 'utf8'), 'built');
  await assertWorks(t, user);
});

interface Case {
  language: string;
  scriptPath: string;
  breakpoint: { file: string; statement: string };
  function: string;
  /** Some of the locals at the breakpoint. */
  locals: Record<string, RegExp>;
  /** What the line assigns, and its value. */
  assigns: [string, string];
  expression: [string, string];
  output: string;
}

function assertHas(variables: Record<string, string>[], { locals }: Case): void {
  for (const [name, value] of Object.entries(locals)) assert.match(byName(variables)[name] ?? 'absent', value);
}

async function inOneCall(host: TestHost, given: Case): Promise<void> {
  const stop = await host.move('start_debugging', { scriptPath: given.scriptPath, breakpoints: [given.breakpoint] });
  assert.deepEqual([stop.location?.file, stop.location?.function], [given.breakpoint.file, given.function]);
  assertHas(stop.locals, given);
  assert.ok(JSON.stringify(stop).length < 2000, JSON.stringify(stop));
  await host.call('close_debug_session');
}

async function theLongWay(host: TestHost, given: Case): Promise<void> {
  const { sessionId } = await host.call('create_debug_session', { language: given.language });
  const call = (tool: string, args = {}) => host.call(tool, { sessionId, ...args });
  const patient = { timeout: 60_000 };
  const { line } = await call('set_breakpoint', given.breakpoint);
  assert.equal((await call('start_debugging', { scriptPath: given.scriptPath, ...patient })).state, 'paused');
  const [top, caller] = (await call('get_stack_trace')).stackFrames;
  assert.deepEqual([top.file, top.line, caller.file], [given.breakpoint.file, line, given.scriptPath]);
  const [scope] = (await call('get_scopes', { frameId: top.id })).scopes;
  assertHas((await call('get_variables', { scope: scope.variablesReference })).variables, given);
  const evaluate = async (expression: string) => (await call('evaluate_expression', { expression })).result;
  assert.equal(await evaluate(given.expression[0]), given.expression[1]);
  assert.ok((await call('step_over', patient)).location.line > line);
  assert.equal(await evaluate(given.assigns[0]), given.assigns[1]);
  await call('continue_execution', { timeout: 0 });
  assert.equal((await call('wait_for_stop', patient)).exitCode, 0);
  const { entries } = await call('get_output');
  assert.equal(entries.map(({ output }: { output: string }) => output).join(''), given.output);
  await call('close_debug_session');
}

async function debugBothWays(t: TestContext, given: Case, env = {}): Promise<void> {
  const host = await startHost(t, { command: [join(fromTarball.projectModules, '.bin/debugmcp')], env });
  await inOneCall(host, given);
  await theLongWay(host, given);
}

test("the installed tarball stops inside Python's standard library", { skip: python.skip }, async (t) => {
  const cwd = scratch();
  const where = 'import colorsys, os; print(os.path.realpath(colorsys.__file__), end="")';
  const given: Case = {
    language: 'python',
    scriptPath: write(join(cwd, 'main.py'), 'import colorsys\nprint(colorsys.rgb_to_hls(0.25, 0.5, 1.0)[1])\n'),
    breakpoint: { file: await run([python.bin('python3'), '-c', where], { cwd }), statement: 'sumc = (maxc+minc)' },
    function: 'rgb_to_hls',
    locals: { g: /^0\.5$/, maxc: /^1\.0$/, minc: /^0\.25$/ },
    expression: ['maxc - minc', '0.75'],
    assigns: ['sumc', '1.25'],
    output: '0.625\n',
  };
  await debugBothWays(t, given, python.env);
});

test('the installed tarball stops inside an npm package', async (t) => {
  const cwd = scratch();
  cpSync(join(ROOT, 'node_modules/semver'), join(cwd, 'node_modules/semver'), { recursive: true });
  await debugBothWays(t, {
    language: 'javascript',
    scriptPath: write(join(cwd, 'main.cjs'), "console.log(require('semver').diff('1.2.3', '1.5.0'));\n"),
    breakpoint: {
      file: join(cwd, 'node_modules/semver/functions/diff.js'),
      statement: 'const comparison = v1.compare(v2)',
    },
    function: 'diff',
    locals: { version1: /^.1\.2\.3.$/, version2: /^.1\.5\.0.$/ },
    expression: ['v2.minor - v1.minor', '3'],
    assigns: ['comparison', '-1'],
    output: 'minor\n',
  });
});
