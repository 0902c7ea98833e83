"""Types, names and calls, from gdb. lldb_symbols.py has the same members."""

# pyright: reportMissingImports=false, reportAttributeAccessIssue=false, reportIncompatibleVariableOverride=false
# pyright: reportArgumentType=false
from __future__ import annotations

import contextlib
import functools
import re
import struct
import sys
from typing import Any, Iterator

import gdb

from . import calls, layout
from .layout import Member
from .native import values

KINDS = {
    gdb.TYPE_CODE_VOID: "void",
    gdb.TYPE_CODE_BOOL: "bool",
    gdb.TYPE_CODE_INT: "int",
    gdb.TYPE_CODE_CHAR: "int",
    gdb.TYPE_CODE_ENUM: "enum",
    gdb.TYPE_CODE_FLT: "float",
    gdb.TYPE_CODE_PTR: "pointer",
    gdb.TYPE_CODE_REF: "reference",
    gdb.TYPE_CODE_RVALUE_REF: "reference",
    gdb.TYPE_CODE_ARRAY: "array",
    gdb.TYPE_CODE_STRUCT: "struct",
    gdb.TYPE_CODE_UNION: "struct",
    gdb.TYPE_CODE_FUNC: "function",
}
lazy = functools.cached_property


class Type(layout.Type):
    def __init__(self, raw: Any) -> None:
        self.raw, self.real = raw, raw.strip_typedefs()
        self.kind, self.size = KINDS.get(self.real.code, "other"), self.real.sizeof
        if self.kind == "float" and self.size > 8:
            self.kind = "other"

    full_name = lazy(lambda self: str(self.real))
    name = lazy(
        lambda self: self.real.name or ("" if self.kind in ("struct", "enum") else str(self.real.unqualified()))
    )
    alignment = lazy(lambda self: self.real.alignof or 8)
    is_signed = lazy(lambda self: self.kind in ("int", "enum", "float") and self.real.is_signed)
    target = lazy(lambda self: Type(self.real.target()))
    count = lazy(lambda self: max(0, self.real.range()[1] + 1))
    enumerators = lazy(lambda self: {each.name.rpartition("::")[2]: each.enumval for each in self.real.fields()})
    parameters = lazy(lambda self: [Type(each.type) for each in self.real.fields()])

    @lazy
    def members(self) -> list[Member]:
        fields = [each for each in self.real.fields() if hasattr(each, "bitpos")] if self.kind == "struct" else []
        return [
            Member(each.name or "", Type(each.type), each.bitpos, each.bitsize, each.is_base_class) for each in fields
        ]

    @lazy
    def aliases(self) -> list[str]:
        return [self.raw.name, *Type(self.raw.target()).aliases] if self.raw.code == gdb.TYPE_CODE_TYPEDEF else []

    @lazy
    def is_polymorphic(self) -> bool:
        return any(member.name.startswith("_vptr") for each in self.ancestry() for member in each.members)

    def pointer(self) -> Type:
        return Type(self.raw.pointer())

    def array(self, count: int) -> Type:
        return Type(self.raw.array(count - 1))

    def argument(self, index: int) -> Type:
        return Type(self.real.template_argument(index))

    def native(self) -> Any:
        return values.Type(self.raw)

    def is_twin(self, other: Any) -> bool:
        """Two lambdas can have the same fields. A recent gdb has one object for each type, which tells them apart."""
        mine, theirs = self.real.unqualified(), other.real.unqualified()
        is_lambda = all(each.name.startswith("__") for each in self.members)
        return mine is theirs if is_lambda and mine is self.real.unqualified() else mine == theirs

    def declares(self, method: str) -> bool:
        gdb.set_convenience_variable("_debugmcp", gdb.Value(0).cast(self.real.pointer()))
        return bool(re.search(r"[ *&]%s\(" % re.escape(method), gdb.execute("ptype/rT $_debugmcp", to_string=True)))

    def static_member(self, name: str) -> Any:
        field = next((each for each in self.real.fields() if each.name == name and not hasattr(each, "bitpos")), None)
        return field and values.Value(self._at(0)[name])

    def virtual_base(self, address: int, base: Member) -> int:
        return int(self._at(address).cast(base.type.raw).address)

    def _at(self, address: int) -> Any:
        return gdb.Value(address).cast(self.real.pointer()).dereference()


@functools.lru_cache(maxsize=None)
def builtin(name: str) -> Type:
    with gdb.with_parameter("language", "c++"):
        return Type(gdb.parse_and_eval("(%s *) 0" % name).type.target())


