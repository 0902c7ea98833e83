"""Stops at an exception that has ended the program or a thread. It listens where Python reports one, so that an
exception which is caught costs nothing."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import traceback
import types
from typing import Any, Callable

from . import engine, reflect
from .engine import debugger
from .stand_ins import on_look_up, put, stand_in

LAUNCHERS = {
    "threading.py": ("_bootstrap", "_bootstrap_inner", "run"),
    "runpy.py": ("_run_module_as_main", "_run_code", "_get_module_details"),
}
# Each thread keeps under this name the function that reports its crash, whatever `threading.excepthook` is.
REPORTER = "_invoke_excepthook"


def watch(undo: contextlib.ExitStack, before_exit: Callable[[], None]) -> None:
    """`before_exit` is for an end that runs no `atexit` function."""
    pid, seen = engine.getpid(), {id(vars(sys).get("last_value"))}

    def check_main() -> None:
        error = vars(sys).get("last_value")
        if engine.getpid() == pid and engine.get_ident() == engine.MAIN_IDENT and id(error) not in seen:
            if has_left_main(error):
                seen.add(id(error))
                stop_at(error)

    def on_exit() -> None:
        check_main()
        before_exit()

    on_look_up(undo, "excepthook", lambda _: check_main())
    on_look_up(undo, "unraisablehook", RawThreads().on_look_up)
    # In case the program deletes `sys.excepthook`, and our key with it.
    put(undo, threading, "_shutdown", stand_in(threading, "_shutdown", check_main))
    put(undo, os, "_exit", stand_in(os, "_exit", on_exit))
    setattr(engine.Thread, REPORTER, property(reporter_of, lambda thread, it: vars(thread).update({REPORTER: it})))
    undo.callback(delattr, engine.Thread, REPORTER)


class RawThreads:
    """The crash of a thread that `_thread` started goes to `sys.unraisablehook`. We stand in for that one call."""

    def __init__(self) -> None:
        self.ending: set[int] = set()
        self.key, self.hook = "", sys.unraisablehook
        self.stand_in = self.report

    def on_look_up(self, key: str) -> None:
        if sys._getframe(1).f_back is None and engine.get_ident() != engine.MAIN_IDENT:
            names = sys.__dict__
            self.ending.add(engine.get_ident())
            if names[key] is not self.stand_in:
                self.key, self.hook, names[key] = key, names[key], self.stand_in

    def report(self, failure: Any) -> None:
        names, hook = sys.__dict__, self.hook or sys.__unraisablehook__
        self.ending.discard(engine.get_ident())
        if not self.ending:
            names[self.key] = self.hook
        if "in thread started by" in (failure.err_msg or ""):
            stop_at(failure.exc_value)
        hook(failure)


def reporter_of(thread: threading.Thread) -> Any:
    caller = sys._getframe(1)
    if caller.f_code.co_name == "_bootstrap_inner" and is_launcher(caller) and thread is engine.current_thread():
        # A greenlet's exception is for whoever waits for it.
        if engine.ident_of(thread) == engine.get_ident() and "is_pydev_daemon_thread" not in vars(thread):
            stop_at(sys.exc_info()[1])
    if REPORTER not in vars(thread):
        raise AttributeError(REPORTER)
    return vars(thread)[REPORTER]


def traceback_of(error: Any) -> types.TracebackType | None:
    return vars(BaseException)["__traceback__"].__get__(error) if reflect.is_a(error, BaseException) else None


def has_left_main(error: Any) -> bool:
    """Native code, a console and a test runner also set `sys.last_value`, and then go on."""
    first = traceback_of(error)
    if first is None or first.tb_frame.f_back is not None:
        return False
    frame = first.tb_frame
    is_main = frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__"
    return (is_main or is_launcher(frame)) and frame not in engine.callers_from(sys._getframe(1))


def stop_at(error: Any) -> None:
    if not debugger.break_on_uncaught_exceptions or debugger.pydb_disposed:
        return
    first = traceback_of(error)
    frame = next((frame for frame, _ in traceback.walk_tb(first) if not is_launcher(frame)), None)
    if frame is None or reflect.is_a(error, (SystemExit, KeyboardInterrupt)):
        return
    exception = (type(error), error, first)
    if getattr(debugger, "debugmcp_is_in_test", bool)():
        debugger.debugmcp_report_handled(exception)
    else:
        debugger.do_stop_on_unhandled_exception(engine.current_thread(), frame, {}, exception)


def is_launcher(frame: types.FrameType) -> bool:
    path = engine.paths_of(frame)[0]
    if frame.f_code.co_name in LAUNCHERS.get(os.path.basename(path), ()):
        return reflect.is_standard_file(path)
    return path.startswith(engine.OWN_FOLDERS) or engine.is_pydevd_file(path)
