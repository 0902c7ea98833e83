"""Reads and writes the variables of a frame.

Before Python 3.13, `f_locals` copies them into a dictionary that stays with the frame. That copy would keep their
objects alive, and it is the same dictionary that the program gets from `locals()`.
"""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import sys
import types
from typing import Any, Collection

from . import reflect

VERSION = sys.version_info[:2]
# The C API of these two cannot write a variable, and their layout is final.
USES_SLOTS = VERSION in ((3, 11), (3, 12))
# Indexes of pointers in `_PyInterpreterFrame`, which ends with an int and four bytes before the variables.
NAMESPACE_SLOT = 3 if VERSION == (3, 11) else 5
FIRST_VARIABLE = 8 + 8 // ctypes.sizeof(ctypes.c_void_p)
ABSENT = object()
FRAME_LOCALS = (lambda: type(sys._getframe().f_locals))()


class Frame(ctypes.Structure):
    """`PyFrameObject`. No other thread can run between `slots` and an index, as there is no call between them."""

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("back", ctypes.c_void_p),
        ("slots", ctypes.POINTER(ctypes.py_object)),
        ("trace", ctypes.c_void_p),
        ("line", ctypes.c_int),
        ("traces", ctypes.c_char * 2),
        ("has_copy", ctypes.c_bool),
    )


class Addresses(ctypes.Structure):
    """The same, for writing with no count of references."""

    _fields_ = (("head", ctypes.c_char * Frame.slots.offset), ("slots", ctypes.POINTER(ctypes.c_void_p)))


increase = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("Py_IncRef", ctypes.pythonapi))
decrease = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("Py_DecRef", ctypes.pythonapi))


def is_function(frame: types.FrameType) -> bool:
    return bool(frame.f_code.co_flags & inspect.CO_OPTIMIZED)


def declared(code: types.CodeType) -> tuple[str, ...]:
    """In the order of their slots."""
    return (
        code.co_varnames + tuple(name for name in code.co_cellvars if name not in code.co_varnames) + code.co_freevars
    )


def read(frame: types.FrameType, wanted: Collection[str] | None = None) -> dict[str, Any]:
    """A frame's own variables by name: all, or at least those wanted."""
    if not USES_SLOTS:
        if VERSION < (3, 11) and frame.f_trace is None:
            # Python then refreshes the copy at each line.
            frame.f_trace = ignore
        return copy(frame.f_locals, wanted)
    code = frame.f_code
    names = declared(code)
    found = copy(slot(frame, NAMESPACE_SLOT, {}), wanted)
    for index, name in enumerate(names if is_function(frame) else code.co_varnames):
        if wanted is None or name in wanted:
            if is_function(frame):
                found.pop(name, None)
            with contextlib.suppress(ValueError):
                value = Frame.from_address(id(frame)).slots[FIRST_VARIABLE + index]
                found[name] = value.cell_contents if is_cell(code, name, value) else value
    return found


def copy(namespace: Any, wanted: Collection[str] | None) -> dict[str, Any]:
    """A class's body may have any mapping for its names."""
    base: Any = dict if reflect.is_a(namespace, dict) else FRAME_LOCALS
    if not reflect.is_a(namespace, base):
        return {}
    if wanted is not None:
        return {name: base.get(namespace, name) for name in wanted if base.__contains__(namespace, name)}
    return {name: value for name, value in list(base.items(namespace)) if type(name) is str}


def write(frame: types.FrameType, name: str, value: Any) -> None:
    code = frame.f_code
    if not USES_SLOTS:
        frame.f_locals[name] = value
        if VERSION < (3, 11) and is_function(frame):
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
        return
    index = FIRST_VARIABLE + declared(code).index(name) if name in declared(code) else None
    old = None if index is None else slot(frame, index, ABSENT)
    # Outside a function, only the variables of a comprehension that is under way have slots.
    if index is None or (not is_function(frame) and (old is ABSENT or name not in code.co_varnames)):
        if slot(frame, NAMESPACE_SLOT, None) is None:
            replace(frame, NAMESPACE_SLOT, {})
        slot(frame, NAMESPACE_SLOT, {})[name] = value
    elif is_cell(code, name, old):
        old.cell_contents = value  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
    else:
        replace(frame, index, value)


def refresh(frame: types.FrameType) -> None:
    """After a trace function, Python writes the copy back, which would undo what was set meanwhile."""
    if VERSION < (3, 11) or (VERSION == (3, 11) and Frame.from_address(id(frame)).has_copy):
        _ = frame.f_locals


def slot(frame: types.FrameType, index: int, otherwise: Any) -> Any:
    try:
        return Frame.from_address(id(frame)).slots[index]
    except ValueError:
        return otherwise


def replace(frame: types.FrameType, index: int, value: object) -> None:
    view, address = Addresses.from_address(id(frame)), id(value)
    increase(address)
    old, view.slots[index] = view.slots[index], address
    decrease(old)


def is_cell(code: types.CodeType, name: str, value: object) -> bool:
    return type(value) is types.CellType and name in code.co_cellvars + code.co_freevars


def ignore(*_: object) -> None:
    return None
