import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { SERVER, write } from '../support.ts';
import { asAnotherUser, INITIALIZE, listen, NEEDS_ROOT, ONLY_LINUX, POST_HEADERS } from './support.ts';

const tokenFileOf = ({ folder }) => join(folder, 'debugmcp', 'http-token');
const bearerOf = (site) => ({ authorization: `Bearer ${readFileSync(tokenFileOf(site), 'utf8').trim()}` });

async function sendAsAnotherUser(url, headers = {}) {
  const request = { method: 'POST', headers: { ...POST_HEADERS, ...headers }, body: JSON.stringify(INITIALIZE) };
  const send = `fetch('${url}', ${JSON.stringify(request)})`;
  return asAnotherUser(`${send}.then(async (reply) => console.log(String(reply.status), await reply.text()))`);
}

test('another user is served only with the token', NEEDS_ROOT, async (t) => {
  const site = await listen(t);
  assert.match(await sendAsAnotherUser(site.url), /^401 .*not show this caller to be the server's own user/);
  assert.match(await sendAsAnotherUser(site.url, { authorization: 'Bearer guess' }), /^401 /);
  assert.match(await sendAsAnotherUser(site.url, bearerOf(site)), /^200 /);
  const health = `fetch('${new URL('/health', site.url)}').then((reply) => reply.text()).then(console.log)`;
  assert.deepEqual(Object.keys(JSON.parse(await asAnotherUser(health))), ['status', 'listening']);
});

test('--no-auth serves another user', NEEDS_ROOT, async (t) => {
  assert.match(await sendAsAnotherUser((await listen(t, ['http', '--no-auth'])).url), /^200 /);
});

test('the same user needs no token, and may send a stale one', ONLY_LINUX, async (t) => {
  const site = await listen(t);
  assert.equal((await site.send(INITIALIZE)).status, 200);
  assert.equal((await site.send(INITIALIZE, { authorization: 'Bearer stale' })).status, 200);
});

test('the token is private, is not printed, and lasts from run to run', ONLY_LINUX, async (t) => {
  const first = await listen(t);
  const [file, { authorization }] = [tokenFileOf(first), bearerOf(first)];
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(dirname(file)), ['http-token']);
  assert.equal(first.server.output, `Token file: ${file}\ndebugmcp is listening on ${first.url}\n`);

  const env = { XDG_CONFIG_HOME: first.folder };
  assert.ok((await listen(t, ['http'], env)).server.output.includes(file));
  assert.equal(bearerOf(first).authorization, authorization);

  const start = () =>
    spawnSync(process.execPath, [SERVER, 'http', '--port', '0'], { env: { ...process.env, ...env }, encoding: 'utf8' });
  writeFileSync(file, '\n');
  assert.match(start().stderr, /http-token holds no token.*Delete it/);
  chmodSync(file, 0o644);
  assert.match(start().stderr, /http-token is open to other users.*Delete it/);
});

test('a token that cannot be saved is printed', NEEDS_ROOT, async (t) => {
  const blocked = await listen(t, ['http', '--no-auth']);
  write(blocked, 'locked/debugmcp', '');
  const site = await listen(t, ['http'], { XDG_CONFIG_HOME: join(blocked.folder, 'locked') });
  const [, token] = /cannot be saved: .*\nBearer token: (\S+)/.exec(site.server.output);
  assert.match(await sendAsAnotherUser(site.url), /^401 /);
  assert.match(await sendAsAnotherUser(site.url, { authorization: `Bearer ${token}` }), /^200 /);
});
