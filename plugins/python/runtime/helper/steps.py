"""A step that outlives other stops, and that stays in the coroutine where it began."""

import dis
import inspect
import sys
import traceback
import types

from . import engine, reflect
from .engine import codes

OVER = (codes.CMD_STEP_OVER, codes.CMD_STEP_OVER_MY_CODE)
INTO = (codes.CMD_STEP_INTO, codes.CMD_STEP_INTO_MY_CODE, codes.CMD_STEP_INTO_COROUTINE)
OUT = (codes.CMD_STEP_RETURN, codes.CMD_STEP_RETURN)
ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# Stands for a frame that has returned.
GONE = types.SimpleNamespace(f_back=None, f_lasti=-1, f_code=compile("", "", "exec"))


class Step:
    def __init__(self, thread, commands, frame, origin, catches_return, is_for_user_code):
        """`origin` is the seat that it leaves, if the thread has one."""
        self.thread, self.frame, self.origin = thread, frame, origin
        self.is_for_user_code = is_for_user_code
        self.catches_return = catches_return
        self.command = commands[self.is_for_user_code and not catches_return]
        self.stop_frame = None if commands is INTO else frame
        self.is_async = bool(frame.f_code.co_flags & ASYNC)
        # So that a step into a library call does not end on its own line, when that call returns.
        self.start = (frame, frame.f_lineno) if commands is INTO else None
        # An exception has come to its frame, and no line has run since.
        self.is_raising = False

    def can_yield(self):
        return bool(self.frame.f_code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR))

    def forget_frame(self):
        self.frame, self.start, self.is_async = GONE, None, False

    def suspends(self, event, arg):
        """For each event of its frame before Python 3.12, where a yield and an await come as returns."""
        if event != "return":
            self.is_raising = event == "exception" and arg[0] not in (StopIteration, StopAsyncIteration)
        return event == "return" and self.can_yield() and not self.is_raising and not is_returning(self.frame)

    def remember(self):
        """Halting a thread wipes its step, which pydevd may have changed on the way."""
        if not engine.is_halted(self.thread):
            command, stop_frame = engine.step_of(self.thread)
            if command != engine.NO_STEP:
                self.command, self.stop_frame = command, stop_frame

    def release(self, frame):
        """To hold a frame that has returned would keep its variables alive."""
        if frame is self.frame and is_returning(frame) and not (self.catches_return and frame.f_back):
            self.frame, self.start = GONE, None
            engine.info_of(self.thread).step_in_initial_location = None
            if self.stop_frame is frame:
                self.go_to_any_line()

    def arm(self, seat):
        top = seat.frame if seat else engine.top_frame(self.thread)
        if seat and seat is not self.origin and self.stop_frame:
            is_leaving = seat.event == "return" and top is self.stop_frame and not is_awaiting(top)
            if is_leaving or has_ended(self.stop_frame, top):
                self.go_to_any_line()
        engine.let_run(self.thread, self.command, self.stop_frame)
        engine.info_of(self.thread).step_in_initial_location = self.start
        engine.trace(self.thread, top)

    def would_miss_return(self):
        """pydevd's step over stops at a return only under sys.monitoring, and only if it traces the caller."""
        caller = self.frame.f_back
        return self.catches_return and not (engine.USES_MONITORING and engine.first_traced(caller) is caller)

    def go_to_any_line(self):
        self.command, self.stop_frame = INTO[self.is_for_user_code], None

    def ends_at(self, seat):
        if seat is self.origin or not (seat.ended is self or self.would_end_at(seat)):
            return False
        if seat.event == "return" and self.frame.f_back is seat.frame and not is_returning(self.frame):
            # An exception is on its way to a handler.
            self.go_to_any_line()
            return False
        if not self.is_async:
            return True
        if self.is_for_user_code and engine.is_library(seat.frame):
            # Below a task's first coroutine lies the event loop, which no step out would leave.
            self.go_to_any_line()
            return False
        # While the coroutine awaits, the lines that run are other tasks'.
        return self.frame in engine.callers_from(seat.frame) or not is_awaiting(self.frame)

    def outcome_at(self, seat):
        """If the step has left its function: the value, and whether that was thrown."""
        if seat.event == "return" and self.frame.f_back is seat.frame:
            return seat.arg, False
        passed = (frame for frame, _ in traceback.walk_tb(None if seat.handled is None else vars(BaseException)["__traceback__"].__get__(seat.handled)))
        return (seat.handled, True) if has_ended(self.frame, seat.frame) and self.frame in passed else None

    def would_end_at(self, seat):
        """For a thread that came to a line for another reason."""
        if seat.event != "line":
            return False
        if self.command in INTO:
            return not (self.is_for_user_code and engine.is_library(seat.frame))
        return self.command in OVER and seat.frame is self.stop_frame


def has_ended(frame, top):
    stack = list(engine.callers_from(top))
    if frame in stack or is_awaiting(frame):
        return False
    # The frames of a greenlet that has switched away are a stack of their own.
    is_elsewhere = "greenlet" in sys.modules and list(engine.callers_from(frame))[-1] not in stack
    return not is_elsewhere or is_returning(frame)


def is_returning(frame):
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("RETURN_VALUE", "RETURN_CONST")


def is_yield(frame, value):
    """Of a frame that hands this value out. An await does so too."""
    flags = frame.f_code.co_flags
    if flags & inspect.CO_ASYNC_GENERATOR:
        return reflect.name_of(type(value)) == "async_generator_wrapped_value"
    return not flags & inspect.CO_ITERABLE_COROUTINE and frame.f_code.co_name != "__await__"


def is_awaiting(frame):
    """For a frame that is not running. Which instruction it rests on differs between versions of Python."""
    code, at = frame.f_code.co_code, frame.f_lasti
    names = [dis.opname[opcode] for opcode in code[at : at + 4 : 2]]
    return at >= 0 and (names[0] in ("YIELD_VALUE", "RESUME") or "YIELD_FROM" in names)
