// An integer date counts days, and 1 is the first of January 1601. As in libcob, what is no date gives 0.
const DAY_MS = 86_400_000;
const EPOCH = Date.UTC(1600, 11, 31);
const LAST_DAY = 3_067_671;

const dayOf = (year: number, month: number, day: number): number => (Date.UTC(year, month - 1, day) - EPOCH) / DAY_MS;
const dateAt = (day: number): Date => new Date(EPOCH + day * DAY_MS);
const isDay = (day: number): boolean => day >= 1 && day <= LAST_DAY;
const isYear = (year: number): boolean => year >= 1601 && year <= 9999;
const partsOf = (date: number): [year: number, month: number, day: number] => [
  Math.trunc(date / 10_000),
  Math.trunc(date / 100) % 100,
  date % 100,
];

export const OF_DATES: Record<string, (integer: number) => number> = {
  'DATE-OF-INTEGER': (day) => (isDay(day) ? Number(dateAt(day).toISOString().slice(0, 10).replaceAll('-', '')) : 0),
  'DAY-OF-INTEGER'(day) {
    const year = dateAt(day).getUTCFullYear();
    return isDay(day) ? year * 1000 + day - dayOf(year, 1, 0) : 0;
  },
  'INTEGER-OF-DATE': (date) => (faultOfDate(date) ? 0 : dayOf(...partsOf(date))),
  'INTEGER-OF-DAY': (date) => (faultOfDay(date) ? 0 : dayOf(Math.trunc(date / 1000), 1, date % 1000)),
  'TEST-DATE-YYYYMMDD': faultOfDate,
  'TEST-DAY-YYYYDDD': faultOfDay,
};

/** By the server's clock and zone, as YYYYMMDDhhmmsscc and the offset from UTC. */
export function currentDate(now = new Date()): string {
  const offset = -now.getTimezoneOffset();
  const local = new Date(now.getTime() + offset * 60_000).toISOString().replace(/\D/g, '').slice(0, 16);
  const zone = Math.trunc(Math.abs(offset) / 60) * 100 + (Math.abs(offset) % 60);
  return `${local}${offset < 0 ? '-' : '+'}${String(zone).padStart(4, '0')}`;
}

/** Which part is wrong, counted from 1. */
function faultOfDate(date: number): number {
  const [year, month, day] = partsOf(date);
  if (!isYear(year)) return 1;
  if (month < 1 || month > 12) return 2;
  return day < 1 || dayOf(year, month, day) >= dayOf(year, month + 1, 1) ? 3 : 0;
}

function faultOfDay(date: number): number {
  const [year, day] = [Math.trunc(date / 1000), date % 1000];
  if (!isYear(year)) return 1;
  return day < 1 || dayOf(year, 1, day) >= dayOf(year + 1, 1, 1) ? 2 : 0;
}
