"""Hears of calls of a function of Python's own, with no frame of ours in the stack or in a traceback."""

from __future__ import annotations

import contextlib
import types
from typing import Any, Callable


def stand_in(module: types.ModuleType, name: str, before: Callable[[], object]) -> Any:
    """Calling it looks up `__call__`, which runs `before` and gives the real function."""
    real = getattr(module, name)

    def look_up(_: object) -> Any:
        before()
        return real

    members = {
        "__call__": property(look_up),
        "__getattr__": lambda _, attribute: getattr(real, attribute),
        "__repr__": lambda _: repr(real),
        "__reduce__": lambda _: name,
        "__module__": module.__name__,
        "__doc__": real.__doc__,
    }
    return type(name, (), members)()


def put(undo: contextlib.ExitStack, owner: object, name: str, value: object) -> None:
    """What the program puts there later stays."""
    real = getattr(owner, name)
    undo.callback(lambda: getattr(owner, name, None) is value and setattr(owner, name, real))
    setattr(owner, name, value)
