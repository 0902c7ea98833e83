import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { assertGone, descendantsOf } from 'debugmcp-plugin-api/testing';
import { SERVER, write } from '../support.ts';
import { INITIALIZE, listen } from './support.ts';

const launch = (site) => ({ scriptPath: write(site, 'a.cjs', 'debugger;\n'), timeout: 60_000 });

test('each client has its own sessions, which end when it has gone', async (t) => {
  const site = await listen(t, ['http'], { MCP_HTTP_STREAM_LOST_SESSION_MS: '200' });
  const [one, other] = [await site.connect(), await site.connect()];
  const { sessionId } = await one.call('start_debugging', launch(site));
  assert.equal((await other.call('list_debug_sessions')).count, 0);
  assert.equal((await other.call('step_over', { sessionId })).code, 'session_not_found');

  const started = descendantsOf(site.server.pid);
  assert.equal(started.length, 1);
  await one.client.close();
  await assertGone(started);
  assert.equal((await other.call('list_debug_sessions')).success, true);
});

test('each client has its own recordings', async (t) => {
  const site = await listen(t);
  const [one, other] = [await site.connect(), await site.connect()];
  const { recordingId } = await one.call('record_run', { command: 'true' });
  const ask = async ({ call }) => (await call('query_recording', { recordingId, contains: 'x' })).code;
  assert.deepEqual([await ask(one), await ask(other)], [undefined, 'invalid_reference']);
});

test("one client cannot test a guess against another's secrets", async (t) => {
  const site = await listen(t);
  const [one, other] = [await site.connect(), await site.connect()];
  await one.call('start_debugging', { ...launch(site), env: { DB_PASSWORD: 'hunter2' } });
  await other.call('start_debugging', launch(site));
  const guess = async ({ call }) => (await call('evaluate_expression', { expression: '"hunter" + 2' })).result;
  assert.deepEqual([await guess(one), await guess(other)], ["'<redacted:password>'", "'hunter2'"]);
});

test('a foreign Host or Origin gets 403, and no token 401', async (t) => {
  const site = await listen(t, ['http', '--allowed-host', 'Debug.Example'], { DEBUG_MCP_HTTP_TOKEN: 'sesame' });
  const authorization = 'Bearer sesame';
  const foreign = [
    { host: 'evil.example' },
    { host: '127.0.0.1.evil.example' },
    { host: 'evil.example@localhost' },
    { origin: 'http://evil.example' },
    { origin: 'null' },
  ];
  for (const headers of foreign) {
    const { status, content } = await site.send(INITIALIZE, { authorization, ...headers });
    assert.equal(status, 403, JSON.stringify(headers));
    assert.match(content, /--allowed-host/);
  }
  for (const headers of [
    {},
    { authorization: 'Bearer sesam' },
    { host: 'debug.example:80', origin: 'https://debug.example' },
  ]) {
    assert.equal((await site.send(INITIALIZE, headers)).status, 401);
  }
  const { call } = await site.connect({ authorization });
  await call('start_debugging', launch(site));
  assert.equal(
    (await call('evaluate_expression', { expression: 'typeof process.env.DEBUG_MCP_HTTP_TOKEN === "string"' })).result,
    'false',
  );
});

test('DELETE ends a client at once, and one that never opens a stream is ended when idle', async (t) => {
  const site = await listen(t, ['http'], { MCP_HTTP_STALE_SESSION_MS: '2000' });
  const { call, transport } = await site.connect();
  await call('start_debugging', launch(site));
  await transport.terminateSession();
  assert.deepEqual(descendantsOf(site.server.pid), []);

  const headers = { 'mcp-session-id': (await site.send(INITIALIZE)).headers['mcp-session-id'] };
  const request = {
    jsonrpc: '2.0',
    id: 2,
    method: 'tools/call',
    params: { name: 'start_debugging', arguments: launch(site) },
  };
  assert.match((await site.send(request, headers)).content, /paused/);
  await assertGone(descendantsOf(site.server.pid));
  assert.equal((await site.send(request, headers)).status, 404);
});

test('off loopback a token is made, and health shows sessions only to its bearer', async (t) => {
  const site = await listen(t, ['http', '--bind', '0.0.0.0']);
  const authorization = `Bearer ${/Bearer token: (\S+)/.exec(site.server.output)[1]}`;
  assert.equal((await site.send(INITIALIZE)).status, 401);
  const { call, transport } = await site.connect({ authorization });
  await call('create_debug_session', { language: 'mock' });
  const health = async (headers) => JSON.parse((await site.send(undefined, headers, { path: '/health' })).content);
  const alive = { status: 'ok', listening: { address: '0.0.0.0', port: Number(site.url.port) } };
  assert.deepEqual(await health({}), alive);
  assert.deepEqual(await health({ authorization, host: 'evil.example' }), alive);
  const full = await health({ authorization });
  assert.deepEqual(full.clients, [{ sessions: [{ language: 'mock', state: 'created' }] }]);
  assert.ok(!JSON.stringify(full).includes(transport.sessionId));
});

test('a large or broken body, and a client too many, are refused', async (t) => {
  const site = await listen(t);
  assert.equal((await site.send('{}', { 'content-length': String(5 * 2 ** 20) })).status, 413);
  assert.equal((await site.send('{')).status, 400);
  assert.equal((await site.send(INITIALIZE, { accept: 'text/html' })).status, 406);
  for (let count = 0; count < 64; count++) assert.equal((await site.send(INITIALIZE)).status, 200);
  assert.equal((await site.send(INITIALIZE)).status, 503);
});

test('bad flags are named', () => {
  const cases = [
    [['--bind', 'example.org'], /not an IP/],
    [['--allowed-host', '*.example'], /wildcard/],
    [['-p', 'x'], /not a port/],
    [['--mode', 'x'], /--mode must be one of/],
  ];
  for (const [flags, expected] of cases) {
    const { status, stderr } = spawnSync(process.execPath, [SERVER, 'http', ...flags], { encoding: 'utf8' });
    assert.equal(status, 1);
    assert.match(stderr, expected);
  }
});

test('a start that is under way when its client ends leaves no program', async (t) => {
  const site = await listen(t);
  const headers = { 'mcp-session-id': (await site.send(INITIALIZE)).headers['mcp-session-id'] };
  const params = { name: 'start_debugging', arguments: launch(site) };
  await Promise.all([
    site.send({ jsonrpc: '2.0', id: 2, method: 'tools/call', params }, headers),
    site.send(undefined, headers, { method: 'DELETE' }),
  ]);
  // A whole launch by another client gives the first one time to go wrong.
  const { call, transport } = await site.connect();
  await call('start_debugging', launch(site));
  await transport.terminateSession();
  assert.deepEqual(descendantsOf(site.server.pid), []);
});
