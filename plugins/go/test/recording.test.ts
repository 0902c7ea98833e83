import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, it } from 'node:test';
import { env, fixture, host, skip, startHost } from './bench.ts';

describe('recording Go', { skip }, () => {
  const sample = fixture('recorded');
  const WITH_CGO = { CGO_ENABLED: '1', CC: 'cc' };
  const record = (command: string, rest = {}, on = host) =>
    on.call('record_run', { command, cwd: sample.folder, timeout: 170_000, ...rest });
  const trouble = (mode: string, rest = {}) =>
    host.call('record_run', { scriptPath: sample.path('trouble'), cwd: sample.folder, args: [mode], ...rest });
  const query = (args: object) => host.call('query_recording', args);
  const plainly = (command: string) =>
    spawnSync('sh', ['-c', command], { cwd: sample.folder, env: { ...process.env, ...env }, encoding: 'utf8' });
  const line = (mark: string) => sample.at(mark).line;
  const callsOf = async (name: string) => {
    const all = [];
    for (let total = 1; all.length < total;) {
      const page = await query({ function: name, start: all.length, count: 50 });
      total = page.total;
      all.push(...page.calls);
    }
    return all;
  };

  it('follows a value to another test that changed a map', async () => {
    const { tests, failure } = await record("go test ./shop -run 'Holiday|TestTax'");
    assert.deepEqual(tests, { passed: 1, failed: ['TestTax'] });
    assert.deepEqual([failure.text, failure.location.line], ['got 0, want 20', line('tax')]);
    const [{ id: callId }] = await callsOf('Tax');
    const { origin } = await host.call('find_origin', { variable: 'rate', callId });
    const change = origin.find(({ how }) => how === 'mutated');
    assert.deepEqual([change.line, change.test], [line('holiday'), 'TestHoliday']);
  });

  it('keeps the failing row of a long table whole, and sees what a library changed', async () => {
    const { failure, origin, recorded } = await record('go test ./shop -run Table');
    assert.deepEqual([failure.location.line, failure.values], [line('row'), { row: '170' }]);
    assert.ok(origin.some((hop) => hop.line === line('built') && hop.how === 'mutated'));
    assert.ok(origin.some((hop) => hop.code === 'return "oops"'));
    assert.ok(recorded.dropped.calls > 100_000 && recorded.lines < 200_000, JSON.stringify(recorded));
    const expected = Array.from({ length: 171 }, (_, row) => 4 + 300 * `row${row}`.length);
    assert.equal(recorded.calls + recorded.dropped.calls, 1 + expected.reduce((a, b) => a + b));
  });

  it('tells parallel subtests, examples and a panic apart', async () => {
    const { tests } = await record("go test ./shop -run 'Group|Example'");
    assert.deepEqual(tests.failed.toSorted(), ['ExampleTax', 'TestGroup', 'TestGroup/row170']);
    assert.equal(tests.passed, 1);
    assert.equal((await query({ test: 'TestGroup/row170' })).failure.text, 'got "oops", want "A B"');
    const { failure, recorded } = await record('go test ./shop -run Panic');
    assert.deepEqual([failure.test, failure.location.line], ['TestPanic/empty', line('first')]);
    assert.equal(failure.text, 'panic: runtime error: index out of range [0] with length 0');
    assert.equal(recorded.notRecorded, undefined);
    const wrong = { scriptPath: sample.path('shop'), test: 'TestGroup/a c' };
    assert.match(await host.refuse('record_run', wrong, 'invalid_argument'), /TestGroup\/a_b/);
  });

  it('changes nothing that a program prints, however its source is saved', async () => {
    const path = sample.path('syntax/main.go');
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`);
    const { output, recorded } = await record('go run ./syntax');
    assert.deepEqual(
      [output, recorded.notRecorded, recorded.calls],
      [plainly('go run ./syntax').stdout, undefined, 17],
    );
    assert.equal((await callsOf('blank'))[0].returnValue, '(0, "")');
  });

  it('shows values without running their methods', async () => {
    assert.equal((await trouble('values', { timeout: 170_000 })).exitCode, 0);
    const calls = await callsOf('show');
    const shown = calls.map(({ args }) => args.value);
    assert.deepEqual(
      [0, 2, 3, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16].map((index) => shown[index]),
      [
        'loud{Name: "a"}',
        'map["a": nil, "b": [2]]',
        'map[]',
        String.raw`"a\"\n\xff\x00é"`,
        '[]byte("hi")',
        'error("no luck")',
        'nil',
        'nil',
        undefined,
        '&Builder("so far")',
        '2024-02-29T00:00:00.5Z',
        'chan (0 of 2 buffered)',
        'complex(1, -2)',
      ],
    );
    assert.deepEqual(shown.slice(17, 22), [
      '[0, 255]',
      '[0s, 1.5µs, -1h30m0.05s]',
      '192.0.2.1',
      `&${-(2n ** 100n)}`,
      'false',
    ]);
    assert.equal(shown[1], '&node{next: [Circular], size: 1}');
    assert.match(shown[4], /^map\[\d+: true, \d+: true/);
    const { origin } = await host.call('find_origin', { variable: 'value', callId: calls.at(-1).id });
    assert.ok(origin.some((hop) => hop.function === 'box.put' && hop.how === 'mutated'));
  });

  it('writes numbers as Go does', async () => {
    await trouble('numbers');
    const calls = await callsOf('number');
    assert.equal(calls.length, 611);
    for (const { args } of calls) assert.equal(`"${args.value}"`, args.text);
  });

  it('gives a goroutine the call that started it', async () => {
    await trouble('goroutines');
    const starts = await callsOf('start');
    for (const { id, args } of await callsOf('work')) {
      const [caller] = (await query({ callId: id })).callers;
      assert.deepEqual([caller.callId ?? caller.id, caller.line], [starts[Number(args.id)].id, line('go')]);
    }
  });

  it('tells a panic from a return, in hot code too', async () => {
    assert.equal((await trouble('recovered')).failure, undefined);
    assert.deepEqual(
      (await callsOf('divide')).map((call) => call.exception ?? call.returnValue),
      ['panic: runtime error: integer divide by zero', '2'],
    );
    const { failure, recorded } = await trouble('hot');
    assert.deepEqual([failure.location.line, failure.values], [line('divide'), { a: '1', b: '0' }]);
    assert.equal(recorded.calls + recorded.dropped.calls, 3_000_002);
    assert.equal((await trouble('loud')).exitCode, 4);
  });

  it('keeps what came before a kill, a deadlock or a hang', async () => {
    assert.equal((await trouble('killed')).signal, 'SIGKILL');
    assert.equal((await callsOf('divide'))[0].returnValue, '2');
    const deadlock = await trouble('deadlock');
    assert.equal(deadlock.failure.location.line, line('stuck'));
    assert.match(deadlock.output, /all goroutines are asleep/);
    assert.equal((await trouble('spin', { timeout: 2000 })).failure.location.line, line('spin'));
  });

  it('reads what other goroutines write, and neither adds a race nor hides one', async () => {
    const { tests, output } = await record('go test -race ./hostile', { env: WITH_CGO });
    assert.deepEqual(tests, { passed: 2, failed: ['TestRealRace'] }, output);
  });

  it('leaves variables on a stack that grows, and shows them right', async () => {
    assert.deepEqual((await record('go test ./hostile -run Heap')).tests, { passed: 1, failed: [] });
    const { calls } = await query({ function: 'descend', start: 1, count: 40 });
    assert.ok(calls.length > 20);
    for (const { args } of calls) assert.equal(args.total, `&[${Number(args.depth) + 1}, 0]`);
  });

  it('works with cgo, coverage and vet', async () => {
    const { output, recorded } = await record('go test -cover ./native', { env: WITH_CGO });
    assert.match(output, /coverage: 100.0% of statements/);
    assert.equal(recorded.notRecorded, undefined);
    const { writes } = await query({ variable: 'doubled' });
    assert.deepEqual([writes.length, writes[0].line, writes[0].value], [1, line('doubled'), '8']);
    const cover = 'go test -covermode=atomic ./shop -run Holiday\\|TestTax';
    assert.equal(/coverage.*/.exec((await record(cover)).output)[0], /coverage.*/.exec(plainly(cover).stdout)[0]);
    mkdirSync(sample.path('vetted'));
    const source = 'package vetted\nimport "testing"\nfunc TestIt(t *testing.T) { t.Logf("%d", "text") }\n';
    writeFileSync(sample.path('vetted/it_test.go'), source);
    assert.match((await record('go test ./vetted')).output, /it_test\.go:3:37: .*wrong type string/);
  });

  it("keeps the user's overlay, -toolexec and -exec, and names a file that it cannot rewrite", async () => {
    writeFileSync(sample.path('other.txt'), 'package main\n\nfunc main() { println(clash(21)) }\n');
    writeFileSync(sample.path('overlay.json'), JSON.stringify({ Replace: { 'odd/main.go': 'other.txt' } }));
    writeFileSync(sample.path('wrap'), '#!/bin/sh\nbasename "$1" >> "$0.log"\nexec "$@"\n', { mode: 0o755 });
    const wrap = sample.path('wrap');
    const { output, recorded } = await record(
      `go run -overlay overlay.json -toolexec "'${wrap}'" -exec "'${wrap}'" ./odd`,
    );
    assert.deepEqual([output, recorded.calls], ['42\n', 1]);
    assert.match(recorded.notRecorded[0].files[0], /odd\/clash\.go$/);
    assert.match(readFileSync(`${wrap}.log`, 'utf8'), /compile\n[^]*link\n[^]*odd\n/);
  });

  it("leaves nothing rewritten in the user's tree or build cache", async () => {
    const since = sample.path('since');
    writeFileSync(since, '');
    const { recorded } = await record('go build -o app ./trouble && ./app recovered');
    assert.equal(recorded.calls, 5);
    assert.ok(!readFileSync(sample.path('app')).includes('debugmcp/recorder'));
    await record('go test ./shop -count=1 -run Holiday', { exclude: ['shop.go'] });
    // Other tests build the rewriter itself, which holds the recorder's name but not this one.
    const search = `find "$(go env GOCACHE)" -type f -newer since -exec grep -l 'shop\\._dmcpPackage' {} +`;
    assert.equal(plainly(search).stdout, '');
    assert.match((await record('./app recovered')).recorded.notRecorded[0].reason, /app ran unrecorded.*built earlier/);
  });

  it('records a dependency that `include` names', async () => {
    mkdirSync(sample.path('uses'));
    const source = 'package main\nimport "container/list"\nfunc main() { list.New().PushBack(7) }\n';
    writeFileSync(sample.path('uses/main.go'), source);
    await record('go run ./uses', { include: ['container/list'] });
    assert.equal((await callsOf('List.PushBack'))[0].args.v, '7');
  });

  it('needs no C compiler', async () => {
    const bin = join(host.folder, 'bare');
    mkdirSync(bin);
    for (const tool of [plainly('command -v go').stdout.trim(), '/bin/sh'])
      symlinkSync(tool, join(bin, basename(tool)));
    const bare = await startHost({ PATH: bin });
    try {
      assert.deepEqual((await record('go test ./shop -run TestTax', {}, bare)).tests, { passed: 1, failed: [] });
    } finally {
      await bare.close();
    }
  });
});
