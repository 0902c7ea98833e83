// The standard library's everyday types, from their fields. None of the program's code runs.
import { Kind, type Value } from '../delve/api.ts';
import { formatTime, secondsOf } from './formats.ts';
import { isNil, splitLabel } from './loaded.ts';

/** Each gives nothing for what is not loaded yet, and asks for it. */
export interface Reader {
  field(value: Value | undefined, ...path: string[]): Value | undefined;
  /** Through pointers and interfaces. */
  open(value: Value | undefined): Value | undefined;
  items(list: Value | undefined): Value[] | undefined;
}

/** Text, and values to show in it. What is missing shows as a cut. */
export type Parts = (string | Value | undefined)[];
type Form = (value: Value, read: Reader) => Parts | undefined;

const derived = new WeakMap<Value, Value>();

const quoted =
  (word: string, ...path: string[]): Form =>
  (value, read) => [`${word}(`, read.field(value, ...path), ')'];

const FORMS: Record<string, Form> = {
  'errors.errorString': quoted('error', 's'),
  'errors.joinError': (value, read) => ['errors.Join(', ...listed(read.items(read.field(value, 'errs'))), ')'],
  'fmt.wrapError': (value, read) => wrapping(value, read, [read.field(value, 'err')]),
  'fmt.wrapErrors': (value, read) => wrapping(value, read, read.items(read.field(value, 'errs')) ?? []),
  'context.deadlineExceededError': () => ['error("context deadline exceeded")'],
  'context.backgroundCtx': () => ['context.Background'],
  'context.todoCtx': () => ['context.TODO'],
  'context.withoutCancelCtx': (value, read) => [read.field(value, 'c'), '.WithoutCancel'],
  'context.cancelCtx': (value, read) => [read.field(value, 'Context'), '.WithCancel', ...ending(value, read)],
  'context.timerCtx'(value, read) {
    const [own, deadline] = [read.field(value, 'cancelCtx'), read.field(value, 'deadline')];
    return [read.field(own, 'Context'), '.WithDeadline(', deadline, ')', ...ending(own, read)];
  },
  'context.valueCtx'(value, read) {
    const [parent, key, held] = ['Context', 'key', 'val'].map((name) => read.field(value, name));
    return [parent, '.WithValue(', key, ': ', held, ')'];
  },
  'strings.Builder': (value, read) => ['Builder(', asText(read.field(value, 'buf'), 0), ')'],
  'bytes.Buffer': (value, read) => [
    'Buffer(',
    asText(read.field(value, 'buf'), Number(read.field(value, 'off')?.value)),
    ')',
  ],
  'regexp.Regexp': quoted('Regexp', 'expr'),
  'os.File': quoted('File', 'file', 'name'),
  'testing.T': quoted('T', 'common', 'name'),
  'testing.B': quoted('B', 'common', 'name'),
  'time.Location': quoted('Location', 'name'),
  'time.Time': time,
  'math/big.Int'(value, read) {
    const words = read.items(read.field(value, 'abs'));
    // Words of another size would be read wrongly.
    if (words?.[1] && Number(words[1].addr) - Number(words[0]?.addr) !== 8) return undefined;
    const magnitude = words?.reduceRight((sum, word) => (sum << 64n) + integerOf(word), 0n);
    return magnitude === undefined
      ? undefined
      : [`${read.field(value, 'neg')?.value === 'true' ? '-' : ''}${magnitude}`];
  },
  'math/big.Rat'(value, read) {
    const below = read.field(value, 'b');
    return [read.field(value, 'a'), ...(read.field(below, 'abs')?.len === 0 ? [] : ['/', below])];
  },
  'sync.Mutex'(value, read) {
    const state = read.field(read.field(value, 'mu') ?? value, 'state');
    return state && [`Mutex(${integerOf(state) & 1n ? '' : 'un'}locked)`];
  },
  'sync.RWMutex'(value, read) {
    const count = read.field(value, 'readerCount', 'v');
    const readers = count && integerOf(count);
    if (readers === undefined) return undefined;
    return [`RWMutex(${readers < 0 ? 'a writer holds it or waits' : readers ? `${readers} reading` : 'unlocked'})`];
  },
  'sync.WaitGroup'(value, read) {
    const state = read.field(value, 'state', 'v');
    return state && [`WaitGroup(${integerOf(state) >> 32n})`];
  },
  'sync/atomic.Bool'(value, read) {
    const flag = read.field(value, 'v');
    return flag && [String(flag.value !== '0')];
  },
  'sync/atomic.Pointer'(value, read) {
    const [pointer, type] = [read.field(value, 'v'), value.type.replace(/^[^[]*\[|\]$/g, '')];
    const target = pointer?.children[0];
    if (!pointer || !target || isNil(pointer)) return [pointer];
    const children = [{ ...target, type, onlyAddr: true, load: undefined }];
    return [derive(pointer, { kind: Kind.pointer, type: `*${type}`, children })];
  },
};

for (const name of ['Int32', 'Int64', 'Uint32', 'Uint64', 'Uintptr', 'Value'])
  FORMS[`sync/atomic.${name}`] = (value, read) => [read.field(value, 'v')];

export function standardForm({ kind, type }: Value): Form | undefined {
  return kind === Kind.struct ? FORMS[type.replace(/\[.*/, '')] : undefined;
}

/** A slice of bytes as a string, from `start` on. */
function asText(bytes: Value | undefined, start: number): Value | undefined {
  if (!bytes || !(start <= bytes.len)) return undefined;
  const { load } = bytes;
  return derive(bytes, {
    kind: Kind.string,
    value: '',
    children: [],
    StringValueBytes: start === 0 ? bytes.StringValueBytes : undefined,
    base: Number(bytes.base) + start,
    len: bytes.len - start,
    load: load && ((config) => load(config, start)),
  });
}

/** The same one each time, so that what is loaded into it stays. */
function derive(value: Value, changes: Partial<Value>): Value {
  const known = derived.get(value) ?? { ...value, ...changes };
  derived.set(value, known);
  return known;
}

/** The message has the text of each cause. So only causes that have more than a text are added. */
function wrapping(error: Value, read: Reader, causes: (Value | undefined)[]): Parts {
  const telling = causes.flatMap((first) => {
    let cause = first;
    while (read.open(cause)?.type === 'fmt.wrapError') cause = read.field(cause, 'err');
    return cause && !isNil(cause) && read.open(cause)?.type !== 'errors.errorString' ? [', cause: ', cause] : [];
  });
  return ['error(', read.field(error, 'msg'), ...telling, ')'];
}

function ending(context: Value | undefined, read: Reader): Parts {
  const field = read.field(context, 'err');
  const error = field?.kind === Kind.struct ? read.field(field, 'v') : field;
  return error && isNil(error) ? [] : ['[done: ', error, ']'];
}

/** In its own zone where the location has that at hand, and otherwise in UTC. */
function time(value: Value, read: Reader): Parts | undefined {
  const [wall, ext, pointer] = ['wall', 'ext', 'loc'].map((name) => read.field(value, name));
  if (!wall || !ext || !pointer) return undefined;
  const seconds = secondsOf(integerOf(wall), integerOf(ext));
  const [start, end, zone] = ['cacheStart', 'cacheEnd', 'cacheZone'].map((name) => read.field(pointer, name));
  const isCached = start && end && integerOf(start) <= seconds && seconds < integerOf(end);
  const offset = isCached ? read.field(zone, 'offset')?.value : undefined;
  const text = formatTime(integerOf(wall), integerOf(ext), Number(offset ?? 0));
  const place = offset === undefined && read.field(pointer, 'zone')?.len ? read.field(pointer, 'name')?.value : '';
  return text === undefined ? undefined : [place && !/^(Local|UTC)$/.test(place) ? `${text} (in ${place})` : text];
}

function listed(items: Value[] | undefined): Parts {
  return items?.flatMap((item, index) => (index > 0 ? [', ', item] : [item])) ?? [undefined];
}

function integerOf(value: Value): bigint {
  return BigInt(splitLabel(value).number);
}
