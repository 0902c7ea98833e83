"""The standard library's values, as a programmer thinks of them."""

from __future__ import annotations

import datetime
import fractions
import os
import re
from typing import Any, Callable

from . import containers, rtti, spelling
from .containers import Cursor, Optional, Owner, Sequence, String, Time, Variant, family, is_llvm, view
from .layout import Type
from .native import engine, shapes
from .objects import Object, builtin, symbols

EXCEPTION = re.compile(r"\w*exception|\w+_error|invalid_argument|out_of_range|bad_\w+|failure")
BYTES = "unsigned char", "std::byte"
UNITS = {"1/1000000000": "ns", "1/1000000": "us", "1/1000": "ms", "1": "s", "60": "min", "3600": "h", "86400": "d"}
LEAST_TEXT = 256
Fields, Holder, Leaf, Made, Text = shapes.Fields, shapes.Holder, shapes.Leaf, shapes.Made, shapes.Text

# By name: whether a class is an exception, and whether it has virtual methods.
_classes: dict[str, tuple[bool, bool]] = {}


def shape_of(value: Any) -> Any:
    name = value.real_name
    if _classes.get(name) == (False, False):
        return None
    whole = Object.of(value, is_concrete=True)
    kind = family(whole.type)
    if kind in SPECIAL:
        return SPECIAL[kind](whole)
    if kind in containers.LAYOUTS:
        # An engine's printer would do no better, and may crash.
        return shape_of_view(view(whole), kind) or Fields("", value.fields())
    if name not in _classes:
        _classes[name] = is_exception(whole.type), whole.type.is_polymorphic
    if _classes[name][0] and whole.address:
        own = [each for each in value.fields() if not each[0].startswith(("_M_", "__"))]
        return _exception(rtti.of_object(whole.address), own)
    if not _classes[name][1] or kind:
        return None
    # A virtual base is reached through each class that derives from it.
    return Fields(_label(whole.type.name), list({(each[0], each[1].address): each for each in value.fields()}.values()))


def shape_of_elements(value: Any) -> Any:
    """Of a pointer or an array, if it holds wide characters or bytes."""
    whole = Object.of(value)
    item = whole.type.target
    address = whole.number() if value.kind == "pointer" else whole.address
    if not address or item.kind not in ("int", "enum"):
        return None
    count = whole.type.count if value.kind == "array" else None
    if {item.name, *item.aliases} & set(containers.CHARACTERS[1:]) and count != 0:
        return Text(address, width=item.size, limit=count)
    if count is not None:
        items = shapes.contiguous(address, count, item.native())
        data = engine.read(address, min(count, 1 << 16)) if spelling.plain(item.name) in BYTES else b""
        # What follows the zeros of a long buffer is not known.
        items.text = data and Text(address, len(data.rstrip(b"\0")) if len(data) == count else count)
        return items if item.name != "char" else None
    is_text = spelling.plain(item.name) in (*BYTES, "signed char") and _is_text(address)
    return Text(address) if is_text else None


def is_exception(of: Type) -> bool:
    return any(EXCEPTION.fullmatch(family(each)) for each in of.ancestry())


def shape_of_view(seen: Any, kind: str = "") -> Any:
    if isinstance(seen, String):
        return seen.text()
    if isinstance(seen, Sequence):
        return _collection(seen, kind)
    if isinstance(seen, Cursor):
        return Leaf("end") if seen.walk.is_end(seen.at) else Holder(seen.item().shown(), "→ ")
    if isinstance(seen, Owner):
        address = seen.pointer.word()
        target = address and seen.pointer.shown().target()
        return shapes.pointer_to(address, target) if target else Leaf("expired" if kind == "weak_ptr" else hex(address))
    if isinstance(seen, (Optional, Variant)):
        return Holder(seen.value.shown()) if seen.value else Leaf("nullopt" if kind == "optional" else "valueless")
    if isinstance(seen, Time):
        return Leaf(_time(seen))
    if isinstance(seen, list):
        names = ("first", "second") if kind == "pair" else map(str, range(len(seen)))
        return Fields("", [(name, each.shown()) for name, each in zip(names, seen)], positional=True)
    return seen and Holder(seen.shown())


def _is_text(address: int) -> bool:
    try:
        return shapes.reads_as_text(Text(address).read(LEAST_TEXT))
    except Exception:
        return False


def _label(name: str) -> str:
    return spelling.template_of(spelling.split(name)[-1])[0]


