"""
The layouts of libstdc++, which its ABI has fixed since GCC 5. The engines' own printers walk a whole container to
reach one page of it. They serve for all that is not here, and for libc++.
"""

import re

from . import engine
from .failures import describe_failure
from .shapes import Fields, Holder, Items, Leaf, Made, Pairs, Text, contiguous, indexed, pointer_to, word

__all__ = ["READS_CODE", "shape_of", "shorten", "describe_trap"]

READS_CODE = True

TEMPLATE = re.compile(r"(?:const )?std::(?:__cxx11::)?(\w+)<")
DEFAULT_ARGUMENT = re.compile(r", ?std::(allocator|char_traits|less|hash|equal_to|default_delete)<")
DEQUE_BLOCK = 512
HAVE_MESSAGES = b"St13runtime_error", b"St11logic_error"
# The Itanium ABI's record of an exception, on 64 bits.
HEADER_SIZE = 32
TYPE_BEFORE_HEADER = 80
RETHROWN = b"\x01++CCUNG"


def shape_of(value):
    template = TEMPLATE.match(value.real_name)
    read = template and LAYOUTS.get(template[1])
    return read and read(value)


def shorten(name):
    name = name.replace("[abi:cxx11]", "")
    if "std::" not in name:
        return name
    while True:
        default = DEFAULT_ARGUMENT.search(name)
        if not default:
            break
        name = name[: default.start()] + name[_end_of_arguments(name, default.end()) :]
    name = re.sub(r" (?=>)|__cxx11::|(?<=std::)__1::", "", name)
    return name.replace("std::basic_string<char>", "std::string").replace("basic_string_view<char>", "string_view")


def describe_trap(function, frame):
    if not function.startswith("__cxa_"):
        return describe_failure(function, frame)
    thrown, info = (frame.argument(0), frame.argument(1)) if function == "__cxa_throw" else _caught(frame.argument(0))
    size = engine.word_size()
    name = _plain_name(Text(word(info + size)).read(1000).decode())
    name = name or shorten(re.sub("^typeinfo for |@.*", "", engine.symbol_at(info)))
    while Text(word(info + size)).read(32) not in HAVE_MESSAGES:
        if "si_class_type_info" not in (engine.symbol_at(word(info)) or ""):
            return {"name": name}
        info = word(info + 2 * size)
    return {"name": name, "message": Text(word(thrown + size)).read(1000).decode(errors="replace")}


def _plain_name(mangled):
    """Of a class that is no template. LLDB does not demangle the symbol of one from a shared library."""
    rest = re.sub(r"^\*?N(.*)E$", r"\1", mangled)
    parts, rest = (["std"], rest[2:]) if rest.startswith("St") else ([], rest)
    while rest:
        length = re.match(r"\d+", rest)
        if not length:
            return None
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(parts)


def _caught(header):
    """The object and its type_info, from the unwinder's header that lies between them."""
    if engine.read(header, 8) == RETHROWN:
        header = word(header - TYPE_BEFORE_HEADER) - HEADER_SIZE
    return header + HEADER_SIZE, word(header - TYPE_BEFORE_HEADER)


def _end_of_arguments(name, at):
    depth = 1
    while depth and at < len(name):
        depth += {"<": 1, ">": -1}.get(name[at], 0)
        at += 1
    return at


def _at(value, *names):
    for name in names:
        value = value.field(name)
    return value


def _string(value):
    characters = _at(value, "_M_dataplus", "_M_p")
    return Text(characters.number(), value.field("_M_string_length").number(), characters.type.pointee().size)


def _string_view(value):
    characters = value.field("_M_str")
    return Text(characters.number(), value.field("_M_len").number(), characters.type.pointee().size)


