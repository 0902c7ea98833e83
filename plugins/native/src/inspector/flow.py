"""A function's machine code as a graph. It answers what the debug information does not say."""

from __future__ import annotations

import functools
import re
from collections import deque
from typing import Any, Container, Iterable, Mapping, NamedTuple, Optional, Tuple

from . import engine

Place = Tuple[Optional[str], int]

MOST_BYTES = 100_000
# In the words of x86 and of ARM.
PREFIX = re.compile(r"^(?:(?:notrack|bnd|repz?|addr32)\s+)+")
RETURN = re.compile(r"ret\w*\b")
DEAD_END = re.compile(r"(?:ret\w*|ud2|hlt|brk|udf)\b")
JUMP = re.compile(r"(?:jmpq?|br?)\s")
BRANCH = re.compile(r"(?:j\w+|br?|b\.\w+|[ct]bn?z)\s")
CALL = re.compile(r"(?:callq?|blr?)\s")
DESTINATION = re.compile(r"(?<=\s)(0x[0-9a-f]+)(?:\s|$)")
TABLE_ENTRY = re.compile(r"(-?0x[0-9a-f]+)\(%rip\)")
NEVER_RETURNS = re.compile(
    r"\b(?:_?_?exit|_Exit|abort|(?:sig)?longjmp|_Unwind_Resume|__cxa_(?:re)?throw|__\w+_fail|std::terminate)\b"
    r"|__throw_|core(?:::|9)panicking|(?:unwrap|expect)_failed|(?:index|error)_fail|handle_alloc_error"
)
STACK_OPERAND = re.compile(r"(-?(?:0x[0-9a-f]+|\d+))?\(%(rsp|rbp)(,[^)]*)?\)(\s*(?:[#;].*)?$)?")
EPILOGUE = re.compile(r"popq?\s|leave|vzeroupper|(?:add|mov|lea)q?\s.*, ?%rsp")
CALLED_REGISTER = re.compile(r"callq?\s+\*%(\w+)")
# How many instructions may lie between the load of a call's target and the call.
LOAD_DISTANCE = 12
STORE = re.compile(r"v?mov|set|fstp?")

# The cached functions whose answers hold only while the same code is loaded.
CACHES: list[Any] = []


class StackAccess(NamedTuple):
    """An instruction that names a place in its frame. Only x86-64's are recognised."""

    address: int
    base: str
    offset: int
    is_indexed: bool
    is_store: bool


