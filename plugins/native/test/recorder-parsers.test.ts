import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import fc from 'fast-check';
import { Image } from '../src/recorder/binary/image.ts';
import { decodeAll } from '../src/recorder/binary/x86.ts';
import { mentionsIn } from '../src/recorder/source/mentions.ts';
import { parseBody } from '../src/recorder/source/statements.ts';
import { Source } from '../src/recorder/source/tokens.ts';

const skip = process.arch !== 'x64' || process.platform !== 'linux' ? 'needs Linux on x86-64' : undefined;

it('finds the instructions that objdump finds, in all of the C library', { skip }, () => {
  const path = execFileSync('cc', ['-print-file-name=libc.so.6'], { encoding: 'utf8' }).trim();
  const listing = execFileSync('objdump', ['-d', '-j', '.text', '-z', '--no-show-raw-insn', path], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const expected = new Set([...listing.matchAll(/^ +([\da-f]+):\t/gm)].map(([, address]) => parseInt(address, 16)));
  const image = new Image(path);
  const found = decodeAll(image.section('.text'), image.elf.addressOf('.text')) ?? [];
  // objdump joins a wait to the x87 instruction after it.
  const own = found.filter(({ address }, index) => expected.has(address) || found[index - 1].opcode !== 0x9b);
  assert.deepEqual([own.length, own.find(({ address }) => !expected.has(address))], [expected.size, undefined]);
});

it('decodes any bytes wholly or not at all', () => {
  const isWhole = (bytes: Uint8Array): boolean => {
    const all = decodeAll(Buffer.from(bytes), 0);
    return !all || Buffer.concat(all.map((each) => each.bytes)).equals(bytes);
  };
  fc.assert(fc.property(fc.uint8Array(), isWhole), { seed: 7, numRuns: 2000 });
});

function outline(text: string, isRust: boolean): string[] {
  const source = new Source('a', text, isRust);
  return [...new Set(parseBody(source, 0, false).owners.values())].map((statement) => {
    const changed = mentionsIn(source, statement).filter(({ use }) => use !== 'reads');
    const marks = [statement.kind, statement.parent && `in ${source.text(statement.parent.tokens[0])}`];
    return [source.text(statement.tokens[0]), ...marks, ...changed.map(({ use, names }) => `${use} ${names.join('.')}`)]
      .filter(Boolean)
      .join(', ');
  });
}

it('finds the statements of C, and what each changes', () => {
  const text =
    'int f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n do *p++ = \'}\'; /* { */ while (n--);\n switch (k) { case 1: s->t.u += R"(")"[0]; break; }\n return g(&x); }';
  assert.deepEqual(outline(text, false).slice(-6), [
    '*, in while, updates p',
    'while, loop, updates n',
    'switch, branch, passes k',
    's, in switch, updates s.t.u',
    'break, jump, in switch',
    'return, return, lends x',
  ]);
});

it('finds the statements of Rust, and its tail expressions', () => {
  const text =
    "fn f<'a>() { /* /* } */ */ 'all: for P { x } in ps { v[x] = '{'; }\n match o { None => panic!(), _ => { self.n += 1; P { x: 1 } } } }";
  assert.deepEqual(outline(text, true), [
    'for, loop',
    'v, in for, changes v',
    'match, branch',
    'None, in match',
    'panic, throw, in match',
    '_, in match',
    'self, in match, updates self.n',
    'P, return, in match',
  ]);
});

it('comes to an end on any run of tokens', () => {
  const word = fc.constantFrom(
    ...'{ } ( ) [ ] ; : , = => | if else do while for in let match case return x # " \n'.split(' '),
  );
  const parses = (words: string[], isRust: boolean, isClosure: boolean): void => {
    const source = new Source('a', `{ ${words.join(' ')} }`, isRust);
    for (const statement of parseBody(source, 0, isClosure)?.owners.values() ?? []) mentionsIn(source, statement);
  };
  fc.assert(fc.property(fc.array(word, { size: 'medium' }), fc.boolean(), fc.boolean(), parses), {
    seed: 7,
    numRuns: 2000,
  });
});
