# pyright: reportMissingImports=false
"""The function that polls an `async fn` or an async block. It is read from unoptimised code for x86-64."""

from __future__ import annotations

import functools
import itertools
import re
import struct
from typing import Any

from . import engine, flow, walks
from .flow import DESTINATION, JUMP, TABLE_ENTRY, Function
from .rust_machine import registers_of
from .rust_program import Function as Signature
from .rust_program import bodies_of, drops_of, state_of, symbols, without_generics

FUTURE = re.compile(r"::\{async_(\w+)_env#\d+\}$")
STATE = re.compile(r"movz?b\w*\s+(0x[\da-f]+|\d*)\(%(?!r[sb]p)\w+\)")
RETURNED, PANICKED, FIRST_SUSPENDED = 1, 2, 3
PROLOGUE_LIMIT = 64


class Coroutine(walks.Coroutine):
    """See `walks.Coroutine`. Its function begins by saving its arguments, and switching on the state's number."""

    def __init__(self, function: Function, signature: Signature, is_function: bool) -> None:
        self._function, self._type, self.is_function = function, state_of(signature), is_function
        prologue = list(itertools.islice(function.texts.items(), PROLOGUE_LIMIT))
        register = "%rsi" if registers_of(signature.result, True) is None else "%rdi"
        saves = {address for address, text in prologue if re.match(rf"movq?\s+{register},", text)}
        self._slot = next(each for each in function.stack_accesses if each.address in saves)
        load, offset = next((at, match[1]) for at, text in prologue if (match := STATE.match(text)))
        self._offset = int(offset or "0", 0)
        jump = next(at for at, text in prologue if at > load and flow.BRANCH.match(text))
        self._targets = self._table(prologue, jump) if JUMP.match(function.texts[jump]) else []
        if self._targets:
            function.confine(jump, self._targets)
        self.body = self._targets[0] if self._targets else self._first_case(jump)
        self.entries = [self._first_statement(each) for each in (self.body, *self._targets[FIRST_SUSPENDED:])]

    def address_in(self, frame: Any) -> int | None:
        if self._function.start <= frame.pc() <= self._slot.address:
            return None
        base = frame.sp() if self._slot.base == "rsp" else frame.register("rbp")
        return int.from_bytes(engine.read(base + self._slot.offset, 8), "little")

    def has_ended(self, address: int) -> bool:
        return self._state(address) in (RETURNED, PANICKED)

    def drops(self, address: int) -> list[int]:
        return self._drops

    @functools.cached_property
    def _drops(self) -> list[int]:
        return [each.address for each in drops_of(self._type)]

    def may_have_lost(self, frame: Any, variable: Any) -> bool:
        """A variable that no later code uses lies on the stack, which another poll has used since."""
        address = self.address_in(frame)
        state = self._state(address) if address else 0
        if not FIRST_SUSPENDED <= state < len(self._targets) or variable.address is None:
            return False
        start = variable.address - frame.sp()
        accesses = (each for each in self._function.stack_accesses if each.base == "rsp")
        uses = {each.address for each in accesses if start <= each.offset < start + variable.size}
        return bool(uses) and frame.pc() in flow.reach(self._function.successors, [self._targets[state]], uses)

    def _state(self, address: int) -> int:
        return engine.read(address + self._offset, 1)[0]

    def _table(self, prologue: list[tuple[int, str]], jump: int) -> list[int]:
        function = self._function
        if DESTINATION.search(function.texts[jump]):
            return []
        at, entry = [(at, match) for at, text in prologue if at < jump and (match := TABLE_ENTRY.search(text))][-1]
        table, targets = function.following[at] + int(entry[1], 16), []
        while True:
            target = table + struct.unpack("<i", engine.read(table + 4 * len(targets), 4))[0]
            if target not in (function.texts if len(targets) < FIRST_SUSPENDED else function.orphans):
                return targets
            targets.append(target)

    def _first_case(self, branch: int) -> int:
        """One that never waits has three states, which are tested in turn."""
        return self._function.successors[branch][0]

    def _first_statement(self, start: int) -> int:
        """Before it, the arguments move to their places."""
        function = self._function
        path, header = function.place(function.start)
        line = []
        while start not in line and len(function.successors[start]) == 1:
            line.append(start)
            start = function.successors[start][0]
            if len(function.predecessors[start]) > 1:
                break
        else:
            line.append(start)
        rows = ((each, function.place(each)) for each in line if engine.row_at(each)[0] == each)
        # A macro may give a block any first line.
        later = (
            at for at, (file, row) in rows if file == path and (row > header or row < header and not self.is_function)
        )
        computing = (each for each in line if not re.match("v?mov|jmp", function.texts[each]))
        return next(itertools.chain(later, computing), line[-1])


def _kind_of(type: Any) -> str | None:
    found = FUTURE.search(without_generics(symbols.name_of(type)))
    return found and found[1]


def polled_by(address: int) -> tuple[Signature, str] | None:
    """Its function, and `fn`, `block` or `closure`, if the code there polls a future of the compiler's."""
    parameters, result = symbols.signature(address) or ([], None)
    if not parameters or not symbols.name_of(parameters[0]).startswith("core::pin::Pin<"):
        return None
    signature = Signature(address, "", parameters, result)
    kind = re.search(r"\{async_|closure", engine.symbol_at(address) or "") and _kind_of(state_of(signature))
    return (signature, kind) if kind else None


@functools.lru_cache(maxsize=256)
def coroutine_in(function: Function) -> Coroutine | None:
    polled = polled_by(function.start)
    try:
        return polled and Coroutine(function, polled[0], polled[1] == "fn")
    except (StopIteration, IndexError):
        return None  # It is optimised, or for another processor.


@functools.lru_cache(maxsize=256)
def coroutine_made_by(function: Function) -> Function | None:
    signature = symbols.signature(function.start)
    if not signature or _kind_of(signature[1]) != "fn":
        return None
    # A plain function may return the future of another.
    own = without_generics(symbols.name_of(signature[1])).split("::")[-2]
    bodies = re.search(rf"::{own}\b(?!::\{{)", engine.symbol_at(function.start) or "") and bodies_of(signature[1])
    return flow.function_at(bodies[0].address) if bodies else None
