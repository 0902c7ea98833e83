"""Shows what the program has printed and not yet flushed, at each stop and twice a second.

The program's stdout stays buffered, as in a plain run into a pipe. There a fork copies the unflushed text, so a forked
child is given back what only we have flushed.
"""

from __future__ import annotations

import _thread
import atexit
import contextlib
import io
import os
import sys
from time import sleep
from typing import Any, Callable

INTERVAL_SECONDS = 0.5


class EarlyOutput:
    def __init__(self, stream: Any) -> None:
        self.stream, self.buffer, self.file = stream, stream.buffer, stream.buffer.raw
        self.lock = _thread.allocate_lock()
        self.shown = b""
        self.is_over = False
        atexit.register(self.end)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self.lock.acquire, after_in_parent=self.lock.release, after_in_child=self.in_fork
            )

    def keep_showing(self, debugger: Any) -> None:
        while not self.is_over and not debugger.pydb_disposed:
            sleep(INTERVAL_SECONDS)
            self.show()

    def show(self) -> None:
        # A thread that has stopped in the middle of a fork holds it.
        if self.lock.acquire(timeout=INTERVAL_SECONDS):
            try:
                if not self.is_over:
                    self.flush()
            finally:
                self.lock.release()

    def flush(self) -> None:
        vars(self.buffer).pop("flush", None)
        self.file.write = self.write_and_remember
        for stream in (self.stream, vars(sys).get("stdout")):
            # It may be closed, or in use by the very line that has stopped.
            with contextlib.suppress(OSError, RuntimeError, ValueError):
                if type(stream) is io.TextIOWrapper and stream.buffer is self.buffer:
                    stream.flush()
        vars(self.file).pop("write", None)
        if len(self.shown) > io.DEFAULT_BUFFER_SIZE:
            self.shown = b""
        elif self.shown:
            self.buffer.flush = self.after_forgetting(self.buffer.flush)
            self.file.write = self.after_forgetting(self.file.write)

    def write_and_remember(self, data: memoryview) -> int | None:
        count = io.FileIO.write(self.file, data)
        self.shown += bytes(data[: count or 0])
        return count

    def after_forgetting(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """Once the program flushes, a plain run's buffer would be empty too."""
        return lambda *args: self.forget() or method(*args)

    def forget(self) -> None:
        self.shown = b""
        vars(self.buffer).pop("flush", None)
        vars(self.file).pop("write", None)

    def in_fork(self) -> None:
        shown = self.shown
        self.forget()
        self.lock.release()
        if shown and not self.buffer.closed:
            self.buffer.write(shown)

    def end(self) -> None:
        """Python aborts if it shuts down while another thread is writing."""
        with self.lock:
            self.is_over = True


def for_stdout() -> EarlyOutput | None:
    is_buffered = type(getattr(sys.stdout, "buffer", None)) is io.BufferedWriter
    return EarlyOutput(sys.stdout) if is_buffered else None
