# pyright: reportMissingImports=false
"""The program's types and functions, on either engine."""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

from . import dialect, engine, flow
from .settings import is_users

if engine.NAME == "gdb":
    from . import rust_gdb as symbols
else:
    from . import rust_lldb as symbols

# Of types that the standard library exports under a shorter one.
REAL_PATHS = {"ErrorKind": "std::io::error::ErrorKind", "IntErrorKind": "core::num::error::IntErrorKind"}
ENVIRONMENT = re.compile(r"::\{\w+_env#\d+\}$")


class Function(NamedTuple):
    address: int
    # With the type of a method, as in `<shop::Cart as Display>::fmt`.
    path: str
    parameters: list[Any]
    result: Any

    @property
    def name(self) -> str:
        return last_name(self.path)


def without_generics(name: str) -> str:
    count = 1
    while count:
        name, count = re.subn(r"(?:::)?<[^<>]*>", "", name.replace("->", ""))
    return name


def last_name(path: str) -> str:
    return without_generics(path).rpartition("::")[2]


@functools.lru_cache(maxsize=1024)
def primitive(engine_name: str) -> str | None:
    """Rust's name for one of its numbers, `bool` or `char`."""
    name = dialect.type_name(engine_name)
    return name if re.fullmatch(r"[iuf](?:\d+|size)(?: or .size)?|bool|char", name) else None


def is_same(first: Any, second: Any) -> bool:
    return symbols.name_of(first) == symbols.name_of(second)


@functools.lru_cache(maxsize=4096)
def function_at(address: int) -> Function | None:
    signature = symbols.signature(address)
    return signature and Function(address, dialect.shorten(symbols.linkage_name(address)), *signature)


def is_void(type: Any) -> bool:
    return symbols.name_of(type) in ("void", "()")


def has_types(function: Function) -> bool:
    """The standard library comes compiled, with nothing but lines."""
    return bool(function.parameters) or not is_void(function.result) or is_users(engine.place_of(function.address)[0])


def _functions(addresses: list[int]) -> list[Function]:
    return [each for each in map(function_at, addresses) if each]


@functools.lru_cache(maxsize=256)
def functions_named(name: str) -> list[Function]:
    return _functions(symbols.functions_named(name))


def called_at(pc: int, name: str) -> list[Function]:
    """Those of this name that its line calls. The compiler has chosen them among traits and generic instances."""
    code = flow.function_at(pc)
    if not code or pc not in code.texts:
        return []
    targets = [target for call, target in code.calls.items() if target and code.place(call) == code.place(pc)]
    named = [each for each in dict.fromkeys(targets) if name in (engine.symbol_at(each) or "")]
    return [each for each in _functions(named) if each.name == name]


def bodies_of(environment: Any) -> list[Function]:
    """What may be the code of a closure or a future, given the type of its state."""
    name = without_generics(symbols.name_of(environment))
    found = _functions(symbols.closures_named(environment)) if ENVIRONMENT.search(name) else []
    taking = [each for each in found if each.parameters and is_same(state_of(each), environment)]
    if taking or "async_" in last_name(name):
        return taking
    # One that has captured something does not list its state among its parameters.
    return [each._replace(parameters=[environment.pointer(), *each.parameters]) for each in found]


def state_of(function: Function) -> Any:
    """The type that its first parameter leads to, through a `Pin` and a reference."""
    type = function.parameters[0]
    if symbols.name_of(type).startswith("core::pin::Pin<"):
        type = symbols.members(type)[0][2]
    return type.pointee() if symbols.kind_of(type) == "pointer" else type


def drops_of(type: Any) -> list[Function]:
    """A type that owns nothing has none."""
    name = without_generics(symbols.name_of(type))
    word = re.findall(r"(?<![{\w#])\w+", name)
    found = _functions(symbols.drops_of(word[-1])) if word else []
    # That of a future does not list its parameter.
    is_future = bool(ENVIRONMENT.search(name))
    return [each for each in found if (is_same(state_of(each), type) if each.parameters else is_future)]


def variant_names(value: Any) -> list[str]:
    return variants_of(declared_type(value))


def variants_of(type: Any) -> list[str]:
    return list(type.at(0).enumerators() if symbols.kind_of(type) == "enum" else symbols.variants(type)[1])


def declared_type(value: Any) -> Any:
    """gdb narrows the type of a value to the variants that it holds."""
    is_narrowed = engine.NAME == "gdb" and value.kind == "struct"
    return (is_narrowed and symbols.type_named(value.real_name)) or value.type


def type_ending_with(names: tuple[str, ...], function: str = "") -> Any:
    """It is looked for in each module around the function."""
    modules = without_generics(function).split("::")
    paths = ["::".join((*modules[:count], *names)) for count in reversed(range(len(modules)))]
    return next(filter(None, map(symbols.type_named, [*paths, REAL_PATHS.get(names[-1], paths[-1])])), None)


flow.CACHES.extend((function_at, functions_named))
