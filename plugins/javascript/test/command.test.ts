import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { byName, where } from '../../../test/support.ts';
import { assertDebugsShop, SHOP } from './shop.ts';
import { at, serve } from './support.ts';
import { compilers } from './toolchains.ts';

const packages = await compilers();
const env = { PATH: `${join(packages, 'node_modules/.bin')}:${process.env.PATH}` };
const { host, project, finish } = await serve();

test('however a process ends, a file or a pipeline gets what it would without the debugger', async () => {
  const app = project({
    'end.cjs': [
      "console.error('begun');",
      "if (process.argv[2] === 'exit') process.exit(4);",
      "if (process.argv[2] === 'kill') process.kill(process.pid, 'SIGINT');",
      "if (process.argv[2] === 'throw') throw new Error('no');",
    ],
  });
  const toFile = 'for how in end exit throw; do node end.cjs $how 2>err; echo $?; cat err; done';
  const piped = `sh -c '${toFile}; node end.cjs kill 2>&1 | cat'`;
  const { stops, end } = await finish(await app.command(piped));
  const plain = spawnSync('sh', ['-c', piped], { cwd: app.folder, encoding: 'utf8' });
  assert.deepEqual([stops.map(at), end.exitCode, await host.output()], [['end.cjs:4'], 0, plain.stdout]);
  assert.deepEqual(readdirSync(app.folder).sort(), ['end.cjs', 'err', 'package.json']);
});

test('tsx under npm is debugged in its sources, and npm and tsc are not debugged', async () => {
  const scripts = { go: 'tsc --version >/dev/null && tsx src/main.ts' };
  const app = project({ ...SHOP, 'package.json': JSON.stringify({ type: 'module', scripts }), 'unused.js': '0;' });
  await assertDebugsShop({ host }, { ...app, start: (_, args) => app.command('npm run -s go', { env, ...args }) }, '');
  const end = await app.command('npm run -s go', { env, breakpoints: [{ file: app.path('unused.js'), line: 1 }] });
  const told = end.processes.filter(({ debugged, reason }) => debugged || reason);
  assert.deepEqual(Object.fromEntries(told.map(({ name, debugged }) => [name.replace(/.*\//, ''), debugged])), {
    'main.ts': true,
    npm: false,
    typescript: false,
    tsx: false,
  });
});

for (const file of ['job.cjs', 'job.mjs']) {
  test(`a tool is debugged from the moment it loads ${file}, with the user's NODE_OPTIONS`, async () => {
    const app = project({
      'node_modules/tool/cli.js': "import(require('node:url').pathToFileURL(process.argv[2]));",
      [file]: ['const { title } = process;', 'console.log(title);'],
    });
    const line = `NODE_OPTIONS=--title=mine node node_modules/tool/cli.js ${file}`;
    const entry = await app.command(line, { stopOnEntry: true, breakpoints: [{ file: app.path(file), line: 2 }] });
    const { stops, end } = await finish(entry);
    assert.deepEqual([stops.map(at), end.exitCode, await host.output()], [[`${file}:1`, `${file}:2`], 0, 'mine\n']);
  });
}

test("a worker's error stops unless its parent listens for it, in a launch and under a command", async () => {
  const app = project({
    'main.cjs': [
      "const { Worker, isMainThread, workerData } = require('node:worker_threads');",
      'if (!isMainThread) throw new Error(workerData);',
      "new Worker(__filename, { workerData: 'heard' }).on('error', () => new Worker(__filename, { workerData: 'lost' }));",
    ],
  });
  for (const start of [() => app.start('main.cjs'), () => app.command('node main.cjs')]) {
    const { stops, end } = await finish(await start());
    assert.deepEqual([at(stops[0]), stops[0].lastStop.text, end.exitCode], ['main.cjs:2', 'Error: lost', 1]);
  }
});

test('an exception behind a 500 is reported, and the server runs on', async () => {
  const app = project({
    'app.cjs': [
      "const app = require('express')();",
      'function price(kind) { const rates = {}; return rates[kind].net; }',
      "app.get('/sync', () => price('sync'));",
      "app.get('/async', async () => { await new Promise(setImmediate); price('async'); });",
      "app.get('/missing', () => { throw Object.assign(new Error('none'), { status: 404 }); });",
      "app.get('/meant', (_, response) => { try { price('meant'); } catch {} response.sendStatus(500); });",
      "const server = require('node:http').createServer((request, response) => {",
      "  try { request.url === '/plain' ? price('plain') : app(request, response); }",
      '  catch (error) { response.writeHead(500).end(error.name); }',
      "}).listen(0, '127.0.0.1', () => console.log(`port ${server.address().port}.`));",
    ],
  });
  app.link(fileURLToPath(new URL('../../..', import.meta.url)), 'express');
  await app.command('node app.cjs', { untilOutput: '.\n' });
  const [, port] = /port (\d+)/.exec(await host.output()) ?? [];
  const statusOf = async (path) => (await fetch(`http://127.0.0.1:${port}/${path}`)).status;
  for (const kind of ['sync', 'async', 'plain']) {
    assert.deepEqual([await statusOf('missing'), await statusOf('meant'), await statusOf(kind)], [404, 500, 500]);
    const { state, handledErrors } = await host.move('wait_for_stop', { timeout: 10_000 });
    assert.deepEqual(
      [state, handledErrors?.map((each) => [where(each), byName(each.locals)])],
      ['running', [['price:2', { kind: `'${kind}'`, rates: '{}' }]]],
    );
  }
});

test('a shebang chooses the language, the interpreter and its flags', async () => {
  const app = project({
    tool: ['#!/usr/bin/env -S node --title=chosen', 'console.log(process.title);'],
    'typed.ts': ['#!/usr/bin/env tsx', 'namespace Full { export const n = 7; }', 'console.log(Full.n);'],
  });
  for (const [file, line, output] of [
    ['tool', 2, 'chosen\n'],
    ['typed.ts', 3, '7\n'],
  ] as const) {
    const { stops, end } = await finish(await app.start(file, { env, breakpoints: [{ line }] }));
    assert.deepEqual([stops.map(at), end.output], [[`${file}:${line}`], output]);
  }
});
