// The traps of one compiled function.
import { AT } from '../binary/constants.ts';
import type { Die } from '../binary/dwarf.ts';
import type { FrameRule } from '../binary/frames.ts';
import type { Row } from '../binary/lines.ts';
import { lastAtMost } from '../binary/reader.ts';
import type { Instruction } from '../binary/x86.ts';
import type { Body, Statement } from '../source/statements.ts';
import type { Source } from '../source/tokens.ts';
import { Accesses, type Setting } from './accesses.ts';
import type { Declarations } from './declarations.ts';
import { findBoundaries } from './flow.ts';
import { bodyOf, isTestCode, nameOf, testNameAt } from './origin.ts';
import { resultPlaceOf } from './results.ts';
import { KIND } from './shape.ts';
import { SITE, type Sites } from './sites.ts';
import { bare, withoutArguments } from './types.ts';
import { Variables } from './variables.ts';

export interface Compiled {
  die: Die;
  instructions: Instruction[];
  /** `isOwn` marks a row of the function's own file. */
  rows: (Row & { isOwn: boolean })[];
  rules: FrameRule[];
  source: Source;
  line: number;
  isInTestFile: boolean;
  isIncluded: boolean;
}

export interface Output extends Pick<Setting, 'heap' | 'shapes' | 'findGlobal'> {
  declarations: Declarations;
  sites: Sites;
}

/** As in runtime/recorder.h. */
const ROLE = { none: 0, main: 1, test: 2 };
const FUNCTION_STATE_WORDS = 3;
const INCLUDED_BUDGET = 20;
/** Stands for the code of a closing brace. */
const CLEAN_UP: Statement = { tokens: [] };

/** Returns whether the function is optimised. */
export function planFunction(compiled: Compiled, output: Output): boolean {
  const { die, instructions, rows, rules, source, line } = compiled;
  const { heap, declarations, sites } = output;
  const start = instructions[0]?.address ?? 0;
  const body = bodyOf(
    die,
    source,
    line,
    rows.filter(({ isOwn }) => isOwn),
  );
  const variables = new Variables(die, source, body);
  const ruleAt = (address: number): FrameRule =>
    rules[lastAtMost(rules.length, (at) => (rules[at] as FrameRule).address, address)] as FrameRule;
  const isOptimized =
    isUnitOptimized(die) ??
    variables.parameters.some((each) => variables.placeOf(each, start, ruleAt(start)).location?.offsets.length === 0);
  const accesses = new Accesses({ ...output, source, variables, isOptimized, ruleAt });

  const testName = testNameAt(source, line);
  const name = testName === undefined ? nameOf(die) : source.text(source.at(line, 0));
  const isTest = compiled.isInTestFile || isTestCode(die, source, line);
  const isConstructor =
    !source.isRust && withoutArguments(die.name) === withoutArguments(die.declaration.parent?.name ?? '');
  const declared = declarations.addFunction(source, body?.start ?? 0, {
    name,
    line,
    endLine: body ? source.line(body.end) : line,
    params: variables.parameters.map((each) => each.name),
    locals: [...new Set(variables.locals.flatMap((each) => (each.token === undefined ? [] : each.name)))],
    kind: isConstructor ? 'constructor' : undefined,
    isTest: isTest || undefined,
  });

  const placeAt = ownersOf(compiled, body, isOptimized);
  // A statement's writes must be read before the destructors at a closing brace run.
  const cleansUp = instructions.some(({ kind, address }) => kind === 'call' && placeAt(address) === CLEAN_UP);
  const ownerAt = (address: number): Statement | undefined =>
    placeAt(address) === CLEAN_UP ? undefined : placeAt(address);
  const boundaries = findBoundaries(instructions, cleansUp ? placeAt : ownerAt);
  const withCode = new Set([...boundaries.values()].map(({ owner }) => owner));
  // A macro's own loop or handler jumps back too.
  const isAnotherPass = (address: number): boolean => {
    const { owner, repeats } = boundaries.get(address) ?? {};
    return (
      repeats === true && (owner?.kind === 'loop' || (owner?.parent?.kind === 'loop' && !withCode.has(owner.parent)))
    );
  };
  const entry = isOptimized ? start : endOfPrologue(compiled, ownerAt);
  const last = instructions.at(-1) as Instruction;
  const fn = heap.add([
    declared.reference,
    start,
    last.address + last.bytes.length,
    ...resultOf(compiled, body, isOptimized, output),
    isTest ? ROLE.test : name === 'main' ? ROLE.main : ROLE.none,
    compiled.isIncluded ? INCLUDED_BUDGET : 1,
    testName === undefined
      ? 0
      : heap.text(
          JSON.stringify({ name: testName, path: compiled.isInTestFile ? source.path : undefined }).slice(0, -1),
        ),
    Number(/!shouldfail|!mayfail|should_fail|may_fail|expected_failures/.test(source.lines[line - 1] ?? '')),
    accesses.arguments(entry),
    Number(isOptimized),
    ...new Int32Array(FUNCTION_STATE_WORDS),
  ]);

  const statements = new Map<Statement, number>();
  for (const instruction of instructions) {
    const { address, kind } = instruction;
    const boundary = address > entry ? boundaries.get(address) : undefined;
    if (address !== entry && kind !== 'return' && !boundary) continue;
    const isLoopHead =
      address === entry &&
      instructions.some((each) => each.kind !== 'call' && each.target === entry && each.address > entry);
    const flags =
      (address === entry ? SITE.entry : 0) |
      (kind === 'return' ? SITE.return : 0) |
      (isAnotherPass(address) ? SITE.repeats : 0) |
      (boundary?.owner === CLEAN_UP ? SITE.cleanUp : 0) |
      (isLoopHead ? SITE.loopHead : 0);
    const site = { instruction, flags, fn, scope: variables.scopeAt(address), rule: ruleAt(address) };
    const owner = address === entry ? ownerAt(entry) : boundary?.owner;
    if (!owner || owner === CLEAN_UP) {
      sites.add(site);
      continue;
    }
    const facts = declarations.addStatement(declared, owner);
    if (!statements.has(owner)) statements.set(owner, heap.add([facts.id, accesses.writes(owner, address, facts), 0]));
    sites.add({ ...site, statement: statements.get(owner), reads: accesses.reads(owner, address, facts) });
  }
  return isOptimized;
}

