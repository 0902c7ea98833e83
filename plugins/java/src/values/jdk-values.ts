import { UnknownLayout, type Fields } from '../mirrors/fields.ts';
import type { Vm } from '../mirrors/vm.ts';
import { PRIMITIVE_TAGS, type JavaObject, type Value } from '../wire/value.ts';

interface Subject {
  vm: Vm;
  object: JavaObject;
  fields: Fields;
  /** The preview of a value inside it. */
  show: (value: Value) => Promise<string>;
}

type Format = (subject: Subject) => string | Promise<string>;

/** Longer numbers, in words of 32 bits, are shown by their fields. */
const MAX_MAGNITUDE = 1000;
const MAX_TEXT = 2000;

const inField =
  (name: string): Format =>
  ({ fields, show }) =>
    show(fields.get(name));
const textIn =
  (name: string): Format =>
  async ({ vm, fields }) =>
    (await vm.heap.textStart(fields.object(name), MAX_TEXT)).text;
const entry =
  (value: string): Format =>
  async ({ fields, show }) =>
    `${await show(fields.get('key'))}=${await show(fields.get(value))}`;

/** What `toString` gives for the JDK's everyday classes, worked out from their fields. */
export const JDK_FORMATS = new Map<string, Format>([
  ...['Boolean', 'Byte', 'Short', 'Character', 'Integer', 'Long', 'Float', 'Double'].map((box): [string, Format] => [
    `java.lang.${box}`,
    inField('value'),
  ]),
  ['java.lang.Enum', textIn('name')],
  ['java.lang.Class', classText],
  ['java.lang.Thread', async ({ fields, show }) => `Thread[${await show(fields.get('name'))}]`],
  ['java.io.File', textIn('path')],
  ['java.net.URI', textIn('string')],
  ['java.util.regex.Pattern', textIn('pattern')],
  ['java.nio.charset.Charset', textIn('name')],
  ['sun.nio.fs.WindowsPath', textIn('path')],
  ['sun.nio.fs.UnixPath', unixPath],
  [
    'java.util.Optional',
    async ({ fields, show }) =>
      fields.link('value') ? `Optional[${await show(fields.get('value'))}]` : 'Optional.empty',
  ],
  ['java.util.concurrent.atomic.AtomicInteger', inField('value')],
  ['java.util.concurrent.atomic.AtomicLong', inField('value')],
  ['java.util.concurrent.atomic.AtomicReference', inField('value')],
  ['java.util.concurrent.atomic.AtomicBoolean', ({ fields }) => String(fields.number('value') !== 0)],
  ['java.util.HashMap$Node', entry('value')],
  ['java.util.TreeMap$Entry', entry('value')],
  ['java.util.KeyValueHolder', entry('value')],
  ['java.util.AbstractMap$SimpleEntry', entry('value')],
  ['java.util.AbstractMap$SimpleImmutableEntry', entry('value')],
  ['java.util.concurrent.ConcurrentHashMap$Node', entry('val')],
  ['java.util.UUID', uuid],
  ['java.math.BigInteger', async ({ vm, fields }) => String(await bigInteger(vm, fields))],
  ['java.math.BigDecimal', bigDecimal],
  ['java.util.Date', legacyDate],
  ['java.time.Instant', ({ fields }) => instant(fields.number('seconds'), fields.number('nanos'))],
  ['java.time.Duration', duration],
  ['java.time.LocalDate', localDate],
  ['java.time.LocalTime', localTime],
  [
    'java.time.LocalDateTime',
    async ({ fields, show }) => `${await show(fields.get('date'))}T${await show(fields.get('time'))}`,
  ],
  ['java.time.ZoneOffset', textIn('id')],
  ['java.time.ZoneRegion', textIn('id')],
  ['java.time.OffsetDateTime', offsetDateTime],
  ['java.time.ZonedDateTime', zonedDateTime],
]);

async function classText({ vm, object }: Subject): Promise<string> {
  const { name, isInterface } = await vm.classes.reflectedBy(object);
  return Object.hasOwn(PRIMITIVE_TAGS, name) ? name : `${isInterface ? 'interface' : 'class'} ${name}`;
}

async function unixPath({ vm: { heap }, fields }: Subject): Promise<string> {
  const bytes = fields.object('path');
  return Buffer.from(await heap.numbers(bytes, await heap.length(bytes))).toString();
}

function uuid({ fields }: Subject): string {
  const hex = (name: string): string => BigInt.asUintN(64, fields.long(name)).toString(16).padStart(16, '0');
  return (hex('mostSigBits') + hex('leastSigBits')).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

async function bigInteger({ heap }: Vm, fields: Fields): Promise<bigint> {
  const length = await heap.length(fields.object('mag'));
  if (length > MAX_MAGNITUDE) throw new UnknownLayout('the number is too long');
  const words = await heap.numbers(fields.object('mag'), length);
  return words.reduce((sum, word) => (sum << 32n) + BigInt(word >>> 0), 0n) * fields.long('signum');
}

async function bigDecimal({ vm, fields }: Subject): Promise<string> {
  const wide = fields.link('intVal');
  const unscaled = wide ? await bigInteger(vm, await vm.heap.fields(wide)) : fields.long('intCompact');
  const [sign, digits] = unscaled < 0n ? ['-', String(-unscaled)] : ['', String(unscaled)];
  const scale = fields.number('scale');
  const exponent = digits.length - 1 - scale;
  if (scale === 0) return sign + digits;
  if (scale < 0 || exponent < -6) {
    return `${sign}${digits.replace(/^(\d)(?=\d)/, '$1.')}E${exponent < 0 ? '' : '+'}${exponent}`;
  }
  const padded = digits.padStart(scale + 1, '0');
  return `${sign}${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
}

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
  const year = fields.number('year');
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${pad(Math.abs(year), 4)}-${pad(fields.number('month'))}-${pad(fields.number('day'))}`;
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
