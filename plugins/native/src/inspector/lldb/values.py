"""LLDB's values and types, behind the members that both engines offer."""

import functools
import re
import struct

import lldb

KINDS = {
    lldb.eTypeClassPointer: "pointer",
    lldb.eTypeClassArray: "array",
    lldb.eTypeClassStruct: "struct",
    lldb.eTypeClassClass: "struct",
    lldb.eTypeClassUnion: "struct",
    lldb.eTypeClassFunction: "function",
    lldb.eTypeClassEnumeration: "enum",
}
CHARS = "char", "wchar_t", "char8_t", "char16_t", "char32_t"
FLOATS = {lldb.eBasicTypeFloat: "f", lldb.eBasicTypeDouble: "d"}
VARIANT = "$variant$"
HIGH_BIT = 1 << 63


class Type:
    def __init__(self, raw, target):
        self.raw, self._target = raw, target
        if not raw.IsValid():
            raise LookupError("the debug information lacks a type")

    size = property(lambda self: self.raw.GetByteSize())
    is_compound = property(lambda self: KINDS.get(self.raw.GetCanonicalType().GetTypeClass()) in ("struct", "array"))
    alignment = property(lambda self: self.raw.GetByteAlign() if hasattr(self.raw, "GetByteAlign") else 8)

    def at(self, address):
        return Value(self._target.CreateValueFromAddress("item", lldb.SBAddress(address, self._target), self.raw))

    def holding(self, data):
        raw = lldb.SBData()
        raw.SetDataWithOwnership(lldb.SBError(), data, self._target.GetByteOrder(), self._target.GetAddressByteSize())
        return Value(self._target.CreateValueFromData("result", raw, self.raw), is_temporary=True)

    def argument(self, index):
        return Type(self.raw.GetCanonicalType().GetTemplateArgumentType(index), self._target)

    def pointer(self):
        return Type(self.raw.GetPointerType(), self._target)

    def pointee(self):
        return Type(self.raw.GetCanonicalType().GetPointeeType(), self._target)

    def scalars(self, offset=0):
        """The offset, size and kind of each number, pointer or array in it, over all of its variants."""
        real = self.raw.GetCanonicalType()
        kind = KINDS.get(real.GetTypeClass())
        if kind != "struct":
            kind = "float" if real.GetBasicType() in FLOATS else "array" if kind == "array" else "whole"
            return {(offset, self.size, kind)} if self.size else set()
        found = set()
        for field in real.fields:
            # LLDB's type puts a variant's fields after its tag, though their own offsets allow for that.
            is_payload = real.GetName().endswith("$Variant") and field.GetName() == "value"
            found |= Type(field.GetType(), self._target).scalars(offset + (0 if is_payload else field.GetOffsetInBytes()))
        return found


