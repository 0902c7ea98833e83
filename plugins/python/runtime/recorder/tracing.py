"""The back end before Python 3.12. A thread has one trace function, so this one passes events on to coverage.py's."""

from __future__ import annotations

import sys
from _thread import _local  # pyright: ignore[reportAttributeAccessIssue]

from .previews import encode
from .program import Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .recorder import Recorder

RETURN_VALUE, YIELD_VALUE, YIELD_FROM, RESUME = 83, 86, 72, 151
HAS_RESUME = sys.version_info >= (3, 11)
# A line cannot be turned off by itself, so a call's lines all are, after this many hot ones in a row.
HOT_LINES = 2000


class Tracing:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.known = recorder.program.known
        self.thread = _local()
        self.hot_lines = 0
        self.muted: set[int] = set()
        self.has_told = False
        # Each is made once, so that it can be known by identity.
        self.on_call, self.on_event, self.on_shared = self._on_call, self._on_event, self._on_shared
        watches = recorder.program.watches
        for name in ("start", "resume", "stop", "pause"):
            watches["coverage/collector.py", name] = self._stand_back
        watches["threading.py", "__init__"] = self._enter_threads

    def start(self) -> None:
        other = sys.gettrace()
        if other is not self.on_call and other is not self.on_shared:
            self.thread.other = other
            sys.settrace(self.on_shared if other else self.on_call)

    def follow(self, frame: FrameType, function: Function) -> None:
        frame.f_trace = self.on_shared if sys.gettrace() is self.on_shared else self.on_event

    def revive(self) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and self.muted:
            self._unmute(frame)
            frame = frame.f_back

    def check(self) -> None:
        current = sys.gettrace()
        if current is self.on_call or current is self.on_shared:
            return
        if not self.has_told and self.recorder.writer.path:
            self.has_told = True
            reason = "Some calls are missing: another tool, or a stack overflow, took the trace function away"
            self.recorder.writer.essential("notice", {"reason": reason, "advice": "Use Python 3.12 or later."})
        if current is None:
            self.start()

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        found = self.known.get(id(frame.f_code))
        if found is False:
            return None
        recorder = self.recorder
        if found is None:
            found = recorder.guarded(recorder.program.learn, frame)
        if type(found) is not Function:
            return recorder.guarded(found, frame) if found else None
        if found.can_suspend and not _is_starting(frame):
            call = recorder.calls.get(id(frame))
            if call:
                call.raised = (call.raised[0], -1)
            return self.on_event if call else None
        if found.is_off:
            found.dropped += 1
            if found.can_suspend:
                recorder.calls.pop(id(frame), None)
            return None
        if self.muted and frame.f_back:
            # A call that is not hot suggests that the hot loop is over.
            self._unmute(frame.f_back)
        return self.on_event if recorder.guarded(recorder.enter, frame, found) else None

    def _on_event(self, frame: FrameType, event: str, arg: Any) -> Any:
        recorder = self.recorder
        function = self.known.get(id(frame.f_code))
        if function is None:
            function = recorder.guarded(recorder.program.learn, frame)
        if type(function) is not Function:
            return None
        if event != "line":
            recorder.guarded(self._on_exception if event == "exception" else self._on_return, frame, arg)
        elif recorder.guarded(recorder.line, frame, function, frame.f_lineno) is not False:
            self.hot_lines = 0
        else:
            self.hot_lines += 1
            if self.hot_lines > HOT_LINES and sys.gettrace() is self.on_call:
                frame.f_trace_lines = False
                self.muted.add(id(frame))
                for statement in function.by_line.values():
                    recorder.guarded(recorder.back_off, function, statement.id)
        return self.on_event

    def _on_exception(self, frame: FrameType, info: Any) -> None:
        self._unmute(frame)
        call = self.recorder.calls.get(id(frame))
        if call and not (info[0] is StopIteration and call.function.can_suspend):
            self.recorder.current_call(frame)
            call.raised = (encode(info[1]), frame.f_lasti)

    def _on_return(self, frame: FrameType, value: Any) -> None:
        """The same event tells of a return, a yield, an await and an exception."""
        call = self.recorder.calls.get(id(frame))
        if call is None:
            return
        code, at = frame.f_code.co_code, frame.f_lasti
        is_waiting = code[at] == YIELD_VALUE or (not HAS_RESUME and code[at + 2 : at + 3] == bytes([YIELD_FROM]))
        if call.function.can_suspend and is_waiting and call.raised[1] != at:
            if call.function.is_generator:
                self.recorder.yields(frame, value)
            return
        self.muted.discard(id(frame))
        if code[at] == RETURN_VALUE:
            self.recorder.returns(frame, value)
        else:
            self.recorder.leave(frame, "x", call.raised[0])

    def _on_shared(self, frame: FrameType, event: str, arg: Any) -> Any:
        other = getattr(self.thread, "other", None)
        if other:
            other(frame, event, arg)
        if event != "call":
            if id(frame) in self.recorder.calls:
                self.on_event(frame, event, arg)
            return self.on_shared
        # The other puts itself back at each call, and turns off the lines of files that it does not measure.
        sys.settrace(self.on_shared)
        if self.on_call(frame, event, arg):
            frame.f_trace_lines = True
        return self.on_shared

    def _unmute(self, frame: FrameType) -> None:
        if id(frame) in self.muted:
            self.muted.discard(id(frame))
            frame.f_trace_lines = True
            self.hot_lines = HOT_LINES - 20

    def _stand_back(self, frame: FrameType) -> None:
        """While coverage.py starts or stops, it must find its own function in place."""
        if sys.getprofile() is not None:
            return
        waited = id(frame)

        def on_profile(current: FrameType, event: str, arg: Any) -> None:
            if event == "return" and id(current) == waited:
                sys.setprofile(None)
                self.start()

        sys.settrace(getattr(self.thread, "other", None))
        self.thread.other = None
        sys.setprofile(on_profile)

    def _enter_threads(self, frame: FrameType) -> None:
        """A new thread's profile function runs after its trace function is set, whoever set that."""

        def on_profile(current: FrameType, event: str, arg: Any) -> None:
            sys.setprofile(None)
            self.start()
            if event == "call" and (self.on_call(current, event, arg) or current.f_trace):
                current.f_trace = self.on_shared if self.thread.other else self.on_event

        if frame.f_globals.get("_profile_hook", True) is None:
            frame.f_globals["_profile_hook"] = on_profile


def _is_starting(frame: FrameType) -> bool:
    at = frame.f_lasti
    return frame.f_code.co_code[at : at + 2] == bytes([RESUME, 0]) if HAS_RESUME else at < 0
