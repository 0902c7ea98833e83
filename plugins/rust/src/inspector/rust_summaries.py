# pyright: reportMissingImports=false
"""Trait objects, times, errors and other types of the standard library whose fields do not say what they are."""

from __future__ import annotations

import contextlib
import datetime
import errno
import ipaddress
import os
import re
from typing import Any, Callable

from . import dialect, engine, views
from .shapes import Fields, Holder, Items, Leaf, Made, Text, contiguous, indexed, word

ERROR_KINDS = {
    **dict(ENOENT="NotFound", EACCES="PermissionDenied", EPERM="PermissionDenied", EEXIST="AlreadyExists"),
    **dict(EAGAIN="WouldBlock", EINTR="Interrupted", EINVAL="InvalidInput", EPIPE="BrokenPipe", ETIMEDOUT="TimedOut"),
    **dict(ECONNREFUSED="ConnectionRefused", ECONNRESET="ConnectionReset", ECONNABORTED="ConnectionAborted"),
    **dict(EADDRINUSE="AddrInUse", ENOTCONN="NotConnected", EISDIR="IsADirectory", ENOTDIR="NotADirectory"),
    **dict(ENOTEMPTY="DirectoryNotEmpty", ENOSPC="StorageFull", ENOMEM="OutOfMemory"),
}
ERROR_KIND = "std::io::error::ErrorKind"
MOST_METHODS = 12
# LLDB leaves these in the names of functions.
ESCAPE = re.compile(r"(?:(?<!\w)_)?\$(LT|GT|RF|BP|LP|RP|C|u[0-9a-f]{2})\$")
ESCAPES = {"LT": "<", "GT": ">", "RF": "&", "BP": "*", "LP": "(", "RP": ")", "C": ","}


class Summary(Leaf):
    """A text of its own, with fields below it."""

    def __init__(self, text: str, fields: list[tuple[str, Any]]) -> None:
        super().__init__(text)
        self.fields, self.count = fields, len(fields)

    def child(self, index: int) -> tuple[str, Any]:
        return self.fields[index]


def unescaped(name: str) -> str:
    if "$" not in name:
        return name
    return ESCAPE.sub(lambda each: ESCAPES.get(each[1]) or chr(int(each[1][1:], 16)), name).replace("..", "::")


def _symbols() -> Any:
    from .rust_program import symbols

    return symbols


def inside(value: Any, kind: str = "scalar") -> Any:
    """What lies inside wrappers such as Unique, NonNull and Cell, whose nesting changes between releases."""
    while value.kind != kind:
        value = next(field for _, field in value.fields() if field.size)
    return value


def duration_text(seconds: int, nanos: int) -> str:
    total = seconds * 10**9 + nanos
    digits, unit = next(
        each for each in ((9, "s"), (6, "ms"), (3, "µs"), (0, "ns")) if total >= 10 ** each[0] or not each[0]
    )
    return f"{total // 10**digits}.{total % 10**digits:0{digits}}".rstrip("0").rstrip(".") + unit


def range_text(label: str, bounds: dict[str, str]) -> str:
    return bounds.get("start", "") + ("..=" if "Inclusive" in label else "..") + bounds.get("end", "")


def _time(write: Callable[[int, int], str]) -> Callable[[Any], Summary]:
    def read(value: Any) -> Summary:
        while len(value.fields()) == 1:
            value = value.fields()[0][1]
        fields = [(name, inside(each)) for name, each in value.fields()]
        return Summary(write(*(each.number() for _, each in fields)), fields)

    return read


def _date(seconds: int, nanos: int) -> str:
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    return moment.isoformat() + f".{nanos:09}".rstrip("0").rstrip(".") + "Z"


def _range(value: Any) -> Summary | None:
    fields = value.fields()
    if any(each.kind not in ("scalar", "char") for _, each in fields):
        return None
    bounds = {name: views.scalar_text(each) for name, each in fields}
    text = range_text(value.real_name.partition("<")[0], bounds)
    return Summary(text + " (exhausted)" * (bounds.get("exhausted") == "true"), fields)


def trait_object(fat_pointer: Any, header: int = 0) -> Any:
    """`header` is the size of the counts that an `Rc` keeps before it."""
    vtable = fat_pointer.field("vtable").number()
    size, alignment = (word(vtable + each * engine.word_size()) for each in (1, 2))
    address = fat_pointer.field("pointer").number() + (header and max(header, alignment))
    type = _symbols().concrete_type(fat_pointer) or _type_by_methods(vtable)
    if type and _symbols().name_of(type).endswith("::StringError"):
        type = _symbols().type_named("alloc::string::String")
    if type and type.size == size:
        return Holder(type.at(address))
    return Summary(f"<{dialect.type_name(fat_pointer.real_name)} at {address:#x}>", fat_pointer.fields())


def _type_by_methods(vtable: int) -> Any:
    """The standard library's own vtables have no debug information."""
    symbols = _symbols()
    for index in range(3, MOST_METHODS):
        with contextlib.suppress(Exception):
            name = unescaped(symbols.linkage_name(word(vtable + index * engine.word_size())))
            name = re.match(r"<(.*) as [^<>]*>::\w+(::h\w+)?$", name)[1]  # pyright: ignore[reportOptionalSubscript]
            return symbols.type_named("alloc::string::String" if name.endswith("::StringError") else name)
    return None


def _variant(type_name: str, label: str) -> Made:
    return Made(type_name, Fields(label, []))


