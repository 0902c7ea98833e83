"""Stops and resumes all threads as one, in place of pydevd, which polls and loses stops that come together.

pydevd decides where a step ends, and at which exceptions to stop. It says why (`claim`), and then hands the thread over (`seat`).
"""

import sys
from _queue import SimpleQueue

from . import deadlines, engine, headroom, steps, variables
from .breakpoints import Hit
from .engine import codes
from .monitor import Monitor

REASONS = {
    codes.CMD_SET_BREAK: "breakpoint",
    codes.CMD_STEP_CAUGHT_EXCEPTION: "exception",
    codes.CMD_ADD_EXCEPTION_BREAK: "exception",
}
# A halted thread that takes longer to come to a line is in a call that blocks.
SETTLE_SECONDS = 0.03


class Seat:
    """A thread that waits at a line, and meanwhile runs the jobs that need its frames."""

    def __init__(self, thread, frame, event, arg, exception_type):
        self.thread, self.frame, self.event, self.arg = thread, frame, event, arg
        self.exception = arg if event == "exception" else None
        self.is_post_mortem = exception_type in ("UNHANDLED", "SURVIVED")
        self.is_handled = exception_type == "SURVIVED"
        self.ident = engine.get_ident()
        self.handled = sys.exc_info()[1]
        self.jobs = SimpleQueue()
        # A reason to stop that is not told yet, the step that pydevd ended here, and how that left its function.
        self.news = self.ended = self.outcome = None
        # The step that ended here kept to user code.
        self.keeps_to_user_code = False

    def clear(self):
        """A step remembers the seat that it left, and must not keep its values alive."""
        self.frame = self.arg = self.exception = self.handled = self.ended = self.outcome = None


