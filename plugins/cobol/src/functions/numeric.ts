import Big from 'big.js';
import { isInteger } from '../data/numbers.ts';
import { DataError } from '../data/place.ts';
import { calculate, divisor } from '../expressions/operations.ts';
import { atan, exp, ln, pi, quotient, rounded, sin, sqrt } from './series.ts';

/** The greatest whose factorial an item can hold. */
const MAX_FACTORIAL = 33;

const divide = (left: Big, right: Big | number): Big => calculate('/', left, Big(right));
const whole = (number: Big): Big => number.round(0, Big.roundDown);
const sum = (numbers: Big[]): Big => numbers.reduce((total, each) => total.plus(each));
const cos = (angle: Big): Big => sin(angle.plus(pi().times(0.5)));
const ends = (numbers: Big[], join: (least: Big, greatest: Big) => Big): Big =>
  join(
    numbers.reduce((a, b) => (b.lt(a) ? b : a)),
    numbers.reduce((a, b) => (b.gt(a) ? b : a)),
  );

/** Each takes as many numbers as it has parameters. */
export const OF_NUMBERS: Record<string, (...numbers: Big[]) => Big> = {
  ABS: (x) => x.abs(),
  ACOS: (x) => rounded(pi().times(0.5).minus(asin(x))),
  ANNUITY: annuity,
  ASIN: (x) => rounded(asin(x)),
  ATAN: (x) => rounded(atan(x)),
  COS: (x) => rounded(cos(x)),
  E: () => rounded(exp(Big(1))),
  EXP: (x) => rounded(exp(x)),
  EXP10: (x) => calculate('**', Big(10), x),
  FACTORIAL: factorial,
  'FRACTION-PART': (x) => x.minus(whole(x)),
  INTEGER: (x) => x.round(0, x.lt(0) ? Big.roundUp : Big.roundDown),
  'INTEGER-PART': whole,
  LOG: (x) => rounded(ln(x)),
  LOG10: (x) => rounded(quotient(ln(x), ln(Big(10)))),
  MOD: (x, y) => x.mod(divisor(y)).plus(y).mod(y),
  PI: () => rounded(pi()),
  REM: (x, y) => x.mod(divisor(y)),
  SIGN: (x) => Big(x.cmp(0)),
  SIN: (x) => rounded(sin(x)),
  SQRT: (x) => rounded(sqrt(x)),
  TAN: (x) => rounded(quotient(sin(x), divisor(cos(x)))),
};

/** Each takes one number or more. */
export const OF_LISTS: Record<string, (numbers: Big[]) => Big> = {
  MEAN: (all) => divide(sum(all), all.length),
  MEDIAN: median,
  MIDRANGE: (all) => ends(all, (least, greatest) => least.plus(greatest).times(0.5)),
  'PRESENT-VALUE': presentValue,
  RANGE: (all) => ends(all, (least, greatest) => greatest.minus(least)),
  'STANDARD-DEVIATION': (all) => rounded(sqrt(variance(all))),
  SUM: sum,
  VARIANCE: (all) => rounded(variance(all)),
};

function asin(x: Big): Big {
  if (x.abs().gt(1)) throw new DataError(`${x.toFixed()} is outside -1 to 1`);
  return atan(quotient(x, sqrt(Big(1).minus(x.times(x))).plus(1))).times(2);
}

function annuity(rate: Big, periods: Big): Big {
  if (rate.lt(0) || periods.lte(0) || !isInteger(periods))
    throw new DataError('ANNUITY needs a rate that is not negative, and a whole number of periods');
  if (rate.eq(0)) return divide(Big(1), periods);
  return rounded(quotient(rate, divisor(Big(1).minus(exp(ln(rate.plus(1)).times(periods).neg())))));
}

function factorial(x: Big): Big {
  if (!isInteger(x) || x.lt(0) || x.gt(MAX_FACTORIAL))
    throw new DataError(`FACTORIAL needs a whole number from 0 to ${MAX_FACTORIAL}`);
  return x.eq(0) ? Big(1) : x.times(factorial(x.minus(1)));
}

function median(all: Big[]): Big {
  const middle = all.toSorted((a, b) => a.cmp(b)).slice((all.length - 1) >> 1, (all.length >> 1) + 1);
  return divide(sum(middle), middle.length);
}

function presentValue([rate = Big(0), ...amounts]: Big[]): Big {
  const growth = divisor(rate.plus(1));
  return rounded(amounts.reduceRight((later, amount) => quotient(later.plus(amount), growth), Big(0)));
}

function variance(all: Big[]): Big {
  const spread = sum(all.map((x) => x.times(x)))
    .times(all.length)
    .minus(sum(all).pow(2));
  return quotient(spread, Big(all.length ** 2));
}
