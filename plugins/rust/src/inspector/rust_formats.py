# pyright: reportMissingImports=false
"""`format!`. A type that writes itself by hand is asked to."""

from __future__ import annotations

import decimal
import math
import re
from typing import Any, Callable

from .rust_calls import calls
from .rust_operands import (
    Char,
    Float,
    Int,
    Map,
    Record,
    Seq,
    Str,
    bits_of,
    derefs,
    float_text,
    is_engines,
    is_users_type,
    present,
    view,
)
from .rust_operators import address_of, has_own, is_range, name_of
from .rust_program import last_name
from .views import shape_of

HOLE = re.compile(r"\{\{|\}\}|\{\s*(\w*)\s*(?::([^}]*))?\}")
SPEC = re.compile(r"(?:(.)?([<^>]))?(\+?)(#?)(0?)(\w+\$|\d*)(?:\.(\w+\$|\d+))?([xXbop]?)(\??)")
ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}
CELLS = "Cell", "RefCell"
# Their `Debug` is as a derived one.
PLAIN = "Option Result Ordering Poll Bound ErrorKind Reverse ParseIntError IntErrorKind".split()


def interpolate(template: str, positional: list[Any], named: Callable[[str], Any]) -> str:
    following = iter(positional)

    def argument(name: str) -> Any:
        value = named(name) if name and not name.isdigit() else positional[int(name)] if name else next(following, None)
        if value is None:
            raise ValueError("the format has more holes than arguments")
        return value

    def count(text: str | None) -> int | None:
        return int(view(argument(text[:-1]))) if text and text.endswith("$") else int(text) if text else None

    def fill(hole: re.Match[str]) -> str:
        if hole[1] is None:
            return hole[0][0]
        spec = SPEC.fullmatch(hole[2] or "")
        if not spec:
            raise ValueError(f"the format `{hole[0]}` is not supported")
        filler, side, plus, alternate, zeros, width, precision, radix, is_debug = spec.groups()
        value, width = argument(hole[1]), count(width) or 0
        style = Style(bool(is_debug), bool(alternate), radix, count(precision))
        text = hex(address_of(value)) if radix == "p" else style.write(value)
        is_number = isinstance(view(value), (Int, Float))
        if is_number:
            text = plus + text if text[0] != "-" else text
            prefix = re.sub(r"^([-+]?(?:0[xbo])?).*", r"\1", text)
            text = prefix + text[len(prefix) :].rjust(width - len(prefix), "0") if zeros else text
        return format(text, f"{filler or ' '}{side or '<>'[is_number]}{width or ''}")

    return HOLE.sub(fill, template)


class Style:
    def __init__(
        self, is_debug: bool = False, is_alternate: bool = False, radix: str = "", precision: int | None = None
    ) -> None:
        self.is_debug, self.is_alternate, self.radix, self.precision = is_debug, is_alternate, radix, precision

    def write(self, value: Any) -> str:
        calls.check_time()
        wrappers = [last_name(each.type_name) for each in derefs(value) if is_engines(each)][:-1]
        text = self._write(view(value))
        for cell in (each for each in reversed(wrappers) if each in CELLS and self.is_debug):
            text = self._enclose(f"{cell} {{ ", [f"value: {text}"], " }")
        return text

    def _write(self, value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, Int):
            digits = format(value % (1 << bits_of(value.type)) if self.radix else int(value), self.radix)
            return f"0{self.radix.lower()}{digits}" if self.radix and self.is_alternate else digits
        if isinstance(value, Float):
            return self._float(value)
        if isinstance(value, (Str, Char)):
            text, quote = (value.text, '"') if isinstance(value, Str) else (str(value), "'")
            escaped = (ESCAPES.get(each) or ("\\" + each if each == quote else _visible(each)) for each in text)
            return quote + "".join(escaped) + quote if self.is_debug else text[: self.precision]
        if isinstance(value, Record):
            return self._record(value)
        if isinstance(value, Seq) and self.is_debug:
            return self._enclose(value.brackets[0], [self.write(each) for each in value], value.brackets[1])
        if isinstance(value, Map) and self.is_debug:
            return self._enclose("{", [f"{self.write(each[0])}: {self.write(each[1])}" for each in value], "}")
        raise ValueError(f"{name_of(value)} has no `{'Debug' if self.is_debug else 'Display'}`")

    def _float(self, value: Float) -> str:
        text = float_text(value)
        if not math.isfinite(value):
            return text
        if self.precision is not None:
            return f"{float(value):.{self.precision}f}"
        if self.is_debug:
            return re.sub(r"e\+?(-?)0*", r"e\1", text)
        return re.sub(r"\.0$", "", format(decimal.Decimal(text), "f"))

    def _record(self, value: Record) -> str:
        if self.is_debug and (is_range(value) or value.label == "Duration") and not is_users_type(value):
            return shape_of(present(value)).text
        is_plain = not value.label or value.place is None or last_name(value.type) in PLAIN
        is_derived = not has_own(value, "Debug") if is_users_type(value) else is_plain
        trait = "Debug" if self.is_debug else "Display"
        if not (self.is_debug and is_derived):
            text = calls.format(value, trait, self.is_alternate) if value.place is not None else None
            if text is not None:
                return text
            if not self.is_debug:
                raise ValueError(f"the program has no `Display` for {name_of(value)}. Use `{{:?}}`")
        texts = [self.write(each) for each in value.fields.values()]
        if not value.label and len(texts) < 2 and not self.is_alternate:
            return f"({texts[0]},)" if texts else "()"
        if not texts:
            return value.label or "()"
        if value.is_positional:
            return self._enclose(value.label + "(", texts, ")")
        return self._enclose(value.label + " { ", [f"{name}: {text}" for name, text in zip(value.fields, texts)], " }")

    def _enclose(self, opener: str, parts: list[str], closer: str) -> str:
        if not self.is_alternate or not parts:
            return opener + ", ".join(parts) + closer
        lines = "".join(f"\n{part}," for part in parts).replace("\n", "\n    ")
        return f"{opener.rstrip()}{lines}\n{closer.lstrip()}"


def _visible(character: str) -> str:
    return character if character.isprintable() else f"\\u{{{ord(character):x}}}"
