import type { AnyNode, Identifier } from 'acorn';
import { forEachChild, isFunction, variablesOf, type FunctionNode } from './nodes.ts';

export interface Binding {
  id: Identifier;
  scope: Scope;
  /** The offset from which it can be read. Before, reading it throws. Infinity, if only a run can tell. */
  readyAt: number;
}

/** Reading a variable is `safe`, `doubtful` if that may throw, or `early` if its declaration is still to come. */
export type Readiness = 'safe' | 'doubtful' | 'early';

export class Scope {
  readonly bindings = new Map<string, Binding>();
  readonly parent: Scope | undefined;
  /** The function or class that this is the outermost scope of. Its code runs at some other time. */
  readonly boundary: AnyNode | undefined;

  constructor(parent?: Scope, boundary?: AnyNode) {
    this.parent = parent;
    this.boundary = boundary;
  }

  declare(ids: Identifier[], readyAt = 0): void {
    for (const id of ids) this.bindings.set(id.name, { id, scope: this, readyAt });
  }

  /** Declares what a block's own statements do. A `switch` can jump over them. */
  declareBlock(statements: AnyNode[], canSkip = false): void {
    for (const each of statements) {
      const node = declarationIn(each);
      if (node.type === 'ImportDeclaration') {
        const ids = node.specifiers.map(({ local }) => local);
        this.declare(ids, Infinity);
      } else if (node.type === 'FunctionDeclaration') this.declare(variablesOf(node.id));
      else if (node.type === 'ClassDeclaration') this.declare(variablesOf(node.id), canSkip ? Infinity : node.end);
      else if (node.type === 'VariableDeclaration' && node.kind !== 'var') {
        for (const { id, end } of node.declarations) this.declare(variablesOf(id), canSkip ? Infinity : end);
      }
    }
  }

  find(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.parent?.find(name);
  }

  readiness({ scope, readyAt }: Binding, offset: number): Readiness {
    if (readyAt === 0) return 'safe';
    if (readyAt === Infinity) return 'doubtful';
    const crossed = this.#outermostBoundaryBelow(scope);
    if (!crossed) return readyAt <= offset ? 'safe' : 'early';
    return crossed.type !== 'FunctionDeclaration' && readyAt <= crossed.start ? 'safe' : 'doubtful';
  }

  #outermostBoundaryBelow(scope: Scope): AnyNode | undefined {
    if (this === scope || !this.parent) return undefined;
    return this.parent.#outermostBoundaryBelow(scope) ?? this.boundary;
  }
}

function declarationIn(node: AnyNode): AnyNode {
  const isExport = node.type === 'ExportNamedDeclaration' || node.type === 'ExportDefaultDeclaration';
  return (isExport && node.declaration) || node;
}

/** The `var`s of a function's body. */
export function hoistedIn(body: AnyNode): Identifier[] {
  const found: Identifier[] = [];
  const visit = (node: AnyNode): void => {
    if (node.type === 'VariableDeclaration') {
      if (node.kind === 'var') for (const { id } of node.declarations) found.push(...variablesOf(id));
    } else if (!isFunction(node) && !/Expression|Class/.test(node.type)) forEachChild(node, visit);
  };
  visit(body);
  return found;
}

/** A body is put in a `try` block, where a function cannot share its name as it can at the top. */
export function findRedeclared({ body, params }: FunctionNode, hoisted: Identifier[]): string | undefined {
  if (body.type !== 'BlockStatement') return undefined;
  const names = new Set([...hoisted, ...params.flatMap(variablesOf)].map(({ name }) => name));
  for (const node of body.body) {
    if (node.type !== 'FunctionDeclaration') continue;
    if (names.has(node.id.name)) return node.id.name;
    names.add(node.id.name);
  }
  return undefined;
}
