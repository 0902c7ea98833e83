"""Stands between Python and pydevd's callbacks, to give them room on the stack and to spare them needless events."""

from __future__ import annotations

import dis
import inspect
import sys
import types
from typing import TYPE_CHECKING, Any, Callable, Protocol

from . import engine, headroom, hits, uncaught
from .engine import debugger
from .headroom import ROOM, SIGN, Call, own

if TYPE_CHECKING:
    from .stops import Stops

Replace = Callable[[Any, str, Any], None]
TraceFunction = Callable[[types.FrameType, str, Any], Any]

# What a traced thread may go beyond its limit, so that the trace function can always be called.
RESERVE = 12
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Tracer(Protocol):
    def install(self, replace: Replace) -> None:
        """`replace` sets an attribute until the helper is removed."""

    def on_breakpoints_changed(self) -> None: ...


def tracer_for(stops: Stops) -> Tracer:
    return MonitoringTracer(stops) if engine.USES_MONITORING else SettraceTracer(stops)


class Twins:
    """pydevd's caches go by code objects, which are equal for the same function on the same line of two files."""

    def __init__(self) -> None:
        self.files: dict[types.CodeType, str] = {}

    def is_other_file(self, code: types.CodeType) -> bool:
        """Whether what is cached for this code may be another file's."""
        if self.files.get(code) == code.co_filename:
            return False
        self.files[code] = code.co_filename
        return True


class MonitoringTracer:
    """For Python 3.12 and later."""

    def __init__(self, stops: Stops) -> None:
        self.stops = stops
        self.monitor: Any = vars(sys)["monitoring"]
        self.twins = Twins()
        self.callbacks: Any = sys.modules[engine.pydevd.pydevd_sys_monitoring.update_monitor_events.__module__]
        self.cache = self.callbacks._code_to_func_code_info_cache

    def install(self, replace: Replace) -> None:
        stand_in = types.SimpleNamespace(**{**vars(self.monitor), "register_callback": self.register})
        replace(self.callbacks, "monitor", stand_in)
        self.callbacks.update_monitor_events()

    def on_breakpoints_changed(self) -> None:
        """Nothing is cached: pydevd restarts the events that were turned off."""

    def register(self, tool: int, event: int, callback: Callable[..., Any] | None) -> Any:
        events = self.monitor.events
        if callback and event == events.PY_UNWIND:
            callback = headroom.with_room(uncaught.on_unwind)
        elif callback:
            is_line = event in (events.LINE, events.JUMP)
            callback = headroom.with_room(callback, self.filter(callback, is_line=is_line))
        return self.monitor.register_callback(tool, event, callback)

    def filter(self, callback: Callable[..., Any], *, is_line: bool) -> Callable[[Any], Call]:
        stops, disable = self.stops, self.monitor.DISABLE

        def choose(_: None) -> Call:
            frame = sys._getframe(1)
            if self.twins.is_other_file(frame.f_code):
                self.cache.pop(frame.f_code, None)
            if not is_line:
                return Call(callback)
            is_moving = stops.step or stops.stopped_at or engine.pydevd_additional_thread_info.any_thread_stepping()
            if is_moving or (engine.has_breakpoint(frame) and hits.is_new_pass(frame)):
                return Call(callback)
            return Call(lambda *_: disable)

        return choose


