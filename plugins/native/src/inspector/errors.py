"""An error that reaches the agent with its code and its advice."""

from __future__ import annotations


class DebugError(Exception):
    def __init__(self, code: str, cause: str, advice: str | None = None) -> None:
        super().__init__(cause)
        self.code, self.advice = code, advice
