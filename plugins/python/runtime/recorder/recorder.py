"""Turns what a back end sees of frames into events, and decides when hot code backs off."""

from __future__ import annotations

import sys
from _thread import RLock  # pyright: ignore[reportAttributeAccessIssue]

from . import OWN, values
from .previews import MISSING, encode
from .program import LIBRARY, Function
from .writer import to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Protocol

    from .program import Program
    from .statements import Statement
    from .writer import Writer

    class Backend(Protocol):
        """A way to hear of calls and lines. It hands them to the recorder."""

        def start(self) -> None: ...

        def follow(self, frame: FrameType, function: Function) -> None:
            """Reports the rest of a call that began unrecorded."""

        def revive(self) -> None:
            """Reports the lines that backed off again."""

        def check(self) -> None:
            """Tells of a gap if another tool has taken its place, and comes back if it can."""


# Until so many events have been written: how many a statement of a test gets before anything backs off, and after that
# how often a function or a statement is recorded. A long run gets less and less, which keeps it quick.
ALLOWANCES = ((200_000, 60_000, 100), (350_000, 10_000, 10), (1_000_000, 1500, 3), (sys.maxsize, 0, 1))
ALLOWANCE_WHILE_LOADING = 3000
INCLUDED_FACTOR = 20
# A loop in a test brings hot code back on its first passes only.
REVIVING_PASSES = 3


class Call:
    __slots__ = ("id", "function", "statement", "is_done", "told", "containers", "depth", "drives", "raised", "left")

    def __init__(self, number: int, function: Function, depth: int) -> None:
        self.id = number
        self.function = function
        self.depth = depth
        self.statement: Statement | None = None
        # Whether the current statement's writes are told.
        self.is_done = True
        self.told: dict[str, str] = {}
        self.containers: list[Any] = []
        # Whether it is a test or a main program, whose statements bring hot code back.
        self.drives = False
        self.raised: tuple[str, int] = ("null", -1)
        self.left: Statement | None = None


