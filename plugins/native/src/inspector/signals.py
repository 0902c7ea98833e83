"""Tells a crash from a signal that the program handles, as a garbage collector does with a protected page."""

from __future__ import annotations

import itertools
import re
import signal
from typing import Any

from . import engine, points
from .halt import Halt

FATAL = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGTRAP", "SIGSYS", "EXC_")
HANDLER_FRAMES = 64

# By thread: the last fatal signal that went to a handler, and the stack pointer where it struck.
_handled: dict[int, tuple[Halt, int, int]] = {}
_exit_points: list[Any] = []


def is_crash(halt: Any) -> bool:
    """For a stop by a signal. If the answer is no, the signal goes on to the program."""
    if not halt.signal.startswith(FATAL):
        return False
    is_handled = has_disposition(halt.signal, "Cgt", "Ign")
    if halt.signal == "SIGTRAP":
        # A trap instruction that nothing handles is a request to the debugger.
        engine.pass_trap(is_handled or halt.was_sent)
    if not is_handled or _has_sanitizer():
        return True
    frame = next(engine.frames(halt.thread))
    _handled[halt.thread] = halt, frame.pc(), frame.sp()
    if not _exit_points:
        _exit_points.append(points.at_function("_exit"))
    return False


def crash_behind_exit(halt: Any) -> Halt | None:
    """The signal whose handler is ending the program with a failure, as a crash reporter does."""
    if halt.thread not in _handled or not halt.keys & keys():
        return None
    crash, pc, sp = _handled[halt.thread]
    stack = list(itertools.islice(engine.frames(halt.thread), HANDLER_FRAMES))
    is_in_handler = any((frame.pc(), frame.sp()) == (pc, sp) for frame in stack)
    return crash if is_in_handler and stack[0].argument(0) & 0xFF else None


def keys() -> set[Any]:
    return {point.key for point in _exit_points}


def has_disposition(name: str, *kinds: str) -> bool:
    """Whether Linux lists the signal as caught (`Cgt`) or ignored (`Ign`). No, if it cannot be asked."""
    try:
        with open("/proc/%s/status" % engine.local_pid(), "rb") as file:
            masks = dict(re.findall(r"^Sig(\w+):\s*([0-9a-f]{16,})$", file.read().decode("latin-1"), re.M))
        return any(int(masks[kind], 16) >> (signal.Signals[name] - 1) & 1 for kind in kinds)
    except (OSError, KeyError):
        return False


def _has_sanitizer() -> bool:
    """Its handler prints a report, and ends the process without the C library."""
    try:
        return bool(engine.symbol_address("__sanitizer_print_stack_trace"))
    except Exception:
        return False
