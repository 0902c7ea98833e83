"""Puts a gate before each line of Python 3.11 code, and one at its start.

A gate is a jump over a call of the probe. Setting the jump's length to 0 opens it, also for frames under way.
"""

from __future__ import annotations

import dis
import itertools
import types
from typing import Any, Iterator, NamedTuple

from .hits import ENDS

# The last instruction of a gate, and the one before, which calls the probe's `__pos__`.
CALL, DROP = "UNARY_POSITIVE", "POP_TOP"
NOWHERE = (None, None, None, None)
CACHES: list[int] = vars(dis).get("_inline_cache_entries", [])


class Op:
    def __init__(self, name: str, arg: int, position: Any, handler: Any, origin: int = -1) -> None:
        self.name, self.arg, self.position, self.handler = name, arg, position, handler
        self.opcode = dis.opmap[name]
        # Its offset in the original code, and in the new.
        self.origin, self.offset = origin, 0
        self.target: Op | None = None
        self.prefixes = 0

    @property
    def end(self) -> int:
        return self.offset + 2 * (self.prefixes + 1 + CACHES[self.opcode])


class Gate(NamedTuple):
    # The offset in the original code of the line's event, or -1 for the start.
    origin: int
    offset: int
    call: int
    length: int


def with_gates(code: types.CodeType, probe: object) -> tuple[types.CodeType, list[Gate]]:
    """Every gate is open. Before a probe in a function, `probe.thread.state.headroom` is set, lest its call overflow.

    A probe has no `__doc__`. A gate passes over anything that has one, such as what `marshal` makes of a probe.
    """
    ops = read(code)
    start = next(op for op in ops if op.name == "RESUME")
    constant, name, is_module = len(code.co_consts), len(code.co_names), code.co_name == "<module>"
    load = ("LOAD_CONST", constant + 2)
    # Any attribute of a thread-local object but `__dict__` takes a call to find.
    room = [("LOAD_CONST", constant), load, ("LOAD_ATTR", name + 1), ("LOAD_ATTR", name + 2)]
    room += [("LOAD_CONST", constant + 1), ("BINARY_SUBSCR", 0), ("STORE_ATTR", name + 3)]
    guard = [load, ("LOAD_ATTR", name), ("POP_JUMP_FORWARD_IF_NOT_NONE", 0)]
    body: list[tuple[str, int]] = [
        ("JUMP_FORWARD", 0),
        *guard,
        *([] if is_module else room),
        load,
        (CALL, 0),
        (DROP, 0),
    ]

    def has_event(source: Op, target: Op) -> bool:
        """When Python reports a line."""
        if target.position[0] is None or target.origin <= start.origin or target.name == "RESUME":
            return False
        if source is start or source.position[0] != target.position[0]:
            return True
        return target.origin <= source.origin and target.name != "SEND"

    falls = {after: op for op, after in zip(ops, ops[1:]) if not op.name.startswith(ENDS)}
    by_origin = {op.origin: op for op in ops}
    edges = [(op, after) for after, op in falls.items()]
    edges += [(op, op.target) for op in ops if op.target]
    edges += [(op, by_origin[op.handler.target]) for op in ops if op.handler]
    gated = {target for source, target in edges if has_event(source, target)}
    gates = {op: [Op(*each, op.position, op.handler) for each in body] for op in ops if op in gated}
    entry = [Op(*each, NOWHERE, None) for each in body]

    result: list[Op] = []
    for op in ops:
        if op in gates and op in falls and not has_event(falls[op], op):
            result.append(Op("JUMP_FORWARD", 0, op.position, op.handler))
            result[-1].target = op
        result += [*gates.get(op, ()), op, *(entry if op is start else ())]
        if op.target and has_event(op, op.target):
            op.target = gates[op.target][0]
    following = dict(zip(result, result[1:]))
    for gate in (entry, *gates.values()):
        gate[len(guard)].target = following[gate[-1]]
    lay_out(result)
    members: dict[str, Any] = {
        "co_code": b"".join(map(encode, result)),
        "co_consts": (*code.co_consts, 1, "state", probe),
        "co_names": (*code.co_names, "__doc__", "thread", "__dict__", "headroom"),
        "co_stacksize": code.co_stacksize + (1 if is_module else 3),
        "co_linetable": bytes(locations(result, code.co_firstlineno)),
        "co_exceptiontable": bytes(handlers(result, {op.origin: gates.get(op, [op])[0] for op in ops})),
    }
    found = [(-1, entry), *((op.origin, gate) for op, gate in gates.items())]
    places = [Gate(at, gate[0].offset, gate[-2].offset, (gate[-1].end - gate[0].end) // 2) for at, gate in found]
    return code.replace(**members), places


def read(code: types.CodeType) -> list[Op]:
    entries = getattr(dis.Bytecode(code), "exception_entries", ())
    handler_at = {offset: entry for entry in entries for offset in range(entry.start, entry.end, 2)}
    ops: dict[int, Op] = {}
    jumps: dict[Op, int] = {}
    origin = None
    instructions: Iterator[Any] = dis.get_instructions(code)
    for each in instructions:
        origin = each.offset if origin is None else origin
        if each.opname != "EXTENDED_ARG":
            ops[origin] = Op(each.opname, each.arg or 0, each.positions, handler_at.get(each.offset), origin)
            if each.opcode in dis.hasjrel:
                jumps[ops[origin]] = each.argval
            origin = None
    for op, target in jumps.items():
        op.target = ops[target]
    return list(ops.values())


def lay_out(ops: list[Op]) -> None:
    """A longer jump needs a prefix, which makes other jumps longer."""
    has_grown = True
    while has_grown:
        offset, has_grown = 0, False
        for op in ops:
            op.offset = offset
            offset = op.end
        for op in ops:
            if op.target:
                op.arg = abs(op.target.offset - op.end) // 2
        for op in ops:
            needed = (op.arg.bit_length() - 1) // 8
            if needed > op.prefixes:
                op.prefixes, has_grown = needed, True


def encode(op: Op) -> bytes:
    opcodes = [dis.EXTENDED_ARG] * op.prefixes + [op.opcode]
    units = zip(opcodes, op.arg.to_bytes(len(opcodes), "big"))
    return bytes(itertools.chain(*units)) + bytes(2 * CACHES[op.opcode])


def locations(ops: list[Op], line: int) -> Iterator[int]:
    """The format is in CPython's Objects/locations.md. Each entry is in its long form, and covers up to 8 units."""
    for position, group in itertools.groupby(ops, lambda op: op.position):
        first, last, column, end_column = position
        units = sum(op.end - op.offset for op in group) // 2
        for done in range(0, units, 8):
            yield 0x80 | (15 if first is None else 14) << 3 | min(units - done, 8) - 1
            if first is not None:
                move, line = first - line, first
                columns = [0 if each is None else each + 1 for each in (column, end_column)]
                for number in (abs(move) << 1 | (move < 0), max((last or first) - first, 0), *columns):
                    yield from continued(digits(number))


def handlers(ops: list[Op], moved: dict[int, Op]) -> Iterator[int]:
    """The format is in CPython's Objects/exception_handling_notes.txt."""
    for handler, group in itertools.groupby(ops, lambda op: op.handler):
        if handler:
            covered = list(group)
            start, size = covered[0].offset // 2, (covered[-1].end - covered[0].offset) // 2
            numbers = (start, size, moved[handler.target].offset // 2, handler.depth << 1 | handler.lasti)
            first, *rest = (byte for number in numbers for byte in continued(digits(number)[::-1]))
            yield from (first | 0x80, *rest)


def digits(number: int) -> list[int]:
    """Of six bits, the lowest first."""
    return [number >> shift & 63 for shift in range(0, number.bit_length() or 1, 6)]


def continued(parts: list[int]) -> list[int]:
    return [part | 64 for part in parts[:-1]] + parts[-1:]


def full_offsets(code: types.CodeType) -> set[int]:
    """Those at which the frame's stack has no slot to spare."""
    ops = read(code)
    following, by_origin = dict(zip(ops, ops[1:])), {op.origin: op for op in ops}
    depths: dict[Op, int] = {}
    pending = [(ops[0], 0)]
    while pending:
        op, depth = pending.pop()
        if op in depths:
            continue
        depths[op] = depth
        arg = op.arg if op.opcode >= dis.HAVE_ARGUMENT else None
        if op.target:
            pending.append((op.target, depth + dis.stack_effect(op.opcode, arg, jump=True)))
        if op.handler:
            pending.append((by_origin[op.handler.target], op.handler.depth + op.handler.lasti + 1))
        if op in following and not op.name.startswith(ENDS):
            pending.append((following[op], depth + dis.stack_effect(op.opcode, arg, jump=False)))
    return {op.origin for op, depth in depths.items() if depth >= code.co_stacksize}