class Value:
    _held = None

    def __init__(self, raw, is_temporary=False):
        raw = plain(raw)
        self._declared = raw.GetType()
        if self._declared.GetCanonicalType().IsReferenceType():
            target = _pointed_to(raw)
            if not target.GetType().IsValid():
                # LLDB has no value for a class that is only declared.
                self.address, self._held = raw.GetValueAsUnsigned(), self._declared.GetDereferencedType()
            raw = target if target.GetType().IsValid() else raw
        self.raw, self._is_temporary = raw, is_temporary
        self._real = (self._held or raw.GetType()).GetCanonicalType().GetUnqualifiedType()
        self.kind = KINDS.get(self._real.GetTypeClass()) or ("char" if self._real.GetName() in CHARS else "scalar")

    type = property(lambda self: Type(self._held or self.raw.GetType(), self.raw.GetTarget()))
    declared = property(lambda self: self._declared)
    size = property(lambda self: self._real.GetByteSize())
    type_name = property(lambda self: self._declared.GetName() or "void")
    real_name = property(lambda self: self._real.GetName())

    @functools.cached_property
    def address(self):
        address = self.raw.GetLoadAddress()
        return None if self._is_temporary or address == lldb.LLDB_INVALID_ADDRESS else address

    def number(self):
        error = lldb.SBError()
        is_signed = self._real.GetTypeFlags() & lldb.eTypeIsSigned
        number = self.raw.GetValueAsSigned(error) if is_signed else self.raw.GetValueAsUnsigned(error)
        if error.Fail():
            raise ValueError(self._failure() or error.GetCString())
        return number

    def scalar(self):
        basic = self._real.GetBasicType()
        if basic == lldb.eBasicTypeVoid or not self._real.IsValid():
            return "void"
        if self._failure():
            raise ValueError(self._failure())
        if basic == lldb.eBasicTypeBool:
            return bool(self.number())
        if basic in FLOATS:
            return struct.unpack(FLOATS[basic], self.raw.GetData().ReadRawData(lldb.SBError(), 0, self.size))[0]
        is_whole = self.kind != "enum" and self._real.GetTypeFlags() & (lldb.eTypeIsInteger | lldb.eTypeIsPointer)
        return self.number() if is_whole and self.size <= 8 else self.raw.GetValue() or "()"

    def holds_chars(self):
        element = self._real.GetPointeeType() if self.kind == "pointer" else self._real.GetArrayElementType()
        return element.GetCanonicalType().GetUnqualifiedType().GetName() == "char"

    def is_function_pointer(self):
        return self._real.GetPointeeType().IsFunctionType()

    def enumerators(self):
        return {each.GetName(): each.GetValueAsSigned() for each in self._real.GetEnumMembers()}

    def target(self):
        """Nothing, if the pointer does not say what it points to."""
        return Value(_pointed_to(self.raw)) if self._real.GetPointeeType().GetByteSize() else None

    def bounds(self):
        return 0, self.raw.GetNumChildren()

    def element(self, index):
        if self.kind == "array" and self.address is None:
            return Value(self.raw.GetChildAtIndex(index))
        item = self._real.GetPointeeType() if self.kind == "pointer" else self.raw.GetType().GetArrayElementType()
        start = self.number() if self.kind == "pointer" else self.address
        return Type(item, self.raw.GetTarget()).at(start + index * item.GetByteSize())

    def fields(self):
        """With those of base classes and of unnamed members."""
        count, own = 0 if self._held else self.raw.GetNumChildren(), self._real.GetNumberOfFields()
        found = []
        for index in range(count):
            child = plain(self.raw.GetChildAtIndex(index, lldb.eNoDynamicValues, False))
            position = index - (count - own)
            is_bit_field = position >= 0 and self._real.GetFieldAtIndex(position).IsBitfield()
            value = Value(child, is_bit_field and "$" not in (self.raw.GetName() or ""))
            if position < 0 or not child.GetName():
                found.extend(value.fields() if value.kind == "struct" else [])
            else:
                found.append((child.GetName(), value))
        return found

    def field(self, name):
        child = self.raw.GetChildMemberWithName(name, lldb.eNoDynamicValues)
        return Value(child) if child.IsValid() else None

    def variant(self):
        """The fields that a tagged union holds now, as a struct named for their variant."""
        union = self.field("$variants$")
        if union is None:
            return None
        variants = union.fields()
        untagged = next((each.field("value") for name, each in variants if name == VARIANT), None)
        for name, each in variants:
            tag = each.field("$discr$") if name != VARIANT else None
            if tag and _is_tagged(tag, int(name[len(VARIANT) :]), untagged):
                return each.field("value")
        if untagged is None:
            raise ValueError("no variant has this tag")
        return untagged

    def printed(self):
        raw = self.raw.GetSyntheticValue()
        if not raw.IsValid():
            summary = self.raw.GetSummary()
            return summary and (summary, None, 0, None)

        def child(index):
            value = raw.GetChildAtIndex(index)
            return (value.GetName() or "").strip("[]"), Value(value)

        count, summary = raw.GetNumChildren(), (raw.GetSummary() or "").strip()
        is_list = summary.startswith("size=") or (count and raw.GetChildAtIndex(0).GetName() == "[0]")
        return summary, "array" if is_list else None, count, child

    def operand(self):
        """A text that stands for it in an expression."""
        if self.address is None:
            return "(%s)" % (self.number() if self.kind in ("enum", "pointer") else str(self.scalar()).lower())
        name = self._real.GetName()
        return "(*(%s *)%#x)" % ("__typeof__(%s)" % name if name.endswith((")", "]")) else name, self.address)

    def _failure(self):
        error = self.raw.GetError()
        text = error.Fail() and error.GetCString()
        return "optimized out" if text and re.search("optimized|not available|no location|DW_OP_", text) else text


def plain(raw):
    """Any other use of a value runs LLDB's formatter for it, which is slow, and may crash on garbage."""
    return raw.GetNonSyntheticValue()


def _pointed_to(raw):
    derived = raw.GetDynamicValue(lldb.eDynamicDontRunTarget)
    return plain(plain(derived if derived.IsValid() else raw).Dereference())


def _is_tagged(tag, number, untagged):
    """LLDB keeps only 32 bits of a variant's number. One that hides in a capacity has lost its highest bit."""
    actual = tag.raw.GetValueAsUnsigned()
    if tag.size < 8 or number >> 32:
        return (actual - number) % (1 << 8 * min(tag.size, 8)) == 0
    if untagged is not None and _has_capacity_at(untagged, tag.raw.GetLoadAddress()):
        return actual == number | HIGH_BIT
    return actual == number or (untagged is None and actual & 0xFFFFFFFF == number)


def _has_capacity_at(value, address):
    for name, field in value.fields() if value.kind == "struct" else []:
        start = field.raw.GetLoadAddress()
        if start <= address < start + field.size and (name == "cap" or _has_capacity_at(field, address)):
            return True
    return False
