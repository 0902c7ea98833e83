import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

const TYPES = ['i8', 'u8', 'i32', 'u64', 'i128'];
const OPERATORS = ['+', '-', '*', '/', '%', '&', '|', '^', '<<', '>>'];

let seed = 22;
function pick<Item>(items: Item[]): Item {
  seed = (Math.imul(seed, 1_103_515_245) + 12_345) >>> 0;
  return items[(seed >>> 16) % items.length];
}

/** Mostly without brackets, so that precedence decides. */
function expression(type: string, depth: number): string {
  if (depth === 0) return pick([`small_${type}`, `small_${type}`, `!small_${type}`, `big_${type}`, `3${type}`]);
  const [left, right] = [expression(type, depth - 1), expression(type, pick([0, depth - 1]))];
  const plain = `${left} ${pick(OPERATORS)} ${right}`;
  const method = `(${left}).${pick(['wrapping', 'saturating'])}_${pick(['add', 'sub', 'mul'])}(${right})`;
  return pick([plain, plain, plain, `(${plain})`, method, `((${expression(pick(TYPES), depth - 1)}) as ${type})`]);
}

onEachEngine((await engines(await rust())).slice(0, 1), where, (suite) => {
  it('computes random integer expressions as rustc does, and fails where the program panics', async () => {
    const sources = Array.from({ length: 150 }, () => expression(pick(TYPES), 3));
    const lines = [
      '#![allow(warnings, arithmetic_overflow, unconditional_panic)]',
      'fn main() { std::panic::set_hook(Box::new(|_| {}));',
      ...TYPES.map((type) => `let (small_${type}, big_${type}) = std::hint::black_box((2${type}, ${type}::MAX - 9));`),
      ...sources.map((each) => `println!("{:?}", std::panic::catch_unwind(|| ${each}).ok());`),
      'println!(); }',
    ];
    const file = suite.sample.path('arithmetic.rs');
    writeFileSync(file, lines.join('\n'));
    await suite.start('arithmetic.rs', [{ file, line: lines.length }], { breakOnExceptions: 'none' });
    const printed = (await suite.host.output('stdout')).split('\n');
    for (const [index, source] of sources.entries()) {
      const { result, error } = await suite.host.attempt('evaluate_expression', { expression: source });
      assert.equal(error?.includes('would panic') ? 'None' : (error ?? `Some(${result})`), printed[index], source);
    }
  });
});
