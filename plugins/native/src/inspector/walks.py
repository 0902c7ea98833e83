"""
A step that is made with breakpoints, where the engine's own would not follow the source: through the suspensions of a
coroutine, and into the user's code that a library calls.
"""

from __future__ import annotations

import itertools
from typing import Any, Callable, Collection, Iterable, Protocol

from . import dialect, engine, flow, points, wire
from .callees import Callees
from .flow import Function, Place
from .settings import is_users

MOST_FRAMES = 64
# A call whose target varies is given up after it has led nowhere this often.
MOST_MISSES = 4
DROPPED = (
    "What the step was in has been dropped while it waited, so it will not go on. The step ends where that happened."
)


class Coroutine(Protocol):
    """What a dialect's `coroutine_in` gives for the function that runs a coroutine, each time that it is resumed."""

    # Where its first run goes, past the choice of where to go on.
    body: int
    # The first instruction of the user's code in its first run, and then in each later one. A helper has none.
    entries: list[int]
    # Whether the source calls it a function, so that a breakpoint on its first line means each call of it.
    is_function: bool
    # The lines that hold only the compiler's code.
    hidden_lines: Collection[Place] = ()
    # Where it has ended, and is about to resume whatever awaits it.
    endings: Collection[int] = ()

    def address_in(self, frame: Any) -> int | None:
        """Of the state that tells one call from another. The frame is past its prologue, and before its epilogue."""
        ...

    def has_ended(self, address: int) -> bool:
        """It is asked as the function is about to return."""
        ...

    def drops(self, address: int) -> Iterable[int]:
        """The functions that end one which is suspended. Their first argument is its address."""
        ...

    def resumed_by(self, address: int) -> Function | None:
        """The function that goes on with the one at this address, which may be a copy of this one."""
        return None

    def awaiter(self, frame: Any) -> int | None:
        """At one of `endings`: the address of the one that it will resume, which is not on the stack."""
        return None


