# pyright: reportMissingImports=false
"""The methods of strings and paths."""

from __future__ import annotations

import re
from typing import Any, Callable, Iterator

from .rust_numbers import WHITESPACE, ascii_case
from .rust_operands import Char, Int, Iter, Panic, Record, Seq, Str, bytes_of, option, tuple_of, usize, view
from .rust_operators import cut, index, is_boundary, truth


def _spans(text: Str, pattern: Any, is_reversed: bool = False) -> Iterator[tuple[int, int]]:
    """Where a text, a character, one of several or a closure matches, in bytes."""
    if isinstance(pattern, (Str, Char)) and pattern:
        needle, size = bytes(pattern) if isinstance(pattern, Str) else pattern.encode(), len(text)
        found = re.finditer(re.escape(needle[::-1] if is_reversed else needle), text[::-1] if is_reversed else text)
        return ((size - each.end(), size - each.start()) if is_reversed else each.span() for each in found)
    if isinstance(pattern, Str):
        found = [(at, at) for at in range(len(text) + 1) if is_boundary(text, at)]
        return iter(found[::-1] if is_reversed else found)
    accepts: Any = [view(each) for each in pattern].__contains__ if isinstance(pattern, Seq) else pattern
    letters = reversed(list(_letters(text))) if is_reversed else _letters(text)
    return ((at, at + len(Str(each))) for at, each in letters if truth(accepts(each)))


def _letters(text: Str) -> Iterator[tuple[int, Char]]:
    at = 0
    for each in text.text:
        yield at, Char(each)
        at += len(Str(each))


def _strip(text: Str, pattern: Any, is_end: bool) -> Str | None:
    """Without one match at its start or its end."""
    start, end = next(_spans(text, pattern, is_end), (-1, -1))
    if is_end:
        return cut(text, 0, start) if end == len(text) else None
    return cut(text, end, len(text)) if start == 0 else None


def _trim(text: Str, pattern: Any, *ends: bool) -> Str:
    for is_end in ends:
        while (rest := _strip(text, pattern, is_end)) is not None and len(rest) < len(text):
            text = rest
    return cut(text, 0, len(text))


def _split(text: Str, pattern: Any, most: int = -1, is_reversed: bool = False) -> list[Str]:
    pieces, start, end = [], 0, len(text)
    for first, last in _spans(text, pattern, is_reversed):
        if len(pieces) == most - 1:
            break
        pieces.append(cut(text, last, end) if is_reversed else cut(text, start, first))
        start, end = (start, first) if is_reversed else (last, end)
    return [*pieces, cut(text, start, end)] if most else []


def _terminated(pieces: list[Str]) -> list[Str]:
    return pieces if pieces[-1] else pieces[:-1]


def _once(pieces: list[Str]) -> Record:
    return option(tuple_of(*pieces) if len(pieces) == 2 else None)


def _lines(text: Str) -> Iter:
    *ended, last = _split(text, Char("\n"))
    return Iter([cut(each, 0, len(each) - each.endswith(b"\r")) for each in ended] + [last] * bool(last))


def _find(text: Str, pattern: Any, is_reversed: bool) -> Record:
    return option(next((usize(start) for start, _ in _spans(text, pattern, is_reversed)), None))


def get(whole: Any, key: Any) -> Record:
    try:
        return option(index(whole, key))
    except Panic:
        return option(None)


def _is_space(letter: str) -> bool:
    return letter in WHITESPACE


def _owned(text: str | bytes) -> Str:
    return Str(text, "String")


