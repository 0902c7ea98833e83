# pyright: reportMissingImports=false
"""Rust's operators, as a debug build has them: an overflow is an error."""

from __future__ import annotations

import contextlib
import math
import operator
from typing import Any

from . import dialect
from . import rust_items as items
from .rust_calls import calls
from .rust_operands import (
    Char,
    Float,
    Int,
    Map,
    Panic,
    Pointer,
    Record,
    Ref,
    Seq,
    Str,
    bits_of,
    bounds_of,
    is_engines,
    is_users_type,
    item_size,
    path_of,
    type_of,
    usize,
    view,
    wrapped,
)
from .rust_program import last_name, primitive, variant_names
from .shapes import word

NANOS = 10**9
TRAITS: dict[str, str] = dict(
    zip("+ - * / % & | ^ << >>".split(), "add sub mul div rem bitand bitor bitxor shl shr".split())
)
VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "calculate the remainder"}
PLAIN = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
}
ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
STANDARD_ENUMS = {
    "Option": ("None", "Some"),
    "Result": ("Ok", "Err"),
    "Ordering": ("Less", "Equal", "Greater"),
    "Poll": ("Ready", "Pending"),
}
ORDERED: Any = bool, (Int, Float), Char, Str
TIMES = "Duration", "Instant", "SystemTime"


def name_of(value: Any) -> str:
    return dialect.type_name(type_of(value))


def truth(value: Any) -> bool:
    value = view(value)
    if not isinstance(value, bool):
        raise ValueError(f"expected bool, found {name_of(value)}")
    return value


def checked(number: int, type: str | None, verb: str) -> Int:
    low, high = bounds_of(type)
    if type and not low <= number <= high:
        raise Panic(f"attempt to {verb} with overflow")
    return Int(number, type)


def exact(sign: str, left: int, right: int) -> int:
    if sign in PLAIN:
        return PLAIN[sign](int(left), int(right))
    if not right:
        raise Panic(f"attempt to {VERBS[sign]} " + ("by zero" if sign == "/" else "with a divisor of zero"))
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if sign == "/" else left - quotient * right


class Complement(Int):
    """`!n` of a literal, whose value depends on the type that it meets."""


def typed(value: Any, type: str | None) -> Any:
    if not isinstance(value, (Int, Float)) or value.type or not type or not primitive(type):
        return value
    if type[0] == "f":
        return Float(value, type)
    return wrapped(value, type) if isinstance(value, Complement) else Int(int(value), type)


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    left, right = view(left), view(right)
    if isinstance(left, (Int, Float)) and type(left) is type(right) or isinstance(left, Int) and isinstance(right, Int):
        return typed(left, right.type), typed(right, left.type)
    return left, right


def binary(sign: str, first: Any, second: Any) -> Any:
    if sign in ("==", "!="):
        is_pointers = all(is_engines(each) and each.kind == "pointer" for each in (first, second))
        return (_are_pointers_equal if is_pointers else equal)(first, second) == (sign == "==")
    if sign in ORDERS:
        return compare(first, second) in ORDERS[sign]
    left, right = (view(first), view(second)) if sign in ("<<", ">>") else _alike(first, second)
    if isinstance(left, bool) and isinstance(right, bool) and sign in "&|^":
        return PLAIN[sign](left, right)
    if isinstance(left, Int) and isinstance(right, Int):
        if sign not in ("<<", ">>"):
            type = max(left.type, right.type, key=bits_of) if left.type else None
            return checked(exact(sign, left, right), type, VERBS.get(sign, ""))
        if not 0 <= right < (bits_of(left.type) if left.type else 128):
            raise Panic(f"attempt to shift {'left' if sign == '<<' else 'right'} with overflow")
        number = left << right if sign == "<<" else left >> right
        return wrapped(number, left.type) if left.type else Int(number)
    if isinstance(left, (Int, Float)) and isinstance(right, (Int, Float)) and sign in VERBS:
        return Float(_on_floats(sign, left, right), (left if isinstance(left, Float) else right).type)
    if isinstance(left, Str) and isinstance(right, Str) and sign == "+":
        return Str(left + right, "String")
    if is_time(left):
        return _on_times(sign, left, right)
    return _by_trait(TRAITS[sign], f"`{sign}` for {name_of(left)} and {name_of(right)}", first, second)


def _on_times(sign: str, left: Any, right: Any) -> Record:
    if left.label == "Duration" and not is_time(right) and sign in "*/":
        return duration(exact(sign, nanos_of(left), int(right)))
    if is_time(right) and right.label == "Duration" and sign in "+-":
        return Record(left.label, duration(exact(sign, nanos_of(left), nanos_of(right))).fields)
    if is_time(right) and left.label == right.label == "Instant" and sign == "-":
        return duration(max(0, nanos_of(left) - nanos_of(right)))
    raise ValueError(f"there is no `{sign}` for {name_of(left)} and {name_of(right)}")


