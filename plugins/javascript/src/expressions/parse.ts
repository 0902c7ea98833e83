import { createRequire } from 'node:module';
import { parse, type AnyNode, type Identifier, type Program } from 'acorn';
import type * as Stripper from '../injected/strip-types.entry.ts';
import { injected } from '../launch/injected-files.ts';
import { forEachChild, isFunction } from '../recorder/rewrite/nodes.ts';
import { Place } from '../recorder/rewrite/places.ts';

/** In a function, `await` and `new.target` parse. */
const [OPENING, CLOSING] = ['async function _() {', '\n}'];

/** The code with no TypeScript in it. Code that is no TypeScript stays as it is, for V8 to say what is wrong. */
export function stripTypes(code: string): string {
  try {
    return (createRequire(import.meta.url)(injected('strip-types')) as typeof Stripper).stripTypes(code);
  } catch {
    return code;
  }
}

/** What the agent typed, parsed, and the changes that make it code for V8. */
export class Expression {
  readonly #text: string;
  readonly #program: Program;
  readonly #edits: [start: number, end: number, text: string][] = [];

  /** Nothing, if it does not parse. */
  static parse(code: string, isTyped: boolean): Expression | undefined {
    const attempt = (text: string): Expression | undefined => {
      try {
        return new Expression(text);
      } catch {
        return undefined;
      }
    };
    // JavaScript reads `first<T>(list)` as two comparisons.
    const plain = isTyped && /<[^]*>\s*[(`]/.test(code) ? undefined : attempt(code);
    return plain ?? (isTyped ? attempt(stripTypes(code)) : undefined);
  }

  private constructor(code: string) {
    this.#text = OPENING + code + CLOSING;
    this.#program = parse(this.#text, {
      ecmaVersion: 'latest',
      preserveParens: true,
      checkPrivateFields: false,
      allowSuperOutsideMethod: true,
      allowImportExportEverywhere: true,
    });
  }

  /** Gives each node with those around it, outermost first. Inner nodes come first. */
  visit(action: (node: AnyNode, ancestors: AnyNode[]) => void): void {
    const ancestors: AnyNode[] = [];
    const walk = (node: AnyNode): void => {
      ancestors.push(node);
      // A shorthand's key is a copy of its value.
      if (node.type === 'Property' && node.shorthand) walk(node.value);
      else forEachChild(node, walk);
      ancestors.pop();
      action(node, ancestors);
    };
    const [wrapper] = this.#program.body;
    if (wrapper && isFunction(wrapper)) walk(wrapper.body);
  }

  replace({ start, end }: { start: number; end: number }, text: string): void {
    this.#edits.push([start, end, text]);
  }

  /** Puts code in place of a variable, so that a call or a shorthand keeps its meaning. */
  replaceName(node: Identifier, parent: AnyNode | undefined, code: string): void {
    const isCalled = parent?.type === 'CallExpression' && parent.callee === node;
    const key = parent?.type === 'Property' && parent.shorthand ? `${node.name}: ` : '';
    const isPath = /^[\w$.]+$/.test(code);
    this.replace(node, key + (isCalled && /[^\w$]/.test(code) ? `(0, ${code})` : isPath ? code : `(${code})`));
  }

  toString(): string {
    const edits = this.#edits.toReversed().sort((a, b) => b[0] - a[0] || b[1] - a[1]);
    const text = edits.reduce((all, [start, end, part]) => all.slice(0, start) + part + all.slice(end), this.#text);
    return text.slice(OPENING.length, -CLOSING.length);
  }
}

/** Whether it is a variable that the expression does not declare itself. */
export function isFreeName(node: AnyNode, ancestors: AnyNode[]): node is Identifier {
  const parent = ancestors.at(-1);
  if (node.type !== 'Identifier' || !parent || 'label' in parent || parent.type === 'MetaProperty') return false;
  if (parent.type === 'MemberExpression' && !parent.computed && parent.property === node) return false;
  if ('key' in parent && 'computed' in parent && !parent.computed && parent.key === node && parent.value !== node)
    return false;
  if (node.name === 'arguments') return !hasOwnThis(ancestors);
  const isVar = (each: AnyNode): boolean => each.type === 'VariableDeclarator' && each.id === node;
  return !isVar(parent) && new Place(ancestors, node.start).readiness(node.name) === undefined;
}

export function hasOwnThis(ancestors: AnyNode[]): boolean {
  return ancestors.some(bindsThis);
}

export function bindsThis({ type }: AnyNode): boolean {
  return /^(Function(Expression|Declaration)|PropertyDefinition|StaticBlock)$/.test(type);
}
