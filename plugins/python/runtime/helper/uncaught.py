"""Decides whether an exception ends the program or a thread, or something further out may still catch it."""

from __future__ import annotations

import os
import sys
import types
from typing import Any

from . import engine, reflect
from .engine import debugger

LAUNCHERS = {
    "threading.py": ("_bootstrap", "_bootstrap_inner", "run"),
    "runpy.py": ("_run_module_as_main", "_run_code", "_get_module_details"),
}


def on_unwind(_code: types.CodeType, _offset: int, error: BaseException) -> None:
    """In place of pydevd's, which marks each exception with an attribute, and stops inside any use of runpy."""
    frame = sys._getframe(1)
    if (frame.f_back is None or is_launcher(frame.f_back)) and not is_launcher(frame):
        stop_if_uncaught(frame, (type(error), error, vars(BaseException)["__traceback__"].__get__(error)))


def on_reported(_debugger: Any, _thread: Any, _info: Any, exception: tuple[Any, Any, Any]) -> None:
    """Before Python 3.12, pydevd reports each exception that leaves the first frame of a stack."""
    if exception[2] is not None:
        stop_if_uncaught(exception[2].tb_frame, exception)


def stop_if_uncaught(frame: types.FrameType, exception: tuple[Any, Any, Any]) -> None:
    if not debugger.break_on_uncaught_exceptions or debugger.pydb_disposed:
        return
    if reflect.is_a(exception[1], (SystemExit, KeyboardInterrupt)):
        return
    stack = list(engine.callers_from(frame))
    # Any other first frame was called by native code, as a greenlet or a finaliser is, and that gets the exception.
    is_main = stack[-1].f_code.co_name == "<module>" and stack[-1].f_globals.get("__name__") == "__main__"
    if all(map(is_launcher, stack[1:])) and (is_main or is_launcher(stack[-1])):
        thread = engine.current_thread()
        if getattr(thread, "is_pydev_daemon_thread", False):
            return
        if getattr(debugger, "debugmcp_is_in_test", bool)():
            debugger.debugmcp_report_handled(exception)
        else:
            debugger.do_stop_on_unhandled_exception(thread, frame, {}, exception)


def is_launcher(frame: types.FrameType) -> bool:
    path = engine.paths_of(frame)[0]
    if frame.f_code.co_name in LAUNCHERS.get(os.path.basename(path), ()):
        return reflect.is_standard_file(path)
    return path.startswith(engine.OWN_FOLDERS) or engine.is_pydevd_file(path)