STR: dict[str, Callable[..., Any]] = {
    "len": lambda s: usize(len(s)),
    "is_empty": lambda s: not s,
    "is_ascii": bytes.isascii,
    "is_char_boundary": is_boundary,
    "as_str": lambda s: Str(s, "&str", s.address),
    **dict.fromkeys(("as_bytes", "to_bytes"), lambda s: bytes_of(s, s.address)),
    **dict.fromkeys(("to_string", "to_owned", "into_owned"), _owned),
    "chars": lambda s: Iter(map(Char, s.text)),
    "char_indices": lambda s: Iter(tuple_of(usize(at), each) for at, each in _letters(s)),
    "bytes": lambda s: Iter(Int(each, "u8") for each in s),
    "get": get,
    "contains": lambda s, p: any(_spans(s, p)),
    "starts_with": lambda s, p: _strip(s, p, False) is not None,
    "ends_with": lambda s, p: _strip(s, p, True) is not None,
    "strip_prefix": lambda s, p: option(_strip(s, p, False)),
    "strip_suffix": lambda s, p: option(_strip(s, p, True)),
    "find": lambda s, p: _find(s, p, False),
    "rfind": lambda s, p: _find(s, p, True),
    "matches": lambda s, p: Iter(cut(s, *each) for each in _spans(s, p)),
    "trim": lambda s: _trim(s, _is_space, False, True),
    "trim_start": lambda s: _trim(s, _is_space, False),
    "trim_end": lambda s: _trim(s, _is_space, True),
    "trim_matches": lambda s, p: _trim(s, p, False, True),
    "trim_start_matches": lambda s, p: _trim(s, p, False),
    "trim_end_matches": lambda s, p: _trim(s, p, True),
    "split": lambda s, p: Iter(_split(s, p)),
    "rsplit": lambda s, p: Iter(_split(s, p, -1, True)),
    "splitn": lambda s, n, p: Iter(_split(s, p, n)),
    "rsplitn": lambda s, n, p: Iter(_split(s, p, n, True)),
    "split_terminator": lambda s, p: Iter(_terminated(_split(s, p))),
    "split_once": lambda s, p: _once(_split(s, p, 2)),
    "rsplit_once": lambda s, p: _once(_split(s, p, 2, True)[::-1]),
    "split_whitespace": lambda s: Iter(filter(None, _split(s, _is_space))),
    "split_at": lambda s, at: tuple_of(cut(s, 0, at), cut(s, at, len(s))),
    "lines": _lines,
    "replace": lambda s, p, to: _owned(to.join(_split(s, p))),
    "repeat": lambda s, n: _owned(s * n),
    "to_lowercase": lambda s: _owned(s.text.lower()),
    "to_uppercase": lambda s: _owned(s.text.upper()),
    "to_ascii_lowercase": lambda s: _owned(ascii_case(s.text, False)),
    "to_ascii_uppercase": lambda s: _owned(ascii_case(s.text, True)),
    "eq_ignore_ascii_case": lambda a, b: a.lower() == b.lower(),
    "to_str": lambda s: option(None if re.search("[\udc80-\udcff]", s.text) else Str(s, "&str", s.address)),
    **dict.fromkeys(("to_string_lossy", "display"), lambda s: _owned(s.decode(errors="replace"))),
}


def _components(path: Str) -> list[bytes]:
    first, *rest = path.split(b"/")
    return [first or b"/"] * bool(path) + [each for each in rest if each not in (b"", b".")]


def _file_name(path: Str) -> Str | None:
    last = _components(path)[-1:]
    return Str(last[0], "&OsStr") if last and last[0] not in (b"/", b".", b"..") else None


def _stem_and_extension(path: Str) -> tuple[Str | None, Str | None]:
    name = _file_name(path)
    stem, _, extension = (name or b"").rpartition(b".")
    return (Str(stem, "&OsStr"), Str(extension, "&OsStr")) if stem else (name, None)


def _parent(path: Str) -> Str | None:
    parts = _components(path)
    return Str(re.sub(b"^//", b"/", b"/".join(parts[:-1])), "&Path") if parts and parts != [b"/"] else None


def _join(path: Str, other: Str) -> Str:
    start = b"" if other.startswith(b"/") else path + b"/" * (bool(path) and not path.endswith(b"/"))
    return Str(start + other, "PathBuf")


# As on Unix.
PATH: dict[str, Callable[..., Any]] = {
    **{name: STR[name] for name in ("to_str", "to_string_lossy", "display")},
    "as_path": lambda p: Str(p, "&Path", p.address),
    "as_os_str": lambda p: Str(p, "&OsStr", p.address),
    **dict.fromkeys(("to_path_buf", "to_owned"), lambda p: Str(p, "PathBuf")),
    "is_absolute": lambda p: p.startswith(b"/"),
    "is_relative": lambda p: not p.startswith(b"/"),
    "file_name": lambda p: option(_file_name(p)),
    "file_stem": lambda p: option(_stem_and_extension(p)[0]),
    "extension": lambda p: option(_stem_and_extension(p)[1]),
    "parent": lambda p: option(_parent(p)),
    "join": _join,
    "starts_with": lambda p, other: _components(p)[: len(_components(other))] == _components(other),
    "ends_with": lambda p, other: _components(p)[::-1][: len(_components(other))] == _components(other)[::-1],
}
