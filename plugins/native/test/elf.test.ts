import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { it } from 'node:test';
import fc from 'fast-check';
import { Elf } from '../src/command/elf.ts';
import { languageOf } from '../src/command/ownership.ts';

const skip = process.platform !== 'linux' && 'Only Linux has ELF programs';

it('reads the sections of a program, and takes any damage to it without an error', { skip }, (t) => {
  assert.equal(new Elf('/bin/true').holds(['.dynstr'], ['libc.so']), true);
  assert.equal(new Elf('/bin/true').holds(['.dynstr'], ['libcob.so']), false);
  const folder = mkdtempSync(join(tmpdir(), 'elf-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const [whole, path] = [readFileSync('/bin/true'), join(folder, 'damaged')];
  // The header lies at the start, and the table of sections at the end.
  const change = fc.tuple(fc.oneof(fc.nat(63), fc.integer({ min: -2048, max: -1 })), fc.nat(255));
  const property = fc.property(fc.array(change), fc.nat(4096), (changes, cut) => {
    const bytes = Buffer.from(whole);
    for (const [at, value] of changes) bytes[(at + bytes.length) % bytes.length] = value;
    writeFileSync(path, cut % 2 ? bytes : bytes.subarray(0, bytes.length - cut));
    assert.equal(languageOf(new Elf(path)), 'cpp');
  });
  fc.assert(property, { seed: 1 });
});
