import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SERVER } from '../support.ts';
import { RELEASE, transcriptOf } from './transcript.ts';

const released = JSON.parse(readFileSync(join(RELEASE, 'replies.json'), 'utf8'));
const current = await transcriptOf(SERVER);

/** A value without the fields that it has gained. */
function asKnownTo(old, value) {
  if (Array.isArray(old) && Array.isArray(value)) return value.map((item, index) => asKnownTo(old[index], item));
  if (!old || !value || typeof old !== 'object' || typeof value !== 'object') return value;
  return Object.fromEntries(Object.keys(old).map((key) => [key, asKnownTo(old[key], value[key])]));
}

function assertAccepts(schema, old, path: string) {
  assert.ok(schema, `${path} is gone`);
  assert.equal(schema.type, old.type, path);
  for (const value of old.enum ?? []) assert.ok(schema.enum?.includes(value) ?? true, `${path} refuses ${value}`);
  for (const key of schema.required ?? []) assert.ok(old.required?.includes(key), `${path}.${key} became required`);
  for (const key in old.properties) assertAccepts(schema.properties[key], old.properties[key], `${path}.${key}`);
  if (old.items) assertAccepts(schema.items, old.items, `${path}[]`);
}

test('every tool, argument and prompt of 0.1 is still there, and the script calls each tool', () => {
  for (const name in released.tools) {
    assertAccepts(current.tools[name], released.tools[name], name);
    assert.ok(
      released.calls.some(({ tool, isError }) => tool === name && !isError),
      name,
    );
  }
  assert.deepEqual(asKnownTo(released.prompts, current.prompts), released.prompts);
});

test('a client script, a config file and a scaffolded plugin for 0.1 get the replies that they got then', async (t) => {
  for (const [index, old] of released.calls.entries()) {
    await t.test(`${index + 1}: ${old.tool}`, () => assert.deepEqual(asKnownTo(old, current.calls[index]), old));
  }
  assert.equal(current.resource, released.resource);
});
