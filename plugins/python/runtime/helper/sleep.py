"""Turns a thread's tracing off and on, before Python 3.12."""

from __future__ import annotations

import ctypes
import functools
import itertools
import sys
import threading
import weakref
from typing import Any, Collection

from . import engine, headroom
from .headroom import SIGN, own

# What a traced thread may go beyond its limit, so that the trace function can always be called.
RESERVE = 12
# pydevd's way to trace another thread needs its native library, and makes a copy of the first frame's variables.
IS_DIRECT = sys.version_info[:2] == (3, 11)
SET_TRACE = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.py_object)


class Sleep:
    def __init__(self, first_event: Any) -> None:
        self.first_event = first_event
        self.is_possible = IS_DIRECT or engine.pydevd_tracing._load_python_helper_lib() is not None
        # By thread: the arguments that wake it. An entry goes before the thread's state does.
        self.known: dict[int | None, tuple[int, int, Any]] = {}
        self.watchers: dict[int, object] = {}
        self.own: Any = headroom.THREAD_LOCAL()

    def begin(self, on_call: Any, other: Any = None) -> None:
        """In the thread itself. `other` is a trace function to leave it with."""
        if on_call and not hasattr(self.own, "token"):
            self.end(on_call)
        engine.settrace(other)
        if own.has_reserve:
            own.has_reserve = False
            own.counter.value -= SIGN * RESERVE

    def end(self, on_call: Any) -> None:
        """In the thread itself."""
        if not own.has_reserve:
            own.has_reserve = True
            own.counter.value += SIGN * RESERVE
        engine.settrace(on_call)
        if IS_DIRECT and not hasattr(self.own, "token"):
            ident, self.own.token = engine.get_ident(), set()
            self.watchers[ident] = weakref.ref(self.own.token, functools.partial(self.known.pop, ident))
            self.known[ident] = headroom.thread_state(), own.state.trace_function, self.first_event

    def wake(self, threads: Collection[threading.Thread]) -> None:
        idents = [engine.ident_of(thread) for thread in threads]
        unknown = [ident for ident in idents if ident not in self.known and ident != engine.get_ident()]
        if IS_DIRECT:
            set_trace = SET_TRACE(("_PyEval_SetTrace", ctypes.pythonapi))
            # It is all compiled code, so no thread can end between its look-up and its call.
            list(itertools.starmap(set_trace, filter(None, map(self.known.get, idents))))
        if engine.get_ident() in idents and engine.get_ident() not in self.known:
            engine.settrace(self.first_event)
        if unknown:
            engine.pydevd_tracing.set_trace_to_threads(self.first_event, unknown, create_dummy_thread=False)
