"""
Rust's values. The toolchain's own printers are not at hand for a built program, and gdb's walk a whole collection to
reach one page of it. Where a layout is not as expected, the value shows as the struct that it is.
"""

import re

from . import engine
from .panics import describe_trap
from .returns import returned_value
from .shapes import Fields, Holder, Items, Leaf, Pairs, Text, contiguous, indexed, word

__all__ = [
    "CR_ENDS_LINE",
    "FOLLOWS_POINTERS",
    "GENERATED_NAMES",
    "HAS_C_CHARS",
    "KEEPS_COPIES",
    "KEEP_IN_MEMORY",
    "READS_CODE",
    "describe_trap",
    "is_optimized",
    "is_generated",
    "returned_value",
    "shape_of",
    "shorten",
    "type_name",
]

FOLLOWS_POINTERS = True
HAS_C_CHARS = False
CR_ENDS_LINE = False
READS_CODE = True
KEEPS_COPIES = True
KEEP_IN_MEMORY = "Add `std::hint::black_box(&%s);` where it is declared and restart, or set what it is computed from."
# Those of `for`, `?` and `.await`.
GENERATED_NAMES = "iter", "val", "residual", "pinned"

STANDARD = re.compile(r"(?:std|core|alloc)::(?:\w+::)*(\w+)(?:<|$)")
TEXT_SLICE = re.compile(r"(?:^&(?:mut )?|^\*\w+ |Box<)(?:str|std::path::Path|std::ffi::\w+::OsStr|core::ffi::\w+::CStr)(?:$|[,>])")
NOISE = re.compile(r"::h[0-9a-f]{16}$|, ?(?:alloc::alloc::Global|std::\w+::(?:\w+::)*RandomState)|\b(?:std|core|alloc)::(?:[a-z_\d]+::)*(?=[A-Z])")
# The engines name primitive types as C does, at times.
C_TYPE = re.compile(r"\b(unsigned )?((?<=unsigned )char|signed char|short|int|long long|long|__int128|float|double|char32_t)\b(?!::)")
BITS = {"char": 8, "signed char": 8, "short": 16, "int": 32, "long": 64, "long long": 64, "__int128": 128}
NOT_WHOLE = {"float": "f32", "double": "f64", "char32_t": "char"}
# LLDB leaves these in the names of functions.
ESCAPE = re.compile(r"(?:(?<!\w)_)?\$(LT|GT|RF|BP|LP|RP|C|u[0-9a-f]{2})\$")
ESCAPES = {"LT": "<", "GT": ">", "RF": "&", "BP": "*", "LP": "(", "RP": ")", "C": ","}
POINTER = "pointer to "
CONTROL_GROUP = 4096


def shape_of(value):
    name = value.real_name
    variant = value.variant()
    if variant:
        return _record(variant)
    fields = dict(value.fields())
    if fields.keys() == {"data_ptr", "length"}:
        return _slice(name, fields["data_ptr"], fields["length"].number())
    standard = STANDARD.match(name)
    read = standard and LAYOUTS.get(standard[1])
    return read(value) if read else _record(value)


def shorten(name):
    if "$" in name:
        name = ESCAPE.sub(lambda each: ESCAPES.get(each[1]) or chr(int(each[1][1:], 16)), name).replace("..", "::")
    return NOISE.sub("", name)


def type_name(name):
    """Neither engine tells a reference from a box or a raw pointer, and LLDB does not tell usize from u64."""
    base, rest = re.match(r"(.*?)((?: ?\*+|(?:\[\d+\])+)?)$", name).groups()
    base = "i8" if base == "char" and engine.NAME == "lldb" else base
    if base in ("long", "unsigned long") and engine.NAME == "lldb":
        base = "i64 or isize" if base == "long" else "u64 or usize"
    base = C_TYPE.sub(lambda c: NOT_WHOLE.get(c[2]) or "%s%d" % ("u" if c[1] else "i", BITS[c[2]]), base)
    base = re.sub(r"^(\*mut )+", lambda pointers: POINTER * pointers[0].count("*"), base)
    for length in reversed(re.findall(r"\d+", rest)):
        base = "[%s; %s]" % (base, length)
    return shorten(POINTER * rest.count("*") + base).replace(" >", ">")


def is_generated(name, declaration):
    """The user's own is named on its line, and not just in what a loop goes over."""
    return not re.search(r"(?<![\w.:])%s\b(?!\s*(\(|::))" % name, re.sub(r"\bin\b.*|//.*", "", declaration))


def is_optimized(_function):
    """Nothing in rustc's code tells."""
    return False


def _record(value):
    fields = value.fields()
    positional = all(name.startswith("__") for name, _ in fields)
    name = value.real_name
    label = "" if name.startswith("(") else _without_arguments(name).rpartition("::")[2]
    return Fields(label, [(name[2:] if positional else name, each) for name, each in fields], positional)


