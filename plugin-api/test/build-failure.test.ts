import assert from 'node:assert/strict';
import { it } from 'node:test';
import { buildFailure } from '../src/build-failure.ts';

const WARNINGS = [
  'warning: unused variable: `error`',
  ' --> src/error.rs:1:19',
  '1 | fn f(x: u8, error: u8) -> error::Kind {',
  "error.c:3:7: warning: unused variable 'error' [-Wunused-variable]",
  "a.c:4:1: note: in this call: error: 'x'",
  '    int error: 3;',
  '[WARNING] /src/Error.java:[3,1] error is deprecated: use another',
].join('\n');

const ERRORS = [
  'error[E0308]: mismatched types',
  'error: linking with `cc` failed',
  "a.c:9:1: error: expected ';'",
  'a.c:1:10: fatal error: b.h: No such file or directory',
  "a.c:(.text+0x5): undefined reference to `missing'",
  'Error: Symbol at (1) has no IMPLICIT type',
  'A.cs(3,1): error CS1002: ; expected',
  '[ERROR] /src/A.java:[3,1] cannot find symbol',
];

for (const error of ERRORS) {
  it(`passes over warnings to show: ${error}`, () => {
    const { cause, advice } = buildFailure('It failed', `${`${WARNINGS}\n`.repeat(20)}${error}\nits details`);
    assert.equal(cause, `It failed:\n${error}\nits details\n(There is more.)`);
    assert.equal(advice, 'Fix that, then start again.');
  });
}
