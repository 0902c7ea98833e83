# pyright: reportMissingImports=false
"""A frame's name and variables, as the source has them."""

from __future__ import annotations

import functools
import re
from typing import Any

from . import dialect, engine, flow, sources
from .settings import is_users
from .shapes import Leaf, Made

NESTED = re.compile(r"closure|\{async_")
LOST = "<not kept across await>"
WHY_LOST = "it was not kept across an `.await`, since no later code uses it"


def locals_of(frame: Any) -> list[tuple[str, Any, int | None]]:
    """A closure calls the part `a.b` that it has captured `a__b`."""
    found = frame.locals()
    if not NESTED.search(frame.name()):
        return found
    return [(re.sub(r"(?<=[^\W_])__(?=\w)", ".", name), as_kept(frame, value), line) for name, value, line in found]


def as_kept(frame: Any, value: Any) -> Any:
    coroutine = NESTED.search(frame.name()) and _coroutine_at(frame.pc())
    if not coroutine or not coroutine.may_have_lost(frame, value):
        return value
    shape = Leaf(LOST)
    shape.reason = WHY_LOST
    return Made(value.type_name, shape)


def frame_name(frame: Any, name: str) -> str | None:
    if "{impl#" in name and is_users(frame.place()[0]):
        name = _with_type(frame, name)
    parent = re.fullmatch(r"(.*)::\{(\{closure\}|closure#0|async_fn#0)\}(<.*>)?", name)
    if not parent or parent[2] == "async_fn#0":
        return parent[1] if parent else name
    path, line = frame.place()
    # The test harness calls each test through a closure.
    if re.search(
        rf"^\s*(pub )?fn {re.escape(parent[1].rpartition('::')[2])}\(\)[^|]*$", sources.between(path, line, line)
    ):
        return None
    from .rust_coroutines import polled_by

    polled = parent[2] == "{closure}" and polled_by(frame.pc())
    return parent[1] if polled and polled[1] == "fn" else name


def _with_type(frame: Any, name: str) -> str:
    """gdb gives the number of an `impl` block, where the symbol has its type."""
    from .rust_program import symbols

    rest, bounds = name.partition("{impl#")[2].partition("}")[2], engine.function_bounds(frame.pc())
    method = re.match(r"::\w+\b", rest)
    symbol = (
        dialect.shorten(symbols.linkage_name(bounds[0])) if bounds and engine.inlined_at(frame.pc()) is None else ""
    )
    owner = method and re.match(rf"(.*){method[0]}(?:::\{{|::<|$)", symbol)
    return owner[1] + rest if owner else name


@functools.lru_cache(maxsize=256)
def _coroutine_at(pc: int) -> Any:
    function = flow.function_at(pc)
    return function and coroutine_in(function)


def coroutine_in(function: Any) -> Any:
    """The modules for it load with the first function that may be one."""
    if not NESTED.search(_symbol(function.start)):
        return None
    from . import rust_coroutines

    return rust_coroutines.coroutine_in(function)


def coroutine_made_by(function: Any) -> Any:
    path, line = function.place(function.start)
    if "async" not in (sources.between(path, line - 1, line) or "async"):
        return None
    from . import rust_coroutines

    return rust_coroutines.coroutine_made_by(function)


@functools.lru_cache(maxsize=256)
def _symbol(address: int) -> str:
    return engine.symbol_at(address) or ""


flow.CACHES.extend((_coroutine_at, _symbol))
