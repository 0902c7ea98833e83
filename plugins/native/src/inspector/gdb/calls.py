"""Bounds the calls into the program that an expression makes."""

import contextlib
import os
import signal
import threading

import gdb

_seconds = None
_timer = None
_has_expired = False
# While this is set, a stop is the expression's affair.
is_calling = False


@contextlib.contextmanager
def limited(milliseconds):
    """Calls are off elsewhere, so that no printer makes one. With no time given, they stay off."""
    global _seconds, _has_expired
    _seconds, _has_expired = milliseconds and milliseconds / 1000, False
    try:
        with gdb.with_parameter("may-call-functions", True) if milliseconds else contextlib.nullcontext():
            yield
    except gdb.error as error:
        if _has_expired:
            raise TimeoutError() from error
        raise gdb.error(str(error).split("\nGDB ")[0]) from error


def _on_call(event):
    global is_calling, _timer
    is_calling = isinstance(event, gdb.InferiorCallPreEvent)
    if _timer:
        _timer.cancel()
    _timer = threading.Timer(_seconds, gdb.post_event, [_expire]) if is_calling and _seconds else None
    if _timer:
        _timer.daemon = True
        with gdb.blocked_signals():
            _timer.start()


def _expire():
    global _has_expired
    if is_calling:
        _has_expired = True
        interrupt()


def interrupt():
    """gdb's own way is SIGINT, which a program may block, or take for a request to end."""
    inferior = gdb.selected_inferior()
    if inferior.connection is not None and inferior.connection.type == "native" and hasattr(signal, "SIGSTOP"):
        os.kill(inferior.pid, signal.SIGSTOP)
    else:
        gdb.execute("interrupt")


gdb.events.inferior_call.connect(_on_call)
