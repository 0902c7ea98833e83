// Irrational functions, worked out to more digits than any item holds.
import Big from 'big.js';
import { MAX_DIGITS } from '../data/numbers.ts';
import { DataError } from '../data/place.ts';

const WORKING_DIGITS = 90;
const ONE = 10n ** BigInt(WORKING_DIGITS);
/** The working digits cover a result, or an angle, up to ten to this power. */
const GREATEST = '1e40';

const fixed = (number: Big): bigint => BigInt(number.times(`1e${WORKING_DIGITS}`).toFixed(0));
const big = (units: bigint): Big => Big(`${units}e-${WORKING_DIGITS}`);
const times = (a: bigint, b: bigint): bigint => (a * b) / ONE;
const over = (a: bigint, b: bigint): bigint => (a * ONE) / b;

/** Without the working digits, so that a result which is exact compares as equal. */
export function rounded(number: Big): Big {
  return number.round(MAX_DIGITS);
}

export function quotient(left: Big, right: Big): Big {
  return big(over(fixed(left), fixed(right)));
}

export function sqrt(number: Big): Big {
  if (number.lt(0)) throw new DataError(`${number.toFixed()} has no square root`);
  return big(root(fixed(number)));
}

export function exp(power: Big): Big {
  if (power.abs().gt(100)) throw new DataError('The result has more digits than any item');
  const x = fixed(power.abs());
  const result = sum(ONE, (term, index) => times(term, x) / index);
  return big(power.lt(0) ? over(ONE, result) : result);
}

export function ln(number: Big): Big {
  let [x, factor] = [fixed(number), 2n];
  if (x <= 0n) throw new DataError(`${number.toFixed()} has no logarithm`);
  // The series is quick near 1.
  for (; x > (ONE * 11n) / 10n || x < (ONE * 9n) / 10n; factor *= 2n) x = root(x);
  return big(factor * oddSeries(over(x - ONE, x + ONE), 1n));
}

export function atan(number: Big): Big {
  let x = fixed(number);
  // Each pass halves the angle.
  for (let pass = 0; pass < 3; pass++) x = over(x, ONE + root(ONE + times(x, x)));
  return big(8n * oddSeries(x, -1n));
}

export function pi(): Big {
  return atan(Big(1)).times(4);
}

export function sin(angle: Big): Big {
  if (angle.abs().gt(GREATEST)) throw new DataError('The angle has more digits than any item');
  const x = fixed(angle) % fixed(pi().times(2));
  return big(sum(x, (term, index) => -times(term, times(x, x)) / (2n * index * (2n * index + 1n))));
}

/** x + sign x³/3 + x⁵/5 + sign x⁷/7 and so on. */
function oddSeries(x: bigint, sign: bigint): bigint {
  return sum(x, (term, index) => (sign * times(term, times(x, x)) * (2n * index - 1n)) / (2n * index + 1n));
}

function sum(first: bigint, next: (term: bigint, index: bigint) => bigint): bigint {
  let total = 0n;
  for (let term = first, index = 1n; term !== 0n; term = next(term, index++)) total += term;
  return total;
}

/** By Newton's method, from above. */
function root(x: bigint): bigint {
  const square = x * ONE;
  if (square === 0n) return 0n;
  for (let guess = 10n ** BigInt(Math.ceil(String(square).length / 2)); ;) {
    const better = (guess + square / guess) / 2n;
    if (better >= guess) return guess;
    guess = better;
  }
}
