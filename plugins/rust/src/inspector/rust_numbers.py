# pyright: reportMissingImports=false
"""The methods and constants of numbers, characters and times. A program has the code only of those that it uses."""

from __future__ import annotations

import math
import re
import string
import sys
import time
import unicodedata
from typing import Any, Callable

from . import engine
from .rust_operands import (
    Char,
    Float,
    Int,
    Panic,
    Record,
    Str,
    bits_of,
    bounds_of,
    listed,
    option,
    tuple_of,
    usize,
    variant,
    view,
    wrapped,
)
from .rust_operators import NANOS, cast, checked, duration, exact, nanos_of
from .rust_program import primitive

SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%"}
UNITS = {"secs": NANOS, "millis": 10**6, "micros": 1000, "nanos": 1}
WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
GRAPHIC = string.ascii_letters + string.digits + string.punctuation
ASCII_CLASSES = {
    "": "".join(map(chr, range(128))),
    "_alphabetic": string.ascii_letters,
    "_alphanumeric": string.ascii_letters + string.digits,
    "_control": "".join(map(chr, (*range(32), 127))),
    "_digit": string.digits,
    "_graphic": GRAPHIC,
    "_hexdigit": string.hexdigits,
    "_lowercase": string.ascii_lowercase,
    "_punctuation": string.punctuation,
    "_uppercase": string.ascii_uppercase,
    "_whitespace": "\t\n\f\r ",
}
FLOAT_TEXT = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)", re.I | re.A)


def fits(number: int, type: str | None) -> bool:
    low, high = bounds_of(type)
    return low <= number <= high


def _power(base: int, exponent: int) -> int:
    """Past any type's range, only the low bits and the sign matter."""
    if exponent <= 128 or abs(base) < 2:
        return int(base) ** int(exponent)
    return pow(int(base), int(exponent), 1 << 128) + (-1 if base < 0 and exponent % 2 else 1) * (1 << 129)


def _with_overflow(name: str, compute: Callable[..., int]) -> dict[str, Callable[..., Any]]:
    def type_in(operands: Any) -> str | None:
        return operands[0].type or (operands[-1].type if name in SIGNS else None)

    def when_checked(*operands: Any) -> Record:
        number = None if name in ("div", "rem") and not operands[1] else compute(*operands)
        return option(
            Int(number, type_in(operands)) if number is not None and fits(number, type_in(operands)) else None
        )

    def saturating(*operands: Any) -> Int:
        low, high = bounds_of(type_in(operands))
        return Int(min(max(compute(*operands), low), high), type_in(operands))

    def wrapping(*operands: Any) -> Int:
        return wrapped(compute(*operands), type_in(operands))

    return {
        f"checked_{name}": when_checked,
        f"saturating_{name}": saturating,
        f"wrapping_{name}": wrapping,
        f"overflowing_{name}": lambda *all: tuple_of(wrapping(*all), not fits(compute(*all), type_in(all))),
    }


def _bits(number: Int) -> str:
    return format(number % (1 << bits_of(number.type)), f"0{bits_of(number.type)}b")


def _rotated(number: Int, by: int) -> Int:
    bits, by = _bits(number), by % bits_of(number.type)
    return wrapped(int(bits[by:] + bits[:by], 2), number.type)


