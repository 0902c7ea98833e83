import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { endianness } from 'node:os';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { ownerOfPeer, peerOf } from '../../host/src/common/peer.ts';
import { Resources } from '../../host/src/processes/resources.ts';
import { asAnotherUser, NEEDS_ROOT, ONLY_LINUX } from './support.ts';

const row = (local, remote, state, uid) =>
  `   7: ${local} ${remote} ${state} 00000000:00000000 00:00000000 00000000  ${uid}        0 351 1 0 20 4 30 10 -1`;

test('a peer is known by both addresses, both ports and an established state', { skip: endianness() !== 'LE' }, () => {
  const ours = { localAddress: '127.0.0.1', localPort: 3001, remoteAddress: '127.0.0.1', remotePort: 50_000 };
  const [server, client] = ['0100007F:0BB9', '0100007F:C350'];
  const others = [
    row(server, client, '01', 1000),
    row(client, server, '05', 0),
    row(client, server, '06', 0),
    row('0200007F:C350', server, '01', 1000),
    row(client, '0200007F:0BB9', '01', 1000),
    row(client, '0100007F:0BBA', '01', 1000),
  ];
  assert.equal(ownerOfPeer(others.join('\n'), ours), undefined);
  assert.equal(ownerOfPeer([...others, row(client, server, '01', 1001)].join('\n'), ours), 1001);

  const mapped = '0000000000000000FFFF0000';
  assert.equal(ownerOfPeer(row(mapped + client, mapped + server, '01', 1002), ours), 1002);
  const loopback = '00000000000000000000000001000000';
  const overIPv6 = row(`${loopback}:C350`, `${loopback}:0BB9`, '01', 1003);
  assert.equal(ownerOfPeer(overIPv6, { ...ours, localAddress: '::1', remoteAddress: '::1' }), 1003);
  assert.equal(ownerOfPeer(overIPv6, ours), undefined);
});

test('our own connection is the same user, until its end closes', ONLY_LINUX, async (t) => {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [accepted] = await once(server, 'connection');
  t.after(() => accepted.destroy());
  assert.equal(await peerOf(accepted), 'same user');
  client.destroy();
  await once(accepted.resume(), 'end');
  assert.equal(await peerOf(accepted), 'stranger');
});

test("another user is not taken for a plugin's engine", NEEDS_ROOT, async (t) => {
  const resources = new Resources();
  t.after(() => resources.release());
  const { port, connection } = await resources.listen();
  const dial = `net.connect(${port}, '127.0.0.1').on('error', () => {}).on('close', () => console.log('dropped'))`;
  assert.equal(await asAnotherUser(dial), 'dropped');

  const engine = connect(port, '127.0.0.1');
  engine.write('the engine');
  const socket = await connection;
  engine.end();
  assert.equal(await text(socket), 'the engine');
});
