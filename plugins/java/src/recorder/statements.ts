// Finds a method's statements in its bytecode: one begins wherever the operand stack is empty.
import type { StatementFacts } from 'debugmcp-plugin-api';
import { isBetween, OP, type Instruction } from '../mirrors/bytecode.ts';
import type { Stack } from '../mirrors/operand-stack.ts';
import type { MethodBody } from '../rewriter/method-body.ts';
import type { SourceLines } from './source-lines.ts';

export interface Statement {
  line: number;
  endLine: number;
  kind?: StatementFacts['kind'];
  parent?: Statement;
}

/** A stretch of code from one empty stack to the next. A statement may have several, as a loop's head does. */
export interface Piece {
  start: number;
  end: number;
  instructions: Instruction[];
  /** None for code of the compiler's or a coverage tool's own. */
  statement?: Statement;
}

/** The code that a statement decides on. */
interface Region {
  start: number;
  end: number;
  head: Statement;
}

const BASTORE = 0x54;

/** A parent comes before the statements under it. */
export function statementsOf(
  body: MethodBody,
  stacks: Map<number, Stack>,
  source: SourceLines,
): { pieces: Piece[]; statements: Statement[] } {
  const pieces = piecesOf(body, stacks);
  const firsts = new Map(body.lines.map(({ index, line }) => [index, line]));
  const found: Statement[] = [];
  let [current, previous] = [0, undefined as Statement | undefined];
  for (const piece of pieces) {
    const lines = piece.instructions.map(({ index }) => (current = firsts.get(index) ?? current));
    const line = lines.reduce((least, each) => Math.min(least, each || least), current);
    const kind = kindOf(piece, body);
    if (line === 0 || isFiller(piece, body, kind, source.at(line))) continue;
    const covers = (each: Statement): boolean => each.line <= line && line <= each.endLine;
    const isHead = kind === 'branch' || kind === 'catch';
    let statement =
      found.find((each) => each.kind === 'loop' && covers(each)) ??
      (previous?.kind === 'branch' && kind === 'branch' && covers(previous) ? previous : undefined) ??
      found.find((each) => each.line === line && (isHead ? each.kind === kind : !isHeadKind(each)));
    if (!statement) found.push((statement = { line, endLine: source.endOf(line) }));
    statement.kind ??= source.isLoop(line) ? 'loop' : kind;
    previous = piece.statement = statement;
  }
  const regions = regionsOf(pieces, body, source);
  const ordered = new Set<Statement>();
  for (const { start, statement } of pieces) {
    if (!statement || ordered.has(statement)) continue;
    const around = regions.filter((each) => each.start <= start && start < each.end && each.head !== statement);
    let parent: Statement | undefined;
    for (const each of [...around.map(({ head }) => head), statement]) {
      if (!ordered.has(each)) ordered.add(Object.assign(each, { parent }));
      parent = each;
    }
  }
  return { pieces, statements: [...ordered] };
}

function isHeadKind({ kind }: Statement): boolean {
  return kind === 'branch' || kind === 'catch';
}

function piecesOf(body: MethodBody, stacks: Map<number, Stack>): Piece[] {
  const all = [...body.code.values()];
  const starts = new Set(all.filter(({ index }) => !stacks.get(index)?.length).map(({ index }) => index));
  for (const { target } of body.handlers) starts.add(target);
  const cases = all.filter(isSwitch).flatMap(({ successors }) => successors.filter((each) => starts.has(each)));
  // The arms of `a ? b : c` are one statement. Those of a switch are not, so another begins where they meet.
  for (const { index, end, opcode, successors } of all.toReversed()) {
    const target = successors.at(-1) ?? end;
    if (target <= end || starts.has(target) || opcode === OP.tableswitch || opcode === OP.lookupswitch) continue;
    if (cases.some((each) => index < each && each < target)) starts.add(target);
    else for (let at = end; at < target; at++) starts.delete(at);
  }
  const pieces: Piece[] = [];
  for (const instruction of all) {
    if (starts.has(instruction.index)) pieces.push({ start: instruction.index, end: 0, instructions: [] });
    Object.assign(pieces.at(-1) as Piece, { end: instruction.end }).instructions.push(instruction);
  }
  return pieces;
}

