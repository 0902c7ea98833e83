"""Follows work to where it runs: to a task, a thread, a pool's worker, or a tool's child process."""

from __future__ import annotations

import os

from .program import COROUTINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from .program import Watch
    from .recorder import Call, Recorder

MAX_WAITING = 50_000


class Scheduling:
    def __init__(self, recorder: Recorder, hook_folder: str) -> None:
        self.recorder = recorder
        self.hook_folder = hook_folder
        # The call and the statement that scheduled some work, by the id of its frame or of the object that holds it.
        self.schedulers: dict[int, tuple[Call, int]] = {}
        # The ids of the library's code that runs such an object, as its `self`.
        self.carriers: set[int] = set()
        recorder.scheduler_of = self.scheduler_of

    def watches(self) -> dict[tuple[str, str], Watch]:
        return {
            ("asyncio/base_events.py", "create_task"): self._on_task,
            ("asyncio/events.py", "__init__"): self._on_scheduled,
            ("asyncio/events.py", "_run"): self._on_carrier,
            ("threading.py", "start"): self._on_thread,
            ("futures/thread.py", "__init__"): self._on_scheduled,
            ("futures/thread.py", "run"): self._on_carrier,
            ("execute/request.py", "__init__"): self._on_tox_command,
        }

    def scheduler_of(self, frame: FrameType) -> tuple[Call, int] | None:
        code = frame.f_code
        if id(code) in self.carriers:
            found = self.schedulers.get(id(frame.f_locals.get("self")))
        else:
            found = self.schedulers.get(id(frame)) if code.co_flags & COROUTINE else None
        function = found and found[0].function
        # What was scheduled before a fork is in the parent's file.
        return found if function and self.recorder.program.known.get(id(function.code)) is function else None

    def _remember(self, key: int, frame: FrameType) -> None:
        if len(self.schedulers) > MAX_WAITING:
            self.schedulers.clear()
        call, statement = self.recorder.scheduling_call(frame)
        if call:
            self.schedulers[key] = (call, statement)
        else:
            self.schedulers.pop(key, None)

    def _on_task(self, frame: FrameType) -> None:
        coroutine = frame.f_locals.get("coro")
        if type(coroutine).__name__ == "coroutine":
            self._remember(id(coroutine.cr_frame), frame)  # pyright: ignore[reportOptionalMemberAccess]

    def _on_scheduled(self, frame: FrameType) -> None:
        self._remember(id(frame.f_locals.get("self")), frame)

    def _on_carrier(self, frame: FrameType) -> None:
        self.carriers.add(id(frame.f_code))

    def _on_thread(self, frame: FrameType) -> None:
        self.carriers.add(id(frame.f_globals["Thread"]._bootstrap_inner.__code__))
        self._on_scheduled(frame)

    def _on_tox_command(self, frame: FrameType) -> None:
        """tox gives its commands an environment of its own making."""
        env = frame.f_locals.get("env")
        if type(env) is dict and self.hook_folder not in env.get("PYTHONPATH", ""):
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [self.hook_folder, env.get("PYTHONPATH")]))
