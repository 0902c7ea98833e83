"""The standard library's functions that only read. Each is given the evaluation, its template arguments and its own."""

from __future__ import annotations

import itertools
import math
import re
import string
import sys
from typing import Any, Callable, Iterator

from . import arithmetic, containers, displays, library, literals, spelling, texts
from .arithmetic import whole
from .containers import Cursor, Time, Variant, view
from .objects import Object, Unsupported, builtin, make, size_type

DURATIONS: dict[str, Any] = dict(
    zip("nanoseconds microseconds milliseconds seconds minutes hours".split(), literals.PERIODS.values())
)
MATH = "sqrt pow exp log log2 log10 sin cos tan atan atan2 floor ceil trunc fabs fmod hypot".split()
# The C library says only that the answer is not zero.
CLASSES = {
    "isdigit": string.digits,
    "isxdigit": string.hexdigits,
    "isalpha": string.ascii_letters,
    "isalnum": string.ascii_letters + string.digits,
    "isupper": string.ascii_uppercase,
    "islower": string.ascii_lowercase,
    "isspace": string.whitespace,
    "ispunct": string.punctuation,
    "isprint": string.printable[:-5],
}


def is_standard(name: str) -> bool:
    return _key(name) in FUNCTIONS


def call(run: Any, name: str, given: list[Any], arguments: list[Any]) -> Any:
    try:
        return FUNCTIONS[_key(name)](run, given, *arguments)
    except (TypeError, AttributeError, IndexError) as error:
        raise Unsupported("%s cannot be computed for these arguments" % name) from error


def _key(name: str) -> str:
    return re.sub(r"^(::)?(std::)?(chrono::)?", "", name)


def _cursor(value: Any) -> Cursor:
    if not arithmetic.is_scalar(value):
        return view(value)
    pointer = arithmetic.decay(value)
    return Cursor(containers.side_by_side(pointer.type.target), pointer.number())


def _range(run: Any, first: Any, last: Any) -> Iterator[Cursor]:
    for each in _cursor(first).until(_cursor(last).at):
        run.check_time()
        yield each


def _like(model: Any, cursor: Cursor) -> Any:
    return make(arithmetic.decay(model).type, cursor.at) if arithmetic.is_scalar(model) else cursor


def _search(name: str) -> Callable[..., Any]:
    def search(run: Any, _: Any, first: Any, last: Any, wanted: Any) -> Any:
        def matches(cursor: Cursor) -> bool:
            if name in ("find", "count"):
                return run.holds("==", cursor.item(), wanted)
            return run.truth(run.invoke(wanted, [cursor.item()])) != (name in ("all_of", "find_if_not"))

        found = filter(matches, _range(run, first, last))
        if name.startswith("count"):
            return make(size_type(True), sum(1 for _ in found))
        one = next(found, None)
        return _like(first, one or _cursor(last)) if name.startswith("find") else bool(one) == (name == "any_of")

    return search


def _is_less(run: Any, less: Any, one: Any, other: Any) -> bool:
    return run.truth(run.invoke(less, [one, other])) if less else run.holds("<", one, other)


def _best(run: Any, items: Any, less: Any, is_max: bool, value_of: Callable[[Any], Any]) -> Any:
    best = None
    for each in items:
        if best is None or _is_less(run, less, *map(value_of, (best, each) if is_max else (each, best))):
            best = each
    return best


def _extreme(is_max: bool) -> Callable[..., Any]:
    def of_values(run: Any, given: list[Any], *arguments: Any) -> Any:
        values, rest = (
            (arguments[0], arguments[1:]) if isinstance(arguments[0], list) else (arguments[:2], arguments[2:])
        )
        values = [run.cast(given[0], each) for each in values] if given else values
        return _best(run, values, rest and rest[0], is_max, lambda each: each)

    return of_values


def _extreme_item(is_max: bool) -> Callable[..., Any]:
    def of_range(run: Any, _: Any, first: Any, last: Any, less: Any = None) -> Any:
        return _like(first, _best(run, _range(run, first, last), less, is_max, Cursor.item) or _cursor(last))

    return of_range


def _accumulate(run: Any, _: Any, first: Any, last: Any, total: Any, add: Any = None) -> Any:
    for each in _range(run, first, last):
        result = run.invoke(add, [total, each.item()]) if add else run.binary("+", total, each.item())
        total = run.cast(total.type, result) if arithmetic.is_scalar(total) else result
    return total


def _is_sorted(run: Any, _: Any, first: Any, last: Any, less: Any = None) -> bool:
    earlier, later = itertools.tee(map(Cursor.item, _range(run, first, last)))
    return not any(_is_less(run, less, *pair) for pair in zip(itertools.islice(later, 1, None), earlier))


def _distance(run: Any, _: Any, first: Any, last: Any) -> Object:
    start, end = _cursor(first), _cursor(last)
    count = (end.at - start.at) // start.walk.stride if start.walk.stride else sum(1 for _ in _range(run, first, last))
    return make(size_type(True), count)


def _method(name: str) -> Callable[..., Any]:
    def call_method(run: Any, _: Any, value: Any) -> Any:
        if not arithmetic.is_scalar(value):
            return run.method(value, name, [], [])
        count = make(size_type(), value.type.count)
        return count if name == "size" else run.binary("+", value, count) if name == "end" else arithmetic.decay(value)

    return call_method


