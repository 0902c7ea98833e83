"""Shows values and reads fields without running the program's code: only the slots of built-in types are used."""

from __future__ import annotations

import sys
from _collections import deque  # pyright: ignore[reportMissingImports]
from _weakref import ref

from .writer import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Tuple

    # The ids of the values that this one lies in.
    Outer = Tuple[int, ...]
    Show = Callable[[Any, int, Outer], str]

ROOM = 160
TEXT_ROOM = 1000
DEEP = (0, 0)
CIRCULAR = "[Circular]"
MISSING: Any = object()

_mro_of = type.__dict__["__mro__"].__get__
_dict_of_class = type.__dict__["__dict__"].__get__
_name_of = type.__dict__["__name__"].__get__
_args_of = BaseException.__dict__["args"].__get__
_Function = type(lambda: 0)
_Slot = type(_Function.__dict__["__globals__"])
_Getter = type(_Function.__dict__["__code__"])
_Method = type((lambda: 0).__get__(0))
_BASE = id(MISSING) >> 4

_SEQUENCES = ((list, "[]"), (tuple, "()"), (set, "{}"), (frozenset, "{}"), (deque, "[]"))
_RUNNER_FIELDS = ("_testMethodName", "_outcome", "_testMethodDoc", "_cleanups", "_subtest", "_type_equality_funcs")
# Their own `repr` reaches nothing of the program's.
_PLAIN = {
    "builtins": ("range", "complex", "ellipsis", "NotImplementedType"),
    "datetime": ("date", "timedelta", "timezone", "datetime", "time"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("PosixPath", "WindowsPath", "PurePosixPath", "PureWindowsPath"),
    "re": ("Pattern", "Match"),
    "uuid": ("UUID",),
}


class Shape:
    """How to look at the instances of one class. It holds no reference to a class that could otherwise be freed."""

    __slots__ = ("name", "show", "has_identity", "is_container", "is_code", "dict_in", "slots", "watch")

    def __init__(self, kind: type) -> None:
        key = id(kind)
        self.watch = ref(kind, lambda _: _shapes.pop(key, None))
        self.name: str = _name_of(kind)
        self.has_identity = True
        self.is_container = issubclass(kind, (list, dict, set, deque, bytearray))
        self.is_code = issubclass(kind, (type, type(sys), _Function, _Method, type(len)))
        self.dict_in = -1
        self.slots: list[tuple[str, int]] = []
        for depth, base in enumerate(_mro_of(kind)):
            members = _dict_of_class(base)
            if self.dict_in < 0 and type(members.get("__dict__")) in (_Getter, _Slot):
                self.dict_in = depth
            if "__slots__" in members:
                self.slots += [(name, depth) for name, member in members.items() if type(member) is _Slot]
        self.show = self._choose(kind)

    def _choose(self, kind: type) -> Show:
        name = self.name
        if any(_name_of(base) == "Enum" and _module_of(base) == "enum" for base in _mro_of(kind)):
            self.has_identity = False
            return lambda value, room, outer: name + "." + _member_name(value)
        if kind is bool or kind is type(None) or _is_plain(kind):
            self.has_identity = False
            return _show_plain
        for base, show in ((str, _show_text), (bytes, _show_bytes), (int, _show_int), (float, _show_float)):
            if kind is base:
                self.has_identity = False
                return show
            if issubclass(kind, base):
                return _named(name, show)
        if issubclass(kind, bytearray):
            return lambda value, room, outer: "%s(%s)" % (name, _show_bytes(bytearray.copy(value), room, outer))
        if issubclass(kind, dict):
            return _show_dict if kind is dict else _named(name, _show_dict)
        if issubclass(kind, tuple) and type(class_member(kind, "_fields")) is tuple:
            return _show_named_tuple
        for base, brackets in _SEQUENCES:
            if issubclass(kind, base):
                show = _sequence(base, brackets)
                return show if kind is base and base not in (frozenset, deque) else _named(name, show)
        if issubclass(kind, BaseException):
            return _show_exception
        packages = {(_module_of(base), _name_of(base)) for base in _mro_of(kind)}
        if ("unittest", "TestCase") in packages:
            return _show_test_case
        if (_module_of(kind), name) == ("numpy", "ndarray"):
            return lambda value, room, outer: "array(shape=%r, dtype=%s)" % (value.shape, value.dtype.name)
        if ("pandas", "NDFrame") in packages:
            return _show_table
        return _show_code if self.is_code else _show_object

    def dict_of(self, value: Any) -> dict[str, Any] | None:
        if self.dict_in < 0:
            return None
        found = _dict_of_class(_mro_of(type(value))[self.dict_in])["__dict__"].__get__(value)
        return found if issubclass(type(found), dict) else None


_shapes: dict[int, Shape] = {}


def shape_of(value: Any) -> Shape:
    shape = _shapes.get(id(type(value)))
    if shape is None:
        shape = _shapes[id(type(value))] = Shape(type(value))
    return shape


def identity(value: Any) -> int:
    """The address, made short."""
    return ((id(value) >> 4) ^ _BASE) + 1


def preview(value: Any, room: int, outer: Outer = ()) -> str:
    return (_shapes.get(id(type(value))) or shape_of(value)).show(value, room, outer)


def encode(value: Any) -> str:
    """A value as an event holds it."""
    kind = type(value)
    if kind is str:
        return quote(repr(value) if len(value) <= TEXT_ROOM else _show_text(value, TEXT_ROOM, ()))
    if value is MISSING:
        return "null"
    shape = _shapes.get(id(kind)) or shape_of(value)
    text = quote(shape.show(value, ROOM, ()))
    return "[%s,%d]" % (text, ((id(value) >> 4) ^ _BASE) + 1) if shape.has_identity else text


def field(owner: Any, name: str) -> Any:
    """What `owner.name` holds, or MISSING if it would take code to tell."""
    kind = type(owner)
    if issubclass(kind, type):
        found = class_member(owner, name)
    else:
        fields = (_shapes.get(id(kind)) or shape_of(owner)).dict_of(owner)
        found = MISSING if fields is None else dict.get(fields, name, MISSING)
        if found is not MISSING:
            return found
        found = class_member(kind, name)
        if type(found) is _Slot or _name_of(type(found)) == "_tuplegetter":
            try:
                return found.__get__(owner)
            except (AttributeError, TypeError):
                return MISSING
    return found if class_member(type(found), "__get__") is MISSING else MISSING


def class_member(kind: type, name: str) -> Any:
    for base in _mro_of(kind):
        found = _dict_of_class(base).get(name, MISSING)
        if found is not MISSING:
            return found
    return MISSING


def describe_error(error: BaseException) -> str:
    """Its class and message, as far as its arguments tell."""
    args = _args_of(error)
    message = args[0][:4000] if len(args) == 1 and type(args[0]) is str else ", ".join(preview(a, 500) for a in args)
    return _name_of(type(error)) + (": " + message if message else "")


def _module_of(kind: type) -> str:
    module = type.__dict__["__module__"].__get__(kind) if "__module__" in _dict_of_class(kind) else None
    if module is None and not type.__dict__["__flags__"].__get__(kind) & 512:
        module = type.__dict__["__module__"].__get__(kind)
    return module.partition(".")[0] if type(module) is str else ""


def _is_plain(kind: type) -> bool:
    module = _module_of(kind)
    if _name_of(kind) not in _PLAIN.get(module, ()):
        return False
    # A project may have a module of the same name.
    path = field(sys.modules.get(module), "__file__")
    return type(path) is not str or path.startswith(sys.base_prefix)


def _member_name(member: Any) -> str:
    name = field(member, "_name_")
    return name if type(name) is str else preview(field(member, "_value_"), 40, DEEP)


def _show_plain(value: Any, room: int, outer: Outer) -> str:
    if value is None or value is True or value is False:
        return repr(value)
    zone = getattr(value, "tzinfo", None)
    if zone is not None and not _is_plain(type(zone)):
        return "%r in %s" % (value.replace(tzinfo=None), _name_of(type(zone)))
    try:
        text = repr(value)
    except AttributeError:
        # It is still being made.
        return _name_of(type(value)) + "()"
    return text if len(text) <= room + 40 else text[: room + 40] + "…"


def _show_text(value: str, room: int, outer: Outer) -> str:
    if str.__len__(value) <= room + 8:
        return str.__repr__(value)
    return repr(str.__getitem__(value, slice(room)) + "…")


def _show_bytes(value: Any, room: int, outer: Outer) -> str:
    base: Any = bytearray if type(value) is bytearray else bytes
    text = repr(bytes(base.__getitem__(value, slice(room))))
    return text[:-1] + "…" + text[-1] if base.__len__(value) > room else text


def _show_int(value: int, room: int, outer: Outer) -> str:
    bits = int.bit_length(value)
    return int.__repr__(value) if bits < 600 else "<int of %d bits>" % bits


def _show_float(value: float, room: int, outer: Outer) -> str:
    return float.__repr__(value)


def _named(name: str, show: Show) -> Show:
    return lambda value, room, outer: "%s(%s)" % (name, show(value, room, outer))


def _sequence(base: Any, brackets: str) -> Show:
    def show(value: Any, room: int, outer: Outer) -> str:
        count = base.__len__(value)
        if count == 0:
            return "set()" if brackets == "{}" else brackets
        if id(value) in outer:
            return CIRCULAR
        parts, inner = [], (*outer, id(value))
        if len(outer) < 3:
            share = room if count == 1 else max(room // min(count, 3), 16)
            for item in base.__iter__(value):
                parts.append(preview(item, share, inner))
                room -= len(parts[-1]) + 2
                if room < 4:
                    break
        if len(parts) < count:
            parts.append("… %d items" % count)
        return brackets[0] + ", ".join(parts) + ("," if base is tuple and count == 1 else "") + brackets[1]

    return show


def _show_dict(value: Any, room: int, outer: Outer) -> str:
    if id(value) in outer:
        return CIRCULAR
    count = dict.__len__(value)
    parts, inner = [], (*outer, id(value))
    if len(outer) < 3:
        share = room if count == 1 else max(room // 3, 16)
        for key, item in dict.items(value):
            parts.append(preview(key, 40, DEEP) + ": " + preview(item, share, inner))
            room -= len(parts[-1]) + 2
            if room < 4:
                break
    if len(parts) < count:
        parts.append("… %d items" % count)
    return "{" + ", ".join(parts) + "}"


def _show_named_tuple(value: Any, room: int, outer: Outer) -> str:
    return _show_fields(value, list(zip(class_member(type(value), "_fields"), tuple.__iter__(value))), room, outer)


def _show_exception(value: Any, room: int, outer: Outer) -> str:
    if id(value) in outer:
        return CIRCULAR
    args = [preview(each, room, (*outer, id(value))) for each in _args_of(value)[:3]]
    return "%s(%s)" % (_name_of(type(value)), ", ".join(args))


def _show_code(value: Any, room: int, outer: Outer) -> str:
    kind = type(value)
    if issubclass(kind, type):
        return "<class %s>" % _name_of(value)
    if kind is _Method:
        return _show_code(value.__func__, room, outer) if type(value.__func__) is _Function else "<method>"
    if kind is _Function or kind is type(len):
        return "<function %s>" % value.__name__
    name = field(value, "__name__")
    return "<module %s>" % name if type(name) is str else "<%s>" % _name_of(kind)


def _show_object(value: Any, room: int, outer: Outer) -> str:
    if id(value) in outer:
        return CIRCULAR
    shape = _shapes[id(type(value))]
    if len(outer) > 2 or room < 24:
        return shape.name + "(…)"
    own = shape.dict_of(value)
    fields = list(dict.items(own))[:24] if own else []
    for name, owner in shape.slots:
        try:
            fields.append((name, _dict_of_class(_mro_of(type(value))[owner])[name].__get__(value)))
        except AttributeError:
            pass
    if not fields and shape.dict_in < 0 and not shape.slots:
        return "<%s>" % shape.name
    return _show_fields(value, fields, room, outer)


def _show_test_case(value: Any, room: int, outer: Outer) -> str:
    if id(value) in outer:
        return CIRCULAR
    own = _shapes[id(type(value))].dict_of(value) or {}
    fields = [pair for pair in list(dict.items(own))[:32] if type(pair[0]) is str and pair[0] not in _RUNNER_FIELDS]
    return _show_fields(value, fields, room if len(outer) < 3 else 0, outer)


def _show_table(value: Any, room: int, outer: Outer) -> str:
    """Its storage is asked, so no method of a subclass runs."""
    try:
        return "%s(shape=%r)" % (_name_of(type(value)), tuple(map(len, reversed(field(value, "_mgr").axes))))
    except (AttributeError, TypeError):
        # It is still being made.
        return _name_of(type(value)) + "()"


def _show_fields(value: Any, fields: list[tuple[Any, Any]], room: int, outer: Outer) -> str:
    """Texts come first, as they tell one object from another in the least room."""
    parts, later, inner = [], [], (*outer, id(value))
    for pair in fields:
        name, item = pair
        if type(item) is not str or not item:
            later.append(pair)
        elif room >= 12 and type(name) is str:
            part = name + "=" + (repr(item) if len(item) < 20 else _show_text(item, max(room // 2, 16), outer))
            parts.append(part)
            room -= len(part) + 2
    for name, item in later:
        if room < 12:
            break
        if type(name) is str:
            part = name + "=" + (repr(item) if item is None else preview(item, room // 3, inner))
            parts.append(part)
            room -= len(part) + 2
    if len(parts) < len(fields):
        parts.append("…")
    return "%s(%s)" % (_name_of(type(value)), ", ".join(parts))
