import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { stampOf } from 'debugmcp-plugin-api';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env, dotnet } = await dotnetSdk();
const APP = 'App/bin/Debug/App';
/** In Latin-1 with CRLF, and with a name that hides the one that the probes use. */
const OLD_FILE = [
  'static class Old',
  '{',
  '\tstatic int Clash(int DebugmcpRuntime) => DebugmcpRuntime;',
  '\tpublic static string Greet() => "café" + Clash(1);',
  '}',
].join('\r\n');

describe('recording', { skip }, () => {
  const bench = new Workbench('fixtures/recorded', env);
  const plainly = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(dotnet, args, { cwd: bench.sample.folder, env: { ...process.env, ...env } })).stdout;
  const run = (command: string, rest: object = {}): Promise<Reply> =>
    bench.host.call('record_run', { command, cwd: bench.sample.folder, timeout: 150_000, ...rest });
  const record = (mode: string, rest: object = {}): Promise<Reply> => run(`dotnet ${APP}.dll ${mode}`, rest);
  const query = (question: object): Promise<Reply> => bench.host.call('query_recording', question);
  const callsOf = async (name: string): Promise<Reply[]> => (await query({ function: name })).calls as Reply[];
  const hopAt = (origin: Reply[], mark: string): Reply | undefined =>
    origin.find(
      ({ file, line }) =>
        line === bench.sample.at(mark).line && basename(file) === basename(bench.sample.at(mark).file),
    );
  const stamps = (): string[] =>
    readdirSync(bench.sample.folder, { recursive: true, encoding: 'utf8' }).map(
      (name) => name + stampOf(bench.sample.path(name)),
    );

  before(() => {
    writeFileSync(bench.sample.path('App/Old.cs'), OLD_FILE, 'latin1');
    return plainly('build', 'App', '--disable-build-servers', '-maxCpuCount:1');
  });

  it('changes neither what any construct gives nor a file, and names the function that it cannot rewrite', async () => {
    const untouched = stamps();
    const { output, exitCode, recorded } = await record('syntax');
    assert.deepEqual([exitCode, output], [0, await plainly(`${APP}.dll`, 'syntax')]);
    assert.deepEqual(stamps(), untouched);
    assert.equal(recorded.notRecorded.length, 1, JSON.stringify(recorded));
    assert.match(recorded.notRecorded[0].reason, /^Old.Clash in Old.cs could not be rewritten/);
    assert.equal((await callsOf('Greet')).length, 1);
  });

  it('has the values of references, spans, iterators, lambdas and async calls', async () => {
    await record('syntax');
    assert.deepEqual((await callsOf('Swap'))[0]?.args, { left: '1', right: '3' });
    assert.equal((await callsOf('Slot'))[0]?.returnValue, '1');
    assert.deepEqual((await callsOf('Double'))[0]?.args, { numbers: '[1, 2, 3]' });
    assert.equal((await callsOf('Reader.Take'))[0]?.returnValue, '"fig"');
    const valuesOf = async (variable: string, name: string): Promise<unknown[]> =>
      ((await query({ variable, function: name })).writes as Reply[]).map(({ value }): unknown => value);
    assert.deepEqual(await valuesOf('numbers', 'References'), ['[1, 2, 3]', '[2, 4, 6]']);
    assert.deepEqual(await valuesOf('tick', 'Ticks'), ['0', '1']);
    assert.match(JSON.stringify((await callsOf('Above'))[0]), /20.*40/);
    const [{ id: callId, returnValue }] = (await callsOf('Cart.Add')) as [Reply];
    const callers = ((await query({ callId })).callers as Reply[]).map((caller): unknown => caller.function);
    assert.deepEqual([returnValue, callers], ['67', ['Cart.TotalLater', 'Syntax.Run', 'Program.Main']]);
    assert.deepEqual((await callsOf('Functions.<lambda>.<lambda>'))[0]?.returnValue, '3');
  });

  it("runs none of the program's code, and keeps no object alive", async () => {
    const { output } = await record('hostile');
    assert.equal(output, 'alive False\n');
    const shown = (await callsOf('Hostile.Take')).map(({ args }) => String(args.value));
    assert.equal(shown[0], 'Loud { Plain = 7, Self = [Circular] }');
    assert.deepEqual(
      [...shown.slice(1, 4), shown[7]],
      ['[1, 2]', 'LoudError(null)', 'Late { Field = 8 }', '"a\\"\\n\\ud800"'],
    );
    assert.match(shown[6] ?? '', /^\[0, 0, .*… 1000000 items\]$/);
    assert.deepEqual(shown.slice(8, 13), [
      '"ok"',
      '"héllo"u8',
      '[0, 200]',
      '"od"u8',
      'IOException("outer") ---> FormatException("inner")',
    ]);
  });

  it('knows tests by their attributes, and follows a wrong value into another project and another test', async () => {
    const { tests, failure, origin } = await record('tests');
    const failed = ['CartTests.Taxed', 'CartTests.Discounted', 'CartTests.HandsOverATask', 'BrokenSetUp.BrokenSetUp'];
    assert.deepEqual([tests.passed, tests.failed], [2, failed]);
    assert.match(failure.text, /Expected: 20/);
    assert.equal(hopAt(origin, 'rate')?.values.rate, '0', JSON.stringify(origin));
    assert.equal(hopAt(origin, 'holiday')?.test, 'CartTests.Holiday', JSON.stringify(origin));
    const writes = (await query({ variable: 'cart.Discount' })).writes as Reply[];
    assert.equal(hopAt(writes, 'discount')?.value, '5', JSON.stringify(writes));
  });

  it('backs off in hot code, and has room for the last test of a long run', async () => {
    const { tests, recorded, calls } = await record('many');
    assert.deepEqual([tests.passed, tests.failed], [11, ['ManyTests.Sums']]);
    assert.ok(recorded.dropped.calls > 0);
    assert.match(JSON.stringify(calls), /"ManyTests.One".*"run":"12".*"returnValue":"2"/);
  });

  it('keeps the calls of several threads apart', async () => {
    await record('threads');
    const { calls, total } = await query({ function: 'Square' });
    assert.equal(total, 200);
    for (const { args, returnValue } of calls as Reply[]) assert.equal(Number(returnValue), args.side ** 2);
  });

  it('keeps all that came before a kill, and says where a hot loop hangs', async () => {
    assert.match(JSON.stringify((await record('kill')).recorded.notRecorded), /stops before its end/);
    assert.equal((await callsOf('Square'))[0]?.returnValue, '144');
    let reply: Reply = {};
    for (let timeout = 2000; !reply.hang && timeout < 60_000; timeout *= 3) reply = await record('hang', { timeout });
    assert.ok(
      (reply.hang.stack as Reply[]).some(({ line }) => line === bench.sample.at('hang').line),
      JSON.stringify(reply),
    );
  });

  it("shows an app's own executable its own folder, resources and arguments", async () => {
    const { output, recorded } = await run(`${APP} places 'a b' ''`, { env: { DOTNET_ROOT: dirname(dotnet) } });
    assert.equal(output, await plainly(`${APP}.dll`, 'places', 'a b', ''));
    assert.equal(recorded.calls, 1);
  });

  it('runs an assembly as it was built if its source has changed since', async () => {
    appendFileSync(bench.sample.path('Shop/Cart.cs'), '\n');
    const { tests, recorded } = await record('tests');
    assert.equal(tests.passed, 2);
    assert.match(JSON.stringify(recorded.notRecorded), /Shop.dll ran as it was built: Cart.cs has changed since/);
  });
});
