"""Limits what pydevd changes in the standard library, and undoes the rest when it leaves a running program."""

from __future__ import annotations

import _thread
import contextlib
import itertools
import os
import sys
import threading
from typing import Any, Iterator

ABSENT = object()
THREAD_STARTERS = [
    (module, prefix + name)
    for module in (threading, _thread)
    for prefix in ("", "_", "_original_")
    for name in ("start_new", "start_new_thread", "start_joinable_thread")
]


class Saved:
    """Attributes as they are now."""

    def __init__(self, places: list[tuple[Any, str]]) -> None:
        self.values = [(owner, name, getattr(owner, name, ABSENT)) for owner, name in places]

    def restore(self) -> None:
        for owner, name, value in self.values:
            if value is not ABSENT:
                setattr(owner, name, value)
            elif hasattr(owner, name):
                delattr(owner, name)


class Patches:
    """Create it before pydevd is imported."""

    def __init__(self) -> None:
        self.settrace = Saved([(sys, "settrace")])
        self.breakpointhook = Saved([(sys, "breakpointhook")])
        functions = ("enumerate", "active_count", "_pickSomeNonDaemonThread")
        hiding = [(getattr(threading, name), "__code__") for name in functions if hasattr(threading, name)]
        self.others = Saved([*hiding, *THREAD_STARTERS, (threading, "_trace_hook")])

    def limit(self, pydevd: Any, debugger: Any) -> None:
        # Its stand-in prints a warning whenever the program calls it.
        self.settrace.restore()
        if os.environ.get("PYTHONBREAKPOINT"):
            self.breakpointhook.restore()
        elif sys.breakpointhook is sys.__breakpointhook__:
            sys.breakpointhook = sys.modules["debugpy._vendored.force_pydevd"].debugpy_breakpointhook
        patch_threads = debugger.patch_threads
        # Its wrapper would be a frame in every thread. Only one that `_thread` starts needs it, to be traced.
        needless = [place for place in THREAD_STARTERS if uses_monitoring(pydevd) or place[0] is threading]

        def patch_fewer() -> None:
            saved = Saved(needless)
            patch_threads()
            saved.restore()

        debugger.patch_threads = patch_fewer

    def undo(self, pydevd: Any) -> None:
        if uses_monitoring(pydevd):
            pydevd.pydevd_sys_monitoring.stop_monitoring(all_threads=True)
        self.breakpointhook.restore()
        self.others.restore()
        vars(sys.modules["_pydevd_bundle.pydevd_daemon_thread"])["_patched_threading_to_hide_pydevd_threads"] = False


def uses_monitoring(pydevd: Any) -> bool:
    return getattr(pydevd, "PYDEVD_USE_SYS_MONITORING", False)


@contextlib.contextmanager
def no_thread_numbers() -> Iterator[None]:
    """Otherwise the program's first thread would be called Thread-5."""
    saved = Saved([(threading, "_counter")])
    threading._counter = itertools.count(1).__next__  # pyright: ignore[reportAttributeAccessIssue]
    try:
        yield
    finally:
        saved.restore()


def leave_thread_numbers() -> None:
    daemon_class = sys.modules["_pydevd_bundle.pydevd_daemon_thread"].PyDBDaemonThread
    create = getattr(daemon_class.__init__, "original", daemon_class.__init__)

    def create_unnumbered(*args: Any, **kwargs: Any) -> None:
        with no_thread_numbers():
            create(*args, **kwargs)

    vars(create_unnumbered)["original"] = create
    daemon_class.__init__ = create_unnumbered
