// Turns a condition into code that gives what the evaluator would, and that fails where the evaluator does.
import { isNumeric } from '../data/encoding.ts';
import { asText, asTruth, isTextual } from '../expressions/operations.ts';
import { parseValues } from '../expressions/parser.ts';
import type { Expression, Relation } from '../expressions/syntax.ts';
import { constant, OP, RELATIONS, text, type Code } from './code.ts';
import { combine, decoderOf, unsupported, type Compiler, type Named, type Scaled } from './compiler.ts';

type Operand = Expression | Named;

export function compileCondition(compiler: Compiler, given: Expression): Code {
  const expression = compiler.resolve(given);
  const inner = (each: Expression): Code => compileCondition(compiler, each);
  switch (expression.kind) {
    case 'and':
    case 'or':
      return joined(expression.kind === 'and' ? OP.AND : OP.OR, inner(expression.left), inner(expression.right));
    case 'not':
      return [...inner(expression.operand), OP.NOT];
    case 'comparison': {
      const { relation, left, right, isAbbreviated } = expression;
      if (isAbbreviated && isCondition(compiler, right)) return inner(right);
      return compare(compiler, relation, operandOf(compiler, left), operandOf(compiler, right));
    }
    case 'class':
      return isOfClass(compiler, expression, operandOf(compiler, expression.operand));
    case 'literal':
      return constant(Number(asTruth(expression.value)));
    default:
      return holds(compiler, compiler.named(expression) ?? unsupported());
  }
}

function joined(op: number, left: Code, right: Code): Code {
  return [...left, op, right.length, ...right];
}

function isCondition(compiler: Compiler, expression: Expression): boolean {
  if (['and', 'or', 'not', 'comparison', 'class'].includes(expression.kind)) return true;
  return compiler.named(compiler.resolve(expression))?.item.values !== undefined;
}

function operandOf(compiler: Compiler, given: Expression): Operand {
  const expression = compiler.resolve(given);
  const named = compiler.named(expression);
  return named?.item.values ? unsupported() : (named ?? expression);
}

/** An 88-level. */
function holds(compiler: Compiler, subject: Named): Code {
  const is = (relation: Relation, value: Expression): Code =>
    compare(compiler, relation, subject, operandOf(compiler, value));
  return parseValues(subject.item.values ?? unsupported()).ranges.reduce(
    (code, { from, through }) =>
      joined(OP.OR, code, through ? joined(OP.AND, is('>=', from), is('<=', through)) : is('=', from)),
    constant(0),
  );
}

function compare(compiler: Compiler, relation: Relation, left: Operand, right: Operand): Code {
  const test = [OP.RELATION, RELATIONS[relation]];
  if (!isText(left) && !isText(right)) {
    const numberOf = (each: Operand): Scaled => ('item' in each ? compiler.load(each) : compiler.number(each));
    return [...combine(numberOf(left), numberOf(right), OP.SUBTRACT).code, ...test];
  }
  if (compiler.program.collation) unsupported();
  const repeats = (each: Operand): number =>
    Number(!('item' in each) && each.kind === 'literal' && each.value.kind === 'fill');
  return [...textOf(compiler, left), ...textOf(compiler, right), OP.ORDER, repeats(left), repeats(right), ...test];
}

function isText(operand: Operand): boolean {
  if ('item' in operand) return operand.part !== undefined || !isNumeric(operand.item.encoding);
  return operand.kind === 'literal' ? isTextual(operand.value) : operand.kind === 'function' && operand.name === 'TRIM';
}

function textOf(compiler: Compiler, operand: Operand): Code {
  if ('item' in operand) {
    const { encoding } = operand.item;
    const isDigits = encoding.kind === 'zoned' && encoding.sign === 'none';
    const isPlain = isDigits || operand.part || ['text', 'group', 'edited'].includes(encoding.kind);
    return isPlain ? compiler.cell(operand) : unsupported();
  }
  if (operand.kind === 'literal') {
    const { value } = operand;
    return value.kind === 'number' && !/^(0|[1-9]\d*)$/.test(value.written ?? '') ? unsupported() : text(asText(value));
  }
  if (operand.kind !== 'function' || operand.name !== 'TRIM' || operand.operands.length !== 1) unsupported();
  const trimmed = operandOf(compiler, operand.operands[0] as Expression);
  return isText(trimmed) ? [...textOf(compiler, trimmed), OP.TRIM] : unsupported();
}

function isOfClass(compiler: Compiler, { name, members }: Expression & { kind: 'class' }, operand: Operand): Code {
  if (!('item' in operand)) unsupported();
  if (name === 'NUMERIC' && !isText(operand))
    return [...compiler.cell(operand), OP.VALID, ...decoderOf(operand.item.encoding)];
  const set = new Int32Array(8);
  for (let byte = 0; byte < 256; byte++)
    if (members.test(String.fromCharCode(byte))) set[byte >> 5] = (set[byte >> 5] ?? 0) | (1 << (byte % 32));
  return [...textOf(compiler, operand), OP.ALL_IN, ...set];
}