class Stops:
    def __init__(self, announce):
        self.announce = announce
        self.pid = engine.getpid()
        self.lock = engine.allocate_lock()
        self.claims, self.seats = {}, {}
        self.monitor = Monitor()
        self.tracer = None
        self.step = None
        self.stopped_at = None
        self.is_over = False
        # The main thread has taken our signal in the middle of a line.
        self.is_native = False
        # It is halted by that signal, so that it keeps a trace function of the program's.
        self.is_signalled = False

    def claim(self, thread, stop_reason, *_, hit=None, **__):
        if self.is_stray(thread):
            return
        reason = hit or REASONS.get(stop_reason)
        with self.lock:
            if self.step and self.step.thread is thread:
                self.step.remember()
                self.claims[thread] = reason or self.step
            else:
                # `breakpoint()` works by a step over. Any other step is the trace of a halt that is over.
                self.claims[thread] = "breakpoint" if stop_reason == codes.CMD_STEP_OVER else reason
            engine.halt(thread)

    def stop(self, hit, frame, event, arg=None, outcome=None):
        """For a reason that pydevd knows nothing of."""
        thread = engine.current_thread()
        self.claim(thread, None, hit=hit)
        self.seat(thread, frame, event, arg, outcome=outcome)

    def stop_at_next_line(self, frame):
        """An exception is leaving this frame."""
        thread = engine.current_thread()
        with self.lock:
            self.step = steps.Step(thread, steps.INTO, frame, None, False, False)
            if not self.stopped_at:
                self.let_run(thread)
                if engine.USES_MONITORING:
                    engine.monitoring.update_monitor_events(suspend_requested=True)
                engine.publish()

    def seat(self, thread, frame, event, arg, exception_type=None, outcome=None):
        if self.is_stray(thread):
            return
        seat = Seat(thread, frame, event, arg, exception_type)
        seat.outcome = outcome
        was_busy, headroom.own.is_busy = headroom.own.is_busy, True
        try:
            with self.lock:
                self.take(seat)
            while not self.leave(seat):
                seat.jobs.get()()
        finally:
            # A signal's handler can raise here.
            self.seats.pop(thread, None)
            seat.clear()
            variables.refresh(frame)
            self.watch_return(thread)
            headroom.own.is_busy = was_busy
            self.tracer.after_stop()

    def watch_return(self, thread):
        step = self.step
        is_wanted = step and step.thread is thread and step.would_miss_return()
        if sys.getprofile() in (None, self.on_call_or_return) and (is_wanted or sys.getprofile()):
            sys.setprofile(self.on_call_or_return if is_wanted else None)

    def on_call_or_return(self, frame, event, arg):
        step = self.step
        if event == "return" and step and frame is step.frame and frame.f_back and steps.is_returning(frame):
            headroom.own.counter.value += headroom.SIGN * headroom.ROOM
            try:
                self.claim(step.thread, codes.CMD_STEP_RETURN)
                self.seat(step.thread, frame.f_back, event, arg)
            finally:
                headroom.own.counter.value -= headroom.SIGN * headroom.ROOM

    def is_stray(self, thread):
        """In a forked child, which has no connection, or in code that an evaluation runs."""
        if self.is_in_fork():
            engine.let_run(thread)
            return True
        return thread in self.seats or headroom.own.is_sending

    def own_seat(self):
        return next((seat for seat in list(self.seats.values()) if seat.ident == engine.get_ident()), None)

    def is_in_fork(self):
        return engine.getpid() != self.pid

    def take(self, seat):
        self.seats[seat.thread] = seat
        claim = self.claims.pop(seat.thread, None)
        # The host would take it for a pass of that breakpoint, whose rule has already let the program go on.
        if claim == "breakpoint" and self.tracer.breakpoints.is_at(seat.frame):
            claim = "step"
        if isinstance(claim, (str, Hit)):
            seat.news = Hit(claim) if isinstance(claim, str) else claim
        elif claim:
            seat.ended = claim
        if not self.stopped_at and not self.tell(seat):
            self.let_run(seat.thread)
            if seat.ended:
                engine.publish()

    def leave(self, seat):
        with self.lock:
            return not self.stopped_at and seat.jobs.empty() and self.seats.pop(seat.thread)

    def tell(self, seat):
        """Stops the program if the seat has a reason to."""
        news, seat.news = seat.news, None
        reason, _, ruled = news if news and news.is_current() else (None, None, None)
        if not reason and self.step and self.step.thread is seat.thread and self.step.ends_at(seat):
            seat.keeps_to_user_code = self.step.is_for_user_code
            reason, seat.outcome, self.step = "step", self.step.outcome_at(seat), None
        if not reason or self.is_over:
            return False
        self.halt_all()
        self.announce(reason, seat.thread, ruled)
        return True

    def halt_all(self):
        if not self.stopped_at:
            if self.step:
                self.step.remember()
            # First, so that a frame which is about to get a lean trace function halts all the same.
            self.stopped_at = engine.monotonic()
            main = engine.MAIN_THREAD
            self.is_signalled = main not in self.seats and self.tracer.has_given_way() and deadlines.can_signal()
            untraced = {*self.seats, *([main] if self.is_signalled else [])}
            self.monitor.watch_jumps(engine.halt_all(untraced))
            self.tracer.wake([thread for thread in engine.program_threads() if thread not in untraced])
            if self.is_signalled:
                deadlines.signal_main()
        self.stopped_at = engine.monotonic()

    def pause(self, thread):
        with self.lock:
            if self.stopped_at:
                return
            self.halt_all()
        self.settle(thread)
        self.announce("pause", thread)

    def settle(self, thread):
        """The thread's seat, or None if it is blocked."""
        while thread not in self.seats and engine.monotonic() < (self.stopped_at or 0) + SETTLE_SECONDS:
            engine.sleep(0.001)
        return self.seats.get(thread)

    def resume(self, step):
        with self.lock:
            self.step = step
            if any(self.tell(seat) for seat in list(self.seats.values())):
                return
            if not self.is_over:
                self.tracer.before_resume()
            for thread in engine.program_threads():
                # One with a claim is on its way to a seat, and must find itself halted.
                if thread not in self.claims:
                    self.let_run(thread)
            self.monitor.watch_jumps([])
            self.monitor.watch_unwinding(step)
            engine.publish()
            self.stopped_at = None
            for seat in list(self.seats.values()):
                seat.jobs.put(lambda: None)

    def let_run(self, thread):
        if self.step and self.step.thread is thread:
            self.step.arm(self.seats.get(thread))
        else:
            engine.let_run(thread)

    def run_on(self, thread, job):
        """On that thread if it can be had, since values may belong to it, as a database connection does."""
        with self.lock:
            if thread in self.seats:
                return self.seats[thread].jobs.put(job)
        engine.run_aside(job)

    def on_unwind(self, frame):
        step = self.step
        if step and step.stop_frame is frame and not self.is_in_fork():
            self.leave_frame(step)

    def on_yield(self, frame, value):
        """A generator may never be resumed, so its step goes on in whoever takes the value."""
        step = self.step
        if step and step.frame is frame and steps.is_yield(frame, value) and not self.is_stray(step.thread):
            step.forget_frame()
            self.leave_frame(step)

    def leave_frame(self, step):
        with self.lock:
            step.go_to_any_line()
            if not self.stopped_at:
                self.let_run(step.thread)
                engine.publish()

    def on_jump(self, frame):
        if engine.is_halted(engine.current_thread()):
            self.seat(engine.current_thread(), frame, "jump", None)

    def on_signal(self, frame):
        """In the main thread, inside native code that checks for signals. That is the others' chance to run."""
        thread = engine.MAIN_THREAD
        if self.is_signalled:
            self.is_signalled = False
            if frame and not engine.is_debugger(frame) and engine.is_halted(thread) and thread not in self.claims:
                self.seat(thread, frame, "native", None)
            return
        was_native, self.is_native = self.is_native, bool(frame) and not engine.is_debugger(frame)
        try:
            engine.sleep(SETTLE_SECONDS)
            if self.is_native and engine.is_halted(thread) and thread not in self.claims:
                self.seat(thread, frame, "native", None)
        finally:
            self.is_native = was_native

    def begin(self):
        self.monitor.start(self.on_unwind, self.on_jump, self.on_yield)

    def end(self):
        self.is_over = True
        self.claims.clear()
        self.resume(None)
        self.monitor.stop()
