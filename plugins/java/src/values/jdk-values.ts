import { UnknownLayout, type Fields } from '../mirrors/fields.ts';
import { simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { PRIMITIVE_TAGS } from '../wire/value.ts';
import { inField, textIn, type Format, type Subject } from './jdk-format.ts';
import { TIME_FORMATS } from './jdk-times.ts';

/** Longer numbers, in words of 32 bits, are shown by their fields. */
const MAX_MAGNITUDE = 1000;
const MAX_BITS = 4096;
const FUTURE_STATES = ['pending', 'completing', 'done', 'failed', 'cancelled'];

const written: Format = ({ fields, span }) =>
  span({ array: fields.object('buf'), start: 0, count: fields.number('count') });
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
  ['java.io.ByteArrayOutputStream', written],
  ['java.io.CharArrayWriter', written],
  ['java.io.StringWriter', inField('buf')],
  ['java.nio.ByteBuffer', buffer],
  ['java.nio.CharBuffer', buffer],
  ['java.net.URI', uri],
  ['java.net.URL', url],
  ['java.util.Currency', textIn('currencyCode')],
  ['java.util.Locale', locale],
  ['java.util.BitSet', bitSet],
  ...['Int', 'Long', 'Double'].map((kind): [string, Format] => [
    `java.util.Optional${kind}`,
    async ({ fields, show }) =>
      `Optional${kind}${fields.number('isPresent') ? `[${await show(fields.get('value'))}]` : '.empty'}`,
  ]),
  ...['Integer', 'Long', 'Reference'].map((kind): [string, Format] => [
    `java.util.concurrent.atomic.Atomic${kind}Array`,
    inField('array'),
  ]),
  ['java.util.concurrent.atomic.LongAdder', longAdder],
  ['java.util.concurrent.CompletableFuture', completableFuture],
  ['java.util.concurrent.FutureTask', futureTask],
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
  ...TIME_FORMATS,
]);

async function classText({ vm, object }: Subject): Promise<string> {
  const { name, isInterface } = await vm.classes.reflectedBy(object);
  return Object.hasOwn(PRIMITIVE_TAGS, name) ? name : `${isInterface ? 'interface' : 'class'} ${name}`;
}

async function unixPath({ vm: { heap }, fields }: Subject): Promise<string> {
  const bytes = fields.object('path');
  return Buffer.from(await heap.numbers(bytes, await heap.length(bytes))).toString();
}

/** With what lies between its position and its limit. A direct one keeps that where a debugger cannot read. */
async function buffer({ vm, object, fields, span }: Subject): Promise<string> {
  const [position, limit, capacity] = ['position', 'limit', 'capacity'].map((name) => fields.number(name)) as [
    number,
    number,
    number,
  ];
  const head = `${simpleName((await vm.heap.typeOf(object)).name)}[pos=${position} lim=${limit} cap=${capacity}]`;
  const array = fields.link('hb');
  if (!array || position >= limit) return head;
  return `${head} ${await span({ array, start: fields.number('offset') + position, count: limit - position }, head.length + 1)}`;
}

/** Its parts, of which those that are null are empty. */
async function textsIn({ fields, text }: Subject, ...names: string[]): Promise<string[]> {
  const parts: string[] = [];
  for (const string of names.map((name) => fields.link(name))) parts.push(string ? await text(string) : '');
  return parts;
}

/** One that was put together from parts has no text until it is asked for that. */
async function uri(subject: Subject): Promise<string> {
  const [whole, scheme, authority, path, query, fragment] = await textsIn(
    subject,
    'string',
    'scheme',
    'authority',
    'path',
    'query',
    'fragment',
  );
  if (subject.fields.link('string')) return whole ?? '';
  if (!subject.fields.link('path')) throw new UnknownLayout('it is opaque');
  return `${scheme && `${scheme}:`}${authority && `//${authority}`}${path}${query && `?${query}`}${fragment && `#${fragment}`}`;
}

async function url(subject: Subject): Promise<string> {
  const [protocol, authority, file, ref] = await textsIn(subject, 'protocol', 'authority', 'file', 'ref');
  return `${protocol}:${authority && `//${authority}`}${file}${ref && `#${ref}`}`;
}

async function locale(subject: Subject): Promise<string> {
  const fields = await subject.vm.heap.fields(subject.fields.object('baseLocale'));
  const [script, ...parts] = await textsIn({ ...subject, fields }, 'script', 'language', 'region', 'variant');
  if (script || subject.fields.link('localeExtensions')) throw new UnknownLayout('it has more than the usual parts');
  return parts.join('_').replace(/_+$/, '');
}

async function bitSet({ vm, fields }: Subject): Promise<string> {
  if (64 * fields.number('wordsInUse') > MAX_BITS) throw new UnknownLayout('it is too long');
  const bytes = await vm.heap.raw(fields.object('words'), 0, fields.number('wordsInUse'));
  const bits = Array.from({ length: 8 * bytes.length }, (_, bit) => bit);
  return `{${bits.filter((bit) => (bytes.readBigUInt64BE(8 * (bit >> 6)) >> BigInt(bit & 63)) & 1n).join(', ')}}`;
}

async function longAdder({ vm: { heap }, fields }: Subject): Promise<string> {
  const cells = fields.link('cells');
  let sum = fields.long('base');
  for (const cell of cells ? await heap.items(cells, 0, await heap.length(cells)) : []) {
    if (cell.type === 'object') sum += (await heap.fields(cell)).long('value');
  }
  return String(BigInt.asIntN(64, sum));
}

/** A failure, and a result of null, are in a holder. */
async function completableFuture({ vm: { heap }, fields, show }: Subject): Promise<string> {
  const result = fields.link('result');
  if (!result) return 'CompletableFuture[pending]';
  const isHeld = (await heap.typeOf(result)).name.endsWith('CompletableFuture$AltResult');
  const outcome = isHeld ? (await heap.fields(result)).get('ex') : result;
  return `CompletableFuture[${isHeld && outcome.type !== 'null' ? 'failed' : 'done'}: ${await show(outcome)}]`;
}

async function futureTask({ fields, show }: Subject): Promise<string> {
  const state = FUTURE_STATES[fields.number('state')] ?? 'cancelled';
  return `FutureTask[${state}${state === 'done' || state === 'failed' ? `: ${await show(fields.get('outcome'))}` : ''}]`;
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
