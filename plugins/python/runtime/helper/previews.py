"""Short texts for values. Their cost is bounded by the room given, not by the size of the value."""

import types

from . import containers, reflect, standard
from .reflect import class_attribute, is_a, name_of

MAX_DEPTH = 3
TEXTS = (str, bytes, bytearray)
STOCK_MODULES = ("builtins", "collections", "types", "os", "argparse")
# A class's own repr is used for a collection up to this size.
SMALL = 100


def has_own_repr(value):
    owner = reflect.owner_of(type(value), "__repr__")
    names = reflect.namespace_of(owner)
    is_generated = "__dataclass_fields__" in names and reflect.field(names["__repr__"], "__wrapped__") is not None
    is_stock = reflect.module_of(owner) in STOCK_MODULES and reflect.is_standard(owner)
    return not is_stock and not is_generated and "_fields" not in names


def field_names(value):
    """Of a named tuple."""
    names = class_attribute(type(value), "_fields") if is_a(value, tuple) else None
    return [reflect.plain_text(name) for name in names] if type(names) is tuple else []


def is_struct(value):
    """Such as `os.stat_result`."""
    return is_a(value, tuple) and class_attribute(type(value), "n_sequence_fields") is not None


def shown_fields(value):
    fields = reflect.fields_of(value)
    declared = class_attribute(type(value), "__dataclass_fields__")
    for name, field in declared.items() if type(declared) is dict else ():
        if reflect.field(field, "repr") is False:
            fields.pop(name, None)
    return dict(sorted(fields.items(), key=lambda field: field[0].startswith("_")))


class Preview:
    def __init__(self, value, room, runs_code=False):
        """Only with `runs_code` is a repr of the program's called."""
        self.truncated = False
        self.runs_code = runs_code
        self.open = []
        self.text = self.show(value, room)

    def show(self, value, room):
        try:
            return self.describe(value, room)
        except Exception as error:
            return "<%s whose repr raised %s>" % (name_of(type(value)), name_of(type(error)))

    def describe(self, value, room):
        kind = type(value)
        if id(kind) in standard.ATOMS and not is_a(value, TEXTS):
            return self.clip(repr(value), room)
        # A trace shows every local at every line, so the commonest types take a short way.
        if kind is str:
            return self.clip(repr(value[:room]), room)
        if kind is list:
            return self.join(value, "[", value, len(value), self.show, "]", room)
        if kind is dict:
            return self.join(value, "{", value.items(), len(value), self.pair, "}", room)
        name, contents = name_of(kind), containers.contents_of(value)
        is_large = contents is not None and contents.size > SMALL
        if self.runs_code and has_own_repr(value) and (not is_large or containers.is_array(value)):
            return self.clip(reflect.plain_text(repr(value)), room)
        base = next((base for base in TEXTS if is_a(value, base)), None)
        if base and reflect.field(value, "_value_") is None:
            return self.clip(repr(base.__getitem__(value, slice(room))), room)
        if containers.is_numpy(value):
            return self.numpy(value, contents, room)
        if field_names(value):
            return self.fields(value, dict(zip(field_names(value), contents.items)), room)
        if contents is None or (has_own_repr(value) and not is_large) or is_struct(value):
            text = self.standard(value, room)
            if text is not None:
                return self.clip(text, room)
        if contents is not None and (contents.size > 0 or not reflect.fields_of(value)):
            opening, closing = contents.brackets
            if contents.size == 0 and not reflect.is_exactly(value, list, tuple, dict):
                return name + "()"
            if not reflect.is_exactly(value, list, tuple, set, dict):
                opening, closing = name + "(" + opening, closing + ")"
            elif kind is tuple and contents.size == 1:
                closing = ",)"
            write = self.pair if contents.is_mapping else self.show
            return self.join(value, opening, contents.items, contents.size, write, closing, room)
        fields = shown_fields(value)
        # A compiled class keeps its data out of sight.
        if not fields and type(class_attribute(kind, "__new__")) is types.BuiltinFunctionType:
            if reflect.owner_of(kind, "__new__") is not object or not reflect.flags_of(kind) & reflect.HEAP_TYPE:
                return "<%s object>" % name
        return self.fields(value, fields, room)

    def standard(self, value, room):
        if any(value is outer for outer in self.open):
            return "[Circular]"
        is_deep = len(self.open) >= MAX_DEPTH
        self.open.append(value)
        try:
            return standard.text_of(value, lambda part: "…" if is_deep else self.show(part, room))
        finally:
            self.open.pop()

    def numpy(self, value, contents, room):
        def item(each, left):
            is_number = containers.is_numpy(each) and reflect.owner_of(type(each), "dtype") and each.ndim == 0
            return self.show(each.item() if is_number and each.dtype.kind in "biufcSU" else each, left)

        if not containers.is_array(value):
            # A record can hold objects.
            return "<void object>" if name_of(type(value)) == "void" else self.clip(repr(value), room)
        if contents is None:
            return "array(%s)" % self.show(value.item(), room)
        is_row = bool(self.open) and containers.is_array(self.open[-1])
        opening, closing = ("[", "]") if is_row else ("array([", "], dtype=%s)" % value.dtype.name)
        return self.join(value, opening, contents.items, contents.size, item, closing, room)

    def pair(self, item, room):
        key = self.show(item[0], max(room // 2, 20))
        return key + ": " + self.show(item[1], max(room - len(key), 20))

    def fields(self, value, fields, room):
        def write(item, left):
            return item[0] + "=" + self.show(item[1], max(left - len(item[0]), 20))

        return self.join(value, name_of(type(value)) + "(", fields.items(), len(fields), write, ")", room, "fields")

    def join(self, value, opening, items, count, write, closing, room, noun="items"):
        if id(value) in map(id, self.open):
            return "[Circular]"
        if len(self.open) >= MAX_DEPTH and count > 0:
            self.truncated = True
            return opening + "…" + closing
        self.open.append(value)
        parts = []
        left = room - len(opening) - len(closing)
        try:
            for item in items:
                if parts and left < 12:
                    break
                # One long item leaves some room for the next.
                parts.append(write(item, max(left if len(parts) == count - 1 else left * 2 // 3, 20)))
                left -= len(parts[-1]) + 2
        finally:
            self.open.pop()
        if len(parts) < count:
            self.truncated = True
            parts.append("… %d %s" % (count, noun) if noun == "items" else "…")
        return opening + ", ".join(parts) + closing

    def clip(self, text, room):
        if len(text) <= room:
            return text
        self.truncated = True
        return text[: room - 1] + "…"
