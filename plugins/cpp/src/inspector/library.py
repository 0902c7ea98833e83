"""The standard library's methods and operators, which a program seldom holds. None means that it is not known here."""

from __future__ import annotations

import fractions
import math
import re
from typing import Any

from . import arithmetic, containers, rtti, spelling, texts
from .arithmetic import COMPARISONS, is_number, whole
from .containers import Cursor, Optional, Owner, Sequence, String, Time, Variant, family, view
from .displays import error_message, is_exception
from .native import engine, shapes
from .objects import Object, builtin, make, size_type

# Where a stream keeps its state, in words, and for each method the bits of it and the answer if any is set.
STREAM_STATE = 4
STREAM_TESTS = {"good": (7, False), "bad": (1, True), "eof": (2, True), "fail": (5, True), "operator bool": (5, False)}
STREAM = re.compile(r"basic_[io]*(string|f)?stream")
ENDS = re.compile(r"c?(r?)(begin|end)")


def call(run: Any, value: Any, name: str, arguments: list[Any]) -> Any:
    kind = family(value.type) if isinstance(value, Object) else ""
    seen = view(value)
    if isinstance(seen, String):
        found = texts.call(seen, name, arguments)
        return _of_sequence(texts.items_of(seen), "string", name, arguments) if found is None else found
    if isinstance(seen, Sequence):
        is_keyed = arguments and kind.endswith(("map", "set"))
        return _by_key(run, value, seen, name, arguments[0]) if is_keyed else _of_sequence(seen, kind, name, arguments)
    if isinstance(seen, Optional) and name == "value_or":
        return seen.value or run.cast(value.type.argument(0), arguments[0])
    if isinstance(seen, Owner) and name == "operator[]":
        return run.index(seen.pointer, arguments[0])
    if isinstance(seen, Cursor) and name == "operator[]":
        return seen.moved(whole(arguments[0])).item()
    if kind == "bitset":
        return _of_bits(value, name, arguments)
    if arguments:
        return seen if isinstance(seen, Object) and name == "load" else None
    return _of_wrapper(seen, name) if seen is not None else _of_other(value, kind, name)


