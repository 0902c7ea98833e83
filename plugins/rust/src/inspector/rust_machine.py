# pyright: reportMissingImports=false
"""
Calls a function by Rust's convention, which the engines do not know. A few instructions in a mapping of our own load
the registers, and cut a panic short before it has any effect. Only for Linux on x86-64.
"""

from __future__ import annotations

import contextlib
import struct
from typing import Any, NamedTuple

from . import engine
from .rust_program import primitive, symbols
from .shapes import word

SIZE = 1 << 24
# Where the code's parts and its data lie in the mapping.
CALL, RECOVER, WRITE_STR, WRITE_CHAR, BLOCK, TEXT, SCRATCH = 0, 0x180, 0x200, 0x240, 0x1000, 0x2000, 0x102000
# The words of the block.
STACK, THREAD, TARGET, PANIC, WHOLE, FLOATS, SPILLED, RESULTS = 0, 1, 2, 3, 4, 10, 18, 34
PANIC_HANDLERS = "__rustc::rust_begin_unwind", "rust_begin_unwind"
CHAR_MARK = 0xFF


class Piece(NamedTuple):
    offset: int
    size: int
    is_float: bool


def scalars(type: Any) -> list[Piece] | None:
    """The one or two numbers that rustc treats a value as. Nothing, if it treats it as memory."""
    kind = symbols.kind_of(type)
    if not type.size:
        return []
    if kind == "array":
        return None
    if kind not in ("struct", "union"):
        return [Piece(0, type.size, primitive(symbols.name_of(type)) in ("f32", "f64"))]
    tag, variants = symbols.variants(type)
    filled = [parts for parts in map(_parts, variants.values() if variants else [type]) if parts]
    holds_tag = tag and any(at <= tag[0] < at + each.size for parts in filled for at, each in parts)
    if not tag or holds_tag:
        found = _side_by_side(filled[0]) if len(filled) == 1 else None
    else:
        payloads = {tuple(_side_by_side(parts) or ()) for parts in filled}
        is_one_number = len(payloads) == 1 and len(min(payloads)) == 1
        found = [Piece(*tag, False), *min(payloads, default=())] if is_one_number or not payloads else None
    largest = max(each.size for each in found) if found else 0
    return found if found and type.size == largest * len(found) else None


def _parts(type: Any) -> list[tuple[int, Any]]:
    return [(offset, each) for _, offset, each in symbols.members(type) if each.size]


def _side_by_side(parts: list[tuple[int, Any]]) -> list[Piece] | None:
    found = []
    for offset, each in parts:
        inner = scalars(each)
        if inner is None:
            return None
        found.extend(piece._replace(offset=offset + piece.offset) for piece in inner)
    return sorted(found) if len(found) <= 2 else None


def registers_of(type: Any, is_result: bool = False) -> list[Piece] | None:
    """What goes in each register. Nothing for a value that goes by its address."""
    found = scalars(type)
    if found is None or (is_result and type.size > 16):
        return [Piece(0, type.size, False)] if type.size <= 8 else None
    return [Piece(at + half, min(size, 8), is_float) for at, size, is_float in found for half in range(0, size, 8)]


