import { DebugError } from 'debugmcp-plugin-api';

const TESTS: Record<string, (hit: number, bound: number) => boolean> = {
  '==': (hit, bound) => hit === bound,
  '>': (hit, bound) => hit > bound,
  '>=': (hit, bound) => hit >= bound,
  '<': (hit, bound) => hit < bound,
  '<=': (hit, bound) => hit <= bound,
  '%': (hit, bound) => hit % bound === 0,
};

/** A test of a hit's number, which counts from 1. */
export function parseHitCondition(text: string): (hit: number) => boolean {
  const [, operator = '==', digits] = /^(==|[<>]=?|%)?\s*(\d+)$/.exec(text.trim()) ?? [];
  const test = TESTS[operator];
  const bound = Number(digits);
  if (test && (bound > 0 || operator.startsWith('>'))) return (hit) => test(hit, bound);
  const forms = '"5" (the fifth hit only), ">=5" (also >, <, <=) or "%5" (every fifth)';
  throw new DebugError('invalid_argument', `\`hitCondition\` "${text}" is not understood`, `Write ${forms}.`);
}
