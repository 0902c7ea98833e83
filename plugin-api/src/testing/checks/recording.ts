import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import type { Bench, Checks } from '../bench.ts';
import type { Reply } from '../host.ts';

function record({ host, sample, declaration, language }: Bench, args: object = {}): Promise<Reply> {
  const start = { language, scriptPath: sample.path(declaration.program), cwd: sample.folder, timeout: 150_000 };
  return host.call('record_run', { ...start, stdin: 'hello\n', env: { KIT_GREETING: 'hi' }, ...args });
}

function recordMode(bench: Bench, mode: 'crash' | 'spin', args: object = {}): Promise<Reply> {
  const program = bench.declaration[`${mode}Program`];
  return record(bench, { ...(program ? { scriptPath: bench.sample.path(program) } : { args: [mode] }), ...args });
}

function assertAt({ sample }: Bench, place: Reply | undefined, mark: string): void {
  const { file, line } = sample.at(mark);
  assert.deepEqual([basename(place?.file ?? ''), place?.line], [basename(file), line], JSON.stringify(place));
}

export const recordingChecks: Checks = {
  async 'a recording has each call with its values, and the program runs as it does plainly'(bench) {
    const { host, sample, names } = bench;
    const before = readdirSync(sample.folder);
    const run = await record(bench);
    assert.deepEqual([run.exitCode, run.recorded.notRecorded], [3, undefined], JSON.stringify(run));
    assert.match((run.output as string).replace('warned\n', ''), /^total 15\ngot hello\nenv hi\n$/);
    assert.deepEqual(readdirSync(sample.folder), before);

    const calls = (await host.call('query_recording', { function: names.add })).calls as Reply[];
    // A call that returns nothing shows what it wrote.
    const sumIn = (result: string): string | undefined =>
      bench.declaration.cannot?.includes('returnValues') && result.startsWith('{')
        ? new RegExp(`${names.sum}: (\\d+)`).exec(result)?.[1]
        : result;
    assert.deepEqual(
      calls.map(({ args, returnValue }) => `${args[names.a]} + ${args[names.b]} = ${sumIn(returnValue)}`),
      ['0 + 1 = 1', '1 + 2 = 3', '3 + 3 = 6', '6 + 4 = 10', '10 + 5 = 15'],
    );
    const callId: unknown = calls[2]?.id;
    const { lines, callers } = await host.call('query_recording', { callId });
    assert.equal((lines as Reply[]).find(({ line }) => line === sample.at('add').line)?.changed[names.sum], '6');
    assertAt(bench, callers[0], 'call');
    const hits = (await host.call('query_recording', sample.at('add'))).hits as Reply[];
    assert.equal(hits.map(({ values }): unknown => values[names.b]).join(), '1,2,3,4,5');
    const writes = (await host.call('query_recording', { variable: names.total })).writes as Reply[];
    assert.equal(writes.map(({ value }): unknown => value).join(), '0,1,3,6,10,15');

    const origin = (await host.call('find_origin', { variable: names.a, callId })).origin as Reply[];
    const made = origin.find(({ line }) => line === sample.at('add').line);
    assert.deepEqual([made?.callId, made?.values[names.sum]], [calls[1]?.id, '3'], JSON.stringify(origin));

    const stop = await host.move('start_debugging', { recordingId: run.recordingId, callId });
    const b = (stop.locals as Reply[] | undefined)?.find(({ name }) => name === names.b);
    assert.deepEqual([stop.state, b?.value, stop.warning], ['paused', '3', undefined], JSON.stringify(stop));
  },

  async 'a recording explains an uncaught error, a hang and a test'(bench) {
    const { sample, declaration, expected } = bench;
    const { failure } = await recordMode(bench, 'crash');
    assertAt(bench, failure.location, 'crash');
    assert.match(failure.text, expected.crash);

    // The time that the program takes to start is not known.
    let spin: Reply = {};
    for (let timeout = 1500; !spin.hang && timeout < 60_000; timeout *= 3)
      spin = await recordMode(bench, 'spin', { timeout });
    assert.equal(basename(spin.hang.stack[0].file), basename(sample.at('spin').file), JSON.stringify(spin));

    if (!declaration.test) return;
    const scriptPath = sample.path(declaration.test.program);
    const { tests } = await record(bench, { scriptPath, test: declaration.test.name });
    assert.deepEqual(tests, { passed: 1, failed: [] });
    await bench.host.refuse('record_run', { scriptPath, test: 'no_such_test', timeout: 150_000 }, 'invalid_argument');
  },
};
