"""Macros, which debug information has only with -g3. One that the source defines beyond doubt is read from there."""

from __future__ import annotations

import errno
import functools
import math
import os
import re
from typing import Any

from . import spelling
from .literals import tokenize, without_comments
from .native import engine, sources

DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*((?:.*\\\n)*.*)", re.M)
GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\b[ 1]*\n")
LIMIT = re.compile(r"(U?)(SCHAR|(?<=U)CHAR|SHRT|INT|LONG|LLONG|INT(?:8|16|32|64))_(MAX|MIN)")
LIMITED = {"SCHAR": "char", "CHAR": "char", "SHRT": "short", "LLONG": "long long"}
STANDARD = {
    "NULL": "((void *) 0)",
    "EOF": "(-1)",
    "EXIT_SUCCESS": "0",
    "EXIT_FAILURE": "1",
    **{name + "_FILENO": str(number) for number, name in enumerate(("STDIN", "STDOUT", "STDERR"))},
    "CHAR_BIT": "8",
    "SIZE_MAX": "((size_t) -1)",
    "M_PI": repr(math.pi),
    "errno": "(*(int *) __errno_location())",
    **{name: str(number) for number, name in errno.errorcode.items()},
}


def expand(name: str, tokens: list[str], frame: Any) -> list[str] | None:
    """With each use of this macro replaced, if its definition is known."""
    known = defined_at(*frame.place())
    definition = known[name] if name in known else _standard(name) or template_argument(name, frame)
    if definition is None or "#" in definition:
        return None
    head = re.match(r"\(([^)]*)\)", definition)
    parameters = [each.strip().replace("...", "__VA_ARGS__") for each in head[1].split(",")] if head else []
    body, found, rest = tokenize(definition[head.end() if head else 0 :]), [], tokens[:]
    while rest:
        token = rest.pop(0)
        if token != name or (head and rest[:1] != ["("]):
            found.append(token)
            continue
        arguments = dict(zip(parameters, _take_arguments(rest, len(parameters)))) if head else {}
        found.extend(each for word in body for each in arguments.get(word, [word]))
    return found


@functools.lru_cache(maxsize=16)
def defined_at(path: str | None, line: int) -> dict[str, str | None]:
    """By name, the text after it. One has none if it depends on an `#if` that the line itself is not inside."""
    found: dict[str, tuple[list[object], str | None]] = {}
    seen = set()
    branches: list[object] = []

    def read(file: str, end: int | None) -> None:
        seen.add(file)
        text = without_comments("\n".join(sources.lines_of(file)[:end]) + "\n")
        is_guard = bool(GUARD.match(text.replace("\\\n", "")))
        for directive, rest in DIRECTIVE.findall(text):
            del branches[len(branches) - directive.startswith(("el", "endif")) :]
            if directive.startswith(("if", "el")):
                branches.append(None if is_guard else object())
            is_guard = False
            name = re.match(r"\w*", rest)
            if directive in ("define", "undef") and name:
                body = rest[name.end() :].replace("\\\n", " ") if directive == "define" else None
                found[name[0]] = list(filter(None, branches)), body
            header = _header(rest, file) if directive == "include" else None
            if header and header not in seen:
                read(header, None)

    if path:
        read(path, line)
    return {name: body if set(around) <= set(branches) else None for name, (around, body) in found.items()}


def template_argument(name: str, frame: Any) -> str | None:
    """LLDB keeps no names of a template's parameters, and gdb only some. The source has them, in the same order."""
    path, line = frame.place()
    parts = spelling.split(spelling.signature(engine.symbol_at(frame.pc()) or "")[0])
    text = without_comments(sources.between(path, 1, line))
    for base, arguments in map(spelling.template_of, reversed(parts)):
        heads = arguments and re.findall(
            r"template\s*<([^;{}]*?)>\s*(?!\s*template)[\w\s:&*<>,()]*?\b%s\s*[({:]" % re.escape(base), text
        )
        names = [re.findall(r"\w+", each.partition("=")[0])[-1:] for each in spelling.split("".join(heads[-1:]), ",")]
        if [name] in names and len(names) == len(arguments) and "..." not in heads[-1]:
            return " " + arguments[names.index([name])]
    return None


def _header(spelled: str, includer: str) -> str | None:
    name = re.match(r'"(.+?)"', spelled)
    if not name:
        return None
    beside = os.path.normpath(os.path.join(os.path.dirname(includer), name[1]))
    if sources.lines_of(beside):
        return beside
    namesakes = {each for each in engine.source_files() if each.endswith("/" + name[1])}
    return namesakes.pop() if len(namesakes) == 1 else None


def _standard(name: str) -> str | None:
    limit = LIMIT.fullmatch(name)
    if not limit:
        return " " + STANDARD[name] if name in STANDARD else None
    sign, width, end = limit.groups()
    whole = ("unsigned " if sign else "signed ") + LIMITED.get(width, width.lower())
    return " (+std::numeric_limits<%s>::%s())" % (
        name[:-4].lower() + "_t" if width[-1].isdigit() else whole,
        end.lower(),
    )


def _take_arguments(rest: list[str], count: int) -> list[list[str]]:
    """The last takes all that are left."""
    arguments: list[list[str]] = [[]]
    depth = 0
    while rest:
        token = rest.pop(0)
        depth += (token == "(") - (token == ")")
        if depth == 0:
            break
        if depth == 1 and token == "," and len(arguments) < count:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return [arguments[0][1:], *arguments[1:]]
