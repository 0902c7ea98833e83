import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { byName, lines, startHost, write } from '../support.ts';

// In parts, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'Zx81mQ0aLk39vBn57TyU24ErWc66HsDf09Pj'].join('_');
const TAIL = TOKEN.slice(8, 20);

const PROGRAM = lines(
  'function login(user, password) {',
  '  return password.length;',
  '}',
  'const { KEY: key, PASS: dbPassword } = process.env, tokenCount = 3, apiKey = "", secret = null;',
  'const options = { user: "ann", password: dbPassword }, url = `postgres://ann:${dbPassword}@db/shop`;',
  'const cut = `${"x".repeat(235)} ${key}`, secrets = { first: dbPassword };',
  'debugger;',
  'login("ann", dbPassword);',
  'process.stdout.write(key.slice(0, 6));',
  'debugger;',
  'process.stdout.write(`${key.slice(6)}\\n${"y".repeat(1480)}`);',
  'throw new Error(`refused ${key}`);',
);
const env = { KEY: TOKEN, PASS: 'hunter2' };

test('no secret leaves in a reply, an error, a resource or the log', async (t) => {
  const logFile = write(await startHost(t), 'log', '');
  const host = await startHost(t, { args: ['--log-file', logFile, '-l', 'debug'] });
  const breakpoints = [{ line: 2, logMessage: 'is {password}' }];
  const stop = await host.move('start_debugging', { scriptPath: write(host, 'a.mjs', PROGRAM), env, breakpoints });
  const { cut, ...locals } = byName(stop.locals);
  assert.deepEqual(locals, {
    key: "'<redacted:github-token>'",
    dbPassword: '<redacted:password>',
    tokenCount: '3',
    apiKey: "''",
    secret: 'null',
    options: "{user: 'ann', password: '<redacted:password>'}",
    url: "'postgres://ann:<redacted:password>@db/shop'",
    secrets: "{first: '<redacted:secret>'}",
  });
  assert.match(cut, /x <redacted:/);
  assert.ok(stop.redaction.kinds.includes('github-token'));

  const replies = [
    stop,
    await host.call('get_local_variables', { depth: 3 }),
    await host.call('evaluate_expression', { expression: 'options.password' }),
    await host.call('evaluate_expression', { expression: 'JSON.stringify([options])' }),
    await host.attempt('evaluate_expression', { expression: 'require(key)' }),
    await host.attempt(TOKEN),
    await host.move('trace_calls', { function: 'login', maxCalls: 1, expressions: ['password'] }),
    await host.move('continue_execution'),
    await host.move('continue_execution'),
    await host.move('continue_execution'),
    await host.call('list_debug_sessions'),
    await host.output(),
    await host.client.readResource({ uri: 'debug://sessions/s1/output' }),
    readFileSync(logFile, 'utf8'),
  ];
  for (const reply of replies) assert.doesNotMatch(JSON.stringify(reply), new RegExp(`hunter2|${TAIL}`));
  assert.equal(statSync(logFile).mode & 0o777, 0o600);
});

