"""The back end for Python 3.12 and later. Library code costs nothing after its first call."""

from __future__ import annotations

import sys

from .previews import encode
from .program import Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    from .recorder import Recorder

monitoring: Any = vars(sys)["monitoring"]
# The others are by convention a debugger's, a coverage tool's, a profiler's and an optimizer's.
FREE_TOOLS = (4, 3)
# Before 3.13, a frame's `f_locals` is a copy that keeps the values alive.
COPIES_LOCALS = sys.version_info < (3, 13)


class Monitoring:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.tool = next(each for each in FREE_TOOLS if monitoring.get_tool(each) is None)
        self.muted: dict[int, CodeType] = {}

    def start(self) -> None:
        recorder, muted = self.recorder, self.muted
        program, guarded = recorder.program, recorder.guarded
        known, calls = program.known, recorder.calls
        events, disable, get_frame = monitoring.events, monitoring.DISABLE, sys._getframe

        def learn(frame: FrameType) -> Any:
            found = program.learn(frame)
            if type(found) is Function:
                self._listen(found.code, events.LINE)
            return found

        def on_start(code: CodeType, offset: int) -> Any:
            found = known.get(id(code))
            if found is None:
                found = guarded(learn, get_frame(1))
            if type(found) is not Function:
                return guarded(found, get_frame(1)) if found else disable if found is False else None
            if not found.is_off:
                guarded(recorder.enter, get_frame(1), found)
                return None
            found.dropped += 1
            if found.can_suspend:
                # A generator that was abandoned had no last event, and its frame's id may be this one's.
                calls.pop(id(get_frame(1)), None)
            return None

        def on_line(code: CodeType, line: int) -> Any:
            frame = get_frame(1)
            function = known.get(id(code)) or guarded(learn, frame)
            if not function or guarded(recorder.line, frame, function, line) is not False:
                return None
            muted[id(code)] = code
            if COPIES_LOCALS and not function.is_module and not {"locals", "vars", "exec"} & set(code.co_names):
                frame.f_locals.clear()
            return disable

        def on_return(code: CodeType, offset: int, value: Any) -> None:
            function = known.get(id(code))
            if function and function.open and id(get_frame(1)) in calls:
                guarded(recorder.returns, get_frame(1), value)

        def on_yield(code: CodeType, offset: int, value: Any) -> Any:
            function = known.get(id(code))
            if function and not function.is_generator:
                return disable
            if function and (not recorder.backed_off or function.hits.get(-get_frame(1).f_lineno, 0) <= function.limit):
                guarded(recorder.yields, get_frame(1), value)
            return None

        def on_unwind(code: CodeType, offset: int, error: BaseException) -> None:
            if known.get(id(code)) and id(get_frame(1)) in calls:
                guarded(lambda frame: recorder.leave(frame, "x", encode(error)), get_frame(1))

        monitoring.use_tool_id(self.tool, "debugmcp")
        callbacks = {"PY_START": on_start, "LINE": on_line, "PY_RETURN": on_return, "PY_YIELD": on_yield}
        for name, callback in {**callbacks, "PY_UNWIND": on_unwind}.items():
            monitoring.register_callback(self.tool, getattr(events, name), callback)
        monitoring.set_events(self.tool, events.PY_START | events.PY_UNWIND)

    def follow(self, frame: FrameType, function: Function) -> None:
        """Returns are always heard."""

    def revive(self) -> None:
        # `restart_events` would wake every library function, and other tools' events too.
        while self.muted:
            code = self.muted.popitem()[1]
            self._listen(code, 0)
            self._listen(code, monitoring.events.LINE)

    def check(self) -> None:
        """Each tool has a place of its own."""

    def _listen(self, code: CodeType, lines: int) -> None:
        monitoring.set_local_events(self.tool, code, lines | monitoring.events.PY_RETURN | monitoring.events.PY_YIELD)
