"""
Rust's values. The toolchain's own printers are not at hand for a built program, and gdb's walk a whole collection to
reach one page of it. Where a layout is not as expected, the value shows as the struct that it is.
"""

import contextlib
import re

from . import engine
from . import rust_summaries as summaries
from .panics import describe_trap
from .returns import returned_value
from .rust_summaries import inside as _first
from .rust_variables import coroutine_in, coroutine_made_by, frame_name, locals_of
from .shapes import Fields, Holder, Items, Leaf, Pairs, Text, contiguous, indexed, word

__all__ = [
    "CR_ENDS_LINE",
    "ENTERS_CALLBACKS",
    "FOLLOWS_POINTERS",
    "GENERATED_NAMES",
    "HAS_C_CHARS",
    "KEEPS_COPIES",
    "KEEP_IN_MEMORY",
    "READS_CODE",
    "SUSPENDING_LINE",
    "coroutine_in",
    "coroutine_made_by",
    "describe_trap",
    "evaluate",
    "frame_name",
    "is_cleanup",
    "is_optimized",
    "is_generated",
    "locals_of",
    "passes_over",
    "returned_value",
    "shape_of",
    "shape_of_elements",
    "shorten",
    "type_name",
]

FOLLOWS_POINTERS = True
HAS_C_CHARS = False
CR_ENDS_LINE = False
READS_CODE = True
KEEPS_COPIES = True
ENTERS_CALLBACKS = True
SUSPENDING_LINE = r"\.await\b|\b(?:select|join|try_join)!"
KEEP_IN_MEMORY = "Add `std::hint::black_box(&%s);` where it is declared and restart, or set what it is computed from."
# Those of `for`, `?`, `.await` and the standard macros.
GENERATED_NAMES = "iter", "val", "residual", "pinned", "result", "_task_context", "left_val", "right_val", "kind", "args"
# What a library does for any type is not what a step into it is after.
ROUTINE = re.compile(r"\b(?:fmt|clone|hash|hashbrown|raw_vec|ptr|panicking|ub_checks|alloc::alloc|std::io)\b|precondition")

STANDARD = re.compile(r"(?:std|core|alloc)::(?:\w+::)*(\w+)(?:<|$)")
TEXT_SLICE = re.compile(r"(?:^&(?:mut )?|^\*\w+ |Box<)(?:str|std::path::Path|std::ffi::\w+::OsStr|core::ffi::\w+::CStr)(?:$|[,>])")
NOISE = re.compile(r"::h[0-9a-f]{16}$|, ?(?:alloc::alloc::Global|std::\w+::(?:\w+::)*RandomState)|\b(?:std|core|alloc)::(?:[a-z_\d]+::)*(?=[A-Z])")
# The engines name primitive types as C does, at times.
C_TYPE = re.compile(r"\b(unsigned )?((?<=unsigned )char|signed char|short|int|long long|long|__int128|float|double|char32_t)\b(?!::)")
BITS = {"char": 8, "signed char": 8, "short": 16, "int": 32, "long": 64, "long long": 64, "__int128": 128}
NOT_WHOLE = {"float": "f32", "double": "f64", "char32_t": "char"}
POINTER = "pointer to "
CONTROL_GROUP = 4096


def shape_of(value):
    name = value.real_name
    standard = STANDARD.match(name)
    read = standard and (summaries.atomic if standard[1].startswith("Atomic") else LAYOUTS.get(standard[1]))
    try:
        shape = read and read(value)
    except (AttributeError, LookupError, StopIteration, TypeError):
        shape = None
    if shape:
        return shape
    if "_env#" in name and (shape := summaries.environment(value, _without_arguments(name))):
        return shape
    variant = value.variant()
    if variant:
        return _record(variant)
    fields = dict(value.fields())
    if fields.keys() == {"data_ptr", "length"}:
        return _slice(name, fields["data_ptr"], fields["length"].number())
    if fields.keys() == {"pointer", "vtable"} and "dyn " in name:
        return summaries.trait_object(value)
    return _record(value)


def shape_of_elements(value):
    if value.kind == "pointer" and value.scalar() and not _is_readable(value.number()):
        return Leaf(hex(value.number()))
    if value.kind == "array" and value.address and value.size and _is_byte(value.element(0)):
        return contiguous(value.address, value.size, value.element(0).type, True)
    return None


def evaluate(text, frame, timeout):
    from . import rust_evaluator

    return rust_evaluator.evaluate(text, frame, timeout)


def is_cleanup(name):
    return passes_over(name, True)


def passes_over(name, is_on_line):
    return "drop_in_place" in name or (not is_on_line and bool(ROUTINE.search(summaries.unescaped(name))))


def shorten(name):
    return NOISE.sub("", summaries.unescaped(name))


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
    return not re.search(r"(?<![\w.:])%s\b(?!\s*(\(|::))" % name, re.sub(r"\bin\b.*|//.*|\w+!.*", "", declaration))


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


def _number(value):
    return _first(value, "scalar").number()


def _at(value, *names):
    for name in names:
        value = value.field(name)
    return value


def _slice(name, pointer, length):
    if TEXT_SLICE.search(name):
        return Text(pointer.number(), length - ("::CStr" in name))
    return _items(pointer.number(), length, pointer.type.pointee())


def _items(address, count, item_type):
    return contiguous(address, count, item_type, item_type.size == 1 and _is_byte(item_type.at(address)))


def _is_readable(address):
    """A raw pointer need not be."""
    with contextlib.suppress(Exception):
        return bool(engine.read(address, 1))
    return False


def _is_byte(value):
    return value.real_name in ("u8", "unsigned char")


def _c_string(value):
    bytes = value.field("inner")
    return Text(bytes.field("data_ptr").number(), bytes.field("length").number() - 1)


def _buffer(value):
    raw = value.field("buf")
    raw = raw.field("inner") or raw
    return _first(raw.field("ptr"), "pointer").number(), raw


def _vec(value):
    return _items(_buffer(value)[0], _number(value.field("len")), value.type.argument(0))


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


def _holding(*names):
    return lambda value: Holder(_at(value, *names))


LAYOUTS = {
    **summaries.LAYOUTS,
    "Vec": _vec,
    "VecDeque": _deque,
    "BinaryHeap": _holding("data"),
    **dict.fromkeys(("String", "OsString", "PathBuf"), _string),
    "HashMap": _hash_map,
    "HashSet": _hash_set,
    "BTreeMap": _tree_map,
    "BTreeSet": _tree_set,
    "CString": _c_string,
    **dict.fromkeys(("Cell", "RefCell", "UnsafeCell"), _holding("value")),
    **dict.fromkeys(("Mutex", "RwLock"), _holding("data")),
    **dict.fromkeys(("Ref", "RefMut"), _holding("value", "pointer")),
    "MutexGuard": _holding("lock"),
    "NonNull": _holding("pointer"),
    "PhantomData": lambda _: Leaf("PhantomData"),
}
