"""Compiles breakpoints into Python 3.11 code, so that the program needs no tracing.

Only code that has a breakpoint gets gates. A frame that began before is traced until it can reach none.
"""

from __future__ import annotations

import builtins
import contextlib
import gc
import itertools
import sys
import threading
import types
import weakref
from typing import TYPE_CHECKING, Any, Callable, Iterable

from . import engine, hits
from .gates import Gates, set_constant
from .headroom import ROOM, own
from .stand_ins import put, stand_in

if TYPE_CHECKING:
    from .breakpoints import Breakpoints
    from .stops import Stops

Change = Callable[[types.CodeType], types.CodeType]

PREFIXES = {types.GeneratorType: "gi_", types.CoroutineType: "cr_", types.AsyncGeneratorType: "ag_"}
# It compiles a function's bytecode, and would fail at a gate.
COMPILER = "numba"


class Probes:
    def __init__(self, stops: Stops, breakpoints: Breakpoints, on_change: Callable[[], None]) -> None:
        self.stops, self.breakpoints, self.on_change = stops, breakpoints, on_change
        # By the id of the original code.
        self.gates: dict[int, Gates] = {}
        # The places that the program's code was last searched for.
        self.searched: set[Any] = set()
        # Those that were made from code without gates.
        self.generators: list[weakref.ref[Any]] = []
        # The ids of the frames that are traced for want of gates.
        self.lacking: set[int] = set()
        # Some code is out of sight or must stay as it is, so all is traced.
        self.is_blind = self.is_over = False

    def install(self, hooks: contextlib.ExitStack) -> None:
        for name in ("exec", "eval"):
            put(hooks, builtins, name, stand_in(builtins, name, self.before_exec))
        hooks.callback(self.remove)

    @staticmethod
    def gates_of(code: types.CodeType) -> Gates | None:
        """By its name, as a fork has those of its parent's helper."""
        last: Any = code.co_consts[-1] if code.co_consts else None
        return last if type(last).__name__ == "Gates" and type(last).__module__ == Gates.__module__ else None

    def refresh(self) -> None:
        breakpoints = self.breakpoints
        places = {(path, line) for path, lines in breakpoints.files.items() for line in lines}
        places = {*places, *breakpoints.full_names()}
        for gates in list(self.gates.values()):
            gates.update()
        if places - self.searched:
            self.is_blind |= gc.get_freeze_count() > 0 or COMPILER in sys.modules
            self.search(self.gated)
        self.searched = places
        # A process gets its debugger as its first module is about to begin.
        for frame in engine.callers_from(sys._getframe(1)):
            if frame.f_lasti == 0 and frame.f_code.co_name == "<module>":
                self.prepare(frame)

    def catch_up(self) -> None:
        """With what an evaluation has imported."""
        if not self.searched and self.breakpoints.are_any():
            self.refresh()

    def gated(self, code: types.CodeType) -> types.CodeType:
        """The code to run in its place."""
        gates = self.gates_of(code)
        if gates:
            if gates.breakpoints is not self.breakpoints:
                gates.stops, gates.breakpoints = self.stops, self.breakpoints
                self.gates[id(gates.original)] = gates
                gates.update()
            return code
        if id(code) not in self.gates:
            if self.is_blind or not self.breakpoints.watch(code):
                return code
            try:
                gates = Gates(code, self.stops, self.breakpoints)
            except Exception:
                # A library can make bytecode that no compiler would.
                self.is_blind = True
                return code
            # Listed first, so that it misses no change of the breakpoints.
            self.gates.setdefault(id(code), gates).update()
        return self.gates[id(code)].code

    def change_within(self, code: types.CodeType, change: Change) -> None:
        """The functions and classes that this code has yet to define."""
        for index, constant in enumerate(code.co_consts):
            if type(constant) is types.CodeType:
                changed = change(constant)
                self.change_within(changed, change)
                if changed is not constant:
                    set_constant(code, index, changed)

    def search(self, change: Change) -> None:
        """What defines functions comes first, since other threads go on defining them."""
        breakpoints, names = self.breakpoints, self.breakpoints.names
        found = of_kinds(types.FunctionType, *PREFIXES)
        codes = [each.__code__ if type(each) is types.FunctionType else part(each, "code") for each in found]
        codes += [frame.f_code for frame in live_frames()] + [gates.code for gates in list(self.gates.values())]
        files = {code.co_filename for code in codes} if breakpoints.files or self.is_over else ()
        files = {name for name in files if self.is_over or breakpoints.path_of(name) in breakpoints.files}
        for code in codes:
            if code.co_filename in files or (names and types.CodeType in map(type, code.co_consts)):
                self.change_within(code, change)
        if self.is_running():
            found = of_kinds(types.FunctionType, *PREFIXES)
        for each in found:
            code = each.__code__ if type(each) is types.FunctionType else None
            if code and (code.co_name in names or code.co_filename in files) and change(code) is not code:
                self.change_within(change(code), change)
                each.__code__ = change(code)
        waiting = [each for each in found if type(each) in PREFIXES]
        self.generators = [weakref.ref(each) for each in waiting if self.is_bare(part(each, "code"))]

    def is_running(self) -> bool:
        return engine.debugger.ready_to_run and not self.stops.stopped_at

    def is_bare(self, code: types.CodeType) -> bool:
        """Whether it has a breakpoint and no gates."""
        return not self.gates_of(code) and self.breakpoints.watch(code) is not None

    def are_lacking(self) -> bool:
        """Whether some breakpoint is seen only by tracing."""
        if not self.breakpoints.are_any():
            return False
        frames = (frame for frame in live_frames() if self.is_bare(frame.f_code) and not is_changing(frame))
        self.lacking = {id(frame) for frame in frames if self.can_reach(frame)}
        waiting = (each for each in (reference() for reference in self.generators) if each is not None)
        is_waiting = any(self.is_bare(part(each, "code")) and part(each, "frame") for each in waiting)
        return self.is_blind or bool(self.lacking) or is_waiting

    def can_reach(self, frame: types.FrameType) -> bool:
        watch = self.breakpoints.watch(frame.f_code)
        return bool(watch and watch.lines) and not hits.ahead_of(frame).isdisjoint(watch.lines if watch else ())

    def on_return(self, frame: types.FrameType) -> None:
        """Tracing may have become needless."""
        if id(frame) in self.lacking:
            self.lacking.discard(id(frame))
            self.on_change()

    def before_exec(self) -> None:
        """Every module but the main script is run by `exec`. Its code is in sight only once it has a frame."""
        if self.is_over or self.is_blind or not self.breakpoints.are_any():
            return
        previous = sys.getprofile()
        if own.state.tracing:
            self.searched = set()
            return
        if previous is not None and not isinstance(previous, (types.FunctionType, types.MethodType)):
            # A compiled profiler could not be put back.
            self.is_blind = True
            self.on_change()
            return
        caller = id(sys._getframe(1).f_back)

        def on_event(frame: types.FrameType, event: str, arg: Any) -> None:
            is_run = event == "call" and id(frame.f_back) == caller and frame.f_code.co_name == "<module>"
            if is_run or id(frame) == caller:
                sys.setprofile(previous)
            if is_run:
                own.state.remaining += ROOM
                try:
                    self.prepare(frame)
                finally:
                    own.state.remaining -= ROOM
            if previous and frame.f_code.co_filename != engine.OWN_FILE:
                previous(frame, event, arg)

        sys.setprofile(on_event)

    def prepare(self, frame: types.FrameType) -> None:
        """A module is about to begin."""
        code, breakpoints = frame.f_code, self.breakpoints
        if not breakpoints.names and breakpoints.path_of(code.co_filename) not in breakpoints.files:
            return
        if is_changing(frame):
            return
        self.is_blind |= COMPILER in code.co_names
        self.change_within(code, self.gated)
        if self.is_bare(code) and not (self.gated(code) is not code and self.gates[id(code)].take_over(frame)):
            frame.f_trace = engine.debugger.trace_dispatch
            self.on_change()
        elif self.is_blind:
            self.on_change()

    def remove(self) -> None:
        """The breakpoints are gone by now."""
        self.is_over = True
        for gates in list(self.gates.values()):
            gates.update()
        if self.gates and not self.stops.is_in_fork() and not vars(threading)["_SHUTTING_DOWN"]:
            self.search(self.original)

    def original(self, code: types.CodeType) -> types.CodeType:
        gates = self.gates_of(code)
        return gates.original if gates and gates.code is code else code


def of_kinds(*kinds: type) -> list[Any]:
    """In one go of compiled code. A thread that ran meanwhile would fail on a half-built tuple that we hold."""
    objects: list[Any] = []
    fill = map(objects.extend, itertools.starmap(gc.get_objects, [()]))
    found = itertools.compress(objects, map(set(map(id, kinds)).__contains__, map(id, map(type, objects))))
    # The list is one of its own items, and would keep all the others alive.
    clear = map(list.clear, [objects])
    return list(itertools.chain(filter(None, fill), found, filter(None, clear)))


def part(generator: Any, name: str) -> Any:
    return getattr(generator, PREFIXES[type(generator)] + name)


def is_changing(frame: types.FrameType) -> bool:
    """Whether it is on its way to the code with gates."""
    return not frame.f_trace_lines and frame.f_code.co_name == "<module>"


def live_frames() -> Iterable[types.FrameType]:
    return (frame for top in engine.top_frames().values() for frame in engine.callers_from(top))
