"""Events that pydevd misses under sys.monitoring: a frame left by an exception or a yield, and a loop within one line."""

import sys

from . import engine, headroom

# A slot that Python reserves for no tool.
SLOT = 4
NAME = "debugmcp"


class Monitor:
    def __init__(self):
        self.is_on = False
        self.watched = []

    def start(self, on_unwind, on_jump, on_yield):
        if not engine.USES_MONITORING or sys.monitoring.get_tool(SLOT) not in (None, NAME):
            return
        if not sys.monitoring.get_tool(SLOT):
            sys.monitoring.use_tool_id(SLOT, NAME)
        events = sys.monitoring.events
        sys.monitoring.register_callback(SLOT, events.PY_UNWIND, headroom.with_room(lambda _: lambda *_: on_unwind(sys._getframe(1))))
        sys.monitoring.register_callback(SLOT, events.JUMP, headroom.with_room(lambda _: lambda *_: on_jump(sys._getframe(1))))
        sys.monitoring.register_callback(SLOT, events.PY_YIELD, headroom.with_room(lambda _: lambda *args: on_yield(sys._getframe(1), args[2])))
        self.is_on = True

    def watch_unwinding(self, step):
        if self.is_on:
            events = sys.monitoring.events
            yields = events.PY_YIELD if step and step.can_yield() else 0
            sys.monitoring.set_events(SLOT, events.PY_UNWIND | yields if step else 0)

    def watch_jumps(self, frames):
        """In these frames' code, and no longer in any other."""
        if not self.is_on:
            return
        for code in self.watched:
            sys.monitoring.set_local_events(SLOT, code, 0)
        self.watched = [frame.f_code for frame in frames]
        for code in self.watched:
            sys.monitoring.set_local_events(SLOT, code, sys.monitoring.events.JUMP)

    def stop(self):
        if self.is_on:
            self.watch_jumps([])
            self.is_on = False
            sys.monitoring.set_events(SLOT, 0)
            sys.monitoring.free_tool_id(SLOT)
