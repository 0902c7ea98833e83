"""gdb's values and types, behind the members that both engines offer."""

import functools
import itertools

import gdb

from .shapes import Leaf, Made

KINDS = {
    gdb.TYPE_CODE_PTR: "pointer",
    gdb.TYPE_CODE_ARRAY: "array",
    gdb.TYPE_CODE_STRUCT: "struct",
    gdb.TYPE_CODE_UNION: "struct",
    gdb.TYPE_CODE_STRING: "text",
    gdb.TYPE_CODE_FUNC: "function",
    gdb.TYPE_CODE_METHOD: "function",
    gdb.TYPE_CODE_ENUM: "enum",
    gdb.TYPE_CODE_CHAR: "char",
}
REFERENCES = gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF
# A printer can only be walked, and one for a broken value may never end.
MOST_PRINTED = 10000
PAST_RED_ZONE = 256

_operands = itertools.cycle(range(256))


class Type:
    def __init__(self, raw):
        self.raw = raw

    size = property(lambda self: self.raw.sizeof)
    is_compound = property(lambda self: KINDS.get(self.raw.strip_typedefs().code) in ("struct", "array"))
    alignment = property(lambda self: self.raw.alignof or 1)

    def at(self, address):
        return unreadable(self.raw) or Value(gdb.Value(address).cast(self.raw.pointer()).dereference())

    def holding(self, data):
        """gdb finds an enum's variant only in memory, so it is lent unused stack for a moment."""
        if not self.raw.dynamic:
            return Value(gdb.Value(data, self.raw))
        inferior, address = gdb.selected_inferior(), int(gdb.newest_frame().read_register("sp")) - PAST_RED_ZONE
        saved = bytes(inferior.read_memory(address, len(data)))
        inferior.write_memory(address, data)
        try:
            value = self.at(address)
            value.raw.fetch_lazy()
            return value
        finally:
            inferior.write_memory(address, saved)

    def argument(self, index):
        return Type(self.raw.strip_typedefs().template_argument(index))

    def pointer(self):
        return Type(self.raw.pointer())

    def pointee(self):
        return Type(self.raw.strip_typedefs().target())

    def scalars(self, offset=0):
        """The offset, size and kind of each number, pointer or array in it, over all of its variants."""
        real = self.raw.strip_typedefs()
        if KINDS.get(real.code) != "struct":
            kind = {gdb.TYPE_CODE_FLT: "float", gdb.TYPE_CODE_ARRAY: "array"}.get(real.code, "whole")
            return {(offset, real.sizeof, kind)} if real.sizeof else set()
        fields = (field for field in real.fields() if hasattr(field, "bitpos"))
        return {each for field in fields for each in Type(field.type).scalars(offset + field.bitpos // 8)}


class Value:
    def __init__(self, raw, is_bit_field=False):
        self._declared, self._is_bit_field = raw.type, is_bit_field
        if raw.type.strip_typedefs().code in REFERENCES and not raw.is_optimized_out:
            raw = _most_derived(raw.referenced_value())
        self.raw = raw
        self._real = raw.type.strip_typedefs().unqualified()
        self.kind = "char" if self._real.name in ("char", "wchar_t") else KINDS.get(self._real.code, "scalar")

    type = property(lambda self: Type(self.raw.type))
    declared = property(lambda self: self._declared)
    size = property(lambda self: self._real.sizeof)
    type_name = property(lambda self: str(self._declared))
    real_name = property(lambda self: str(self._real))

    @functools.cached_property
    def address(self):
        pointer = None if self._is_bit_field else self.raw.address
        return None if pointer is None else int(pointer)

    def number(self):
        return int(self.raw)

    def scalar(self):
        code = self._real.code
        if self.raw.is_optimized_out:
            return "<optimized out>"
        # A pointer that the compiler did away with reads as zero.
        if code == gdb.TYPE_CODE_PTR and self.address is None and "synthetic" in self.raw.format_string(raw=True, max_elements=1):
            raise ValueError("optimized out")
        if code == gdb.TYPE_CODE_BOOL:
            return bool(int(self.raw))
        if code == gdb.TYPE_CODE_FLT and self.size <= 8:
            return float(self.raw)
        if code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_CHAR) and 0 < self.size <= 8:
            return int(self.raw)
        return "void" if code == gdb.TYPE_CODE_VOID else self.raw.format_string(raw=True)

    def holds_chars(self):
        element = self._real.target().strip_typedefs().unqualified()
        return element.name == "char" and element.sizeof == 1

    def is_function_pointer(self):
        return self._real.target().strip_typedefs().code == gdb.TYPE_CODE_FUNC

    def enumerators(self):
        return {field.name.rpartition("::")[2]: field.enumval for field in self._real.fields()}

    def target(self):
        """Nothing, if the pointer does not say what it points to."""
        pointee = self._real.target().strip_typedefs()
        if pointee.code == gdb.TYPE_CODE_VOID or (pointee.sizeof == 0 and not pointee.dynamic):
            return None
        return unreadable(pointee) or Value(_most_derived(self.raw.dereference()))

    def bounds(self):
        first, last = self._real.range()
        return first, max(0, last - first + 1)

    def element(self, index):
        return Value(self.raw[index])

    def fields(self):
        """With those of base classes and of unnamed members."""
        found = []
        for field in self.raw.type.strip_typedefs().fields():
            if field.artificial or not hasattr(field, "bitpos"):
                continue
            value = Value(self.raw[field], field.bitsize > 0)
            if field.is_base_class or not field.name:
                found.extend(value.fields() if value.kind == "struct" else [])
            else:
                found.append((field.name, value))
        return found

    def field(self, name):
        try:
            value = Value(self.raw[name])
        except gdb.error:
            return None
        return None if value.kind == "function" else value

    def variant(self):
        """The fields that a tagged union holds now, as a struct named for their variant."""
        fields = self._real.fields()
        last = fields[-1] if fields else None
        is_union = last is not None and last.type.name == "%s::%s" % (self._real.name, last.name)
        return Value(self.raw[last]) if is_union else None

    def printed(self):
        printer = gdb.default_visualizer(self.raw)
        if printer is None:
            return None
        summary = printer.to_string() if hasattr(printer, "to_string") else None
        if summary is not None and not isinstance(summary, str):
            summary = self.raw.format_string(max_depth=1)
        children = list(itertools.islice(printer.children(), MOST_PRINTED)) if hasattr(printer, "children") else []
        style = printer.display_hint() if hasattr(printer, "display_hint") else None

        def child(index):
            name, value = children[index]
            return name.strip("[]"), Value(value if isinstance(value, gdb.Value) else gdb.Value(value))

        return summary or "", style, len(children), child

    def operand(self):
        """A text that stands for it in an expression."""
        name = "_debugmcp%d" % next(_operands)
        gdb.set_convenience_variable(name, self.raw if self.address is None else self.raw.address)
        if self.address is not None:
            return "(*$%s)" % name
        # An assignment to the copy must fail.
        return ("($%s + 0)" if self.kind == "scalar" else "$%s") % name


def unreadable(raw_type):
    """A stand-in for a value of this type, if gdb would crash on it: an enum of Rust's whose tag has 128 bits."""
    return Made(str(raw_type), Leaf("<unreadable>")) if raw_type.dynamic and _has_wide_tag(raw_type) else None


def _has_wide_tag(raw_type):
    real = raw_type.strip_typedefs()
    if real.code == gdb.TYPE_CODE_ARRAY:
        return _has_wide_tag(real.target())
    fields = real.fields() if KINDS.get(real.code) == "struct" and real.dynamic else []
    return any(field.type.sizeof > 8 if field.artificial else _has_wide_tag(field.type) for field in fields)


def _most_derived(raw):
    try:
        if raw.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT and not raw.type.dynamic:
            actual = raw.dynamic_type
            if actual.strip_typedefs().unqualified() != raw.type.strip_typedefs().unqualified():
                return raw.address.dynamic_cast(actual.pointer()).dereference()
    except gdb.error:
        pass
    return raw
