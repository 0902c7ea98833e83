"""gdb's breakpoints and watchpoints."""

import re

import gdb

from . import calls, patches
from .frame import Frame

WATCH_CLASSES = {"write": gdb.WP_WRITE, "read": gdb.WP_READ, "readWrite": gdb.WP_ACCESS}


class Point(gdb.Breakpoint):
    may_hold = rule = None
    # A stop names every point at its address, also one that has let the pass go by.
    is_due = True

    def __init__(self, *arguments, **named):
        super().__init__(*arguments, **named)
        self.key = self.number
        # Nobody reads what gdb prints at a hit.
        self.silent = True

    def stop(self):
        if calls.is_calling:
            return False
        self.is_due = self.may_hold is None or self.may_hold(Frame(gdb.selected_thread().global_num, gdb.newest_frame()))
        return self.is_due

    def exists(self):
        return self.is_valid()

    def delete(self):
        if self.is_valid():
            super().delete()

    def places(self):
        return [place for _, place in self.enabled_locations()]

    def enabled_locations(self):
        return [(each.address, _place(each)) for each in self.locations if each.enabled] if self.is_valid() else []

    def disable(self, addresses):
        for location in self.locations:
            if location.address in addresses:
                location.enabled = False

    def keep_only(self, is_wanted):
        for location in self.locations:
            location.enabled = is_wanted(_place(location)[0])

    def filter_by(self, _condition, may_hold):
        self.may_hold = may_hold


def at_line(path, line):
    """At an internal breakpoint, gdb would hide the frame of an inlined function."""
    return Point(source=path, line=line)


def at_function(name, is_users=False):
    return Point(function=name, internal=not is_users)


def at_address(address):
    return Point("*%#x" % address, internal=True)


def lift_all():
    """gdb does so itself, with `always-inserted` off."""


def insert_all(is_continuing=False):
    patches.before_move(is_continuing)


ask_to_patch, is_patched = patches.ask_for_stop, patches.is_patched


def search_functions(name, is_wanted):
    """Outside C++, gdb finds a function only by its whole path."""
    if not re.fullmatch(r"[\w:]+", name):
        return []
    listing = gdb.execute_mi("-symbol-info-functions", "--name", "::%s\\(<.*>\\)\\?$" % name)
    files = (each for each in listing["symbols"].get("debug", ()) if is_wanted(each["fullname"]))
    places = ((file["fullname"], int(each["line"])) for file in files for each in file["symbols"] if "line" in each)
    return [at_line(*place) for place in dict.fromkeys(places)]


def watch(address, size, access):
    # A watchpoint that the processor has no room for then fails here, not at the next move.
    with gdb.with_parameter("language", "c"), gdb.with_parameter("breakpoint always-inserted", True):
        before = set(gdb.breakpoints())
        try:
            point = Point("*(char(*)[%d])%#x" % (size, address), gdb.BP_WATCHPOINT, WATCH_CLASSES[access])
            # It would step the whole program, an instruction at a time.
            if point.type == gdb.BP_WATCHPOINT:
                raise gdb.error("a software watchpoint")
            return point
        except gdb.error as error:
            for stray in set(gdb.breakpoints()) - before:
                stray.delete()
            raise gdb.error("the processor has no debug register left for it") from error


def _place(location):
    return (location.fullname or location.source[0], location.source[1]) if location.source else (None, 0)
