"""Tells where tests begin and how they end, and of errors that nothing caught. It watches, and replaces nothing."""

from __future__ import annotations

import sys

from .previews import MISSING, describe_error, identity, preview
from .program import Function
from .values import look_up, probes_of
from .writer import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType
    from typing import Any

    from .program import Watch
    from .recorder import Recorder

COMPARED_ROOM = 4000
STACK_DEPTH = 60
# After this many events, the details of a test that passes are not kept.
KEEP_PASSING_UNTIL = 400_000


class Runners:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.writer = recorder.writer
        self.test_count = 0
        self.has_taken_back = False
        # The runner's own object for the test under way. Any test that a test runs is a part of it.
        self.current: int | None = None
        self.outcome = "passed"
        self.compared: tuple[str, str] | None = None

    def watches(self) -> dict[tuple[str, str], Watch]:
        return {
            ("config/__init__.py", "_preparse"): self._on_loading,
            ("config/__init__.py", "_do_configure"): self._on_pytest,
            ("unittest/loader.py", "discover"): self._on_loading,
            ("unittest/result.py", "startTest"): self._on_unittest_start,
            ("unittest/result.py", "stopTest"): lambda frame: self.end(frame.f_locals["test"]),
            ("unittest/result.py", "addSkip"): self._on_unittest_skip,
            ("unittest/result.py", "addExpectedFailure"): self._on_unittest_skip,
            ("unittest/result.py", "addError"): self._on_unittest_error,
            ("unittest/result.py", "addFailure"): self._on_unittest_error,
            ("unittest/result.py", "addSubTest"): self._on_unittest_error,
            ("threading.py", "invoke_excepthook"): lambda frame: self.uncaught(sys.exc_info()[1]),
            ("multiprocessing/util.py", "_exit_function"): self._on_worker_exit,
        }

    def begin(self, key: object, name: str, path: str | None) -> None:
        if self.current is not None:
            return
        self.current, self.outcome, self.compared = id(key), "passed", None
        self.test_count += 1
        recorder = self.recorder
        recorder.is_loading_tests = False
        recorder.passes.clear()
        recorder.backend.check()
        recorder.revive()
        self.writer.essential("test", self.test_count, {"name": name, "path": path, "startedAt": now()})
        if self.writer.count > KEEP_PASSING_UNTIL:
            recorder.set_mark()

    def end(self, key: object) -> None:
        if self.current == id(key):
            self.current = None
            self.recorder.backend.check()
            if self.outcome == "passed" and self.recorder.take_back(self.test_count) and not self.has_taken_back:
                self.has_taken_back = True
                reason = "Of later tests that passed, only which lines ran is kept"
                self.writer.event("notice", {"reason": reason, "advice": "Record fewer tests to see their calls."})
            self.writer.mark = None
            self.writer.essential("result", self.test_count, self.outcome)

    def fail(self, error: BaseException, trace: TracebackType | None, text: str | None = None) -> None:
        frames = []
        compared = self.compared if issubclass(type(error), AssertionError) else None
        while trace:
            frame, trace, line = trace.tb_frame, trace.tb_next, trace.tb_lineno
            frames.append({"path": frame.f_code.co_filename, "line": line, "name": frame.f_code.co_name})
            if not compared and "__unittest" in frame.f_globals and frame.f_code.co_name.startswith("assert"):
                sides = [frame.f_locals.get(name, MISSING) for name in ("first", "second")]
                compared = None if sides[1] is MISSING else _both(*sides)
            if not compared and not trace:
                compared = self._compared_at(frame, line)
        self.outcome = "failed"
        facts = {
            "test": self.current and self.test_count,
            "text": (text or describe_error(error))[:COMPARED_ROOM],
            "exception": identity(error),
            "stack": frames[: -STACK_DEPTH - 1 : -1],
            "actual": compared and compared[0],
            "expected": compared and compared[1],
        }
        self.writer.essential("failure", facts)

    def uncaught(self, error: BaseException | None) -> None:
        if error is not None and self.writer.path and self.current is None and not issubclass(type(error), SystemExit):
            self.fail(error, BaseException.__dict__["__traceback__"].__get__(error))

    def at_exit(self) -> None:
        def work() -> None:
            self.current = None
            # pytest leaves the last test's failure there too.
            if not self.test_count:
                self.uncaught(getattr(sys, "last_value", None))
            self._close()

        self.recorder.guarded(work)

    def _compared_at(self, frame: FrameType, line: int) -> tuple[str, str] | None:
        """The two values of an `assert` that no runner has rewritten."""
        function = self.recorder.program.known.get(id(frame.f_code))
        statement = function.by_line.get(line) if type(function) is Function else None
        if not statement or not statement.compared:
            return None
        left, right = [look_up(probe, frame.f_locals, frame.f_globals) for probe in probes_of(statement.compared, "")]
        return None if left is MISSING or right is MISSING else _both(left, right)

    def _close(self) -> None:
        if self.writer.path:
            self.recorder.backend.check()
            self.recorder.count_dropped()
            self.writer.essential("end")

    def _on_worker_exit(self, frame: FrameType) -> None:
        """A worker of multiprocessing leaves without running exit handlers."""
        if self.recorder.program.inherited or (frame.f_back and frame.f_back.f_code.co_name == "_bootstrap"):
            self._close()

    def _on_loading(self, frame: FrameType) -> None:
        if self.current is None:
            self.recorder.is_loading_tests = True
            self.recorder.revive()

    def _on_pytest(self, frame: FrameType) -> None:
        if frame.f_globals.get("__name__") == "_pytest.config" and self.current is None:
            self._on_loading(frame)
            frame.f_locals["self"].pluginmanager.register(PytestPlugin(self), "debugmcp-recorder")

    def _on_unittest_start(self, frame: FrameType) -> None:
        test = frame.f_locals["test"]
        kind = type(test)
        method = getattr(test, "_testMethodName", None)
        # Django's parallel runner plays its workers' results again, with no test's code below.
        if method and frame.f_back and _runs_a_test(frame.f_back):
            self.begin(test, kind.__name__ + "." + method, getattr(sys.modules.get(kind.__module__), "__file__", None))

    def _on_unittest_skip(self, frame: FrameType) -> None:
        if self.current == id(frame.f_locals["test"]) and self.outcome == "passed":
            self.outcome = "skipped"

    def _on_unittest_error(self, frame: FrameType) -> None:
        info, test = frame.f_locals["err"], frame.f_locals["test"]
        is_of_a_class = self.current is None and type(test).__name__ == "_ErrorHolder"
        if info and (is_of_a_class or self.current == id(test)):
            self.fail(info[1], info[2])