def _to_bytes(number: Int, order: Any) -> Any:
    data = int(_bits(number), 2).to_bytes(bits_of(number.type) // 8, order)
    return listed((Int(each, "u8") for each in data), f"[u8; {len(data)}]")


def _logarithm(number: Int, digits: str) -> Int:
    if number <= 0:
        raise Panic("argument of integer logarithm must be positive")
    return Int(len(digits) - 1, "u32")


def _letter(value: Any) -> str:
    return chr(value) if isinstance(value, int) else str(value)


def ascii_case(text: str, is_upper: bool) -> str:
    return "".join((each.upper() if is_upper else each.lower()) if each.isascii() else each for each in text)


def _with_case(value: Any, is_upper: bool) -> Any:
    letter = ascii_case(_letter(value), is_upper)
    return Int(ord(letter), "u8") if isinstance(value, int) else Char(letter)


def _digit(letter: str, radix: int) -> Int | None:
    digit = (string.digits + string.ascii_lowercase).find(ascii_case(letter, False))
    return Int(digit, "u32") if 0 <= digit < radix else None


ASCII: dict[str, Callable[..., Any]] = {
    **{f"is_ascii{name}": lambda c, members=members: _letter(c) in members for name, members in ASCII_CLASSES.items()},
    "to_ascii_lowercase": lambda c: _with_case(c, False),
    "to_ascii_uppercase": lambda c: _with_case(c, True),
    "eq_ignore_ascii_case": lambda a, b: _with_case(a, False) == _with_case(b, False),
}

INT: dict[str, Callable[..., Any]] = {
    **ASCII,
    "abs": lambda n: checked(abs(n), n.type, "negate"),
    "abs_diff": lambda a, b: Int(abs(a - b), (a.type or b.type or "u32").replace("i", "u", 1)),
    "unsigned_abs": lambda n: Int(abs(n), (n.type or "u32").replace("i", "u", 1)),
    "signum": lambda n: Int((n > 0) - (n < 0), n.type),
    "is_positive": lambda n: n > 0,
    "is_negative": lambda n: n < 0,
    "pow": lambda n, e: checked(_power(n, e), n.type or ("i128" if e > 128 else None), "multiply"),
    "isqrt": lambda n: Int(math.isqrt(n), n.type),
    "ilog2": lambda n: _logarithm(n, format(int(n), "b")),
    "ilog10": lambda n: _logarithm(n, str(int(n))),
    "rem_euclid": lambda a, b: Int((exact("%", a, b) + abs(b)) % abs(b), a.type or b.type),
    "div_euclid": lambda a, b: Int(exact("/", a - (a % abs(b) if b else 0), b), a.type or b.type),
    "div_ceil": lambda a, b: Int(exact("/", a + b - 1, b), a.type or b.type),
    "is_multiple_of": lambda a, b: a % b == 0 if b else a == 0,
    "is_power_of_two": lambda n: n > 0 and n & (n - 1) == 0,
    "next_power_of_two": lambda n: checked(1 << max(n - 1, 0).bit_length(), n.type, "add"),
    "count_ones": lambda n: Int(_bits(n).count("1"), "u32"),
    "count_zeros": lambda n: Int(_bits(n).count("0"), "u32"),
    "leading_zeros": lambda n: Int((_bits(n) + "1").index("1"), "u32"),
    "trailing_zeros": lambda n: Int((_bits(n)[::-1] + "1").index("1"), "u32"),
    "rotate_left": _rotated,
    "rotate_right": lambda n, by: _rotated(n, -by),
    "wrapping_shl": lambda n, by: wrapped(n << by % bits_of(n.type), n.type),
    "wrapping_shr": lambda n, by: Int(n >> by % bits_of(n.type), n.type),
    "to_le_bytes": lambda n: _to_bytes(n, "little"),
    "to_ne_bytes": lambda n: _to_bytes(n, sys.byteorder),
    "to_be_bytes": lambda n: _to_bytes(n, "big"),
    **_with_overflow("pow", _power),
    **_with_overflow("neg", lambda n: -n),
    **_with_overflow("abs", int.__abs__),
}
for _name, _sign in SIGNS.items():
    INT.update(_with_overflow(_name, lambda a, b, sign=_sign: exact(sign, a, b)))


def _real(compute: Callable[..., float]) -> Callable[..., Float]:
    def method(number: Float, *others: Any) -> Float:
        try:
            return Float(compute(float(number), *others), number.type)
        except OverflowError:
            return Float(math.inf, number.type)
        except ValueError:
            return Float(math.nan, number.type)

    return method


def _rounding(compute: Callable[[float], int]) -> Callable[..., Float]:
    return _real(lambda x: math.copysign(compute(x), x) if math.isfinite(x) else x)


FLOAT: dict[str, Callable[..., Any]] = {
    **{
        name: _real(getattr(math, name))
        for name in "sqrt exp sin cos tan asin acos atan atan2 sinh cosh tanh hypot copysign".split()
    },
    **{
        name: _real(lambda x, log=log: log(x) if x else -math.inf)
        for name, log in (("ln", math.log), ("log2", math.log2), ("log10", math.log10))
    },
    **{name: _rounding(getattr(math, name)) for name in ("floor", "ceil", "trunc")},
    "round": _rounding(lambda x: math.floor(abs(x)) + (abs(x) % 1 >= 0.5)),
    "fract": _real(lambda x: math.fmod(x, 1)),
    "abs": _real(math.fabs),
    "powi": _real(math.pow),
    "powf": _real(math.pow),
    "to_degrees": _real(math.degrees),
    "to_radians": _real(math.radians),
    "signum": _real(lambda x: x if math.isnan(x) else math.copysign(1, x)),
    "min": _real(lambda a, b: b if math.isnan(a) else min(a, b)),
    "max": _real(lambda a, b: b if math.isnan(a) else max(a, b)),
    "is_nan": math.isnan,
    "is_finite": math.isfinite,
    "is_infinite": math.isinf,
    "is_sign_negative": lambda x: math.copysign(1, x) < 0,
    "is_sign_positive": lambda x: math.copysign(1, x) > 0,
}

CHAR: dict[str, Callable[..., Any]] = {
    **ASCII,
    "is_alphabetic": lambda c: c.isalpha() or unicodedata.category(c) == "Nl",
    "is_numeric": lambda c: unicodedata.category(c)[0] == "N",
    "is_alphanumeric": lambda c: unicodedata.category(c)[0] in "LN",
    "is_whitespace": lambda c: c in WHITESPACE,
    "is_control": lambda c: unicodedata.category(c) == "Cc",
    "is_lowercase": str.islower,
    "is_uppercase": str.isupper,
    "is_digit": lambda c, radix: _digit(c, radix) is not None,
    "to_digit": lambda c, radix: option(_digit(c, radix)),
    "len_utf8": lambda c: usize(len(c.encode())),
}


def _since(later: Record, earlier: int) -> Record:
    nanos = nanos_of(later) - earlier
    if later.label == "Instant":
        return duration(max(nanos, 0))
    return (
        variant("Ok", duration(nanos)) if nanos >= 0 else variant("Err", variant("SystemTimeError", duration(-nanos)))
    )


def moment(label: str, nanos: int | None = None) -> Record:
    """By default, the present one."""
    if nanos is None:
        if sys.platform != "linux" or not engine.local_pid():
            raise ValueError("the program's clock cannot be read from here")
        nanos = time.monotonic_ns() if label == "Instant" else time.time_ns()
    return Record(label, duration(nanos).fields)


TIME: dict[str, Callable[..., Any]] = {
    **{
        f"as_{name}": lambda d, unit=unit: Int(nanos_of(d) // unit, "u64" if unit == NANOS else "u128")
        for name, unit in UNITS.items()
    },
    **{f"subsec_{name}": lambda d, unit=unit: Int(nanos_of(d) % NANOS // unit, "u32") for name, unit in UNITS.items()},
    "as_secs_f64": lambda d: Float(nanos_of(d) / NANOS, "f64"),
    "as_secs_f32": lambda d: Float(nanos_of(d) / NANOS, "f32"),
    "is_zero": lambda d: not nanos_of(d),
    "saturating_sub": lambda a, b: duration(max(nanos_of(a) - nanos_of(b), 0)),
    "duration_since": lambda a, b: _since(a, nanos_of(b)),
    "elapsed": lambda a: _since(moment(a.label), nanos_of(a)),
}


def parse(text: str, type: str, radix: int = 10) -> Any:
    """Nothing for a type that is not a number."""

    def error(name: str, kind: str) -> Record:
        return variant("Err", Record(name, {"kind": variant(kind)}))

    if type in ("f32", "f64"):
        if FLOAT_TEXT.fullmatch(text):
            return variant("Ok", Float(float(text), type))
        return error("ParseFloatError", "Invalid" if text else "Empty")
    if type == "bool":
        return variant("Ok", text == "true") if text in ("true", "false") else variant("Err", variant("ParseBoolError"))
    if type == "char" or not primitive(type):
        return None
    digits = text[1:] if text[:1] == "+" or (text[:1] == "-" and type[0] == "i") else text
    if not digits or any(_digit(each, radix) is None for each in digits):
        return error("ParseIntError", "InvalidDigit" if text else "Empty")
    number = int(text, radix)
    if not fits(number, type):
        return error("ParseIntError", "PosOverflow" if number > 0 else "NegOverflow")
    return variant("Ok", Int(number, type))


def _from_bytes(type: str, order: Any) -> Callable[[Any], Int]:
    return lambda data: wrapped(int.from_bytes(bytes(map(view, data)), order), type)


def _char(code: int) -> Char | None:
    return Char(chr(code)) if code < 0x110000 and not 0xD800 <= code < 0xE000 else None


def associated(type: str, name: str) -> Any:
    """A constant of a primitive type or of a time, or a function. Nothing for any other name."""
    known: dict[str, Any] = {}
    if type == "Duration":
        known = {f"from_{each}": lambda n, unit=unit: duration(n * unit) for each, unit in UNITS.items()}
        known.update(new=lambda secs, nanos: duration(secs * NANOS + nanos), ZERO=duration(0))
    elif type in ("Instant", "SystemTime", "time"):
        known = {"now": lambda: moment(type), "UNIX_EPOCH": moment("SystemTime", 0)}
    elif type == "char":
        known = {"MAX": Char("\U0010ffff"), "from_u32": lambda n: option(_char(n)), "from": lambda n: Char(chr(n))}
    elif type in ("f32", "f64"):
        largest, step = (sys.float_info.max, 2**-52) if type == "f64" else (3.4028234663852886e38, 2**-23)
        values = dict(MAX=largest, MIN=-largest, EPSILON=step, INFINITY=math.inf, NEG_INFINITY=-math.inf, NAN=math.nan)
        values.update(PI=math.pi, TAU=math.tau, E=math.e, SQRT_2=math.sqrt(2), LN_2=math.log(2))
        known = {each: Float(value, type) for each, value in values.items()}
        known["from"] = lambda n: cast(n, type)
    elif primitive(type) and type != "bool":
        low, high = (Int(each, type) for each in bounds_of(type))
        overflow = variant("Err", variant("TryFromIntError", tuple_of()))
        known = {
            **{"MIN": low, "MAX": high, "BITS": Int(bits_of(type), "u32")},
            **{"min_value": lambda: low, "max_value": lambda: high, "default": lambda: Int(0, type)},
            **{"from_le_bytes": _from_bytes(type, "little"), "from_be_bytes": _from_bytes(type, "big")},
            "from_ne_bytes": _from_bytes(type, sys.byteorder),
            "from": lambda n: cast(n, type),
            "try_from": lambda n: variant("Ok", Int(n, type)) if fits(n, type) else overflow,
            "from_str": lambda text: parse(text.text, type),
            "from_str_radix": lambda text, radix: parse(Str(text).text, type, radix),
        }
    return known.get(name)
