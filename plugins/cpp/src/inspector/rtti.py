"""Exceptions, by the run-time type information of the Itanium ABI. Debug information seldom describes the library's."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from .native import engine, shapes
from .spelling import shorten

HAVE_MESSAGES = "St13runtime_error", "St11logic_error"
# The ABI's record of an exception, on 64 bits.
HEADER_SIZE = 32
TYPE_BEFORE_HEADER = 80
RETHROWN = b"\x01++CCUNG", b"\x01++CGNLC"
word = shapes.word


class Thrown(NamedTuple):
    name: str
    is_standard: bool
    # The addresses of its message, and of the exception that it was thrown with.
    message: int | None
    cause: int | None


def describe(address: int, info: int) -> Thrown:
    bases = {_mangled(each): address + offset for each, offset in _ancestry(info, 0)}
    holder = next((bases[name] for name in HAVE_MESSAGES if name in bases), None)
    nested = bases.get("St16nested_exception")
    if re.match(r"St\d+(_Nested_exception|__nested)I", _mangled(info)):
        info = list(_ancestry(info, 0))[1][0]
    size = engine.word_size()
    return Thrown(
        name_of(info), "St9exception" in bases, holder and word(holder + size), nested and word(nested + size)
    )


def of_object(address: int) -> Thrown:
    """A vtable is preceded by the offset of the whole object, and by its type."""
    table, size = word(address), engine.word_size()
    return describe(
        address + int.from_bytes(engine.read(table - 2 * size, size), "little", signed=True), word(table - size)
    )


def of_thrown(address: int) -> Thrown:
    return describe(address, word(address - HEADER_SIZE - TYPE_BEFORE_HEADER))


def of_header(header: int) -> Thrown:
    """From the unwinder's header, which a catch is given."""
    is_rethrown = engine.read(header, 8) in RETHROWN
    # The first exception's address lies before the record of libc++, and starts that of libstdc++.
    before = TYPE_BEFORE_HEADER + 8 * (engine.read(header, 8) == RETHROWN[1])
    return of_thrown(word(header - before) if is_rethrown else header + HEADER_SIZE)


def name_of(info: int) -> str:
    return shorten(
        _plain_name(_mangled(info)) or re.sub("^typeinfo for |@.*", "", engine.symbol_at(info) or _mangled(info))
    )


def _mangled(info: int) -> str:
    # Apple marks a name that may have copies in the highest bit of its address.
    return shapes.Text(word(info + engine.word_size()) & ~(1 << 63)).read(1000).decode().lstrip("*")


def _ancestry(info: int, offset: int) -> Iterator[tuple[int, int]]:
    """With the offset of each. A virtual base is left out."""
    yield info, offset
    size = engine.word_size()
    kind = _mangled(word(word(info) - size))
    if "__si_class" in kind:
        yield from _ancestry(word(info + 2 * size), offset)
    for index in range(engine.read(info + 2 * size + 4, 1)[0] if "__vmi_class" in kind else 0):
        base, flags = (word(info + 2 * size + 8 + (2 * index + each) * size) for each in (0, 1))
        yield from () if flags & 1 else _ancestry(base, offset + (flags >> 8))


def _plain_name(mangled: str) -> str | None:
    """Of a class that is no template. LLDB does not demangle the symbol of one from a shared library."""
    rest = re.sub(r"^N(.*)E$", r"\1", mangled)
    parts, rest = (["std"], rest[2:]) if rest.startswith("St") else ([], rest)
    while rest:
        length = re.match(r"\d+", rest)
        if not length:
            return None
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(each for each in parts if not each.startswith("_GLOBAL__N"))