class Function:
    def __init__(self, start: int, code: Iterable[tuple[int, str]]) -> None:
        self.start = start
        self.texts = {address: PREFIX.sub("", text) for address, text in code}
        addresses = list(self.texts)
        self.following = dict(zip(addresses, addresses[1:]))
        self.preceding = dict(zip(addresses[1:], addresses))
        self.returns = [address for address, text in self.texts.items() if RETURN.match(text)]
        self._places: dict[int, Place] = {}

        self.successors = {address: self._successors_of(address) for address in addresses}
        # Only an exception or a switch's table leads to these.
        self.orphans = set(addresses).difference([start], *self.successors.values())
        self.predecessors: dict[int, list[int]] = {address: [] for address in addresses}
        for address, text in self.texts.items():
            if JUMP.match(text) and not DESTINATION.search(text):
                self.successors[address] = sorted(self.orphans)
            for successor in self.successors[address]:
                self.predecessors[successor].append(address)

    def place(self, address: int) -> Place:
        if address not in self._places:
            self._places[address] = engine.place_of(address)
        return self._places[address]

    @functools.cached_property
    def stack_accesses(self) -> list[StackAccess]:
        matches = ((address, text, STACK_OPERAND.search(text)) for address, text in self.texts.items())
        return [
            StackAccess(
                address, at[2], int(at[1] or "0", 0), bool(at[3]), at[4] is not None and bool(STORE.match(text))
            )
            for address, text, at in matches
            if at
        ]

    @functools.cached_property
    def lacks_frame_pointer(self) -> bool:
        """C compilers for x86-64 drop it only when they optimise."""
        texts = list(self.texts.values())
        is_x86 = any("%" in text for text in texts)
        return is_x86 and not any(re.match(r"movq?\s+%[re]sp, ?%[re]bp", text) for text in texts[:8])

    @functools.cached_property
    def exits(self) -> list[int]:
        """Where each way out begins, with the frame still whole."""
        found = []
        for address in self.returns:
            while address in self.preceding and EPILOGUE.match(self.texts[self.preceding[address]]):
                address = self.preceding[address]
            found.append(address)
        return found

    @functools.cached_property
    def calls(self) -> dict[int, int | None]:
        """The target of each call, if the code says it."""
        return {address: self._target_of(address) for address, text in self.texts.items() if CALL.match(text)}

    def is_direct(self, call: int) -> bool:
        return "*" not in self.texts[call].split()[1]

    def confine(self, jump: int, targets: list[int]) -> None:
        """Notes that a jump through a table leads to these, and that no other such jump does."""
        for address, text in self.texts.items():
            if JUMP.match(text) and not DESTINATION.search(text):
                self.successors[address] = targets if address == jump else sorted(self.orphans.difference(targets))
        for target in targets:
            self.predecessors[target] = [each for each in self.predecessors[target] if target in self.successors[each]]

    def _target_of(self, call: int) -> int | None:
        if self.is_direct(call):
            destination = DESTINATION.search(self.texts[call])
            return int(destination[1], 16) if destination else None
        load, register = call, CALLED_REGISTER.match(self.texts[call])
        for _ in range(LOAD_DISTANCE if register else 0):
            load = self.preceding.get(load, load)
            if register and re.search(rf", ?%{register[1]}\b", self.texts[load]):
                break
        entry = (load == call or self.texts[load].startswith("mov")) and TABLE_ENTRY.search(self.texts[load])
        if not entry or load not in self.following:
            return None
        return int.from_bytes(engine.read(self.following[load] + int(entry[1], 16), 8), "little")

    def _successors_of(self, address: int) -> list[int]:
        text = self.texts[address]
        destination = DESTINATION.search(text) if BRANCH.match(text) else None
        found = [int(destination[1], 16)] if destination else []
        ends = DEAD_END.match(text) or JUMP.match(text) or (CALL.match(text) and self._never_returns(address))
        if not ends and address in self.following:
            found.append(self.following[address])
        return [each for each in found if each in self.texts]

    def _never_returns(self, call: int) -> bool:
        """A call through the global offset table names nobody, and may load the entry one instruction earlier."""
        load = self.preceding.get(call, call) if "*%" in self.texts[call] else call
        entry = TABLE_ENTRY.search(self.texts[load])
        if not entry:
            return bool(NEVER_RETURNS.search(self.texts[call]))
        return load in self.following and bool(NEVER_RETURNS.search(_callee(self.following[load] + int(entry[1], 16))))


def function_at(address: int) -> Function | None:
    """Nothing, if its bounds are unknown, or if it is so long that reading it would hold up a stop."""
    bounds = engine.function_bounds(address)
    return _read(*bounds) if bounds and bounds[1] - bounds[0] <= MOST_BYTES else None


def forget() -> None:
    """Other code may lie at the same addresses."""
    for each in (_read, _callee, *CACHES):
        each.cache_clear()


def reach(edges: Mapping[int, list[int]], starts: Iterable[int], ends: Container[int] = ()) -> dict[int, int]:
    """The instructions that the edges lead to, numbered from the nearest. A path stops on one of `ends`."""
    found: dict[int, int] = {}
    waiting = deque(starts)
    while waiting:
        address = waiting.popleft()
        if address not in found:
            found[address] = len(found)
            waiting.extend(() if address in ends else edges.get(address, ()))
    return found


@functools.lru_cache(maxsize=256)
def _read(start: int, end: int) -> Function:
    return Function(start, engine.code_between(start, end))


@functools.lru_cache(maxsize=None)
def _callee(entry: int) -> str:
    try:
        return engine.symbol_at(int.from_bytes(engine.read(entry, 8), "little")) or ""
    except Exception:
        return ""