def _without_arguments(name):
    count = 1
    while count:
        name, count = re.subn(r"<[^<>]*>", "", name.replace("->", ""))
    return re.sub(r":\d+$", "", name)


def _first(value, kind):
    """What lies inside wrappers such as Unique, NonNull and Cell, whose nesting changes between releases."""
    while value.kind != kind:
        value = next(field for _, field in value.fields() if field.size)
    return value


def _number(value):
    return _first(value, "scalar").number()


def _at(value, *names):
    for name in names:
        value = value.field(name)
    return value


def _slice(name, pointer, length):
    if TEXT_SLICE.search(name):
        return Text(pointer.number(), length)
    return contiguous(pointer.number(), length, pointer.type.pointee())


def _buffer(value):
    raw = value.field("buf")
    raw = raw.field("inner") or raw
    return _first(raw.field("ptr"), "pointer").number(), raw


def _vec(value):
    return contiguous(_buffer(value)[0], _number(value.field("len")), value.type.argument(0))


def _string(value):
    while value.field("buf") is None:
        value = value.fields()[0][1]
    return Text(_buffer(value)[0], _number(value.field("len")))


def _deque(value):
    (start, raw), item = _buffer(value), value.type.argument(0)
    head, capacity = _number(value.field("head")), _number(raw.field("cap")) or 1
    return Items(_number(value.field("len")), lambda index: item.at(start + (head + index) % capacity * item.size))


def _full_buckets(control, count):
    for start in range(0, count, CONTROL_GROUP):
        flags = engine.read(control + start, min(CONTROL_GROUP, count - start))
        yield from (start + offset for offset, flag in enumerate(flags) if flag < 0x80)


def _hash_entries(hashbrown_map):
    """The entries lie below the control bytes, in reverse."""
    table = hashbrown_map.field("table")
    entry, inner = table.type.argument(0), table.field("table")
    control = _first(inner.field("ctrl"), "pointer").number()
    bucket = indexed(_full_buckets(control, _number(inner.field("bucket_mask")) + 1))
    return _number(inner.field("items")), lambda index: entry.at(control - (bucket(index) + 1) * entry.size)


def _hash_map(value):
    count, entry = _hash_entries(value.field("base"))
    return Pairs(count, lambda index: (entry(index).field("__0"), entry(index).field("__1")))


def _hash_set(value):
    count, entry = _hash_entries(_at(value, "base", "map"))
    return Items(count, lambda index: entry(index).field("__0"), "{}")


def _tree_entries(leaf_type, address, height):
    """An inner node is a leaf, followed by the edges to its children."""
    leaf = leaf_type.at(address)
    keys, values = leaf.field("keys"), leaf.field("vals")
    count = _number(leaf.field("len"))
    if count > keys.bounds()[1] or height > 32:
        raise ValueError("this is no B-tree")
    for index in range(count + 1):
        if height:
            edge = word(address + leaf_type.size + index * engine.word_size())
            yield from _tree_entries(leaf_type, edge, height - 1)
        if index < count:
            yield keys, values, index


def _tree_map(value):
    count = _number(value.field("length"))
    if count == 0:
        return Pairs(0, None)
    root = value.field("root").variant().field("__0")
    node = _first(root.field("node"), "pointer")
    entry = indexed(_tree_entries(node.type.pointee(), node.number(), _number(root.field("height"))))
    types = value.type.argument(0), value.type.argument(1)

    def pair(index):
        *arrays, slot = entry(index)
        return [each.at(array.address + slot * each.size) if each.size else None for each, array in zip(types, arrays)]

    return Pairs(count, pair)


def _tree_set(value):
    pairs = _tree_map(value.field("map"))
    return Items(pairs.count, lambda index: pairs.pair(index)[0], "{}")


def _counted(value):
    pointer = _at(value, "ptr", "pointer")
    if pointer.kind == "pointer":
        return Holder(pointer.target().fields()[-1][1])
    start, length = pointer.field("data_ptr").number() + 2 * engine.word_size(), pointer.field("length").number()
    return Text(start, length) if re.search(r"c<str[,>]", value.real_name) else _record(value)


def _holding(*names):
    return lambda value: Holder(_at(value, *names))


LAYOUTS = {
    "Vec": _vec,
    "VecDeque": _deque,
    "BinaryHeap": _holding("data"),
    **dict.fromkeys(("String", "OsString", "PathBuf"), _string),
    "HashMap": _hash_map,
    "HashSet": _hash_set,
    "BTreeMap": _tree_map,
    "BTreeSet": _tree_set,
    **dict.fromkeys(("Rc", "Arc"), _counted),
    **dict.fromkeys(("Cell", "RefCell", "UnsafeCell"), _holding("value")),
    **dict.fromkeys(("Mutex", "RwLock"), _holding("data")),
    **dict.fromkeys(("Ref", "RefMut"), _holding("value", "pointer")),
    "MutexGuard": _holding("lock"),
    "NonNull": _holding("pointer"),
    "PhantomData": lambda _: Leaf("PhantomData"),
}
