# pyright: reportMissingImports=false
"""The methods of slices, maps, sets, ranges, iterators, `Option` and `Result`."""

from __future__ import annotations

import functools
import itertools
from typing import Any, Callable, Iterator

from .rust_calls import calls
from .rust_formats import Style
from .rust_operands import (
    Char,
    Int,
    Iter,
    Map,
    Panic,
    Pointer,
    Record,
    Seq,
    Str,
    is_users_type,
    listed,
    option,
    tuple_of,
    type_of,
    usize,
    variant,
    view,
)
from .rust_operators import binary, compare, cut, entry_of, equal, is_range, name_of, truth
from .rust_program import last_name
from .rust_texts import get


def iterate(value: Any) -> Iterator[Any]:
    """Over a copy, where it is one of the program's own iterators."""
    whole = view(value)
    if is_range(whole) and "start" in whole.fields:
        items = _counting(whole)
    elif is_wrapper(whole):
        items = whole.fields.values() if _is_full(whole) else ()
    elif (rest := remainder_of(whole)) is not None:
        items = map(Char, rest.text) if isinstance(rest, Str) else rest
    elif isinstance(whole, (Seq, Map, Iter)):
        items = whole
    elif step := calls.stepper(whole):
        items = calls.items_of(whole, step)
    else:
        raise ValueError(f"only the program can iterate over {name_of(whole)}")
    for each in items:
        calls.check_time()
        yield each


def remainder_of(value: Any) -> Any:
    """The slice or the text that one of the program's iterators has yet to go over."""
    is_known = isinstance(value, Record) and value.label in ("Iter", "IterMut", "Chars") and not is_users_type(value)
    return view(value.fields.get("0")) if is_known else None


def _counting(bounds: Record) -> Iterator[Any]:
    start, end = view(bounds["start"]), view(bounds.fields.get("end"))
    if view(bounds.fields.get("exhausted")):
        return iter(())
    if isinstance(start, Char):
        return (Char(chr(each)) for each in range(ord(start), ord(end) + ("Inclusive" in bounds.label)))
    numbers = itertools.count(start) if end is None else range(start, end + ("Inclusive" in bounds.label))
    return (Int(each, start.type or (end.type if end is not None else None)) for each in numbers)


def _first(items: Any) -> Record:
    return option(next(iter(items), None))


def _extreme(items: Any, is_max: bool, key: Any = view, order: Any = compare) -> Record:
    """Of equal ones, `max` gives the last and `min` the first."""

    def better(best: Any, each: Any) -> Any:
        return each if (order(key(best), key(each)) == 1) != is_max else best

    first = next(items, None)
    return option(None if first is None else functools.reduce(better, items, first))


def _sign(function: Any) -> Callable[[Any, Any], int]:
    return lambda a, b: {"Less": -1, "Equal": 0, "Greater": 1}[view(function(a, b)).label]


def _total(sign: str, items: Any, empty: int) -> Any:
    first = next(items, None)
    return Int(empty) if first is None else functools.reduce(lambda a, b: binary(sign, a, b), items, view(first))


def _present(results: Any) -> Iterator[Any]:
    return (each[0] for each in map(view, results) if each.fields)


def _unique(items: list[Any], key: Any) -> list[Any]:
    """The last of equal ones, in order."""
    ordered = sorted(items, key=functools.cmp_to_key(lambda a, b: compare(key(a), key(b)) or 0))
    return [a for a, b in itertools.zip_longest(ordered, ordered[1:]) if b is None or not equal(key(a), key(b))]


def collect(items: Any, type: str = "Vec<_>") -> Any:
    held, name = list(items), last_name(type)
    if name == "String":
        return Str("".join(map(Style().write, held)), "String")
    if name in ("Option", "Result"):
        failed = next((each for each in held if not _is_full(view(each))), None)
        inner = type.partition("<")[2].split(">")[0].split("<")[0].split(",")[0] or "Vec"
        return failed or variant("Some" if name == "Option" else "Ok", collect(_present(held), inner))
    if name.endswith("Set"):
        return listed(_unique(held, view), type, "{}")
    if name.endswith("Map"):
        pairs = _unique([view(each) for each in held], lambda pair: pair[0])
        return Map(len(pairs), lambda at: (pairs[at][0], pairs[at][1]), type)
    return listed(held, type)


def _lazy(make: Callable[..., Any]) -> Callable[..., Iter]:
    return lambda *operands: Iter(make(*operands))


def _test(function: Any) -> Callable[[Any], bool]:
    return lambda each: truth(function(each))


