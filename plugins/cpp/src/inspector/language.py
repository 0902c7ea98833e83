"""How C and C++ differ from the inspector's defaults. What only some runs need is loaded when it is first used."""

from __future__ import annotations

import re
from typing import Any

from . import rtti
from .failures import describe_failure
from .native import shapes
from .spelling import BUILT_IN, shorten

__all__ = [
    "ENTERS_CALLBACKS",
    "READS_CODE",
    "coroutine_in",
    "coroutine_made_by",
    "describe_trap",
    "evaluate",
    "frame_name",
    "locals_of",
    "passes_over",
    "shape_of",
    "shape_of_elements",
    "shorten",
]

READS_CODE = True
ENTERS_CALLBACKS = True
# What the compiler calls for a coroutine, though the source does not say so.
PROTOCOL = re.compile(
    r"(^|::)(await_(ready|suspend|resume|transform)|(initial|final)_suspend|get_return_object|return_(void|value)"
    r"|yield_value|operator co_await)\b|__await_suspend_wrapper"
)
STANDARD = re.compile(r"\b(?:std|__gnu_cxx)(?:::~?\w+)+|(?<=>)(?:::~?\w+)+|\[abi:\w+\]|\b(?:_[_A-Z]|\d)\w*")
PLAIN_WORDS = {*BUILT_IN, "const", "true", "false", "decltype"}
CALLS_BACK = re.compile(r"\([*&]\)|\$_|unction|__func|coroutine_handle")
# The variables that GCC gives a coroutine, and those of the test frameworks' macros.
OF_COROUTINE = re.compile(r"frame_ptr|_Coro_\w+|[IF]s|(Aw|T|FE|RE)\d+|D\.\d+")
OF_MACRO = re.compile(r"gtest_\w+|gmock_\w+|DOCTEST_\w+|catchAssertionHandler|scopedMessage\d+")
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


def coroutine_in(function: Any) -> Any:
    from . import coroutines

    return coroutines.coroutine_in(function)


def coroutine_made_by(function: Any) -> Any:
    from . import coroutines

    return coroutines.coroutine_made_by(function)


def passes_over(name: str, _is_on_line: bool) -> bool:
    """The standard library can call the user's code only if it is given a type of theirs, or a function."""
    if PROTOCOL.search(name):
        return True
    is_standard = re.match(r"(\w+ )*(std|__gnu_cxx)::", name)
    return (
        bool(is_standard)
        and not CALLS_BACK.search(name)
        and PLAIN_WORDS >= set(re.findall(r"\w+", STANDARD.sub("", name)))
    )


def frame_name(_frame: Any, name: str) -> str:
    return re.sub(r"(\([^()]*\))?( const)? (\[clone \.resume\]|\(\.resume\))$", "", name)


def locals_of(frame: Any) -> list[tuple[str, Any, int | None]]:
    """A name that starts with two underscores is listed only on request."""
    found = frame.locals()
    is_coroutine = any(name == "_Coro_promise" for name, _, _ in found)
    shown = []
    for name, value, line in found:
        if (
            name == "this"
            and re.search(r"\{\.\.\.\}|\((unnamed|lambda)[^()]*\) \*", value.type_name)
            and "operator()" in frame.name()
        ):
            # Clang describes a lambda's captures only as the fields of its closure.
            shown.extend((*each, None) for each in value.target().fields())
            continue
        is_test = name == "this" and frame.name().partition("(")[0].endswith("_Test::TestBody")
        is_bare = is_test and all(each[0].startswith("gtest_") for each in value.target().fields())
        is_hidden = is_bare or OF_MACRO.fullmatch(name) or (is_coroutine and OF_COROUTINE.fullmatch(name))
        shown.append(("__" + name if is_hidden else name, value, line))
    return shown


def describe_trap(function: str, frame: Any) -> dict[str, Any] | None:
    if not function.startswith("__cxa_"):
        return describe_failure(function, frame)
    first = frame.argument(0)
    thrown = rtti.describe(first, frame.argument(1)) if function == "__cxa_throw" else rtti.of_header(first)
    if not thrown.message:
        return {"name": thrown.name}
    return {"name": thrown.name, "message": shapes.Text(thrown.message).read(MESSAGE_LIMIT).decode(errors="replace")}
