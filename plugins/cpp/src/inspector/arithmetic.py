"""The built-in operators and conversions."""

from __future__ import annotations

import math
import operator
from typing import Any

from .layout import NUMBERS, SCALARS, Type
from .objects import Object, Unsupported, builtin, make, size_type

COMPARISONS: dict[str, Any] = dict(
    zip("== != < <= > >=".split(), (getattr(operator, each) for each in "eq ne lt le gt ge".split()))
)
PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift}


def is_scalar(value: Any) -> bool:
    return isinstance(value, Object) and value.type.kind in (*SCALARS, "array", "function")


def is_number(value: Any) -> bool:
    return isinstance(value, Object) and value.type.kind in NUMBERS


def whole(value: Any) -> int:
    if not is_number(value) or value.type.kind == "float":
        raise ValueError("a whole number is needed here")
    return value.number()


def decay(value: Object) -> Object:
    if value.type.kind not in ("array", "function"):
        return value
    if value.address is None:
        raise Unsupported("a literal has no address")
    return make((value.type.target if value.type.kind == "array" else value.type).pointer(), value.address)


def promoted(value: Object) -> Type:
    of = value.type
    if of.kind == "float":
        return builtin("float" if of.size == 4 else "double")
    if (
        of.size < 4
        or (value.bits and value.bits[1] < 32)
        or (of.kind == "enum" and of.size == 4 and value.number() < 1 << 31)
    ):
        return builtin("int")
    name = "int" if of.size == 4 else "__int128" if of.size > 8 else size_type(True).name
    return builtin(name if of.is_signed else "unsigned " + name)


def common(left: Object, right: Object) -> Type:
    return max(promoted(left), promoted(right), key=lambda each: (each.kind == "float", each.size, not each.is_signed))


def binary(symbol: str, left: Object, right: Object) -> Object | bool:
    left, right = decay(left), decay(right)
    if "pointer" in (left.type.kind, right.type.kind):
        return _on_pointers(symbol, left, right)
    of = promoted(left) if symbol in ("<<", ">>") else common(left, right)
    first, second = make(of, left.number()).number(), make(of, right.number()).number()
    if symbol in COMPARISONS:
        return COMPARISONS[symbol](first, second)
    if symbol in PLAIN:
        return make(of, PLAIN[symbol](first, second))
    if symbol == "/" and of.kind == "float":
        return make(of, first / second if second else first * math.copysign(math.inf, second))
    if of.kind == "float" or symbol == "<=>":
        raise Unsupported("%s does not apply to %s" % (symbol, of.name))
    if symbol in ("<<", ">>") and not 0 <= whole(right) < 8 * of.size:
        raise ValueError("a shift of %s by %d is undefined" % (of.name, whole(right)))
    if symbol in BITWISE:
        return make(of, BITWISE[symbol](first, second))
    if not second:
        raise ValueError("division by zero")
    quotient = abs(first) // abs(second) * (1 if (first < 0) == (second < 0) else -1)
    return make(of, quotient if symbol == "/" else first - quotient * second)


def unary(symbol: str, value: Object) -> Object:
    if not is_number(value):
        raise Unsupported("%s does not apply to %s" % (symbol, value.type.name))
    return make(
        promoted(value), ~whole(value) if symbol == "~" else -value.number() if symbol == "-" else value.number()
    )


def convert(of: Type, value: Object, kind: str = "") -> Object:
    """To a scalar. `kind` is that of a named cast."""
    value = decay(value)
    number: Any = value.number()
    if of.kind == value.type.kind == "pointer" and number and kind != "reinterpret_cast":
        related = rebase(of.target, Object(value.type.target, number), kind == "dynamic_cast")
        number = (related.address or 0) if related else 0 if kind == "dynamic_cast" else number
    if of.kind not in ("float", "bool") and not math.isfinite(number):
        raise ValueError("%s fits no %s" % (number, of.name))
    return make(of, number)


def rebase(of: Type, value: Object, is_checked: bool = False) -> Object | None:
    """The same object as one of its base classes, or as a derived one."""
    if is_checked:
        found = value.concrete()
        if not any(each.name == value.type.name for each in found.type.ancestry()):
            raise Unsupported("the debug information lacks the object's class")
        return found if of.kind == "void" else found.as_base(of)
    if of.kind != "struct" or value.type.kind != "struct":
        return None
    found = value.as_base(of)
    inside = None if found or value.address is None else Object(of, value.address).as_base(value.type)
    return Object(of, 2 * value.address - inside.address) if inside and value.address and inside.address else found


def _on_pointers(symbol: str, left: Object, right: Object) -> Object | bool:
    if left.type.kind != "pointer" and symbol == "+":
        left, right = right, left
    if symbol in COMPARISONS:
        if left.type.kind == right.type.kind and left.type.target.kind == right.type.target.kind == "struct":
            right = convert(left.type, right)
        return COMPARISONS[symbol](left.number(), make(left.type, right.number()).number())
    if left.type.kind != "pointer" or symbol not in ("+", "-"):
        raise ValueError("%s does not apply to a pointer" % symbol)
    size = 1 if left.type.target.kind == "void" else left.type.target.size
    if not size:
        raise ValueError("the debug information lacks the size of %s" % left.type.target.name)
    if right.type.kind == "pointer" and symbol == "-":
        return make(size_type(True), (left.number() - right.number()) // size)
    return make(left.type, PLAIN[symbol](left.number(), whole(right) * size))