class Recorder:
    def __init__(self, writer: Writer, program: Program) -> None:
        self.writer = writer
        self.program = program
        self.backend: Backend
        self.lock = RLock()
        # By the id of a frame. To hold the frame would keep its variables alive.
        self.calls: dict[int, Call] = {}
        self.call_count = 0
        # Finds the call and the statement that scheduled a frame's work.
        self.scheduler_of: Callable[[FrameType], tuple[Call, int] | None] = lambda frame: None
        self.is_loading_tests = False
        self.epoch = 0
        self.passes: dict[int, int] = {}
        self.backed_off: set[tuple[Function, int]] = set()
        _, self.allowance, self.limit = ALLOWANCES[0]
        self.epoch_start = 0
        self.has_failed = False
        # For a stretch that may be taken back: its first call, the statements that ran, and each function's calls.
        self.first_call = 0
        self.covered: set[int] = set()
        self.called: list[Function] = []

    def guarded(self, work: Callable[..., Any], *args: Any) -> Any:
        """A fault of the recorder's must not reach the program, but what its signal handlers raise meanwhile must."""
        try:
            with self.lock:
                return work(*args)
        except (RecursionError, MemoryError):
            return None
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_next:
                trace = trace.tb_next
            if trace and not trace.tb_frame.f_code.co_filename.startswith((OWN, LIBRARY, "<frozen")):
                raise
            # Another thread may change a container while it is shown.
            if not self.has_failed and not isinstance(error, RuntimeError):
                self.has_failed = True
                self.writer.event("notice", {"reason": "Some events are missing, as the recorder met %r" % error})
            return None

    def enter(self, frame: FrameType, function: Function) -> Call | None:
        """A call begins. Nothing comes back if it is not recorded."""
        if function.epoch != self.epoch:
            self._refresh(function)
        function.calls += 1
        if function.calls > function.limit and self._is_spent(function):
            function.is_off = True
            function.dropped += 1
            self.back_off(function, 0)
            self.calls.pop(id(frame), None)
            return None
        return self._begin(frame, function, *self._parent_of(frame), False)

    def line(self, frame: FrameType, function: Function, line: int) -> bool:
        """A line begins. False means that it is hot, and need not be reported until it is revived."""
        statement = function.by_line.get(line)
        if statement is None:
            return True
        if function.epoch != self.epoch:
            self._refresh(function)
        call = self.calls.get(id(frame))
        hits = function.hits[line] = function.hits.get(line, 0) + 1
        if call is None or call.function is not function:
            if hits > function.limit or self.writer.is_full:
                self.back_off(function, statement.id)
                return False
            call = self.call_of(frame, function)
        is_repeat = statement is call.statement and (statement.kind != "loop" or line != statement.line)
        if hits > function.limit and (hits > 1000 * function.limit if is_repeat else self._is_spent(function)):
            if not is_repeat:
                self._finish(call, frame, statement)
            self.back_off(function, statement.id)
            return False
        if not is_repeat:
            self._step(call, frame, statement)
        return True

    def leave(self, frame: FrameType, kind: str, value: str) -> None:
        """A call returns (`r`) or is ended by an exception (`x`)."""
        call = self.calls.pop(id(frame), None)
        if call is None or call.function.code is not frame.f_code:
            return
        call.function.open -= 1
        if kind == "r" or not call.statement:
            self._catch_up(call, frame)
        if kind == "r":
            self._finish(call, frame, None)
        self.writer.write('["%s",%d,%s]\n' % (kind, call.id, value))

    def returns(self, frame: FrameType, value: Any) -> None:
        if id(frame) in self.calls:
            self.leave(frame, "r", encode(value))

    def yields(self, frame: FrameType, value: Any) -> None:
        call = self.calls.get(id(frame))
        if call is None:
            return
        function = call.function
        if function.epoch != self.epoch:
            self._refresh(function)
        # Yields are counted under a line that no statement has.
        hits = function.hits[-frame.f_lineno] = function.hits.get(-frame.f_lineno, 0) + 1
        if hits <= function.limit or not self._is_spent(function):
            self._catch_up(call, frame)
            consumer = self.current_call(frame.f_back)
            self.writer.write('["y",%d,%s,%d]\n' % (call.id, encode(value), consumer.id if consumer else 0))

    def current_call(self, frame: FrameType | None) -> Call | None:
        """The innermost call of the user's at or below a frame, brought up to the statement that it is at."""
        while frame:
            function = self.program.known.get(id(frame.f_code))
            if type(function) is Function:
                call = self.call_of(frame, function)
                self._catch_up(call, frame)
                return call
            frame = frame.f_back
        return None

    def scheduling_call(self, frame: FrameType | None) -> tuple[Call | None, int]:
        """The nearest recorded call and its statement. It writes nothing, since hot code may schedule without end."""
        while frame:
            call = self.calls.get(id(frame))
            if call and call.function.code is frame.f_code:
                statement = call.function.by_line.get(frame.f_lineno)
                return call, statement.id if statement else 0
            scheduler = self.scheduler_of(frame)
            if scheduler:
                return scheduler
            frame = frame.f_back
        return None, 0

    def call_of(self, frame: FrameType, function: Function) -> Call:
        """A call that began unrecorded is told of now, after any such below it."""
        call = self.calls.get(id(frame))
        if call is not None and call.function is function:
            return call
        unrecorded = [(frame, function)]
        below = frame.f_back
        while below and id(below) not in self.calls:
            known = self.program.known_at(below)
            if type(known) is Function:
                unrecorded.append((below, known))
            below = below.f_back
        for each, known in reversed(unrecorded):
            known.dropped -= known.dropped > 0
            self._begin(each, known, *self._parent_of(each), True)
            self.backend.follow(each, known)
        return self.calls[id(frame)]

    def revive(self) -> None:
        """Brings hot code back."""
        self.epoch += 1
        self.epoch_start = self.writer.count
        _, self.allowance, self.limit = next(each for each in ALLOWANCES if self.writer.count < each[0])
        if self.is_loading_tests:
            self.allowance = min(self.allowance, ALLOWANCE_WHILE_LOADING)
        if self.backed_off and not self.writer.is_full:
            self.count_dropped()
            for function, _ in self.backed_off:
                function.is_off = False
            self.backed_off.clear()
            self.writer.event("on")
            self.backend.revive()

    def set_mark(self) -> None:
        self.writer.set_mark()
        self.first_call, self.covered, self.called = self.call_count + 1, set(), []

    def take_back(self, test: int) -> bool:
        """Keeps only which statements a test ran, so that a long run has room for a failure at its end."""
        if not self.writer.take_back():
            return False
        counts: dict[int, int] = {}
        for function in self.called:
            counts[function.id] = counts.get(function.id, 0) + 1
        self.writer.event("covered", test, list(self.covered))
        self.writer.write("".join(['["dropped",%d,%d,0]\n' % each for each in counts.items()]))
        for key, call in list(self.calls.items()):
            call.told, call.statement = {}, None
            if call.id >= self.first_call:
                del self.calls[key]
        return True

    def count_dropped(self) -> None:
        for function, _ in self.backed_off:
            if function.dropped:
                self.writer.event("dropped", function.id, function.dropped, 0)
                function.dropped = 0

    def wake(self, interrupted: FrameType | None) -> None:
        """The run hangs, and is about to be ended: shows where each thread is, and what goes on repeating."""

        def work() -> None:
            self.revive()
            self.allowance, self.limit = 2000, 20
            for frame in [*sys._current_frames().values(), interrupted]:
                self.current_call(frame)

        if self.writer.path:
            self.guarded(work)

    def after_fork(self) -> None:
        self.lock = RLock()
        self.writer.reset()
        self.calls.clear()
        self.backed_off.clear()
        self.program.forget()
        self.revive()
        self.backend.revive()

    def _refresh(self, function: Function) -> None:
        function.epoch = self.epoch
        function.calls = 0
        function.hits = {}
        function.limit = self.limit * (INCLUDED_FACTOR if function.is_included else 1)

    def _is_spent(self, function: Function) -> bool:
        allowance = self.allowance * (INCLUDED_FACTOR if function.is_included else 1)
        return self.writer.count - self.epoch_start >= allowance or self.writer.is_full

    def back_off(self, function: Function, statement: int) -> None:
        if (function, statement) not in self.backed_off:
            self.backed_off.add((function, statement))
            self.writer.write('["off",%d,%d]\n' % (function.id, statement))

    def _parent_of(self, frame: FrameType) -> tuple[Call | None, int]:
        """The parent, and its statement if it only scheduled the frame's work."""
        below: FrameType | None = frame
        while below:
            if below is not frame and type(self.program.known_at(below)) is Function:
                return self.current_call(below), 0
            scheduler = self.scheduler_of(below)
            if scheduler:
                return scheduler
            below = below.f_back
        return None, 0

    def _begin(self, frame: FrameType, function: Function, parent: Call | None, at: int, is_late: bool) -> Call:
        local = _locals_of(frame, function)
        args = [encode(local.get(name, MISSING)) for name in function.params]
        self.call_count += 1
        call = self.calls[id(frame)] = Call(self.call_count, function, parent.depth + 1 if parent else 0)
        function.open += 1
        if self.writer.mark is not None:
            self.called.append(function)
        call.told = dict(zip(function.keys, args))
        if parent:
            parent.containers = []
        if call.depth < 3 and not self.is_loading_tests:
            is_main = dict.get(frame.f_globals, "__name__") == "__main__"
            is_test = call.depth == 0 or function.code.co_name.startswith("test")
            call.drives = (is_main and call.depth < 2) or (is_test and not function.is_module)
        more = "," + to_json({"scheduledAt": at, "isLate": is_late}) if at or is_late else ""
        head = '["c",%d,%d,%d,' % (call.id, function.id, parent.id if parent else 0)
        self.writer.write("%s[%s]%s]\n" % (head, ",".join(args), more))
        return call

    def _catch_up(self, call: Call, frame: FrameType) -> None:
        """While lines are backed off, a call may have moved on unseen."""
        statement = call.function.by_line.get(frame.f_lineno)
        if statement and statement is not call.statement and statement is not call.left:
            self._step(call, frame, statement)

    def _step(self, call: Call, frame: FrameType, statement: Statement) -> None:
        self._finish(call, frame, statement)
        last = call.statement
        if last and statement.line < last.line <= statement.with_end and call.left is not statement:
            call.left = statement
            return
        if call.drives:
            passes = self.passes[statement.id] = self.passes.get(statement.id, 0) + 1
            if passes <= (REVIVING_PASSES if self.allowance else 1):
                self.revive()
        self.covered.add(statement.id)
        probes = statement.probes
        if probes is None:
            probes = statement.probes = values.Probes(statement, call.function.class_name)
        call.statement, call.left, call.is_done, call.containers = statement, None, False, []
        pairs = values.read(probes, _locals_of(frame, call.function), frame.f_globals, call.told, call.containers)
        self.writer.write('["s",%d,%d%s]\n' % (call.id, statement.id, pairs))

    def _finish(self, call: Call, frame: FrameType, following: Statement | None) -> None:
        """Tells what the current statement wrote."""
        statement = call.statement
        if call.is_done or statement is None:
            return
        call.is_done = True
        if following and following.kind == "catch":
            return
        if statement.for_end > statement.end_line:
            if not following or not statement.line < following.line <= statement.for_end:
                return
        writes, others = statement.probes.writes, call.containers if statement.has_call else None
        if writes or others:
            local = _locals_of(frame, call.function)
            pairs = values.written(writes, local, frame.f_globals, call.told, False)
            if others:
                pairs += values.written(others, local, frame.f_globals, call.told, True)
            if pairs:
                self.writer.write('["w",%d%s]\n' % (call.id, pairs))


def _locals_of(frame: FrameType, function: Function) -> Any:
    local = frame.f_locals
    if not function.is_module or type(local) is dict:
        return local
    # A metaclass may give a class's body a mapping of the program's own.
    return dict(dict.items(local)) if issubclass(type(local), dict) else {}