def _collection(items: Sequence, kind: str) -> Any:
    if items.flat:
        return shapes.contiguous(items.begin, items.size, items.flat.native(), spelling.plain(items.flat.name) in BYTES)
    if "map" in kind:
        shape = shapes.Pairs(items.size, lambda index: [each.shown() for each in view(items.item(index))])
    else:
        shape = shapes.Items(items.size, lambda index: items.item(index).shown(), "{}" if "set" in kind else "[]")
    if items.walk is containers.BITS:
        shape.spans = lambda: [(items.begin // 8, (items.size + 7) // 8)]
    else:
        shape.spans = lambda: ((each.address, each.type.size) for each in map(items.item, range(items.size)))
    return shape


def _time(time: Time) -> str:
    ticks = time.ticks.number()
    duration = "%s%s" % (ticks, UNITS.get(str(time.period)) or "[%s]s" % time.period)
    if not time.clock:
        return duration
    try:
        seconds, nanoseconds = divmod(round(fractions.Fraction(ticks) * time.period * 10**9), 10**9)
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
        if time.clock == "system_clock":
            return "%s%s UTC" % (moment, (".%09d" % nanoseconds).rstrip("0").rstrip("."))
    except (OverflowError, ValueError):
        pass
    return "%s since the epoch of %s" % (duration, time.clock)


def _exception(thrown: rtti.Thrown, own: list[tuple[str, Any]]) -> Any:
    fields = [("what", Made("const char *", Text(thrown.message)))] if thrown.message else []
    cause = (
        [("cause", Made("std::exception_ptr", _exception(rtti.of_thrown(thrown.cause), [])))] if thrown.cause else []
    )
    return Fields(thrown.name, [*fields, *own, *cause])


def _category(value: Object) -> str:
    return re.sub(r"^(std::)?_*|_error_category$", "", rtti.of_object(value.word(1)).name)


def error_message(value: Object) -> bytes | None:
    """That of an error code which holds an errno."""
    is_errno = _category(value) in ("generic", "system")
    return os.strerror(value.part(builtin("int"), 0).number()).encode() if is_errno else None


def _error_code(value: Object) -> Any:
    number = value.part(builtin("int"), 0).number()
    message = number and error_message(value)
    return Leaf("%s:%d%s" % (_category(value), number, " (%s)" % message.decode() if message else ""))


def _arguments_in(symbol: str | None, template: str) -> list[str]:
    """Those of a class that a symbol belongs to. It is all that says what an `any` or a `function` holds."""
    parts = spelling.split(spelling.signature(re.sub("^vtable for ", "", symbol or ""))[0])
    return [spelling.template_of(each)[1] for each in parts if re.match(template, each)][0]


def held_by_any(value: Object) -> Object | str | None:
    """Only the name of its type, if the debug information lacks that."""
    if not value.word():
        return None
    symbol = engine.symbol_at(value.word())
    name = _arguments_in(symbol, r"_Manager_|_\w+Handler")[0]
    base = re.sub(r" const\b|\*+$", "", name)
    if set(base.split()) <= set(spelling.BUILT_IN):
        held = builtin(base)
    else:
        held = symbols.find_type(base, [""], None) or symbols.find_type(spelling.shorten(base), [""], None)
    if not held:
        return name
    for _ in range(len(name) - len(name.rstrip("*"))):
        held = held.pointer()
    is_inside = re.search("_Manager_internal|_SmallHandler", symbol)
    return value.part(held, engine.word_size()) if is_inside else Object(held, value.word(1))


def _any(value: Object) -> Any:
    held = held_by_any(value)
    return (
        Holder(held.shown()) if isinstance(held, Object) else Leaf("<%s>" % spelling.shorten(held) if held else "empty")
    )


def _function(value: Object) -> Any:
    llvm, held = is_llvm(value.type), containers.function_holder(value)
    if not held:
        return Leaf("nullptr")
    symbol = engine.symbol_at(shapes.word(held) if llvm else value.find("_M_invoker").word())
    name = _arguments_in(symbol, "__func<|_Function_handler<")[not llvm]
    if "(*)" not in re.sub(r"<.*>|\{.*\}", "", name):
        return Leaf("<%s>" % spelling.shorten(name))
    address = shapes.word(held + engine.word_size()) if llvm else value.word()
    return Leaf("%#x <%s>" % (address, spelling.shorten(engine.symbol_at(address) or "??")))


def _bitset(value: Object) -> Any:
    count = containers.number_in(value.type, 0)
    bits = format(int.from_bytes(value.read(), "little"), "0%db" % count)
    return Leaf("0b" + bits[-count:]) if 0 < count <= 64 else Text(None, data=bits[len(bits) - count :].encode())


def _halves(value: Object) -> list[Object]:
    return [value.part(value.type.argument(0), offset) for offset in (0, value.type.size // 2)]


def _date(value: Object) -> Any:
    year, month, day = (value.member(each) for each in value.type.members)
    return Leaf("%04d-%02d-%02d" % (year.part(builtin("short"), 0).number(), month.read()[0], day.read()[0]))


def _expected(value: Object) -> Any:
    if not value.find("_M_has_value", "__has_val_").number():
        return Fields("unexpected", [("error", value.find("_M_unex", "__unex_").shown())], positional=True)
    return Holder(value.find("_M_val", "__val_").shown())


SPECIAL: dict[str, Callable[[Object], Any]] = {
    **dict.fromkeys(containers.STREAMS, lambda value: containers.stream_text(value).text()),
    "path": lambda value: containers.path_text(value).text(),
    "error_code": _error_code,
    "error_condition": _error_code,
    "exception_ptr": lambda value: _exception(rtti.of_thrown(value.word()), []) if value.word() else Leaf("nullptr"),
    "mutex": lambda value: Leaf("locked" if value.find("__lock").number() else "unlocked"),
    "complex": lambda value: Leaf("(%r, %r)" % tuple(each.number() for each in _halves(value))),
    "any": _any,
    "function": _function,
    "bitset": _bitset,
    "year_month_day": _date,
    "expected": _expected,
}