class PytestPlugin:
    """Its hooks answer nothing, so pytest goes on to the next plugin's."""

    def __init__(self, runners: Runners) -> None:
        self.runners = runners
        self.guarded = runners.recorder.guarded
        self.item: Any = None

    def pytest_runtest_protocol(self, item: Any) -> None:
        self.item = item
        path = getattr(item, "path", None) or item.fspath
        self.guarded(self.runners.begin, item, item.nodeid.partition("::")[2] or item.nodeid, str(path))

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self.runners.compared = self.guarded(_both, left, right) if op == "==" else None

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed or (report.skipped and self.runners.outcome == "passed"):
            self.runners.outcome = report.outcome

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if call.excinfo:
            error = call.excinfo.value
            if call.when == "collect":
                # pytest wraps what went wrong in an import.
                error = error.__cause__ or error
            crash = getattr(report.longrepr, "reprcrash", None)
            self.guarded(self.runners.fail, error, error.__traceback__, crash and crash.message)

    def pytest_runtest_logfinish(self) -> None:
        self.guarded(self.runners.end, self.item)
        self.item = None


def _both(left: Any, right: Any) -> tuple[str, str]:
    if type(left) is str and type(right) is str:
        # Long texts are shown from a little before their first difference.
        same = next((at for at, (a, b) in enumerate(zip(left, right)) if a != b), min(len(left), len(right)))
        if same > COMPARED_ROOM // 2:
            left, right = ("…" + text[same - COMPARED_ROOM // 8 :] for text in (left, right))
    return preview(left, COMPARED_ROOM), preview(right, COMPARED_ROOM)


def _runs_a_test(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name == "startTest":
        frame = frame.f_back
    return frame is not None and frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case"