def _io_error(value: Any) -> Fields:
    """The low two bits of one word say what the rest is."""
    symbols, bits = _symbols(), word(value.address)
    tag, number = bits & 3, bits >> 32
    if tag < 2:
        held = symbols.type_named("std::io::error::" + ("SimpleMessage", "Custom")[tag]).at(bits - tag)
        return Fields(("Error", "Custom")[tag], held.fields())
    if tag == 3:
        names = {each: name for name, each in symbols.type_named(ERROR_KIND).at(0).enumerators().items()}
        return Fields("Error", [("kind", _variant(ERROR_KIND, names[number]))])
    kind = ERROR_KINDS.get(errno.errorcode.get(number, ""))
    code = symbols.type_named("i32").at(value.address + 4)
    message = Made("&str", Text(None, data=os.strerror(number).encode()))
    return Fields(
        "Os", [("code", code), *[("kind", _variant(ERROR_KIND, kind or ""))] * bool(kind), ("message", message)]
    )


def _weak(value: Any) -> Any:
    start = word(value.address)
    if start == (1 << 8 * engine.word_size()) - 1 or not word(start):
        return Leaf("(Weak, dropped)")
    return Summary("(Weak)", [("value", Made(value.type_name, counted(value)))])


def counted(value: Any) -> Any:
    """What an `Rc` or an `Arc` holds."""
    pointer, header = value.field("ptr").field("pointer"), 2 * engine.word_size()
    if pointer.kind == "pointer":
        return Holder(pointer.target().fields()[-1][1])
    if pointer.field("vtable"):
        return trait_object(pointer, header)
    start, length = pointer.field("data_ptr"), pointer.field("length").number()
    if re.search(r"Inner<(str|std::path::Path|std::ffi::\w+::OsStr)>", pointer.real_name):
        return Text(start.number() + header, length)
    _, offset, item = _symbols().members(start.type.pointee())[-1]
    return contiguous(start.number() + offset, length, item, "[u8]" in pointer.real_name)


def _remaining(value: Any) -> Any:
    """Of an iterator over a slice."""
    if not value.real_name.startswith("core::slice::"):
        return None
    start, item = inside(value.field("ptr"), "pointer").number(), value.type.argument(0)
    end = inside(value.field("end_or_len"), "pointer").number()
    rest = contiguous(start, (end - start) // item.size, item)
    return Fields(value.real_name.partition("<")[0].rpartition("::")[2], [("0", Made("&[_]", rest))], True)


def _chars(value: Any) -> Fields:
    start, end = (inside(value.field("iter").field(each), "pointer").number() for each in ("ptr", "end_or_len"))
    return Fields("Chars", [("0", Made("&str", Text(start, end - start)))], True)


def _linked_list(value: Any) -> Items:
    def elements(link: Any) -> Any:
        while True:
            node = inside(link.variant(), "pointer").target()
            yield node.field("element")
            link = node.field("next")

    return Items(value.field("len").number(), indexed(elements(value.field("head"))))


def _socket(value: Any) -> Summary:
    host = views.innermost(value.field("ip"))[1].text
    return Summary(f"{f'[{host}]' if ':' in host else host}:{value.field('port').number()}", value.fields())


def _address(value: Any) -> Summary:
    return Summary(str(ipaddress.ip_address(engine.read(value.address, value.size))), value.fields())


def _held_by_variant(value: Any) -> Holder:
    return Holder(value.variant().fields()[0][1])


def environment(value: Any, name: str) -> Any:
    """Of a closure or a future. LLDB misreads which await a future is at, so its insides are not shown."""
    found = re.search(r"(\w+)(?:::\{[^:]*\})*::\{(async_fn|async_block|closure)_env#\d+\}$", name)
    if not found or found[2] != "closure":
        return found and Leaf(f"<future of {'a block in ' * (found[2] == 'async_block')}{found[1]}>")
    return Fields("closure", [(each.replace("_ref__", "").replace("__", "."), held) for each, held in value.fields()])


def _opaque(value: Any) -> Summary:
    return Summary(dialect.shorten(value.real_name.partition("<")[0]) + " {…}", value.fields())


def atomic(value: Any) -> Any:
    number = inside(value, "pointer" if "Ptr" in value.real_name else "scalar")
    is_truth = re.search("AtomicBool|<bool>", value.real_name)
    return Holder(_symbols().type_named("bool").at(number.address) if is_truth else number)


TIME_TEXTS: dict[str, Callable[[int, int], str]] = {
    "Duration": duration_text,
    "SystemTime": _date,
    "Instant": lambda seconds, nanos: f"Instant({duration_text(seconds, nanos)})",
}
LAYOUTS: dict[str, Callable[[Any], Any]] = {
    **{name: _time(write) for name, write in TIME_TEXTS.items()},
    **dict.fromkeys(("Range", "RangeInclusive", "RangeFrom", "RangeTo", "RangeToInclusive"), _range),
    "Error": lambda value: _io_error(value) if value.real_name == "std::io::error::Error" else None,
    **dict.fromkeys(("Rc", "Arc"), counted),
    "Weak": _weak,
    **dict.fromkeys(("Context", "Waker", "Formatter", "Arguments", "JoinHandle"), _opaque),
    **dict.fromkeys(("Iter", "IterMut"), _remaining),
    "Chars": _chars,
    "LinkedList": _linked_list,
    **dict.fromkeys(("Ipv4Addr", "Ipv6Addr"), _address),
    **dict.fromkeys(("SocketAddrV4", "SocketAddrV6"), _socket),
    **dict.fromkeys(("Cow", "IpAddr", "SocketAddr"), _held_by_variant),
    "NonZero": lambda value: Holder(inside(value)),
    **dict.fromkeys(("Pin", "ManuallyDrop", "MaybeDangling"), lambda value: Holder(value.fields()[0][1])),
    "OnceCell": lambda value: Holder(value.field("inner")),
    **dict.fromkeys(("RwLockReadGuard", "RwLockWriteGuard"), lambda value: Holder(value.fields()[0][1])),
}
