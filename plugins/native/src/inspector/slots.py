"""What a function's code does with the stack slots of its variables."""

from __future__ import annotations

import functools
from typing import Any

from . import dialect, flow
from .flow import CALL, Function, StackAccess, reach


class Slots:
    """Of one frame. Where the code cannot be read, every answer is no."""

    def __init__(self, frame: Any) -> None:
        self._pc: int = frame.pc()
        self._function = flow.function_at(self._pc) if dialect.READS_CODE else None
        self._accesses: list[tuple[int, StackAccess]] = []
        if self._function and not dialect.is_optimized(self._function):
            accesses = self._function.stack_accesses
            bases = {"rsp": frame.sp()}
            if accesses and not self._function.lacks_frame_pointer:
                bases["rbp"] = frame.register("rbp")
            self._accesses = [(bases[each.base] + each.offset, each) for each in accesses if each.base in bases]

    def is_never_read(self, variable: Any) -> bool:
        """Whether the slot is only a copy, kept for debuggers."""
        accesses = self._accesses_to(variable)
        return bool(accesses) and all(each.is_store for each in accesses)

    def is_unset(self, variable: Any, is_being_declared: bool) -> bool:
        """Whether nothing can have written it yet. One that is being declared may hold a loop's last value."""
        function, touches = self._function, {each.address for each in self._accesses_to(variable)}
        if not function or not touches or self._pc not in function.texts:
            return False
        if is_being_declared and self._pc in reach(function.successors, [function.start], touches):
            return True
        history = _history(function, self._pc)
        return history is not None and history.isdisjoint(touches)

    def _accesses_to(self, variable: Any) -> list[StackAccess]:
        start = variable.address if self._accesses else None
        if start is None:
            return []
        end = start + variable.size
        own = [each for address, each in self._accesses if start <= address < end]
        # The constant of `a[i - 1]` is folded into the offset, which then lies outside the array.
        is_compound = variable.kind in ("struct", "array")
        return own + [each for _, each in self._accesses if each.is_indexed] if own and is_compound else own


@functools.lru_cache(maxsize=64)
def _history(function: Function, pc: int) -> frozenset[int] | None:
    """The instructions that may have run before this one. Nothing, if a path leads here that the code does not show."""
    call = function.preceding.get(pc, pc)
    starts = function.predecessors[pc] + ([call] if CALL.match(function.texts[call]) else [])
    history = frozenset(reach(function.predecessors, starts))
    if pc in function.orphans or not history.isdisjoint(function.orphans):
        return None
    texts = (function.texts[address] for address in history)
    return None if any("setjmp" in text or "begin_catch" in text for text in texts) else history