/** Nothing for Rust, which does not tell. */
function isUnitOptimized(fn: Die): boolean | undefined {
  const producer = fn.unit.root.text(AT.producer) ?? '';
  if (producer.startsWith('GNU')) return ([...producer.matchAll(/ -O(\w*)/g)].at(-1)?.[1] ?? '0') !== '0';
  return fn.unit.isRust ? undefined : Boolean(fn.number(AT.allCalls) ?? fn.number(AT.gnuAllCalls));
}

function ownersOf(
  { rows, source }: Compiled,
  body: Body | undefined,
  isOptimized: boolean,
): (address: number) => Statement | undefined {
  const used = isOptimized ? rows.filter(({ isStatement, isOwn }) => isStatement && isOwn) : rows;
  const ownerOf = (token: number): Statement | undefined =>
    body?.owners.get(token) ?? (source.text(token) === '}' && !isOptimized ? CLEAN_UP : undefined);
  const owners = used.map(({ isOwn, line, column }) => (isOwn ? ownerOf(source.at(line, column)) : undefined));
  return (address) => owners[lastAtMost(used.length, (at) => (used[at] as Row).address, address)];
}

/** Where the arguments have been stored. GCC does not mark it, but begins a row there. */
function endOfPrologue({ die, rows, instructions }: Compiled, ownerAt: (address: number) => unknown): number {
  const start = instructions[0]?.address ?? 0;
  const later = rows.filter(({ address }) => address > start);
  // The sanitizer moves some of them afterwards.
  const isSanitized = die.unit.root.text(AT.producer)?.includes('-fsanitize=');
  const row =
    rows.find(({ endsPrologue }) => endsPrologue) ??
    (isSanitized ? later.find(({ address }) => ownerAt(address)) : undefined) ??
    later[0];
  return instructions.some(({ address }) => address === row?.address) ? (row?.address ?? start) : start;
}

/** The result's shape, which is 0 if it cannot be had, and its pieces, which are -1 for memory. */
function resultOf(
  { die, source }: Compiled,
  body: Body | undefined,
  isOptimized: boolean,
  { heap, shapes }: Output,
): number[] {
  const type = bare(die.type);
  if (!type) return [shapes.add({ kind: KIND.label, name: source.isRust ? '()' : 'void' }), 0];
  // A compiler may change how a function returns if it knows all of the callers.
  if (isOptimized && (source.isRust || !die.inherited(AT.external) || die.reference(AT.origin))) return [0, 0];
  const head = source.tokens.slice(Math.max((body?.start ?? 0) - 3, 0), body?.start).map(({ text }) => text);
  const place = resultPlaceOf(type, source.isRust && !head.includes('extern'));
  return place ? [shapes.add(type), place === 'memory' ? -1 : heap.list(place.flat())] : [0, 0];
}
