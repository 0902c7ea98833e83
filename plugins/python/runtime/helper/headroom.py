"""Keeps the debugger's own calls from counting against the program's recursion limit.

Each thread has a counter of its depth, which no API exposes. `sys.setrecursionlimit` would change every thread's.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import operator
import sys
from typing import Any, Callable, Iterator

from . import engine
from .reflect import THREAD_LOCAL

ROOM = 300
# Since Python 3.11 it counts the calls that are left, and before that those that were made.
SIGN = 1 if sys.version_info >= (3, 11) else -1
thread_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))


def find_counter() -> int:
    """Its offset in the thread's state: the number that follows the depth of a call."""

    def sample(depth: int) -> list[int]:
        return sample(depth - 1) if depth else list((ctypes.c_int * 20).from_address(thread_state()))

    samples = zip(sample(0), sample(3), sample(7))
    offsets = [at for at, (a, b, c) in enumerate(samples) if (a - b, a - c) == (3 * SIGN, 7 * SIGN)]
    if len(offsets) != 1:
        raise RuntimeError("the recursion counter of this Python was not found")
    return offsets[0] * ctypes.sizeof(ctypes.c_int)


OFFSET = find_counter()


class State(ctypes.Structure):
    """Python 3.11's `PyThreadState`, from its counter on."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("remaining", "limit", "headroom", "tracing", "event")),
        *((name, ctypes.c_void_p) for name in ("frame", "profile_function", "trace_function")),
    )


class OwnThread(THREAD_LOCAL):
    def __init__(self) -> None:
        self.counter = ctypes.c_int.from_address(thread_state() + OFFSET)
        self.state = State.from_address(thread_state() + OFFSET)
        self.has_reserve = False
        # It runs the debugger's code, in which no breakpoint counts. None until that is known.
        self.is_busy: bool | None = None
        # It has a lock that every stop needs, and so must not halt.
        self.is_sending = False


own = OwnThread()


def is_busy() -> bool:
    if own.is_busy is None:
        own.is_busy = engine.is_own_thread()
    return own.is_busy


def read(name: str) -> Iterator[Any]:
    return map(operator.attrgetter(name), itertools.repeat(own))


def changes(amount: int) -> Iterator[None]:
    """Each `next` adds to the calling thread's room. It is all compiled code, so it needs no room itself."""
    sums = map((SIGN * amount).__add__, read("counter.value"))
    return map(setattr, read("counter"), itertools.repeat("value"), sums)


class Call(functools.partial):  # pyright: ignore[reportMissingTypeArgument]
    """Gives the room back when its one call is over."""

    __del__ = staticmethod(functools.partial(next, changes(-ROOM)))


def with_room(choose: Callable[[Any], Callable[..., Any]]) -> Any:
    """A callback that adds no frame, since pydevd's callbacks take their caller for the program's frame.

    Looking up its `__call__` runs `choose`, and gives what that returns. Near the limit, both get room.
    """
    ways = (map(Call, map(choose, changes(ROOM))), map(choose, itertools.repeat(None)))
    calls = map(next, map(ways.__getitem__, map(ROOM.__lt__, read("counter.value"))))
    return type("WithRoom", (), {"__call__": property(functools.partial(next, calls))})()
