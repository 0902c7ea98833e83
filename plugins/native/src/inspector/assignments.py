"""Refuses to set a variable where the running program would not see the new value."""

from __future__ import annotations

import re
from typing import Any

from . import dialect, flow, frames
from .errors import DebugError
from .slots import Slots

REBUILD = "Rebuild without optimisation. An assignment in evaluate_expression writes it regardless."


def require_effect(target: str, value: Any, frame: Any) -> str | None:
    """Returns a warning, if the effect cannot be checked."""
    if not dialect.READS_CODE or value.type_name.startswith("volatile "):
        return None
    function = flow.function_at(frame.pc())
    if function and dialect.is_optimized(function):
        cause = "%s is optimised, so its code may go on with a copy of %s" % (frames.name_of(frame), target)
        raise DebugError("unsupported", cause, REBUILD)

    name = re.match(r"[\s(*]*(\w*)", target)
    variable = frames.lookup(frame, name[1]) if name and name[1] else None
    is_whole = variable is not None and target.strip() == (name and name[1])
    if variable is None or not (dialect.KEEPS_COPIES or (is_whole and variable.type_name.startswith("const "))):
        return None
    if variable.address is None and value.address is None:
        raise DebugError("unsupported", "%s is not in memory, so the program would not see it change" % target, REBUILD)
    if variable.address is None or not 0 <= (value.address or 0) - variable.address < variable.size:
        return None
    is_local = name and any(name[1] == local[0] for local in frame.locals())
    if Slots(frame).is_never_read(variable) or not (is_local or dialect.KEEPS_COPIES):
        cause = "The program's code never reads %s from memory, so it would not see it change" % target
        raise DebugError("unsupported", cause, dialect.KEEP_IN_MEMORY % (name and name[1]))
    if is_local and not (function and function.stack_accesses):
        return "The program may not see the change to %s: its code cannot be checked for a copy." % target
    return None
