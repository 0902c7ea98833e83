"""What a test framework or a sanitizer is reporting, read on entry to its function."""

from __future__ import annotations

import itertools
import re
from typing import Any

# The module is installed in the inspector's package, beside these.
from . import engine  # pyright: ignore[reportMissingImports]
from .settings import is_users  # pyright: ignore[reportMissingImports]
from .shapes import Text, word  # pyright: ignore[reportMissingImports]

MESSAGE_LIMIT = 1000
MOST_FRAMES = 64
# Of GoogleTest's TestPartResult: the kinds that are failures, and where its summary lies with libstdc++.
FAILURES = (1, 2)
SUMMARY, SUMMARY_LENGTH = 48, 56


def describe_failure(function: str, frame: Any) -> dict[str, Any] | None:
    stack = itertools.islice(engine.frames(frame.thread), MOST_FRAMES)
    if "ReportTestPartResult" in function:
        return _test_result(frame.argument(1))
    if function == "__sanitizer_report_error_summary":
        summary = re.match(r"(?:SUMMARY: )?(\w+): (.*)", _text(Text(frame.argument(0))))
        return {"name": summary[1], "message": summary[2]} if summary else None
    if function == "__ubsan_on_report":
        checks = (re.search(r"__ubsan_handle_(\w+?)(?:_v1)?(?:_abort)?\b", each.name()) for each in stack)
        kind = next((each[1].replace("_", " ") for each in checks if each), "undefined behaviour")
        return {"name": "UndefinedBehaviorSanitizer", "message": kind}
    if function == "UnityTestResultsFailBegin" and any(is_users(each.place()[0]) for each in stack):
        return {"name": "Assertion failed", "message": "Unity prints the values when the program continues"}
    return None


def _test_result(result: int) -> dict[str, Any] | None:
    if int.from_bytes(engine.read(result, 4), "little") not in FAILURES:
        return None
    try:
        message = _text(Text(word(result + SUMMARY), word(result + SUMMARY_LENGTH)))
    except Exception:
        message = "GoogleTest prints the values when the program continues"
    return {"name": "Assertion failed", "message": message}


def _text(text: Any) -> str:
    return text.read(MESSAGE_LIMIT).decode(errors="replace").strip()
