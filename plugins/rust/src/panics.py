"""Predicts whether a panic is caught, from the stack on which it starts to unwind."""

from __future__ import annotations

import itertools
import re
from typing import Any

# The module is installed in the inspector's package, beside these.
from . import engine, sources  # pyright: ignore[reportMissingImports]
from .settings import is_users  # pyright: ignore[reportMissingImports]

MOST_FRAMES = 20_000
CATCH = re.compile(r"__rust_try|std::panicking::(?:catch_unwind|try)|std::panic::catch_unwind")
# These catch a panic only to report it: it has ended a thread, a task or a test.
REPORTS = re.compile(r"\b(?:std::(?:rt|thread|sys)|tokio::runtime|test)::")
TEST_RUNNER = re.compile(r"\btest::(?:run_test|types|__rust_begin)")
SHOULD_PANIC = re.compile(r'#\[[^\]"]*\bshould_panic\b(?:[^\]"]*"((?:[^"\\]|\\.)*)")?')
ATTRIBUTE_LINES = 12


def describe_trap(function: str, frame: Any) -> dict[str, Any] | None:
    """`expected` is what the message must hold for a `should_panic` test to pass."""
    if "cleanup" in function:
        return None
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
