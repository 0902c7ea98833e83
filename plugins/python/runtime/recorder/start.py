"""Puts the recorder together, as the interpreter starts."""

from __future__ import annotations

import _signal  # pyright: ignore[reportMissingImports]
import atexit
import os
import sys

from .program import Program
from .recorder import Recorder
from .runners import Runners
from .scheduling import Scheduling
from .writer import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The one that is in use, for the runner of a single test.
writers: list[Writer] = []


def start(settings: dict[str, Any]) -> None:
    wake_signal = getattr(_signal, "SIGURG", None)
    writer = Writer(settings["folder"], settings["maxBytes"], "SIGURG" if wake_signal else None)
    writers.append(writer)
    program = Program(writer, settings["roots"], settings["include"], settings["exclude"])
    recorder = Recorder(writer, program)
    runners = Runners(recorder)
    program.watches.update(runners.watches())
    program.watches.update(Scheduling(recorder, settings["hook"]).watches())

    if sys.version_info >= (3, 12):
        from .monitoring import Monitoring as Backend
    else:
        from .tracing import Tracing as Backend
    recorder.backend = Backend(recorder)

    if wake_signal:
        _signal.signal(wake_signal, lambda number, frame: recorder.wake(frame))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=recorder.after_fork)
    # The first to be registered runs last.
    atexit.register(runners.at_exit)
    recorder.backend.start()
