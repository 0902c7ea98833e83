"""Failures that reach the agent with a code and a next step."""

from __future__ import annotations


class RefusalError(Exception):
    def __init__(self, code: str, cause: str, advice: str) -> None:
        super().__init__(cause)
        self.code, self.cause, self.advice = code, cause, advice
