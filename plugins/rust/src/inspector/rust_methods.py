# pyright: reportMissingImports=false
"""Chooses between the standard library's methods and functions as we compute them, and the program's own."""

from __future__ import annotations

import re
from typing import Any, Callable

from . import rust_collections as collections
from . import rust_numbers as numbers
from . import rust_texts as texts
from .rust_calls import calls
from .rust_formats import Style
from .rust_operands import (
    Char,
    Float,
    Int,
    Iter,
    Map,
    Pointer,
    Record,
    Ref,
    Seq,
    Str,
    derefs,
    is_engines,
    is_users_type,
    listed,
    option,
    ordering,
    type_of,
    usize,
    variant,
    view,
)
from .rust_operators import address_of, binary, compare, is_range, is_time, name_of, typed
from .rust_program import last_name, primitive, type_ending_with
from .shapes import word

SAME = "as_ref as_mut borrow borrow_mut deref deref_mut into into_inner get_ref get_mut by_ref".split()
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# These change an iterator of the program's, so only its own code may run them.
ADVANCING = "next next_back peek by_ref nth any all find find_map position".split()
LEFT_OUT = "The compiler leaves out one that nothing calls"
OF_WRAPPERS = """is_null add sub offset lock try_lock read write get load as_ptr cast upgrade strong_count weak_count
    capacity""".split()
POINTERS = "Box", "Rc", "Arc", "Cell", "RefCell", "Mutex", "Pin"


def _ordering(first: Any, second: Any) -> Record | None:
    sign = compare(first, second)
    return None if sign is None else ordering(sign)


def _pick(first: Any, second: Any, is_max: bool) -> Any:
    chosen, other = (second, first) if (compare(first, second) == 1) != is_max else (first, second)
    return typed(chosen, getattr(other, "type", None))


ANY: dict[str, Callable[..., Any]] = {
    **{name: lambda a, b, sign=sign: binary(sign, a, b) for name, sign in COMPARISONS.items()},
    "cmp": _ordering,
    "partial_cmp": lambda a, b: option(_ordering(a, b)),
    "min": lambda a, b: _pick(a, b, False),
    "max": lambda a, b: _pick(a, b, True),
    "clamp": lambda a, low, high: _pick(_pick(a, low, True), high, False),
    "to_string": lambda a: Str(Style().write(a), "String"),
}
BOOL: dict[str, Callable[..., Any]] = {
    "then": lambda is_true, f: option(f() if is_true else None),
    "then_some": lambda is_true, value: option(value if is_true else None),
}
ORDERING: dict[str, Callable[..., Any]] = {
    "reverse": lambda o: ordering({"Less": 1, "Equal": 0, "Greater": -1}[o.label]),
    "then": lambda o, other: other if o.label == "Equal" else o,
    "then_with": lambda o, f: f() if o.label == "Equal" else o,
    **{f"is_{name}": lambda o, sign=sign: binary(sign, o, ordering(0)) for name, sign in COMPARISONS.items()},
}


def _from_utf8(data: Any) -> Record:
    text = Str(bytes(map(view, data)), "&str", data.address)
    return variant("Ok", text) if texts.STR["to_str"](text).fields else variant("Err", variant("Utf8Error"))


FUNCTIONS: dict[tuple[str, ...], Callable[..., Any]] = {
    ("cmp", "min"): ANY["min"],
    ("cmp", "max"): ANY["max"],
    ("String", "new"): lambda: Str("", "String"),
    ("String", "from"): ANY["to_string"],
    ("String", "from_utf8_lossy"): lambda data: Str(bytes(map(view, data)).decode(errors="replace"), "String"),
    ("str", "from_utf8"): _from_utf8,
    ("Path", "new"): lambda text: Str(text, "&Path", text.address),
    ("PathBuf", "from"): lambda text: Str(text, "PathBuf"),
    ("Vec", "new"): lambda: listed([]),
    ("Vec", "with_capacity"): lambda _: listed([]),
    ("Vec", "from"): listed,
    ("ptr", "null"): lambda: Pointer(0),
    ("ptr", "null_mut"): lambda: Pointer(0),
}


