// Where a compiled function is written, what to call it, and its part in the tests.
import { AT, TAG } from '../binary/constants.ts';
import type { Die } from '../binary/dwarf.ts';
import type { Row } from '../binary/lines.ts';
import { parseBody, type Body } from '../source/statements.ts';
import type { Source } from '../source/tokens.ts';
import { bare, isPointer, isRecord, scopesOf, withoutArguments } from './types.ts';

const TEST_MACRO = /^(DOCTEST_|CATCH_)?(TEMPLATE_\w*)?(TEST_CASE\w*|SCENARIO\w*)$/;
const GOOGLE_MACRO = /^(TYPED_)?TEST(_[FP])?$|^INSTANTIATE_/;
const TEST_FILE = /\/(tests?|specs?)\/|[/_.-](unit)?tests?[_.-][^/]*$|Tests?\.\w+$/;
const bodies = new WeakMap<Source, Map<number, Body | undefined>>();

export function isTestFile(relativePath: string): boolean {
  return TEST_FILE.test(`/${relativePath}`);
}

/** Whether it is a test, or in Rust's module of them. */
export function isTestCode(fn: Die, source: Source, line: number): boolean {
  if (!source.isRust)
    return fn.name === 'TestBody' || fn.name.startsWith('test_') || testNameAt(source, line) !== undefined;
  return scopesOf(fn).some((name) => /^tests?$/.test(name)) || attributesAt(source, line).includes('test');
}

export function isClosure(fn: Die): boolean {
  const { name } = fn;
  if (fn.unit.isRust) return name.startsWith('{closure#');
  return name.startsWith('operator()') && /^(<lambda.*)?$/.test(fn.declaration.parent?.name ?? '');
}

/** Whether a compiler or a test's macro wrote it, and not the user. */
export function isGenerated(fn: Die, source: Source, line: number): boolean {
  if (source.isRust)
    return /^\s*#\[/.test(source.lines[line - 1] ?? '') && !/\bfn\b/.test(source.lines[line - 1] ?? '');
  if (isClosure(fn)) return false;
  const first = source.text(source.at(line, 0));
  if (TEST_MACRO.test(first) || GOOGLE_MACRO.test(first))
    return !/^(TestBody|test|f)$|T_?E_?S_?T_+\d|ANON_(FUNC|TMP)/.test(fn.name) || fn.name.startsWith('~');
  return Boolean(fn.inherited(AT.artificial)) || fn.name.startsWith('_GLOBAL__');
}

/** Instances of a generic function get the same one. `rows` are those in its own file. */
export function bodyOf(fn: Die, source: Source, line: number, rows: Row[]): Body | undefined {
  const onLine: number[] = [];
  for (let at = source.at(line, 0); source.tokens[at]?.line === line; at++) onLine.push(at);
  const known = bodies.get(source) ?? new Map<number, Body | undefined>();
  bodies.set(source, known);
  const parse = (start: number | undefined): Body | undefined => {
    if (start === undefined) return undefined;
    if (!known.has(start)) known.set(start, parseBody(source, start, isClosure(fn)));
    return known.get(start);
  };
  const name = withoutArguments(fn.name);
  if (isClosure(fn)) {
    const opens = source.isRust ? /^\|\|?$/ : /^\[$/;
    const starts = onLine.filter(
      (at) => opens.test(source.text(at)) && /^([(,={;:]|=>|move|return|mut|&)$/.test(source.text(at - 1)),
    );
    const used = rows.filter(({ column }) => column > 0).map((row) => source.at(row.line, row.column));
    const share = ({ start, end }: Body): number => used.filter((at) => start <= at && at <= end).length;
    const candidates = starts.flatMap((start) => parse(start) ?? []);
    return candidates.reverse().sort((a, b) => share(b) - share(a))[0];
  }
  const written = (text: string, before?: string): number | undefined =>
    onLine.find((at) => source.text(at) === text && (!before || source.text(at - 1) === before));
  if (!source.isRust) return parse(written(name) ?? written('operator') ?? written('~') ?? onLine[0]);
  return parse(
    name.startsWith('{async')
      ? onLine.findLast((at) => source.text(at) === '{')
      : (written(name, 'fn') ?? written('fn')),
  );
}

/** With its type, and without modules, namespaces and generic arguments. */
export function nameOf(fn: Die): string {
  const own = withoutArguments(fn.name).replace(/#\d+\}$/, '}');
  const { parent } = fn.declaration;
  if (!parent?.parent) return own;
  if (own.startsWith('{') || isClosure(fn)) {
    let outer: Die | undefined = parent;
    while (outer?.parent && (fn.unit.isRust ? outer.name.startsWith('{') : outer.tag !== TAG.subprogram))
      outer = outer.parent;
    return `${outer?.parent ? `${withoutArguments(outer.name)}::` : ''}${fn.unit.isRust ? own : '{lambda}'}`;
  }
  if (isRecord(parent) || parent.tag === TAG.enumeration) return `${withoutArguments(parent.name)}::${own}`;
  let receiver = bare(fn.children.find((each) => each.tag === TAG.parameter && each.name === 'self')?.type);
  while (receiver && isPointer(receiver)) receiver = bare(receiver.type);
  return receiver && /^[A-Z]/.test(receiver.name) ? `${withoutArguments(receiver.name)}::${own}` : own;
}

/** The name that Catch2 or doctest gives the test that begins on a line. */
export function testNameAt(source: Source, line: number): string | undefined {
  const macro = source.at(line, 0);
  if (source.isRust || !TEST_MACRO.test(source.text(macro))) return undefined;
  const name = source.tokens.slice(macro, source.after(macro + 1)).find(({ text }) => text.startsWith('"'));
  return `${source.text(macro).includes('SCENARIO') ? 'Scenario: ' : ''}${name ? unquote(name.text) : `line ${line}`}`;
}

/** The attributes of the Rust function on a line, as tokens. */
export function attributesAt(source: Source, line: number): string[] {
  let end = source.at(line, 0);
  while (source.text(end) === '#') end = source.after(end + 1);
  let start = end;
  while (source.text(start - 1) === ']') start = (source.tokens[start - 1]?.partner ?? 0) - 1;
  return source.tokens.slice(Math.max(start, 0), end).map(({ text }) => text);
}

export function unquote(literal: string): string {
  if (literal.startsWith('r')) return literal.replace(/^r#*"|"#*$/g, '');
  const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
  return literal.slice(1, -1).replace(/\\(?:\n\s*|(.))/g, (_, letter: string = '') => escapes[letter] ?? letter);
}
