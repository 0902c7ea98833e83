import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort } from 'debugmcp-plugin-api/testing';
import { stub } from '../ecosystem/stubs.ts';
import { lines, startHost, where, write } from '../support.ts';

/** A hook whose variable the command replaces, and which offers a mock program when the command prints to its port. */
const HOOKED = `export default {
  ...mock,
  routineOutput: [/toy runner \\d+/, /start (.*)\\npassed .*/],
  async catchProcesses(request, context) {
    const { port, connection } = await context.listen();
    connection.then(async (socket) => {
      const launch = { program: request.cwd + '/a.mock', args: [], env: {}, stopOnEntry: request.stopOnEntry };
      const plan = await mock.launch(launch, {}, context);
      const { dap } = plan;
      const attach = (command, args) => dap.request(command === 'attach' ? 'launch' : command, args);
      request.skip({ name: 'helper', reason: 'it is static' });
      request.offer({ name: 'a.mock', plan: { ...plan, dap: { ...dap, request: attach, close: () => socket.end() } } });
    });
    return { set: { HOOK_PORT: String(port) }, prepend: [{ name: 'HOOK_PATH', value: '/hook', separator: ':' }] };
  },
};`;
const CAUGHT = `bash -c 'cat < /dev/tcp/127.0.0.1/$HOOK_PORT'`;

async function hookedHost(t, options = {}) {
  const folder = (await startHost(t)).folder;
  const manifest = { catchesProcesses: true, extensions: ['.toy'], interpreters: ['toy'] };
  const config = { plugins: [stub(folder, 'debugmcp-plugin-toy', { code: HOOKED, manifest })], ...options.config };
  const host = await startHost(t, { ...options, config });
  write(host, 'a.mock', lines('let x = 1', 'print x', 'func unused', 'pass', 'end'));
  return host;
}

test('a process under a command stops, answers to the id of the command, and runs again', async (t) => {
  const host = await hookedHost(t);
  const breakpoints = [2, 4].map((line) => ({ file: 'a.mock', line }));
  const stop = await host.move('start_debugging', { command: `${CAUGHT}; exit 7`, breakpoints });
  assert.deepEqual([where(stop), stop.sessionId, stop.parentSessionId], ['main:2', 's1.1', 's1']);
  assert.equal((await host.call('evaluate_expression', { sessionId: 's1', expression: 'x' })).result, '1');
  const end = await host.move('continue_execution', { sessionId: 's1' });
  assert.deepEqual([end.sessionId, end.exitCode, end.output, end.missedBreakpoints[0].id], ['s1', 7, '1\n', 'b2']);
  assert.deepEqual(end.processes.slice(0, 2), [
    { name: 'a.mock', debugged: true },
    { name: 'helper', debugged: false, reason: 'it is static' },
  ]);
  assert.equal(where(await host.move('restart_debugging')), 'main:2');
});

test("a stop counts a runner's routine lines and a bar's earlier states, and the end shows them", async (t) => {
  const host = await hookedHost(t);
  const bar = '1%\r2%\r3%\r4%\r5%';
  const printed = lines('toy runner 2', '', 'start a', 'passed a', 'start b', 'my toy runner 2', 'a\rb', bar);
  const many = 'start c\npassed c\n'.repeat(200);
  write(host, 'printed', printed + many);
  await host.move('start_debugging', {
    command: `cat printed; echo ready; read go; ${CAUGHT}; echo toy runner 3`,
    breakpoints: [{ file: 'a.mock', line: 2 }],
    interactive: true,
    timeout: 0,
  });
  const stop = await host.move('continue_execution', { input: 'go' });
  assert.equal(stop.output, lines('start b', 'my toy runner 2', 'a\rb', '5%', 'ready'));
  assert.deepEqual([stop.routineLines, stop.truncation], [407, undefined]);
  assert.match((await host.move('continue_execution')).output, /^toy runner 3$/m);
  assert.ok((await host.output('stdout')).startsWith(printed + many));
});

test("a hook goes before the user's value, also where the line replaces the variable", async (t) => {
  const host = await hookedHost(t);
  const command = 'printenv HOOK_PATH; HOOK_PATH=src printenv HOOK_PATH; env -u HOOK_PATH printenv HOOK_PATH';
  const { output } = await host.move('start_debugging', { command, env: { HOOK_PATH: '/own' } });
  assert.equal(output, lines('/hook:/own', '/hook:src', '/hook'));
});