def _table_of(operand: Any) -> dict[str, Callable[..., Any]]:
    if isinstance(operand, Str):
        return texts.PATH if "Path" in operand.type else texts.STR
    if isinstance(operand, Seq):
        return collections.SET if operand.brackets == "{}" else collections.SEQ
    plain = (bool, BOOL), (Int, numbers.INT), (Float, numbers.FLOAT), (Char, numbers.CHAR), (Map, collections.MAP)
    for kind, table in plain:
        if isinstance(operand, kind):
            return table
    if is_users_type(operand):
        return {}
    if collections.is_wrapper(operand):
        return collections.WRAPPER
    if last_name(type_of(operand)) == "Ordering":
        return ORDERING
    return collections.RANGE if is_range(operand) else numbers.TIME if is_time(operand) else {}


def apply(name: str, function: Callable[..., Any], arguments: list[Any]) -> Any:
    """One of ours. An operand of the wrong kind makes it fail in Python's words."""
    operands = [view(each) for each in arguments]
    try:
        return function(*operands)
    except (TypeError, AttributeError, KeyError) as error:
        raise ValueError(f"`{name}` does not work with ({', '.join(map(name_of, operands))})") from error


def _of_wrapper(receiver: Any, name: str, arguments: list[Any]) -> Any:
    """Of a pointer, a cell or a lock on the way to the value."""
    for each in filter(is_engines, derefs(receiver)):
        kind = last_name(each.type_name) if each.type_name.startswith(("std::", "core::", "alloc::")) else ""
        if each.kind == "pointer" and name == "is_null":
            return each.number() == 0
        if each.kind == "pointer" and name in ("add", "sub", "offset") and _is_count(arguments, each):
            step = view(arguments[0]) * (-1 if name == "sub" else 1)
            return Ref(each.type.pointee().at(each.number() + step * each.type.pointee().size))
        if (kind, name) in (("Mutex", "lock"), ("Mutex", "try_lock"), ("RwLock", "read"), ("RwLock", "write")):
            return variant("Ok", each.field("data"))
        if (kind in ("Cell", "NonZero") and name == "get") or (kind.startswith("Atomic") and name == "load"):
            return view(each)
        if kind == "NonNull" and name in ("as_ptr", "cast"):
            return each.field("pointer")
        if kind == "Weak" and name == "upgrade":
            return option(view(each).fields.get("value"))
        if kind in ("Rc", "Arc") and name in ("strong_count", "weak_count"):
            counts = word(each.address)
            return usize(word(counts) if name == "strong_count" else word(counts + 8) - 1)
        if kind in ("Vec", "String") and name == "capacity":
            buffer = (each.field("vec") or each).field("buf")
            capacity = view((buffer.field("inner") or buffer).field("cap"))
            return usize(view(capacity[0]) if isinstance(capacity, Record) else capacity)
    return None


def _is_count(arguments: list[Any], pointer: Any) -> bool:
    """A raw pointer looks like a reference, whose target may have an `add` of its own."""
    is_number = len(arguments) == 1 and isinstance(view(arguments[0]), Int)
    return is_number and not pointer.type.pointee().is_compound


def _is_iterable(operand: Any, method: str) -> bool:
    place = getattr(operand, "place", None)
    if place is not None and method in ADVANCING and not calls.holds(place.address or 0):
        return False
    is_known = isinstance(operand, Iter) or is_range(operand) or collections.remainder_of(operand) is not None
    return is_known or (isinstance(operand, Record) and calls.stepper(operand) is not None)


