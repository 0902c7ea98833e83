"""LLDB's breakpoints and watchpoints."""

import re

import lldb

from . import dialect, engine
from .frame import place_in
from .settings import settings

# What means the same to LLDB's own evaluator as to ours.
PLAIN_CONDITION = re.compile(r"[\w\s<>=!&|+\-*/%()]+")

# Ours, by key, and whether they are out of the program's code.
_all = {}
_are_lifted = False


class Point:
    def __init__(self, raw):
        self.raw, self.key = raw, raw.GetID()
        self._disabled = set()
        _all[self.key] = raw

    def exists(self):
        return self.raw.IsValid()

    def places(self):
        return [place for _, place in self.enabled_locations()]

    def enabled_locations(self):
        return [(engine.address_in_use(each.GetAddress()), _place(each)) for each in self.raw if each.GetID() not in self._disabled]

    def disable(self, addresses):
        self._disable(each for each in self.raw if engine.address_in_use(each.GetAddress()) in addresses)

    def keep_only(self, is_wanted):
        self._disable(each for each in self.raw if not is_wanted(_place(each)[0]))

    def _disable(self, locations):
        for location in locations:
            location.SetEnabled(False)
            self._disabled.add(location.GetID())

    def filter_by(self, condition, _may_hold):
        is_plain = condition and PLAIN_CONDITION.fullmatch(condition) and not dialect.FOLLOWS_POINTERS
        self.raw.SetCondition(condition if is_plain else "")

    def delete(self):
        del _all[self.key]
        engine.target().BreakpointDelete(self.key)


class Watch:
    def __init__(self, raw):
        self.raw, self.key = raw, ("watch", raw.GetID())

    def delete(self):
        engine.target().DeleteWatchpoint(self.raw.GetID())


def at_line(path, line):
    return Point(engine.target().BreakpointCreateByLocation(path, line))


def at_function(name, is_users=False):
    return Point(engine.target().BreakpointCreateByName(name))


def at_address(address):
    return Point(engine.target().BreakpointCreateByAddress(address))


def lift_all():
    """While an attached program is stopped. It would run into one at once if LLDB were killed."""
    global _are_lifted
    _are_lifted = settings["isAttached"]
    for raw in _all.values() if _are_lifted else ():
        raw.SetEnabled(False)


def ask_to_patch(_point, _rule, _frame):
    return False


def is_patched():
    return False


def insert_all(_is_continuing=False):
    global _are_lifted
    for raw in _all.values() if _are_lifted else ():
        raw.SetEnabled(True)
    _are_lifted = False


def search_functions(name, is_wanted):
    """LLDB's own search misses a generic function of Rust's, and one of C++ that returns a std::string."""
    if not re.fullmatch(r"[\w:]+", name):
        return []
    point = Point(engine.target().BreakpointCreateByRegex(r"(^|::)%s(<.*>$|::h[0-9a-f]{16}$|\[abi:[a-z0-9]+\]\()" % name))
    point.keep_only(is_wanted)
    if point.places():
        return [point]
    point.delete()
    return []


def watch(address, size, access):
    error = lldb.SBError()
    raw = engine.target().WatchAddress(address, size, access != "write", access != "read", error)
    if error.Fail():
        raise ValueError("the processor has no debug register left for it")
    return Watch(raw)


def _place(location):
    return place_in(location.GetAddress().GetLineEntry())
