"""Before Python 3.12, tracing slows every call. So the main thread goes without it while nothing could stop there."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from . import engine
from .engine import debugger
from .headroom import SIGN, own
from .tracers import RESERVE

if TYPE_CHECKING:
    from .stops import Stops


class Rest:
    def __init__(self, stops: Stops) -> None:
        self.stops = stops
        self.lock = engine.allocate_lock()
        # While it rests: the trace function to give back, the thread's recursion counter, and what to add to that.
        self.resting: tuple[Any, Any, int] | None = None
        self.has_other_tracer = False

    def begin(self, other_tracer: Any = None) -> bool:
        """An uncaught exception would go unseen, so it is for a test's code, or to leave coverage its tracer."""
        if engine.USES_MONITORING or engine.get_ident() != engine.MAIN_IDENT or self.resting or not can_wake():
            return False
        with self.stops.lock, self.lock:
            if self.stops.step or self.stops.stopped_at or self.stops.is_over or needs_tracing():
                return False
            ours = sys.gettrace()
            if not other_tracer and getattr(ours, "__globals__", {}).get("__package__") != __package__:
                return False
            reserve = SIGN * RESERVE if own.has_reserve else 0
            self.resting, self.has_other_tracer = (ours, own.counter, reserve), other_tracer is not None
            engine.settrace(other_tracer)
            own.counter.value -= reserve
        return True

    def end_with_test(self) -> None:
        if not self.has_other_tracer and engine.get_ident() == engine.MAIN_IDENT:
            self.end()

    def end_if_needed(self) -> None:
        if needs_tracing():
            self.end()

    def end(self) -> None:
        if self.stops.is_in_fork():
            return
        with self.lock:
            if not self.resting:
                return
            (trace_function, counter, reserve), self.resting = self.resting, None
            counter.value += reserve
            if engine.get_ident() != engine.MAIN_IDENT:
                engine.pydevd_tracing.set_trace_to_threads(trace_function, [engine.MAIN_IDENT], False)
                return
        engine.settrace(trace_function)


def needs_tracing() -> bool:
    has_lines = any(list(debugger.breakpoints.values()))
    return bool(has_lines or debugger.function_breakpoint_name_to_breakpoint or debugger.break_on_caught_exceptions)


def can_wake() -> bool:
    """Only pydevd's native library can set another thread's trace function."""
    return engine.pydevd_tracing._load_python_helper_lib() is not None
