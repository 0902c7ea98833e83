import type { ClassType } from '../mirrors/class-type.ts';
import { UnknownLayout, type Fields } from '../mirrors/fields.ts';
import type { Heap } from '../mirrors/heap.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import { linked } from './far-pages.ts';
import {
  arrayItems,
  listed,
  reversed,
  sliced,
  slotsOf,
  viewOf,
  walked,
  wrapped,
  type Entry,
  type Items,
} from './items.ts';
import { buckets, chain, doublyLinked, entriesOf, filledSlots, inOrder, pairedSlots, unmasked } from './walks.ts';

interface Subject {
  vm: Vm;
  heap: Heap;
  fields: Fields;
  /** The class whose layout is read, which may be a superclass of the object's. */
  type: ClassType;
  /** The items of the collection in a field. */
  inner: (field: string) => Promise<Items>;
}

type Layout = (subject: Subject) => Items | Promise<Items>;

/** A queue that does not know its size is counted, up to this many items. */
const MAX_COUNTED = 1000;

const inArray =
  (array: string, size?: string): Layout =>
  ({ heap, fields }) =>
    arrayItems(heap, fields.object(array), size === undefined ? undefined : fields.number(size));
const within =
  (field: string): Layout =>
  ({ inner }) =>
    inner(field);
const sideOf =
  (field: string, side: 'key' | 'value'): Layout =>
  async ({ inner }) =>
    viewOf(await inner(field), side);
const single =
  (key: string, value: string): Layout =>
  ({ fields }) =>
    listed([{ key: fields.get(key), value: fields.get(value) }], true);
const subList: Layout = async ({ fields, inner }) =>
  sliced(await inner('root'), fields.number('offset'), fields.number('size'));

