"""Hears of calls of a function of Python's own, with no frame of ours in the stack or in a traceback."""

from __future__ import annotations

import contextlib
import sys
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


def on_look_up(undo: contextlib.ExitStack, name: str, before: Callable[[str], object]) -> None:
    """Hears of each look-up of a name in `sys`, by Python itself too, whatever the program has put under that name.

    The dictionary gets a key of our own class, which it must ask whether it is equal. `before` is given that key.
    """

    class Key(str):
        __hash__ = str.__hash__

        def __eq__(self, other: object) -> bool:
            is_equal = str.__eq__(self, other)
            if is_equal is True:
                before(self)
            return is_equal

        def __reduce__(self) -> Any:
            return str, (name,)

    def use(key: str) -> None:
        if name in vars(sys):
            sys.__dict__[key] = sys.__dict__.pop(name)

    use(Key(name))
    undo.callback(use, name)


def put(undo: contextlib.ExitStack, owner: object, name: str, value: object) -> None:
    """What the program puts there later stays."""
    real = getattr(owner, name)
    undo.callback(lambda: getattr(owner, name, None) is value and setattr(owner, name, real))
    setattr(owner, name, value)
