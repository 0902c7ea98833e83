import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { assertAt, previewsOfSame, record } from '../../native/test/recorded.ts';
import { onEachEngine } from '../../native/test/suite.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

const { skip: missing, env } = await rust();
const skip = missing ?? (process.arch !== 'x64' || process.platform !== 'linux' ? 'needs Linux on x86-64' : undefined);
const programs = new URL('fixtures/recorded', import.meta.url);

onEachEngine([{ title: 'recording, with no debugger', skip, env }], { ...where, programs }, (suite) => {
  it('knows how each test of cargo test ended, and has the failing one whole after a hot one', async () => {
    const { tests, failure, origin, calls, suspects } = await record(suite, 'cd shop && cargo test --offline');
    assert.deepEqual(tests, { passed: 3, failed: ['tests::b_large_cart', 'tests::e_error', 'tests::f_thread'] });
    assert.match(failure.text, /left: 10\n right: 65/);
    assertAt(suite, failure.location, 'large');
    assertAt(suite, origin[0], 'arm');
    assert.deepEqual(origin[0].values, { sum: '70', discount: '60', due: '10' });
    assert.deepEqual(
      calls[0].calls.map((call: Reply) => `${call.function} ${call.args.self} ${call.returnValue}`),
      [
        'Cart::add Cart {prices: [], discount: 0} ()',
        'Cart::add Cart {prices: [10], discount: 0} ()',
        'Cart::total Cart {prices: [10, 60], discount: 60} 10',
      ],
    );
    assert.deepEqual([...new Set<string>(suspects.map((each: Reply) => each.function))].toSorted(), [
      'Cart::add',
      'Cart::total',
    ]);

    const error = await suite.host.call('query_recording', { test: 'tests::e_error' });
    assert.equal(error.origin[0].value, 'Err(ParseIntError {kind: InvalidDigit})');
    const thread = (await suite.host.call('query_recording', { test: 'tests::f_thread' })).failure;
    assertAt(suite, thread.location, 'pick');
    assert.deepEqual(thread.values, { items: '[1]', index: '2' });
  });

  it('watches a field in a test’s thread', async () => {
    await record(suite, 'cd shop && cargo test --offline b_large -- --test-threads=2');
    const [total] = (await suite.host.call('query_recording', { function: 'Cart::total' })).calls;
    const { origin, rerun } = await suite.host.call('find_origin', {
      variable: 'self.discount',
      callId: total.id,
      rerun: true,
    });
    assertAt(suite, origin[0], 'discount');
    assert.deepEqual([origin[0].value, rerun.differed], ['60', undefined]);
  });

  it('previews arguments and results of each kind, without running Debug', async () => {
    const { exitCode } = await suite.host.call('record_run', {
      scriptPath: suite.sample.path('values.rs'),
      timeout: 150_000,
    });
    assert.equal(exitCode, 0);
    assert.deepEqual(await previewsOfSame(suite), [
      '-5',
      '340282366920938463463374607431768211455',
      'true',
      "'é'",
      '0.1',
      'Green',
      String.raw`"a \"b\"\n"`,
      '"fig"',
      'b"bytes"',
      '[1, 2]',
      '[1, 2]',
      'Point {x: 1.0, y: 2.5}',
      'Triple(1, 2, 3)',
      '(1, 2)',
      'Hostile(1)',
      'Dot',
      'Line(1, 2)',
      'Named {name: "a"}',
      'Some(3)',
      'None',
      'Some(1.5)',
      'Some("a")',
      'None',
      'Ok(1)',
      'Err(2)',
      'Ok("b")',
      'Err(3)',
      '[1000000, 1000000, 1',
      '[4, 5]',
      '{"a": 1}',
      '{7}',
      '{0: 0, 1: 2, 2: 4, 3',
      '4',
      '[1]',
      '<invalid 0x8>',
    ]);
  });
});
