"""A number that changes when anything inside a value does, as far as a fixed amount of reading reaches."""

from __future__ import annotations

import itertools
import marshal
import operator
import types
from typing import Any, Iterable

from . import containers, reflect, standard, tables

MOST_OBJECTS = 150
MOST_ITEMS = 5000
MOST_BYTES = 1 << 20
NUMBERS = frozenset(map(id, (type(None), bool, int, float, complex)))
TEXTS = frozenset(map(id, (str, bytes)))
FLAT = NUMBERS | TEXTS
DEFINITIONS = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)
# Other objects of the standard library keep caches, which change when they are only read.
OPEN = ("types.SimpleNamespace", "argparse.Namespace", "queue.Queue")
flatten = itertools.chain.from_iterable


def digest_of(value: Any) -> str:
    if id(type(value)) in NUMBERS:
        return ""
    try:
        return str(Digest(value).number)
    except Exception:
        # Another thread may be changing it.
        return ""


class Digest:
    """It reads level by level, so that compiled code takes many numbers and texts at once."""

    def __init__(self, value: Any) -> None:
        self.number, self.items, self.bytes = 0, MOST_ITEMS, MOST_BYTES
        # It holds them, lest an id be used again.
        self.seen: dict[int, Any] = {}
        # The classes whose instances are known to keep all in their dictionary.
        self.plain: set[int] = set()
        level = [value]
        while level:
            objects, level = self.take(level), []
            for each in objects:
                level += itertools.islice(self.parts_of(each), max(self.items - len(level), 0))

    def add(self, *facts: object) -> None:
        self.number = hash((self.number, facts))

    def take(self, items: list[Any]) -> list[Any]:
        """Returns the objects among them that are to be opened."""
        self.items -= len(items)
        kinds = tuple(map(id, map(type, items)))
        if NUMBERS.issuperset(kinds):
            self.add(marshal.dumps(items, 2))
            return []
        numbers = list(itertools.compress(items, map(NUMBERS.__contains__, kinds)))
        self.add(marshal.dumps(numbers, 2), tuple(itertools.compress(items, map(TEXTS.__contains__, kinds))), kinds)
        objects = []
        for item in itertools.compress(items, map(operator.not_, map(FLAT.__contains__, kinds))):
            if len(self.seen) >= MOST_OBJECTS:
                break
            if id(item) not in self.seen:
                self.seen[id(item)] = item
                objects.append(item)
        return objects

    def parts_of(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if id(kind) in self.plain:
            return flatten(dict.items(reflect.dict_of(value)))
        if kind is list or kind is tuple or kind is dict:
            self.add(len(value))
            return flatten(value.items()) if kind is dict else value
        if kind is bytearray:
            self.add_bytes(len(value), bytes(value[: self.bytes]))
        elif reflect.is_a(value, DEFINITIONS):
            self.add(id(value))
        elif containers.is_numpy(value) and reflect.owner_of(kind, "flat"):
            step = value.nbytes // max(self.bytes, 1024) + 1
            self.add_bytes(value.shape, (value.flat[::step] if step > 1 else value).tobytes())
        else:
            storage = tables.storage_of(value)
            return self.parts_of_object(value) if storage is None else tables.arrays_of(storage)
        return ()

    def parts_of_object(self, value: Any) -> Iterable[Any]:
        contents, name = containers.contents_of(value), reflect.standard_name(type(value))
        fields = reflect.fields_of(value) if not name or name in OPEN else {}
        if contents:
            self.add(contents.size)
            return itertools.chain(
                flatten(fields.items()), flatten(contents.items) if contents.is_mapping else contents.items
            )
        if name in standard.SCALARS or name == "datetime.datetime":
            self.add(standard.text_of(value, lambda _: ""))
        elif name and name not in OPEN:
            self.add(id(value))
        elif fields and len(fields) == len(reflect.dict_of(value)):
            self.plain.add(id(type(value)))
        return flatten(fields.items())

    def add_bytes(self, size: object, data: bytes) -> None:
        self.bytes = max(self.bytes - len(data), 0)
        self.add(size, data)
