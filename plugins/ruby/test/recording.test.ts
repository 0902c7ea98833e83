import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { onEach, rubies, type Bench } from './bench.ts';

const record = ({ host, sample }: Bench, command: string, rest = {}) =>
  host.call('record_run', { command, cwd: sample.folder, timeout: 150_000, ...rest });

async function callsOf({ host }: Bench, name: string, rest = {}): Promise<Reply[]> {
  return (await host.call('query_recording', { function: name, ...rest })).calls;
}

const outcomes = (calls: Reply[]) => calls.map(({ returnValue, exception }) => returnValue ?? exception);

onEach('recorded', (bench) => {
  it("runs none of the program's code, and changes no object id", async () => {
    const options = { cwd: bench.sample.folder, env: bench.env, encoding: 'utf8' } as const;
    const plain = execFileSync('ruby', ['main.rb', 'hostile'], options);
    const run = await record(bench, 'ruby main.rb hostile');
    assert.deepEqual([run.exitCode, run.output, run.recorded.notRecorded], [0, plain, undefined]);
    const shown = outcomes(await callsOf(bench, 'take'));
    const small = ['[1]', '#<Ghost>', '#<Wordy: plain>', '#<ArgumentError>', '[[Circular]]', '"\\xFF\\n"'];
    assert.deepEqual(shown.slice(0, -1), small);
    assert.match(shown.at(-1), /^\[7, 7, .*, … 5000 items\]$/);
  });

  it('tells a nil from an exception, and lets a timeout through', async () => {
    const run = await record(bench, 'ruby main.rb exits');
    assert.deepEqual([run.exitCode, run.output, run.recorded.notRecorded], [0, 'timed out\n', undefined]);
    assert.deepEqual(outcomes(await callsOf(bench, 'check')), ['#<ArgumentError: odd>', 'nil']);
    assert.deepEqual(outcomes(await callsOf(bench, 'tolerant')), ['nil', 'nil']);
    assert.deepEqual(outcomes(await callsOf(bench, 'find_even')), ['4']);
  });

  it('follows threads, fibers and forks', async () => {
    const { host, sample } = bench;
    const run = await record(bench, 'ruby main.rb concurrent');
    assert.deepEqual([run.output, run.recorded.processes], ['5\n', 2]);
    const starts = await callsOf(bench, 'start');
    for (const [index, name] of [':one', ':two'].entries()) {
      const [{ id }] = await callsOf(bench, 'take', { contains: name });
      const { callers } = await host.call('query_recording', { callId: id });
      assert.deepEqual([callers[1].id, callers[1].line], [starts[index].id, sample.at('thread').line]);
    }
    assert.equal((await callsOf(bench, 'take', { contains: ':forked' })).length, 1);
    const [{ id: callId }] = await callsOf(bench, 'concurrent');
    const { origin } = await host.call('find_origin', { variable: 'got', callId });
    assert.ok(
      origin.some(({ code }) => code === 'Fiber.yield made'),
      JSON.stringify(origin),
    );
  });

  it('hot code backs off, and its rare line is kept', async () => {
    const { host, sample } = bench;
    const { recorded } = await record(bench, 'ruby main.rb hot');
    assert.ok(recorded.dropped && recorded.calls < 50_000, JSON.stringify(recorded));
    const { hits } = await host.call('query_recording', sample.at('rare'));
    const { args, returnValue } = await host.call('query_recording', { callId: hits[0].callId });
    assert.deepEqual([hits.length, args.number, returnValue], [1, '150000', '"rare"']);
  });

  it('has the changes to a field, and the guard that kept one out', async () => {
    const { host, sample } = bench;
    await record(bench, 'ruby main.rb shop');
    const written = async (variable: string) =>
      (await host.call('query_recording', { variable })).writes.map(({ value }) => value);
    assert.deepEqual(await written('@items'), ['[]', '[3]', '[3, 5]']);
    assert.equal((await written('cart.items'))[0], '[]');
    const [, refused] = await callsOf(bench, 'Cart#add');
    const { lines: ran } = await host.call('query_recording', { callId: refused.id });
    assert.deepEqual([...new Set(ran.map(({ line }) => line))], [sample.at('guard').line]);
    assert.deepEqual(outcomes(await callsOf(bench, 'total')), ['8']);
  });

  it('keeps what came before a kill, and finds the loop of a hang', async () => {
    await record(bench, 'ruby main.rb killed');
    assert.deepEqual(outcomes(await callsOf(bench, 'take')), [':last']);
    let run: Reply = {};
    for (let timeout = 1500; !run.hang?.repeating && timeout < 60_000; timeout *= 3)
      run = await record(bench, 'ruby main.rb endless', { timeout });
    assert.equal(run.failure.location.line, bench.sample.at('endless').line);
  });

  it('reads a file as it was saved, and one that loads before it does', async () => {
    const { sample } = bench;
    const twice = (name: string) => lines(`def ${name}(text)`, '\tunused = 1', '\ttext * 2', 'end');
    write(sample, 'a b/marked.rb', `\uFEFF${twice('marked').replaceAll('\n', '\r\n')}`);
    writeFileSync(sample.path('old.rb'), `# encoding: iso-8859-1\n${twice('old')}old('é')\n`, 'latin1');
    const command = `ruby -r './a b/marked' -e 'marked("x"); load "old.rb"'`;
    const run = await record(bench, command, { env: { LANG: 'C.UTF-8' } });
    assert.deepEqual([run.exitCode, run.output || '', run.recorded.notRecorded], [0, '', undefined]);
    assert.deepEqual(outcomes(await callsOf(bench, 'marked')), ['"xx"']);
    assert.deepEqual(outcomes(await callsOf(bench, 'old')), ['"\\xE9\\xE9"']);
  });

  it('names a file that it cannot read', async () => {
    write(bench.sample, 'spoilt.rb', lines('def gone = 1'));
    const spoil = 'TracePoint.new(:script_compiled) { File.write("spoilt.rb", "def") }.enable { load "spoilt.rb" }';
    const run = await record(bench, `ruby -e '${spoil}; p gone'`);
    assert.equal(run.output, '1\n');
    assert.match(JSON.stringify(run.recorded.notRecorded), /spoilt\.rb/);
  });
});

