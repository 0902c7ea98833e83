"""Predicts whether a panic is caught, from the stack on which it starts to unwind."""

from __future__ import annotations

import codecs
import contextlib
import itertools
import re
from typing import Any

# The module is installed in the inspector's package, beside these.
from . import engine, sources  # pyright: ignore[reportMissingImports]
from .settings import is_users  # pyright: ignore[reportMissingImports]
from .shapes import word  # pyright: ignore[reportMissingImports]

MESSAGE_LIMIT = 4000
# In words from the start of the exception. The header before the payload has had two sizes.
PAYLOAD_PLACES = (5, 9)
MOST_FRAMES = 20_000
CATCH = re.compile(r"__rust_try|std::panicking::(?:catch_unwind|try)|std::panic::catch_unwind")
# These catch a panic only to report it: it has ended a thread, a task or a test.
REPORTS = re.compile(r"\b(?:std::(?:rt|thread|sys)|tokio::runtime|test)::")
TEST_RUNNER = re.compile(r"\btest::(?:run_test|types|__rust_begin)")
SHOULD_PANIC = re.compile(r'#\[[^\]"]*\bshould_panic\b(?:[^\]"]*"((?:[^"\\]|\\.)*)")?')
ATTRIBUTE_LINES = 12


def describe_trap(function: str, frame: Any) -> dict[str, Any] | None:
    if "cleanup" in function:
        return None
    return {"message": _message(frame.argument(0)), **(_fate(frame) or {})}


def _message(exception: int) -> str:
    """The payload, if it is a `&str` or a `String`. A test harness keeps the printed message to itself."""
    size = engine.word_size()
    for place in PAYLOAD_PLACES:
        with contextlib.suppress(Exception):
            data, vtable = word(exception + place * size), word(exception + (place + 1) * size)
            if word(vtable + size) in (2 * size, 3 * size) and word(vtable + 2 * size) == size:
                # The fields come in any order. A length is at most a capacity, and both are below any address.
                length, *_, start = sorted(word(data + at) for at in range(0, word(vtable + size), size))
                return codecs.getincrementaldecoder("utf-8")().decode(engine.read(start, min(length, MESSAGE_LIMIT)))
    return ""


def _fate(frame: Any) -> dict[str, Any] | None:
    """`expected` is what the message must hold for a `should_panic` test to pass."""
    stack = itertools.islice(engine.frames(frame.thread), MOST_FRAMES)
    outermost = None
    for each in stack:
        if CATCH.search(each.name()):
            break
        outermost = each if is_users(each.place()[0]) else outermost
    catcher = next((each for each in stack if not CATCH.search(each.name())), None)
    if catcher is None:
        return None
    if is_users(catcher.place()[0]) or not REPORTS.search(catcher.name()):
        return {"isCaught": True}
    return _expectation(outermost) if outermost and TEST_RUNNER.search(catcher.name()) else None


def _expectation(test: Any) -> dict[str, Any] | None:
    """The harness calls a test through a closure, which has the line of the test's `fn`."""
    path, line = test.place()
    above = sources.between(path, line - ATTRIBUTE_LINES, line - 1)
    above = re.sub(r"(?m)^\s*//.*", "", above)
    attributes = re.split(r"(?m)[;{}]\s*(?://.*)?$", above)[-1] + sources.between(path, line, line).split("fn ")[0]
    found = SHOULD_PANIC.search(attributes)
    return {"isCaught": True, "expected": re.sub(r'\\(["\\])', r"\1", found[1] or "")} if found else None
