"""
What the standard library's classes hold, in the layouts of libstdc++ and of libc++. The engines' own printers walk a
whole container to reach one page of it.
"""

from __future__ import annotations

import fractions
import functools
import itertools
import re
from typing import Any, Callable, Iterator, NamedTuple

from . import spelling
from .layout import Type
from .native import engine, shapes
from .objects import Object, builtin, make

STANDARD = re.compile(r"(?:std|__gnu_cxx)::(?:\w+::)*(\w+)(?:<|$)")
CHARACTERS = "char", "wchar_t", "char8_t", "char16_t", "char32_t"
STREAMS = "basic_stringstream", "basic_ostringstream", "basic_istringstream"
MOST_LEVELS = 128
word = shapes.word


class String:
    """Text in the program's memory, or `data` that an expression has made."""

    def __init__(self, unit: Type, address: int | None, length: int, data: bytes | None = None) -> None:
        self.unit, self.address, self.length, self.data = unit, address, length, data

    def text(self) -> Any:
        return shapes.Text(self.address, self.length, self.unit.size, data=self.data)

    def read(self) -> bytes:
        return self.text().read(self.length)


class Walk(NamedTuple):
    """A position is a number. Neighbours are `stride` apart, or else `follow` gives the next or the one before."""

    item: Callable[[int], Object]
    stride: int = 0
    follow: Any = None
    is_end: Callable[[int], bool] = lambda at: not at

    def move(self, at: int, count: int) -> int:
        for _ in range(0 if self.stride else abs(count)):
            at = self.follow(at, count > 0)
        return at + count * self.stride

    def reversed(self) -> Walk:
        def follow(at: int, is_forward: bool) -> int:
            return self.follow(at, not is_forward)

        return Walk(lambda at: self.item(self.move(at, -1)), -self.stride, follow)


class Cursor(NamedTuple):
    """An iterator."""

    walk: Walk
    at: int

    def item(self) -> Object:
        if self.walk.is_end(self.at):
            raise ValueError("the iterator is at the end")
        return self.walk.item(self.at)

    def moved(self, count: int) -> Cursor:
        return Cursor(self.walk, self.walk.move(self.at, count))

    def until(self, end: int) -> Iterator[Cursor]:
        if self.walk.stride and (end - self.at) * self.walk.stride < 0:
            raise ValueError("the range ends before it begins")
        each = self
        while each.at != end:
            yield each
            each = each.moved(1)


class Sequence:
    def __init__(self, walk: Walk, begin: int, end: int, size: int | None = None) -> None:
        self.walk, self.begin, self.end = walk, begin, end
        self.size = (end - begin) // walk.stride if size is None else size
        self._nodes = shapes.indexed(Cursor(walk, begin).until(end))
        # The type of items that lie side by side.
        self.flat: Type | None = None
        # Of a vector: gives the address at which its room ends.
        self.limit: Callable[[], int] | None = None
        # Of a tree: its root, and the offsets of a node's left and right children.
        self.tree: tuple[int, int, int] | None = None

    def item(self, index: int) -> Object:
        return self.walk.item(self.begin + index * self.walk.stride if self.walk.stride else self._nodes(index).at)


class Optional(NamedTuple):
    value: Object | None


class Owner(NamedTuple):
    """A smart pointer. `uses` is how many share it."""

    pointer: Object
    uses: int | None = None


class Variant(NamedTuple):
    chosen: int
    value: Object | None


class Time(NamedTuple):
    """A duration, or with a `clock` a point in time."""

    ticks: Object
    period: fractions.Fraction
    clock: str = ""


def family(of: Type) -> str:
    """Such as `vector`, for a class of the standard library."""
    match = of.kind == "struct" and STANDARD.match(of.name)
    return match[1] if match and "::" not in spelling.outline(of.name)[match.end(1) :] else ""


def view(value: Any) -> Any:
    """One of the classes above, a list for a tuple, the object that a wrapper stands for, or nothing."""
    if not isinstance(value, Object):
        return value
    read = LAYOUTS.get(family(value.type))
    try:
        return read and read(value)
    except (LookupError, RuntimeError):
        return None


def is_llvm(of: Type) -> bool:
    return of.name.startswith(("std::__1::", "std::__ndk1::"))


def flat(item: Type, address: int, count: int) -> Sequence:
    items = Sequence(side_by_side(item), address, address + count * item.size)
    items.flat = item
    return items


def side_by_side(item: Type) -> Walk:
    if not item.size:
        raise LookupError("the debug information lacks the size of %s" % item.name)
    return Walk(functools.partial(Object, item), item.size)