async function assertExplains(bench: Bench, command: string, mark: string, tests: object): Promise<Reply> {
  const before = readdirSync(bench.sample.folder, { recursive: true });
  const run = await record(bench, command);
  assert.deepEqual([run.exitCode, run.tests], [1, tests], JSON.stringify(run));
  assert.equal(run.failure.location.line, bench.sample.at(mark).line);
  assert.deepEqual(readdirSync(bench.sample.folder, { recursive: true }), before);
  return run;
}

function assertComesFromGross({ origin }: Reply): void {
  const made = origin.find((hop) => hop.function === 'Price.gross');
  assert.deepEqual([made?.how, made?.values.net], ['returned', '4'], JSON.stringify(origin));
}

onEach('suite', (bench) => {
  it('explains a failure under minitest and rake', async () => {
    const tests = { passed: 3, failed: ['Price#test_0005_rounds up'], skipped: 1 };
    assertComesFromGross(await assertExplains(bench, 'rake test', 'minitest-wrong', tests));
  });

  it('explains a failure under test-unit', async () => {
    await assertExplains(bench, 'ruby unit.rb', 'unit-wrong', {
      passed: 0,
      failed: ['UnitTest#test_wrong'],
      skipped: 1,
    });
  });
});

// Only Debian's Ruby has RSpec.
onEach(
  'suite',
  (bench) => {
    it('explains a failure under RSpec, and runs one example', async () => {
      const tests = { passed: 3, failed: ['Price when small rounds up'] };
      assertComesFromGross(await assertExplains(bench, 'rspec', 'rspec-wrong', tests));
      const one = { scriptPath: bench.sample.path('spec/price_spec.rb'), test: 'adds 20% (1+1)', timeout: 150_000 };
      assert.deepEqual((await bench.host.call('record_run', one)).tests, { passed: 1, failed: [] });
    });
  },
  rubies.slice(1),
);
