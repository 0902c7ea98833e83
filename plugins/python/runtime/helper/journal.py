"""A file that is mapped into memory, for the reports that wait for their batch. The plugin reads it after a crash."""

from __future__ import annotations

import os
from typing import Any, Sized

SIZE = 256 * 1024


class Journal:
    def __init__(self, memory: Any) -> None:
        self.memory = memory

    def add(self, text: bytes) -> bool:
        """False if it is full. A record has a mark at each end, so that the rest of an older one is known as such."""
        try:
            self.memory.write(b"\x1e%s\n" % text)
        except ValueError:
            return False
        return True

    def rewind_unless(self, unsent: Sized) -> None:
        if not unsent:
            self.memory.seek(0)


def open_journal(path: str) -> Journal | None:
    """None if the plugin's files are out of reach, as from another machine."""
    try:
        import mmap

        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+b") as file:
            # On a full disk, a write to a hole would kill the program.
            file.write(bytes(SIZE))
            file.flush()
            return Journal(mmap.mmap(file.fileno(), SIZE))
    except (ImportError, OSError):
        return None