test('a secret is masked in every shape, and then under every name', async (t) => {
  const host = await startHost(t);
  const program = lines(
    'function login(password) {',
    '  const copy = password;',
    '  return copy;',
    '}',
    'function main() {',
    '  const first = process.env.DB_PASS, second = process.argv[3], third = process.argv[4].slice(10);',
    '  const env = { PGPASSWORD: "fakeFAKE04", SECRET_KEY_BASE: "fakeFAKE05" }, api_keys = ["fakeFAKE06"];',
    '  const headers = [["X-Api-Key", "fakeFAKE07"]], cookie = { Cookie: "sessionid=fakeFAKE08" };',
    '  const argv = ["mysql", "--password", "fakeFAKE09"], dsn = "root:fakeFAKE10@tcp(db:3306)/app";',
    '  const early = atob("ZmFrZUZBS0UxMQ=="), password_confirmation = early;',
    '  const query = new URLSearchParams({ password: "fakeFAKE12" });',
    '  console.log("token: fakeFAKE13", first, early);',
    '  debugger;',
    '  login(atob("ZmFrZUZBS0UxNA=="));',
    '}',
    'main();',
  );
  const stop = await host.move('start_debugging', {
    scriptPath: write(host, 'a.cjs', program),
    env: { DB_PASS: 'fakeFAKE01' },
    args: ['--password', 'fakeFAKE02', '--api-key=fakeFAKE03'],
  });
  assert.equal(byName(stop.locals).early, "'<redacted:password>'");
  assert.equal(byName(stop.locals).argv, "['mysql', '--password', '<redacted:password>']");
  assert.equal(stop.output, 'token: <redacted:token> <redacted:password> <redacted:password>\n');
  const replies = [
    stop,
    await host.call('get_local_variables', { depth: 4 }),
    await host.call('get_source_context', { linesContext: 20 }),
    await host.move('trace_calls', { function: 'login' }),
  ];
  assert.equal(replies[3].calls[0].returnValue, "'<redacted:password>'");
  for (const reply of replies) assert.doesNotMatch(JSON.stringify(reply), /FAKE/);
});

test("a lexer's tokens, a small number, prose and source lines are shown", async (t) => {
  const host = await startHost(t);
  const program = lines(
    'const next_token = { kind: "OP", text: "+" }, secret = 42, title = "Basic Programming101";',
    'console.log("Invalid password: too short");',
    'const token = "PLUS";',
    'debugger;',
  );
  const stop = await host.move('start_debugging', { scriptPath: write(host, 'a.mjs', program) });
  const text = await host.call('evaluate_expression', { expression: 'next_token.text' });
  assert.deepEqual([byName(stop.locals).token, text.result], ["'PLUS'", "'+'"]);
  const replies = [stop, await host.call('get_local_variables', { depth: 2 }), await host.call('get_source_context')];
  for (const reply of replies) assert.doesNotMatch(JSON.stringify(reply), /redact/);
});

test('redaction is turned off by the user, and not by a project that they do not trust', async (t) => {
  const read = async (host) => {
    write(host, 'debugmcp.config.json', '{"redact": false}');
    const stop = await host.move('start_debugging', { scriptPath: write(host, 'a.mjs', PROGRAM), env });
    return byName(stop.locals).dbPassword;
  };
  const off = await startHost(t, { env: { DEBUG_MCP_NO_REDACT: '1' } });
  assert.equal(await read(off), "'hunter2'");
  const wary = await startHost(t, { cwd: off.folder });
  assert.equal(await read(wary), '<redacted:password>');
  assert.match((await wary.call('list_supported_languages')).warning, /`redact` in /);
});

test('with explicit access, only values that are asked for are shown', async (t) => {
  const host = await startHost(t, { env: { DEBUG_MCP_VARIABLE_ACCESS: 'explicit' } });
  const program = lines('func f n', 'let m = n', 'return m', 'end', 'let x = 4711', 'call f x', 'call f x', 'pass');
  const stop = await host.move('start_debugging', {
    scriptPath: write(host, 'a.mock', program),
    breakpoints: [{ line: 2, hitCondition: '1' }],
  });
  assert.deepEqual(stop.locals, [{ name: 'n', type: 'number' }]);
  assert.match(await host.refuse('get_local_variables', {}, 'invalid_argument'), /Give `names`/);
  const asked = await host.call('get_local_variables', { names: ['n', 'q'] });
  assert.deepEqual([byName(asked.variables), asked.notFound], [{ n: '4711' }, ['q']]);
  assert.equal((await host.move('step_out')).returnValue, undefined);
  const { calls } = await host.move('trace_calls', { function: 'f', expressions: ['n + 1'] });
  assert.deepEqual(calls[0].values, { 'n + 1': '4712' });
  assert.doesNotMatch(JSON.stringify(calls), /4711/);
});
