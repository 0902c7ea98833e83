import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { explainRun } from '../../host/src/recording/answers/explain.ts';
import { View } from '../../host/src/recording/answers/view.ts';
import { finishRecording, openRecording } from '../../host/src/recording/folder.ts';
import { patternOf } from '../../host/src/recording/patterns.ts';
import { Redactor } from '../../host/src/safety/redaction/redactor.ts';
import { newest } from '../../plugins/python/test/toolchains.ts';
import { lines, startHost, write } from '../support.ts';

const { skip, env } = await newest();
const PROGRAM = lines(
  'def connect(user, password):',
  '    return password',
  'def check(reply, tries):',
  '    raise ValueError("refused")',
  'check(connect("ada", "".join(["hunter2", "-Zq81xk"])), 7351)',
);

async function recorded(t, options = {}) {
  const host = await startHost(t, { ...options, env: { ...env, ...options['env'] } });
  const scriptPath = write(host, 'main.py', PROGRAM);
  return { host, scriptPath, run: await host.call('record_run', { scriptPath }) };
}

test('a recording is redacted, private to its client, and ends with it', { skip }, async (t) => {
  const TMPDIR = (await startHost(t)).folder;
  const { host, run } = await recorded(t, { env: { TMPDIR } });
  const replies = [run, await host.call('query_recording', { function: 'check' })];
  assert.doesNotMatch(JSON.stringify(replies), /hunter2-/);
  assert.match(replies[1].calls[0].args.reply, /<redacted:/);
  assert.equal(replies[1].calls[0].args.tries, '7351');

  const [folder] = readdirSync(TMPDIR).flatMap((name) => (name.includes('recording') ? join(TMPDIR, name) : []));
  for (const name of ['.', ...readdirSync(folder)]) assert.equal(statSync(join(folder, name)).mode & 0o077, 0, name);
  assert.match(await host.refuse('query_recording', { recordingId: 'r9', test: 'x' }, 'invalid_reference'), /r1/);
  assert.match(await host.refuse('query_recording', { callId: 'c99' }, 'invalid_reference'), /c1 to c3/);
  assert.match(await host.refuse('query_recording', { function: 'chek' }, 'invalid_argument'), /is check/);
  assert.match(await host.refuse('find_origin', { variable: 'x', callId: 'c2' }, 'invalid_argument'), /user, password/);
  await host.refuse('query_recording', { file: 'main.py', line: 99 }, 'invalid_location');
  await host.close();
  assert.equal(existsSync(folder), false);
});

test('explicit access shows only the variable that is asked for, and a command needs approval', { skip }, async (t) => {
  const config = { variableAccess: 'explicit', expressionValidation: 'strict' };
  const { host, run } = await recorded(t, { config });
  const shown = [
    run.calls,
    run.origin.map(({ values }) => values),
    await host.call('query_recording', { callId: 'c3' }),
  ];
  assert.doesNotMatch(JSON.stringify(shown), /7351/);
  assert.equal((await host.call('query_recording', { variable: 'tries' })).writes[0].value, '7351');
  await host.refuse('record_run', { command: 'touch ran' }, 'denied');
  assert.equal(existsSync(join(host.folder, 'ran')), false);
});

test('a run to a recorded call says when its arguments differ', { skip }, async (t) => {
  const { host, scriptPath } = await recorded(t);
  writeFileSync(scriptPath, PROGRAM.replace('7351', '2'));
  const stop = await host.move('start_debugging', { callId: 'c3' });
  assert.match(stop.warning, /differ.*tries was 7351/);
  assert.deepEqual((await host.call('list_breakpoints')).breakpoints, []);
  assert.match((await host.call('query_recording', { callId: 'c1' })).lines.at(-1).code, /7351/);
});

const EVENTS = [
  ['recording', 1, { language: 'toy', name: 'toy', pid: 1, startedAt: 1 }],
  ['file', 1, '/toy/main.toy'],
  ['function', 1, { name: 'main', file: 1, line: 1, endLine: 3, params: [], locals: ['x'] }],
  ['statement', 1, { fn: 1, line: 2, writes: ['x'] }],
  ['statement', 2, { fn: 1, line: 3, kind: 'assert', reads: ['x'] }],
  ['function', 2, { name: 'half', file: 1, line: 4, endLine: 5, params: ['n'] }],
  ['statement', 3, { fn: 2, line: 5, kind: 'return', reads: ['n'] }],
  ['c', 1, 1, 0, []],
  ['s', 1, 1],
  ['c', 2, 2, 1, ['7']],
  ['s', 2, 3],
  ['r', 2, '3'],
  ['w', 1, 'x', '3'],
  ['s', 1, 2],
  ['x', 1, ['Failed', 9]],
  ['failure', { text: 'Failed', exception: 9 }],
  ['end'],
].map((event) => `${JSON.stringify(event)}\n`);

test('an event file that is cut off or damaged gives what it has, and says so', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'debugmcp-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const explain = (text) => {
    writeFileSync(join(folder, 'toy.events'), text);
    const run = { launch: {}, root: '/toy', exitCode: 1, output: '', notices: [] };
    const recording = finishRecording(folder, run, () => [], { reason: 'empty' });
    return explainRun(new View(recording, { redactor: new Redactor() }), undefined);
  };
  const whole = EVENTS.join('');
  const { origin, recorded: counts } = explain(`${whole}\0\0\0`);
  assert.deepEqual(
    [origin[0].how, origin[0].line, origin[0].value, counts.notRecorded],
    ['returned', 5, '3', undefined],
  );
  for (let length = 0; length < whole.length; length += 7) {
    const { calls, notRecorded } = explain(whole.slice(0, length)).recorded;
    assert.equal(calls, whole.slice(0, length).match(/^\["c".*\n/gm)?.length ?? 0);
    assert.ok(notRecorded.length > 0);
  }
  const damaged = fc.array(
    fc.oneof(
      fc.constantFrom(...EVENTS),
      fc.json().map((text) => `${text}\n`),
    ),
    { maxLength: 40 },
  );
  fc.assert(
    fc.property(damaged, (rest) => explain([...EVENTS.slice(0, 9), ...rest].join('')).recorded.calls > 0),
    { seed: 19, numRuns: 150 },
  );
  assert.throws(() => explain(whole.replace('"recording",1', '"recording",2')), /Record again/);
  writeFileSync(join(folder, 'run.json'), '{"format":0}');
  assert.throws(() => openRecording(folder), /Record again/);
});

test('a glob or a package names its files', () => {
  const paths = [
    '/w/src/a.py',
    '/w/src/deep/b.ts',
    '/w/lib/a_b/c.py',
    '/w/lib/six.py',
    '/w/lib/sixty.py',
    '/w/m/@x/y/i.js',
  ];
  const named = (glob) => paths.filter((path) => new RegExp(patternOf(glob, '/w')).test(path));
  assert.deepEqual(named('src/*.py'), [paths[0]]);
  assert.deepEqual(named('./src/**/*.{py,ts}'), paths.slice(0, 2));
  assert.deepEqual(['a-b', 'a_b.c', 'six', '@x/y', '(['].map(named), [
    [paths[2]],
    [paths[2]],
    [paths[3]],
    [paths[5]],
    [],
  ]);
});
