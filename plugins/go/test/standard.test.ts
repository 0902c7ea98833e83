import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, fixture, host, skip, start, valuesOf } from './bench.ts';

const sample = fixture('standard');

test("the standard library's types read as they are thought of", { skip }, async () => {
  const { long, order, cancel, ...locals } = valuesOf((await start(sample, ['first'])).locals);
  const missing = '&PathError{Op: "open", Path: "/no/such/file", Err: ENOENT (2)}';
  const expected = {
    text: String.raw`[]byte("naïve\n")`,
    binary: '[0, 1, 255]',
    runes: '[]rune("héllo") = [104, 233, 108, 108, 111]',
    numbers: '[100, 200, 300]',
    when: '2024-02-29T12:00:00.5+05:30',
    wait: '1h30m0.25s',
    missing,
    wrapped: `error("start: load: open /no/such/file: no such file or directory", cause: ${missing})`,
    joined: 'errors.Join(error("a"), &Problem{ID: 2})',
    typedNil: '(*main.Problem)(nil)',
    buffer: 'Buffer("unread")',
    builder: 'Builder("built")',
    large: '-123456789012345678901234567890',
    address: '192.0.2.1',
    address6: '2001:db8::1',
    count: '-3',
    ready: 'true',
    latest: '&{R: 1}',
    lock: 'Mutex(locked)',
    ctx: 'context.Background.WithValue("user": 7).WithCancel[done: error("context canceled")]',
    shapes: '[Circle{R: 2}, &Circle{R: 3}, 4, nil]',
    color: 'Green (1)',
    outOfRange: '3',
    mode: 'Read | Execute (5)',
    permissions: '384',
    self: '[[Circular]]',
  };
  assert.deepEqual(locals, expected);
  // A value that an expression has made is read by other code than a variable.
  for (const [name, value] of Object.entries(expected)) assert.equal(await evaluate(`*&${name}`), value);

  assert.match(cancel, /^context\.WithCancel/);
  assert.match(long, /^\[\]byte\("abab.*…/);
  assert.equal(await evaluate('long'), `[]byte("${'ab'.repeat(200)}")`);
  assert.match(order, /Lines: \[0, .*… 100 items\].*…\}/);
  assert.match(await evaluate('order'), /^[^…]*Notes: map\["a": &\{R: 0\}\][^…]*$/);
  const cut = await host.call('evaluate_expression', { expression: 'order.Lines', maxLength: 100 });
  assert.match(cut.result, /^\[(0, ){20,}… 100 items\]$/);
  assert.equal(cut.truncated, true);

  for (let step = 0; step < 3; step++) {
    const changed = (await host.move('step_over')).locals.filter((each) => each.changed).map(({ name }) => name);
    assert.deepEqual(changed, step < 2 ? ['order'] : []);
  }
});
