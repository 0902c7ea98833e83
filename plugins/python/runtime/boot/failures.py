"""Hears of the failures that test runners and web frameworks catch. No hook leaves a frame in a traceback."""

from __future__ import annotations

import os
import sys

from .after_import import after_import
from .crashes import pause_at
from .settings import SERVERS_TEST  # pyright: ignore[reportMissingImports]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

PYTEST_TEST = ("_pytest.runner", "call_and_report")
UNITTEST_TEST = ("unittest.case", "run")
# Tells a process that a test has started it.
IN_TEST = "DEBUGMCP_IN_TEST"
was_started_by_test = False


def watch() -> None:
    global was_started_by_test
    was_started_by_test = bool(os.environ.pop(IN_TEST, None))
    was_started_by_test |= os.environ.get("PYTEST_CURRENT_TEST", "") not in ("", SERVERS_TEST)
    after_import("_pytest.runner", watch_pytest)
    after_import("_pytest.config", lambda it: before(it.ConftestImportFailure, "__init__", on_load_error))
    after_import("unittest.case", watch_unittest)
    after_import("unittest.loader", lambda it: before(it, "_make_failed_import_test", on_load_error))
    after_import("unittest.suite", lambda it: before(it.TestSuite, "_addClassOrModuleLevelException", on_load_error))
    for name in ("flask.signals", "django.core.signals"):
        after_import(name, lambda it: it.got_request_exception.connect(on_request_error, weak=False))
    # It makes a request object only to answer an error.
    after_import("starlette.middleware.errors", lambda it: before(it, "Request", on_request_error))


def before(owner: Any, name: str, action: Callable[[], None]) -> None:
    original = getattr(owner, name)

    def act_and_call(*args: Any, **kwargs: Any) -> Any:
        action()
        return original(*args, **kwargs)

    setattr(owner, name, act_and_call)


def tests_under_way(frame: FrameType | None) -> list[tuple[Any, str]]:
    found = []
    while frame:
        place = (frame.f_globals.get("__name__"), frame.f_code.co_name)
        if place in (PYTEST_TEST, UNITTEST_TEST):
            found.append(place)
        frame = frame.f_back
    return found


def is_in_test() -> bool:
    """What fails in a test's thread or process may be just what the test expects."""
    return was_started_by_test or any(map(tests_under_way, sys._current_frames().values()))


def current_debugger() -> Any:
    pydevd = sys.modules.get("_pydevd_bundle.pydevd_constants")
    return pydevd and pydevd.GlobalDebuggerHolder.global_dbg


def give_way(tracer: Any) -> bool:
    """Whether the debugger has left this thread to that trace function."""
    action = getattr(current_debugger(), "debugmcp_give_way", None)
    return bool(action and unmeasured(action, tracer))


def is_coverage(tracer: Any) -> bool:
    return type(getattr(tracer, "__self__", tracer)).__module__.startswith("coverage")


def unmeasured(action: Callable[..., Any], *args: Any) -> Any:
    """Coverage would list debugpy's files beside the user's."""
    tracer = sys.gettrace()
    if not is_coverage(tracer):
        return action(*args)
    sys.settrace(None)
    try:
        return action(*args)
    finally:
        if sys.gettrace() is None:
            sys.settrace(tracer)


def fail(error: BaseException | None, *, is_handled: bool = False) -> None:
    unmeasured(stop_at, error, is_handled or was_started_by_test)


def stop_at(error: BaseException | None, is_handled: bool) -> None:
    """Without a frame of the user's there is nothing to look at, as for a fixture that does not exist."""
    debugger = current_debugger()
    first = entry = vars(BaseException)["__traceback__"].__get__(error) if debugger and error is not None else None
    while entry and not debugger.in_project_scope(entry.tb_frame):
        entry = entry.tb_next
    if entry:
        pause_at((type(error), error, first), is_handled)


def on_request_error(*_args: Any, **_kwargs: Any) -> None:
    fail(sys.exc_info()[1], is_handled=True)


def on_load_error() -> None:
    error = sys.exc_info()[1]
    if not tests_under_way(sys._getframe()) and not is_skip(type(error)):
        fail(error)


def is_skip(kind: type) -> bool:
    case = sys.modules.get("unittest.case")
    return case is not None and issubclass(kind, (case.SkipTest, case._ShouldStop, KeyboardInterrupt))


def watch_pytest(runner: Any) -> None:
    """This module is one of pytest's own plugins, so the list that pytest prints stays the same."""

    def pytest_exception_interact(call: Any) -> None:
        is_collecting = call.when == "collect"
        # A test may run a suite of its own, and expect it to fail.
        if not call.excinfo or tests_under_way(sys._getframe()).count(PYTEST_TEST) > (0 if is_collecting else 1):
            return
        error = call.excinfo.value
        if type(error).__name__ == "CollectError":
            error = error.__cause__
        elif type(error).__module__ == "doctest":
            error = getattr(error, "exc_info", (None, None))[1]
        fail(error)

    runner.pytest_exception_interact = pytest_exception_interact


def watch_unittest(case: Any) -> None:
    """Each part of a test runs in this block, whatever the runner. It ends before `tearDown` begins."""
    executor = case._Outcome.testPartExecutor

    class Part:
        def __init__(self, outcome: Any, *args: Any, **kwargs: Any) -> None:
            self.outcome, self.block = outcome, executor(outcome, *args, **kwargs)

        def __enter__(self) -> None:
            self.block.__enter__()

        def __exit__(self, kind: Any, error: Any, trace: Any) -> Any:
            is_failure = kind and not self.outcome.expecting_failure and not is_skip(kind)
            # Under pytest, it is for pytest to say what has failed.
            if is_failure and tests_under_way(sys._getframe()) == [UNITTEST_TEST]:
                fail(error)
            return self.block.__exit__(kind, error, trace)

    case._Outcome.testPartExecutor = lambda *args, **kwargs: Part(*args, **kwargs)
