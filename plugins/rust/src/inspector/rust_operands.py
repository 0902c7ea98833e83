# pyright: reportMissingImports=false
"""
Values as the evaluator computes with them. An operand is one of these classes, a `bool`, a function of Python's, or
one of the engine's values. `view` turns the last into the first, and `present` turns them back.
"""

from __future__ import annotations

import itertools
import math
import re
import struct
from typing import Any, Callable, Iterable, Iterator

from . import engine
from .rust_program import last_name, primitive, without_generics
from .rust_summaries import TIME_TEXTS, range_text
from .shapes import Fields, Holder, Items, Leaf, Made, Pairs, Text
from .views import scalar_text, shape_of

MOST_BYTES = 1 << 26
MOST_SHOWN = 10_000
MOST_DEREFS = 16
PRELUDE = {"Some": "Option", "None": "Option", "Ok": "Result", "Err": "Result"}


class Panic(ValueError):
    def __init__(self, message: str) -> None:
        super().__init__(f"it would panic: {message}")


class Operand:
    # The engine's value that it was read from.
    place: Any = None
    type: Any = None


class Int(int, Operand):
    """With no type, it is a literal that has yet to meet one."""

    def __new__(cls, number: int, type: str | None = None) -> Int:
        made = super().__new__(cls, number)
        made.type = type
        return made


class Float(float, Operand):
    def __new__(cls, number: float, type: str | None = None) -> Float:
        if type == "f32" and math.isfinite(number):
            is_finite = abs(number) < 3.4028235677973366e38
            number = struct.unpack("f", struct.pack("f", number))[0] if is_finite else math.copysign(math.inf, number)
        made = super().__new__(cls, number)
        made.type = type
        return made


class Char(str, Operand):
    type = "char"


class Str(bytes, Operand):
    address: int | None = None

    def __new__(cls, data: bytes | str, type: str = "&str", address: int | None = None) -> Str:
        made = super().__new__(cls, data.encode(errors="surrogateescape") if isinstance(data, str) else data)
        made.type, made.address = type, address
        return made

    @property
    def text(self) -> str:
        return self.decode(errors="surrogateescape")


class Seq(Operand):
    """An array, a slice, a set or their like. Its items are read when they are asked for."""

    def __init__(self, count: int, item: Callable[[int], Any], type: str = "&[_]", brackets: str = "[]") -> None:
        self.count, self.item, self.type, self.brackets = count, item, type, brackets
        # Set if the items lie side by side in the program's memory.
        self.address: int | None = None

    def __iter__(self) -> Iterator[Any]:
        return map(self.item, range(self.count))


class Map(Operand):
    def __init__(self, count: int, pair: Callable[[int], Any], type: str) -> None:
        self.count, self.pair, self.type = count, pair, type

    def __iter__(self) -> Iterator[Any]:
        return (tuple_of(*self.pair(index)) for index in range(self.count))


class Record(Operand):
    """A struct, a tuple, whose label is empty, or an enum's variant."""

    # For a name that no source file declares. It is known only once it meets a value of its enum.
    is_assumed = False

    def __init__(self, label: str, fields: dict[str, Any], type: str = "") -> None:
        self.label, self.fields, self.type = label, fields, type or label

    def __getitem__(self, name: int | str) -> Any:
        return self.fields[str(name)]

    @property
    def is_positional(self) -> bool:
        return all(name.isdigit() for name in self.fields)


class Iter(Operand):
    type = "impl Iterator"
    # The slice or the text that it goes over, if it is no more than that.
    source: Any = None

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = iter(items)

    def __iter__(self) -> Iterator[Any]:
        return self.items


class Ref(Operand):
    def __init__(self, target: Any) -> None:
        self.target = target


class Pointer(Operand):
    """One that leads to no value: null, or of a function."""

    type = "pointer"

    def __init__(self, address: int) -> None:
        self.address = address


def tuple_of(*items: Any) -> Record:
    return variant("", *items)


def variant(label: str, *items: Any) -> Record:
    owner = PRELUDE.get(label) or label or ("tuple" if items else "()")
    return Record(label, {str(index): each for index, each in enumerate(items)}, owner)


def option(value: Any) -> Record:
    return variant("None") if value is None else variant("Some", value)


def ordering(sign: int) -> Record:
    return Record(("Less", "Equal", "Greater")[sign + 1], {}, "Ordering")


def usize(number: int) -> Int:
    return Int(number, "usize")


def listed(items: Iterable[Any], type: str = "Vec<_>", brackets: str = "[]") -> Seq:
    held = list(items)
    return Seq(len(held), held.__getitem__, type, brackets)


def bytes_of(data: bytes, address: int | None = None) -> Seq:
    made = Seq(len(data), lambda index: Int(data[index], "u8"), "&[u8]")
    made.address = address
    return made


def bits_of(type: str | None) -> int:
    digits = re.search(r"\d+", type or "i32")
    return int(digits[0]) if digits else 8 * engine.word_size()


