import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseFunction } from '../src/assignment/function-code.ts';
import { readsIn } from '../src/assignment/mentions.ts';
import { parseExactly } from '../src/delve/client.ts';
import { quote } from '../src/values/quote.ts';

test('an address keeps all 64 bits, and a string that looks like one stays as it is', () => {
  const exact = fc.property(fc.bigInt(0n, 2n ** 64n - 1n), fc.string(), (address, text) => {
    const value = `${text}{"addr":${address},`;
    const parsed = parseExactly(`{"addr":${address},"value":${JSON.stringify(value)}}`);
    assert.deepEqual([BigInt(parsed.addr), parsed.value], [address, value]);
  });
  fc.assert(exact, { seed: 4 });
});

test('a quoted string gives back every byte', () => {
  const pieces = fc.array(fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string({ unit: 'binary', maxLength: 3 })));
  const lossless = fc.property(pieces, (parts) => {
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const tokens =
      quote(bytes)
        .slice(1, -1)
        .match(/\\x..|\\u....|\\.|./gsu) ?? [];
    const read = (token: string) =>
      token.startsWith('\\x') ? Buffer.from(token.slice(2), 'hex') : Buffer.from(JSON.parse(`"${token}"`));
    assert.deepEqual(Buffer.concat(tokens.map(read)), bytes);
  });
  fc.assert(lossless, { seed: 4 });
});

test('a store to the stack is read with its offset, width and register', () => {
  const widths = fc.constantFrom(['MOVB', 1], ['MOVW', 2], ['MOVL', 4], ['MOVQ', 8]);
  const register = fc.constantFrom('AX', 'DI', 'R8', 'R12');
  const stores = fc.property(widths, register, fc.integer({ min: -4096, max: 4096 }), ([move, width], from, offset) => {
    const Text = `${move} ${from}, ${offset < 0 ? '-' : ''}0x${Math.abs(offset).toString(16)}(SP)`;
    const [{ store, load, reads, writes }] = parseFunction([{ Loc: { pc: 1, file: 'a.go', line: 1 }, Text }]);
    assert.deepEqual([store, load, reads, writes], [{ base: 'SP', offset, width }, undefined, [from], []]);
  });
  fc.assert(stores, { seed: 3 });
});

test('strings, comments, fields and longer names are no reads of a variable', () => {
  const naming = { root: 'k', expression: 'k', otherFields: [], isResult: false, isGlobal: false };
  const other = fc.oneof(
    fc.constantFrom('kk', 'p.k', 'ék', '/* k */ 1'),
    fc.string().map((text) => JSON.stringify(`k ${text}`)),
  );
  const counts = fc.property(fc.array(fc.oneof(fc.constant('k'), other)), (terms) => {
    assert.equal(readsIn(`k = f(${terms.join(', ')}) // k`, naming), terms.filter((term) => term === 'k').length);
  });
  fc.assert(counts, { seed: 3 });
});
