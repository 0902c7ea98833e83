// Delve can evaluate a condition as it stops, which saves the host's round trips. It may, where it means what Go does.
import { Kind, type Value } from '../delve/api.ts';
import { parseExpression } from '../source/parser.ts';
import type { Node } from '../source/syntax.ts';

const PANICS = /nil pointer dereference|is nil|index out of bounds/;
const ROUNDS = /^[-+*/]$/;

/** The condition, and then the sums and products in it. Nothing if the host must judge each pass. */
export function askOfDelve(condition: string | undefined): string[] {
  const computed: string[] = [];
  const isKnown = (node: Node): boolean => {
    switch (node.is) {
      case 'name':
        return true;
      // Delve compares a float with the exact value of a literal.
      case 'literal':
        return node.kind !== 'number' || /^(0[xXbBoO]\w+|[\d_]+(\.0*)?(e\d)?)$/.test(node.text);
      case 'select':
      case 'assert':
        return isKnown(node.of);
      case 'unary':
        return node.operator !== '<-' && isKnown(node.of);
      case 'index':
        return [node.of, ...node.items].every(isKnown);
      case 'call':
        return /^(len|cap|u?int\d*)$/.test(node.of.text) && node.args.every(isKnown);
      case 'binary':
        if (ROUNDS.test(node.operator)) computed.push(node.text);
        return isKnown(node.left) && isKnown(node.right);
      default:
        return false;
    }
  };
  try {
    return condition && isKnown(parseExpression(condition)) ? [condition, ...computed] : [];
  } catch {
    return [];
  }
}

/** Nothing where the host must judge: Delve computes floats without rounding, and fails at much that is Go. */
export function verdictIn([condition, ...computed]: Value[]): string | undefined {
  if (computed.some(({ kind }) => kind >= Kind.float32 && kind <= Kind.complex128)) return undefined;
  if (condition?.unreadable) return PANICS.test(condition.unreadable) ? 'panic' : undefined;
  return condition?.value;
}