def _is_chosen(variant: Variant, wanted: Any) -> bool:
    if isinstance(wanted, str) and wanted.isdigit():
        return variant.chosen == int(wanted)
    held = variant.value and variant.value.type
    return bool(held) and spelling.canonical(held.name) == spelling.canonical(getattr(wanted, "name", wanted))


def _get(_: Any, given: list[Any], value: Any) -> Any:
    seen = view(value)
    if not isinstance(seen, Variant):
        return (
            seen[int(given[0])] if isinstance(seen, list) else library.call(None, value, "at", [make("int", given[0])])
        )
    if not _is_chosen(seen, given[0]):
        raise ValueError("the variant holds its alternative %d" % seen.chosen)
    return seen.value


def _limit(name: str) -> Callable[..., Any]:
    def limit(_: Any, given: list[Any]) -> Object:
        of = given[0]
        if of.kind == "float":
            most, least = (sys.float_info.max, sys.float_info.min) if of.size == 8 else (2.0**128 - 2.0**104, 2.0**-126)
            return make(of, {"max": most, "min": least, "lowest": -most}[name])
        most = (1 << 8 * of.size - of.is_signed) - 1
        return make(of, most if name == "max" else ~most)

    return limit


def _duration(name: str) -> Callable[..., Any]:
    def construct(_: Any, __: Any, value: Any) -> Time:
        time = view(value)
        return Time(
            make("long long", library.rescale(time, DURATIONS[name]) if time else whole(value)), DURATIONS[name]
        )

    return construct


def _duration_cast(run: Any, given: list[Any], value: Any) -> Any:
    [of] = given
    if isinstance(of, str):
        return call(run, of, [], [value])
    period = containers.period_of(of)
    return Time(make(of.members[0].type, library.rescale(view(value), period)), period)


def _math(name: str) -> Callable[..., Any]:
    def compute(run: Any, _: Any, *arguments: Object) -> Object:
        is_single = not run.scope.is_c and all(each.type.kind == "float" and each.type.size == 4 for each in arguments)
        try:
            return make("float" if is_single else "double", getattr(math, name)(*(each.number() for each in arguments)))
        except (OverflowError, ValueError) as error:
            raise Unsupported("%s has no finite result here" % name) from error

    return compute


def _to_string(value: Object) -> Any:
    data = ("%f" if value.type.kind == "float" else "%d") % value.number()
    return containers.String(builtin("char"), None, len(data), data.encode())


def _parser(of: str) -> Callable[[Any], Object]:
    def parse(text: Any) -> Object:
        digits = re.match(r"\s*[-+]?\d+", texts.units_of(text), re.A)
        if not digits or make(of, int(digits[0])).number() != int(digits[0]):
            raise ValueError("it would throw, since the text is no %s" % of)
        return make(of, int(digits[0]))

    return parse


def _any_cast(_: Any, given: list[Any], value: Object) -> Object:
    held = displays.held_by_any(value)
    if not isinstance(held, Object) or not _is_chosen(Variant(0, held), given[0]):
        raise ValueError("it would throw, since the any holds no value of that type")
    return held


def _case(change: Callable[[str], str]) -> Callable[[Object], Object]:
    return lambda code: make("int", ord(change(chr(whole(code)))) if 0 <= whole(code) < 128 else whole(code))


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _run, _given, *arguments: function(*arguments)


PLAIN: dict[str, Callable[..., Any]] = {
    **texts.FUNCTIONS,
    **{
        name: lambda code, own=own: whole(code) in own.encode() if 0 <= whole(code) < 256 else False
        for name, own in CLASSES.items()
    },
    "toupper": _case(str.upper),
    "tolower": _case(str.lower),
    "isnan": lambda value: math.isnan(value.number()),
    "isinf": lambda value: math.isinf(value.number()),
    "isfinite": lambda value: math.isfinite(value.number()),
    **dict.fromkeys(("abs", "labs", "llabs"), lambda value: make(arithmetic.promoted(value), abs(value.number()))),
    **dict.fromkeys(("forward", "as_const"), lambda value: value),
    "move": lambda value: value.as_temporary(),
    **dict.fromkeys(("make_pair", "make_tuple", "tie"), lambda *items: list(items)),
    **{name: _parser(of) for name, of in {"stoi": "int", "stol": "long", "stoll": "long long"}.items()},
    "addressof": Object.pointer,
    "to_string": _to_string,
    "next": lambda at, count=None: _like(at, _cursor(at).moved(whole(count) if count else 1)),
    "prev": lambda at, count=None: _like(at, _cursor(at).moved(-whole(count) if count else -1)),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _plain(function) for name, function in PLAIN.items()},
    **{name: _search(name) for name in "find find_if find_if_not count count_if any_of all_of none_of".split()},
    **{name: _method(name) for name in ("size", "begin", "end", "data")},
    **{name: _math(name) for name in MATH},
    **{name: _duration(name) for name in DURATIONS},
    **{"numeric_limits::" + name: _limit(name) for name in ("min", "max", "lowest")},
    "min": _extreme(False),
    "max": _extreme(True),
    "min_element": _extreme_item(False),
    "max_element": _extreme_item(True),
    "accumulate": _accumulate,
    "is_sorted": _is_sorted,
    "distance": _distance,
    "get": _get,
    "any_cast": _any_cast,
    "holds_alternative": lambda _, given, value: _is_chosen(view(value), given[0]),
    "duration_cast": _duration_cast,
}