def _vector(value):
    start, finish = _at(value, "_M_impl", "_M_start"), _at(value, "_M_impl", "_M_finish")
    if start.kind == "struct":
        return _bits(start, finish)
    item = start.type.pointee()
    return contiguous(start.number(), (finish.number() - start.number()) // item.size, item)


def _bits(start, finish):
    address = start.field("_M_p").number()
    count = (finish.field("_M_p").number() - address) * 8 + finish.field("_M_offset").number()
    return Items(count, lambda index: Made("bool", scalar=bool(engine.read(address + index // 8, 1)[0] >> index % 8 & 1)))


def _array(value):
    items = value.field("_M_elems")
    return Items(items.bounds()[1], items.element) if items.kind == "array" else Items(0, None)


def _deque(value):
    start, finish = _at(value, "_M_impl", "_M_start"), _at(value, "_M_impl", "_M_finish")
    item, size = start.field("_M_cur").type.pointee(), engine.word_size()
    per_block = max(1, DEQUE_BLOCK // item.size)
    first_block = start.field("_M_node").number()

    def position(end):
        within = (end.field("_M_cur").number() - end.field("_M_first").number()) // item.size
        return (end.field("_M_node").number() - first_block) // size * per_block + within

    skipped = position(start)

    def at(index):
        block, within = divmod(skipped + index, per_block)
        return item.at(word(first_block + block * size) + within * item.size)

    return Items(position(finish) - skipped, at)


def _chain(node):
    while node:
        yield node
        node = word(node)


def _in_nodes(nodes, header_words, item):
    """Each node holds its item after a header."""
    offset = -(-header_words * engine.word_size() // item.alignment) * item.alignment
    node_at = indexed(nodes)
    return lambda index: item.at(node_at(index) + offset)


def _list(value):
    head = _at(value, "_M_impl", "_M_node")
    items = _in_nodes(_chain(head.field("_M_next").number()), 2, value.type.argument(0))
    return Items(head.field("_M_size").number(), items)


def _keyed(value, count, item):
    if "map" not in TEMPLATE.match(value.real_name)[1]:
        return Items(count, item, "{}")

    def pair(index):
        entry = item(index)
        return entry.field("first"), entry.field("second")

    return Pairs(count, pair)


def _in_order(node):
    """A tree's node starts with its colour, its parent, and its left and right children."""
    size, waiting = engine.word_size(), []
    while node or waiting:
        while node:
            if len(waiting) > 128:
                raise ValueError("this is no balanced tree")
            waiting.append(node)
            node = word(node + 2 * size)
        yield waiting[-1]
        node = word(waiting.pop() + 3 * size)


def _tree(value):
    tree = value.field("_M_t")
    nodes = _in_order(_at(tree, "_M_impl", "_M_header", "_M_parent").number())
    return _keyed(value, _at(tree, "_M_impl", "_M_node_count").number(), _in_nodes(nodes, 4, tree.type.argument(1)))


def _hash_table(value):
    table = value.field("_M_h")
    nodes = _chain(_at(table, "_M_before_begin", "_M_nxt").number())
    return _keyed(value, table.field("_M_element_count").number(), _in_nodes(nodes, 1, table.type.argument(1)))


def _owner_of(pointer):
    address = pointer.number()
    target = address and pointer.target()
    return pointer_to(address, target) if target else Leaf(hex(address))


def _tuple(value):
    """It is made of base classes, the last item's first."""
    items = [item for _, item in reversed(value.fields())]
    return Fields("", [(str(index), item) for index, item in enumerate(items)], positional=True)


def _unique_ptr(value):
    """The pointer comes after the deleter, which is most often empty."""
    return _owner_of(value.type.argument(0).pointer().at(value.address + value.size - engine.word_size()))


def _weak_ptr(value):
    counts = _at(value, "_M_refcount", "_M_pi")
    is_alive = counts.number() and counts.target().field("_M_use_count").number() > 0
    return _owner_of(value.field("_M_ptr")) if is_alive else Leaf("expired")


def _optional(value):
    payload = value.field("_M_payload")
    return Holder(_at(payload, "_M_payload", "_M_value")) if payload.field("_M_engaged").number() else Leaf("nullopt")


LAYOUTS = {
    "basic_string": _string,
    "basic_string_view": _string_view,
    "vector": _vector,
    "array": _array,
    "deque": _deque,
    "list": _list,
    **dict.fromkeys(("map", "multimap", "set", "multiset"), _tree),
    **dict.fromkeys(("unordered_map", "unordered_multimap", "unordered_set", "unordered_multiset"), _hash_table),
    **dict.fromkeys(("stack", "queue", "priority_queue"), lambda value: Holder(value.field("c"))),
    "pair": lambda value: Fields("", [(name, value.field(name)) for name in ("first", "second")], positional=True),
    "tuple": _tuple,
    "unique_ptr": _unique_ptr,
    "shared_ptr": lambda value: _owner_of(value.field("_M_ptr")),
    "weak_ptr": _weak_ptr,
    "optional": _optional,
}
