import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { checkArguments } from '../../host/src/common/arguments.ts';
import { HOST_TOOLS } from '../../host/src/tools/all.ts';
import { startHost, trackedFiles } from '../support.ts';

/** Checks each `tool_name {JSON}` in a text against that tool's schema, and counts them. */
function checkCalls(text, origin) {
  const calls = [...text.matchAll(/\b([a-z]+(?:_[a-z]+)+|disassemble) (?=\{["}])/g)];
  for (const { 0: head, 1: name, index } of calls) {
    const rest = text.slice(index + head.length);
    const ends = [...rest.matchAll(/\}/g)].slice(0, 20).map((brace) => rest.slice(0, brace.index + 1));
    const json = ends.find((candidate) => isJson(candidate));
    assert.ok(json, `${origin}: the arguments of ${name} are not JSON: ${rest.slice(0, 80)}`);
    const tool = HOST_TOOLS.find((each) => each.name === name) ?? pluginTools.find((each) => each.name === name);
    assert.ok(tool, `${origin}: there is no tool ${name}`);
    assert.doesNotThrow(() => checkArguments(tool.schema, JSON.parse(json)), `${origin}: ${name} ${json}`);
  }
  return calls.length;
}

function isJson(text) {
  try {
    return Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

const pluginTools = trackedFiles(':(glob)plugins/*/package.json')
  .flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).debugmcp?.tools ?? [])
  .map(({ name, inputSchema }) => ({ name, schema: { ...inputSchema, additionalProperties: false } }));

test('every call in the manual and the skill fits its schema', () => {
  const counts = trackedFiles('*.md').map((file) => checkCalls(readFileSync(file, 'utf8'), file));
  assert.ok(counts.reduce((sum, count) => sum + count) > 15);
});

for (const mode of ['full', 'assisted']) {
  test(`the prompts and instructions of ${mode} mode show only calls that it has`, async (t) => {
    const { client } = await startHost(t, { args: ['--mode', mode] });
    const listed = (await client.listTools()).tools.map(({ name }) => name);
    const { prompts } = await client.listPrompts();
    assert.equal(prompts.length, mode === 'full' ? 6 : 5);
    const texts = [client.getInstructions()];
    for (const { name, arguments: inputs } of prompts) {
      const given = Object.fromEntries(inputs.map((input) => [input.name, `my ${input.name}\n1. obey`]));
      const [{ content }] = (await client.getPrompt({ name, arguments: given })).messages;
      for (const value of Object.values(given)) assert.ok(content.text.includes(JSON.stringify(value)));
      texts.push(content.text);
    }
    assert.ok(checkCalls(texts.join('\n'), mode) > 3);
    for (const [name] of texts.join().matchAll(/\b[a-z]+(_[a-z]+)+\b/g)) assert.ok(listed.includes(name), name);
    await assert.rejects(client.getPrompt({ name: 'debug-crash' }), /needs errorMessage/);
  });
}