def _on_floats(sign: str, left: float, right: float) -> float:
    if sign in PLAIN:
        return PLAIN[sign](float(left), float(right))
    if sign == "/":
        return left / right if right else math.copysign(math.inf, right) * left
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def unary(sign: str, value: Any) -> Any:
    operand = view(value)
    if isinstance(operand, bool) and sign == "!":
        return not operand
    if isinstance(operand, Int) and sign == "!":
        return wrapped(~operand, operand.type) if operand.type else Complement(~operand)
    if isinstance(operand, Int):
        return checked(-operand, operand.type, "negate")
    if isinstance(operand, Float) and sign == "-":
        return Float(-operand, operand.type)
    return _by_trait("neg" if sign == "-" else "not", f"`{sign}` for {name_of(operand)}", value)


def _by_trait(method: str, what: str, receiver: Any, *arguments: Any) -> Any:
    result = calls.method(receiver, method, list(arguments)) if isinstance(view(receiver), Record) else None
    if result is None:
        raise ValueError(f"the program has no {what}")
    return result


def is_time(value: Any) -> bool:
    return isinstance(value, Record) and value.label in TIMES and not is_users_type(value)


def nanos_of(value: Any) -> int:
    seconds, nanos = map(view, value.fields.values())
    return seconds * NANOS + nanos


