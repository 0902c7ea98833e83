"""How C and C++ differ from the inspector's defaults. What only some runs need is loaded when it is first used."""

from __future__ import annotations

from typing import Any

from . import rtti
from .failures import describe_failure
from .native import shapes
from .spelling import shorten

__all__ = ["READS_CODE", "describe_trap", "evaluate", "shape_of", "shape_of_elements", "shorten"]

READS_CODE = True
MESSAGE_LIMIT = 1000


def shape_of(value: Any) -> Any:
    from . import displays

    return displays.shape_of(value)


def shape_of_elements(value: Any) -> Any:
    from . import displays

    return displays.shape_of_elements(value)


def evaluate(text: str, frame: Any, timeout: int | None) -> Any:
    from . import evaluation

    return evaluation.evaluate(text, frame, timeout)


def describe_trap(function: str, frame: Any) -> dict[str, Any] | None:
    if not function.startswith("__cxa_"):
        return describe_failure(function, frame)
    first = frame.argument(0)
    thrown = rtti.describe(first, frame.argument(1)) if function == "__cxa_throw" else rtti.of_header(first)
    if not thrown.message:
        return {"name": thrown.name}
    return {"name": thrown.name, "message": shapes.Text(thrown.message).read(MESSAGE_LIMIT).decode(errors="replace")}
