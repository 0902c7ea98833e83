// The containers of Rust's standard library and of libstdc++. One whose layout is not as expected shows as a struct.
import type { Die } from '../binary/dwarf.ts';
import { KIND, type Shape } from './shape.ts';
import {
  argumentsOf,
  bare,
  findMember,
  isPointer,
  membersOf,
  scopesOf,
  sizeOf,
  variantsOf,
  withoutArguments,
  type Member,
} from './types.ts';

type Layout = (type: Die) => Shape;

class Unexpected extends Error {}

const BYTE: Shape = { kind: KIND.unsigned, size: 1 };
const TEXT_SLICE = /(^&(mut )?|^\*\w+ |Box<)(str|std::path::Path|std::ffi::\w+::OsStr)($|[,>])/;

export function libraryShape(type: Die): Shape | undefined {
  const [scope, name] = [scopesOf(type)[0] ?? '', withoutArguments(type.name)];
  const isStandard = /^(std|core|alloc|__gnu_cxx)$/.test(scope);
  const layouts = type.unit.isRust ? RUST : CPP;
  try {
    if (
      type.unit.isRust &&
      membersOf(type)
        .map((each) => each.name)
        .join() === 'data_ptr,length'
    )
      return slice(type);
    if (
      type.unit.isRust &&
      membersOf(type)
        .map((each) => each.name)
        .join() === 'pointer,vtable'
    )
      return { kind: KIND.label, name: '<dyn>' };
    if (isStandard && Object.hasOwn(layouts, name)) return layouts[name]?.(type);
  } catch (error) {
    if (!(error instanceof Unexpected)) throw error;
  }
  // The insides of a stream or an iterator say nothing.
  const isOpaque = isStandard && (!type.unit.isRust || /^(Formatter|Arguments)$/.test(name));
  return isOpaque ? { kind: KIND.label, name: `${type.unit.isRust ? '' : 'std::'}${name} {…}` } : undefined;
}

function need<T>(found: T | undefined): T {
  if (found === undefined) throw new Unexpected();
  return found;
}

/** A member, a member of that, and so on. */
function at(type: Die, ...names: (string | ((member: Member) => boolean))[]): Member {
  const step = (outer: Member, name: (typeof names)[number]): Member => {
    const inner = need(findMember(outer.type, name));
    return { ...inner, offset: outer.offset + inner.offset };
  };
  return names.reduce(step, { name: '', offset: 0, type });
}

const pointer = ({ type }: Member): boolean => isPointer(type);
const offsets = (type: Die, ...names: string[]): number[] => names.map((name) => at(type, ...name.split('.')).offset);
const argument = (type: Die, index = 0): Die => need(bare(argumentsOf(type)[index]));
const inside = ({ offset, type }: Member): Shape => ({ kind: KIND.inner, item: type, numbers: [offset] });
const holding =
  (...names: string[]): Layout =>
  (type) =>
    inside(at(type, ...names));

function pairOf(type: Die): Shape {
  return { kind: KIND.pair, size: sizeOf(type), fields: membersOf(type) };
}

function slice(type: Die): Shape {
  const item = need(bare(at(type, 'data_ptr').type.type));
  const isText = TEXT_SLICE.test(type.name);
  if (!isText && !type.name.includes('[')) return { kind: KIND.label, name: `${withoutArguments(item.name)} {…}` };
  return {
    kind: KIND.view,
    name: isText ? '"' : '[]',
    item: isText ? BYTE : item,
    numbers: offsets(type, 'data_ptr', 'length'),
  };
}

const text: Layout = (type) => ({ kind: KIND.vector, name: '"', item: BYTE, numbers: offsets(type, 'ptr', 'len') });

function hashTable(type: Die, isMap: boolean): Shape {
  const entry = argument(at(type, 'table').type);
  const item: Shape = isMap ? pairOf(entry) : { ...inside(at(entry, '__0')), size: sizeOf(entry) };
  return { kind: KIND.table, name: '{}', item, numbers: offsets(type, 'ctrl', 'items', 'bucket_mask') };
}

function btree(type: Die): Shape {
  const root = at(type, 'root');
  const some = need(variantsOf(root.type)?.cases.find(({ member }) => member.name === 'Some')).member.type;
  const node = at(some, 'node', pointer);
  const leaf = need(bare(node.type.type));
  const columns = ['keys', 'vals'].map((name, index) => ({ ...at(leaf, name), type: argument(type, index) }));
  const numbers = [root.offset + node.offset, at(type, 'length').offset, root.offset + at(some, 'height').offset];
  return { kind: KIND.btree, name: '{}', fields: columns, numbers: [...numbers, at(leaf, 'len').offset, sizeOf(leaf)] };
}