/** How the JDK's collections keep their items, by their names within `java.util`. */
const LAYOUTS: [RegExp, Layout][] = [
  [/^ArrayList$/, inArray('elementData', 'size')],
  [/^Vector$/, inArray('elementData', 'elementCount')],
  [/^(PriorityQueue|concurrent\.PriorityBlockingQueue)$/, inArray('queue', 'size')],
  [/^Arrays\$ArrayList$/, inArray('a')],
  [/^concurrent\.CopyOnWriteArrayList$/, inArray('array')],
  [/^ImmutableCollections\$ListN$/, inArray('elements')],
  [/^(ArrayList|AbstractList|ImmutableCollections)\$SubList$/, subList],
  [/^ImmutableCollections\$(List|Set)12$/, oneOrTwo],
  [
    /^ImmutableCollections\$SetN$/,
    ({ heap, fields }) => walked(fields.number('size'), filledSlots(heap, fields.object('elements'))),
  ],
  [
    /^ImmutableCollections\$MapN$/,
    ({ heap, fields }) => walked(fields.number('size'), pairedSlots(heap, fields.object('table')), true),
  ],
  [/^ImmutableCollections\$Map1$/, single('k0', 'v0')],
  [/^Collections\$SingletonMap$/, single('k', 'v')],
  [/^Collections\$Singleton(List|Set)$/, ({ fields }) => listed([{ value: fields.get('element') }])],
  [/^Collections\$Empty(List|Set|Map)$/, ({ type }) => listed([], type.name.endsWith('Map'))],
  [/^Collections\$(Unmodifiable|Synchronized|Checked)Collection$/, within('c')],
  [/^Collections\$(Unmodifiable|Synchronized|Checked)Map$/, within('m')],
  [/^Properties$/, within('map')],
  [/^concurrent\.CopyOnWriteArraySet$/, within('al')],
  [/^(HashSet|concurrent\.ConcurrentHashMap\$KeySetView)$/, sideOf('map', 'key')],
  [/^(TreeSet|TreeMap\$KeySet|Collections\$SetFromMap|concurrent\.ConcurrentSkipListSet)$/, sideOf('m', 'key')],
  [/^(HashMap\$KeySet|LinkedHashMap\$LinkedKeySet)$/, sideOf('this$0', 'key')],
  [/^((Hash|Tree)Map\$Values|LinkedHashMap\$LinkedValues)$/, sideOf('this$0', 'value')],
  [/^((Hash|Tree)Map\$EntrySet|LinkedHashMap\$LinkedEntrySet)$/, within('this$0')],
  [/^ArrayDeque$/, arrayDeque],
  [
    /^concurrent\.ArrayBlockingQueue$/,
    async ({ heap, fields }) =>
      wrapped(await arrayItems(heap, fields.object('items')), fields.number('takeIndex'), fields.number('count')),
  ],
  [
    /^LinkedList$/,
    ({ heap, fields }) => linked(fields.number('size'), (back) => entriesOf(doublyLinked(heap, fields, back))),
  ],
  [
    /^concurrent\.LinkedBlockingDeque$/,
    ({ heap, fields }) => linked(fields.number('count'), (back) => entriesOf(doublyLinked(heap, fields, back))),
  ],
  [/^concurrent\.LinkedBlockingQueue$/, blockingQueue],
  [/^concurrent\.ConcurrentLinked(Queue|Deque)$/, ({ heap, fields }) => counted(heap, fields.link('head'), false)],
  [/^concurrent\.ConcurrentSkipListMap$/, skipList],
  [
    /^LinkedHashMap$/,
    ({ heap, fields }) =>
      linked(
        fields.number('size'),
        (back) => entriesOf(chain(heap, fields.link(back ? 'tail' : 'head'), back ? 'before' : 'after')),
        true,
      ),
  ],
  [
    /^HashMap$/,
    ({ heap, fields }) =>
      linked(fields.number('size'), (back) => entriesOf(buckets(heap, fields.link('table'), back, back)), true),
  ],
  [
    /^Hashtable$/,
    ({ heap, fields }) =>
      linked(fields.number('count'), (back) => entriesOf(buckets(heap, fields.link('table'), !back, back)), true),
  ],
  [
    /^TreeMap$/,
    ({ heap, fields }) =>
      linked(fields.number('size'), (back) => entriesOf(inOrder(heap, fields.link('root'), back)), true),
  ],
  [/^concurrent\.ConcurrentHashMap$/, concurrentMap],
  [
    /^IdentityHashMap$/,
    async ({ heap, fields, type }) =>
      walked(
        fields.number('size'),
        pairedSlots(heap, fields.object('table'), await constant(heap, type, 'NULL_KEY')),
        true,
      ),
  ],
  [/^EnumMap$/, enumMap],
  [/^(Regular|Jumbo)EnumSet$/, enumSet],
  [/^WeakHashMap$/, weakMap],
  [/^Collections\$CopiesList$/, copies],
  [/^concurrent\.DelayQueue$/, within('q')],
  [/^concurrent\.ConcurrentHashMap\$ValuesView$/, sideOf('map', 'value')],
  [/^concurrent\.ConcurrentHashMap\$EntrySetView$/, within('map')],
  [/^(AbstractMap\$(1|KeySet)|(Hashtable|EnumMap|IdentityHashMap|WeakHashMap)\$KeySet)$/, sideOf('this$0', 'key')],
  [
    /^(AbstractMap\$(2|Values)|Hashtable\$ValueCollection|(EnumMap|IdentityHashMap|WeakHashMap)\$Values)$/,
    sideOf('this$0', 'value'),
  ],
  [/^(ImmutableCollections\$MapN\$1|(Hashtable|EnumMap|IdentityHashMap|WeakHashMap)\$EntrySet)$/, within('this$0')],
  [/^ReverseOrderListView$/, async ({ inner }) => reversed(await inner('base'))],
];

const layouts = new WeakMap<ClassType, Layout | undefined>();

function layoutOf(type: ClassType): Layout | undefined {
  if (!layouts.has(type)) {
    const name = /^java\.util\.(.*)/.exec(type.name)?.[1] ?? '';
    layouts.set(type, LAYOUTS.find(([pattern]) => pattern.test(name))?.[1]);
  }
  return layouts.get(type);
}

/** The items of an array or of one of the JDK's collections, read without running any code. Nothing for the rest. */
export async function itemsOf(vm: Vm, object: JavaObject): Promise<Items | undefined> {
  const { heap } = vm;
  if (object.tag === '[') return arrayItems(heap, object);
  const lineage = await (await heap.typeOf(object)).lineage();
  const type = lineage.find(layoutOf);
  if (!type || (await redefinesContents(lineage.slice(0, lineage.indexOf(type))))) return undefined;
  const fields = await heap.fields(object);
  const inner = async (field: string): Promise<Items> => {
    const items = await itemsOf(vm, fields.object(field));
    if (!items) throw new UnknownLayout(`${field} is of an unknown kind`);
    return items;
  };
  try {
    const items = await layoutOf(type)?.({ vm, heap, fields, type, inner });
    // A view from `reversed()` has the same class as a plain one.
    return fields.has('reversed') && fields.number('reversed') ? undefined : items;
  } catch (error) {
    if (error instanceof UnknownLayout) return undefined;
    throw error;
  }
}

/** A subclass that says for itself what it holds may keep that anywhere. */
async function redefinesContents(subclasses: ClassType[]): Promise<boolean> {
  const foreign = subclasses.filter(({ name }) => !name.startsWith('java.util.'));
  const methods = (await Promise.all(foreign.map((type) => type.methods()))).flat();
  return methods.some(({ name, signature }) => /^(size|iterator|entrySet)$/.test(name) && signature.startsWith('()'));
}

