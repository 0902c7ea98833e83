"""A type of C or C++, as both engines describe it."""

from __future__ import annotations

import functools
from typing import Any, Iterator, NamedTuple

NUMBERS = ("bool", "int", "enum", "float")
SCALARS = (*NUMBERS, "pointer")


def spells_const(name: str) -> bool:
    return name.endswith("const") or (name.startswith("const ") and not name.endswith("*"))


class Member(NamedTuple):
    name: str
    type: Type
    # In bits. A virtual base has none.
    offset: int | None
    bits: int = 0
    is_base: bool = False


class Type:
    """Beside those of SCALARS, a `kind` is void, reference, array, struct, function or other."""

    raw: Any
    kind: str
    # Past typedefs, with and without `const`. An unnamed class has no `name`.
    full_name: Any
    name: Any
    size: Any
    alignment: Any
    is_signed: Any
    # What it points or refers to, holds as an array, or returns.
    target: Any
    count: Any
    members: Any
    enumerators: Any
    parameters: Any
    aliases: Any
    is_polymorphic: Any
    # Each engine has these as methods.
    pointer: Any
    array: Any
    argument: Any
    native: Any
    declares: Any
    static_member: Any
    virtual_base: Any

    @functools.cached_property
    def is_const(self) -> bool:
        return spells_const(self.full_name)

    @functools.cached_property
    def bases(self) -> list[Member]:
        return [each for each in self.members if each.is_base]

    def ancestry(self) -> Iterator[Type]:
        yield self
        for base in self.bases:
            yield from base.type.ancestry()

    def is_same(self, other: Type) -> bool:
        if self.kind != other.kind:
            return False
        if self.kind in ("pointer", "reference", "array"):
            return self.target.is_same(other.target)
        if self.kind in ("int", "float"):
            return (self.size, self.is_signed) == (other.size, other.is_signed)
        return self.kind == "function" or (self.name == other.name and (bool(self.name) or self.is_twin(other)))

    def is_twin(self, other: Type) -> bool:
        """Of two classes without a name."""
        raise NotImplementedError
