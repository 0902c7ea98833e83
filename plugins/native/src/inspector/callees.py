"""Finds the user's code that some calls lead to, also by way of a library, such as an iterator's closures."""

from __future__ import annotations

from collections import deque
from typing import Iterable

from . import dialect, engine, flow
from .flow import Function
from .settings import is_users, settings

MOST_FUNCTIONS = 200


class Callees:
    def __init__(self) -> None:
        # The first statements of the user's functions.
        self.entries: set[int] = set()
        # Calls whose target is known only when they are made.
        self.open_calls: set[int] = set()
        # Whether an engine's own step would miss one of those, or stop in the wrong place.
        self.is_hidden = False
        self._seen: set[int] = set()

    def follow(self, function: Function, calls: Iterable[int], is_own: bool) -> None:
        """`is_own` says that these calls are on the line that is being stepped."""
        waiting = deque((function, call, is_own) for call in calls)
        while waiting:
            function, call, is_own = waiting.popleft()
            target = function.calls[call]
            if target is None:
                self.open_calls.add(call)
                self.is_hidden |= not is_own
            elif inner := self.enter(target, is_own, is_near=function.is_direct(call)):
                waiting.extend((inner, each, False) for each in inner.calls)

    def enter(self, address: int, is_own: bool, is_near: bool) -> Function | None:
        """Returns a library's function whose calls are to be followed. One that is not near was compiled apart."""
        if address in self._seen or dialect.passes_over(engine.symbol_at(address) or "", is_own):
            return None
        path = engine.place_of(address)[0]
        is_wanted = is_users(path) if settings["justMyCode"] else bool(path)
        if not is_wanted and not (path and is_near and len(self._seen) < MOST_FUNCTIONS):
            return None
        self._seen.add(address)
        function = flow.function_at(address)
        if not is_wanted:
            return function
        coroutine = function and dialect.coroutine_in(function)
        makes_one = function and dialect.coroutine_made_by(function)
        self.is_hidden |= bool(coroutine or makes_one) or not is_own
        if makes_one:
            made = dialect.coroutine_in(makes_one)
            self.entries.update(made.entries[:1] if made else ())
        else:
            self.entries.update(coroutine.entries if coroutine else [_after_prologue(address, function)])
        return None


def _after_prologue(address: int, function: Function | None) -> int:
    end = engine.row_at(address)[1]
    return address if function and end not in function.texts else end
