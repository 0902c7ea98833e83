import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { byName, lines, startHost, write } from '../support.ts';

const PROGRAM = [
  'let total = 0',
  'repeat i 10',
  '  let total = total + i # total + 100',
  'end',
  '',
  'print total',
  'print total',
  'func unused',
  '  pass',
  'end',
];

async function paused(t) {
  const host = await startHost(t);
  const file = write(host, 'a.mock', lines(...PROGRAM));
  await host.move('start_debugging', { scriptPath: file, stopOnEntry: true });
  return { host, file };
}

test('a line is found by its text', async (t) => {
  const { host } = await paused(t);
  const part = await host.call('set_breakpoint', { statement: 'total + i' });
  assert.deepEqual([part.line, part.warning], [3, '"total + i" is only a part of line 3.']);
  assert.match(await host.refuse('set_breakpoint', { statement: 'total + 100' }, 'invalid_location'), /No line/);
  assert.match(
    await host.refuse('set_breakpoint', { statement: 'print total' }, 'invalid_location'),
    /6: print.*\n7: print/,
  );
  assert.equal((await host.call('set_breakpoint', { statement: 'print total', nearLine: 9 })).line, 7);
  const wrong = { line: 1, expectedContent: 'repeat i 10' };
  assert.match(await host.refuse('set_breakpoint', wrong, 'content_mismatch'), /is on line 2/);
  const moved = await host.call('set_breakpoint', { line: 5 });
  assert.deepEqual([moved.line, moved.requestedLine], [6, 5]);
  for (const bad of [{}, { line: 1, function: 'f' }, { line: 1, hitCondition: 'x' }, { line: 1, logMessage: '{a' }]) {
    await host.refuse('set_breakpoint', bad, 'invalid_argument');
  }
  assert.equal((await host.call('list_breakpoints')).count, 3);
});

test('one file is one file by link, URL or relative path', async (t) => {
  const { host, file } = await paused(t);
  symlinkSync(file, join(host.folder, 'link.mock'));
  for (const name of [file, 'a.mock', 'link.mock', pathToFileURL(file).href]) {
    assert.equal((await host.call('set_breakpoint', { file: name, line: 6 })).breakpointId, 'b1');
  }
  await host.refuse('clear_breakpoints', { file: 'b.mock' }, 'file_not_found');
  assert.equal((await host.call('remove_breakpoint', { file: 'link.mock', line: 6 })).removed[0].id, 'b1');
  await host.refuse('remove_breakpoint', { breakpointId: 'b1' }, 'breakpoint_not_found');
});

test('sources in other encodings and with CRLF are read right', async (t) => {
  const host = await startHost(t);
  const text = 'pass\r\nprint "café"\r\n';
  const encoded = [Buffer.from(`\uFEFF${text}`), Buffer.from(`\uFEFF${text}`, 'utf16le')];
  encoded.push(Buffer.concat([Buffer.from(text), Buffer.from('# £\r\n', 'latin1')]));
  await host.call('create_debug_session', { language: 'mock' });
  for (const [index, bytes] of encoded.entries()) {
    const file = write(host, `${index}.mock`, bytes);
    assert.equal((await host.call('set_breakpoint', { file, statement: 'print "café"' })).line, 2);
    assert.equal((await host.call('get_source_context', { file, line: 1 })).lineContent, 'pass');
  }
});

test('hit conditions count the passes whose condition held', async (t) => {
  const { host } = await paused(t);
  await host.call('set_breakpoint', { line: 3, condition: 'i > 2', hitCondition: '%3' });
  await host.call('set_breakpoint', { line: 3, hitCondition: '>=9', logMessage: '{{i}} is {i}, {nope}' });
  assert.equal(byName((await host.move('continue_execution')).locals).i, '5');
  assert.equal(byName((await host.move('continue_execution')).locals).i, '8');
  await host.move('continue_execution');
  assert.equal(await host.output('console'), '{i} is 8, <nope is not defined>\n{i} is 9, <nope is not defined>\n');
  const { breakpoints, history } = await host.call('list_breakpoints', { breakpointId: 'b1' });
  assert.deepEqual([breakpoints[0].hits, history[0].event, history.at(-1).event], [7, 'bound at line 3', 'hit 7']);
});

test('every breakpoint that never hit is explained', async (t) => {
  const { host } = await paused(t);
  const other = write(host, 'other/a.mock', 'pass\n');
  for (const place of [
    { file: other, line: 1 },
    { line: 10 },
    { line: 3, condition: 'i > 99' },
    { line: 9 },
    { function: 'nope' },
  ]) {
    await host.call('set_breakpoint', place);
  }
  const { missedBreakpoints: missed } = await host.move('continue_execution');
  const reasons = ['file never loaded', 'no code on that line', 'condition never true', 'not reached', 'not reached'];
  assert.deepEqual(
    missed.map(({ reason }) => reason),
    reasons,
  );
  assert.match(missed[0].message, /loaded .*a\.mock instead/);
});

test('after an edit, the agent is warned, and a restart moves breakpoints or says that it cannot', async (t) => {
  const { host, file } = await paused(t);
  await host.call('set_breakpoint', { line: 7 });
  await host.call('set_breakpoint', { statement: 'let total = 0' });
  write(host, 'a.mock', lines('let total = 5', 'pass', ...PROGRAM.slice(1)));
  assert.match((await host.move('step_over')).warning, /changed after this run began/);
  const { data } = await host.move('restart_debugging');
  assert.deepEqual(data.anchorResolution, {
    moved: [{ breakpointId: 'b1', file, from: 7, to: 8 }],
    stale: [{ breakpointId: 'b2', file, line: 1, statement: 'let total = 0' }],
  });
  assert.equal(data.breakpointsReapplied, 2);
});

test('a session holds 1,000 breakpoints, and no reply outgrows its limit', async (t) => {
  const host = await startHost(t);
  const scriptPath = write(host, 'a.mock', lines('exit 0', ...Array(1000).fill('pass')));
  const breakpoints = Array.from({ length: 1000 }, (_, index) => ({ line: index + 2 }));
  const end = await host.move('start_debugging', { scriptPath, breakpoints });
  const listed = await host.call('list_breakpoints');
  assert.match(end.truncation, /more breakpoints/);
  assert.deepEqual([listed.count, listed.nextStart], [1000, listed.breakpoints.length]);
  assert.ok([end, listed].every((reply) => JSON.stringify(reply).length <= 8000));
  await host.refuse('set_breakpoint', { line: 1 }, 'limit_exceeded');
});
