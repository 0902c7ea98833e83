# pyright: reportMissingImports=false
"""Turns an operand into the bytes of one of the program's types."""

from __future__ import annotations

import contextlib
import re
import struct
from typing import Any, Iterator

from . import dialect, engine
from .rust_operands import Char, Float, Int, Iter, Record, Ref, Seq, Str, bounds_of, derefs, is_engines, type_of, view
from .rust_program import drops_of, is_same, last_name, primitive, symbols, without_generics

OWNING_TEXT = re.compile(r"(?:alloc|std)::.*::(?:String|PathBuf|OsString)$")
# Where the spare values of a `char`, of nanoseconds and of a capacity begin. An enum may keep its tag there.
NICHES = 0x110000, 1_000_000_000, 1 << 63


class Mismatch(ValueError):
    pass


class Encoder:
    """With no memory to use, it only finds whether an operand fits."""

    def __init__(self, memory: Any = None) -> None:
        self._memory = memory
        # How many dereferences it took. The fewest decide among functions.
        self.distance = 0

    def encode(self, value: Any, type: Any) -> bytes:
        kind = symbols.kind_of(type)
        stages = [each for each in derefs(value) if is_engines(each) and each.kind != "made"]
        for distance, each in enumerate(stages):
            data = self._as_it_is(each, type, kind)
            if data is not None:
                self.distance += distance
                return data
        self.distance += len(stages)
        operand = view(value)
        if kind == "pointer":
            return _word(self._store(self.encode(operand, type.pointee())))
        data = self._number(operand, type) if kind in ("scalar", "enum") else self._compound(operand, type, kind)
        if data is None:
            wanted, found = dialect.type_name(symbols.name_of(type)), dialect.type_name(type_of(operand))
            raise Mismatch(f"expected {wanted}, found {found}")
        return data

    def _as_it_is(self, value: Any, type: Any, kind: str) -> bytes | None:
        if value.address is None:
            return None
        if kind == "pointer" and is_same(value.type, type.pointee()):
            return _word(value.address)
        if is_same(value.type, type):
            is_temporary = self._memory and self._memory.holds(value.address)
            if self._memory and kind == "struct" and not is_temporary and owns_something(type):
                name = dialect.type_name(value.type_name)
                raise ValueError(f"it would move a {name} that the program still owns. Use a `.clone()` of it")
            return engine.read(value.address, type.size) if type.size else b""
        if kind == value.kind == "struct" and _trait_of(type) and _trait_of(type) == _trait_of(value.type):
            return engine.read(value.address, type.size) if symbols.name_of(type)[0] == "&" else None
        return None

    def _number(self, operand: Any, type: Any) -> bytes | None:
        name = primitive(symbols.name_of(type))
        if isinstance(operand, Record):
            if not type.size:
                return None if operand.fields else b""
            is_own = symbols.kind_of(type) == "enum" and _is_named(operand, type)
            number = type.at(0).enumerators().get(operand.label) if is_own else None
        elif not name or isinstance(operand, bool) != (name == "bool") or isinstance(operand, Char) != (name == "char"):
            return None
        elif isinstance(operand, (Int, Float)):
            if operand.type and not set(operand.type.split()) & set(name.split()):
                return None
            if name[0] == "f":
                return struct.pack("f" if type.size == 4 else "d", Float(operand, name))
            low, high = bounds_of(name)
            number = operand if isinstance(operand, Int) and low <= operand <= high else None
            self.distance += not operand.type and name != "i32"
        else:
            number = ord(operand) if isinstance(operand, Char) else operand if isinstance(operand, bool) else None
        return None if number is None else (number % (1 << 8 * type.size)).to_bytes(type.size, "little")

    def _compound(self, operand: Any, type: Any, kind: str) -> bytes | None:
        name = symbols.name_of(type)
        if kind == "array":
            item = symbols.element(type)
            return (
                self._items(operand, item)
                if isinstance(operand, Seq) and operand.count * item.size == type.size
                else None
            )
        members = {each[0]: each[2] for each in symbols.members(type)}
        if members.keys() == {"data_ptr", "length"} and name[0] in "&*":
            return self._slice(operand, type, members["data_ptr"].pointee())
        if isinstance(operand, Iter) and operand.source is not None and last_name(name) in ("Iter", "Chars"):
            return self._iterator(operand.source, type)
        if isinstance(operand, Str) and OWNING_TEXT.match(name) and operand.place is None:
            return self._vector(type, bytes(operand), len(operand), 1) if operand.type != "&str" else None
        if isinstance(operand, Seq) and name.startswith("alloc::vec::Vec<") and operand.place is None:
            item = type.argument(0)
            return self._vector(type, self._items(operand, item), operand.count, item.alignment)
        if not isinstance(operand, Record) or operand.place is not None or not _is_named(operand, type):
            return None
        tag, variants = symbols.variants(type)
        if not variants:
            return self._fields(operand, type)
        data = self._fields(operand, variants[operand.label]) if operand.label in variants else None
        if data is None or not tag or not self._memory:
            return data and data.ljust(type.size, b"\0")
        return self._tagged(data.ljust(type.size, b"\0"), type, tag, operand.label, len(variants))

    def _items(self, operand: Seq, item: Any) -> bytes:
        return b"".join(self.encode(each, item) for each in operand)

    def _slice(self, operand: Any, type: Any, item: Any) -> bytes | None:
        is_text = "[" not in symbols.name_of(type)
        if is_text and isinstance(operand, Str):
            address, length = operand.address or self._store(bytes(operand)), len(operand)
        elif not is_text and isinstance(operand, Seq):
            first = operand.item(0) if operand.count else None
            if first is not None and operand.address and is_engines(first) and not is_same(first.type, item):
                return None
            if first is not None and not is_engines(first):
                Encoder().encode(first, item)
            address, length = operand.address or self._store(self._items(operand, item)), operand.count
        else:
            return None
        return _filled(type, {"data_ptr": _word(address), "length": _word(length)})

    def _iterator(self, source: Any, type: Any) -> bytes | None:
        is_text = isinstance(source, Str)
        if not symbols.name_of(type).startswith("core::str::" if is_text else "core::slice::"):
            return None
        data = bytes(source) if is_text else self._items(source, type.argument(0)) if not source.address else None
        start = source.address or self._store(data or b"")
        size = source.count * type.argument(0).size if data is None else len(data)
        return _filled(type, {"ptr": _word(start), "end_or_len": _word(start + size)})

    def _vector(self, type: Any, data: bytes, length: int, alignment: int) -> bytes:
        address = self._memory.allocate(data, alignment) if self._memory and data else alignment
        return _filled(type, {"ptr": _word(address), "cap": _word(length), "len": _word(length)})

    def _fields(self, operand: Record, type: Any) -> bytes | None:
        members = {re.sub(r"^__(?=\d)", "", each[0]): each for each in symbols.members(type)}
        fields = {"exhausted": False, **operand.fields} if operand.label == "RangeInclusive" else operand.fields
        if members.keys() != fields.keys():
            return None
        if operand.type == "Duration":
            return _filled(type, {"secs": _word(operand["secs"]), "nanos": _word(operand["nanos"])[:4]})
        return _filled(type, {name: self.encode(fields[key], each) for key, (name, _, each) in members.items()})

    def _tagged(self, data: bytes, type: Any, tag: tuple[int, int], label: str, count: int) -> bytes | None:
        """gdb does not give a variant's tag, so each likely one is tried."""
        (at, size), address = tag, self._store(data)
        likely = [start + each for start in (0, *NICHES) for each in range(count + 8)]
        for number in (None, *(each for each in (*likely, *range(256)) if each < 1 << 8 * size)):
            tried = data if number is None else data[:at] + number.to_bytes(size, "little") + data[at + size :]
            engine.write(address, tried)
            with contextlib.suppress(Exception):
                if last_name(type.at(address).variant().real_name).split(":")[0] == label:
                    return tried
        return None

    def _store(self, data: bytes) -> int:
        return self._memory.store(data) if self._memory else 0


