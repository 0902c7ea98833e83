import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { Sample, TestHost } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { config } from './support.ts';
import { recordedNewest, recordedOldest } from './toolchains.ts';

// Neither has debugpy, which recording does not need.
const toolchains = { '3.9': await recordedOldest(), '3.14': await recordedNewest() };
const host = await TestHost.start({ config });
after(() => host.close());

const query = (args) => host.call('query_recording', args);
const hops = ({ origin }) => origin.map(({ how, code }) => `${how}: ${code}`);

/** `record` runs a line in a copy of a fixture. */
function on(versions, fixture, title, body) {
  for (const version of versions) {
    const { skip, env } = toolchains[version];
    test(`${title} (${version})`, { skip, timeout: 180_000 }, () => {
      const { folder } = new Sample(new URL(`fixtures/recording/${fixture}`, import.meta.url), host.folder);
      const record = (command, more = {}) =>
        host.call('record_run', { command, cwd: folder, env, timeout: 150_000, ...more });
      const plain = (command) =>
        execFileSync('sh', ['-c', command], { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8' });
      return body({ record, plain, folder });
    });
  }
}
const BOTH = Object.keys(toolchains);

function assertTaxExplained(run) {
  assert.deepEqual([run.tests.passed, run.tests.failed.length, run.tests.skipped], [2, 5, 1], JSON.stringify(run));
  assert.deepEqual(hops(run), [
    'returned: return amount * rate // 100',
    'assigned: rate = RATES[kind]',
    'mutated: shop.RATES["std"] = 0',
  ]);
  assert.match(run.origin[2].test, /test_2_holiday/);
  assert.match(
    JSON.stringify(run.calls),
    /"function":"tax".*?"args":\{"amount":"100","kind":"'std'"\},"returnValue":"0"/,
  );
  assert.equal(run.recorded.notRecorded, undefined);
}

on(BOTH, 'shop', 'an origin follows returns, aliases, other tests and what did not happen', async ({ record }) => {
  const run = await record('python -m unittest');
  assertTaxExplained(run);
  assert.ok(JSON.stringify(run).length < 3000);
  const cheap = await query({ test: 'cheap' });
  assert.deepEqual([hops(cheap)[1], cheap.origin[1].values], ['branch: if price >= 10:', { price: '10' }]);
  assert.equal(hops(await query({ test: 'price' }))[1], 'branch: if name == key.upper():');
  assert.deepEqual(hops(await query({ test: 'cart' })), ['mutated: alias.total = 99']);
  const { suspects } = await query({ test: 'heavy' });
  assert.deepEqual(
    suspects.map(({ why, code }) => `${why}: ${code}`),
    ['first different branch: if weight > 20:', 'only the failing run: return weight * 3'],
  );
  assert.equal((await query({ variable: 'cart.total' })).writes.map(({ value }) => value).join(), '0,3,99');
  const missed = await query({ file: 'shop.py', statement: 'return price' });
  assert.deepEqual([missed.total, missed.passedBy[0].values], [0, { name: "'fig'", key: "'fig'" }]);
  assert.equal((await query({ function: 'shipping', contains: '90' })).calls[0].args.weight, '30');
});

on(BOTH, 'shop', 'pytest is recorded beside coverage, which measures the same', async ({ record, plain }) => {
  const command = 'coverage run --branch -m pytest -q';
  const measured = plain(`${command} >/dev/null; coverage report -m; rm .coverage`);
  assertTaxExplained(await record(command));
  assert.equal(plain('coverage report -m'), measured);
});

on(['3.14'], 'shop', 'xdist, Django, uv and tox are recorded', async ({ record, folder }) => {
  assertTaxExplained(await record('pytest -q -n 2 --dist loadfile'));
  write({ folder }, 'site_settings.py', 'SECRET_KEY = "x"\n');
  assertTaxExplained(await record('PYTHONPATH=. django-admin test --settings site_settings'));
  assertTaxExplained(await record('uv run --offline --no-project --no-cache python -m unittest'));
  write({ folder }, 'tox.ini', lines('[testenv]', 'skip_install = true', 'commands = python -m unittest'));
  assertTaxExplained(await record('VIRTUALENV_NO_SEED=1 tox -q --no-list-dependencies'));
});

on(BOTH, 'odd', 'threads, tasks, generators and child processes have their true parents', async ({ record }) => {
  const run = await record('python concurrent_work.py');
  assert.deepEqual([run.output, run.failure, run.recorded.processes], ['6 a!b!\n', undefined, 3]);
  assert.equal(run.recorded.notRecorded, undefined);
  const parentsOf = async (name) => {
    const { calls } = await query({ function: name });
    const each = await Promise.all(calls.map(({ id }) => query({ callId: id })));
    return each.map(({ returnValue, callers }) => `${returnValue} ${callers[0].function}:${callers[0].line}`).sort();
  };
  assert.deepEqual(await parentsOf('square'), ['16 in_fork:42', '25 <module>:47', '4 in_thread:31', '9 in_pool:37']);
  assert.deepEqual(await parentsOf('fetch'), ["'a!' fetch_both:24", "'b!' fetch_both:25"]);
  assert.deepEqual((await query({ function: 'evens' })).calls[0].yielded, ['0', '2', '… 3 in all']);
  assert.ok(hops(await host.call('find_origin', { value: 'a!b!' })).includes('returned: return key + "!"'));
});

on(
  BOTH,
  'odd',
  'recording runs none of the program’s code, and changes nothing that it sees',
  async ({ record, plain }) => {
    const run = await record('python hostile.py');
    assert.deepEqual([run.output, run.exitCode], [plain('python hostile.py'), 0]);
    assert.doesNotMatch(JSON.stringify(run.recorded), /the recorder met/);
    assert.equal((await query({ function: 'keep', start: 4, count: 1 })).calls[0].args.value, '<int of 16610 bits>');
  },
);

on(BOTH, 'odd', 'hot code backs off and says so, and the failure after it is whole', async ({ record }) => {
  const { failure, recorded, calls } = await record('python endings.py hot');
  assert.deepEqual([failure.text, failure.location.function], ['KeyError: total 159999600000', 'last']);
  assert.match(JSON.stringify(calls), /"function":"hot".*?"returnValue":"159999600000"/);
  const doubles = await query({ function: 'double' });
  assert.equal(doubles.total + recorded.dropped.calls, 400_001);
  assert.match(doubles.gap, /include/);
  const { lines: folded } = await query({ callId: (await query({ function: 'hot' })).calls[0].id });
  assert.match(JSON.stringify(folded), /more passes.*return total/);
});

on(BOTH, 'odd', 'a hang, a kill and a full disk keep what was recorded', async ({ record }) => {
  const hung = async (mode) => {
    for (let timeout = 1000; ; timeout *= 3) {
      const run = await record(`python endings.py ${mode}`, { timeout });
      if (run.output && (mode === 'wait' || run.hang.repeating)) return run;
    }
  };
  const loop = await hung('loop');
  assert.deepEqual(
    loop.hang.repeating.map(({ code }) => code),
    ['while balance != 0:', 'balance -= 2'],
  );
  assert.match(JSON.stringify(loop.calls), /"args":\{"balance":"7"\},"unfinished":true/);
  assert.equal((await hung('wait')).failure.code, 'threading.Event().wait()');

  const killed = await record('exec python endings.py kill');
  assert.deepEqual([killed.failure.text, killed.failure.location.line], ['Ended by SIGKILL', 36]);
  assert.match(killed.recorded.notRecorded[0].reason, /stops before its end/);
  assert.ok(hops(await host.call('find_origin', { value: 'twice 21 is 42' })).includes('returned: return number * 2'));

  const full = await record('ulimit -f 600; python endings.py hot');
  assert.deepEqual([full.exitCode, full.failure.text], [1, 'KeyError: total 159999600000']);
  assert.equal(full.failure.location.line, 24);
  assert.match(full.recorded.notRecorded[0].reason, /could not grow/);
});

on(['3.14'], 'shop', 'include, exclude and compareWith choose what is looked at', async ({ record, folder }) => {
  write(
    { folder },
    'main.py',
    lines('import sys, shop, shlex', 'assert shop.shipping(int(shlex.quote(sys.argv[1]))) < 9'),
  );
  const { recordingId: compareWith } = await record('python main.py 1', { include: ['shlex'] });
  assert.equal((await query({ function: 'quote' })).calls[0].returnValue, "'1'");
  assert.equal((await record('python main.py 30', { compareWith })).suspects[0].code, 'if weight > 20:');
  assert.equal((await record('python main.py 30', { exclude: ['sh*.py'] })).recorded.calls, 1);
  assert.match((await record('python -c pass')).recorded.notRecorded[0].reason, /None of your code was recorded/);
});

on(['3.14'], 'shop', 'a long run keeps its room for a failure at its end', async ({ record, folder }) => {
  const source = lines(
    'import pytest, shop',
    '@pytest.mark.parametrize("n", range(60))',
    'def test_many(n):',
    '    assert len(shop.cheap([("fig", 1)] * 3000)) == 3000',
    'def test_last():',
    '    assert shop.shipping(30) == 60',
  );
  write({ folder }, 'test_long.py', source);
  const run = await record('pytest -q test_long.py', { include: ['shop.py'] });
  assert.deepEqual([run.tests.passed, hops(run)[0]], [60, 'returned: return weight * 3']);
  assert.match(run.recorded.notRecorded[0].reason, /only which lines ran is kept/);
  assert.equal(run.recorded.notRecorded.length, 1);
});
