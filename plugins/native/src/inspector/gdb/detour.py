"""The code that a patched line jumps to. It counts passes that need no stop, and runs what the jump replaced."""

from __future__ import annotations

import re
import struct
from typing import Any

from . import engine, flow
from .assembler import JS, JZ, Assembler, State, Unsupported, int32
from .condition_code import GIVE_UP, TEMPORARIES, Compiler

JUMP_SIZE = 5
RED_ZONE = 128
# In the order of saving, with the instructions that push and pop each.
SAVED = {"eflags": ("9c", "9d"), "rax": ("50", "58"), "rcx": ("51", "59"), "rdx": ("52", "5a")}
IMMOVABLE = re.compile(r"(?:call|syscall|int|loop|j[er]?cxz|xbegin|ud2|hlt)|jmpq?\s+\*")


class Detour:
    def __init__(self, start: int, counters: int, frame: Any, condition: str | None) -> None:
        """At `counters` lie the number of false passes, and how many more hits may go by."""
        self.start, self.counters = start, counters
        self.site: int = frame.pc()
        function = flow.function_at(self.site)
        if not function or self.site not in function.texts:
            raise Unsupported("its function cannot be read")
        self.replaced = _instructions_at(function, self.site)
        self.end = function.following[self.replaced[-1]]
        code = Assembler(start, State(0, self.site))

        code.emit("488d6424", struct.pack("b", -RED_ZONE), RED_ZONE)  # lea rsp, [rsp - 128]
        for push, _ in SAVED.values():
            code.emit(push, moves_stack=8)
        code.emit("488d6424", struct.pack("b", -8 * TEMPORARIES), 8 * TEMPORARIES)
        testing = code.state
        Compiler(code, frame.raw, _slots_of(function, frame)).compile(condition or "1")
        code.emit("4885c0")  # test rax, rax
        code.jump("false", JZ)
        code.emit_relative("f048ff0d", counters + 8)  # lock dec
        code.state = testing._replace(is_judged=None)
        code.jump(GIVE_UP, JS)
        code.state = testing._replace(is_judged=True)
        code.jump("judged")

        code.state = testing
        code.mark("false")
        code.emit_relative("f048ff05", counters)  # lock inc
        code.state = testing._replace(is_judged=True)
        code.mark("judged")
        _restore(code)
        code.jump("go on")

        code.state = testing
        code.mark(GIVE_UP)
        _restore(code)
        # The engine has a breakpoint here. Once it has left, the program runs on.
        self.trap = code.here
        code.emit("90")
        code.mark("go on")
        self.go_on = code.here
        for address in self.replaced:
            code.state = State(0, address, address == self.site)
            _move(code, function, address)
        code.state = State(0, self.end)
        code.emit_relative("e9", self.end)
        self.code, self.states = code.finish(), code.states

    @property
    def jump(self) -> bytes:
        return b"\xe9" + int32(self.start - self.site - JUMP_SIZE)

    @staticmethod
    def saved_registers(state: State, stack_pointer: int) -> dict[str, int]:
        """The program's own values of those that the detour has changed by then."""
        own = stack_pointer + state.depth
        depths = {name: RED_ZONE + 8 * (index + 1) for index, name in enumerate(SAVED)}
        words = {name: engine.read(own - depth, 8) for name, depth in depths.items() if depth <= state.depth}
        return {
            **{name: int.from_bytes(word, "little") for name, word in words.items()},
            "rsp": own,
            "rip": state.resume,
        }


def _restore(code: Assembler) -> None:
    code.emit("488d6424", bytes([8 * TEMPORARIES]), -8 * TEMPORARIES)
    for _, pop in reversed(SAVED.values()):
        code.emit(pop, moves_stack=-8)
    code.emit("488da424", int32(RED_ZONE), -RED_ZONE)


def _instructions_at(function: flow.Function, site: int) -> list[int]:
    """Those that the jump covers. Nothing may lead into the middle of it."""
    covered = [address for address in range(site, site + JUMP_SIZE) if address in function.texts]
    is_entered = any(function.predecessors[each] != [function.preceding[each]] for each in covered[1:])
    has_table = any(re.match(r"jmpq?\s+\*", text) for text in function.texts.values())
    if is_entered or covered[-1] not in function.following:
        raise Unsupported("a jump leads into it")
    if any(IMMOVABLE.match(function.texts[each]) for each in covered):
        raise Unsupported("its first instructions cannot be moved")
    # A switch's table may lead to any line.
    if has_table and any(function.place(each) != function.place(site) for each in covered):
        raise Unsupported("the line is too short")
    return covered


def _move(code: Assembler, function: flow.Function, address: int) -> None:
    text, after = function.texts[address], function.following[address]
    raw = engine.read(address, after - address)
    relative = flow.TABLE_ENTRY.search(text)
    if flow.BRANCH.match(text):
        is_short = len(raw) == 2
        if not is_short and raw[:-4] not in (b"\xe9", *(bytes([0x0F, each]) for each in range(0x80, 0x90))):
            raise Unsupported(text)
        opcode = ("e9" if raw[0] == 0xEB else f"0f{raw[0] + 0x10:02x}") if is_short else raw[:-4].hex()
        code.emit_relative(opcode, after + int.from_bytes(raw[-1 if is_short else -4 :], "little", signed=True))
    elif relative:
        distance = int(relative[1], 16)
        old = int32(distance)
        if [at for at in range(len(raw)) if raw.startswith(old, at)][1:] or old not in raw:
            raise Unsupported(text)
        code.emit("", raw.replace(old, int32(distance + address - code.here)))
    elif "%rip" in text:
        raise Unsupported(text)
    else:
        code.emit("", raw)


def _slots_of(function: flow.Function, frame: Any) -> dict[int, tuple[str, int]]:
    """A function with a frame pointer may move its stack pointer, and one without may use rbp for anything."""
    base = "rsp" if function.lacks_frame_pointer else "rbp"
    start = frame.register(base)
    return {start + each.offset: (base, each.offset) for each in function.stack_accesses if each.base == base}