class SettraceTracer:
    """For Python 3.11 and earlier. Any exception in a trace function ends the tracing of its thread."""

    def __init__(self, stops: Stops) -> None:
        self.stops = stops
        self.lines: set[int] = set()
        self.twins = Twins()

    def install(self, replace: Replace) -> None:
        replace(engine.pydevd_tracing, "SetTrace", self.set_trace)
        dispatch = debugger.trace_dispatch

        def first_event(frame: types.FrameType, event: str, arg: Any) -> Any:
            own.counter.value += SIGN * ROOM
            try:
                # pydevd's own dispatch is what gives a thread its trace function.
                is_new = sys.gettrace() is first_event
                inner = dispatch(frame, event, arg) if is_new else engine.dispatch_quickly(dispatch, frame, event, arg)
                return inner and self.for_frame(inner, engine.info_of(engine.current_thread()))
            finally:
                own.counter.value -= SIGN * ROOM

        replace(debugger, "trace_dispatch", first_event)
        if debugger.ready_to_run:
            idents = [engine.ident_of(thread) for thread in engine.program_threads()]
            engine.pydevd_tracing.set_trace_to_threads(first_event, idents, create_dummy_thread=False)

    def on_breakpoints_changed(self) -> None:
        self.lines = {line for lines in list(debugger.breakpoints.values()) for line in lines}

    def set_trace(self, inner: Any) -> None:
        is_thread_tracer = type(inner).__name__ in ("ThreadTracer", "SafeCallWrapper")
        engine.settrace(self.for_thread(inner) if is_thread_tracer else inner)

    def for_thread(self, inner: Any) -> TraceFunction:
        _, thread, info, skipped, frames_skipped = engine.info_of(engine.current_thread()).thread_tracer._args
        stops = self.stops
        if not own.has_reserve:
            own.counter.value += SIGN * RESERVE
            own.has_reserve = True

        def on_call(frame: types.FrameType, event: str, arg: Any) -> Any:
            counter = own.counter
            if (counter.value if SIGN > 0 else sys.getrecursionlimit() - counter.value) < RESERVE - 1:
                frame.f_trace = Restarter(on_call)
                cut_traceback_at(frame.f_back)
                raise RecursionError("maximum recursion depth exceeded")
            if stops.is_over:
                return self.retire(inner)
            # To hash a code object takes longer than all the rest. pydevd empties its cache of these entries too.
            if id(frame.f_code) in skipped and info.pydev_step_cmd == engine.NO_STEP:
                return None
            if self.twins.is_other_file(frame.f_code) and (frame.f_code in skipped or frame.f_code in frames_skipped):
                skipped.pop(frame.f_code, None)
                frames_skipped.clear()
            if info.pydev_step_cmd == engine.NO_STEP and frame.f_code in skipped and not self.breaks_in(frame):
                if frame.f_code.co_name not in debugger.function_breakpoint_name_to_breakpoint:
                    skipped[id(frame.f_code)] = frame.f_code
                return None
            counter.value += SIGN * ROOM
            try:
                local = inner(frame, event, arg)
                if self.breaks_in(frame):
                    stops.claim(thread, engine.codes.CMD_SET_FUNCTION_BREAK)
                    stops.seat(thread, frame, event, arg)
                    local = frame.f_trace or local
                return local and self.for_frame(local, info)
            finally:
                counter.value -= SIGN * ROOM

        return on_call

    def breaks_in(self, frame: types.FrameType) -> bool:
        """pydevd misses a function breakpoint on a generator or a coroutine."""
        code = frame.f_code
        if not code.co_flags & RESUMABLE or code.co_name not in debugger.function_breakpoint_name_to_breakpoint:
            return False
        at = frame.f_lasti
        return at < 0 or (dis.opname[code.co_code[at]], code.co_code[at + 1]) == ("RESUME", 0)

    def for_frame(self, inner: TraceFunction, info: Any) -> TraceFunction:
        def on_event(frame: types.FrameType, event: str, arg: Any) -> Any:
            nonlocal inner
            if event == "line" and frame.f_back is None and sys.exc_info()[1] is None:
                forget_exception(info)
            if event == "line" and info.pydev_step_cmd == engine.NO_STEP and frame.f_lineno not in self.lines:
                return None
            own.counter.value += SIGN * ROOM
            try:
                own_function = frame.f_trace
                inner = inner(frame, event, arg) or inner
                if event == "return" and self.stops.step:
                    self.stops.step.release(frame)
                return own_function
            finally:
                own.counter.value -= SIGN * ROOM

        return on_event

    def retire(self, inner: Any) -> None:
        if own.has_reserve:
            own.counter.value -= SIGN * RESERVE
            own.has_reserve = False
        engine.settrace(None if debugger.pydb_disposed else inner)


class Restarter:
    """Python drops a frame's trace function just after it has ended the tracing, which is the moment to resume it."""

    def __init__(self, trace_function: TraceFunction) -> None:
        self.trace_function = trace_function

    def __call__(self, *_: object) -> None:
        return None

    def __del__(self) -> None:
        engine.settrace(self.trace_function)


def cut_traceback_at(caller: types.FrameType | None) -> None:
    """In a plain run, the call that overflows has no frame, and neither has the trace function."""
    if caller is None:
        return
    previous = caller.f_trace

    def on_event(frame: types.FrameType, event: str, arg: Any) -> Any:
        frame.f_trace = previous
        if event == "exception" and arg[0] is RecursionError:
            arg[2].tb_next = None
        return previous and previous(frame, event, arg)

    caller.f_trace = on_event


def forget_exception(info: Any) -> None:
    """pydevd keeps the last exception of a thread's first frame, and with it every frame that it passed."""
    for tracer in info.top_level_thread_tracer_no_back_frames:
        tracer._last_exc_arg = None
