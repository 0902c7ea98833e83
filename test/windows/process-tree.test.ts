// Wine tells no times of creation, so what rests on them is tested here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseProcesses, type ProcessRow } from '../../host/src/processes/windows/list-processes.ts';
import { ProcessTree } from '../../host/src/processes/windows/process-tree.ts';

const row = (pid: number, parent: number, createdAt: number): ProcessRow => ({ pid, parent, name: 'p', createdAt });
const idsOf = ({ members }: ProcessTree) => members.map(({ pid }) => pid);

test("WMI's rows are read, with or without a time", () => {
  const listing =
    '8 4 my%20tool%E9.EXE 20260101003000.250999+060\r\n12 8 cmd.exe \r\n16 8 a.com 20251231183000.000000-300\r\nend';
  assert.deepEqual(parseProcesses(listing), [
    { pid: 8, parent: 4, name: 'my toolé', createdAt: Date.UTC(2025, 11, 31, 23, 30, 0, 250) },
    { pid: 12, parent: 8, name: 'cmd', createdAt: undefined },
    { pid: 16, parent: 8, name: 'a.com', createdAt: Date.UTC(2025, 11, 31, 23, 30) },
  ]);
});

test('the children of an earlier or a later owner of an id are left alone', () => {
  const tree = new ProcessTree(8, { from: 1000, to: 1010 });
  tree.noteRootExit(2000);
  tree.update([row(4, 8, 500), row(12, 8, 1500), row(16, 12, 1600), row(8, 1, 2100), row(20, 8, 2200)]);
  assert.deepEqual(idsOf(tree), [12, 16]);
  tree.update([row(24, 12, 2500), row(12, 1, 3000), row(28, 12, 3100), row(16, 12, 1600)]);
  assert.deepEqual(idsOf(tree), [16, 24]);
  tree.update([]);
  assert.ok(tree.hasEnded);
});

test('however ids are used again, a tree that is looked at after each change holds exactly the descendants', () => {
  const change = fc.record({ actor: fc.nat(), starts: fc.boolean(), pid: fc.integer({ min: 2, max: 9 }) });
  const holds = fc.property(fc.array(change, { maxLength: 60, size: 'max' }), (changes) => {
    let alive = [
      { ...row(1, 0, 0), isOurs: false },
      { ...row(2, 1, 1000), isOurs: true },
    ];
    const tree = new ProcessTree(2, { from: 1000, to: 1000 });
    for (const [index, { actor, starts, pid }] of changes.entries()) {
      const { pid: own, isOurs } = alive[actor % alive.length];
      if (!starts) alive = alive.filter((each) => each.pid === 1 || each.pid !== own);
      else if (alive.every((each) => each.pid !== pid)) alive.push({ ...row(pid, own, 1100 + 100 * index), isOurs });
      tree.update(alive);
      assert.deepEqual(new Set(idsOf(tree)), new Set(alive.filter((each) => each.isOurs).map((each) => each.pid)));
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});
