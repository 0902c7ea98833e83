import { DebugError, type HitCondition } from 'debugmcp-plugin-api';

export function parseHitCondition(text: string): HitCondition {
  const [, operator = '==', digits] = /^(==|[<>]=?|%)?\s*(\d+)$/.exec(text.trim()) ?? [];
  const count = Number(digits);
  if (count > 0 || operator.startsWith('>')) return { operator: operator as HitCondition['operator'], count };
  const forms = '"5" (the fifth hit only), ">=5" (also >, <, <=) or "%5" (every fifth)';
  throw new DebugError('invalid_argument', `\`hitCondition\` "${text}" is not understood`, `Write ${forms}.`);
}
