"""Collects x86-64 instructions, each with what it takes to send a thread on it back to the program's code."""

from __future__ import annotations

import struct
from typing import NamedTuple

# The second byte of a long conditional jump.
JO, JB, JAE, JZ, JNZ, JS, JLE = 0x80, 0x82, 0x83, 0x84, 0x85, 0x88, 0x8E


class Unsupported(RuntimeError):
    """The engine keeps judging this breakpoint itself."""


class State(NamedTuple):
    # How far the stack pointer is below the program's own.
    depth: int
    # Where the program goes on.
    resume: int
    # Whether this pass is counted. None leaves that to the sign flag.
    is_judged: bool | None = False
    # It reads the program's memory for the condition, so a fault here is not the program's.
    is_load: bool = False


class Assembler:
    def __init__(self, start: int, state: State) -> None:
        self.start, self.state = start, state
        self.states: dict[int, State] = {}
        self._code = bytearray()
        self._labels: dict[object, int] = {}
        self._jumps: list[tuple[int, object]] = []

    @property
    def here(self) -> int:
        return self.start + len(self._code)

    def emit(self, opcode: str, operand: bytes = b"", moves_stack: int = 0, is_load: bool = False) -> None:
        self.states[self.here] = self.state._replace(is_load=is_load)
        self._code += bytes.fromhex(opcode) + operand
        self.state = self.state._replace(depth=self.state.depth + moves_stack)

    def emit_relative(self, opcode: str, target: int) -> None:
        """For an instruction that ends in the distance to `target`."""
        self.emit(opcode, int32(target - self.here - len(bytes.fromhex(opcode)) - 4))

    def jump(self, label: object, condition: int | None = None) -> None:
        self.emit(f"0f{condition:02x}" if condition else "e9", bytes(4))
        self._jumps.append((len(self._code), label))

    def mark(self, label: object) -> None:
        self._labels[label] = len(self._code)

    def finish(self) -> bytes:
        for end, label in self._jumps:
            self._code[end - 4 : end] = int32(self._labels[label] - end)
        return bytes(self._code)


def int32(number: int) -> bytes:
    if not -(1 << 31) <= number < 1 << 31:
        raise Unsupported("it is too far away")
    return struct.pack("<i", number)
