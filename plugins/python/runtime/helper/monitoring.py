"""The tracer for Python 3.12 and later. An event that nothing needs is turned off where it first comes."""

from __future__ import annotations

import contextlib
import sys
import threading
import types
from typing import TYPE_CHECKING, Any, Callable, Collection

from . import engine, headroom, hits
from .headroom import own

if TYPE_CHECKING:
    from .breakpoints import Breakpoints, Site, Watch
    from .stops import Stops
    from .tracers import Replace

Callback = Callable[..., Any]

monitor: Any = vars(sys)["monitoring"]
events, TOOL = monitor.events, monitor.DEBUGGER_ID
# Takes any arguments, in compiled code.
IGNORE: Callback = "".format


class MonitoringTracer:
    """Each `at_` method runs as the program's frame calls it, and chooses the callback that gets the event."""

    def __init__(self, stops: Stops, breakpoints: Breakpoints) -> None:
        self.stops, self.breakpoints = stops, breakpoints
        self.pydevd: Any = sys.modules[engine.pydevd.pydevd_sys_monitoring.update_monitor_events.__module__]
        # pydevd's callbacks, and the events that it has asked for.
        self.inner: dict[int, Callback | None] = {}
        self.asked = 0
        # pydevd's caches go by code objects, which are equal for the same function on the same line of two files.
        self.files: dict[types.CodeType, str] = {}

    def install(self, replace: Replace, hooks: contextlib.ExitStack) -> None:
        own_calls = {"register_callback": self.register, "set_events": self.set_events}
        replace(self.pydevd, "monitor", types.SimpleNamespace(**{**vars(monitor), **own_calls}))
        choosers = {
            events.PY_START: self.at_start,
            events.PY_RESUME: self.at_resume,
            events.LINE: self.at_line,
            events.JUMP: self.at_jump,
            events.PY_RETURN: self.at_return,
            events.PY_UNWIND: self.at_unwind,
            events.RAISE: lambda _: self.of_pydevd(events.RAISE, sys._getframe(1)),
        }
        for event, choose in choosers.items():
            monitor.register_callback(TOOL, event, headroom.with_room(choose))
            hooks.callback(monitor.register_callback, TOOL, event, None)
        self.pydevd.update_monitor_events()

    def register(self, _tool: int, event: int, callback: Callback | None) -> None:
        self.inner[event] = callback

    def set_events(self, _tool: int, asked: int) -> None:
        self.asked = asked
        wanted = asked & ~events.PY_UNWIND
        if self.breakpoints.are_any():
            wanted |= events.PY_START | events.PY_RESUME
        trace = self.breakpoints.trace
        monitor.set_events(TOOL, wanted | (events.PY_UNWIND if trace and trace.begun else 0))

    def refresh(self) -> None:
        self.pydevd.update_monitor_events()
        if monitor.get_tool(TOOL):
            if engine.get_ident() == engine.MAIN_IDENT:
                # pydevd must meet the main thread before gevent can make it take a greenlet for that.
                self.pydevd.start_monitoring()
            for top in engine.top_frames().values():
                for frame in engine.callers_from(top):
                    self.watch_lines(frame.f_code)
            engine.publish()

    def wake(self, threads: Collection[threading.Thread]) -> None:
        """Events are for all threads."""

    def has_given_way(self) -> bool:
        return False

    def before_resume(self) -> None:
        """Nothing is left over from a stop."""

    def after_stop(self) -> None:
        """Nothing is left over from a stop."""

    def follow(self, frame: types.FrameType) -> None:
        add_events(frame.f_code, events.LINE | events.JUMP | events.PY_RETURN)
        if not monitor.get_events(TOOL) & events.PY_UNWIND:
            self.set_events(TOOL, self.asked)

    def watch_lines(self, code: types.CodeType) -> Watch | None:
        watch = self.breakpoints.watch(code)
        if watch and watch.lines:
            add_events(code, events.LINE | (events.JUMP if watch.turns else 0))
        return watch

    def at_start(self, _: object) -> Callback:
        frame, known = sys._getframe(1), self.breakpoints.watches
        watch = known.get(id(frame.f_code))
        if not (watch and watch.entry):
            watch = self.watch_lines(frame.f_code)
        if watch and watch.is_named and (own.is_busy is False or not headroom.is_busy()):
            hit = self.breakpoints.enter(watch, frame)
            if hit:
                self.stops.stop(hit, frame, "call")
                return IGNORE
        return self.otherwise(events.PY_START, frame, known, is_wanted=bool(watch and watch.is_named))

    def at_resume(self, _: object) -> Callback:
        frame, known = sys._getframe(1), self.breakpoints.watches
        self.watch_lines(frame.f_code)
        return self.otherwise(events.PY_RESUME, frame, known, is_wanted=False)

    def at_line(self, _: object) -> Callback:
        frame, breakpoints = sys._getframe(1), self.breakpoints
        known = breakpoints.watches
        watch = known.get(id(frame.f_code)) or breakpoints.watch(frame.f_code)
        site = watch.lines.get(frame.f_lasti) if watch else None
        stops = self.stops
        if site and own.is_busy is False and not (breakpoints.trace or stops.step or stops.stopped_at):
            hit = site(frame)
            if hit:
                stops.stop(hit, frame, "line")
                return IGNORE
            return self.of_pydevd(events.LINE, frame) if engine.is_any_stepping() else IGNORE
        if self.reach(frame, site):
            return IGNORE
        return self.otherwise(events.LINE, frame, known, is_wanted=bool(site) or self.is_traced(watch))

    def at_jump(self, _: object) -> Callback:
        """A loop within one line has no other event. Which offset the frame is at differs between releases."""
        frame, known = sys._getframe(1), self.breakpoints.watches
        command, stop_frame = engine.step_of(engine.current_thread()) if self.is_moving() else (engine.NO_STEP, None)
        if command != engine.NO_STEP and stop_frame in (None, frame) and self.inner.get(events.JUMP):
            return self.of_pydevd(events.JUMP, frame)
        watch = self.breakpoints.watch(frame.f_code)

        def on_jump(code: types.CodeType, offset: int, _target: int) -> Any:
            site = watch.turns.get(offset) if watch else None
            if site or (self.is_traced(watch) and offset in hits.turns(code)):
                self.reach(frame, site)
            elif known is self.breakpoints.watches and not (self.is_moving() and offset in hits.same_line_jumps(code)):
                return monitor.DISABLE
            return None

        return on_jump

    def at_return(self, _: object) -> Callback:
        frame, known, trace = sys._getframe(1), self.breakpoints.watches, self.breakpoints.trace
        call = trace and trace.call_of(frame)
        if trace and call:
            return lambda _code, _offset, value: trace.on_return(call, frame, value)
        is_wanted = self.is_traced(self.breakpoints.watch(frame.f_code))
        return self.otherwise(events.PY_RETURN, frame, known, is_wanted=is_wanted)

    def at_unwind(self, _: object) -> Callback:
        frame, trace = sys._getframe(1), self.breakpoints.trace
        call = trace and trace.call_of(frame)
        if not trace or not call:
            return IGNORE

        def on_unwind(_code: types.CodeType, _offset: int, error: BaseException) -> None:
            trace.on_raise(call, error)
            trace.on_unwind(call, frame)

        return on_unwind

    def reach(self, frame: types.FrameType, site: Site | None) -> bool:
        """Whether it stopped."""
        trace = self.breakpoints.trace
        call = trace and trace.call_of(frame)
        if trace and call:
            trace.on_line(call, frame)
        hit = site(frame) if site and not headroom.is_busy() else None
        if hit:
            self.stops.stop(hit, frame, "line")
        return bool(hit)

    def is_traced(self, watch: Watch | None) -> bool:
        return bool(watch and watch.is_named and self.breakpoints.trace)

    def is_moving(self) -> bool:
        return bool(self.stops.step or self.stops.stopped_at or engine.is_any_stepping())

    def otherwise(self, event: int, frame: types.FrameType, known: object, *, is_wanted: bool) -> Callback:
        if self.is_moving():
            # pydevd may answer that it needs no more of this event, which would end it for us too.
            is_its_turn = not is_wanted or engine.step_of(engine.current_thread())[0] != engine.NO_STEP
            return self.of_pydevd(event, frame) if is_its_turn else IGNORE
        if is_wanted:
            return IGNORE
        return lambda *_: monitor.DISABLE if known is self.breakpoints.watches and not self.is_moving() else None

    def of_pydevd(self, event: int, frame: types.FrameType) -> Callback:
        code = frame.f_code
        if self.files.get(code) != code.co_filename:
            self.files[code] = code.co_filename
            self.pydevd._code_to_func_code_info_cache.pop(code, None)
        return self.inner.get(event) or IGNORE


def add_events(code: types.CodeType, wanted: int) -> None:
    present = monitor.get_local_events(TOOL, code)
    if wanted & ~present:
        monitor.set_local_events(TOOL, code, present | wanted)
