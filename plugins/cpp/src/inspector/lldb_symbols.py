"""Types, names and calls, from LLDB. gdb_symbols.py has the same members."""

# pyright: reportMissingImports=false, reportIncompatibleVariableOverride=false
from __future__ import annotations

import functools
import re
from typing import Any, Iterator

import lldb

from . import layout, spelling
from .layout import Member
from .native import engine, values

KINDS = {**values.KINDS, lldb.eTypeClassReference: "reference"}
BASIC = {
    lldb.eBasicTypeVoid: "void",
    lldb.eBasicTypeBool: "bool",
    lldb.eBasicTypeFloat: "float",
    lldb.eBasicTypeDouble: "float",
}
UNNAMED = re.compile(r"\((unnamed|anonymous|lambda)(?! namespace)[^()]*\)$")
MOST_FOUND = 200
lazy = functools.cached_property


class Type(layout.Type):
    def __init__(self, raw: Any) -> None:
        if not raw.IsValid():
            raise LookupError("the debug information lacks a type")
        self.raw, self.real = raw, raw.GetCanonicalType()
        self.kind = KINDS.get(self.real.GetTypeClass()) or BASIC.get(self.real.GetBasicType(), "other")
        if self.kind == "other" and self.real.GetTypeFlags() & lldb.eTypeIsInteger:
            self.kind = "int"

    full_name = lazy(lambda self: self.real.GetName())
    size = lazy(lambda self: self.real.GetByteSize())
    count = lazy(lambda self: self.size // max(self.target.size, 1))
    enumerators = lazy(lambda self: {each.GetName(): each.GetValueAsSigned() for each in self.real.GetEnumMembers()})
    parameters = lazy(lambda self: [Type(each) for each in self.real.GetFunctionArgumentTypes()])
    is_polymorphic = lazy(lambda self: self.real.IsPolymorphicClass())

    @lazy
    def name(self) -> str:
        name = self.real.GetUnqualifiedType().GetName()
        return "" if self.kind in ("struct", "enum") and UNNAMED.search(name) else name

    @lazy
    def alignment(self) -> int:
        """LLDB takes a class whose members overlap for a packed one."""
        inner = [self.target] if self.kind == "array" else [each.type for each in self.members]
        return max([self.native().alignment or 1, *(each.alignment for each in inner)])

    @lazy
    def is_signed(self) -> bool:
        whole = self.real.GetEnumerationIntegerType() if self.kind == "enum" else self.real
        return bool(whole.GetTypeFlags() & lldb.eTypeIsSigned)

    @lazy
    def target(self) -> Type:
        raw = self.raw
        while raw.IsTypedefType():
            raw = raw.GetTypedefedType()
        ways = {"array": raw.GetArrayElementType, "function": raw.GetFunctionReturnType}
        found = Type(ways.get(self.kind, raw.GetPointeeType if self.kind == "pointer" else raw.GetDereferencedType)())
        if self.kind in ("pointer", "reference"):
            # LLDB drops it from the name of a class.
            found.is_const = layout.spells_const(re.sub(r" ?(\*(const)?|&+)$", "", self.full_name))
        return found

    @lazy
    def members(self) -> list[Member]:
        if self.kind != "struct":
            return []
        virtual = {each.GetName() for each in self.real.vbases}
        bases = [(each, None if each.GetName() in virtual else each.GetOffsetInBits()) for each in self.real.bases]
        return [Member(each.GetName(), Type(each.GetType()), offset, 0, True) for each, offset in bases] + [
            Member(each.GetName() or "", Type(each.GetType()), each.GetOffsetInBits(), each.GetBitfieldSizeInBits())
            for each in self.real.fields
        ]

    @lazy
    def aliases(self) -> list[str]:
        own = self.raw.GetUnqualifiedType()
        return [own.GetName(), *Type(own.GetTypedefedType()).aliases] if own.IsTypedefType() else []

    def pointer(self) -> Type:
        return Type(self.raw.GetPointerType())

    def array(self, count: int) -> Type:
        return Type(self.raw.GetArrayType(count))

    def argument(self, index: int) -> Type:
        return Type(self.real.GetTemplateArgumentType(index))

    def native(self) -> Any:
        return values.Type(self.raw, engine.target())

    def is_twin(self, other: Any) -> bool:
        return self.real.GetUnqualifiedType() == other.real.GetUnqualifiedType()

    def declares(self, method: str) -> bool:
        declared = map(self.real.GetMemberFunctionAtIndex, range(self.real.GetNumberOfMemberFunctions()))
        return any(each.GetName() == method for each in declared)

    def static_member(self, name: str) -> Any:
        constant = self.real.GetStaticFieldWithName(name).GetConstantValue(engine.target())
        return values.Value(constant, True) if constant.IsValid() else None

    def virtual_base(self, address: int, base: Member) -> int:
        children = self.native().at(address).raw
        return next(each.GetLoadAddress() for each in children if each.GetName() == base.name)


@functools.lru_cache(maxsize=None)
def builtin(name: str) -> Type:
    return Type(engine.target().FindFirstType(name.replace("__int128", "__int128_t").replace("unsigned __", "__u")))


def data_of(value: Any) -> bytes:
    data = value.raw.GetData().ReadRawData(lldb.SBError(), 0, value.size)
    if not data:
        raise ValueError("the value is optimized out")
    return data


def generation() -> object:
    return engine.target().GetNumModules(), engine.target().GetExecutable().fullpath


def is_system_v() -> bool:
    triple = engine.target().GetTriple()
    return triple.startswith("x86_64") and "windows" not in triple


def find_type(name: str, scopes: list[str], _frame: Any) -> Type | None:
    found = [each for each in engine.target().FindTypes(spelling.split(name)[-1]) if each.IsValid()]
    chosen = spelling.nearest(((each.GetName(), each) for each in found), spelling.plain(name), scopes)
    return Type(max(chosen, key=lldb.SBType.GetByteSize)) if chosen else None


def find_global(name: str, scopes: list[str], frame: Any, is_strict: bool = False) -> Any:
    """LLDB does not know which namespaces are in use. Unless `is_strict`, any may have the name."""
    last = spelling.split(name)[-1]
    named = [(each.GetName(), values.Value(each)) for each in engine.target().FindGlobalVariables(last, MOST_FOUND)]
    for enum in map(Type, frame.raw.GetCompileUnit().GetTypes(lldb.eTypeClassEnumeration)):
        if last in enum.enumerators:
            data = (enum.enumerators[last] % (1 << 8 * enum.size)).to_bytes(enum.size, "little")
            place = spelling.split(enum.full_name)[:-1]
            is_scoped = enum.real.IsScopedEnumerationType()
            named.extend([] if is_scoped else [("::".join([*place, last]), enum.native().holding(data))])
    return next(iter(spelling.nearest(named, name, scopes, is_strict)), None)


def is_outer(_name: str, _frame: Any) -> bool:
    """LLDB does not look in the function around this one."""
    return False


def functions(name: str, _owner: str) -> Iterator[tuple[int, str, Type, Type | None, str]]:
    """LLDB's search by name misses templates, and functions that return a std::string."""
    target = engine.target()
    pattern = r"(^|::| )%s ?(<.*>)?(\[abi:[a-z0-9]+\])*(\(|$)" % re.sub(r"([^\w~<>=!% ,/&-])", r"\\\1", name)
    for found in target.FindGlobalFunctions(pattern, 0, lldb.eMatchTypeRegex):
        start = (found.GetFunction() or found.GetSymbol()).GetStartAddress()
        function, symbol = start.GetFunction(), start.GetSymbol()
        if (
            not function.IsValid()
            or not function.GetType().IsValid()
            or (symbol.GetMangledName() or "").endswith("D0Ev")
        ):
            continue
        arguments = function.GetBlock().GetVariables(target, True, False, False)
        first = next((each for each in arguments if each.GetName() in ("this", "__closure")), None)
        spelled = symbol.GetName() or function.GetName()
        this = Type(first.GetType()).target if first is not None and "::" in spelled else None
        file = start.GetLineEntry().GetFileSpec().fullpath
        yield start.GetLoadAddress(target), spelled, Type(function.GetType()), this, file


def expand_macros(text: str, frame: Any) -> str:
    """Only LLDB's compiler sees them, so it is asked for the text that it makes."""
    quoting = "#define DEBUGMCP_1(...) #__VA_ARGS__\n#define DEBUGMCP_2(...) DEBUGMCP_1(__VA_ARGS__)\n"
    for name in set(re.findall(r"\w+", text)) & {each[0] for each in frame.locals()}:
        # LLDB cannot compile the name of a variable inside a lambda of GCC's.
        text = re.sub(r"\b%s\b" % name, "DEBUGMCP_0" + name, text)
    try:
        text = data_of(frame.evaluate("%sDEBUGMCP_2(%s)" % (quoting, text), 5000))[:-1].decode()
    except ValueError:
        pass
    return text.replace("DEBUGMCP_0", "")


def call(frame: Any, address: int, arguments: list[tuple[str, bytes]], results: list[str], timeout: int) -> bytes:
    def spell(name: str, data: bytes) -> str:
        return "__builtin_bit_cast(%s, %#xU%s)" % (name, int.from_bytes(data, "little"), "LL" * (len(data) > 4))

    pair = "struct debugmcp_pair { %s a; %s b; }; " % tuple(results) if len(results) > 1 else ""
    # With `...`, the call says how many floating-point registers it uses, as a variadic function needs.
    types = [name for name, _ in arguments] + ["..."] * is_system_v()
    prototype = "%s (*)(%s)" % ("debugmcp_pair" if pair else results[0] if results else "void", ", ".join(types))
    passed = ", ".join(spell(*each) for each in arguments)
    result = frame.evaluate("%s((%s) %#x)(%s)" % (pair, prototype, address, passed), timeout)
    return data_of(result) if results else b""
