"""Hears what an evaluation prints where the plugin cannot, as under a test runner's capture."""

from __future__ import annotations

import contextlib
import io
import os
import stat
import sys
from typing import Any, Iterator

from . import engine, reflect

MOST_BYTES = 100_000


@contextlib.contextmanager
def overheard(*, has_pipes: bool) -> Iterator[list[str]]:
    """`has_pipes` says that the plugin reads the process's stdout and stderr."""
    printed: list[str] = []
    streams = (vars(sys).get(name) for name in ("stdout", "stderr", "__stdout__", "__stderr__"))
    files: set[int] = set()
    with contextlib.ExitStack() as after:
        after.callback(getattr(engine.debugger, "debugmcp_show_output", bool))
        for stream in {
            id(each): each for each in streams if reflect.is_a(each, (io.TextIOWrapper, io.StringIO))
        }.values():
            number = number_of(stream)
            status = os.fstat(number) if number is not None else None
            if number is not None and status and stat.S_ISREG(status.st_mode) and is_readable(number):
                # The file has what native code and subprocesses write too.
                flush(stream)
                if status.st_ino not in files:
                    files.add(status.st_ino)
                    after.callback(read_from, stream, number, os.fstat(number).st_size, printed)
            elif not has_pipes or number not in (1, 2) or (status and stat.S_ISREG(status.st_mode)):
                copy_writes(stream, printed, after)
            elif number == 2:
                after.callback(flush, stream)
        yield printed


def number_of(stream: Any) -> int | None:
    try:
        number = io.TextIOWrapper.fileno(stream)
        os.fstat(number)
    except (OSError, TypeError, ValueError):
        return None
    return number


def is_readable(number: int) -> bool:
    try:
        os.pread(number, 1, 0)
    except (AttributeError, OSError):
        return False
    return True


def flush(stream: Any) -> None:
    # It may be closed, or in use by the very line that has stopped.
    with contextlib.suppress(OSError, RuntimeError, ValueError):
        io.TextIOWrapper.flush(stream)


def read_from(stream: Any, number: int, start: int, printed: list[str]) -> None:
    flush(stream)
    with contextlib.suppress(OSError):
        printed.append(os.pread(number, MOST_BYTES, start).decode(errors="replace"))


def copy_writes(stream: Any, printed: list[str], after: contextlib.ExitStack) -> None:
    """On the stream itself, so that a logger which holds it is heard too."""
    fields, thread = reflect.dict_of(stream), engine.get_ident()
    if "write" in fields:
        return

    def write(text: str) -> int:
        if engine.get_ident() == thread:
            printed.append(reflect.plain_text(text))
        return type(stream).write(stream, text)

    fields["write"] = write
    after.callback(fields.pop, "write", None)