def duration(nanos: int) -> Record:
    if nanos < 0:
        raise Panic("overflow when subtracting durations")
    return Record("Duration", {"secs": Int(nanos // NANOS, "u64"), "nanos": Int(nanos % NANOS, "u32")})


def has_own(value: Any, trait: str) -> bool:
    """Whether its type may implement the trait by hand, so that only the program knows the answer."""
    return is_users_type(value) and not items.derives(path_of(value), trait, calls.frame.place()[0])


def _by_hand(trait: str, method: str, left: Any, right: Any) -> Any:
    return calls.method(left, method, [right]) if has_own(left, trait) else None


def equal(first: Any, second: Any) -> bool:
    if all(is_engines(each) and "::NonNull<" in each.type_name.partition("<")[0] + "<" for each in (first, second)):
        return word(first.address) == word(second.address)
    left, right = _alike(first, second)
    answer = _by_hand("PartialEq", "eq", left, right)
    if answer is not None:
        return truth(answer)
    if isinstance(left, Record) and isinstance(right, Record):
        return is_same_variant(left, right) and _are_fields_equal(left, right)
    if _is_unordered(left) and _is_unordered(right):
        return _have_same_items(left, right)
    if isinstance(left, Seq) and isinstance(right, Seq):
        return left.count == right.count and all(map(equal, left, right))
    if isinstance(left, Pointer) or isinstance(right, Pointer):
        return address_of(first) == address_of(second)
    return compare(left, right) == 0


def _are_pointers_equal(first: Any, second: Any) -> bool:
    """References compare their targets and raw pointers their addresses, and the engines cannot tell them apart."""
    if not items.has_raw_pointers(calls.frame.place()[0]):
        return equal(first, second)
    addresses = first.number(), second.number()
    if addresses[0] == addresses[1] or not all(addresses):
        return addresses[0] == addresses[1]
    if equal(first, second):
        raise ValueError(
            "the targets are equal and their addresses are not, and the debug information does not say whether "
            "these are references or raw pointers: write `*a == *b` or `ptr::eq(a, b)`"
        )
    return False


def _is_unordered(value: Any) -> bool:
    return isinstance(value, Map) or (isinstance(value, Seq) and value.brackets == "{}")


def _have_same_items(left: Any, right: Any) -> bool:
    return left.count == right.count and all(any(equal(each, other) for other in right) for each in left)


def _are_fields_equal(left: Record, right: Record) -> bool:
    names = left.fields.keys() - {"exhausted"}
    if names != right.fields.keys() - {"exhausted"}:
        raise ValueError(f"the two sides of `{left.label or '(…)'}` have different fields")
    return all(equal(left[name], right[name]) for name in left.fields if name in names)


def is_same_variant(left: Record, right: Record) -> bool:
    """A name that the enum lacks is a mistake, and not just unequal."""
    own, other = (left, right) if left.place is not None else (right, left)
    is_foreign = other.type != other.label and last_name(other.type) != last_name(own.type)
    if left.label != right.label and own.place is not None and (other.is_assumed or is_foreign):
        if other.label not in (_order_of(own) or [other.label]):
            raise ValueError(f"{name_of(own)} has no variant `{other.label}`")
    return left.label == right.label


def _order_of(value: Record) -> Any:
    standard = not is_users_type(value) and STANDARD_ENUMS.get(last_name(value.type))
    if standard or value.place is not None:
        return standard or variant_names(value.place)
    found = items.variant((value.type, value.label), items.Place(*calls.frame.place()))
    return [each.name for each in items.siblings(found)] if found else []


def compare(first: Any, second: Any) -> int | None:
    """Nothing, where neither is less and they are not equal, as with NaN."""
    left, right = _alike(first, second)
    for kind in ORDERED:
        if isinstance(left, kind) and isinstance(right, kind):
            return -1 if left < right else 1 if left > right else 0 if left == right else None
    answer = view(_by_hand("PartialOrd", "partial_cmp", left, right))
    if answer is not None:
        return STANDARD_ENUMS["Ordering"].index(view(answer[0]).label) - 1 if answer.fields else None
    if has_own(left, "PartialOrd"):
        raise ValueError(f"the program has no ordering for {name_of(left)}")
    if isinstance(left, Record) and isinstance(right, Record):
        if not is_same_variant(left, right):
            own = left if left.place is not None else right
            is_plain = getattr(own.place, "kind", "") == "enum"
            ranks = own.place.enumerators() if is_plain else {name: at for at, name in enumerate(_order_of(own))}
            return -1 if ranks[left.label] < ranks[right.label] else 1
        if left.label == "Reverse":
            left, right = right, left
        names = (left if left.place is not None else right).fields
        return next((sign for name in names if (sign := compare(left[name], right[name])) != 0), 0)
    if isinstance(left, Seq) and isinstance(right, Seq):
        signs = (sign for sign in map(compare, left, right) if sign != 0)
        return next(signs, (left.count > right.count) - (left.count < right.count))
    raise ValueError(f"{name_of(left)} cannot be compared with {name_of(right)}")


def address_of(value: Any) -> int:
    """What a reference or a pointer holds."""
    if is_engines(value) and value.kind == "pointer":
        return value.number()
    target = value.target if isinstance(value, Ref) and is_engines(value.target) else view(value)
    address = int(target) if isinstance(target, Int) else getattr(target, "address", None)
    if address is None:
        raise ValueError("it is not in the program's memory, so it has no address")
    return address


def cast(value: Any, type: str) -> Any:
    if type[0] in "*&_":
        return Pointer(int(value)) if isinstance(value, Int) and type[0] == "*" else value
    if not primitive(type):
        raise ValueError(f"`as` cannot give a `{type}`")
    is_pointer = isinstance(value, (Ref, Pointer)) or (is_engines(value) and value.kind == "pointer")
    # A reference cannot be cast, so one to a number must be meant as the number.
    with contextlib.suppress(Exception):
        is_pointer = is_pointer and (isinstance(value, Ref) or not isinstance(view(value), (Int, Float, Char, bool)))
    operand = usize(address_of(value)) if is_pointer else view(value)
    if isinstance(operand, Record) and operand.place is not None and operand.place.kind == "enum":
        operand = operand.place.enumerators()[operand.label] if bits_of(type) <= 8 else operand.place.number()
    number = ord(operand) if isinstance(operand, Char) else operand
    if not isinstance(number, (int, float)) or type == "bool":
        raise ValueError(f"{name_of(operand)} cannot be cast to {type}")
    if type == "char":
        return Char(chr(int(number)))
    if type[0] == "f":
        return Float(number, type)
    if isinstance(number, float):
        low, high = bounds_of(type)
        return Int(0 if math.isnan(number) else int(min(max(number, low), high)), type)
    return wrapped(number, type)


def is_range(value: Any) -> bool:
    return isinstance(value, Record) and value.label.startswith("Range") and not is_users_type(value)


def index(value: Any, key: Any) -> Any:
    whole, at = view(value), view(key)
    if isinstance(whole, Map):
        found = entry_of(whole, key)
        if found is None:
            raise Panic("the map has no such key")
        return found[1]
    if isinstance(whole, (Seq, Str)) and is_range(at):
        start = view(at.fields.get("start", 0))
        size = whole.count if isinstance(whole, Seq) else len(whole)
        return cut(whole, start, view(at["end"]) + ("Inclusive" in at.label) if "end" in at.fields else size)
    if isinstance(whole, Seq) and isinstance(at, Int):
        if not 0 <= at < whole.count:
            raise Panic(f"index out of bounds: the len is {whole.count} but the index is {int(at)}")
        return whole.item(int(at))
    if isinstance(whole, Record) and last_name(whole.type) == "LazyLock":
        return index(_by_trait("deref", "code to fill this `LazyLock`", value), key)
    result = _by_trait("index", f"way to index {name_of(whole)} by {name_of(at)}", value, key)
    return result.target() or result if result.kind == "pointer" else result


def entry_of(whole: Map, key: Any) -> Any:
    wanted = view(key)
    for at in range(whole.count):
        calls.check_time()
        if equal((pair := whole.pair(at))[0], wanted):
            return pair
    return None


def is_boundary(text: Str, at: int) -> bool:
    return at == len(text) or (0 <= at < len(text) and text[at] & 0xC0 != 0x80)


def cut(whole: Any, start: int, end: int) -> Any:
    start, end, size = int(start), int(end), whole.count if isinstance(whole, Seq) else len(whole)
    if not 0 <= start <= end <= size:
        raise Panic(f"the range {start}..{end} is out of bounds: the len is {size}")
    if isinstance(whole, Str):
        if not is_boundary(whole, start) or not is_boundary(whole, end):
            raise Panic(f"the range {start}..{end} is not on a char boundary")
        return Str(whole[start:end], "&str", whole.address and whole.address + start)
    part = Seq(end - start, lambda at: whole.item(start + at))
    part.address = whole.address and whole.address + start * item_size(whole)
    return part
