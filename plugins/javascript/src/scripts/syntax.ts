import { parse, type AnyNode, type Program } from 'acorn';

/** Nothing, for a script that does not parse. */
export function parseScript(source: string): Program | undefined {
  for (const sourceType of ['module', 'script'] as const) {
    try {
      return parse(source, { ecmaVersion: 'latest', sourceType, allowReturnOutsideFunction: true, locations: true });
    } catch {
      // It may be of the other kind.
    }
  }
  return undefined;
}

/** Counted from 0, as V8 does. */
export interface Position {
  line: number;
  column: number;
}

export function contains({ loc }: AnyNode, { line, column }: Position): boolean {
  if (!loc) return false;
  const order = (edge: Position): number => line + 1 - edge.line || column - edge.column;
  return order(loc.start) >= 0 && order(loc.end) < 0;
}

export function startsAt({ loc }: AnyNode, { line, column }: Position): boolean {
  return loc?.start.line === line + 1 && loc.start.column === column;
}

export function endOf({ loc }: AnyNode): Position {
  return { line: (loc?.end.line ?? 1) - 1, column: loc?.end.column ?? 0 };
}

/** The nodes that hold a position, innermost first. */
export function nodesAt(node: AnyNode, position: Position): AnyNode[] {
  const child = childrenOf(node).find((each) => contains(each, position));
  return child ? [...nodesAt(child, position), node] : [node];
}

/** All nodes below this one, but for those of inner functions. */
export function nodesIn(node: AnyNode): AnyNode[] {
  return childrenOf(node).flatMap((child) => (isFunction(child) ? [] : [child, ...nodesIn(child)]));
}

export function isFunction({ type }: AnyNode): boolean {
  return type.includes('Function');
}

function childrenOf(node: AnyNode): AnyNode[] {
  return (Object.values(node).flat() as unknown[]).filter(isNode);
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === 'object' && value !== null && 'type' in value && 'loc' in value;
}
