import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseExpression, parseFile } from '../src/source/parser.ts';
import { NotGo } from '../src/source/syntax.ts';
import { fromBytes, unquote } from '../src/source/tokens.ts';
import { goToolchain } from './toolchains.ts';

const { skip, env } = await goToolchain();

test("the standard library's files are read without an error, and each function is found", { skip }, () => {
  const root = execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8', env: { ...process.env, ...env } }).trim();
  const paths = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.go') && !/testdata|^cmd/.test(path))
    .sort();
  for (const path of fc.sample(fc.constantFrom(...paths), { seed: 22, numRuns: 80 })) {
    const text = readFileSync(join(root, 'src', path), 'utf8');
    const { errors, declarations } = parseFile(text);
    assert.deepEqual(errors, [], path);
    const code = text.replace(/\/\/.*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`[^`]*`|\/\*[^]*?\*\//g, '');
    for (const [, name] of code.matchAll(/^func (\w+)[([]/gm)) assert.ok(declarations.has(name), `${path} ${name}`);
  }
});

test('any text is an expression or a syntax error, and any file is read to its end', () => {
  const pieces =
    'a 1 "s" ( ) [ ] { } . , : ; * <- ... func map struct interface chan if for case := type \n ` \''.split(' ');
  const ends = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (tokens) => {
    parseFile(`func f() { ${tokens.join(' ')}`);
    try {
      parseExpression(tokens.join(' '));
    } catch (error) {
      assert.ok(error instanceof NotGo, String(error));
    }
  });
  fc.assert(ends, { seed: 22, numRuns: 3000 });
});

test('a literal gives back its text', () => {
  const exact = fc.property(fc.string({ unit: 'binary' }), (text) => fromBytes(unquote(JSON.stringify(text))) === text);
  fc.assert(exact, { seed: 22 });
  assert.equal(unquote(String.raw`"\xff\101\a\U0001F600"`), '\xffA\x07\xf0\x9f\x98\x80');
});

test('a name is in scope where Go has it so', () => {
  const source = `package p
func f(a int) {
	if b := g(T{1}); b > 0 {
		const c = 1
	} else if (T{}) == a {
	}
	switch d := a.(type) {
	case int:
		e, a := 1, func(h int) {
		}
	default:
	}
}`;
  const spans = parseFile(source).locals.map(
    ({ declaration, after, until }) => `${declaration.name} ${after}-${until}`,
  );
  assert.deepEqual(spans, ['a 2-13', 'b 3-6', 'c 4-5', 'd 7-12', 'h 9-10', 'e 10-10', 'a 10-10']);
});