def number_in(of: Type, index: int) -> int:
    """A template argument."""
    return int(spelling.template_of(of.name)[1][index].rstrip("ULul"))


def unit_of(of: Type) -> Type:
    name = spelling.template_of(of.name)[1][0]
    return builtin(name) if name in CHARACTERS and name != "char8_t" else of.argument(0)


def has_data_first(of: Type) -> bool:
    """libc++ has a second layout for strings, as on Apple's own processors."""
    return bool(of.size) and Object(of, 0).find("__l").find("__data_").address == 0


def _string(value: Object) -> String:
    unit, size = unit_of(value.type), engine.word_size()
    if not is_llvm(value.type):
        is_counted = "__cxx11" not in value.type.name
        return String(unit, value.word(), word(value.word() - 3 * size) if is_counted else value.word(1))
    data, is_first = value.read(0, 3 * size), has_data_first(value.type)
    is_long, length = (data[-1] >> 7, data[-1]) if is_first else (data[0] & 1, data[0] >> 1)
    if is_long:
        return String(unit, value.word(0 if is_first else 2), value.word(1))
    start = 0 if is_first else unit.size
    return String(unit, value.address and value.address + start, length, data[start : start + length * unit.size])


def _vector(value: Object) -> Sequence:
    if not value.type.name.partition("<")[2].startswith("bool,"):
        start = value.find("_M_start", "__begin_")
        item = start.type.target
        items = flat(item, start.word(), (value.find("_M_finish", "__end_").word() - start.word()) // max(item.size, 1))
        items.limit = lambda: value.find("_M_end_of_storage", "__cap_", "__end_cap_").word()
        return items
    begin = value.word() * 8
    return Sequence(BITS, begin, begin + value.word(1) if is_llvm(value.type) else _bit(value.find("_M_finish")).at)


def _bit(iterator: Object) -> Cursor:
    return Cursor(BITS, iterator.word() * 8 + iterator.find("_M_offset", "__ctz_").number())


def _array(value: Object) -> Sequence:
    item, count = value.type.argument(0), number_in(value.type, 1)
    if value.address is None:
        return Sequence(Walk(lambda at: value.part(item, at), item.size, is_end=lambda _: False), 0, count * item.size)
    return flat(item, value.address, count)


def _span(value: Object) -> Sequence:
    is_fixed = value.type.size == engine.word_size()
    count = number_in(value.type, 1) if is_fixed else value.word(1)
    return flat(value.type.argument(0), value.word(), count)


def _blocks(item: Type, of: Type) -> tuple[Walk, int]:
    """A deque's position counts items from address 0 of its list of blocks. Also gives how many a block has."""
    each = max(4096 // item.size, 16) if is_llvm(of) else max(512 // item.size, 1)
    return Walk(lambda at: Object(item, word(at // each * engine.word_size()) + at % each * item.size), 1), each


def _deque_cursor(iterator: Object) -> Cursor:
    item, slot = iterator.find("_M_cur", "__ptr_"), iterator.find("_M_node", "__m_iter_").word()
    walk, each = _blocks(item.type.target, iterator.type)
    within = (item.word() - word(slot)) // item.type.target.size if slot else 0
    return Cursor(walk, slot // engine.word_size() * each + within)


def _deque(value: Object) -> Sequence:
    if not is_llvm(value.type):
        begin, end = (_deque_cursor(value.find(name)) for name in ("_M_start", "_M_finish"))
        return Sequence(begin.walk, begin.at, end.at)
    walk, each = _blocks(value.type.argument(0), value.type)
    begin = value.word(1) // engine.word_size() * each + value.find("__start_").word()
    return Sequence(walk, begin, begin + value.find("__size_").word())


def _after(header: int, item: Type) -> Callable[[int], Object]:
    """A node holds its item after a header of so many bytes."""
    offset = -(-header // item.alignment) * item.alignment
    return lambda node: Object(item, node + offset)


def _chain(item: Type, header_words: int, forward: int = 0) -> Walk:
    """`forward` is which of the first two words leads to the next node."""
    size = engine.word_size()
    return Walk(_after(header_words * size, item), 0, lambda node, onward: word(node + size * (forward == onward)))


def _list(value: Object) -> Sequence:
    head, forward = value.find("_M_node", "__end_"), int(is_llvm(value.type))
    walk = _chain(value.type.argument(0), 2, forward)
    return Sequence(walk, head.word(forward), head.address or 0, head.word(2))


def _forward_list(value: Object) -> Sequence:
    walk = _chain(value.type.argument(0), 1)
    size = sum(1 for _ in itertools.islice(Cursor(walk, value.word()).until(0), 1 << 16))
    if size == 1 << 16:
        raise ValueError("the list is too long to count")
    return Sequence(walk, value.word(), 0, size)


def _branches(item: Type, of: Type) -> tuple[Walk, int, int]:
    """Also gives the offsets of a node's left and right children. The end is a node above the root."""
    size, llvm = engine.word_size(), is_llvm(of)
    left, right, parent = (0, size, 2 * size) if llvm else (2 * size, 3 * size, size)

    def is_end(node: int) -> bool:
        above = word(node + parent)
        if not llvm:
            return not above or (word(above + parent) == node and engine.read(node, 1) == b"\0")
        try:
            return node not in (word(above + left), word(above + right))
        except Exception:
            return True

    def follow(node: int, is_forward: bool) -> int:
        near, far = (left, right) if is_forward else (right, left)
        if not (is_forward or llvm) and is_end(node):
            return word(node + right)
        below = word(node + far)
        for _ in range(MOST_LEVELS):
            step = word(below + near) if below else word(node + parent)
            if below and not step:
                return below
            if not below and (word(step + near) == node or (not llvm and is_end(step))):
                return step
            node, below = (node, step) if below else (step, 0)
        raise ValueError("this is no balanced tree")

    return Walk(_after(3 * size + 1 if llvm else 4 * size, item), 0, follow, is_end), left, right


def _entry(value: Object) -> Type:
    """A map's last argument is the allocator of its entries, whose own arguments GCC leaves out."""
    of = value.type
    if "map" not in family(of):
        return of.argument(0)
    if is_llvm(of):
        return of.argument(len(spelling.template_of(of.name)[1]) - 1).argument(0)
    return value.find("_M_t", "_M_h").type.argument(1)


def _tree(value: Object) -> Sequence:
    walk, left, right = _branches(_entry(value), value.type)
    head, size = value.find("_M_header", "__end_node_", "__pair1_"), value.find("_M_node_count", "__size_", "__pair3_")
    begin, root = (value.word(), head.word()) if is_llvm(value.type) else (head.word(2), head.word(1))
    items = Sequence(walk, begin, head.address or 0, size.word())
    items.tree = root, left, right
    return items


def _hash_table(value: Object) -> Sequence:
    table = value.find("_M_h", "__table_")
    first, size = (
        table.find("_M_before_begin", "__first_node_", "__p1_"),
        table.find("_M_element_count", "__size_", "__p2_"),
    )
    return Sequence(_chain(_entry(value), 1 + is_llvm(value.type)), first.word(), 0, size.word())


def _node_item(iterator: Type) -> Type:
    """libc++ wraps a map's iterator around a tree's, whose entry only names the key and the value."""
    item = iterator.argument(0)
    if family(item).endswith("iterator"):
        node = item.argument(1 if "tree" in family(item) else 0).target
        return Object(node, 0).find("__value_").type
    return Object(item.target, 0).find("__value_").type if family(iterator).startswith("__hash") else item


def _tuple(value: Object) -> list[Object]:
    found = {}
    for each in (value.field("__base_") or value).ancestry():
        if family(each.type) in ("_Head_base", "__tuple_leaf"):
            index = number_in(each.type, 0)
            # An item that is an empty class is a base.
            found.setdefault(index, each.member(each.type.members[-1]) if each.type.members else each)
    return [found[index] for index in sorted(found)]


def _unique(value: Object) -> Owner:
    """libstdc++ has the pointer after the deleter, in a tuple whose type LLDB takes for that of another."""
    held = value.type.argument(0)
    offset = 0 if is_llvm(value.type) else value.type.size - engine.word_size()
    return Owner(value.part((held.target if held.kind == "array" else held).pointer(), offset))


def _shared(value: Object) -> Owner:
    """The counts follow a pointer to a vtable. libc++ counts from -1."""
    llvm, counts = is_llvm(value.type), value.word(1)
    uses = counts and Object(builtin("long" if llvm else "int"), counts + engine.word_size()).number() + llvm
    pointer = value.find("_M_ptr", "__ptr_")
    return Owner(pointer if uses or family(value.type) == "shared_ptr" else make(pointer.type, 0), uses)


def _optional(value: Object) -> Optional:
    is_engaged = value.find("_M_engaged", "__engaged_").number()
    return Optional(value.part(value.type.argument(0), 0) if is_engaged else None)


def _variant(value: Object) -> Variant:
    index, rest = value.find("_M_index", "__index"), value.find("_M_u", "__data")
    if index.read() == b"\xff" * index.type.size:
        return Variant(-1, None)
    for _ in range(index.number()):
        rest = rest.find("_M_rest", "__tail")
    first = rest.find("_M_first", "__head")
    return Variant(
        index.number(), first.find("__value") if is_llvm(value.type) else first.part(first.type.argument(0), 0)
    )


def period_of(duration: Type) -> fractions.Fraction:
    ratio = re.search(r"ratio<(\d+)\w*(?:, ?(\d+))?", duration.name)
    return fractions.Fraction(int(ratio[1]), int(ratio[2] or 1)) if ratio else fractions.Fraction(1)


def _duration(value: Object) -> Time:
    return Time(value.member(value.type.members[0]), period_of(value.type))


def _time_point(value: Object) -> Time:
    clock = spelling.split(spelling.template_of(value.type.name)[1][0])[-1]
    return _duration(value.member(value.type.members[0]))._replace(clock=clock)


def stream_text(value: Object) -> String:
    """By the ABI, since debug information seldom describes a stream. Its buffer follows one to three words."""
    start, unit = {"basic_o": 1, "basic_i": 2}.get(family(value.type)[:7], 3) + 1, unit_of(value.type)
    llvm = is_llvm(value.type)
    read_begin, _, read_end, begin, written = (value.word(start + llvm + index) for index in range(5))
    end = max(written, value.word(start + 10) if llvm else read_end)
    begin, end = (begin, end) if begin else (read_begin, read_end)
    return String(unit, begin, (end - begin) // unit.size)


def path_text(value: Object) -> String:
    """The text comes first."""
    if value.type.members:
        return view(value.find("_M_pathname", "__pn_"))
    return String(builtin("char"), value.word(), value.word(1))


def function_holder(value: Object) -> int:
    """Zero, if the function is empty."""
    return (value.find("__f_").find("__f_") if is_llvm(value.type) else value.find("_M_manager")).word()


def _reversed(value: Object) -> Cursor:
    base = value.find("current")
    cursor = view(base) or Cursor(side_by_side(base.type.target), base.word())
    return Cursor(cursor.walk.reversed(), cursor.at)


def _each(names: str, read: Callable[[Object], Any]) -> dict[str, Callable[[Object], Any]]:
    return dict.fromkeys(names.split(), read)


BITS = Walk(lambda at: make("bool", engine.read(at // 8, 1)[0] >> at % 8 & 1), 1)
LAYOUTS: dict[str, Callable[[Object], Any]] = {
    "basic_string": _string,
    "basic_string_view": lambda value: String(
        unit_of(value.type), value.word(not is_llvm(value.type)), value.word(is_llvm(value.type))
    ),
    "vector": _vector,
    "array": _array,
    "span": _span,
    "initializer_list": lambda value: flat(value.type.argument(0), value.word(), value.word(1)),
    "deque": _deque,
    "list": _list,
    "forward_list": _forward_list,
    **_each("map multimap set multiset", _tree),
    **_each("unordered_map unordered_multimap unordered_set unordered_multiset", _hash_table),
    **_each("stack queue priority_queue", lambda value: view(value.find("c"))),
    "pair": lambda value: [value.field("first"), value.field("second")],
    "tuple": _tuple,
    "unique_ptr": _unique,
    **_each("shared_ptr weak_ptr", _shared),
    "optional": _optional,
    "variant": _variant,
    "atomic": lambda value: value.part(value.type.argument(0), 0),
    "reference_wrapper": lambda value: Object(value.type.argument(0), value.word()),
    "duration": _duration,
    "time_point": _time_point,
    **_each(
        "__normal_iterator __wrap_iter",
        lambda value: Cursor(side_by_side(value.type.argument(0).target), value.word()),
    ),
    **_each("_Bit_iterator _Bit_const_iterator __bit_iterator", _bit),
    **_each("_Deque_iterator __deque_iterator", _deque_cursor),
    **_each(
        "_List_iterator _List_const_iterator __list_iterator __list_const_iterator",
        lambda value: Cursor(_chain(value.type.argument(0), 2, is_llvm(value.type)), value.word()),
    ),
    **_each(
        "_Rb_tree_iterator _Rb_tree_const_iterator __tree_iterator __tree_const_iterator __map_iterator "
        "__map_const_iterator",
        lambda value: Cursor(_branches(_node_item(value.type), value.type)[0], value.word()),
    ),
    **_each(
        "_Node_iterator _Node_const_iterator __hash_iterator __hash_const_iterator __hash_map_iterator "
        "__hash_map_const_iterator",
        lambda value: Cursor(_chain(_node_item(value.type), 1 + is_llvm(value.type)), value.word()),
    ),
    "reverse_iterator": _reversed,
}