async function constant(heap: Heap, type: ClassType, name: string): Promise<Value> {
  const field = await type.field(name);
  if (!field) throw new UnknownLayout(`there is no field ${name}`);
  return heap.read(field, undefined);
}

async function oneOrTwo({ vm, heap, fields }: Subject): Promise<Items> {
  const outer = await vm.classes.core('java.util.ImmutableCollections');
  const hasMask = await outer.field('EMPTY');
  const second = hasMask ? unmasked(fields.get('e1'), await constant(heap, outer, 'EMPTY')) : fields.get('e1');
  return listed([fields.get('e0'), second].filter((value) => value.type !== 'null').map((value) => ({ value })));
}

async function arrayDeque({ heap, fields }: Subject): Promise<Items> {
  const slots = await arrayItems(heap, fields.object('elements'));
  const head = fields.number('head');
  return wrapped(slots, head, (fields.number('tail') - head + slots.size) % slots.size);
}

async function blockingQueue({ heap, fields }: Subject): Promise<Items> {
  const size = (await heap.fields(fields.object('count'))).number('value');
  return walked(size, entriesOf(chain(heap, fields.link('head')), { skipsEmpty: true }));
}

async function counted(heap: Heap, head: JavaObject | undefined, isMap: boolean): Promise<Items> {
  const entries = await walked(Infinity, entriesOf(chain(heap, head), { skipsEmpty: true })).read(0, MAX_COUNTED + 1);
  if (entries.length > MAX_COUNTED) throw new UnknownLayout('it is too long to count');
  return listed(entries, isMap);
}

async function skipList({ heap, fields }: Subject): Promise<Items> {
  const index = fields.link('head');
  return counted(heap, index && (await heap.fields(index)).link('node'), true);
}

async function concurrentMap({ heap, fields }: Subject): Promise<Items> {
  if (fields.link('nextTable')) throw new UnknownLayout('it is being resized');
  const cells = fields.link('counterCells');
  let size = fields.number('baseCount');
  for await (const { value } of cells ? filledSlots(heap, cells) : []) {
    size += (await heap.fields(value as JavaObject)).number('value');
  }
  return linked(size, (back) => entriesOf(buckets(heap, fields.link('table'), back, back), { skipsEmpty: true }), true);
}

async function wholeArray(heap: Heap, array: JavaObject): Promise<Value[]> {
  return heap.items(array, 0, await heap.length(array));
}

async function enumMap({ heap, fields, type }: Subject): Promise<Items> {
  const [keys, values, mask] = await Promise.all([
    wholeArray(heap, fields.object('keyUniverse')),
    wholeArray(heap, fields.object('vals')),
    constant(heap, type, 'NULL'),
  ]);
  return listed(
    values.flatMap((value, index) =>
      value.type === 'null' ? [] : [{ key: keys[index], value: unmasked(value, mask) }],
    ),
    true,
  );
}

async function enumSet({ heap, fields }: Subject): Promise<Items> {
  const members = await wholeArray(heap, fields.object('universe'));
  const elements = fields.get('elements');
  const words = elements.type === 'object' ? await wholeArray(heap, elements) : [elements];
  const has = (bit: number): boolean => {
    const word = words[bit >> 6];
    return word?.type === 'long' && ((word.value >> BigInt(bit & 63)) & 1n) === 1n;
  };
  return listed(members.filter((_, bit) => has(bit)).map((value) => ({ value })));
}

function copies({ fields }: Subject): Items {
  const entry = { value: fields.get('element') };
  return { size: fields.number('n'), read: (_, count) => Promise.resolve(Array.from({ length: count }, () => entry)) };
}

/** An entry is a weak reference to its key, and counts in the size until the map notices that the key is gone. */
async function weakMap({ heap, fields, type }: Subject): Promise<Items> {
  if (fields.number('size') > MAX_COUNTED) throw new UnknownLayout('it is too long to count');
  const mask = await constant(heap, type, 'NULL_KEY');
  const entries: Entry[] = [];
  for await (const slot of slotsOf(heap, fields.link('table'), true)) {
    for (let next: Value | undefined = slot; next?.type === 'object';) {
      const node: Fields = await heap.fields(next);
      const key = node.link('referent');
      if (key) entries.push({ key: unmasked(key, mask), value: node.get('value') });
      // Its superclass has a `next` too.
      next = node.all.find(({ field }) => field.name === 'next')?.value;
    }
  }
  return listed(entries, true);
}
