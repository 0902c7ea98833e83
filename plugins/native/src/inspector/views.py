"""Finds a value's shape: by the language's own knowledge, else by the engine's printers, else by its type."""

import contextlib
import struct

from . import dialect, engine
from .shapes import Fields, Holder, Items, Leaf, Pairs, Text, pointer_to


def shape_of(value):
    if value.kind == "made":
        return value.shape
    if value.kind == "struct":
        for find in dialect.shape_of, _printed:
            try:
                shape = find(value)
            except Exception as error:
                # A layout that is not as expected is for the next to try. Memory that holds garbage is not.
                if isinstance(error, ValueError) or "access memory" in str(error):
                    raise
                continue
            if shape:
                return shape
        return Fields("", value.fields())
    if value.kind in ("pointer", "array"):
        with contextlib.suppress(Exception):
            shape = dialect.shape_of_elements(value)
            if shape:
                return shape
    if value.kind == "pointer":
        return _pointer(value)
    if value.kind == "array":
        first, count = value.bounds()
        if _is_c_text(value) and value.address and count:
            return Text(value.address, limit=count)
        return Items(count, lambda index: value.element(first + index), first_index=first)
    if value.kind == "function":
        return Leaf("%#x <%s>" % (value.address, engine.symbol_at(value.address)))
    if value.kind == "text":
        return Text(value.address, value.size)
    return Leaf(scalar_text(value))


def innermost(value):
    """A value and its shape, past any pointers and wrappers."""
    shape = shape_of(value)
    for _ in range(8):
        if not isinstance(shape, Holder):
            break
        value = shape.target
        shape = shape_of(value)
    return value, shape


def scalar_text(value):
    scalar = value.scalar()
    if isinstance(scalar, bool):
        return str(scalar).lower()
    if isinstance(scalar, float) and value.size == 4:
        return _shortest_single(scalar)
    if value.kind == "enum":
        return scalar.rpartition("::")[2] if "|" not in scalar else scalar
    if value.kind == "char" and (value.size > 1 or dialect.HAS_C_CHARS):
        text = _character(scalar, value.size)
        return text if dialect.HAS_C_CHARS else text.split(" ", 1)[-1]
    return str(scalar)


def _character(number, size):
    is_letter = 0 <= number < (0x80 if size == 1 else 0x110000)
    return "%d %r" % (number, chr(number)) if is_letter else str(number)


def _shortest_single(number):
    exact = struct.pack("f", number)
    for digits in range(1, 10):
        rounded = float("%.*g" % (digits, number))
        if abs(rounded) < 3.4e38 and struct.pack("f", rounded) == exact:
            return repr(rounded)
    return repr(number)


def _is_c_text(value):
    return dialect.HAS_C_CHARS and value.holds_chars()


def _pointer(value):
    address = value.scalar()
    if address and _is_c_text(value):
        return Text(address)
    if address and value.is_function_pointer():
        return Leaf("%#x <%s>" % (address, engine.symbol_at(address) or "??"))
    target = value.target() if address else None
    if target is None:
        return Leaf(hex(address))
    return Holder(target) if dialect.FOLLOWS_POINTERS else pointer_to(address, target)


def _printed(value):
    printed = value.printed()
    if not printed:
        return None
    summary, style, count, child = printed
    if style == "map":
        return Pairs(count // 2, lambda index: (child(2 * index)[1], child(2 * index + 1)[1]))
    if style == "array":
        return Items(count, lambda index: child(index)[1])
    return Fields(dialect.shorten(summary), [child(index) for index in range(count)]) if count else Leaf(summary)
