import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { write } from '../packaging/workshop.ts';
import { byName, startHost } from '../support.ts';
import { assertDebugs, stub, User } from './stubs.ts';

const launching = (body: string) =>
  `export default { ...mock, async launch(...args) { const plan = await mock.launch(...args); ${body} } };`;
const onRequest = (command: string, body: string) =>
  launching(`const request = (command, args) => { if (command === '${command}') { ${body} } return plan.dap.request(command, args); };
    return { ...plan, dap: { ...plan.dap, request } };`);

/** By language: the plugin's code, and what its error says after its name. */
const FAIL_TO_START: Record<string, [string, RegExp]> = {
  throws: ['throw new Error("bad import");', /failed in its import: bad import/],
  unparsable: ['export default {{', /failed in its import/],
  hookless: ['export default { resolveToolchain: mock.resolveToolchain };', /lacks the hook launch/],
  exportless: ['', /lacks the hook resolveToolchain and launch/],
  toolless: ['export default { ...mock, resolveToolchain() {} };', /resolveToolchain: it must return an object/],
  planless: [launching(''), /plan is malformed: the top level must be of type object/],
  malformed: [
    launching('return { ...plan, exceptionFilters: { uncaught: 1 } };'),
    /`exceptionFilters\.all` is required/,
  ],
  rejects: [
    launching('Promise.reject(new Error("stray")); await new Promise(() => {});'),
    /left an error uncaught: stray/,
  ],
  timer: [launching('await new Promise(() => setTimeout(() => { throw new Error("late"); }));'), /uncaught: late/],
};
const NEVER_ANSWER: Record<string, [string, RegExp]> = {
  stuck: ['await new Promise(() => {});', /its import: it gave no answer in 1500 ms/],
  silent: [launching('await new Promise(() => {});'), /launch: it gave no answer in 1500 ms/],
};

const user = new User();
const plugin = (language: string, code: string) => stub(user.userModules, `debugmcp-plugin-${language}`, { code });
for (const [language, [code]] of Object.entries(FAIL_TO_START)) plugin(language, code);
const scriptPath = write(join(user.project, 'main.mock'), 'let x = 1\nlet x = 2\nprint x\n');
const breakpoints = [{ file: scriptPath, line: 2 }];

const host = await TestHost.start(user.how);
after(() => host.close());
const createSession = async (language: string, on = host) => ({
  sessionId: (await on.call('create_debug_session', { language })).sessionId as string,
});
const bystander = await createSession('mock');
await host.move('start_debugging', { ...bystander, scriptPath, breakpoints });

async function assertOthersWork(): Promise<void> {
  assert.deepEqual(byName((await host.call('get_local_variables', bystander)).variables), { x: '1' });
  await assertDebugs(host, 'mock');
  assert.deepEqual(host.protocolErrors, []);
}

async function assertFails(on: TestHost, language: string, expected: RegExp): Promise<void> {
  const session = await createSession(language, on);
  const error = await on.refuse('start_debugging', { ...session, scriptPath, timeout: 60_000 }, 'plugin_error');
  assert.ok(error.includes(`Plugin debugmcp-plugin-${language}@1.0.0 `), error);
  assert.match(error, expected);
  await on.call('close_debug_session', session);
}

for (const [language, [, expected]] of Object.entries(FAIL_TO_START)) {
  test(`the plugin "${language}" is named in its error, and other languages go on`, async () => {
    await assertFails(host, language, expected);
    await assertOthersWork();
  });
}

test('a plugin that never answers runs out of time', async (t) => {
  const other = new User();
  const plugins = Object.entries(NEVER_ANSWER).map(([language, [code]]) =>
    stub(other.folder, `debugmcp-plugin-${language}`, { code }),
  );
  const hasty = await startHost(t, { config: { plugins: [...plugins, 'mock'], hookTimeout: 1500 } });
  await Promise.all(
    Object.entries(NEVER_ANSWER).map(([language, [, expected]]) => assertFails(hasty, language, expected)),
  );
  await assertDebugs(hasty, 'mock');
});

test('a stray rejection in the middle of a session ends that session alone', async () => {
  plugin('midway', onRequest('next', 'Promise.reject(new Error("stray")); return new Promise(() => {});'));
  const session = await createSession('midway');
  await host.move('start_debugging', { ...session, scriptPath, breakpoints });
  await host.attempt('step_over', session);
  const reply = JSON.stringify(await host.attempt('wait_for_stop', session));
  assert.match(reply, /Plugin debugmcp-plugin-midway@1\.0\.0 left an error uncaught: stray/);
  await assertOthersWork();
});

test('what a plugin prints to stdout goes to stderr, and a warning names it', async () => {
  plugin('chatty', `console.log('at import'); ${launching('process.stdout.write("at launch\\n"); return plan;')}`);
  const session = await createSession('chatty');
  const stop = await host.move('start_debugging', { ...session, scriptPath, breakpoints });
  assert.deepEqual(byName(stop.locals), { x: '1' });
  assert.match(JSON.stringify(stop), /Plugin debugmcp-plugin-chatty@1\.0\.0 printed to stdout/);
  await assertOthersWork();
  assert.match(host.stderr, /at import\nat launch\n/);
});

test('a package with a broken manifest or package.json is listed with the reason', async () => {
  const other = new User();
  stub(other.userModules, 'debugmcp-plugin-odd', { manifest: { extensions: 'odd' } });
  write(join(other.userModules, 'debugmcp-plugin-torn/package.json'), '{"name":');
  assert.match(await other.reasonOf('debugmcp-plugin-odd'), /`extensions` must be of type array/);
  assert.match(await other.reasonOf('debugmcp-plugin-torn'), /package\.json cannot be read/);
  assert.deepEqual(await other.claims('mock'), ['debugmcp-plugin-mock, built-in, active']);
});

test('a fault of the machine or of the call is not blamed on the plugin', async (t) => {
  const other = new User();
  const needs = {
    temp: ['await context.tempDir();', /No temporary folder can be made.*TMPDIR/],
    folder: ["await context.run(process.execPath, [], { cwd: '/no/such/folder' });", /no folder \/no\/such\/folder/],
    room: ["await context.run(process.execPath, ['x'.repeat(3e6)]);", /arguments or environment are too long/],
  } as const;
  for (const [language, [step]] of Object.entries(needs)) {
    const code = `export default { ...mock, async launch(request, toolchain, context) { ${step} } };`;
    stub(other.userModules, `debugmcp-plugin-${language}`, { code });
  }
  const unlucky = await startHost(t, {
    ...other.how,
    env: { ...other.how.env, TMPDIR: join(other.project, 'absent') },
  });
  for (const [language, [, expected]] of Object.entries(needs)) {
    const error = await unlucky.refuse('start_debugging', { language, scriptPath, timeout: 60_000 }, 'launch_failed');
    assert.match(error, expected);
    assert.doesNotMatch(error, /plugin|author/i);
  }
});
