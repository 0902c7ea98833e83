"""Sends what logpoints and traces see, and the tallies of rules."""

from __future__ import annotations

import itertools
from json import encoder
from typing import TYPE_CHECKING, Any

from . import engine
from .headroom import own

if TYPE_CHECKING:
    from .journal import Journal
    from .outlet import Outlet
    from .rules import Rule

TICK_SECONDS = 0.05
TICKS_PER_TALLY = 20
# So many items of each tick go out at once. A flood goes in batches, and waits in the journal.
PROMPT = 50
BATCH = 500
EVENT = b'{"seq":0,"type":"event","event":"debugmcpReports","body":{"items":[%s]}}'
# `dumps` would make one for each item.
encode = vars(encoder)["c_make_encoder"](None, None, encoder.encode_basestring_ascii, None, ":", ",", 0, 0, 1)


class Reports:
    def __init__(self, outlet: Outlet, journal_path: str) -> None:
        self.outlet, self.journal_path = outlet, journal_path
        self.journal: Journal | None = None
        self.pid = engine.getpid()
        self.lock = engine.allocate_lock()
        self.numbers = itertools.count(1)
        self.queue: list[bytes] = []
        self.rules: dict[str, Rule] = {}
        self.told: dict[str, Any] = {}
        self.prompt = PROMPT
        self.is_ticking = self.is_over = False

    def add(self, kind: str, item: Any) -> None:
        """It is either sent or in the journal before the program goes on."""
        text = "".join(encode((next(self.numbers), kind, item), 0)).encode()
        self.queue.append(text)
        self.prompt -= 1
        journal = self.journal
        if self.prompt >= 0 or len(self.queue) >= BATCH or not (journal and journal.add(text)):
            self.send(with_tallies=False)
            if self.prompt < 0 and self.journal_path:
                path, self.journal_path = self.journal_path, ""
                from .journal import open_journal

                self.journal = open_journal(path)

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
            items = self.queue[:]
            del self.queue[: len(items)]
            if items:
                self.outlet.write(EVENT % b",".join(items))
            if self.journal:
                self.journal.rewind_unless(self.queue)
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
            if not self.is_over and (self.queue or ticks % TICKS_PER_TALLY == 0):
                self.send(with_tallies=ticks % TICKS_PER_TALLY == 0)

    def end(self) -> None:
        self.send()
        self.is_over = True
