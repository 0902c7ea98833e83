"""Numbers for things that last as long as one stop."""

import itertools

from .errors import DebugError

# For breakpoints and watchpoints, which outlast a stop.
ids = itertools.count(1)
_counter = itertools.count(1)
_tables = []


class Handles:
    def __init__(self):
        self._things = {}
        _tables.append(self._things)

    def add(self, thing):
        handle = next(_counter)
        self._things[handle] = thing
        return handle

    def get(self, handle):
        if handle not in self._things:
            raise DebugError("stale_reference", "The program has moved since that was read", "Ask again at this stop.")
        return self._things[handle]


def forget_all():
    for table in _tables:
        table.clear()