def _builtin(receiver: Any, operand: Any, name: str, generics: list[str], arguments: list[Any]) -> Any:
    if method := _table_of(operand).get(name):
        result = apply(name, method, [operand, *arguments])
        if name in ("iter", "chars") and isinstance(operand, (Seq, Str)):
            result.source = operand
        return result
    if name in collections.ITER and _is_iterable(operand, name):
        target = generics if name == "collect" else []
        return apply(
            name, lambda *rest: collections.ITER[name](collections.iterate(operand), *rest, *target), arguments
        )
    rest = collections.remainder_of(operand)
    if rest is not None and name in ("as_str", "as_slice"):
        return rest
    if rest is not None and name == "clone":
        copy = Iter(collections.iterate(operand))
        copy.source = rest
        return copy
    if isinstance(operand, Str) and name == "as_ptr":
        return collections.as_pointer(operand)
    if isinstance(operand, Str) and name == "parse" and generics:
        return numbers.parse(operand.text, generics[0])
    if isinstance(operand, Char) and name in ("to_lowercase", "to_uppercase"):
        return Iter(map(Char, operand.lower() if name == "to_lowercase" else operand.upper()))
    if isinstance(operand, Iter) and name == "to_string":
        return collections.collect(operand, "String")
    if isinstance(operand, Record) and name == "kind" and name in operand.fields and not is_users_type(operand):
        return operand[name]
    if isinstance(operand, Pointer) and name == "is_null":
        return not operand.address
    if name in ("clone", "to_owned") and not arguments:
        return calls.clone(receiver)
    if name in SAME and not arguments and not (name == "into" and is_users_type(operand)):
        return receiver
    return apply(name, ANY[name], [operand, *arguments]) if name in ANY else None


def call_method(receiver: Any, name: str, generics: list[str], arguments: list[Any]) -> Any:
    result = _of_wrapper(receiver, name, arguments) if name in OF_WRAPPERS else None
    if result is not None:
        return result
    operand = view(receiver)
    # A wrapper's method comes before that of what it holds.
    held = (is_engines(each) and last_name(each.type_name) in POINTERS for each in derefs(receiver))
    is_ours_first = not is_users_type(operand) or name in ("clone", *COMPARISONS) or (name in SAME and any(held))
    for is_ours in is_ours_first, not is_ours_first:
        if is_ours:
            result = _builtin(receiver, operand, name, generics, arguments)
        elif not any(map(callable, arguments)):
            result = calls.method(receiver, name, arguments, generics)
        if result is not None:
            return result
    target = calls.method(receiver, "deref", []) if isinstance(operand, Record) else None
    if target is not None:
        return call_method(target, name, generics, arguments)
    if any(map(callable, arguments)):
        raise ValueError(f"`{name}` is the program's code, which cannot call a closure that was not compiled with it")
    why = "" if is_users_type(operand) else ", and the standard library's precompiled ones lack debug information"
    raise LookupError(f"the program has no method `{name}` for {name_of(operand)}. {LEFT_OUT}{why}")


def standard_item(names: tuple[str, ...], generics: list[str]) -> Any:
    """A constant or a function of the standard library's that we compute."""
    owner, name = ("", *(each for each in names if each != "consts"))[-2:]
    found = FUNCTIONS.get((owner, name)) or numbers.associated(owner, name)
    if found is not None:
        return (lambda *arguments: apply(name, found, list(arguments))) if callable(found) else found
    if owner in ("ptr", "Rc", "Arc") and name in ("eq", "ptr_eq"):
        locate = address_of if owner == "ptr" else lambda counted: word(address_of(counted))
        return lambda first, second: locate(first) == locate(second)
    if owner in POINTERS and name in ("new", "from"):
        return lambda value: value
    if name == "size_of" and generics:
        type = type_ending_with(tuple(generics[0].split("::")), calls.frame.name())
        number = "usize" if re.match(r"(\*|&|NonNull<|Box<)(?!dyn|str\b|\[)", generics[0]) else generics[0]
        size = numbers.bits_of(number) // 8 if number[0] in "iuf" and primitive(number) else None
        return (size or type) and (lambda: usize(size or type.size))
    is_method = primitive(owner) or owner in ("str", "String", "Vec", "Option", "Result", "Rc", "Arc", "ToString")
    return (lambda receiver, *rest: call_method(receiver, name, generics, list(rest))) if is_method else None
