"""Two ways in for the plugin while native code holds the interpreter's lock. By default both signals do nothing."""

from __future__ import annotations

import faulthandler
import os
import signal
import threading
import types

from .failures import current_debugger, unmeasured
from .settings import FOLDER  # pyright: ignore[reportMissingImports]

stacks_file: int | None = None


def on_urgent(_number: int, frame: types.FrameType | None) -> None:
    """Runs inside native code that checks for signals, as a regular expression does."""
    handle = getattr(current_debugger(), "debugmcp_on_signal", None)
    if handle:
        unmeasured(handle, frame)


vars(on_urgent)["is_debugmcp"] = True


def listen(*, can_stay: bool) -> None:
    """Only the main thread could remove a handler, so a program that we will leave again gets none."""
    global stacks_file
    if os.name != "posix" or stacks_file is not None:
        return
    is_main = threading.current_thread() is threading.main_thread()
    if can_stay and is_main and signal.getsignal(signal.SIGURG) == signal.SIG_DFL:
        signal.signal(signal.SIGURG, on_urgent)
    if signal.getsignal(signal.SIGCONT) == signal.SIG_DFL:
        stacks_file = os.open(os.path.join(FOLDER, "stacks"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        faulthandler.register(signal.SIGCONT, stacks_file, all_threads=True)


def stop_listening() -> None:
    global stacks_file
    if stacks_file is not None:
        faulthandler.unregister(signal.SIGCONT)
        os.close(stacks_file)
        stacks_file = None
