import { UnknownLayout } from '../mirrors/fields.ts';
import { inField, textIn, type Format, type Subject } from './jdk-format.ts';

/** Dates, times and durations, in the notation of ISO 8601. */
export const TIME_FORMATS: [string, Format][] = [
  ['java.util.Date', legacyDate],
  ['java.time.Instant', ({ fields }) => instant(fields.number('seconds'), fields.number('nanos'))],
  ['java.time.Duration', duration],
  ['java.time.LocalDate', localDate],
  ['java.time.LocalTime', localTime],
  [
    'java.time.LocalDateTime',
    async ({ fields, show }) => `${await show(fields.get('date'))}T${await show(fields.get('time'))}`,
  ],
  ['java.time.Period', period],
  ['java.time.Year', inField('year')],
  [
    'java.time.YearMonth',
    ({ fields }) => `${yearText(fields.number('year')).replace('+', '')}-${pad(fields.number('month'))}`,
  ],
  ['java.time.MonthDay', ({ fields }) => `--${pad(fields.number('month'))}-${pad(fields.number('day'))}`],
  [
    'java.time.OffsetTime',
    async ({ fields, show }) => (await show(fields.get('time'))) + (await show(fields.get('offset'))),
  ],
  ['java.time.ZoneOffset', textIn('id')],
  ['java.time.ZoneRegion', textIn('id')],
  ['java.time.OffsetDateTime', offsetDateTime],
  ['java.time.ZonedDateTime', zonedDateTime],
];

function pad(number: number, width = 2): string {
  return String(number).padStart(width, '0');
}

/** In groups of three digits. */
function fraction(nanos: number): string {
  return nanos === 0 ? '' : `.${pad(nanos, 9).replace(/(000)+$/, '')}`;
}

function instant(seconds: number, nanos: number): string {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) throw new UnknownLayout('the time is too far away');
  return date.toISOString().replace('.000', fraction(nanos));
}

/** In UTC. Once a setter has been called, the time is kept elsewhere. */
async function legacyDate({ vm, fields }: Subject): Promise<string> {
  const calendar = fields.link('cdate');
  if (calendar && !(await vm.heap.fields(calendar)).number('normalized')) throw new UnknownLayout('it has changed');
  const seconds = Math.floor(fields.number('fastTime') / 1000);
  const millis = fields.number('fastTime') - seconds * 1000;
  return instant(seconds, millis * 1e6 + (fields.has('nanos') ? fields.number('nanos') : 0));
}

function duration({ fields }: Subject): string {
  const total = fields.long('seconds') * 1_000_000_000n + fields.long('nanos');
  const [sign, nanos] = total < 0n ? ['-', -total] : ['', total];
  const seconds = nanos / 1_000_000_000n;
  const decimals = fraction(Number(nanos % 1_000_000_000n)).replace(/0+$/, '');
  const parts = [`${seconds / 3600n}H`, `${(seconds / 60n) % 60n}M`, `${seconds % 60n}${decimals}S`];
  return `PT${
    parts
      .filter((part) => !/^0[HMS]/.test(part))
      .map((part) => sign + part)
      .join('') || '0S'
  }`;
}

function localDate({ fields }: Subject): string {
  return `${yearText(fields.number('year'))}-${pad(fields.number('month'))}-${pad(fields.number('day'))}`;
}

function yearText(year: number): string {
  return (year < 0 ? '-' : year > 9999 ? '+' : '') + pad(Math.abs(year), 4);
}

function period({ fields }: Subject): string {
  const parts = ['years', 'months', 'days'].map((unit) => fields.number(unit) + unit.charAt(0).toUpperCase());
  return `P${parts.filter((part) => !part.startsWith('0')).join('') || '0D'}`;
}

function localTime({ fields }: Subject): string {
  const [second, nano] = [fields.number('second'), fields.number('nano')];
  const rest = second || nano ? `:${pad(second)}${fraction(nano)}` : '';
  return `${pad(fields.number('hour'))}:${pad(fields.number('minute'))}${rest}`;
}

async function offsetDateTime({ fields, show }: Subject): Promise<string> {
  return (await show(fields.get('dateTime'))) + (await show(fields.get('offset')));
}

async function zonedDateTime(subject: Subject): Promise<string> {
  const { fields, show } = subject;
  const zone = fields.object('zone').id === fields.object('offset').id ? '' : `[${await show(fields.get('zone'))}]`;
  return (await offsetDateTime(subject)) + zone;
}
