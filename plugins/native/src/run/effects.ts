import type { Rule } from 'debugmcp-plugin-api';
import type { Dialect } from '../dialect.ts';

/** These calls the inspector answers itself. */
const CALL = /(?<!\.(len|size|length|empty|is_empty|is_some|is_none|is_ok|is_err))(?<=\w)\s*\(/;
const CHANGE = /\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=/;

/** Such an expression must be evaluated once and at a stop, so only the host may. */
export function hasEffect(expression: string): boolean {
  return CALL.test(expression) || CHANGE.test(expression);
}

export function withoutEffects<Point extends { rule?: Rule }>(point: Point, { evaluatesCalls }: Dialect): Point {
  const { condition = '', logged = [] } = point.rule ?? {};
  const needsStop = (expression: string): boolean => (evaluatesCalls ? CHANGE.test(expression) : hasEffect(expression));
  return [condition, ...logged].some(needsStop) ? { ...point, rule: undefined } : point;
}
