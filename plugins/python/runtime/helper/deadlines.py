"""Interrupts the program's code that we run, when its time is up or its caller has gone."""

import _signal
import contextlib
import ctypes

from . import engine

# Its default is to do nothing.
WAKE = getattr(_signal, "SIGURG", None)


class TimeIsUp(BaseException):
    pass


def can_signal():
    return WAKE and hasattr(_signal.getsignal(WAKE), "is_debugmcp")


def signal_main():
    with contextlib.suppress(OSError):
        _signal.pthread_kill(engine.MAIN_IDENT, WAKE)


class Deadlines:
    def __init__(self):
        self.lock = engine.allocate_lock()
        self.working = set()
        self.are_over = False

    def within(self, seconds, work):
        thread, done = engine.get_ident(), engine.allocate_lock()
        done.acquire()
        try:
            try:
                self.working.add(thread)
                if self.are_over:
                    raise TimeIsUp
                engine.run_aside(lambda: done.acquire(timeout=seconds) or self.interrupt(thread, done))
                return {"result": work()}
            finally:
                with self.lock:
                    self.working.discard(thread)
                    done.release()
        except TimeIsUp:
            return {"timedOut": True}

    def interrupt(self, thread, done=None):
        with self.lock:
            if thread in self.working and (done is None or done.locked()):
                self.working.remove(thread)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeIsUp))
                # A call that blocks ends only for a signal, whose handler then meets the exception.
                if thread == engine.MAIN_IDENT and can_signal():
                    signal_main()

    def end(self):
        self.are_over = True
        for thread in list(self.working):
            self.interrupt(thread)
