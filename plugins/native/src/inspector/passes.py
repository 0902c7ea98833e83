"""
Where a line's breakpoint must stand for one pass of the line to be one hit. The engines put one in each scope that the
line touches, which is several for a macro, and none where a loop comes back to its head.
"""

from __future__ import annotations

from . import dialect, engine, flow
from .flow import Function, Place, reach


class Passes:
    def __init__(self, is_function: bool = False) -> None:
        self._is_function = is_function
        self.examined: set[int] = set()
        # The engine's locations that a pass reaches only after another one.
        self.redundant: set[int] = set()
        # Where a coroutine begins, and where a loop comes back to the line, each with the line's instructions
        # that run into it on the first pass.
        self.loop_heads: dict[int, set[int]] = {}
        # The thread, stack pointer and loop head of each first pass that has had its stop.
        self.counted: set[tuple[int, int, int]] = set()

    def examine(self, locations: list[tuple[int, Place]]) -> None:
        """Each inlined copy of a function has passes of its own."""
        copies: dict[tuple[Function, int | None, Place], list[int]] = {}
        for address, place in locations:
            function = flow.function_at(address)
            self.examined.add(address)
            if not function or address not in function.texts or dialect.is_optimized(function):
                continue
            if not self._moves_into_coroutine(function, address, place) and not self._is_function:
                copies.setdefault((function, engine.inlined_at(address), place), []).append(address)
        for (function, inlined, place), addresses in copies.items():
            path, first_line = function.place(function.start)
            # A line outside the function is in the body of a macro, which may be used twice.
            if inlined is not None or (path == place[0] and first_line <= place[1]):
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
        if not coroutine or not (made or self._is_function or place == function.place(function.start)):
            return False
        first = coroutine.entries[0]
        if coroutine.is_function or function.place(first) == place:
            self.loop_heads.setdefault(first, set())
        self.redundant.update({address} - {first})
        return True

    def _examine_copy(self, function: Function, inlined: int | None, place: Place, addresses: list[int]) -> None:
        coroutine = dialect.coroutine_in(function)
        start = coroutine.body if coroutine else function.start
        order = reach(function.successors, [start])
        # A coroutine that is resumed goes on with the same pass.
        kept = {
            address for address in addresses if address not in order and not (coroutine and order.keys() & addresses)
        }
        for address in sorted(order.keys() & addresses, key=order.__getitem__):
            if address in reach(function.successors, [start], kept):
                kept.add(address)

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
    is_apart = start != address and function.preceding.get(address) not in function.predecessors[address]
    return is_apart and function.place(end) != function.place(address)
