"""
The functions that run a coroutine. GCC has one, which the function that the source calls sets up. Clang runs the body
in that function until it first suspends, and in a copy from then on. Each frame starts with pointers to the
functions that resume it and that destroy it.
"""

from __future__ import annotations

import contextlib
import functools
import re
from importlib import import_module
from typing import Any

from .native import engine, flow, shapes

walks: Any = import_module(".walks", __package__)

RESUMES = re.compile(r"\.Frame\b|\.(actor|resume)\b")
HELPER = re.compile(r"\.Frame\b|\.(destroy|cleanup|__await_suspend_wrapper)")
MOST_PROMISE_WORDS = 64


class Coroutine(walks.Coroutine):
    is_function = True

    def __init__(self, function: Any, resumes: list[int]) -> None:
        """`resumes` are its calls of `await_resume`, of which the first is for `initial_suspend`."""
        self._function, self._destroy = function, 0
        self.endings = _calls_of(function, "final_suspend")
        self.body = resumes[0] if resumes else function.start
        marks = (function.start, self.body, *self.endings, *function.exits)
        self.hidden_lines = set(map(function.place, marks))
        path = function.place(function.start)[0]

        def is_users(address: int) -> bool:
            return function.place(address)[0] == path and function.place(address) not in self.hidden_lines

        first = next(filter(is_users, flow.reach(function.successors, [self.body])), self.body)
        self.entries = [first, *filter(is_users, resumes[1:])] if resumes else []

    def address_in(self, frame: Any) -> int | None:
        with contextlib.suppress(Exception):
            pointer, whole = frame.local("frame_ptr"), frame.local("__coro_frame")
            return (pointer.number() if pointer else whole.address) if self.entries else None
        return None

    def has_ended(self, address: int) -> bool:
        return not _resumer(address)

    def drops(self, address: int) -> list[int]:
        return [shapes.word(address + engine.word_size())]

    def resumed_by(self, address: int) -> Any:
        return _resumer(address)

    def awaiter(self, frame: Any) -> int | None:
        """A task keeps its handle in the promise."""
        promise, own = frame.local("_Coro_promise") or frame.local("__promise"), self.address_in(frame)
        count = min(promise.size // engine.word_size(), MOST_PROMISE_WORDS) if promise and promise.address else 0
        held = (shapes.word(promise.address + index * engine.word_size()) for index in range(count))
        return next((each for each in held if each != own and _resumer(each)), None)


@functools.lru_cache(maxsize=256)
def coroutine_in(function: Any) -> Coroutine | None:
    """One that only cleans up has no entries."""
    symbol, resumes = engine.symbol_at(function.start) or "", _calls_of(function, "await_resume")
    is_first_run = resumes and _calls_of(function, "get_return_object") and _calls_of(function, "initial_suspend")
    if is_first_run or (resumes and RESUMES.search(symbol) and not re.search(r"\.(destroy|cleanup)", symbol)):
        return Coroutine(function, resumes)
    return Coroutine(function, []) if HELPER.search(symbol) else None


@functools.lru_cache(maxsize=256)
def coroutine_made_by(function: Any) -> Any:
    if not _calls_of(function, "get_return_object") or coroutine_in(function):
        return None
    called = (each for each in function.calls.values() if each and RESUMES.search(engine.symbol_at(each) or ""))
    return next(map(flow.function_at, called), None)


def _calls_of(function: Any, method: str) -> list[int]:
    return [address for address, text in function.texts.items() if method in text and flow.CALL.match(text)]


def _resumer(address: int) -> Any:
    """The function that resumes the frame at this address. One that has ended has none."""
    try:
        start = shapes.word(address)
        return flow.function_at(start) if start and RESUMES.search(engine.symbol_at(start) or "") else None
    except Exception:
        return None
