"""The value that a Rust function has returned. The debug information does not say which registers hold it."""

from __future__ import annotations

import re
from typing import Any, List, Tuple

# The module is installed in the inspector's package, beside these.
from . import engine, flow, sources, steps  # pyright: ignore[reportMissingImports]
from .rust_variables import coroutine_in  # pyright: ignore[reportMissingImports]

# The offset, size and register of each piece of a value.
Layout = List[Tuple[int, int, str]]

REGISTERS = {"whole": ("rax", "rdx"), "float": ("xmm0", "xmm1")}
LOAD = re.compile(r"v?(mov\w*)\s+[^,]*\(%r[sb]p\), ?%(\w+)\s*$")
WIDTHS = {"rax": 8, "eax": 4, "ax": 2, "movsd": 8, "movq": 8, "movss": 4, "movd": 4}


def returned_value(return_type: Any, frame: Any) -> Any:
    """An `async fn` returns what its last poll is ready with."""
    value, function = _in_registers(return_type, frame), flow.function_at(steps.origin())
    if value is None or value.kind != "struct" or not function or not coroutine_in(function):
        return value
    return value.variant().field("__0")


def _in_registers(return_type: Any, frame: Any) -> Any:
    scalars = sorted(return_type.scalars())
    path = engine.place_of(steps.origin())[0] or ""
    if not scalars or not return_type.is_compound or return_type.size > 16 or not path.endswith(".rs"):
        return engine.returned_value()
    function = flow.function_at(steps.origin())
    layout = function and _layout(scalars, return_type.size, function)
    if not layout:
        return None
    data = bytearray(return_type.size)
    try:
        for start, length, register in layout:
            data[start : start + length] = frame.register(register).to_bytes(8, "little")[:length]
        return return_type.holding(bytes(data))
    except Exception:
        return None  # The processor is no x86-64, or the run is a recording.


def _layout(scalars: list[tuple[int, int, str]], size: int, function: flow.Function) -> Layout | None:
    """Rust gives one or two numbers a register each. C's rules, and Rust's for anything else, pack a word in one."""
    loads = _last_loads(function)
    for mnemonic, register in loads:
        if WIDTHS.get(mnemonic if register == "xmm0" else register) == size:
            return [(0, size, "xmm0" if register == "xmm0" else "rax")]

    (start, length, _), kinds = scalars[0], {kind for _, _, kind in scalars}
    are_apart = len(scalars) == 1 or (len(scalars) == 2 and start + length <= scalars[1][0])
    if not are_apart or "array" in kinds:
        may_be_floats = size in (4, 8) and kinds != {"whole"}
        return [(0, size, "rax")] if size <= 8 and not may_be_floats else None
    if any(length > 8 for _, length, _ in scalars):
        return None
    free = {kind: iter(names) for kind, names in REGISTERS.items()}
    spread = [(start, length, next(free[kind])) for start, length, kind in scalars]
    if any(register == "rdx" for _, register in loads) and kinds != {"whole"}:
        return None
    share_a_word = len(scalars) == 2 and scalars[1][0] < 8
    return None if share_a_word and not _has_rust_abi(function) else spread


def _last_loads(function: flow.Function) -> list[tuple[str, str]]:
    """Unoptimised code puts a packed result together on the stack, and loads it just before it returns."""
    loads = []
    for address in map(function.preceding.get, function.exits):
        load = address and LOAD.match(function.texts[address])
        loads.extend([(load[1], load[2])] if load else [])
    return loads


def _has_rust_abi(function: flow.Function) -> bool:
    """By its declaration, which is a closure's or has `fn` without `extern`."""
    path, line = function.place(function.start)
    declaration = re.search(r"\bfn\s|\|", sources.between(path, line, line))
    before = declaration and sources.between(path, line - 1, line - 1) + declaration.string[: declaration.start()]
    return before is not None and not re.search(r"\bextern\b[^;{}]*$", before)
