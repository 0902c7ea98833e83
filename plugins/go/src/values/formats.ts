// Numbers, times and addresses as Go prints them.

export const SECOND = 1_000_000_000n;
/** In seconds before 1970: the two beginnings that a time.Time counts from. */
const [YEAR_1, YEAR_1885] = [62_135_596_800n, 2_682_288_000n];

/** With the fewest digits that tell it from its neighbours. `exponentFrom` is 21 for fmt's %v. */
export function formatFloat(value: number, isSingle = false, exponentFrom?: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  let shortest = Math.abs(value);
  for (let digits = 9; isSingle && digits > 0; digits--) {
    const rounded = roundToEven(Math.abs(value), digits);
    if (Math.fround(rounded) === Math.abs(value)) shortest = rounded;
  }
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const [mantissa = '', exponent] = shortest.toExponential().split('e');
  const [digits, point] = [mantissa.replace('.', ''), Number(exponent) + 1];
  if (exponentFrom && (point < -3 || point > exponentFrom))
    return `${sign}${mantissa}e${exponent?.replace(/^(.)(\d)$/, '$10$2')}`;
  if (point <= 0) return `${sign}0.${'0'.repeat(-point)}${digits}`;
  return `${sign}${digits.slice(0, point).padEnd(point, '0')}${digits.length > point ? '.' : ''}${digits.slice(point)}`;
}

export function formatDuration(nanoseconds: bigint): string {
  if (nanoseconds <= 0n) return nanoseconds ? `-${formatDuration(-nanoseconds)}` : '0s';
  if (nanoseconds < SECOND) {
    const scale = Math.floor((String(nanoseconds).length - 1) / 3);
    return `${withFraction(nanoseconds, 3 * scale)}${['n', 'µ', 'm'][scale]}s`;
  }
  const minutes = nanoseconds / (60n * SECOND);
  const hours = minutes >= 60n ? `${minutes / 60n}h` : '';
  return `${hours}${minutes ? `${minutes % 60n}m` : ''}${withFraction(nanoseconds % (60n * SECOND), 9)}s`;
}

/** Since 1970, from the fields of a time.Time. */
export function secondsOf(wall: bigint, ext: bigint): bigint {
  return wall >> 63n ? BigInt.asUintN(33, wall >> 30n) - YEAR_1885 : ext - YEAR_1;
}

/** RFC 3339. `offset` is the zone's, in seconds. */
export function formatTime(wall: bigint, ext: bigint, offset: number): string | undefined {
  const date = new Date((Number(secondsOf(wall, ext)) + offset) * 1000);
  if (Number.isNaN(date.getTime())) return undefined;
  const fraction = withFraction(BigInt.asUintN(30, wall), 9).slice(1);
  const zone = new Date(Math.abs(offset) * 1000).toISOString().slice(11, offset % 60 ? 19 : 16);
  return `${date.toISOString().slice(0, -5)}${fraction}${offset ? `${offset < 0 ? '-' : '+'}${zone}` : 'Z'}`;
}

export function formatAddress(bytes: Buffer): string | undefined {
  const digits = bytes.toString('hex');
  if (/^(0{20}ffff)?.{8}$/.test(digits)) return bytes.subarray(-4).join('.');
  if (bytes.length !== 16) return undefined;
  return new URL(`http://[${digits.replace(/.{4}(?!$)/g, '$&:')}]`).hostname.slice(1, -1);
}

function roundToEven(value: number, digits: number): number {
  const [mantissa = '', exponent] = value.toExponential(20).split('e');
  const isTieAtEven = /^\.?[02468]\.?50*$/.test(mantissa.slice(digits > 1 ? digits : 0));
  return Number(isTieAtEven ? `${mantissa.slice(0, digits + 1)}e${exponent}` : value.toPrecision(digits));
}

function withFraction(value: bigint, digits: number): string {
  const text = String(value).padStart(digits + 1, '0');
  return `${text.slice(0, text.length - digits)}.${text.slice(text.length - digits)}`.replace(/\.?0*$/, '');
}
