"""A copy of a Python 3.11 code object with gates, and the probe that its open gates call."""

from __future__ import annotations

import ctypes
import dis
import sys
import types
from typing import TYPE_CHECKING, Any

from . import bytecode, headroom, hits, variables
from .headroom import ROOM, own

if TYPE_CHECKING:
    from .breakpoints import Breakpoints, Site
    from .stops import Stops

# Indexes of pointers in `_PyInterpreterFrame`.
CODE_SLOT, INSTRUCTION_SLOT = 4, 7
# Calls the first constant.
DETOUR = [("PUSH_NULL", 0), ("LOAD_CONST", 0), ("PRECALL", 0), ("CALL", 0)]


def function(name: str, result: Any = None, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


enter_tracing = function("PyThreadState_EnterTracing", None, ctypes.c_void_p)
leave_tracing = function("PyThreadState_LeaveTracing", None, ctypes.c_void_p)


def instructions_of(code: types.CodeType) -> Any:
    """The bytes that run. `co_code` is a copy."""
    return (ctypes.c_ubyte * len(code.co_code)).from_address(id(code) + types.CodeType.__basicsize__)


def set_constant(code: types.CodeType, index: int, value: object) -> None:
    """For the frames that run this code too. Whoever calls it keeps the old value alive."""
    first = id(code.co_consts) + tuple.__basicsize__
    slot = ctypes.c_void_p.from_address(first + index * ctypes.sizeof(ctypes.c_void_p))
    variables.increase(id(value))
    old, slot.value = slot.value, id(value)
    variables.decrease(old)


class Gates(bytes):
    # It is a constant of the code, and `marshal` takes a subclass of `bytes`.
    __doc__ = None

    def __new__(cls, *_: object) -> Any:
        return super().__new__(cls, b"probe")

    def __init__(self, original: types.CodeType, stops: Stops, breakpoints: Breakpoints) -> None:
        self.original, self.stops, self.breakpoints = original, stops, breakpoints
        self.thread = own
        self.code, self.gates = bytecode.with_gates(original, self)
        # Python keeps this first reading, so a copy that the program makes with `replace` has every gate open.
        self.text = self.code.co_code
        self.copies = {id(self.code): self.code}
        # By the offsets of an open gate and of its call.
        self.sites: dict[int, Site] = {}
        self.calls = {gate.offset: gate.call for gate in self.gates}
        # The frames whose next probe has nothing to do, as the line's event came to the trace function first.
        self.passed: set[tuple[int, int]] = set()

    def __reduce__(self) -> Any:
        """A function that is sent to another process has no probe there."""
        return bytes, ()

    def __pos__(self) -> None:
        thread = own.__dict__
        state = thread["state"]
        state.remaining += ROOM
        state.headroom = 0
        was_busy = thread["is_busy"]
        try:
            if was_busy is None:
                was_busy = headroom.is_busy()
            frame = sys._getframe(1)
            site = self.sites.get(frame.f_lasti)
            if site is None:
                self.adopt(frame.f_code)
            elif self.passed and (id(frame), frame.f_lasti) in self.passed:
                self.passed.discard((id(frame), frame.f_lasti))
            elif not was_busy and not state.tracing:
                thread["is_busy"] = True
                hit = site(frame)
                if hit:
                    self.stop(hit, frame)
        finally:
            thread["is_busy"] = was_busy
            state.remaining -= ROOM

    def stop(self, hit: Any, frame: types.FrameType) -> None:
        """As in a trace function, nothing that runs meanwhile is traced."""
        enter_tracing(headroom.thread_state())
        try:
            self.stops.stop(hit, frame, "call" if frame.f_lasti == self.gates[0].call else "line")
        finally:
            leave_tracing(headroom.thread_state())

    def pass_over(self, frame: types.FrameType) -> None:
        if frame.f_lasti in self.sites and frame.f_lasti in self.calls:
            self.passed.add((id(frame), self.calls[frame.f_lasti]))

    def adopt(self, code: types.CodeType) -> None:
        if id(code) not in self.copies and code.co_code == self.text:
            self.copies[id(code)] = code
            self.update()

    def update(self) -> None:
        """Opens the gates that have a breakpoint, and closes the rest. Another thread may change them meanwhile."""
        known = None
        while known is not self.breakpoints.watches:
            known = self.breakpoints.watches
            self.set_gates()

    def set_gates(self) -> None:
        watch = self.breakpoints.watch(self.original)
        wanted = dict(watch.lines) if watch else {}
        if watch and watch.is_named:
            wanted[-1] = lambda frame: self.breakpoints.enter(watch, frame) if watch.is_named else self.update()
        opened = [gate for gate in self.gates if gate.origin in wanted]
        self.sites = {offset: wanted[gate.origin] for gate in opened for offset in (gate.offset, gate.call)}
        for code in list(self.copies.values()):
            instructions = instructions_of(code)
            for gate in self.gates:
                instructions[gate.offset + 1] = 0 if gate.origin in wanted else gate.length

    def take_over(self, frame: types.FrameType) -> bool:
        """Moves the frame of a module that is about to run its first line to the code with gates.

        Python reads a frame's code anew only when a function that it has called inline returns. So the frame's first
        instructions are overwritten with such a call, which puts them back and changes the code.
        """
        original, instructions = self.original, instructions_of(self.original)
        ops = [bytecode.Op(*each, None, None) for each in DETOUR]
        detour = b"".join(map(bytecode.encode, ops))
        if len(instructions) <= 2 + len(detour) or not original.co_consts or not self.fits_frame():
            return False
        saved, constant = instructions[2 : 2 + len(detour)], original.co_consts[0]
        # It goes on at the first gate's last instruction, which drops the call's result.
        code, landing = self.code, ctypes.addressof(instructions_of(self.code)) + self.gates[0].call

        def switch() -> None:
            caller = sys._getframe(1)
            instructions[2 : 2 + len(detour)] = saved
            set_constant(original, 0, constant)
            variables.increase(id(code))
            slots = variables.Addresses.from_address(id(caller)).slots
            slots[CODE_SLOT], slots[INSTRUCTION_SLOT] = id(code), landing
            variables.decrease(id(original))
            caller.f_trace_lines = True

        frame.f_trace_lines = False
        set_constant(original, 0, switch)
        instructions[2 : 2 + len(detour)] = list(detour)
        return True

    def fits_frame(self) -> bool:
        """The frame keeps its size, and its calls must be inline, as they are unless a tool evaluates frames."""
        code, pointer = self.original, ctypes.c_void_p
        evaluator = function("_PyInterpreterState_GetEvalFrameFunc", pointer, pointer)
        default = ctypes.cast(function("_PyEval_EvalFrameDefault"), pointer).value
        if evaluator(function("PyInterpreterState_Get", pointer)()) != default:
            return False
        if code.co_stacksize < 2 or dis.opname[code.co_code[0]] != "RESUME":
            return False
        full = bytecode.full_offsets(code) & {gate.origin for gate in self.gates}
        lines = hits.lines_by_offset(code)
        return not any(offset in hits.new_passes(code, lines[offset] or 0) for offset in full)
