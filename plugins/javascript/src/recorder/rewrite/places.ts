import type { AnyNode, Identifier, Program } from 'acorn';
import { forEachChild, isFunction, variablesOf, type FunctionNode } from './nodes.ts';
import { hoistedIn, Scope, type Readiness } from './scopes.ts';

/** The nodes that hold an offset, outermost first. */
export function nodesAround(program: Program, offset: number): AnyNode[] {
  const nodes: AnyNode[] = [program];
  for (let index = 0; index < nodes.length; index++) {
    forEachChild(nodes[index]!, (child) => {
      if (nodes.length === index + 1 && child.start <= offset && offset < child.end) nodes.push(child);
    });
  }
  return nodes;
}

/** What code can read if it is inserted at an offset. */
export class Place {
  readonly offset: number;
  /** The nodes around it, outermost first. */
  readonly ancestors: AnyNode[];
  /** Absent at the top level. */
  readonly owner: FunctionNode | undefined;
  /** The variables of its own function that have been declared, outermost first. */
  readonly locals: string[];
  readonly #scope: Scope;
  #mentioned: Set<string> | undefined;

  constructor(ancestors: AnyNode[], offset: number) {
    this.offset = offset;
    this.ancestors = ancestors;
    this.owner = ancestors.findLast(isFunction);
    let scope = new Scope();
    let own: string[] = [];
    for (const node of ancestors) {
      if (isFunction(node) || node.type === 'StaticBlock') own = [];
      // A function's or class's own name lies outside it.
      if (node.type === 'FunctionExpression' || node.type === 'ClassExpression') {
        scope = new Scope(scope);
        scope.declare(variablesOf(node.id), node.type === 'ClassExpression' ? Infinity : 0);
      }
      scope = scopeOf(node, scope);
      own.push(...scope.bindings.keys());
    }
    this.#scope = scope;
    this.locals = [...new Set(own)].filter((name) => this.readiness(name) === 'safe');
  }

  /** The names and `this` that its function's code has. Reading one changes nothing about what the function captures. */
  get mentioned(): Set<string> {
    return (this.#mentioned ??= this.owner ? namesIn(this.owner.body) : new Set());
  }

  /** Nothing, for a name that the file does not declare. */
  readiness(name: string): Readiness | undefined {
    const binding = this.#scope.find(name);
    return binding && this.#scope.readiness(binding, this.offset);
  }

  declarationOf(name: string): Identifier | undefined {
    return this.#scope.find(name)?.id;
  }

  /** Those of all scopes around it, innermost first. */
  get declarations(): Identifier[] {
    const all: Identifier[] = [];
    for (let scope: Scope | undefined = this.#scope; scope; scope = scope.parent)
      for (const { id } of scope.bindings.values()) all.push(id);
    return all;
  }

  hasPrivateName(name: string): boolean {
    return this.#privateMember(name) !== undefined;
  }

  /** Whether it lies in a class that has this private field. A getter or a method is none. */
  hasPrivateField(name: string): boolean {
    return this.#privateMember(name)?.type === 'PropertyDefinition';
  }

  #privateMember(name: string): AnyNode | undefined {
    return this.ancestors
      .flatMap((node) => (node.type === 'ClassBody' ? node.body : []))
      .findLast((each) => 'key' in each && each.key.type === 'PrivateIdentifier' && each.key.name === name);
  }
}

function scopeOf(node: AnyNode, outer: Scope): Scope {
  const scope = new Scope(outer, isFunction(node) || node.type === 'ClassBody' ? node : undefined);
  if (isFunction(node)) scope.declare([...node.params.flatMap(variablesOf), ...hoistedIn(node.body)]);
  else if (node.type === 'Program' || node.type === 'StaticBlock') {
    scope.declare(hoistedIn(node));
    scope.declareBlock(node.body);
  } else if (node.type === 'BlockStatement') scope.declareBlock(node.body);
  else if (node.type === 'CatchClause') scope.declare(variablesOf(node.param));
  else if (node.type === 'ForStatement' && node.init) scope.declareBlock([node.init]);
  else if (node.type === 'ForInStatement' || node.type === 'ForOfStatement') scope.declareBlock([node.left]);
  else if (node.type === 'SwitchStatement') {
    scope.declareBlock(
      node.cases.flatMap(({ consequent }) => consequent),
      true,
    );
  }
  return scope;
}

/** The variables that code reads or assigns, and `this`. */
export function namesIn(root: AnyNode): Set<string> {
  const names = new Set<string>();
  const visit = (node: AnyNode): void => {
    if (node.type === 'Identifier') names.add(node.name);
    else if (node.type === 'ThisExpression') names.add('this');
    else if (node.type === 'MemberExpression' && !node.computed) visit(node.object);
    else if ('computed' in node && 'key' in node && !node.computed) {
      if (node.value) visit(node.value);
    } else if (!('label' in node)) forEachChild(node, visit);
    else if (node.type === 'LabeledStatement') visit(node.body);
  };
  visit(root);
  return names;
}
