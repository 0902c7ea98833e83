# pyright: reportMissingImports=false
"""What a variable's name means in a frame, where rustc's debug information spells it otherwise or leaves it out."""

from __future__ import annotations

import re
from typing import Any

from . import engine, frames, sources
from .rust_program import symbols, without_generics
from .rust_variables import as_kept

NESTED = re.compile(r"(?:::\{\{?(?:closure|async_\w+)(?:#\d+)?\}\}?)+$")
MOST_CALLERS = 64
MOST_LINES = 400


def variable(frame: Any, name: str) -> Any:
    value = frames.lookup(frame, name)
    return value and as_kept(frame, value)


def captured(frame: Any, names: list[str]) -> Any:
    """A closure that uses only `a.b` captures just that, and calls it `a__b`."""
    return variable(frame, "__".join(names))


def of_enclosing_function(frame: Any, name: str) -> Any:
    """One that a closure did not capture is still there, while its function waits for the closure."""
    own = _name_of(frame)
    if not NESTED.search(own):
        return None
    stack = engine.frames(frame.thread)
    callers = [each for _, each in zip(range(MOST_CALLERS), stack) if each.sp() > frame.sp()]
    outer = [each for each in callers if own.startswith(_name_of(each) + "::{")]
    if len({_name_of(each) for each in outer}) < len(outer):
        return None
    return next(filter(None, (variable(each, name) for each in outer)), None)


def static(names: tuple[str, ...], frame: Any) -> Any:
    wanted = "::" + "::".join(each for each in names[-2:] if each not in ("crate", "self", "super"))
    found = dict(symbols.statics(names[-1]))
    paths = [each for each in found if ("::" + each).endswith(wanted)] or list(found)
    near = [each for each in paths if _name_of(frame).lstrip("<").startswith(each.rpartition("::")[0] + "::")]
    if len(paths) > 1 and not near:
        raise LookupError(f"it may mean {' or '.join(sorted(paths)[:4])}")
    return found[max(near or paths, key=len)] if paths else None


def why_missing(frame: Any, name: str) -> LookupError:
    path, line = frame.place()
    parts = [each[0].replace("__", ".") for each in frame.locals() if each[0].startswith(name + "__")]
    if parts:
        return LookupError(f"this closure has captured only {', '.join(f'`{each}`' for each in parts)} of `{name}`")
    declaration = re.compile(
        rf"\blet\b[^=;]*\b{name}\b|[(,|]\s*(?:mut\s+|&)?{name}\s*[:,|)]|\bfor\b.*\b{name}\b.*\bin\b"
    )
    above = re.split(r"\bfn\s", sources.between(path, line - MOST_LINES, line - 1))[-1]
    if NESTED.search(_name_of(frame)) and declaration.search(above):
        return LookupError(f"`{name}` is out of scope here, or this closure or async block has not captured it")
    if re.search(
        rf"\b(?:let|for)\b[^=;]*\b{name}\b|\|[^|]*\b{name}\b[^|]*\||\b{name}\b.*=>", sources.between(path, line, line)
    ):
        return LookupError(f"`{name}` is declared on this line, and has no value yet")
    if re.search(rf"thread_local!\s*[({{][^}}]*\b{name}\b", "\n".join(sources.lines_of(path))):
        return LookupError(f"`{name}` is a `thread_local!`, which only the program's code can reach")
    return LookupError(f"no variable, constant or variant here is named `{name}`")


def _name_of(frame: Any) -> str:
    name = frames.name_of(frame)
    return name if name.startswith("<") else without_generics(name)