def bounds_of(type: str | None) -> tuple[int, int]:
    size = 1 << bits_of(type)
    return (0, size - 1) if type and type[0] == "u" else (-size // 2, size // 2 - 1)


def wrapped(number: int, type: str | None) -> Int:
    low, high = bounds_of(type)
    return Int((number - low) % (high - low + 1) + low, type)


def is_engines(value: Any) -> bool:
    return hasattr(value, "type_name")


def derefs(value: Any) -> Iterator[Any]:
    """The operand, and then each that it points to or wraps."""
    for _ in range(MOST_DEREFS):
        if isinstance(value, Operand) and value.place is not None:
            value = value.place
        yield value
        holder: Any = shape_of(value) if getattr(value, "kind", "") in ("pointer", "struct", "made") else value
        if not isinstance(holder, (Ref, Holder)):
            return
        value = holder.target


def view(value: Any) -> Any:
    """Past any references, boxes and cells."""
    for _ in range(MOST_DEREFS):
        if isinstance(value, Ref):
            value = value.target
            continue
        if not is_engines(value):
            return value
        shape: Any = None if value.kind in ("scalar", "char") else shape_of(value)
        if isinstance(shape, Holder):
            value = shape.target
            continue
        made = _read(value, shape)
        if isinstance(made, Operand) and value.kind != "made":
            made.place = value
        return made
    raise ValueError("it points to itself")


def _read(value: Any, shape: Any) -> Any:
    if shape is None:
        return _scalar(value)
    if value.kind == "made" and isinstance(shape, Leaf):
        raise ValueError(getattr(shape, "reason", "its value cannot be read"))
    if isinstance(shape, Text):
        if (shape.length or 0) > MOST_BYTES:
            raise ValueError("its text is too long to compute with, or has no value yet")
        return Str(shape.read(MOST_BYTES), value.type_name, shape.address)
    if isinstance(shape, Pairs):
        return Map(shape.count, shape.pair, value.type_name)
    if isinstance(shape, Items):
        made = Seq(shape.count, shape.item, value.type_name, shape.brackets)
        spans = list(itertools.islice(shape.spans(), 2)) if shape.spans and shape.brackets == "[]" else []
        made.address = value.address if value.kind == "array" else spans[0][0] if len(spans) == 1 else None
        return made
    if value.kind == "pointer":
        return Pointer(value.number())
    if value.kind == "enum":
        return Record(scalar_text(value), {}, value.type_name)
    label = shape.label if isinstance(shape, Fields) else last_name(value.type_name)
    return Record(label, dict(getattr(shape, "fields", ())), value.type_name)


def _scalar(value: Any) -> Any:
    if not value.size:
        return tuple_of()
    scalar, type = value.scalar(), primitive(value.real_name)
    if scalar == "<optimized out>":
        raise ValueError("the compiler has optimised it out")
    if isinstance(scalar, bool):
        return scalar
    if type == "char":
        return Char(chr(scalar))
    return Float(float(scalar), type) if type and type[0] == "f" else Int(int(scalar), type)


def type_of(value: Any) -> str:
    if isinstance(value, Ref):
        return "&" + type_of(value.target)
    if isinstance(value, (Int, Float)):
        return value.type or ("f64" if isinstance(value, Float) else "i32" if abs(value) < 1 << 31 else "i64")
    return "bool" if isinstance(value, bool) else value.type if isinstance(value, Operand) else "closure"


def path_of(value: Any) -> str:
    """Of its type, without generic arguments."""
    return without_generics(type_of(value))


def is_users_type(value: Any) -> bool:
    """Whether it is a struct or an enum from outside the standard library."""
    return isinstance(value, Record) and value.place is not None and not re.match(r"(std|core|alloc)::|\(", value.type)


def item_size(value: Seq) -> int:
    first = value.item(0) if value.count else None
    return first.size if first is not None and is_engines(first) else 1


def float_text(number: Float) -> str:
    """The shortest that reads back the same."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else repr(float(number))
    texts = (float("%.*g" % (digits, number)) for digits in range(1, 18))
    return repr(next(each for each in texts if Float(each, number.type) == number))


def present(value: Any) -> Any:
    """As previews take it."""
    if isinstance(value, Ref):
        return present(value.target)
    if is_engines(value):
        return value
    if isinstance(value, Operand) and value.place is not None:
        return value.place
    if isinstance(value, (bool, Int)):
        return Made(type_of(value), scalar=value if isinstance(value, bool) else int(value))
    return Made(type_of(value), _shape(value))


def _shape(value: Any) -> Any:
    if isinstance(value, Iter):
        items = list(itertools.islice(value, MOST_SHOWN + 1))
        if len(items) > MOST_SHOWN:
            raise ValueError(f"the iterator has more than {MOST_SHOWN} items: add `.take(n)` or `.count()`")
        value = listed(items)
    if isinstance(value, Str):
        return Text(None, data=bytes(value))
    if isinstance(value, Seq):
        shape = Items(value.count, lambda index: present(value.item(index)), value.brackets)
        if value.count and type_of(view(value.item(0))) == "u8":
            data = None if value.address else bytes(view(each) for each in value)
            shape.text = Text(value.address, value.count, data=data)
        return shape
    if isinstance(value, Map):
        return Pairs(value.count, lambda index: [present(each) for each in value.pair(index)])
    if isinstance(value, Record):
        if value.is_assumed:
            raise LookupError(f"no variable, constant or variant here is named `{value.label}`")
        fields = [(name, present(each)) for name, each in value.fields.items()]
        text = _summary(value)
        return Leaf(text) if text else Fields(value.label, fields, value.is_positional)
    if isinstance(value, Float):
        return Leaf(float_text(value))
    if isinstance(value, Pointer):
        return Leaf(hex(value.address))
    return Leaf(repr(str(value)) if isinstance(value, Char) else "<function>")


def _summary(value: Record) -> str | None:
    if value.type in TIME_TEXTS:
        return TIME_TEXTS[value.type](value["secs"], value["nanos"])
    if value.type.startswith("Range") and all(isinstance(each, Int) for each in value.fields.values()):
        return range_text(value.label, {name: str(int(each)) for name, each in value.fields.items()})
    return None
