"""What a name means in a frame."""

from __future__ import annotations

import functools
import itertools
import re
from typing import Any, NamedTuple

from . import macros, spelling
from .layout import Type
from .native import engine
from .objects import Object, builtin, make, size_type, symbols

FIXED_WIDTH = re.compile(r"(?:std::)?(?:(u?)int(8|16|32|64)_t|(size_t|uintptr_t)|ssize_t|ptrdiff_t|intptr_t)")
WIDTHS = {"8": "char", "16": "short", "32": "int", "64": "long long"}
MOST_CALLERS = 32


class Function(NamedTuple):
    address: int
    # With its scope and its template arguments.
    name: str
    result: Type
    parameters: list[Type]
    is_variadic: bool
    this: Type | None
    file: str
    type: Type
    # Its parameters, as its symbol has them.
    spelled: list[str] | None = None


class Scope:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    @functools.cached_property
    def is_c(self) -> bool:
        return (self.frame.place()[0] or "").endswith(".c")

    @functools.cached_property
    def closure(self) -> Object | None:
        """Clang calls it `this`."""
        own, this = self.frame.local("__closure"), self.frame.local("this")
        found = (own or this) and Object.of(own or this)
        if not found or found.type.kind != "pointer":
            return None
        is_lambda = own or (not found.type.target.name and "operator()" in self.frame.name())
        return Object(found.type.target, found.number()) if is_lambda else None

    @functools.cached_property
    def this(self) -> Object | None:
        """The pointer that the source means."""
        if self.closure:
            captured = self.closure.field("this") or self.closure.field("__this")
            return captured.pointer() if captured and captured.type.kind == "struct" else captured
        found = self.frame.local("this")
        return found and Object.of(found)

    @property
    def object(self) -> Object | None:
        return self.this and Object(self.this.type.target, self.this.number())

    @functools.cached_property
    def prefixes(self) -> list[str]:
        """The scopes around the line, from the innermost."""
        classes = [each.name for each in self.this.type.target.ancestry() if each.name] if self.this else []
        around = spelling.split(spelling.signature(self.frame.name())[0])[:-1]
        paths = [around, *map(spelling.split, classes[:1])]
        outer = ["::".join(path[:end]) for path in paths for end in range(len(path), 0, -1)]
        return [*dict.fromkeys(each + "::" for each in (*classes, *outer)), ""]

    def scopes_of(self, name: str) -> tuple[str, list[str]]:
        return (name[2:], [""]) if name.startswith("::") else (name, self.prefixes)

    def value(self, name: str) -> Object | None:
        if name == "this":
            return self.this
        *path, last = spelling.split(name)
        local = None if path else self.frame.local(name)
        if local:
            return Object.of(local)
        owners = (
            [self.type("::".join(path))]
            if any(path)
            else []
            if path
            else [self.closure and self.closure.type, self._class()]
        )
        for owner in filter(None, owners):
            found = self.member(owner, last)
            if found:
                return found
        found = symbols.find_global(*self.scopes_of(name), self.frame)
        return found and Object.of(found)

    def member(self, owner: Type, name: str) -> Object | None:
        """A constant or a static member, or a field if the line's own object is of that class."""
        if owner.kind == "enum":
            return make(owner, owner.enumerators[name]) if name in owner.enumerators else None
        for holder in filter(None, (self.closure, self.object)):
            base = holder.as_base(owner)
            found = base and base.field(name)
            if found:
                return found
        for each in owner.ancestry() if owner.kind == "struct" and owner.name else ():
            found = symbols.find_global(name, [each.name + "::"], self.frame, True) or each.static_member(name)
            if found:
                return Object.of(found)
        return None

    def type(self, name: str) -> Type | None:
        found = symbols.find_type(*self.scopes_of(name), self.frame)
        fixed = None if found else FIXED_WIDTH.fullmatch(name)
        if fixed and fixed[2]:
            return builtin(("unsigned " if fixed[1] else "signed " * (fixed[2] == "8")) + WIDTHS[fixed[2]])
        return size_type(not fixed[3]) if fixed else found

    def functions(self, name: str, near: list[Type] | None = None) -> list[Function]:
        """Those that take no object. The namespaces of the types in `near` are searched too."""
        *path, last = spelling.split(name)
        owner = self.type("::".join(path)) if any(path) else None
        named = [(spelling.template_of(each.name)[0], each) for each in namesakes(last, "") if not each.this]
        if owner and owner.kind == "struct":
            return spelling.nearest(named, last, [each.name + "::" for each in owner.ancestry()], True)
        found = spelling.nearest(named, *self.scopes_of(name))
        homes = {tuple(spelling.split(spelling.plain(each.name))[:-1]) for each in near or () if not path}
        beside = [each for full, each in named if tuple(spelling.split(spelling.plain(full))[:-1]) in homes]
        own = self.frame.place()[0]
        return sorted({each.address: each for each in found + beside}.values(), key=lambda each: each.file != own)

    def is_uncaptured(self, name: str) -> bool:
        if not self.closure:
            return False
        callers = itertools.islice(engine.frames(self.frame.thread), MOST_CALLERS)
        return name == "this" or symbols.is_outer(name, self.frame) or any(each.local(name) for each in callers)

    def why_unknown(self, name: str) -> str:
        if name in macros.defined_at(*self.frame.place()):
            return "%s is a macro, and the debug information lacks it. Build with -g3 (Clang: -fdebug-macro)" % name
        if self.is_uncaptured(name):
            return "the lambda does not capture %s. Evaluate it in the frame that declares it" % name
        if name.isupper():
            return "%s is not in the debug information. If it is a macro, build with -g3 (Clang: -fdebug-macro)" % name
        return (
            "%s is not in the debug information here: it is out of scope, or the compiler left it out as unused" % name
        )

    def _class(self) -> Type | None:
        return self.this.type.target if self.this else self.type(self.prefixes[0][:-2]) if self.prefixes[0] else None


def methods(owner: Type, name: str) -> list[Function]:
    """Those of this very class that are in the program, static ones too."""
    last = spelling.split(owner.name)[-1]
    found = namesakes(name, last if last.isidentifier() else "")
    own = spelling.canonical(owner.name)
    return [
        each
        for each in found
        if (each.this.is_same(owner) if each.this else own and own == spelling.canonical(_owner_of(each)))
    ]


def _owner_of(function: Function) -> str:
    return "::".join(spelling.split(function.name)[:-1])


def namesakes(name: str, owner: str) -> list[Function]:
    """All of that name in the program. `owner`, the name of a class, may leave out others' methods."""
    return _search(name, owner, symbols.generation())


@functools.lru_cache(maxsize=256)
def _search(name: str, owner: str, _generation: object) -> list[Function]:
    found = {}
    for address, symbol, of, this, file in symbols.functions(name, owner):
        full, spelled = spelling.signature(symbol)
        last = re.sub(r"\[abi:\w+\]", "", spelling.split(full)[-1])
        # A thunk, or a copy that the optimiser has changed, takes other arguments.
        if spelling.template_of(last)[0] != name or re.search(r"thunk to|\[clone|\(\.\w", symbol):
            continue
        count = len(of.parameters) if spelled is None else len([each for each in spelled if each != "..."])
        if count <= len(of.parameters) - (bool(this) and engine.NAME == "gdb"):
            parameters = of.parameters[len(of.parameters) - count :]
            is_variadic = "..." in (spelled or of.full_name)
            found[address] = Function(address, full, of.target, parameters, is_variadic, this, file, of, spelled)
    return list(found.values())