function kindOf({ start, instructions }: Piece, body: MethodBody): Statement['kind'] {
  const last = instructions.at(-1) as Instruction;
  if (body.handlers.some(({ target }) => target === start)) return 'catch';
  if (isBetween(last, 'ireturn', 'return')) return 'return';
  if (last.opcode === OP.athrow) return 'throw';
  if (last.successors.length > 1) return 'branch';
  return last.opcode === OP.goto && instructions.length === 1 ? 'jump' : undefined;
}

function isFiller({ start, instructions }: Piece, body: MethodBody, kind: Statement['kind'], text: string): boolean {
  if (kind === 'jump') return !/^(break|continue)\b/.test(text);
  if (kind === 'catch') return !body.handlers.some(({ target, type }) => target === start && type);
  if (instructions[0]?.opcode === OP.return) return !/\breturn\b/.test(text);
  return /^}[\s);]*$/.test(text) || coverageEnd(body, start) !== undefined;
}

/** Where JaCoCo's mark ends, if one begins here. It sets an item of an array that has no name. */
export function coverageEnd(body: MethodBody, index: number): number | undefined {
  const after = (instruction?: Instruction): Instruction | undefined => instruction && body.code.get(instruction.end);
  const array = body.code.get(index);
  const value = array?.opcode === OP.aload ? after(after(array)) : undefined;
  const store = after(value);
  const isMark = store?.opcode === BASTORE && value?.operand === 1 && body.variables.length > 0;
  return isMark && !body.variableAt(array?.operand ?? 0, index) ? store.end : undefined;
}

/** The outer ones come first. */
function regionsOf(pieces: Piece[], body: MethodBody, source: SourceLines): Region[] {
  const regions: Region[] = [];
  const loops = new Map<number, number>();
  for (const { index, end, successors } of body.code.values()) {
    for (const target of successors) if (target <= index) loops.set(target, end);
  }
  for (const [start, end] of loops) {
    const inside = pieces.flatMap((each) => (each.start >= start && each.start < end && each.statement) || []);
    const [first, last] = [inside[0], inside.at(-1)];
    const line = first && (source.loopBefore(first.line) ?? first.line);
    // `while (true)` has no code of its own.
    const head = [first, last].find((each) => each?.kind === 'loop');
    if (line) regions.push({ start, end, head: head ?? { line, endLine: line, kind: 'loop' } });
  }
  const gotos = [...body.code.values()].filter(({ opcode }) => opcode === OP.goto);
  pieces.forEach(({ start, end, instructions, statement: head }, place) => {
    if (head?.kind === 'catch') {
      const scope = body.variables.find((each) => each.start === end);
      if (scope) regions.push({ start: end, end: scope.end, head });
    }
    if (head?.kind !== 'branch') return;
    // A coverage tool turns a jump round, and takes the way out in code of its own.
    const trailing: Instruction[] = [];
    for (let at = place + 1; pieces[at] && !pieces[at]?.statement; at++)
      trailing.push(...(pieces[at] as Piece).instructions);
    const limit = Math.min(...regions.flatMap((each) => (each.start <= start && start < each.end ? each.end : [])));
    const targets = [...instructions, ...trailing].flatMap(({ successors }) => successors);
    const far = targets.reduce((most, each) => Math.max(most, each <= start ? limit : each), end);
    const isOfSwitch = instructions.some(isSwitch);
    const exits = gotos.filter((each) => each.end === far || (isOfSwitch && each.index >= end && each.end < far));
    const last = exits.reduce((most, { successors }) => Math.max(most, successors[0] ?? 0), far);
    regions.push({ start: end, end: Math.min(last, limit), head });
  });
  return regions.sort((a, b) => a.start - b.start || b.end - a.end);
}

function isSwitch(instruction: Instruction): boolean {
  return isBetween(instruction, 'tableswitch', 'lookupswitch');
}
