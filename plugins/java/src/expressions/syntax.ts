import type { Primitive } from '../wire/value.ts';

/** A part without `source` was not written by itself. */
export type Expression = Form & { source?: string };

type Form =
  /** It has a form that the interpreter leaves to javac. `what` names that. */
  | { kind: 'compiled'; source: string; what: string; isFunction?: boolean }
  | { kind: 'primitive'; value: Primitive }
  | { kind: 'text'; value: string }
  | { kind: 'null' }
  | { kind: 'this'; qualifier?: string }
  | { kind: 'super' }
  | { kind: 'name'; name: string }
  | { kind: 'member'; object: Expression; name: string }
  | { kind: 'item'; array: Expression; index: Expression }
  | { kind: 'call'; object?: Expression; name: string; args: Expression[] }
  | { kind: 'new'; typeName: string; args: Expression[] }
  | { kind: 'class'; typeName: string }
  | { kind: 'cast'; typeName: string; operand: Expression }
  | { kind: 'instanceof'; operand: Expression; typeName: string; binding?: string }
  | { kind: 'unary'; operator: string; operand: Expression }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'choice'; test: Expression; yes: Expression; no: Expression }
  /** `operator` is empty for a plain assignment. `i++` is `i += 1` that yields the old value. */
  | { kind: 'assign'; operator: string; target: Expression; value: Expression; yieldsOld?: boolean };

export type Of<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

/** `a.b.c` as text, if the expression is no more than that. */
export function dottedName(expression: Expression): string | undefined {
  if (expression.kind === 'name') return expression.name;
  const start = expression.kind === 'member' && dottedName(expression.object);
  return start ? `${start}.${expression.name}` : undefined;
}
