"""Short texts for values. Their cost is bounded by the room given, not by the size of the value."""

import types

from . import containers, reflect, standard, tables
from .reflect import class_attribute, is_a, name_of

MAX_DEPTH = 3
# For a value that fits whole. Python's own stack sets this bound.
WHOLE_DEPTH = 60
TEXTS = (str, bytes, bytearray)
STOCK_MODULES = ("builtins", "collections", "types", "os", "argparse")
# A class's own repr is used for a collection up to this size.
SMALL = 100
TEST_CASE_FIELDS = frozenset(
    "_testMethodName _outcome _testMethodDoc _cleanups _subtest _type_equality_funcs _asyncioRunner _asyncioTestContext "
    "_asyncioTestLoop _asyncioCallsQueue _asyncioCallsTask".split()
)


class DoesNotFit(BaseException):
    pass


def runner_fields(value):
    case = reflect.loaded("unittest.case", "TestCase")
    return TEST_CASE_FIELDS if case and is_a(value, case) else ()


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
    for name in runner_fields(value):
        fields.pop(name, None)
    declared = class_attribute(type(value), "__dataclass_fields__")
    for name, field in declared.items() if type(declared) is dict else ():
        if reflect.field(field, "repr") is False:
            fields.pop(name, None)
    return dict(sorted(fields.items(), key=lambda field: field[0].startswith("_")))


class Preview:
    def __init__(self, value, room, runs_code=False, tries_whole=False):
        """Only with `runs_code` is a repr of the program's called."""
        self.truncated = False
        self.runs_code = runs_code
        self.open = []
        # So that the second try calls no repr again.
        self.reprs = {}
        self.is_whole, self.max_depth = tries_whole, WHOLE_DEPTH if tries_whole else MAX_DEPTH
        try:
            self.text = self.show(value, room)
        except DoesNotFit:
            self.is_whole, self.max_depth = False, MAX_DEPTH
            # The marks of cuts come on top, and the host would cut them off.
            self.text = self.show(value, room - min(room // 4, 100))

    def mark_cut(self):
        if self.is_whole:
            raise DoesNotFit
        self.truncated = True

    def show(self, value, room):
        try:
            return self.describe(value, room)
        except Exception as error:
            return "<%s whose repr raised %s>" % (name_of(type(value)), name_of(type(error)))

    def describe(self, value, room):
        kind = type(value)
        if id(kind) in standard.ATOMS and not is_a(value, TEXTS):
            # Python may refuse to write so many digits.
            is_huge = kind is int and value.bit_length() > 14_000
            return "<int of %d bits>" % value.bit_length() if is_huge else self.clip(repr(value), room)
        # A trace shows every local at every line, so the commonest types take a short way.
        if kind is str:
            return self.quote(value[: room + 1], room)
        if kind is list:
            return self.join(value, "[", value, len(value), self.show, "]", room)
        if kind is dict:
            return self.join(value, "{", value.items(), len(value), self.pair, "}", room)
        name, contents = name_of(kind), containers.contents_of(value)
        is_large = contents is not None and contents.size > SMALL
        if self.runs_code and self.reads_best_by_repr(value) and not is_large:
            if id(value) not in self.reprs:
                self.reprs[id(value)] = value, reflect.plain_text(repr(value))
            return self.clip(self.reprs[id(value)][1], room)
        base = next((base for base in TEXTS if is_a(value, base)), None)
        if base and reflect.field(value, "_value_") is None:
            return self.quote(base.__getitem__(value, slice(room + 1)), room)
        if containers.is_numpy(value):
            return self.numpy(value, contents, room)
        table = tables.table_of(value)
        if table:
            return self.table(value, table, room)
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

    def reads_best_by_repr(self, value):
        return has_own_repr(value) and not containers.is_array(value) and not standard.hides_contents(value)

    def table(self, value, table, room):
        opening = "%s(shape=%r" % (name_of(type(value)), table.shape)
        if table.is_frame:
            def write(column, left):
                return "%s: %s" % (self.show(column[0], max(left // 2, 20)), column[1])

            return self.join(value, opening + ", dtypes={", table.columns, table.shape[1], write, "})", room)
        ((name, dtype),) = table.columns
        return "%s, dtype=%s%s)" % (opening, dtype, "" if name is None else ", name=" + self.show(name, 40))

    def standard(self, value, room):
        if any(value is outer for outer in self.open):
            return "[Circular]"
        is_deep = len(self.open) >= self.max_depth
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
        facts = "], shape=%r, dtype=%s)" % (value.shape, value.dtype.name)
        opening, closing = ("[", "]") if is_row else ("array([", facts)
        return self.join(value, opening, contents.items, contents.size, item, closing, room)

    def pair(self, item, room):
        key = self.show(item[0], room if self.is_whole else max(room // 2, 20))
        return key + ": " + self.show(item[1], max(room - len(key), 20))

    def fields(self, value, fields, room):
        def write(item, left):
            return item[0] + "=" + self.show(item[1], max(left - len(item[0]), 20))

        return self.join(value, name_of(type(value)) + "(", fields.items(), len(fields), write, ")", room, "fields")

    def join(self, value, opening, items, count, write, closing, room, noun="items"):
        if id(value) in map(id, self.open):
            return "[Circular]"
        if len(self.open) >= self.max_depth and count > 0:
            self.mark_cut()
            return opening + ("… %d items" % count if noun == "items" else "…") + closing
        self.open.append(value)
        parts = []
        left = room - len(opening) - len(closing)
        try:
            for item in items:
                if (left < 0) if self.is_whole else (parts and left < (12 if len(parts) < count - 1 else 0)):
                    break
                # One long item leaves some room for the next.
                takes_all = self.is_whole or len(parts) == count - 1
                parts.append(write(item, max(left if takes_all else left * 2 // 3, 20)))
                left -= len(parts[-1]) + 2
        finally:
            self.open.pop()
        if self.is_whole and left < -2:
            raise DoesNotFit
        if len(parts) < count:
            self.mark_cut()
            parts.append("… %d %s" % (count, noun) if noun == "items" else "…")
        return opening + ", ".join(parts) + closing

    def clip(self, text, room):
        if len(text) <= room:
            return text
        self.mark_cut()
        return text[: room - 1] + "…"

    def quote(self, start, room):
        """The mark of a cut goes inside the quotes, and never into an escape."""
        text = repr(start)
        if len(text) <= room:
            return text
        self.mark_cut()
        while start and len(text) >= room:
            start = start[: -max((len(text) - room + 1) * len(start) // len(text), 1)]
            text = repr(start)
        end = -2 if type(start) is bytearray else -1
        return text[:end] + "…" + text[end:]
