# pyright: reportMissingImports=false
"""What gdb knows of a Rust program's types, functions and statics. rust_lldb.py has the same members."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any

import gdb

from .values import Type, Value

SYMBOL_CLASSES = {"functions": gdb.SYMBOL_LOC_BLOCK, "variables": gdb.SYMBOL_LOC_STATIC}
KINDS = {
    gdb.TYPE_CODE_PTR: "pointer",
    gdb.TYPE_CODE_ARRAY: "array",
    gdb.TYPE_CODE_STRUCT: "struct",
    gdb.TYPE_CODE_UNION: "union",
    gdb.TYPE_CODE_ENUM: "enum",
}


def kind_of(type: Any) -> str:
    return KINDS.get(type.raw.code, "scalar")


def name_of(type: Any) -> str:
    return str(type.raw)


def members(type: Any) -> list[tuple[str, int, Any]]:
    return [(each.name, each.bitpos // 8, Type(each.type)) for each in type.raw.fields()]


def element(type: Any) -> Any:
    return Type(type.raw.target())


def variants(type: Any) -> tuple[tuple[int, int] | None, dict[str, Any]]:
    """The offset and size of an enum's tag, and its variants. The type of a value has only the one that it holds."""
    fields = type.raw.fields()
    named = {each.name: Type(each.type) for each in fields if each.type.name == f"{type.raw.name}::{each.name}"}
    return next(((each.bitpos // 8, each.type.sizeof) for each in fields if each.artificial), None), named


@functools.lru_cache(maxsize=256)
def type_named(name: str) -> Any:
    """In the standard library's own debug information, a type is only a namespace."""
    with gdb.with_parameter("language", "rust"):
        found = (each.type for each in _statics(name) if each.addr_class == gdb.SYMBOL_LOC_TYPEDEF)
        return next((Type(each) for each in found if each.code != gdb.TYPE_CODE_NAMESPACE), None)


def signature(address: int) -> tuple[list[Any], Any] | None:
    """The types of the parameters and of the result."""
    function = _function_at(address)
    if not function:
        return None
    return [Type(each.type) for each in function.type.fields()], Type(function.type.target())


def functions_named(name: str) -> list[int]:
    return _addresses(f"::{name}\\(<.*>\\)\\?$")


def closures_named(environment: Any) -> list[int]:
    """Those that may be the code of `f::{closure_env#0}<T>` or of `f::{async_fn_env#0}`."""
    found = _statics(re.sub(r"_env(#\d+\})", r"\1", name_of(environment), count=1))
    return [int(each.value().address) for each in found if each.addr_class == gdb.SYMBOL_LOC_BLOCK]


def drops_of(name: str) -> list[int]:
    return _addresses(f"::drop_in_place<.*{name}")


def linkage_name(address: int) -> str:
    """It names the type of a trait's method, which the debug information calls `{impl#0}`."""
    name = gdb.execute(f"info symbol {address:#x}", to_string=True).split(" in section ")[0]
    with contextlib.suppress(gdb.error):
        return gdb.execute(f"demangle -l rust -- {name}", to_string=True).strip()
    return name


def statics(name: str) -> list[tuple[str, Any]]:
    return [(each.name, Value(each.value())) for each in _symbols("variables", f"::{name}$")]


def concrete_type(fat_pointer: Any) -> Any:
    """Of a trait object, by the debug information of its vtable."""
    gdb.set_convenience_variable("_debugmcp_object", fat_pointer.raw)
    with contextlib.suppress(gdb.error), gdb.with_parameter("language", "rust"):
        type = gdb.parse_and_eval("*$_debugmcp_object").type
        return (type.name and type_named(type.name)) or Type(type)
    return None


def run_c(frame: Any, text: str, timeout: int) -> Any:
    with gdb.with_parameter("language", "c"):
        return frame.evaluate(text, timeout)


def _statics(name: str) -> list[Any]:
    return gdb.lookup_static_symbols(name)


def _addresses(pattern: str) -> list[int]:
    return list({int(each.value().address): None for each in _symbols("functions", pattern)})


def _symbols(kind: str, pattern: str) -> list[Any]:
    listing: Any = gdb.execute_mi(f"-symbol-info-{kind}", "--name", pattern)
    found = []
    with gdb.with_parameter("language", "rust"):
        for file in listing["symbols"].get("debug", ()):
            for name, line in {each["name"]: each.get("line") for each in file["symbols"]}.items():
                # gdb finds no name with the arrow of a function's type in it.
                is_odd = "->" in name and kind == "functions" and line
                found += (
                    _on_line(file["fullname"], line, name)
                    if is_odd
                    else [gdb.lookup_global_symbol(name), *_statics(name)]
                )
    return [each for each in found if each and each.addr_class == SYMBOL_CLASSES[kind]]


def _on_line(path: str, line: int, name: str) -> list[Any]:
    with contextlib.suppress(gdb.error):
        functions = (_function_at(each.pc) for each in gdb.decode_line(f"'{path}':{line}")[1] or ())
        return [each for each in functions if each and each.name == name]
    return []


def _function_at(address: int) -> Any:
    """The real one, around any that are inlined."""
    block: Any = gdb.block_for_pc(address)
    function = None
    while block:
        function, block = block.function or function, block.superblock
    return function
