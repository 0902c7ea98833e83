"""Applies a breakpoint's condition, hit count and log message inside the program."""

from __future__ import annotations

import itertools
import operator
import types
from typing import TYPE_CHECKING, Any

from . import values
from .previews import Preview
from .readers import Reader, reader
from .reflect import name_of

if TYPE_CHECKING:
    from .breakpoints import Hit, Site
    from .reports import Reports

LOGGED_ROOM = 1024
TESTS = {
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "%": lambda number, count: number % count == 0,
}


class Rule:
    def __init__(self, wanted: dict[str, Any], reports: Reports) -> None:
        self.wanted, self.reports = wanted, reports
        self.key: str = wanted["key"]
        # Threads share these, and `next` is atomic where `+=` is not.
        self.misses, self.hits = itertools.count(), itertools.count()

    def tally(self) -> dict[str, Any]:
        misses, hits = (int(repr(each)[len("count(") : -1]) for each in (self.misses, self.hits))
        return {"key": self.key, "passes": misses + hits, "hits": hits}

    def site(self, due: Hit, undecided: Hit) -> Site:
        """For one place in one code object."""
        wanted, key, reports, misses, hits = self.wanted, self.key, self.reports, self.misses, self.hits
        condition, counted, logged = wanted.get("condition"), wanted.get("hitCondition"), wanted.get("logged")
        picks, first = TESTS[counted["operator"] if counted else ">"], wanted["earlierHits"] + 1
        count = counted["count"] if counted else 0
        test: Reader | None = None
        parts: list[Reader] | None = None

        def reach(frame: types.FrameType) -> Hit | None:
            nonlocal test, parts
            if condition:
                try:
                    test = test or condition_reader(frame, condition)
                    if not test(frame):
                        next(misses)
                        return None
                except Exception:
                    if not wanted.get("ignoresErrors"):
                        return undecided
                    next(misses)
                    return None
            if not picks(first + next(hits), count):
                return None
            if logged is None:
                return due
            parts = parts or [reader(frame, source) for source in logged]
            reports.add("logged", [key, *[evaluated(part, frame, LOGGED_ROOM) for part in parts]])
            return None

        return reach


def condition_reader(frame: types.FrameType, condition: str) -> Reader:
    """The line break ends a trailing comment."""
    return reader(frame, f"({condition}\n)")


def evaluated(read: Reader, frame: types.FrameType, room: int) -> dict[str, str]:
    try:
        value = read(frame)
    except Exception as error:
        return {"error": values.exception_text(error)}
    kind = type(value)
    if (kind is int and value.bit_length() < 64) or kind is float or kind is bool or value is None:
        return {"value": repr(value), "type": kind.__name__}
    return {"value": Preview(value, room, runs_code=True).text, "type": name_of(kind)}
