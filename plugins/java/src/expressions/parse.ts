import type { SyntaxNode } from '@lezer/common';
import { parseJava } from '../sources/grammar.ts';
import { int } from '../wire/value.ts';
import { evaluationFailed, NeedsCompiler, notAnExpression } from './errors.ts';
import { floatingLiteral, integerLiteral, unescape } from './literals.ts';
import { dottedName, type Expression } from './syntax.ts';

const COMPILED: Record<string, string> = {
  LambdaExpression: 'A lambda',
  MethodReference: 'A method reference',
  SwitchExpression: 'A switch expression',
  ArrayCreationExpression: 'Creating an array',
  ClassBody: 'An anonymous class',
  TextBlock: 'A text block',
  RecordPattern: 'A record pattern',
};

/** Signs of a form that may be newer than the grammar. */
const NEWER = /\b(switch|instanceof)\b|->|::|"""/;

/** Keywords only in declarations and statements. */
const DECLARATION_WORDS = /\b(non|permits|record|sealed|var|yield)\b/g;

/** The grammar has no rule for a lone expression, so it gets a statement around it. */
const [BEFORE, AFTER] = ['x = (', '\n);'];

export function parseExpression(source: string): Expression {
  const trimmed = source.trim().replace(/;$/, '');
  const text = BEFORE + trimmed + AFTER;
  const tree = parseJava(text.replace(DECLARATION_WORDS, (word) => word.toUpperCase()));
  const refuse = (at: number): never => {
    const rest = text.slice(Math.max(at, BEFORE.length), -AFTER.length).trim();
    throw notAnExpression(`it goes wrong ${rest ? `near "${rest.slice(0, 30)}"` : 'at its end'}`);
  };
  let what: string | undefined;
  let errorAt: number | undefined;
  let falseCast: SyntaxNode | undefined;
  tree.iterate({
    enter({ name, type, from, node }) {
      if (name === 'CastExpression' && isFalseCast(node, text)) falseCast ??= node;
      if (type.isError) errorAt ??= from;
      what ??= COMPILED[name];
    },
  });
  const whole = tree.topNode.firstChild?.firstChild?.lastChild;
  const isFunction = /^(LambdaExpression|MethodReference)$/.test(partsOf(whole ?? null)[0]?.name ?? '');
  const compiled = { kind: 'compiled', source: trimmed, what: what ?? 'This expression', isFunction } as const;
  if (errorAt !== undefined) return NEWER.test(trimmed) ? compiled : refuse(errorAt);
  if (whole?.name !== 'ParenthesizedExpression' || whole.to !== text.length - 1) return refuse(0);
  if (what) return compiled;
  if (falseCast) {
    // A second pair of parentheses can only be read in one way.
    const [from, to] = [falseCast.from - BEFORE.length, (falseCast.getChild(')')?.to ?? 0) - BEFORE.length];
    return parseExpression(`${trimmed.slice(0, from)}(${trimmed.slice(from, to)})${trimmed.slice(to)}`);
  }
  try {
    return new Converter(text).convert(whole);
  } catch (error) {
    if (error instanceof NeedsCompiler) return compiled;
    throw error;
  }
}

/** The grammar may read `(a.b) - 1` as a cast of `-1`. In Java, a sign follows only a cast to a primitive type. */
function isFalseCast(cast: SyntaxNode, text: string): boolean {
  return !cast.getChild('PrimitiveType') && /[-+]/.test(text.charAt(cast.lastChild?.from ?? 0));
}

/** From the parser's concrete tree to ours. */
class Converter {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  readonly convert = (node: SyntaxNode): Expression => ({ source: this.#source(node), ...this.#formOf(node) });

  #formOf(node: SyntaxNode): Expression {
    const parts = partsOf(node);
    const [first, second, third] = parts as [SyntaxNode, SyntaxNode, SyntaxNode];
    const source = this.#source(node);
    const { convert } = this;
    switch (node.name) {
      case 'ParenthesizedExpression':
        return convert(first);
      case 'IntegerLiteral':
        return {
          kind: 'primitive',
          value: integerLiteral(source, this.#text.slice(0, node.from).trimEnd().endsWith('-')),
        };
      case 'FloatingPointLiteral':
        return { kind: 'primitive', value: floatingLiteral(source) };
      case 'BooleanLiteral':
        return { kind: 'primitive', value: { type: 'boolean', value: source === 'true' } };
      case 'CharacterLiteral':
        return { kind: 'primitive', value: { type: 'char', value: characterOf(source) } };
      case 'StringLiteral':
        return { kind: 'text', value: unescape(source.slice(1, -1)) };
      case 'null':
      case 'this':
      case 'super':
        return { kind: node.name };
      case 'Identifier':
        return { kind: 'name', name: source };
      case 'FieldAccess':
        if (second.name === 'this') return { kind: 'this', qualifier: dottedName(convert(first)) };
        if (parts.length > 2) break;
        return { kind: 'member', object: convert(first), name: this.#source(second) };
      case 'ArrayAccess':
        return { kind: 'item', array: convert(first), index: convert(second) };
      case 'MethodInvocation': {
        if (parts.length > 3) break;
        const object = parts.length === 3 ? convert(first) : undefined;
        return { kind: 'call', object, name: this.#source(object ? second : first), args: this.#argumentsOf(node) };
      }
      case 'ObjectCreationExpression':
        if (first.name !== 'new') break;
        return { kind: 'new', typeName: this.#typeName(second), args: this.#argumentsOf(node) };
      case 'ClassLiteral':
        if (first.name === 'PrimitiveType' || first.name === 'void') break;
        return { kind: 'class', typeName: this.#typeName(first) };
      case 'CastExpression':
        if (parts.length > 2) break;
        return { kind: 'cast', typeName: this.#typeName(first), operand: convert(second) };
      case 'InstanceofExpression': {
        const [type = third, binding] = third.name === 'TypePattern' ? partsOf(third).slice(-2) : [];
        return {
          kind: 'instanceof',
          operand: convert(first),
          typeName: this.#typeName(type),
          binding: binding && this.#source(binding),
        };
      }
      case 'UnaryExpression':
        return { kind: 'unary', operator: this.#source(first), operand: convert(second) };
      case 'BinaryExpression':
        return { kind: 'binary', operator: this.#source(second), left: convert(first), right: convert(third) };
      case 'TernaryExpression':
        return { kind: 'choice', test: convert(first), yes: convert(third), no: convert(parts[3] as SyntaxNode) };
      case 'AssignmentExpression':
        return {
          kind: 'assign',
          operator: this.#source(second).slice(0, -1),
          target: convert(first),
          value: convert(third),
        };
      case 'UpdateExpression': {
        const yieldsOld = second.name === 'UpdateOp';
        const [operator, target] = yieldsOld ? [second, first] : [first, second];
        const value = { kind: 'primitive', value: int(1) } as const;
        return { kind: 'assign', operator: this.#source(operator).slice(1), target: convert(target), value, yieldsOld };
      }
    }
    throw new NeedsCompiler(`This form of ${node.name} takes a compiler`);
  }

  #argumentsOf(node: SyntaxNode): Expression[] {
    return partsOf(node.getChild('ArgumentList')).map(this.convert);
  }

  /** The JVM knows nothing of type arguments. */
  #typeName(node: SyntaxNode): string {
    return this.#source(node).replace(/<.*>|\s/gs, '');
  }

  #source({ from, to }: SyntaxNode): string {
    return this.#text.slice(from, to);
  }
}

/** A node's children, without punctuation and comments. */
function partsOf(node: SyntaxNode | null): SyntaxNode[] {
  const parts: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    if (!/^(\W|\w+Comment|TypeArguments)$/.test(child.name)) parts.push(child);
  }
  return parts;
}

function characterOf(source: string): number {
  const text = unescape(source.slice(1, -1));
  if (text.length !== 1) throw evaluationFailed(`${source} is not one character`, 'A string takes double quotes.');
  return text.charCodeAt(0);
}