def _word(number: int) -> bytes:
    return number.to_bytes(engine.word_size(), "little")


def _is_named(operand: Record, type: Any) -> bool:
    name = symbols.name_of(type)
    return (
        name.startswith("(") if not operand.label else operand.is_assumed or last_name(name) == last_name(operand.type)
    )


def _filled(type: Any, parts: dict[str, bytes]) -> bytes:
    data = bytearray(type.size)
    for name, offset in _places(type, parts, 0):
        data[offset : offset + len(parts[name])] = parts[name]
    return bytes(data)


def _places(type: Any, names: Any, start: int) -> Iterator[tuple[str, int]]:
    """At any depth."""
    for name, offset, each in symbols.members(type):
        if name in names:
            yield name, start + offset
        elif symbols.kind_of(each) == "struct":
            yield from _places(each, names, start + offset)


def _trait_of(type: Any) -> str | None:
    members = {name: each for name, _, each in symbols.members(type)}
    return symbols.name_of(members["pointer"]) if members.keys() == {"pointer", "vtable"} else None


def owns_something(type: Any) -> bool:
    """A `Box` looks like a reference here, but the code that drops it shows."""
    name = symbols.name_of(type)
    if name[0] in "&*":
        return False
    if (
        name[0] == "("
        or "_env#" in last_name(name)
        or without_generics(name) in ("core::option::Option", "core::result::Result")
    ):
        inner = [
            each for owner in symbols.variants(type)[1].values() or [type] for _, _, each in symbols.members(owner)
        ]
        return "Box<" in name or any(symbols.kind_of(each) == "struct" and owns_something(each) for each in inner)
    return name.startswith("alloc::") or bool(drops_of(type))


def is_reference(value: Any) -> bool:
    return isinstance(value, Ref) or (is_engines(value) and value.kind == "pointer")
