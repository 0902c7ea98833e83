"""The tracer for Python 3.11 and earlier. Tracing slows all code, so a thread has it only while something needs it.

Any exception in a trace function ends the tracing of its thread.
"""

from __future__ import annotations

import contextlib
import dis
import itertools
import sys
import threading
import types
from typing import TYPE_CHECKING, Any, Callable, Collection

from . import engine, headroom, steps
from .engine import NO_STEP, debugger
from .headroom import ROOM, SIGN, own
from .sleep import RESERVE, Sleep

if TYPE_CHECKING:
    from .breakpoints import Breakpoints, Site, Watch
    from .probes import Probes
    from .stops import Stops
    from .tracers import Replace

TraceFunction = Callable[[types.FrameType, str, Any], Any]


class SettraceTracer:
    def __init__(self, stops: Stops, breakpoints: Breakpoints) -> None:
        self.stops, self.breakpoints = stops, breakpoints
        self.sleep = Sleep(self.first_event)
        # Each thread's `on_call`, and pydevd's `tracer` and `info` for it.
        self.own: Any = headroom.THREAD_LOCAL()
        self.hooks = contextlib.ExitStack()
        self.probes: Probes | None = None
        # Whether every thread is traced, whether or not it steps.
        self.is_needed = False
        # Python 3.10 keeps a copy of a traced frame's variables, and their objects alive, until its next event.
        self.has_copies = False
        self.has_other = False

    def install(self, replace: Replace, hooks: contextlib.ExitStack) -> None:
        self.hooks = hooks
        replace(engine.pydevd_tracing, "SetTrace", self.set_trace)
        replace(debugger, "trace_dispatch", self.first_event)
        replace(debugger, "debugmcp_give_way", self.give_way)
        hooks.callback(self.hand_back)
        self.is_needed = not self.sleep.is_possible
        if debugger.ready_to_run:
            self.sleep.wake(engine.program_threads())

    def hand_back(self) -> None:
        """A debugpy that the program started itself goes on, for its next client."""
        if not self.stops.is_in_fork() and not hasattr(engine.pydevd, "debugmcp_started"):
            self.sleep.wake(engine.program_threads())

    def refresh(self) -> None:
        if self.breakpoints.are_any() and not self.probes and sys.version_info[:2] == (3, 11):
            from .probes import Probes

            # The program's thread and the plugin's can both be here. The gates of a second set would never open.
            probes = Probes(self.stops, self.breakpoints, self.review)
            if self.probes is None:
                self.probes = probes
                probes.install(self.hooks)
        if self.probes:
            self.probes.refresh()
        self.review(is_forced=True)

    def review(self, *, is_forced: bool = False) -> None:
        """An answer for the old breakpoints must not overwrite another thread's for the new."""
        known = None
        while known is not self.breakpoints.watches:
            known = self.breakpoints.watches
            self.decide(is_forced=is_forced)

    def decide(self, *, is_forced: bool) -> None:
        has_places = self.probes.are_lacking() if self.probes else self.breakpoints.are_any()
        trace = self.breakpoints.trace
        is_watching = has_places or debugger.break_on_caught_exceptions or (trace and trace.open)
        was_needed = self.is_needed
        self.is_needed = bool(is_watching or self.has_copies or not self.sleep.is_possible)
        if self.is_needed != was_needed or (is_forced and self.is_needed):
            engine.trace_all()
            if self.is_needed:
                self.sleep.wake([each for each in engine.program_threads() if each not in self.stops.seats])

    def wake(self, threads: Collection[threading.Thread]) -> None:
        self.sleep.wake(threads)

    def has_given_way(self) -> bool:
        self.has_other &= not (self.is_needed or self.stops.step or self.breakpoints.are_any())
        return self.has_other

    def before_resume(self) -> None:
        self.has_copies = sys.version_info < (3, 11) and not self.has_given_way()
        if self.probes:
            self.probes.catch_up()
        self.review()

    def after_stop(self) -> None:
        if self.stops.is_over or self.stops.is_in_fork():
            return
        if self.is_due():
            self.sleep.end(self.on_call_of_thread())
        else:
            self.rest()

    def follow(self, frame: types.FrameType) -> None:
        frame.f_trace = self.on_event
        self.sleep.end(self.on_call_of_thread())

    def give_way(self, other: Any) -> bool:
        """Leaves this thread to another trace function, such as coverage's, if there is nothing to watch for."""
        if self.is_due() or self.breakpoints.are_any():
            return False
        self.sleep.begin(self.on_call_of_thread(), other)
        self.has_other = engine.get_ident() == engine.MAIN_IDENT
        return True

    def is_due(self) -> bool:
        """Whether this thread must be traced."""
        self.on_call_of_thread()
        trace = self.breakpoints.trace
        return self.is_needed or self.own.info.pydev_step_cmd != NO_STEP or bool(trace and trace.open)

    def rest(self, frame: types.FrameType | None = None) -> None:
        on_call = self.on_call_of_thread()
        if sys.gettrace() is not on_call or self.is_due():
            return
        # pydevd turns tracing on a little before it gives the step of a `breakpoint()`.
        if any(each.f_code.co_name == "_locked_settrace" for each in itertools.islice(engine.callers_from(frame), 30)):
            return
        self.sleep.begin(on_call)
        # Another thread may have woken this one just before.
        if self.is_due():
            self.sleep.end(on_call)

    def set_trace(self, wanted: Any) -> None:
        if wanted is None or "is_pydev_daemon_thread" in vars(engine.current_thread()):
            engine.settrace(None)
        else:
            self.sleep.end(self.on_call_of_thread())

    def first_event(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        """What pydevd and `threading` give to a thread or a frame."""
        own.counter.value += SIGN * ROOM
        try:
            if event != "call":
                if sys.gettrace() == self.first_event:
                    self.set_trace(self.first_event)
                return self.on_event(frame, event, arg)
            self.set_trace(self.first_event)
            return sys.gettrace() and self.on_call(frame)
        finally:
            own.counter.value -= SIGN * ROOM

    def on_call_of_thread(self) -> TraceFunction:
        if hasattr(self.own, "on_call"):
            return self.own.on_call
        thread, breakpoints, counter = engine.current_thread(), self.breakpoints, own.counter
        info = self.own.info = engine.info_of(thread)
        self.own.tracer = engine.thread_tracer(thread)

        def on_call(frame: types.FrameType, _event: str, _arg: Any) -> Any:
            if (counter.value if SIGN > 0 else sys.getrecursionlimit() - counter.value) < RESERVE - 1:
                frame.f_trace = Restarter(on_call)
                cut_traceback_at(frame.f_back)
                raise RecursionError("maximum recursion depth exceeded")
            code = frame.f_code
            is_awake = self.is_needed or (breakpoints.trace and breakpoints.trace.open)
            if is_awake and info.pydev_step_cmd == NO_STEP and not debugger.break_on_caught_exceptions:
                watch = breakpoints.watches.get(id(code))
                if watch and not watch.lines and not watch.is_named:
                    return None
                if not watch and code.co_name not in breakpoints.names and code.co_filename in breakpoints.paths:
                    if breakpoints.paths[code.co_filename] not in breakpoints.files:
                        return None
            counter.value += SIGN * ROOM
            try:
                return self.on_call(frame)
            finally:
                counter.value -= SIGN * ROOM

        self.own.on_call = on_call
        return on_call

    def on_call(self, frame: types.FrameType) -> Any:
        if self.stops.is_over:
            return self.retire()
        code = frame.f_code
        # A probe is no trace function, so what it calls comes here too.
        if own.is_busy or self.breakpoints.path_of(code.co_filename) is None:
            return None
        watch = self.watch(code)
        if watch and watch.is_named and is_starting(frame) and not headroom.is_busy():
            hit = self.breakpoints.enter(watch, frame)
            if hit:
                self.stops.stop(hit, frame, "call")
                return self.on_event
        is_moving = self.own.info.pydev_step_cmd != NO_STEP or debugger.break_on_caught_exceptions
        trace = self.breakpoints.trace
        if (is_moving and self.own.tracer(frame, "call", None)) or (trace and trace.call_of(frame)):
            return self.on_event
        self.rest(frame)
        return self.for_breakpoints(code) if watch and watch.lines else None

    def on_event(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        """For a frame that steps, halts or is traced."""
        stops, code = self.stops, frame.f_code
        if stops.is_over:
            return self.retire()
        if own.is_busy:
            return None
        trace = self.breakpoints.trace
        call = trace and trace.open.get(id(frame))
        if call and event == "line" and frame.f_lineno <= call.skips_to and not stops.stopped_at:
            if self.is_free(frame):
                call.is_raising = False
                return None
        own.counter.value += SIGN * ROOM
        try:
            self.on_call_of_thread()
            gates = self.probes and self.probes.gates_of(code)
            watch = self.watch(code)
            is_traced = self.tell_trace(frame, event, arg)
            sites = gates.sites if gates else watch.lines if watch else {}
            if not (event == "line" and self.reach(frame, sites.get(frame.f_lasti))):
                is_caught = event == "exception" and debugger.break_on_caught_exceptions
                if stops.step and stops.step.frame is frame and stops.step.suspends(event, arg):
                    stops.on_yield(frame, arg)
                elif is_caught or self.own.info.pydev_step_cmd != NO_STEP:
                    self.own.tracer(frame, event, arg)
            if event == "line" and gates:
                gates.pass_over(frame)
            if event == "return":
                self.on_return(frame)
            if is_traced or self.own.info.pydev_step_cmd != NO_STEP or debugger.break_on_caught_exceptions:
                return self.on_event
            self.rest(frame)
            return self.for_breakpoints(code)
        finally:
            own.counter.value -= SIGN * ROOM

    def for_breakpoints(self, code: types.CodeType) -> TraceFunction:
        """For a frame that only runs."""
        stops, breakpoints, known = self.stops, self.breakpoints, self.breakpoints.watches
        watch = self.watch(code)
        sites = watch.lines if watch else {}

        def on_line(frame: types.FrameType, event: str, arg: Any) -> Any:
            if known is not breakpoints.watches or stops.stopped_at or event == "return" or not self.is_needed:
                return self.on_event(frame, event, arg)
            if frame.f_lasti in sites and event == "line":
                counter = own.counter
                counter.value += SIGN * ROOM
                try:
                    hit = sites[frame.f_lasti](frame) if own.is_busy is False or not headroom.is_busy() else None
                    if hit:
                        stops.stop(hit, frame, event)
                finally:
                    counter.value -= SIGN * ROOM
            return None

        return on_line

    def watch(self, code: types.CodeType) -> Watch | None:
        """Code with gates needs no tracing."""
        return None if self.probes and self.probes.gates_of(code) else self.breakpoints.watch(code)

    def is_free(self, frame: types.FrameType) -> bool:
        """Whether it is known that no breakpoint needs this line's event."""
        watch = self.breakpoints.watches.get(id(frame.f_code))
        return frame.f_lasti not in watch.lines if watch else bool(self.probes and self.probes.gates_of(frame.f_code))

    def reach(self, frame: types.FrameType, site: Site | None) -> bool:
        """Whether it stopped."""
        hit = site(frame) if site and not headroom.is_busy() else None
        if hit:
            self.stops.stop(hit, frame, "line")
        return bool(hit)

    def on_return(self, frame: types.FrameType) -> None:
        if self.stops.step:
            self.stops.step.release(frame)
        if self.probes:
            self.probes.on_return(frame)

    def tell_trace(self, frame: types.FrameType, event: str, arg: Any) -> bool:
        trace = self.breakpoints.trace
        call = trace and trace.call_of(frame)
        if not trace or not call:
            return False
        if event == "line":
            call.is_raising = False
            trace.on_line(call, frame)
        elif event == "exception":
            # The end of an `await` comes as an exception too.
            call.is_raising = arg[0] is not StopIteration
            trace.on_raise(call, arg[1])
        elif steps.is_returning(frame):
            trace.on_return(call, frame, arg)
        elif call.is_raising or not steps.is_awaiting(frame):
            trace.on_unwind(call, frame)
        return True

    def retire(self) -> None:
        if sys.gettrace() in (getattr(self.own, "on_call", None), self.first_event):
            self.sleep.begin(None, None if debugger.pydb_disposed else engine.thread_tracer(engine.current_thread()))


def is_starting(frame: types.FrameType) -> bool:
    """A generator's frame is also called when it resumes."""
    at, code = frame.f_lasti, frame.f_code.co_code
    return at < 0 or (dis.opname[code[at]], code[at + 1]) == ("RESUME", 0)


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
