"""The event file. It is mapped into memory, so what was written outlasts a kill or a crash without any flush."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from json.encoder import encode_basestring_ascii as quote
    from typing import Any


def _import_aside(name: str) -> Any:
    """Leaves the name free for a module of the program's."""
    was_loaded = name in sys.modules
    module = __import__(name)
    if not was_loaded:
        del sys.modules[name]
    return module


mmap = _import_aside("mmap")
if not TYPE_CHECKING:
    quote = _import_aside("_json").encode_basestring_ascii

FORMAT = 1
FIRST_WINDOW = 128 * 1024
LARGEST_WINDOW = 4 * 1024 * 1024
# Room that is always in hand, to tell of failures and of the end once the disk is full.
RESERVE = 48 * 1024
# A run's processes together may write this many times what one may.
FILES_IN_FOLDER = 4


def to_json(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, dict):
        return "{%s}" % ",".join([quote(key) + ":" + to_json(item) for key, item in value.items() if item])
    if isinstance(value, (list, tuple)):
        return "[%s]" % ",".join([to_json(item) for item in value])
    return "true" if value is True else str(value)


class Writer:
    """Makes its file at the first event, so that a process which runs none of the user's code leaves nothing."""

    def __init__(self, folder: str, max_bytes: int, wake_signal: str | None) -> None:
        self.folder = folder
        self.max_bytes = max_bytes
        self.wake_signal = wake_signal
        self.reset()

    def reset(self) -> None:
        self.path = ""
        self.window: Any = None
        self.window_start = 0
        self.room = 0
        self.count = 0
        # Where the stretch that may be taken back begins, and what must be written again if it is.
        self.mark: int | None = None
        self.lasting: list[str] = []
        self.is_full = False

    def write(self, line: str) -> None:
        """For what the program did. `line` is ASCII, with its line feed."""
        if len(line) > self.room and (self.is_full or not self._grow(len(line))):
            return
        self.room -= len(line)
        self.count += 1
        self.window.write(line.encode())

    def event(self, *parts: Any) -> None:
        """For what must outlast `take_back`, such as a declaration."""
        line = to_json(parts) + "\n"
        self.write(line)
        if self.mark is not None:
            self.lasting.append(line)

    def set_mark(self) -> None:
        self.mark, self.lasting = None, []
        if self.window and not self.is_full and (self.room > LARGEST_WINDOW // 2 or self._grow(LARGEST_WINDOW)):
            self.mark = self.window.tell()

    def take_back(self) -> bool:
        """Removes what the program did since the mark, if that is all in one window."""
        mark, self.mark = self.mark, None
        if mark is None or self.is_full:
            return False
        length = self.window.tell() - mark
        self.window[mark : mark + length] = bytes(length)
        self.window.seek(mark)
        self.room += length
        for line in self.lasting:
            self.write(line)
        return True

    def essential(self, *parts: Any) -> None:
        """Written even when the file is full, while the reserve lasts."""
        line = to_json(parts) + "\n"
        if not self.is_full:
            self.event(*parts)
        if self.is_full and self.window and len(line) <= len(self.window) - self.window.tell():
            self.window.write(line.encode())

    def _grow(self, needed: int) -> bool:
        is_new = not self.path
        position = self.window_start + self.window.tell() if self.window else 0
        start = position - position % mmap.ALLOCATIONGRANULARITY
        size = position - start + needed + RESERVE + min(max(position, FIRST_WINDOW), LARGEST_WINDOW)
        try:
            if start + size > self.max_bytes or self._folder_size() > FILES_IN_FOLDER * self.max_bytes:
                return self._give_up("the recording reached its size limit", "Record fewer tests, or use `exclude`.")
            window = self._map(start, size)
        except (OSError, ValueError) as error:
            return self._give_up("the event file could not grow (%s)" % error, "Free some space, and record again.")
        window.seek(position - start)
        self.mark = None
        self.window, self.window_start, self.room = window, start, size - (position - start) - RESERVE
        if is_new:
            facts = {"language": "python", "name": _process_name(), "pid": os.getpid(), "wakeSignal": self.wake_signal}
            self.event("recording", FORMAT, {**facts, "startedAt": now()})
        return True

    def _map(self, start: int, size: int) -> Any:
        self.path = self.path or "%s/python-%d-%d.events" % (self.folder, os.getpid(), _now())
        descriptor = _open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            # The blocks are claimed first: a mapped page with no disk behind it would kill the program.
            end = _seek(descriptor, 0, os.SEEK_END)
            while end < start + size:
                end += _write(descriptor, bytes(start + size - end))
            return mmap.mmap(descriptor, size, offset=start)
        finally:
            _close(descriptor)

    def _folder_size(self) -> int:
        return sum([_stat(self.folder + "/" + name).st_size for name in _listdir(self.folder)])

    def _give_up(self, reason: str, advice: str) -> bool:
        self.is_full, self.room = True, 0
        self.essential("notice", {"reason": "Later calls and lines are missing, as " + reason, "advice": advice})
        return False


def now() -> int:
    return _now() // 1_000_000


def _process_name() -> str:
    script = (getattr(sys, "argv", None) or ["python"])[0]
    folder, name = os.path.split(script)
    return os.path.basename(folder) if name == "__main__.py" else "python" if name in ("", "-c", "-m") else name


# Tests replace these with fakes.
_open, _close, _write, _seek, _stat, _listdir = os.open, os.close, os.write, os.lseek, os.stat, os.listdir
_now = time.time_ns
