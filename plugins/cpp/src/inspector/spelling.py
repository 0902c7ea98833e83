"""Qualified names, as the compilers and the engines spell them."""

from __future__ import annotations

import functools
import re
from typing import Any, Iterable

BUILT_IN = "void bool char short int long float double signed unsigned wchar_t char16_t char32_t __int128".split()
OPERATOR = re.compile(r"\boperator(\s*(<=>|<<=?|>>=?|[<>]=?|->\*?|\(\)|,) ?| (?=\w))")
UNSPOKEN = re.compile(r"\(anonymous namespace\)::|(?<=::)(__1|__ndk1|__cxx11|__fs|__debug|_V2)::|\[abi:\w+\]")
DEFAULT_ARGUMENT = re.compile(r", ?std::(allocator|char_traits|less|hash|equal_to|default_delete)<")
TEXT_CLASS = re.compile(r"basic_(string(?:_view)?|[io]?stringstream)<(?:char|(w)char_t|char(\d+)_t)>")


@functools.lru_cache(maxsize=1024)
def outline(name: str) -> str:
    """As long as the name, with `_` for all that is inside brackets or spells an operator."""
    depth, kept = 0, []
    for each in OPERATOR.sub(lambda match: "_" * len(match[0]), name):
        depth -= each in ">)}]"
        kept.append("_" if depth > 0 else each)
        depth += each in "<({["
    return "".join(kept)


def split(name: str, separator: str = "::") -> list[str]:
    parts, at = [], 0
    for piece in outline(name).split(separator):
        parts.append(name[at : at + len(piece)].strip())
        at += len(piece) + len(separator)
    return parts


def signature(name: str) -> tuple[str, list[str] | None]:
    """A function's name without its return type, and its parameters if it spells them."""
    masked = outline(name)
    last = re.search(r"\(_*\)[ \w&]*$", masked)
    end = last.start() if last else len(name)
    start = max((each.end() for each in re.finditer(r" (?!const::)", masked[:end])), default=0)
    inside = name[end + 1 : masked.rindex(")")] if last else None
    return name[start:end], None if inside is None else split(inside, ",") if inside not in ("", "void") else []


def template_of(name: str) -> tuple[str, list[str]]:
    """A name without its last template arguments, and those."""
    last = re.search(r"<_*>$", outline(name))
    return (name[: last.start()].strip(), split(name[last.start() + 1 : -1], ",")) if last else (name, [])


def plain(name: str) -> str:
    return UNSPOKEN.sub("", name)


def canonical(name: str) -> list[str]:
    """Equal for `const long unsigned int *` and `unsigned long const*`."""
    text = re.sub(r"\b(\d+)[uUlL]+\b", r"\1", shorten(plain(name)))
    words = re.findall(r"\w+|\S", text)
    return sorted(each for each in words if each != "int" or not {"long", "short"} & set(words))


def nearest(named: Iterable[tuple[str, Any]], written: str, scopes: list[str], is_strict: bool = False) -> list[Any]:
    """What a name means in the first of the scopes that has it, or else in the only namespace that does."""
    found: dict[str, list[Any]] = {}
    for name, thing in named:
        found.setdefault(plain(name).lstrip(":"), []).append(thing)
    for scope in scopes:
        if plain(scope + written) in found:
            return found[plain(scope + written)]
    others = [things for name, things in found.items() if name.endswith("::" + written)]
    return others[0] if len(others) == 1 and not is_strict else []


def shorten(name: str) -> str:
    name = name.replace("[abi:cxx11]", "")
    if "std::" not in name:
        return name
    name = re.sub(r"(?<=::)(__1|__cxx11|__fs|_V2)::|\[abi:\w+\]|(?<=\d)u?l+(?=[,>])", "", name)
    for default in reversed(list(DEFAULT_ARGUMENT.finditer(name))):
        end = default.end() + outline(name[default.end() - 1 :] + ">").find(">")
        name = name[: default.start()] + name[end:]
    name = name.replace(" >", ">")
    return TEXT_CLASS.sub(lambda each: (each[2] or ("u" + each[3] if each[3] else "")) + each[1], name)
