"""The methods of strings and string views, and the C library's functions on text."""

from __future__ import annotations

import struct
from typing import Any, Callable

from . import arithmetic, literals
from .containers import CHARACTERS, Cursor, Sequence, String, family, flat, path_text, view
from .layout import Type
from .native import shapes
from .objects import Object, Unsupported, builtin, make, size_type

LONGEST = 1 << 26
UNITS: dict[int, Any] = {1: "B", 2: "H", 4: "I"}


def is_text(of: Type) -> bool:
    """Whether it is an array of characters, or points to one."""
    unit = of.target if of.kind in ("pointer", "array") else None
    return bool(unit and unit.kind == "int" and (unit.size == 1 or {unit.name, *unit.aliases} & set(CHARACTERS)))


def text_of(value: Any) -> String | None:
    """That of a string, or up to the zero that ends an array of characters."""
    if not arithmetic.is_scalar(value):
        seen = path_text(value) if isinstance(value, Object) and family(value.type) == "path" else view(value)
        return seen if isinstance(seen, String) else None
    if not is_text(value.type):
        return None
    unit = value.type.target
    if value.address is None and value.type.kind == "array":
        length = next(at for at, each in enumerate(_units(value.read(), unit.size) + "\0") if each == "\0")
        return String(unit, None, length, value.read(0, length * unit.size))
    address = arithmetic.decay(value).number()
    try:
        data = shapes.Text(address, width=unit.size).read(LONGEST)
    except Exception as error:
        raise ValueError("its memory cannot be read, at %#x" % address) from error
    return String(unit, address, len(data) // unit.size, data)


def units_of(value: Any) -> str:
    """A character for each unit of a text, or for a single one."""
    if arithmetic.is_number(value):
        return _units(value.read(), value.type.size) if value.type.size == 1 else chr(value.number())
    text = text_of(value)
    if not text:
        raise Unsupported("a text is needed here")
    return _units(text.read(), text.unit.size)


def string_of(like: String, units: str) -> String:
    return String(
        like.unit, None, len(units), struct.pack("<%d%s" % (len(units), UNITS[like.unit.size]), *map(ord, units))
    )


def items_of(text: String) -> Sequence:
    if text.address is not None:
        return flat(text.unit, text.address, text.length)
    whole = literals.array_of(text)
    walk = flat(text.unit, 0, 0).walk._replace(item=lambda at: whole.part(text.unit, at), is_end=lambda _: False)
    return Sequence(walk, 0, text.length * text.unit.size)


def call(text: String, name: str, arguments: list[Any]) -> Any:
    """Nothing, for a method that is not one of a string's own."""
    if name in ("c_str", "data"):
        return literals.array_of(text) if text.address is None else make(text.unit.pointer(), text.address)
    if name == "substr":
        start, count = (*_positions(arguments), *(0, LONGEST)[len(arguments) :])
        if start > text.length:
            raise ValueError("position %d is out of range: the size is %d" % (start, text.length))
        if text.address is not None:
            return String(text.unit, text.address + start * text.unit.size, min(count, text.length - start))
        return string_of(text, units_of(text)[start : start + count])
    if name == "compare" and len(arguments) in (1, 3):
        own = call(text, "substr", arguments[:-1])
        return _order(units_of(own), units_of(arguments[-1]))
    if name in TESTS and len(arguments) == 1:
        return TESTS[name](units_of(text), units_of(arguments[0]))
    if name not in SEARCHES or len(arguments) not in (1, 2):
        return None
    own, wanted, is_back = units_of(text), units_of(arguments[0]), name.startswith(("r", "find_last"))
    start = (*_positions(arguments[1:]), len(own) if is_back else 0)[0]
    if name in ("find", "rfind"):
        return make(size_type(), own.rfind(wanted, 0, start + len(wanted)) if is_back else own.find(wanted, start))
    places = range(min(start, len(own) - 1), -1, -1) if is_back else range(start, len(own))
    return make(size_type(), next((at for at in places if (own[at] in wanted) != ("not" in name)), -1))


def construct(*arguments: Any) -> String:
    """As the constructors of a string do."""
    padded: list[Any] = [*arguments, None, None]
    first, second = padded[:2]
    if first is None:
        return String(builtin("char"), None, 0, b"")
    if arithmetic.is_number(first) and arithmetic.is_number(second):
        return String(second.type, None, arithmetic.whole(first), second.read() * min(arithmetic.whole(first), LONGEST))
    seen = view(first)
    if isinstance(seen, Cursor) and len(arguments) == 2 and seen.walk.stride == seen.item().type.size:
        return String(seen.item().type, seen.at, (view(second).at - seen.at) // seen.walk.stride)
    if arithmetic.is_scalar(first) and len(arguments) == 2 and (first.address or first.type.kind == "pointer"):
        start = arithmetic.decay(first)
        count = second if arithmetic.is_number(second) else arithmetic.binary("-", second, start)
        return String(start.type.target, start.number(), arithmetic.whole(count))
    text = text_of(first)
    if not text:
        raise Unsupported("no string can be made of that")
    return call(
        text, "substr", [make("int", 0), second] if second and arithmetic.is_scalar(first) else list(arguments[1:])
    )


def _units(data: bytes, size: int) -> str:
    return data.decode("latin-1") if size == 1 else "".join(map(chr, memoryview(data).cast(UNITS[size])))


def _positions(arguments: list[Any]) -> list[int]:
    return [make(size_type(), arithmetic.whole(each)).number() for each in arguments]


def _order(left: str, right: str) -> Object:
    """As glibc gives it."""
    differences = (ord(one) - ord(other) for one, other in zip(left, right) if one != other)
    return make("int", next(differences, len(left) - len(right)))


def _bytes(pointer: Object, count: Object) -> str:
    size = arithmetic.whole(count)
    start = pointer if pointer.type.kind == "array" else Object(pointer.type.target, pointer.number())
    return _units(start.read(0, size), 1)


def _found(text: Object, at: int) -> Object:
    start = arithmetic.decay(text)
    return make(start.type, 0 if at < 0 else start.number() + at)


def _compare(left: Any, right: Any, count: Any = None, fold: Callable[[bytes], bytes] = bytes) -> Object:
    most = count and _positions([count])[0]
    one, other = (fold((units_of(each) + "\0")[:most].encode("latin-1")).decode("latin-1") for each in (left, right))
    return _order(one, other)


TESTS = {"starts_with": str.startswith, "ends_with": str.endswith, "contains": str.__contains__}
SEARCHES = "find rfind find_first_of find_last_of find_first_not_of find_last_not_of".split()
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("string", "string_view", "wstring"), construct),
    **dict.fromkeys(("strlen", "wcslen"), lambda text: make(size_type(), len(units_of(text)))),
    **dict.fromkeys(("strcmp", "strncmp"), _compare),
    **dict.fromkeys(("strcasecmp", "strncasecmp"), lambda *arguments: _compare(*arguments, fold=bytes.lower)),
    "memcmp": lambda left, right, count: _order(_bytes(left, count), _bytes(right, count)),
    "strchr": lambda text, wanted: _found(text, (units_of(text) + "\0").find(units_of(wanted))),
    "strrchr": lambda text, wanted: _found(text, (units_of(text) + "\0").rfind(units_of(wanted))),
    "strstr": lambda text, wanted: _found(text, units_of(text).find(units_of(wanted))),
}
