// Random expressions, against the compiler.
import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { evaluate, host, skip } from './bench.ts';

const INTEGERS = ['int8', 'uint8', 'int16', 'uint32', 'int', 'uint64'];
const TEXTS = ['', ' a,b,,c\t', 'Éé ß,ǅ', 'aaa', String.raw`\xffa\u00a0`, ','];
const VARIABLES = [
  'i, j, k := -7, 1<<62+12345, 200',
  'x, y, z := 0.1, -2.5, float32(1e7/3.0)',
  `t := []string{${TEXTS.map((text) => `"${text}"`).join(', ')}}`,
];

const oneOf = <T>(...choices: T[]) => fc.constantFrom(...choices);
const spelled = (spell: (...parts: string[]) => string, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((all) => spell(...all));

function integer(type: string, depth: number): fc.Arbitrary<string> {
  if (depth === 0) return spelled((name) => `${type}(${name})`, oneOf('i', 'j', 'k'));
  const inner = integer(type, depth - 1);
  return fc.oneof(
    spelled((a, operator, b) => `${a} ${operator} ${b}`, inner, oneOf('+', '-', '*', '&', '|', '^', '&^'), inner),
    spelled((a, operator, b) => `${a} ${operator} (${b} | 1)`, inner, oneOf('/', '%'), inner),
    spelled((a, operator, count) => `(${a}) ${operator} ${count}`, inner, oneOf('<<', '>>'), oneOf('3', 'k', '(k/9)')),
    spelled((operator, a) => `(${operator}(${a}) + 0x7f)`, oneOf('-', '^'), inner),
    spelled(
      (a) => `${type}(${a})`,
      oneOf(...INTEGERS).chain((other) => integer(other, depth - 1)),
    ),
  );
}

function float(type: string, depth: number): fc.Arbitrary<string> {
  if (depth === 0) return spelled((name) => `${type}(${name})`, oneOf('x', 'y', 'z', 'i'));
  const inner = float(type, depth - 1);
  const operand = fc.oneof(inner, oneOf('0.3', '(1/3.0)', '0x1p-2', '7'));
  // The conversion keeps the compiler from fusing two operations.
  return spelled((a, operator, b) => `${type}(${a} ${operator} ${b})`, inner, oneOf('+', '-', '*', '/'), operand);
}

const text = fc.nat(TEXTS.length - 1).map((index) => `t[${index}]`);
const OF_TWO =
  'Contains ContainsAny HasSuffix EqualFold Compare Count Index IndexAny LastIndex Trim TrimLeft TrimSuffix';
const expressions = fc.oneof(
  oneOf(...INTEGERS).chain((type) => integer(type, 3)),
  oneOf('float32', 'float64').chain((type) => float(type, 2)),
  spelled((name, a, b) => `strings.${name}(${a}, ${b})`, oneOf(...OF_TWO.split(' ')), text, text),
  fc.oneof(
    spelled((name, a) => `strings.${name}(${a})`, oneOf('ToUpper', 'ToLower', 'TrimSpace'), text),
    spelled((a, b, n) => `strings.Join(strings.SplitN(${a}, ${b}, ${n}), "|")`, text, text, oneOf('-1', '2')),
    spelled((a, b, n) => `strings.Replace(${a}, ${b}, "$&", ${n})`, text, text, oneOf('-1', '0', '1')),
    spelled((a) => `strings.Join(strings.Fields(${a}), string([]rune(${a})))`, text),
    spelled((name, a) => `bits.${name}32(${a})`, oneOf('Len', 'TrailingZeros', 'OnesCount'), integer('uint32', 1)),
    spelled((name, a) => `math.${name}(${a})`, oneOf('Round', 'Floor', 'Abs'), float('float64', 1)),
    spelled((a) => `time.Duration(${a}).String()`, integer('int', 2)),
  ),
);

test('operators, conversions and library functions agree with Go', { skip }, async () => {
  const all = fc.sample(expressions, { seed: 22, numRuns: 300 });
  const lines = [
    'package main',
    'import ("fmt"; "math"; "math/bits"; "strconv"; "strings"; "time")',
    'func show(value any) {',
    'switch value := value.(type) {',
    'case string: fmt.Println([]byte(value))',
    "case float32: fmt.Println(strconv.FormatFloat(float64(value), 'f', -1, 32))",
    "case float64: fmt.Println(strconv.FormatFloat(value, 'f', -1, 64))",
    'default: fmt.Println(value)',
    '}}',
    'func main() {',
    ...VARIABLES,
    ...all.map((expression) => `show(${expression})`),
    '}',
  ];
  const folder = join(host.folder, 'arithmetic');
  await mkdir(folder);
  await writeFile(join(folder, 'main.go'), lines.join('\n'));
  const scriptPath = join(folder, 'main.go');
  await host.move('start_debugging', { scriptPath, breakpoints: [{ line: lines.length - all.length }] });
  const ours = [];
  for (const expression of all) {
    const result = await evaluate(expression);
    if (!result.startsWith('"')) ours.push([expression, result]);
    else ours.push([expression, `[${[...bytesOf(result)].join(' ')}]`]);
  }
  await host.move('continue_execution');
  const printed = (await host.output('stdout')).trimEnd().split('\n');
  assert.deepEqual(
    ours,
    all.map((expression, index) => [expression, printed[index]]),
  );
});

function bytesOf(quoted: string): Buffer {
  const parts = quoted.slice(1, -1).split(/\\x(..)/);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.from(part, 'hex') : Buffer.from(JSON.parse(`"${part}"`)))),
  );
}
