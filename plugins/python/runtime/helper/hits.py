"""Tells a new pass of a line from the rest of one.

Python reports a line again whenever it comes back to it: after the arguments of a call that spans lines, at the end
of a `with` block, and for each item of a comprehension.
"""

from __future__ import annotations

import ast
import dis
import functools
import inspect
import types

from . import sources

COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE", "JUMP_FORWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD")


def lines_of(code: types.CodeType) -> set[int]:
    return {line for _, line in dis.findlinestarts(code)}


def new_passes(code: types.CodeType, line: int) -> frozenset[int]:
    """The offsets at which an event of this line is a new pass."""
    on_line = frozenset(offset for offset, each in lines_by_offset(code).items() if each == line)
    return on_line - repeats(code, line, on_line)


def same_line_jumps(code: types.CodeType) -> dict[int, int]:
    """The targets of backward jumps within one line, by their offsets."""
    lines = lines_by_offset(code)
    jumps = (each for each in instructions_of(code) if each.opcode in JUMPS and each.argval <= each.offset)
    return {each.offset: each.argval for each in jumps if lines.get(each.offset) == lines.get(each.argval) is not None}


@functools.lru_cache(maxsize=256)
def turns(code: types.CodeType) -> dict[int, int]:
    """Those of them that begin a new pass."""
    lines, jumps = lines_by_offset(code), same_line_jumps(code)
    return {offset: target for offset, target in jumps.items() if target in new_passes(code, lines[target] or 0)}


def ahead_of(frame: types.FrameType) -> set[int]:
    """The offsets that it may yet come to."""
    edges = successors(frame.f_code)
    at = max((offset for offset in edges if offset <= frame.f_lasti), default=0)
    return reached(edges[at], frozenset(), edges)


@functools.lru_cache(maxsize=256)
def instructions_of(code: types.CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def repeats(code: types.CodeType, line: int, on_line: frozenset[int]) -> frozenset[int]:
    """The offsets on a line that are reached only through another on it."""
    lines = lines_by_offset(code)
    is_class_body = not code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "<module>"
    if line == code.co_firstlineno and (is_class_body or code.co_name in COMPREHENSIONS):
        return on_line
    loops = sources.loops_of(code.co_filename)
    if loops is None:
        return frozenset()
    # Each turn of a loop is a new pass of its header.
    bodies = [range(loop.body[0].lineno, (loop.end_lineno or 0) + 1) for loop in loops if is_in_header(line, loop)]
    if any(line in body for body in bodies):
        return frozenset()
    starts = [offset for offset, each in lines.items() if any(each in body for body in bodies)]
    return on_line - reached([0, *starts], on_line, successors(code))


def is_in_header(line: int, loop: ast.For | ast.AsyncFor | ast.While) -> bool:
    return loop.lineno <= line <= max(loop.lineno, loop.body[0].lineno - 1)


def lines_by_offset(code: types.CodeType) -> dict[int, int | None]:
    """Without what comes before a function's first statement, which has the line of its `def` and no event."""
    instructions = instructions_of(code)
    first = next((each.offset + 2 for each in instructions if each.opname == "RESUME"), 0)
    if hasattr(code, "co_lines"):
        spans = code.co_lines()  # pyright: ignore[reportAttributeAccessIssue]
        return {offset: line for start, end, line in spans for offset in range(max(start, first), end, 2)}
    starts, line, lines = dict(dis.findlinestarts(code)), None, {}
    for each in instructions:
        line = lines[each.offset] = starts.get(each.offset, line)
    return lines


@functools.lru_cache(maxsize=256)
def successors(code: types.CodeType) -> dict[int, list[int]]:
    instructions = instructions_of(code)
    handlers = getattr(dis.Bytecode(code), "exception_entries", ())
    following = [each.offset for each in instructions[1:]]
    found = {each.offset: [each.argval] if each.opcode in JUMPS else [] for each in instructions}
    for each, after in zip(instructions, following):
        if not each.opname.startswith(ENDS):
            found[each.offset].append(after)
    for handler in handlers:
        for offset in range(handler.start, handler.end, 2):
            found.get(offset, []).append(handler.target)
    return found


def reached(starts: list[int], stops: frozenset[int], edges: dict[int, list[int]]) -> set[int]:
    seen: set[int] = set()
    pending = list(starts)
    while pending:
        offset = pending.pop()
        if offset not in seen:
            seen.add(offset)
            pending += [] if offset in stops else edges.get(offset, [])
    return seen