def data_of(value: Any) -> bytes:
    """Of a value that is not in memory."""
    raw = value.raw
    if raw.is_optimized_out:
        raise ValueError("the value is optimized out")
    kind = Type(raw.type).kind
    if kind == "float":
        return struct.pack("f" if value.size == 4 else "d", float(raw))
    if kind not in layout.SCALARS:
        return raw.bytes
    return (int(raw) % (1 << 8 * value.size)).to_bytes(value.size, "little")


def generation() -> object:
    """Differs once other code is loaded."""
    return tuple(gdb.objfiles())


def is_system_v() -> bool:
    return gdb.selected_inferior().architecture().name() == "i386:x86-64" and sys.platform != "win32"


def find_type(name: str, scopes: list[str], frame: Any) -> Type | None:
    for each in (name, *(scope + name for scope in scopes), "struct " + name, "enum " + name, "union " + name):
        with contextlib.suppress(gdb.error, RuntimeError):
            return Type(gdb.lookup_type(each, frame.raw.block()) if frame else gdb.lookup_type(each))
    return None


def find_global(name: str, scopes: list[str], frame: Any, _is_strict: bool = False) -> Any:
    """A variable, a constant or an enumerator."""
    for each in [scope + name for scope in scopes]:
        with contextlib.suppress(gdb.error, RuntimeError):
            symbol = gdb.lookup_symbol(each, frame.raw.block())[0]
            if not symbol or not (symbol.is_variable or symbol.is_constant):
                continue
            # gdb reads `function::local` from whatever frame it is given.
            if not (symbol.needs_frame and symbol.name != each and "::" in each) and not frame.is_outer(symbol):
                return values.Value(symbol.value(frame.raw))
    return None


def is_outer(name: str, frame: Any) -> bool:
    """Whether it is a local of the function around this one."""
    symbol = gdb.lookup_symbol(name, frame.raw.block())[0]
    return bool(symbol and frame.is_outer(symbol))


def functions(name: str, owner: str) -> Iterator[tuple[int, str, Type, Type | None, str]]:
    """Each with its address, symbol, type, class and file. `owner`, a class's own name, may narrow the search."""
    try:
        places = gdb.decode_line("%s::%s" % (owner, name) if owner else name)[1] or ()
    except gdb.error:
        return
    for place in places:
        block = gdb.block_for_pc(place.pc) if place.pc else None
        while block and not block.function:
            block = block.superblock
        if not block or not block.function or (block.function.linkage_name or "").endswith("D0Ev"):
            continue
        address = int(block.function.value().address)
        symbol = gdb.execute("info symbol %#x" % address, to_string=True).split(" in section ")[0]
        first = next((each for each in block if each.is_argument and each.name in ("this", "__closure")), None)
        # It was inlined there.
        if re.search(r" \+ \d+$", symbol):
            continue
        this = first and "::" in symbol and Type(first.type).target
        yield address, symbol, Type(block.function.type), this or None, block.function.symtab.fullname()


def expand_macros(text: str, frame: Any) -> str:
    frame.select()
    try:
        return (
            gdb.execute("macro expand " + " ".join(text.splitlines()), to_string=True).partition("expands to: ")[2]
            or text
        )
    except gdb.error:
        return text


def call(frame: Any, address: int, arguments: list[tuple[str, bytes]], results: list[str], timeout: int) -> bytes:
    """Each argument and each word of the result has the name of a type that fits one register."""
    registers = ("xmm0", "xmm1") if results[1:] == ["double"] else ("rax", "rdx")
    second = len(results) > 1 and registers[results[0] == results[1]]
    rest = []

    def on_return(event: Any) -> None:
        # gdb cannot be told of a struct, and puts the registers back after this event.
        if second and isinstance(event, gdb.InferiorCallPostEvent):
            rest.append(type(frame)(frame.thread, gdb.newest_frame()).register(second).to_bytes(8, "little"))

    frame.select()
    prototype = "(%s (*)(%s))" % (results[0] if results else "void", ", ".join(name for name, _ in arguments) or "void")
    # A call of a gdb.Value would hold Python's lock, and so could not be interrupted.
    passed = ["_debugmcp_argument%d" % index for index in range(len(arguments))]
    for variable, (name, data) in zip(passed, arguments):
        gdb.set_convenience_variable(variable, gdb.Value(data, builtin(name).raw))
    gdb.events.inferior_call.connect(on_return)
    try:
        with gdb.with_parameter("language", "c"), calls.limited(timeout):
            result = gdb.parse_and_eval("(%s %#x)(%s)" % (prototype, address, ", ".join("$" + each for each in passed)))
    finally:
        gdb.events.inferior_call.disconnect(on_return)
    return b"".join([data_of(values.Value(result)), *rest]) if results else b""