# Each takes an iterator of Python's first.
ITER: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("into_iter", "copied", "cloned", "peekable", "fuse", "by_ref"), Iter),
    "map": _lazy(lambda items, f: map(f, items)),
    "filter": _lazy(lambda items, f: filter(_test(f), items)),
    "filter_map": _lazy(lambda items, f: _present(map(f, items))),
    "flat_map": _lazy(lambda items, f: (inner for each in items for inner in iterate(f(each)))),
    "flatten": _lazy(lambda items: (inner for each in items for inner in iterate(each))),
    "enumerate": _lazy(lambda items: (tuple_of(usize(at), each) for at, each in enumerate(items))),
    "zip": _lazy(lambda items, other: map(tuple_of, items, iterate(other))),
    "chain": _lazy(lambda items, other: itertools.chain(items, iterate(other))),
    "rev": _lazy(lambda items: reversed(list(items))),
    "skip": _lazy(lambda items, n: itertools.islice(items, n, None)),
    "take": _lazy(itertools.islice),
    "step_by": _lazy(lambda items, n: itertools.islice(items, 0, None, n)),
    "take_while": _lazy(lambda items, f: itertools.takewhile(_test(f), items)),
    "skip_while": _lazy(lambda items, f: itertools.dropwhile(_test(f), items)),
    **dict.fromkeys(("count", "len"), lambda items: usize(sum(1 for _ in items))),
    **dict.fromkeys(("last", "next_back"), lambda items: _first(list(items)[-1:])),
    **dict.fromkeys(("next", "peek"), _first),
    "nth": lambda items, n: _first(itertools.islice(items, n, None)),
    "sum": lambda items: _total("+", items, 0),
    "product": lambda items: _total("*", items, 1),
    "fold": lambda items, start, f: functools.reduce(f, items, start),
    "any": lambda items, f: any(map(_test(f), items)),
    "all": lambda items, f: all(map(_test(f), items)),
    "find": lambda items, f: _first(filter(_test(f), items)),
    "find_map": lambda items, f: _first(_present(map(f, items))),
    "position": lambda items, f: _first(usize(at) for at, each in enumerate(items) if truth(f(each))),
    "min": lambda items: _extreme(items, False),
    "max": lambda items: _extreme(items, True),
    "min_by_key": lambda items, f: _extreme(items, False, f),
    "max_by_key": lambda items, f: _extreme(items, True, f),
    "min_by": lambda items, f: _extreme(items, False, order=_sign(f)),
    "max_by": lambda items, f: _extreme(items, True, order=_sign(f)),
    "eq": lambda items, other: equal(listed(items), listed(iterate(other))),
    "collect": collect,
}


def _contains(whole: Any, wanted: Any) -> bool:
    return any(equal(each, wanted) for each in iterate(whole))


def _end(whole: Seq, is_last: bool) -> Record:
    return option(whole.item(whole.count - 1 if is_last else 0) if whole.count else None)


def _join(whole: Seq, separator: Any = b"") -> Any:
    parts = [view(each) for each in whole]
    if all(isinstance(each, Str) for each in parts):
        return Str(bytes(separator).join(parts), "String")
    between = [] if separator == b"" else list(separator) if isinstance(separator, Seq) else [separator]
    return listed(item for at, part in enumerate(parts) for item in (*between[: len(between) * bool(at)], *part))


def _pieces(whole: Seq, size: int, step: int, end: int) -> Iter:
    if not size:
        raise Panic("the size is zero")
    return Iter(cut(whole, at, min(at + size, whole.count)) for at in range(0, end, step))


SEQ: dict[str, Callable[..., Any]] = {
    "len": lambda v: usize(v.count),
    "is_empty": lambda v: not v.count,
    **dict.fromkeys(("iter", "iter_mut", "into_iter"), _lazy(iterate)),
    **dict.fromkeys(("as_slice", "as_mut_slice"), lambda v: cut(v, 0, v.count)),
    **dict.fromkeys(("to_vec", "to_owned"), listed),
    **dict.fromkeys(("first", "first_mut", "front", "peek"), lambda v: _end(v, False)),
    **dict.fromkeys(("last", "last_mut", "back"), lambda v: _end(v, True)),
    **dict.fromkeys(("get", "get_mut"), get),
    "get_unchecked": lambda v, at: _unwrap(get(v, at)),
    "contains": _contains,
    "starts_with": lambda v, part: part.count <= v.count and equal(cut(v, 0, part.count), part),
    "ends_with": lambda v, part: part.count <= v.count and equal(cut(v, v.count - part.count, v.count), part),
    "split_at": lambda v, at: tuple_of(cut(v, 0, at), cut(v, at, v.count)),
    "split_first": lambda v: option(tuple_of(v.item(0), cut(v, 1, v.count)) if v.count else None),
    "split_last": lambda v: option(tuple_of(v.item(v.count - 1), cut(v, 0, v.count - 1)) if v.count else None),
    "windows": lambda v, n: _pieces(v, n, 1, v.count - n + 1),
    "chunks": lambda v, n: _pieces(v, n, n, v.count),
    "is_sorted": lambda v: all(compare(a, b) in (-1, 0) for a, b in zip(v, itertools.islice(v, 1, None))),
    **dict.fromkeys(("join", "concat"), _join),
}

SET: dict[str, Callable[..., Any]] = {
    **{name: SEQ[name] for name in ("len", "is_empty", "iter", "into_iter", "contains", "first", "last")},
    "get": lambda v, wanted: _first(each for each in iterate(v) if equal(each, wanted)),
    "is_subset": lambda v, other: all(_contains(other, each) for each in v),
}