function counted(type: Die): Shape {
  const { offset, type: held } = at(type, 'ptr', 'pointer');
  if (/c<str[,>]/.test(type.name))
    return { kind: KIND.view, name: '"', item: BYTE, numbers: [offset, offset + 8, 0, 16] };
  const value = need(isPointer(held) ? membersOf(need(bare(held.type))).at(-1) : undefined);
  return { kind: KIND.pointer, item: value.type, numbers: [offset, value.offset] };
}

const RUST: Record<string, Layout> = {
  Vec: (type) => ({ kind: KIND.vector, name: '[]', item: argument(type), numbers: offsets(type, 'ptr', 'len') }),
  VecDeque: (type) => ({
    kind: KIND.ring,
    name: '[]',
    item: argument(type),
    numbers: offsets(type, 'ptr', 'len', 'head', 'cap'),
  }),
  String: text,
  OsString: text,
  PathBuf: text,
  HashMap: (type) => hashTable(type, true),
  HashSet: (type) => hashTable(type, false),
  BTreeMap: btree,
  BTreeSet: holding('map'),
  BinaryHeap: holding('data'),
  Rc: counted,
  Arc: counted,
  Cell: holding('value'),
  RefCell: holding('value'),
  UnsafeCell: holding('value'),
  ManuallyDrop: holding('value'),
  Mutex: holding('data'),
  RwLock: holding('data'),
  MutexGuard: holding('lock'),
  Ref: holding('value'),
  RefMut: holding('value'),
  NonNull: holding('pointer'),
  Pin: (type) => inside(need(membersOf(type)[0])),
};

/** A node's item lies after its links, which is true of any item that is aligned to no more than they are long. */
function nodes(type: Die, kind: number, container: string, links: number, ...names: string[]): Shape {
  const holder = at(type, container).type;
  const held = container === '_M_impl' ? argument(type) : argument(holder, 1);
  const item = /map</.test(type.name) ? pairOf(held) : held;
  return { kind, name: container === '_M_impl' ? '[]' : '{}', item, numbers: [...offsets(type, ...names), links] };
}

function characters(kind: number, start: string, length: string): Layout {
  return (type) => ({
    kind,
    name: '"',
    item: need(bare(at(type, start).type.type)),
    numbers: offsets(type, start, length),
  });
}

const tree: Layout = (type) => nodes(type, KIND.tree, '_M_t', 32, '_M_left', '_M_node_count');
const hashed: Layout = (type) => nodes(type, KIND.chain, '_M_h', 8, '_M_before_begin', '_M_element_count');

function tuple(type: Die): Shape {
  const fields = membersOf(type).map((each) => ({ ...each, name: '' }));
  return { kind: KIND.tuple, fields: type.name.startsWith('pair') ? membersOf(type) : fields.reverse() };
}

const CPP: Record<string, Layout> = {
  basic_string: characters(KIND.vector, '_M_p', '_M_string_length'),
  basic_string_view: characters(KIND.view, '_M_str', '_M_len'),
  vector(type) {
    const start = at(type, '_M_start').type;
    const item = need(isPointer(start) ? bare(start.type) : undefined);
    return { kind: KIND.vector, name: '[]', item, numbers: [...offsets(type, '_M_start', '_M_finish'), 1] };
  },
  initializer_list: (type) => ({
    kind: KIND.view,
    name: '[]',
    item: argument(type),
    numbers: offsets(type, '_M_array', '_M_len'),
  }),
  deque: (type) => ({
    kind: KIND.blocks,
    name: '[]',
    item: argument(type),
    numbers: offsets(type, '_M_start', '_M_finish'),
  }),
  list: (type) => nodes(type, KIND.chain, '_M_impl', 16, '_M_next', '_M_size'),
  map: tree,
  set: tree,
  multimap: tree,
  multiset: tree,
  unordered_map: hashed,
  unordered_set: hashed,
  pair: tuple,
  tuple,
  array: holding('_M_elems'),
  stack: holding('c'),
  queue: holding('c'),
  priority_queue: holding('c'),
  shared_ptr: holding('_M_ptr'),
  reference_wrapper: holding('_M_data'),
  __normal_iterator: holding('_M_current'),
  atomic: holding('_M_i'),
  unique_ptr: (type) => inside(at(type, pointer)),
  optional: (type) => ({ kind: KIND.optional, item: argument(type), numbers: offsets(type, '_M_engaged') }),
};
