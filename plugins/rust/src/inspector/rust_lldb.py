# pyright: reportMissingImports=false
"""What LLDB knows of a Rust program's types, functions and statics. rust_gdb.py has the same members."""

from __future__ import annotations

import re
from typing import Any

import lldb

from . import engine
from .values import Type, Value

KINDS = {
    lldb.eTypeClassPointer: "pointer",
    lldb.eTypeClassArray: "array",
    lldb.eTypeClassStruct: "struct",
    lldb.eTypeClassUnion: "union",
    lldb.eTypeClassEnumeration: "enum",
}
HASH = "(::h[0-9a-f]{16})?$"
MOST_FOUND = 1 << 20

# The name of the concrete type, by the address of a vtable.
_vtables: dict[int, str | None] = {}


def kind_of(type: Any) -> str:
    return KINDS.get(type.raw.GetCanonicalType().GetTypeClass(), "scalar")


def name_of(type: Any) -> str:
    return type.raw.GetCanonicalType().GetName()


def members(type: Any) -> list[tuple[str, int, Any]]:
    return [(each.GetName(), each.GetOffsetInBytes(), _type(each.GetType())) for each in type.raw.fields]


def element(type: Any) -> Any:
    return _type(type.raw.GetArrayElementType())


def variants(type: Any) -> tuple[tuple[int, int] | None, dict[str, Any]]:
    """The offset and size of an enum's tag, and its variants."""
    tag, named = None, {}
    for union in (each for name, _, each in members(type) if name == "$variants$"):
        for name, offset, each in (part for _, _, variant in members(union) for part in members(variant)):
            if name == "value":
                named[re.sub("<.*", "", name_of(each)[len(name_of(type)) :]).rpartition("::")[2]] = each
            else:
                tag = offset, each.size
    return tag, named


def type_named(name: str) -> Any:
    if referent := re.match("&(?:mut )?(?!str$|\\[|dyn )(.*)", name):
        inner = type_named(referent[1])
        return inner and inner.pointer()
    return next((_type(each) for each in engine.target().FindTypes(name)), None)


def signature(address: int) -> tuple[list[Any], Any] | None:
    """The types of the parameters and of the result."""
    function = engine.target().ResolveLoadAddress(address).GetFunction()
    if not function.IsValid() or not function.GetType().IsValid():
        return None
    type = function.GetType()
    return [_type(each) for each in type.GetFunctionArgumentTypes()], _type(type.GetFunctionReturnType())


def functions_named(name: str) -> list[int]:
    return _addresses(f"::{name}(::<.*>)?{HASH}")


def closures_named(environment: Any) -> list[int]:
    """Those that may be the code for this state. LLDB does not have their numbers, so it goes by what they capture."""
    name = re.sub("<.*", "", name_of(environment))
    parent = re.findall(r"(?:^|::)(\w+)", name)[-1]
    found = _addresses(f"::{parent}(::<.*>)?::.*closure")
    captures = {each[0].replace("_ref__", "") for each in members(environment)}
    return found if "async_" in name.rpartition("::")[2] else [each for each in found if _captures(each) == captures]


def _captures(address: int) -> set[str]:
    block = engine.target().ResolveLoadAddress(address).GetFunction().GetBlock()
    return {each.GetName() for each in block.GetVariables(engine.target(), False, True, False)}


def drops_of(name: str) -> list[int]:
    return _addresses(f"::drop_in_place.*{name}")


def linkage_name(address: int) -> str:
    return engine.symbol_at(address) or ""


def statics(name: str) -> list[tuple[str, Any]]:
    found = engine.target().FindGlobalVariables(name, MOST_FOUND)
    return [(re.sub(HASH, "", each.GetName()), Value(each)) for each in found]


def concrete_type(fat_pointer: Any) -> Any:
    """Of a trait object, by the debug information of its vtable."""
    vtable = fat_pointer.field("vtable").number()
    if vtable not in _vtables:
        _vtables[vtable] = None
        for each in engine.target().FindGlobalVariables("[{]vtable[}]$", MOST_FOUND, lldb.eMatchTypeRegex):
            _vtables[each.GetLoadAddress()] = each.GetName()[1:].rpartition(" as ")[0]
    name = _vtables[vtable]
    return name and type_named(name)


def run_c(frame: Any, text: str, timeout: int) -> Any:
    return frame.evaluate(text, timeout)


def _type(raw: Any) -> Any:
    return Type(raw, engine.target())


def _addresses(pattern: str) -> list[int]:
    """An inlined copy has no symbol."""
    target = engine.target()
    symbols = (each.GetSymbol() for each in target.FindGlobalFunctions(pattern, 0, lldb.eMatchTypeRegex))
    named = (each for each in symbols if each.IsValid() and re.search(pattern, each.GetName()))
    return list({each.GetStartAddress().GetLoadAddress(target): None for each in named})
