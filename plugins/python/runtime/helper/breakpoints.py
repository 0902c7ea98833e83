"""The breakpoints, and where they lie in each code object. pydevd knows of none, and is left with steps and halts."""

from __future__ import annotations

import os
import types
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional

from . import engine, hits, sources

if TYPE_CHECKING:
    from .calls import CallTrace
    from .reports import Reports
    from .rules import Rule


class Hit(NamedTuple):
    """A reason to stop."""

    reason: str
    # Another thread's stop may be shown first, and the breakpoint be removed meanwhile.
    is_current: Callable[[], bool] = lambda: True
    ruled: Optional[str] = None


Site = Callable[[types.FrameType], Optional[Hit]]


class Watch:
    """What there is to do in one code object."""

    def __init__(self, code: types.CodeType) -> None:
        # It is known by its id, which must not become another's.
        self.code = code
        # By the offset of a line's event, and of a jump that turns a loop within one line.
        self.lines: dict[int, Site] = {}
        self.turns: dict[int, Site] = {}
        # Its name fits. Only a frame tells whether its module and class do.
        self.is_named = False
        self.entry: tuple[Site | None, CallTrace | None] | None = None


class Breakpoints:
    def __init__(self, reports: Reports) -> None:
        self.reports = reports
        self.files: dict[str, dict[int, Rule | None]] = {}
        self.functions: dict[str, Rule | None] = {}
        self.trace: CallTrace | None = None
        self.names: set[str] = set()
        # By `co_filename`. None for code that is never traced.
        self.paths: dict[str, str | None] = {}
        self.watches: dict[int, Watch] = {}

    def set_lines(self, path: str, wanted: list[dict[str, Any]]) -> list[dict[str, Any]]:
        real = engine.pydevd_file_utils.get_abs_path_real_path_and_base_from_file(path)[1]
        self.files = {**self.files, real: self.rules_by("line", wanted)}
        self.files = {path: lines for path, lines in self.files.items() if lines}
        self.on_change()
        missing = {} if os.path.exists(path) else {"verified": False, "message": "The program has no such file."}
        return [{"verified": True, "line": each["line"], **missing} for each in wanted]

    def set_functions(self, wanted: list[dict[str, Any]]) -> None:
        self.functions = self.rules_by("name", wanted)
        self.on_change()

    def set_trace(self, trace: CallTrace | None) -> None:
        self.trace = trace
        self.on_change()

    def clear(self) -> None:
        self.files, self.functions = {}, {}
        self.set_trace(None)

    def rules_by(self, field: str, wanted: list[dict[str, Any]]) -> dict[Any, Rule | None]:
        """Two that have moved to one line are left to the host."""
        found: dict[Any, Rule | None] = {}
        for each in wanted:
            found[each[field]] = self.rule(each["rule"]) if each.get("rule") and each[field] not in found else None
        return found

    def rule(self, wanted: dict[str, Any]) -> Rule:
        from .rules import Rule

        self.reports.start()
        return self.reports.rules.setdefault(wanted["key"], Rule(wanted, self.reports))

    def full_names(self) -> list[str]:
        trace = self.trace
        return [*self.functions, *([trace.name] if trace else [])]

    def on_change(self) -> None:
        self.names = {name.rpartition(".")[2] for name in self.full_names()}
        # A new table, by which a thread can tell that what it has looked up is stale.
        self.watches = {}

    def are_any(self) -> bool:
        return bool(self.files or self.names)

    def is_at(self, frame: types.FrameType) -> bool:
        return frame.f_lineno in self.files.get(self.path_of(frame.f_code.co_filename) or "", ())

    def path_of(self, name: str) -> str | None:
        if name not in self.paths:
            self.paths[name] = engine.traced_path(name)
        return self.paths[name]

    def watch(self, code: types.CodeType) -> Watch | None:
        """None if it has nothing."""
        watches = self.watches
        watch = watches.get(id(code))
        if watch is None:
            path = self.path_of(code.co_filename) if self.files or code.co_name in self.names else None
            if path is None or (path not in self.files and code.co_name not in self.names):
                return None
            watch = watches[id(code)] = self.make_watch(code, path)
        return watch if watch.lines or watch.is_named else None

    def make_watch(self, code: types.CodeType, path: str) -> Watch:
        watch, rules = Watch(code), self.files.get(path, {})
        watch.is_named = code.co_name in self.names and any(may_be_named(code, name) for name in self.full_names())
        for line in rules.keys() & hits.lines_of(code):
            site = site_of("breakpoint", lambda line=line: line in self.files.get(path, ()), rules[line])
            offsets = hits.new_passes(code, line)
            watch.lines.update(dict.fromkeys(offsets, site))
            watch.turns.update((jump, site) for jump, target in hits.turns(code).items() if target in offsets)
        return watch

    def enter(self, watch: Watch, frame: types.FrameType) -> Hit | None:
        """At the start of a call."""
        if watch.entry is None:
            qualified, trace = "." + sources.qualified_name(frame), self.trace
            fitting = {name: rule for name, rule in self.functions.items() if qualified.endswith("." + name)}
            rule = next(iter(fitting.values())) if len(fitting) == 1 else None
            site = site_of("function breakpoint", lambda: not fitting.keys().isdisjoint(self.functions), rule)
            watch.entry = site if fitting else None, trace if trace and qualified.endswith("." + trace.name) else None
            watch.is_named = any(watch.entry)
        site, trace = watch.entry
        failed = trace.enter(frame) if trace else None
        hit = site(frame) if site else None
        return failed or hit


def site_of(reason: str, is_current: Callable[[], bool], rule: Rule | None) -> Site:
    hit = Hit(reason, is_current)
    return rule.site(Hit(reason, is_current, rule.key), hit) if rule else lambda _: hit


def may_be_named(code: types.CodeType, name: str) -> bool:
    own = getattr(code, "co_qualname", code.co_name).replace(".<locals>", "").split(".")
    return all(part == given for part, given in zip(reversed(own), reversed(name.split("."))))
