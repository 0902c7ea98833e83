"""The items of collections, read through the built-in class that stores them, never through a subclass."""

from __future__ import annotations

import collections
import gc
import os
import types
from typing import Any, Iterable, NamedTuple

from . import reflect
from .reflect import field, is_a, standard_name
from .standard import ATOMS

VIEWS = {type({}.keys()): 0, type({}.values()): 1, type({}.items()): None}
SEQUENCES = {list: "[]", tuple: "()", collections.deque: "[]", set: "{}", frozenset: "{}"}
# Compiled classes whose items are plain data or stored objects.
FLAT = ("array.array", "sqlite3.Row")
WRAPPERS = ("collections.UserDict", "collections.UserList")


class Contents(NamedTuple):
    size: int
    # Keys with values, for a mapping.
    items: Iterable[Any]
    brackets: str
    is_mapping: bool = False
    # Whether `value[key]` gives an item.
    is_indexed: bool = True


def contents_of(value: Any) -> Contents | None:
    if is_a(value, dict):
        return Contents(dict.__len__(value), pairs_of(value), "{}", is_mapping=True)
    for base, brackets in SEQUENCES.items():
        if is_a(value, base):
            return Contents(base.__len__(value), base.__iter__(value), brackets, is_indexed=brackets != "{}")
    for base, part in VIEWS.items():
        if is_a(value, base):
            pairs = pairs_of(next(item for item in gc.get_referents(value) if is_a(item, dict)))
            items = pairs if part is None else (pair[part] for pair in pairs)
            return Contents(base.__len__(value), items, "[]", is_indexed=False)
    if type(value) is types.MappingProxyType:
        return contents_of(gc.get_referents(value)[0])
    return contents_of_wrapper(value)


def contents_of_wrapper(value: Any) -> Contents | None:
    names = [standard_name(base) for base in reflect.bases_of(type(value))]
    if names[0] in FLAT or (is_array(value) and value.ndim > 0):
        return Contents(len(value), iter(value), "[]")
    if any(name in WRAPPERS for name in names) and is_a(field(value, "data"), (dict, list)):
        return contents_of(field(value, "data"))
    if value is os.environ and names[0]:
        return Contents(len(value), value.items(), "{}", is_mapping=True)
    if names[0] == "collections.ChainMap" and type(field(value, "maps")) is list:
        maps = field(value, "maps")
        if all(type(each) is dict and has_plain_keys(each) for each in maps):
            return contents_of(dict(value))
    return None


def pairs_of(mapping: Any) -> Iterable[tuple[Any, Any]]:
    if not is_a(mapping, collections.OrderedDict):
        return dict.items(mapping)
    if has_plain_keys(mapping):
        return ((key, dict.__getitem__(mapping, key)) for key in collections.OrderedDict.__iter__(mapping))
    # Its own iterator hashes each key. The collector meets the keys in their order, and does not.
    pairs = {id(key): (key, item) for key, item in dict.items(mapping)}
    return (pairs.pop(id(key)) for key in gc.get_referents(mapping) if id(key) in pairs)


def has_plain_keys(mapping: dict[Any, Any]) -> bool:
    return ATOMS.issuperset(map(id, map(type, dict.keys(mapping))))


def is_numpy(value: object) -> bool:
    """NumPy's arrays and numbers have no fields to show, and are read by compiled code alone."""
    kind = type(value)
    return not reflect.flags_of(kind) & reflect.HEAP_TYPE and reflect.module_of(kind) == "numpy"


def is_array(value: object) -> bool:
    return is_numpy(value) and reflect.name_of(type(value)) == "ndarray"
