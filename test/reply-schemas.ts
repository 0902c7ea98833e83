import assert from 'node:assert/strict';
import { Ajv } from 'ajv';
import { HOST_TOOLS } from '../host/src/tools/all.ts';

const ajv = new Ajv({ strict: false });
const OF_EVERY_REPLY = { success: {}, error: {}, code: {}, redaction: {} };

/** Redaction and path translation go by the schema, so a reply may have no field that it lacks. */
export function assertFitsSchema(name: string, reply: { success?: boolean }): void {
  const tool = HOST_TOOLS.find((each) => each.name === name);
  if (!tool) return;
  const check =
    ajv.getSchema(name) ??
    ajv.compile({
      $id: name,
      properties: { ...OF_EVERY_REPLY, ...tool.reply.properties },
      additionalProperties: false,
    });
  assert.ok(check(reply), `${name}: ${JSON.stringify(check.errors)} in ${JSON.stringify(reply)}`);
}
