"""A breakpoint's condition, hit count and log message, applied inside the engine."""

from __future__ import annotations

from typing import Any

from . import expressions, variables, wire

PASS, STOP, ASK_HOST = "pass", "stop", "ask the host"
LOGGED_LENGTH = 1024
ENDLESS = 1 << 62

_by_key: dict[str, Rule] = {}


class Rule:
    def __init__(self, given: dict[str, Any]) -> None:
        self.key: str = given["key"]
        self.condition: str | None = given.get("condition")
        self._given = given
        self.passes = self.hits = self._reported = 0
        # How many passes in a row have been as a patch could decide them.
        self.plain_passes = 0
        # The threads whose last pass was a hit.
        self.hitting: set[int] = set()
        # The thread, stack pointer and address of each pass that a patch had judged when a stop sent it back.
        self.judged: set[tuple[int, int, int]] = set()

    def apply(self, frame: Any) -> str:
        """It makes no calls. Whatever fails is left to the host, which has the words for it."""
        try:
            holds = not self.condition or expressions.is_true(expressions.evaluate(self.condition, frame, None))
        except Exception:
            self.plain_passes = 0
            return ASK_HOST
        is_picked = holds and self.unpicked_hits() == 0
        logged = self._given.get("logged")
        if is_picked and logged is not None:
            try:
                values = [variables.preview_of(each, frame, LOGGED_LENGTH) for each in logged]
            except Exception:
                return ASK_HOST
            wire.emit("logged", hits=[[self.key, *values]])
        self.passes += 1
        self.hits += holds
        (self.hitting.add if holds else self.hitting.discard)(frame.thread)
        self.plain_passes = 0 if is_picked else self.plain_passes + 1
        return STOP if is_picked and logged is None else PASS

    def unpicked_hits(self) -> int:
        """How many hits will go by before the hit condition picks one."""
        test, done = self._given.get("hitCondition"), self._given["earlierHits"] + self.hits
        if not test:
            return 0
        operator, count = test["operator"], test["count"]
        if operator == "%":
            return (-done - 1) % count
        first = count + 1 if operator == ">" else count if operator in ("==", ">=") else 1
        last = count - 1 if operator == "<" else count if operator in ("==", "<=") else ENDLESS
        return ENDLESS if done >= last else min(max(first - done - 1, 0), ENDLESS)

    def take_tally(self) -> dict[str, Any] | None:
        is_new, self._reported = self.passes > self._reported, self.passes
        return {"key": self.key, "passes": self.passes, "hits": self.hits} if is_new else None


def rule_for(given: dict[str, Any] | None) -> Rule | None:
    return _by_key.setdefault(given["key"], Rule(given)) if given else None


def report() -> None:
    tallies = [tally for tally in map(Rule.take_tally, _by_key.values()) if tally]
    if tallies:
        wire.emit("tally", tallies=tallies)