test('a language that is turned off gets no hook, and a command needs approval', async (t) => {
  const off = await hookedHost(t, { config: { disableLanguages: ['toy'] } });
  assert.equal((await off.move('start_debugging', { command: 'echo "[$HOOK_PORT]"' })).output, '[]\n');
  const strict = await startHost(t, { config: { expressionValidation: 'permissive' } });
  assert.match(await strict.refuse('start_debugging', { command: 'true' }, 'denied'), /needs approval/);
});

test("a mistyped command gets the shell's message and status, and a container is named", async (t) => {
  const host = await startHost(t);
  const typo = await host.move('start_debugging', { command: 'mkae test' });
  assert.equal(typo.exitCode, 127);
  assert.match(typo.output, /mkae: .*not found/);
  chmodSync(write(host, 'docker', lines('#!/bin/sh', 'echo up', 'read line')), 0o755);
  await host.move('start_debugging', { command: './docker', interactive: true, untilOutput: 'up' });
  const { processes } = await host.move('continue_execution', { input: 'go' });
  assert.match(processes.find(({ name }) => name === 'docker').reason, /container/);
  await host.refuse('start_debugging', { command: 'true', args: ['x'] }, 'invalid_argument');
});

test('a script, a makefile or an installed tool as scriptPath is a command, and its arguments stay text', async (t) => {
  const host = await hookedHost(t);
  const run = async (scriptPath, args) => (await host.move('start_debugging', { scriptPath, args })).output;
  assert.equal(await run(write(host, 'run.sh', 'echo "$1"'), ['$(id); x']), '$(id); x\n');
  assert.equal(await run(write(host, 'tool', lines('#!/usr/bin/env -S sh -e', 'echo "$1"')), ['a b']), 'a b\n');
  assert.equal(await run(write(host, 'Makefile', lines('all:', '\t@echo made'))), 'made\n');
  assert.equal(await run('/usr/bin/make', ['all']), 'made\n');
});

test('a #! line chooses the language, and the reply names the toolchain and the folder', async (t) => {
  const host = await hookedHost(t);
  const scriptPath = write(host, 'bin/tool', lines('#!/usr/bin/env toy3.1', 'pass'));
  const { data } = await host.move('start_debugging', { scriptPath, stopOnEntry: true });
  assert.equal((await host.call('list_debug_sessions')).sessions[0].language, 'toy');
  assert.equal(data.cwd, join(host.folder, 'bin'));
  assert.match(data.toolchain, /mock engine/);
});

test('an interactive program gets lines after its prompts, and one without input gets a pointer', async (t) => {
  const host = await startHost(t);
  const command = 'printf "Name: "; read name; printf "Age of $name: "; read age; cat; echo "$age"';
  const first = await host.move('start_debugging', { command, interactive: true, untilOutput: 'Name: ' });
  assert.deepEqual([first.state, first.output, first.pending], ['running', 'Name: ', undefined]);
  assert.equal((await host.move('continue_execution', { input: 'Ann', untilOutput: ': ' })).output, 'Age of Ann: ');
  assert.equal((await host.move('continue_execution', { input: '7\nrest', endInput: true })).output, 'rest\n7\n');

  const starved = await host.move('start_debugging', { command: 'printf "Name: "; read name' });
  assert.match(starved.warning, /`interactive: true`/);
  await host.call('start_debugging', { command: 'tail -f /dev/null', timeout: 0 });
  assert.match(await host.refuse('continue_execution', { input: 'x' }, 'wrong_state'), /interactive/);
});

test('untilPort returns when the server listens, without connecting to it', async (t) => {
  const host = await startHost(t);
  const untilPort = await freePort();
  const server = `require('node:net').createServer(() => console.log('visited')).listen(${untilPort}, '127.0.0.1');`;
  const scriptPath = write(host, 'server.cjs', server);
  const up = await host.move('start_debugging', { scriptPath, untilPort });
  assert.deepEqual([up.state, up.message], ['running', `Port ${untilPort} is listening.`]);
  assert.match(await host.refuse('start_debugging', { scriptPath, untilPort }, 'invalid_argument'), /in use/);
  assert.equal(await host.output(), '');
});
