"""The text of source files, numbered as their compiler numbers it."""

from __future__ import annotations

import functools

from . import dialect
from .settings import locate


@functools.lru_cache(maxsize=32)
def lines_of(path: str | None) -> list[str]:
    """Empty, if the file is not here."""
    try:
        with open(locate(path or ""), "rb") as file:
            data = file.read()
    except OSError:
        return []
    lines = data.splitlines() if dialect.CR_ENDS_LINE else data.split(b"\n")
    return [line.decode(errors="replace") for line in lines]


def between(path: str | None, first: int, last: int) -> str:
    """With both of those lines."""
    return "\n".join(lines_of(path)[max(first, 1) - 1 : max(last, 0)])
