"""The tokens of an expression, and the values of those that are literals."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from .containers import String, Time
from .objects import Object, Unsupported, builtin, make

TOKEN = re.compile(
    r"""(?:u8|[uUL])?(?:R"\(.*?\)"|"(?:[^"\\]|\\.)*"(?:sv?\b)?|'(?:[^'\\]|\\.)+')|[^\W\d]\w*|\.\.\.?"""
    r"""|\.?\d(?:[eEpP][-+]|'?\w|\.(?!\.))*|<=>|<<=?|>>=?|->\*?|::|&&|\|\||\+\+|--|##|[-+*/%&|^=!<>]=|\S""",
    re.S,
)
COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|//[^\n]*|/\*.*?\*/""", re.S)
QUOTED = re.compile(r"""(u8|[uUL])?(?:R"\((.*)\)"|(["'])(.*)\3(s|sv)?)""", re.S)
ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([\da-fA-F]+)|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))|(.)", re.S)
ESCAPES = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v"))
NUMBER = re.compile(r"(0x[\da-f]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([a-z]*)")
UNITS = {"L": "wchar_t", "u": "char16_t", "U": "char32_t"}
ENCODINGS = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}
PERIODS = {
    suffix: Fraction(period)
    for suffix, period in {"ns": "1e-9", "us": "1e-6", "ms": "1e-3", "s": "1", "min": "60", "h": "3600"}.items()
}


def tokenize(text: str) -> list[str]:
    return TOKEN.findall(without_comments(text))


def without_comments(text: str) -> str:
    """With as many lines."""
    return COMMENT.sub(lambda each: each[1] or " " + "\\\n" * each[0].count("\n"), text)


def number(token: str) -> Any:
    match = NUMBER.fullmatch(token.replace("'", "").lower())
    if not match:
        raise Unsupported("%s is no number" % token)
    digits, suffix = match.groups()
    is_whole = digits.startswith(("0x", "0b")) or digits.isdigit()
    value = int(digits, 8 if re.match(r"0\d", digits) else 0) if is_whole else float(digits)
    if suffix in PERIODS:
        return Time(make("long long" if is_whole else "double", value), PERIODS[suffix])
    if not is_whole and suffix in ("", "f"):
        return make("float" if suffix else "double", value)
    for name in ("int", "long", "long long")[suffix.count("l") :] if is_whole and set(suffix) <= set("ul") else ():
        bits = 8 * builtin(name).size
        if "u" not in suffix and value < 1 << bits - 1:
            return make(name, value)
        if ("u" in suffix or digits.startswith("0") or name == "long long") and value < 1 << bits:
            return make("unsigned " + name, value)
    raise Unsupported("%s fits no type that can be computed with" % token)


def text(tokens: list[Any]) -> Any:
    """Of a character, or of strings that stand side by side. Each token is a match of QUOTED."""
    unit = builtin(UNITS.get(max(each[1] or "" for each in tokens), "char"))
    encoding = ENCODINGS[unit.size]

    def encode(octal: str, hexadecimal: str, short: str, long: str, escaped: str, plain: str) -> bytes:
        if octal or hexadecimal:
            return make(unit, int(octal, 8) if octal else int(hexadecimal, 16)).read()
        return (chr(int(short or long, 16)) if short or long else plain or ESCAPES.get(escaped, escaped)).encode(
            encoding
        )

    data = b"".join(
        b"".join(encode(*piece) for piece in ESCAPE.findall(each[4])) if each[3] else each[2].encode(encoding)
        for each in tokens
    )
    if tokens[0][3] == "'":
        if len(data) != unit.size:
            raise Unsupported("%s is more than one character" % tokens[0][0])
        return Object(unit, data=data)
    string = String(unit, None, len(data) // unit.size, data)
    return string if tokens[-1][5] else array_of(string)


def array_of(string: String) -> Object:
    return Object(string.unit.array(string.length + 1), data=string.read() + bytes(string.unit.size))
