"""What the program has printed through glibc and not flushed. It is only read, so the program cannot tell."""

from __future__ import annotations

import functools

from . import engine, wire
from .settings import settings
from .shapes import word

MOST_BYTES = 8192
# In words from the start of a FILE, where glibc's ABI has fixed them.
WRITE_BASE, WRITE_POINTER = 4, 5


def unflushed() -> str:
    stream = _stdout() if settings.get("stdio") or settings["isHeld"] else None
    if not stream:
        return ""
    try:
        start, end = (word(stream + index * engine.word_size()) for index in (WRITE_BASE, WRITE_POINTER))
        start = max(start, end - MOST_BYTES)
        return engine.read(start, end - start).decode(errors="replace") if end > start else ""
    except Exception:
        return ""


def announce_growth(before: str) -> None:
    """Shows what a call of the agent's has printed. It reaches stdout only when the program flushes."""
    after = unflushed()
    printed = after[len(before) :] if after.startswith(before) else after
    if printed:
        wire.emit("output", category="console", output=printed)


def forget() -> None:
    _stdout.cache_clear()


@functools.lru_cache(maxsize=None)
def _stdout() -> int | None:
    try:
        return engine.symbol_address("_IO_2_1_stdout_")
    except Exception:
        return None
