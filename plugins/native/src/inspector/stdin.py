"""The stdin of an interactive program, which is a pipe."""

from __future__ import annotations

import binascii
import os
import queue

from . import engine

_chunks: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()


def open_pipe(path: str) -> None:
    os.mkfifo(path, 0o600)
    descriptor = os.open(path, os.O_RDWR)
    engine.spawn(lambda: _pump(descriptor))


def write(data: str | None = None) -> None:
    """`data` is in base64. Without it, the input ends."""
    _chunks.put(None if data is None else binascii.a2b_base64(data))


def _pump(descriptor: int) -> None:
    """On a thread of its own, since a write waits until the program reads."""
    with os.fdopen(descriptor, "wb") as pipe:
        for chunk in iter(_chunks.get, None):
            pipe.write(chunk)
            pipe.flush()
