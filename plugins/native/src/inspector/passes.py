"""
Where a line's breakpoint must stand for one pass of the line to be one hit. The engines put one in each scope that the
line touches, which is several for a macro, and none where a loop comes back to its head.
"""

from __future__ import annotations

import re
from typing import Iterable

from . import dialect, engine, flow
from .flow import Function, Place, reach

RELOAD = re.compile(r"v?mov\w*\s+\w*\(%rsp\), ?%")


class Passes:
    def __init__(self, line: int | None) -> None:
        """With no line, the breakpoint is on a function."""
        self._line, self._is_function = line, line is None
        self.examined: set[int] = set()
        # The engine's locations that a pass reaches only after another one.
        self.redundant: set[int] = set()
        # Where a coroutine or a line of one begins, and where a loop comes back to the line, each with the line's
        # instructions that run into it on the first pass.
        self.loop_heads: dict[int, set[int]] = {}
        # The thread, stack pointer and loop head of each first pass that has had its stop.
        self.counted: set[tuple[int, int, int]] = set()

    def examine(self, locations: list[tuple[int, Place]]) -> None:
        """Each inlined copy of a function has passes of its own."""
        copies: dict[tuple[Function, int | None, Place], list[int]] = {}
        for address, place in locations:
            function = flow.function_at(address)
            self.examined.add(address)
            coroutine = function and dialect.coroutine_in(function)
            if coroutine and not coroutine.entries:
                self.redundant.add(address)
                continue
            if not function or address not in function.texts or dialect.is_optimized(function):
                continue
            if dialect.is_cleanup(engine.symbol_at(address) or "") and not self._is_function:
                self.redundant.add(address)
                continue
            if self._moves_into_coroutine(function, address, place) or self._moves_past_prologue(function, address):
                continue
            if not self._is_function:
                copies.setdefault((function, engine.inlined_at(address), place), []).append(address)
        for (function, inlined, place), addresses in copies.items():
            path, first_line = function.place(function.start)
            # A line outside the function is in the body of a macro, which may be used twice.
            if inlined is not None or (path == place[0] and (first_line <= place[1] or dialect.coroutine_in(function))):
                self._examine_copy(function, inlined, place, addresses)

    def note_stop(self, thread: int, pc: int, sp: int) -> bool:
        """Returns whether a hit here would repeat one of the same pass."""
        self.counted.update((thread, sp, head) for head, lead_in in self.loop_heads.items() if pc in lead_in)
        is_counted = (thread, sp, pc) in self.counted
        self.counted.discard((thread, sp, pc))
        return is_counted or pc in self.redundant

    def _moves_into_coroutine(self, function: Function, address: int, place: Place) -> bool:
        """A call only sets one up, and its first line is passed each time that it is resumed."""
        made = dialect.coroutine_made_by(function)
        coroutine = dialect.coroutine_in(made or function)
        is_header = self._is_function or place == function.place(function.start)
        if not coroutine or not coroutine.is_function or not (made or is_header):
            return False
        first = coroutine.entries[0]
        if is_header or place not in coroutine.hidden_lines:
            self.loop_heads.setdefault(first, set())
        self.redundant.update({address} - {first})
        return True

    def _moves_past_prologue(self, function: Function, address: int) -> bool:
        """In a function that GCC has on one line, LLDB stops before the arguments are in their places."""
        start, end = engine.row_at(address)
        is_early = engine.NAME == "lldb" and start == function.start and end in function.texts
        if is_early:
            self.loop_heads.setdefault(end, set())
            self.redundant.add(address)
        return is_early

    def _examine_copy(self, function: Function, inlined: int | None, place: Place, addresses: list[int]) -> None:
        coroutine = dialect.coroutine_in(function)
        start = coroutine.body if coroutine else function.start
        order = reach(function.successors, [start])
        given, kept = set(addresses), {address for address in addresses if address not in order}
        if coroutine and inlined is None:
            # The engine may have chosen only where the line is resumed, which goes on with the same pass.
            # One that it has moved past the prologue may have another line.
            given, kept = _rows_of(function, order, (place[0], self._line or place[1])), set()
        for address in sorted(order.keys() & given, key=order.__getitem__):
            if address in reach(function.successors, [start], kept):
                kept.add(address)
        self.loop_heads.update((address, set()) for address in kept.difference(addresses))

        # Code of no line, or of another file, is part of whichever line it interrupts.
        others = {each for each in order if function.place(each)[0] == place[0] and function.place(each) != place}
        own = {each for each in order if function.place(each) == place}
        entered = own.intersection(reach(function.successors, others, own))
        for address in sorted(entered - kept, key=order.__getitem__):
            is_loop = address in reach(function.successors, function.successors[address], kept)
            if is_loop and engine.inlined_at(address) == inlined and not _only_inherits_line(function, address):
                kept.add(address)
                before = reach(function.predecessors, function.predecessors[address], others | kept)
                self.loop_heads[address] = own.intersection(before) - {address}
        self.redundant.update(set(addresses) - kept)


def _only_inherits_line(function: Function, address: int) -> bool:
    """A block's first reloads have no row of their own, so they seem to be of whichever line lies before them."""
    start, end = engine.row_at(address)
    rest = [text for each, text in function.texts.items() if address <= each < end]
    is_apart = function.preceding.get(address) not in function.predecessors[address]
    if start == address or not (is_apart or all(map(RELOAD.match, rest))):
        return False
    return any(map(flow.JUMP.match, rest)) or function.place(end) != function.place(address)


def _rows_of(function: Function, addresses: Iterable[int], place: Place) -> set[int]:
    """Where the line's code starts among these. If it has none there, that of the next line stands for it."""
    path, line = place
    rows = {each: function.place(each)[1] for each in addresses if function.place(each)[0] == path}
    rows = {each: row for each, row in rows.items() if row >= line and engine.row_at(each)[0] == each}
    nearest = line if place == function.place(function.start) else min(rows.values(), default=line)
    return {each for each, row in rows.items() if row == nearest}
