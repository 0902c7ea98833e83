import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PendingRequests } from '../src/pending-requests.ts';

test('replies find their requests in any order, even from inside the write', async () => {
  const pending = new PendingRequests<string>();
  const [first, second] = [pending.send(() => {}), pending.send(() => {})];
  assert.equal(await pending.send((id) => pending.resolve(id, `at once ${id}`)), 'at once 3');
  pending.resolve(9, 'stray');
  pending.reject(2, new Error('refused'));
  pending.resolve(1, 'one');
  await assert.rejects(second, /refused/);
  assert.deepEqual([await first, pending.size], ['one', 0]);
});

test('a failed write leaves nothing pending', async () => {
  const pending = new PendingRequests();
  await assert.rejects(
    pending.send(() => assert.fail('unwritable')),
    /unwritable/,
  );
  assert.equal(pending.size, 0);
});

test('closing fails open and later requests with the first reason', async () => {
  const pending = new PendingRequests();
  const open = pending.send(() => {});
  pending.close('it crashed');
  pending.close('we left');
  const lost = { code: 'engine_lost', message: /it crashed/ };
  await assert.rejects(open, lost);
  await assert.rejects(
    pending.send(() => assert.fail()),
    lost,
  );
});
