import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findExecutable } from '../src/find-executable.ts';

const PRESENT: Record<string, string[]> = { tool: ['/old/tool', '/new/tool'], '/old/tool': ['/old/tool'] };
const context = { which: async (name: string) => PRESENT[name] ?? [] };
const search = (...candidates: (string | undefined)[]) => ({ what: 'Tool', candidates, env: {}, install: 'Get it.' });
const examine = async (path: string) => (path.startsWith('/old') ? 'too old' : { path });

test('the first executable wins, unless it is passed over', async () => {
  assert.equal(await findExecutable(search(undefined, 'other', 'tool'), context), '/old/tool');
  assert.deepEqual(await findExecutable(search('tool'), context, examine), { path: '/new/tool' });
});

test('the error lists each place, and what was wrong there', async () => {
  const places = search('other', '/opt/tool', '/old/tool');
  await assert.rejects(findExecutable(places, context, examine), {
    code: 'missing_toolchain',
    message: /Looked in: PATH, for other; \/opt\/tool; \/old\/tool \(too old\)\./,
  });
  await assert.rejects(findExecutable({ ...places, lookedIn: ['TOOL_HOME'] }, context, examine), {
    message: /Looked in: TOOL_HOME; \/old\/tool \(too old\)\./,
  });
});