def binary(run: Any, symbol: str, left: Any, right: Any) -> Any:
    one, other = view(left), view(right)
    if any(isinstance(each, String) for each in (one, other)):
        return _on_strings(symbol, left, right, one if isinstance(one, String) else other)
    if isinstance(one, Time) or isinstance(other, Time):
        return _on_times(symbol, one or left, other or right)
    if isinstance(one, Cursor) and is_number(right) and symbol in ("+", "-"):
        return one.moved(whole(right) if symbol == "+" else -whole(right))
    if isinstance(one, Cursor) and isinstance(other, Cursor) and symbol == "-" and one.walk.stride:
        return make(size_type(True), (one.at - other.at) // one.walk.stride)
    if symbol not in COMPARISONS:
        return None
    compare = COMPARISONS[symbol]
    if isinstance(one, Cursor) and isinstance(other, Cursor):
        return compare((one.at - other.at) * (one.walk.stride or 1), 0)
    if isinstance(one, Owner) or isinstance(other, Owner):
        return run.binary(symbol, getattr(one, "pointer", left), getattr(other, "pointer", right))
    if isinstance(one, Optional) or isinstance(other, Optional):
        first, second = (
            seen.value if isinstance(seen, Optional) else each for seen, each in ((one, left), (other, right))
        )
        return run.binary(symbol, first, second) if first and second else compare(bool(first), bool(second))
    is_unordered = isinstance(left, Object) and "unordered" in family(left.type)
    if isinstance(one, (Sequence, list)) and type(one) is type(other) and not is_unordered:
        firsts, seconds = (each if isinstance(each, list) else _Items(each) for each in (one, other))
        for first, second in zip(firsts, seconds):
            run.check_time()
            if not run.holds("==", first, second):
                return symbol == "!=" if symbol in ("==", "!=") else run.binary(symbol, first, second)
        return compare(len(firsts), len(seconds))
    return None


def rescale(time: Time, period: fractions.Fraction) -> fractions.Fraction:
    return fractions.Fraction(time.ticks.number()) * time.period / period


class _Items:
    def __init__(self, items: Any) -> None:
        self._items = items

    def __len__(self) -> int:
        return self._items.size

    def __iter__(self) -> Any:
        return map(self._items.item, range(len(self)))


def _of_sequence(items: Sequence, kind: str, name: str, arguments: list[Any]) -> Any:
    if name in ("at", "operator[]") and len(arguments) == 1:
        index = whole(arguments[0])
        # A string's zero can be read.
        if not 0 <= index < items.size + (kind == "string" and name != "at"):
            raise ValueError("index %d is out of range: the size is %d" % (index, items.size))
        return items.item(index)
    end = ENDS.fullmatch(name)
    if arguments:
        return None
    if end:
        is_first = (end[2] == "begin") != bool(end[1])
        return Cursor(items.walk.reversed() if end[1] else items.walk, items.begin if is_first else items.end)
    if name in ("front", "back", "top"):
        if not items.size:
            raise ValueError("it is empty, so it has no %s" % name)
        return items.item(items.size - 1 if name == "back" or kind == "stack" else 0)
    if name == "data" and items.flat:
        return make(items.flat.pointer(), items.begin)
    if name == "capacity" and items.limit is not None:
        return make(size_type(), (items.limit() - items.begin) // items.walk.stride)
    return {"empty": not items.size, **dict.fromkeys(("size", "length"), make(size_type(), items.size))}.get(name)


def _by_key(run: Any, value: Object, items: Sequence, name: str, key: Any) -> Any:
    kind, spelled = family(value.type), spelling.template_of(value.type.name)[1]
    is_map = "map" in kind
    order = re.match(r"std::(?:\w+::)?(less|greater|equal_to)<", spelled[is_map + (1 if items.tree else 2)])
    if not order or name not in "find count contains at operator[] lower_bound upper_bound".split():
        return None
    key_type = value.type.argument(0)
    if key_type.kind != "struct" or (isinstance(key, list) and family(key_type) not in ("pair", "tuple")):
        key = run.cast(key_type, key)

    def key_at(node: int) -> Object:
        run.check_time()
        return items.walk.item(node).part(key_type, 0)

    def bound(is_upper: bool) -> int:
        node, left, right = items.tree or (0, 0, 0)
        found, is_flipped = items.end, is_upper != (order[1] == "greater")
        while node:
            pair = (key, key_at(node)) if is_flipped else (key_at(node), key)
            goes_left = run.holds("<", *pair) == is_upper
            found, node = node if goes_left else found, shapes.word(node + (left if goes_left else right))
        return found

    if name.endswith("bound"):
        return Cursor(items.walk, bound(name == "upper_bound"))
    if items.tree:
        matches = Cursor(items.walk, bound(False)).until(bound(True))
    else:
        every = Cursor(items.walk, items.begin).until(items.end)
        matches = (each for each in every if run.holds("==", key_at(each.at), key))
    if name == "count":
        return make(size_type(), sum(1 for _ in matches))
    found = next(matches, None)
    if name in ("find", "contains"):
        return found or Cursor(items.walk, items.end) if name == "find" else bool(found)
    if not found:
        raise MissingKey("the map has no such key")
    return found.item().field("second")


class MissingKey(ValueError):
    """Looking adds none, but an assignment may."""


def _of_wrapper(seen: Any, name: str) -> Any:
    if isinstance(seen, Cursor):
        return seen.item() if name in ("operator*", "operator->") else None
    if isinstance(seen, Owner):
        uses = None if seen.uses is None else make("long", seen.uses)
        if name in ("operator*", "operator->"):
            return Object(seen.pointer.type.target, seen.pointer.word())
        known = {"get": seen.pointer, "use_count": uses, "expired": not seen.uses, "lock": seen}
        return bool(seen.pointer.word()) if name == "operator bool" else known.get(name)
    if isinstance(seen, Optional):
        if name in ("operator*", "operator->", "value") and not seen.value:
            raise ValueError("the optional is empty")
        tests: dict[str, bool] = dict.fromkeys(("has_value", "operator bool"), bool(seen.value))
        return seen.value if name in ("operator*", "operator->", "value") else tests.get(name)
    if isinstance(seen, Variant):
        return make(size_type(), seen.chosen) if name == "index" else None
    if isinstance(seen, Time):
        return {"count": seen.ticks, "time_since_epoch": seen._replace(clock="")}.get(name)
    return seen if isinstance(seen, Object) and name in ("load", "get") else None


def _of_other(value: Any, kind: str, name: str) -> Any:
    if not isinstance(value, Object):
        return None
    if STREAM.fullmatch(kind) and name in STREAM_TESTS and value.address:
        # The state is in a virtual base, whose offset lies before the vtable.
        base = value.address + shapes.word(value.word() - 3 * engine.word_size())
        bits, answer = STREAM_TESTS[name]
        return bool(engine.read(base + STREAM_STATE * engine.word_size(), 1)[0] & bits) == answer
    if kind in containers.STREAMS and name == "str":
        return containers.stream_text(value)
    if kind == "path" and name in ("string", "native", "c_str", "empty"):
        text = containers.path_text(value)
        return not text.length if name == "empty" else texts.call(text, name, []) or text
    if kind in ("error_code", "error_condition") and name in ("value", "operator bool"):
        return value.part(builtin("int"), 0) if name == "value" else any(value.read(0, 4))
    if kind in ("error_code", "error_condition") and name == "message":
        message = error_message(value)
        return message and String(builtin("char"), None, len(message), message)
    if (kind, name) in (("any", "has_value"), ("exception_ptr", "operator bool")):
        return bool(value.word())
    if (kind, name) == ("function", "operator bool"):
        return bool(containers.function_holder(value))
    if name == "what" and value.address and is_exception(value.type):
        message = rtti.of_object(value.address).message
        # Its place in the vtable is after the two destructors.
        method = engine.symbol_at(shapes.word(value.word() + 2 * engine.word_size())) or ""
        is_stock = re.search(r"std::(runtime|logic)_error::what", method)
        return make(builtin("char").pointer(), message) if message and is_stock else None
    return None


def _of_bits(value: Object, name: str, arguments: list[Any]) -> Any:
    bits, size = int.from_bytes(value.read(), "little"), containers.number_in(value.type, 0)
    if name in ("test", "operator[]") and arguments:
        if not 0 <= whole(arguments[0]) < size:
            raise ValueError("index %d is out of range: the size is %d" % (whole(arguments[0]), size))
        return bool(bits >> whole(arguments[0]) & 1)
    numbers = {"count": bin(bits).count("1"), "size": size}
    tests = {"any": bits != 0, "none": bits == 0, "all": bits == (1 << size) - 1}
    return make(size_type(), numbers[name]) if name in numbers else tests.get(name)


def _on_strings(symbol: str, left: Any, right: Any, like: String) -> Any:
    one, other = texts.text_of(left), texts.text_of(right)
    if symbol == "+" and (one or is_number(left)) and (other or is_number(right)):
        return texts.string_of(like, texts.units_of(one or left) + texts.units_of(other or right))
    if symbol not in COMPARISONS or not (one and other):
        return None
    if symbol in ("==", "!=") and one.length != other.length:
        return symbol == "!="
    return COMPARISONS[symbol](texts.units_of(one), texts.units_of(other))


def _on_times(symbol: str, one: Any, other: Any) -> Any:
    if isinstance(other, Time) and symbol == "*":
        one, other = other, one
    if not isinstance(one, Time):
        return None
    if not isinstance(other, Time):
        is_scaled = symbol in ("*", "/", "%") and is_number(other)
        return one._replace(ticks=arithmetic.binary(symbol, one.ticks, other)) if is_scaled else None
    first, second = one.period, other.period
    top, bottom = first.numerator * second.denominator, second.numerator * first.denominator
    period = fractions.Fraction(math.gcd(top, bottom), first.denominator * second.denominator)
    of = arithmetic.common(one.ticks, other.ticks)
    result = arithmetic.binary(symbol, make(of, rescale(one, period)), make(of, rescale(other, period)))
    if isinstance(result, bool) or symbol == "/":
        return result
    return Time(result, period, "" if one.clock and other.clock else one.clock or other.clock)