MAP: dict[str, Callable[..., Any]] = {
    **{name: SEQ[name] for name in ("len", "is_empty", "iter", "iter_mut", "into_iter")},
    **dict.fromkeys(("get", "get_mut"), get),
    "contains_key": lambda m, key: entry_of(m, key) is not None,
    "keys": _lazy(lambda m: (each[0] for each in iterate(m))),
    "values": _lazy(lambda m: (each[1] for each in iterate(m))),
    "first_key_value": _first,
    "last_key_value": lambda m: option(tuple_of(*m.pair(m.count - 1)) if m.count else None),
}


def within(bounds: Record, value: Any) -> bool:
    is_past_start = "start" not in bounds.fields or binary(">=", value, bounds["start"])
    sign = "<=" if "Inclusive" in bounds.label else "<"
    return is_past_start and ("end" not in bounds.fields or binary(sign, value, bounds["end"]))


RANGE: dict[str, Callable[..., Any]] = {
    "contains": within,
    "is_empty": lambda r: not within(r, r["start"]),
    "len": lambda r: usize(max(view(r["end"]) - view(r["start"]) + ("Inclusive" in r.label), 0)),
    "start": lambda r: r["start"],
    "end": lambda r: r["end"],
}


def is_wrapper(value: Any) -> bool:
    return isinstance(value, Record) and last_name(type_of(value)) in ("Option", "Result")


def _is_full(value: Record) -> bool:
    return value.label in ("Some", "Ok")


def _unwrap(value: Record, _message: Any = None) -> Any:
    if not _is_full(value):
        raise Panic(f"called `unwrap()` on {'`None`' if value.label == 'None' else 'an `Err`'}")
    return value[0]


def _default(value: Record) -> Any:
    inner = value.type.partition("<")[2]
    for start, default in ("alloc::string::String", Str("", "String")), ("&str", Str("")), ("bool", False):
        if inner.startswith(start):
            return default
    if inner.startswith(("alloc::vec::Vec<", "&[")):
        return listed([])
    if inner[:1] in ("u", "i", "l") and "::" not in inner.split(",")[0]:
        return Int(0)
    raise ValueError("the default of this type is not known. Use `unwrap_or`")


WRAPPER: dict[str, Callable[..., Any]] = {
    **{f"is_{label.lower()}": lambda o, label=label: o.label == label for label in ("Some", "None", "Ok", "Err")},
    **dict.fromkeys(("is_some_and", "is_ok_and"), lambda o, f: _is_full(o) and truth(f(o[0]))),
    **dict.fromkeys(
        ("as_ref", "as_mut", "as_deref", "copied", "cloned"), lambda o: variant(o.label, *o.fields.values())
    ),
    **dict.fromkeys(("unwrap", "expect"), _unwrap),
    **dict.fromkeys(("iter", "into_iter"), _lazy(iterate)),
    "is_none_or": lambda o, f: not _is_full(o) or truth(f(o[0])),
    "is_err_and": lambda o, f: not _is_full(o) and truth(f(o[0])),
    "unwrap_err": lambda o: _unwrap(variant("Err" if _is_full(o) else "Ok", o[0])),
    "unwrap_or": lambda o, other: o[0] if _is_full(o) else other,
    "unwrap_or_else": lambda o, f: o[0] if _is_full(o) else f(*o.fields.values()),
    "unwrap_or_default": lambda o: o[0] if _is_full(o) else _default(o),
    "map": lambda o, f: variant(o.label, f(o[0])) if _is_full(o) else o,
    "map_err": lambda o, f: o if _is_full(o) else variant("Err", f(o[0])),
    "map_or": lambda o, other, f: f(o[0]) if _is_full(o) else other,
    "map_or_else": lambda o, other, f: f(o[0]) if _is_full(o) else other(*o.fields.values()),
    "and": lambda o, other: other if _is_full(o) else o,
    "and_then": lambda o, f: f(o[0]) if _is_full(o) else o,
    "or": lambda o, other: o if _is_full(o) else other,
    "or_else": lambda o, f: o if _is_full(o) else f(*o.fields.values()),
    "filter": lambda o, f: o if _is_full(o) and truth(f(o[0])) else option(None),
    "flatten": lambda o: o[0] if _is_full(o) else o,
    "zip": lambda a, b: option(tuple_of(a[0], b[0]) if _is_full(a) and _is_full(b) else None),
    "ok": lambda o: option(o[0] if _is_full(o) else None),
    "err": lambda o: option(None if _is_full(o) else o[0]),
    "ok_or": lambda o, error: variant("Ok", o[0]) if _is_full(o) else variant("Err", error),
    "ok_or_else": lambda o, f: variant("Ok", o[0]) if _is_full(o) else variant("Err", f()),
}


def as_pointer(whole: Any) -> Pointer:
    if whole.address is None:
        raise ValueError("it is not in the program's memory, so it has no address")
    return Pointer(whole.address)


SEQ["as_ptr"] = as_pointer