class Walk:
    """`outcome` is `arrived` or `left` once it is over. `move` is how to go on until then."""

    def __init__(self, frame: Any, function: Function, is_own_call: Callable[[Any], bool]) -> None:
        self.thread = self.first_thread = frame.thread
        self.outcome: str | None = None
        self.move: tuple[str, str | None] = "continue", None
        self.has_suspended = False
        self.callees = Callees()
        self._function = function
        self._coroutine: Coroutine | None = dialect.coroutine_in(function)
        self._address = self._coroutine and self._coroutine.address_in(frame)
        self._is_own = self._runs_coroutine if self._address else is_own_call
        self._points: dict[tuple[int, str], tuple[Any, Callable[[Any], bool]]] = {}
        self._misses: dict[int, int] = {}
        self._open_call: tuple[int, bool] | None = None

    @staticmethod
    def plan(command: str, frame: Any, is_own_call: Callable[[Any], bool]) -> Walk | None:
        """Nothing, where the engine's own step will do."""
        pc = frame.pc()
        function = flow.function_at(pc) if dialect.READS_CODE else None
        if not function or pc not in function.texts:
            return None
        if any(start <= pc <= end for start, end in zip(function.exits, function.returns)):
            return None
        walk = Walk(frame, function, is_own_call)
        is_into = command == "stepIn"
        if not (walk._address or (is_into and dialect.ENTERS_CALLBACKS)) or engine.inlined_at(pc) is not None:
            return None
        passed, lines = walk._span(function, pc, is_into) if command != "stepOut" else (function.texts, set())
        exits = [each for each in function.exits if each in passed or walk._address]
        landing = None
        if is_into:
            walk.callees.follow(function, [each for each in function.calls if each in passed], True)
            landing = walk._follow_callers() if exits and not walk._address else None
        if not walk._address and not walk.callees.is_hidden:
            return None
        walk._watch(lines, "line", walk._is_own)
        if landing:
            walk._watch([landing[0]], "line", lambda each: (each.sp(), each.thread) == (landing[1], walk.thread))
        else:
            walk._watch(exits, "exit", walk._is_own)
        walk._watch_callees()
        if walk._coroutine and walk._address:
            walk._watch(walk._coroutine.endings, "ending", walk._is_own)
            walk._watch_copy(walk._coroutine.resumed_by(walk._address), command != "stepOut" and function.place(pc))
        return walk

    def keys(self) -> set[Any]:
        return {point.key for point, _ in self._points.values()}

    def end(self) -> None:
        while self._points:
            self._points.popitem()[1][0].delete()

    def has_ended(self) -> bool:
        return bool(self._coroutine and self._address and self._coroutine.has_ended(self._address))

    def is_catching(self, frame: Any) -> bool:
        """In the runtime's function that begins a catch: whether the coroutine has called it."""
        return any(map(self._runs_coroutine, itertools.islice(engine.frames(frame.thread), 1, 2)))

    def note(self, halt: Any) -> bool:
        """At any stop. Returns whether the stop was for this step."""
        hit = [(role, test) for (_, role), (point, test) in self._points.items() if point.key in halt.keys]
        is_entering = self._open_call is not None and halt.thread == self.thread
        if self.outcome or not (hit or is_entering):
            return False
        frame = next(engine.frames(halt.thread))
        roles = {role for role, test in hit if test(frame)}
        if roles:
            self.thread = halt.thread
        if is_entering:
            self._enter(frame)
        if roles & {"line", "entry"} or (is_entering and frame.pc() in self.callees.entries):
            self.outcome = "arrived"
        elif "drop" in roles:
            wire.emit("warning", text=DROPPED)
            self.outcome = "left"
        elif "ending" in roles:
            self._follow_awaiter(frame)
        elif "exit" in roles and (not self._address or self.has_ended()):
            self.outcome = "left"
        elif "exit" in roles and not self.has_suspended:
            self._note_suspension()
        elif "call" in roles:
            self._open_call, self.move = (frame.pc(), frame.pc() in self._function.texts), ("stepIn", "instruction")
        return True

    def _note_suspension(self) -> None:
        assert self._coroutine and self._address
        self.has_suspended = True
        self._watch(self._coroutine.drops(self._address), "drop", lambda each: each.argument(0) == self._address)

    def _watch_copy(self, copy: Function | None, place: Place | bool) -> None:
        """`place` is the line that is being stepped, unless this is a step out."""
        coroutine: Any = copy and copy.start != self._function.start and dialect.coroutine_in(copy)
        if copy and coroutine:
            for entry in (each for each in coroutine.entries[1:] if copy.place(each) == place):
                self._watch(self._span(copy, entry, False)[1], "line", self._is_own)
            self._watch(copy.exits, "exit", self._is_own)
            self._watch(coroutine.endings, "ending", self._is_own)

    def _follow_awaiter(self, frame: Any) -> None:
        assert self._coroutine
        address = self._coroutine.awaiter(frame)
        function = address and self._coroutine.resumed_by(address)
        coroutine = function and is_users(function.place(function.start)[0]) and dialect.coroutine_in(function)
        if function and coroutine:
            self.end()
            self._function, self._coroutine, self._address = function, coroutine, address
            self._watch(coroutine.entries[1:], "line", self._is_own)
            self._note_suspension()

    def _span(self, function: Function, pc: int, is_into: bool) -> tuple[set[int], set[int]]:
        """The instructions that may run before another line starts, and where one does."""
        own, coroutine = function.place(pc), self._address and dialect.coroutine_in(function)
        hidden = {own, *(coroutine.hidden_lines if coroutine else ())}

        passed, lines, waiting = set(), set(), [pc]
        while waiting:
            address = waiting.pop()
            place = function.place(address)
            starts_line = place[0] == own[0] and place not in hidden and engine.row_at(address)[0] == address
            if starts_line and (is_into or engine.inlined_at(address) is None):
                lines.add(address)
            elif address not in passed:
                passed.add(address)
                waiting.extend(function.successors[address])
        return passed, lines

    def _follow_callers(self) -> tuple[int, int] | None:
        """A library that called this function may call the user's code again. Returns where it goes back to."""
        callers = list(itertools.islice(engine.frames(self.thread), 1, MOST_FRAMES))
        home = next((at for at, each in enumerate(callers) if is_users(each.place()[0])), 0)
        for function in filter(None, (flow.function_at(each.pc() - 1) for each in callers[:home])):
            self.callees.follow(function, function.calls, False)
        return (callers[home].pc(), callers[home].sp()) if home else None

    def _enter(self, frame: Any) -> None:
        """One instruction after a call whose target was not known."""
        assert self._open_call
        (call, is_own), self._open_call, self.move = self._open_call, None, ("continue", None)
        if function := self.callees.enter(frame.pc(), is_own, is_near=True):
            self.callees.follow(function, function.calls, False)
        self._watch_callees()
        self._misses[call] = self._misses.get(call, 0) + 1
        if self._misses[call] == MOST_MISSES:
            self._points.pop((call, "call"))[0].delete()

    def _watch_callees(self) -> None:
        self._watch(self.callees.entries, "entry", self._is_below)
        calls = (each for each in self.callees.open_calls if self._misses.get(each, 0) < MOST_MISSES)
        self._watch(calls, "call", self._is_below)

    def _watch(self, addresses: Iterable[int], role: str, test: Callable[[Any], bool]) -> None:
        for address in addresses:
            if (address, role) not in self._points:
                point = points.at_address(address)
                point.filter_by(None, test)
                self._points[address, role] = point, test

    def _runs_coroutine(self, frame: Any) -> bool:
        return self._coroutine is not None and self._coroutine.address_in(frame) == self._address

    def _is_below(self, frame: Any) -> bool:
        """Whether the call that is being stepped has led here."""
        if not self._address:
            return frame.thread == self.thread
        stack = itertools.islice(engine.frames(frame.thread), MOST_FRAMES)
        return any(each.pc() in self._function.texts and self._runs_coroutine(each) for each in stack)
