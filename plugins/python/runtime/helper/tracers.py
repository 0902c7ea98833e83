"""Stands between Python and pydevd's callbacks: it finds the breakpoints, and spares the program all other events."""

from __future__ import annotations

import contextlib
import threading
import types
from typing import TYPE_CHECKING, Any, Callable, Collection, Protocol

from . import engine

if TYPE_CHECKING:
    from .breakpoints import Breakpoints
    from .stops import Stops

Replace = Callable[[Any, str, Any], None]


class Tracer(Protocol):
    breakpoints: Breakpoints

    def install(self, replace: Replace, hooks: contextlib.ExitStack) -> None:
        """`replace` sets an attribute until the helper is removed. `hooks` is undone then, and also in a fork."""

    def refresh(self) -> None:
        """After a change of breakpoints, of exception filters, or of the trace."""

    def wake(self, threads: Collection[threading.Thread]) -> None:
        """These running threads have been given a halt or a step."""

    def has_given_way(self) -> bool:
        """Whether the main thread has another trace function, which a halt must leave to it."""
        ...

    def before_resume(self) -> None: ...

    def after_stop(self) -> None:
        """In each thread, as it goes on."""

    def follow(self, frame: types.FrameType) -> None:
        """In its own thread: the trace needs this frame's lines and its end."""


def tracer_for(stops: Stops, breakpoints: Breakpoints) -> Tracer:
    if engine.USES_MONITORING:
        from .monitoring import MonitoringTracer

        return MonitoringTracer(stops, breakpoints)
    from .tracing import SettraceTracer

    return SettraceTracer(stops, breakpoints)
