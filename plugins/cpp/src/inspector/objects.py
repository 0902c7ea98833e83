"""A typed piece of the program's memory, or a value that an expression has computed."""

from __future__ import annotations

import collections
import copy
import struct
from typing import Any, Iterator

from .layout import Member, Type
from .native import engine

if engine.NAME == "gdb":
    from . import gdb_symbols as symbols
else:
    from . import lldb_symbols as symbols

builtin = symbols.builtin
FLOATS = {4: "f", 8: "d"}


class Unsupported(ValueError):
    """The engine's own evaluator may do better."""


class Object:
    def __init__(self, of: Type, address: int | None = None, data: bytes | None = None) -> None:
        self.type, self.address, self.data = of, address, data
        self.is_lvalue = address is not None
        # Of a bit field: its first bit, and how many it has.
        self.bits: tuple[int, int] | None = None
        # The engine's value, where that lies in registers.
        self.native: Any = None

    @staticmethod
    def of(value: Any, is_concrete: bool = False) -> Object:
        """The engines give what a reference refers to as its concrete class, and the language does not."""
        if value.kind == "made":
            raise Unsupported("the value cannot be read")
        found = Object(symbols.Type(value.type.raw), value.address)
        found.native = value
        if is_concrete or found.type.kind != "struct":
            return found
        declared = symbols.Type(value.declared)
        return (declared.kind == "reference" and found.as_base(declared.target)) or found

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        size = int(self.type.size if size is None else size)
        if self.address is None:
            self.data = symbols.data_of(self.native) if self.data is None else self.data
            return self.data[offset : offset + size]
        try:
            return engine.read(self.address + offset, size) if size else b""
        except Exception as error:
            raise ValueError("its memory cannot be read, at %#x" % self.address) from error

    def word(self, index: int = 0) -> int:
        return int.from_bytes(self.read(index * engine.word_size(), engine.word_size()), "little")

    def number(self) -> Any:
        if self.type.kind == "float":
            return struct.unpack(FLOATS[self.type.size], self.read())[0]
        if not self.bits:
            return int.from_bytes(self.read(), "little", signed=self.type.is_signed)
        first, count = self.bits
        whole = int.from_bytes(self.read(0, (first + count + 7) // 8), "little") >> first & (1 << count) - 1
        return whole - (1 << count) if self.type.is_signed and whole >> count - 1 else whole

    def part(self, of: Type, offset: int, size: int | None = None) -> Object:
        if self.address is None:
            return Object(of, data=self.read(offset, size or of.size))
        found = Object(of, self.address + offset)
        found.is_lvalue = self.is_lvalue
        return found

    def member(self, member: Member) -> Object:
        if member.offset is None:
            return Object(member.type, self.type.virtual_base(self.address, member))
        if self.address is None and self.native and member.name and not member.is_base:
            return Object.of(self.native.field(member.name))
        found = self.part(member.type, member.offset // 8, member.bits and 9)
        found.bits = (member.offset % 8, member.bits) if member.bits else None
        return found.referent()

    def referent(self) -> Object:
        return Object(self.type.target, self.word()) if self.type.kind == "reference" else self

    def field(self, name: str) -> Object | None:
        """As the language finds it: also in unnamed members, and then in base classes."""
        for member in sorted(self.type.members, key=lambda each: each.is_base):
            if member.is_base or not member.name:
                found = self.member(member).field(name)
                if found:
                    return found
            elif member.name == name:
                return self.member(member)
        return None

    def find(self, *names: str) -> Object:
        """The least deeply nested member of one of these names, since a library's nesting changes between releases."""
        waiting: collections.deque[Object] = collections.deque([self])
        while waiting:
            each = waiting.popleft()
            for member in each.type.members:
                if member.name in names:
                    return each.member(member)
            waiting.extend(each.member(member) for member in each.type.members if member.type.kind == "struct")
        raise LookupError("the debug information lacks %s of %s" % (names[0], self.type.name))

    def ancestry(self) -> Iterator[Object]:
        yield self
        for base in self.type.bases:
            yield from self.member(base).ancestry()

    def as_base(self, base: Type) -> Object | None:
        return next((each for each in self.ancestry() if each.type.is_same(base)), None)

    def concrete(self) -> Object:
        if self.type.kind != "struct" or not self.address or not self.type.is_polymorphic:
            return self
        target = self.pointer().shown().target()
        return Object.of(target) if target and target.kind == "struct" else self

    def as_temporary(self) -> Object:
        found = copy.copy(self)
        found.is_lvalue = False
        return found

    def pointer(self) -> Object:
        if self.address is None or self.bits:
            raise ValueError("it is not in memory, so it has no address")
        return make(self.type.pointer(), self.address)

    def shown(self) -> Any:
        """As a value of the engine's."""
        if self.native:
            return self.native
        if self.bits:
            return make(self.type, self.number()).shown()
        return self.type.native().holding(self.data) if self.address is None else self.type.native().at(self.address)


def make(of: Type | str, number: Any) -> Object:
    """Converted as by a cast."""
    of = builtin(of) if isinstance(of, str) else of
    if of.kind == "float":
        try:
            return Object(of, data=struct.pack(FLOATS[of.size], number))
        except OverflowError:
            return make(of, number * float("inf"))
    whole = int(bool(number) if of.kind == "bool" else number)
    return Object(of, data=(whole % (1 << 8 * of.size)).to_bytes(of.size, "little"))


def size_type(is_signed: bool = False) -> Type:
    name = "long" if builtin("long").size == engine.word_size() else "long long"
    return builtin(name if is_signed else "unsigned " + name)
