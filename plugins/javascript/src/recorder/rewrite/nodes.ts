import type { AnyNode, Identifier } from 'acorn';

export type FunctionNode = Extract<AnyNode, { params: unknown }>;

export function isFunction(node: AnyNode): node is FunctionNode {
  const { type } = node;
  return type === 'ArrowFunctionExpression' || type === 'FunctionExpression' || type === 'FunctionDeclaration';
}

export function forEachChild(node: AnyNode, visit: (child: AnyNode) => void): void {
  for (const key in node) {
    const value = (node as unknown as Record<string, AnyNode | (AnyNode | null)[] | null>)[key];
    if (typeof value !== 'object' || value === null) continue;
    if (!Array.isArray(value)) {
      if (value.type) visit(value);
    } else for (const item of value) if (item) visit(item);
  }
}

/** Without its parentheses. */
export function bare(node: AnyNode): AnyNode {
  return node.type === 'ParenthesizedExpression' || node.type === 'ChainExpression' ? bare(node.expression) : node;
}

/** The variables and fields that a pattern assigns. */
export function targetsOf(pattern: AnyNode | null | undefined): AnyNode[] {
  switch (pattern?.type) {
    case undefined:
      return [];
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => targetsOf(each.type === 'Property' ? each.value : each));
    case 'ArrayPattern':
      return pattern.elements.flatMap(targetsOf);
    case 'AssignmentPattern':
      return targetsOf(pattern.left);
    case 'RestElement':
      return targetsOf(pattern.argument);
    default:
      return [bare(pattern!)];
  }
}

export function variablesOf(pattern: AnyNode | null | undefined): Identifier[] {
  return targetsOf(pattern).filter((target) => target.type === 'Identifier');
}

/** The last name in `f`, `a.b.f` or a compiler's `(0, a.f)`. */
export function calleeName(callee: AnyNode): string | undefined {
  const node = calleeOf(callee);
  if (node.type === 'MemberExpression' && !node.computed && 'name' in node.property) return node.property.name;
  return node.type === 'Identifier' ? node.name : undefined;
}

export function calleeOf(callee: AnyNode): AnyNode {
  const node = bare(callee);
  const isIndirect = node.type === 'SequenceExpression' && node.expressions[0]?.type === 'Literal';
  return isIndirect && node.expressions.length === 2 ? bare(node.expressions[1]!) : node;
}
