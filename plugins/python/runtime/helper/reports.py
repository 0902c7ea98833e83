"""Sends what logpoints and traces see, and the tallies of rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import engine
from .headroom import own

if TYPE_CHECKING:
    from .outlet import Outlet
    from .rules import Rule

TICK_SECONDS = 0.05
TICKS_PER_TALLY = 20
# So many items of each tick go out at once, and outlive a crash. A flood goes in batches.
PROMPT = 50
BATCH = 500


class Reports:
    def __init__(self, outlet: Outlet) -> None:
        self.outlet = outlet
        self.pid = engine.getpid()
        self.lock = engine.allocate_lock()
        self.logged: list[Any] = []
        self.traced: list[Any] = []
        self.rules: dict[str, Rule] = {}
        self.told: dict[str, Any] = {}
        self.prompt = PROMPT
        self.is_ticking = self.is_over = False

    def add(self, queue: list[Any], item: Any) -> None:
        queue.append(item)
        self.prompt -= 1
        if self.prompt >= 0 or len(queue) >= BATCH:
            self.send(with_tallies=False)

    def send(self, *, with_tallies: bool = True) -> None:
        if not self.is_ticking or engine.getpid() != self.pid:
            return
        own.is_sending = True
        try:
            self.flush(with_tallies=with_tallies)
        finally:
            own.is_sending = False

    def flush(self, *, with_tallies: bool) -> None:
        with self.lock:
            for name, field, queue in (("logged", "hits", self.logged), ("traced", "events", self.traced)):
                items = queue[:]
                del queue[: len(items)]
                if items:
                    self.outlet.event(name, {field: items})
            tallies = [rule.tally() for rule in list(self.rules.values())] if with_tallies else []
            changed = [each for each in tallies if each["passes"] and each != self.told.get(each["key"])]
            if changed:
                self.told.update((each["key"], each) for each in changed)
                self.outlet.event("tally", {"tallies": changed})

    def start(self) -> None:
        if not self.is_ticking:
            self.is_ticking = True
            engine.run_aside(self.tick)

    def tick(self) -> None:
        ticks = 0
        while not self.is_over:
            engine.sleep(TICK_SECONDS)
            ticks, self.prompt = ticks + 1, PROMPT
            if not self.is_over and (self.logged or self.traced or ticks % TICKS_PER_TALLY == 0):
                self.send(with_tallies=ticks % TICKS_PER_TALLY == 0)

    def end(self) -> None:
        self.send()
        self.is_over = True