class Machine:
    def __init__(self, frame: Any, timeout: int) -> None:
        # Readable, writable and executable; private, anonymous and not reserved.
        call = f"((long (*)(long, long, int, int, int, long)) {engine.symbol_address('mmap'):#x})"
        self.start: int = symbols.run_c(frame, f"{call}(0, {SIZE}, 7, 0x4022, -1, 0)", timeout).number()
        if self.start == -1:
            raise ValueError("the system refuses the program the memory that a call needs")
        self._handler = _panic_handler()
        self._free = SCRATCH
        self._code = self._assemble()
        engine.write(self.start, self._code)

    def is_alive(self) -> bool:
        """The process may have become another program."""
        with contextlib.suppress(Exception):
            return engine.read(self.start, len(self._code)) == self._code
        return False

    def holds(self, address: int) -> bool:
        return self.start <= address < self.start + SIZE

    def store(self, data: bytes) -> int:
        if len(data) > SIZE // 4:
            raise ValueError("the value is too big to pass")
        at = self._free if self._free + len(data) < SIZE else SCRATCH
        self._free = (at + len(data) + 64) & -64
        if data:
            engine.write(self.start + at, data)
        return self.start + at

    def call(self, frame: Any, timeout: int, address: int, arguments: list[tuple[int, bool]]) -> list[list[int]]:
        """Each argument says whether it is a float. Returns the two registers for results of each kind."""
        block = [0] * RESULTS
        block[TARGET] = address
        free = [list(range(WHOLE, FLOATS)), list(range(FLOATS, SPILLED))]
        spilled = list(range(SPILLED, RESULTS))
        for number, is_float in arguments:
            if not spilled:
                raise ValueError("the function has too many arguments")
            block[(free[is_float] or spilled).pop(0)] = number % (1 << 64)
        engine.write(self.start + BLOCK, struct.pack(f"<{RESULTS}Q", *block))

        jump = bytes.fromhex("ff2500000000") + struct.pack("<Q", self.start + RECOVER)
        original = self._handler and engine.read(self._handler, len(jump))
        try:
            if original:
                engine.write(self._handler, jump)
            symbols.run_c(frame, f"((long (*)()) {self.start + CALL:#x})()", timeout)
        finally:
            if original:
                with contextlib.suppress(Exception):
                    engine.write(self._handler, original)
        after = struct.unpack(f"<{RESULTS + 4}Q", engine.read(self.start + BLOCK, 8 * (RESULTS + 4)))
        if after[PANIC]:
            raise ValueError(f"it would panic{_place_of_panic(after[PANIC])}, so the call was abandoned")
        return [list(after[RESULTS : RESULTS + 2]), list(after[RESULTS + 2 :])]

    def _assemble(self) -> bytes:
        def on(code: str, index: int) -> bytes:
            return bytes.fromhex(code) + struct.pack("<i", 8 * index)

        block, thread = struct.pack("<Q", self.start + BLOCK), bytes.fromhex("64488b042500000000")  # mov rax, fs:0
        leave = on("488ba3", STACK) + b"\xc3"  # mov rsp, [rbx + ...]; ret
        call = [
            b"\x48\xbb" + block + on("4889a3", STACK) + thread + on("488983", THREAD),  # rbx is the block
            bytes.fromhex("4883e4f0"),  # and rsp, -16
            *(on("ffb3", index) for index in reversed(range(SPILLED, RESULTS))),  # push
            # mov to rdi, rsi, rdx, rcx, r8 and r9; movq to each xmm
            *map(on, ("488bbb", "488bb3", "488b93", "488b8b", "4c8b83", "4c8b8b"), range(WHOLE, FLOATS)),
            *(on(f"f30f7e{0x83 + 8 * index:x}", FLOATS + index) for index in range(8)),
            on("ff93", TARGET),  # call
            *map(on, ("488983", "488993", "660fd683", "660fd68b"), range(RESULTS, RESULTS + 4)),  # rax, rdx, xmm0, xmm1
            leave,
        ]
        # Another thread that panics meanwhile goes round until the jump is out.
        own_panic = bytes.fromhex("4c89db488b4708") + on("488983", PANIC) + leave  # mov rbx, r11; the panic's place
        recover = [
            b"\x49\xbb" + block + thread + on("493b83", THREAD),  # r11 is the block; cmp rax, [r11 + ...]
            bytes([0x75, len(own_panic)]) + own_panic,  # jne
            b"\x48\xb8" + struct.pack("<Q", self._handler) + b"\xff\xe0",  # mov rax, ...; jmp rax
        ]
        # A `fmt::Write` whose state is a cursor and an end. A character goes in as a mark and its four bytes.
        write_str = "4889d1 4889f8 488b38 4801fa 483b5008 7708 488910 f3a4 31c0 c3 b801000000 c3"
        distance = struct.pack("<i", WRITE_STR - (WRITE_CHAR + 22)).hex()
        write_char = f"48c1e608 4080ce{CHAR_MARK:x} 56 4889e6 ba05000000 e8{distance} 59 c3"
        parts = {
            CALL: b"".join(call),
            RECOVER: b"".join(recover),
            WRITE_STR: bytes.fromhex(write_str),
            WRITE_CHAR: bytes.fromhex(write_char),
        }
        code = b""
        for at, part in parts.items():
            code = code.ljust(at, b"\xcc") + part
        return code


def _panic_handler() -> int:
    for name in PANIC_HANDLERS:
        with contextlib.suppress(Exception):
            return engine.symbol_address(name)
    return 0


def _place_of_panic(location: int) -> str:
    with contextlib.suppress(Exception):
        return (
            f" at {engine.read(word(location), word(location + 8) % 4096).decode()}:{word(location + 16) % (1 << 32)}"
        )
    return ""
