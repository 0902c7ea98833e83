import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import {
  ResourceListChangedNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { lines, SERVER, startHost, write } from '../support.ts';

test('an unknown method or a broken line, even before initialize, does not end the connection', async () => {
  const server = spawn(process.execPath, [SERVER, 'stdio']);
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const ask = async (id, method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    return JSON.parse((await replies.next()).value);
  };
  server.stdin.write('this is not JSON\n');
  assert.equal((await ask(1, 'server/discover', {})).error.code, -32601);
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  assert.equal((await ask(2, 'initialize', hello)).result.serverInfo.name, 'debugmcp');
  server.stdin.end();
  assert.deepEqual(await once(server, 'exit'), [0, null]);
});

test('the tool list is flat and small', async (t) => {
  const host = await startHost(t);
  const { tools } = await host.client.listTools();
  assert.ok(JSON.stringify({ tools }).length < 22_500, `It has ${JSON.stringify({ tools }).length} characters`);
  assert.ok(host.client.getInstructions().length < 2000);
  for (const { name, description, inputSchema, annotations } of tools) {
    assert.ok(description.length < 1000, name);
    assert.equal(typeof annotations.readOnlyHint, 'boolean', name);
    assert.equal(typeof annotations.openWorldHint, 'boolean', name);
    JSON.stringify(inputSchema, (key, value) => {
      assert.doesNotMatch(key, /^(oneOf|anyOf|allOf|const|\$ref|patternProperties)$/, name);
      if (value?.type === 'array') assert.ok(value.items, `${name}.${key} has no items`);
      return value;
    });
  }
});

test('a client that goes by annotations asks before a start or an evaluation, and not before a step', async (t) => {
  const { tools } = await (await startHost(t)).client.listTools();
  const asked = tools.filter(({ annotations }) => annotations.destructiveHint || annotations.openWorldHint);
  assert.deepEqual(asked.map(({ name }) => name).sort(), [
    'attach_to_process',
    'close_debug_session',
    'detach_from_process',
    'evaluate_expression',
    'find_origin',
    'raw_command',
    'record_run',
    'redefine_classes',
    'restart_debugging',
    'set_variable',
    'start_debugging',
  ]);
});

test('a long wait sends progress again and again', async (t) => {
  const host = await startHost(t);
  await host.call('start_debugging', {
    scriptPath: write(host, 'a.mock', lines('forever', 'pass', 'end')),
    timeout: 0,
  });
  const enough = new AbortController();
  const seen = [];
  const onprogress = ({ progress }) => seen.push(progress) === 2 && enough.abort();
  const call = { name: 'wait_for_stop', arguments: { timeout: 600_000 } };
  await assert.rejects(host.client.callTool(call, undefined, { onprogress, signal: enough.signal }));
  assert.deepEqual(seen, [1, 2]);
});

test('arguments are read as models send them', async (t) => {
  const host = await startHost(t);
  const scriptPath = write(host, 'a.mock', lines('let x = 1', 'let y = 2'));
  const loose = { scriptPath, breakpoints: '[{"line": "2"}]', cwd: null, language: '', stopOnEntry: 'false' };
  assert.equal((await host.move('start_debugging', loose)).location.line, 2);
  assert.match(await host.refuse('set_breakpoint', { lineNumber: 1 }, 'invalid_argument'), /Did you mean `line`/);
  assert.match(
    await host.refuse('set_breakpoint', { line: 'two' }, 'invalid_argument'),
    /`line` must be of type integer/,
  );
  assert.match(await host.refuse('step_ovr', {}, 'unknown_tool'), /step_over/);
  await host.refuse('evaluate_expression', { expression: 'x'.repeat(10_001) }, 'invalid_argument');
  await host.refuse('start_debugging', { scriptPath, stdin: 'x'.repeat(5 * 2 ** 20) }, 'limit_exceeded');
});

test('a cancelled wait ends, and the program runs on', async (t) => {
  const host = await startHost(t);
  await host.call('start_debugging', {
    scriptPath: write(host, 'a.mock', lines('forever', 'pass', 'end')),
    timeout: 0,
  });
  const cancel = new AbortController();
  const request = { name: 'wait_for_stop', arguments: { timeout: 600_000 } };
  const waiting = host.client.callTool(request, undefined, { signal: cancel.signal });
  assert.equal((await host.call('wait_for_stop', { timeout: 0 })).pending, true);
  cancel.abort();
  await assert.rejects(waiting);
  assert.equal((await host.move('pause_execution')).state, 'paused');
});

test("a session's output is a resource that can be subscribed to", async (t) => {
  const host = await startHost(t);
  const notice = (schema) => new Promise((resolve) => host.client.setNotificationHandler(schema, resolve));
  const [listed, updated] = [notice(ResourceListChangedNotificationSchema), notice(ResourceUpdatedNotificationSchema)];
  await host.move('start_debugging', { scriptPath: write(host, 'a.mock', 'print "hello"\n'), stopOnEntry: true });
  await listed;
  const [{ uri }] = (await host.client.listResources()).resources;
  assert.equal(uri, 'debug://sessions/s1/output');
  await host.client.subscribeResource({ uri });
  await host.move('continue_execution');
  assert.equal((await updated).params.uri, uri);
  assert.equal((await host.client.readResource({ uri })).contents[0].text, 'hello\n');
  await assert.rejects(host.client.readResource({ uri: 'debug://sessions/s9/output' }), /no resource/);
});

test("listing the tools loads none of Node's heavy modules", async (t) => {
  const spy = 'data:text/javascript,process.on("exit", () => console.error(process.moduleLoadList.join()))';
  const host = await startHost(t, { command: [process.execPath, '--import', spy, SERVER] });
  await host.client.listTools();
  await host.close();
  assert.match(host.stderr, /NativeModule net,/);
  assert.doesNotMatch(host.stderr, /NativeModule (crypto|http|tls|zlib),/);
});
