"""Watches on memory. One on a local variable ends when its function does."""

from . import engine, expressions, frames, points, wire
from .handles import ids
from .previews import Preview

ROOM = 200
MOST_BYTES = 32
# A function that calls nothing may keep its variables below the stack pointer.
RED_ZONE = 128
TIMEOUT_MS = 15000

_known = {}


class Watch:
    def __init__(self, value, frame):
        self.id = next(ids)
        self.address, self.size, self.type = value.address, value.size, value.type
        self.thread = frame.thread
        self.home = _home_of(self.address, self.thread)
        self.point = self.guard = self.access = self.text = None

    def read(self):
        return Preview(self.type.at(self.address), ROOM).text

    def is_in_scope(self):
        return frames.returns_to(self.thread, self.home)

    def arm(self, access):
        if self.point and access == self.access:
            return
        self.disarm()
        if not self.is_in_scope():
            raise LookupError("its variable went out of scope, so remove this watchpoint and set a new one")
        self.point, self.access, self.text = points.watch(self.address, self.size, access), access, self.read()
        self.guard = self.home and points.at_address(self.home[0])

    def disarm(self):
        for point in filter(None, (self.point, self.guard)):
            point.delete()
        self.point = self.guard = None


def describe(name, frameId, asAddress=False, bytes=1, **_):
    frame = frames.get(frameId)
    value = engine.bytes_at(int(name, 0), bytes) if asAddress else expressions.evaluate(name, frame, TIMEOUT_MS)
    if value.address is None:
        return {"dataId": None, "description": "it is not in memory"}
    if not 0 < value.size <= MOST_BYTES:
        return {"dataId": None, "description": "it has %d bytes, and the processor watches %d" % (value.size, MOST_BYTES)}
    watch = Watch(value, frame)
    _known[str(watch.id)] = watch
    return {"dataId": str(watch.id), "description": name, "accessTypes": ["write", "read", "readWrite"]}


def set_all(breakpoints):
    wanted = {each["dataId"] for each in breakpoints}
    for watch in _armed():
        if str(watch.id) not in wanted:
            watch.disarm()
    return {"breakpoints": [_set(**each) for each in breakpoints]}


def reread():
    """After we may have changed a value ourselves."""
    for watch in _armed():
        watch.text = watch.read()


def own_keys():
    return {point.key for watch in _armed() for point in (watch.point, watch.guard) if point}


def drop_those_out_of_scope():
    for watch in _armed():
        if not watch.is_in_scope():
            watch.disarm()
            wire.emit("breakpoint", reason="removed", breakpoint={"id": watch.id, "verified": False})


def hit(keys):
    """What a stop says of the watches among these points."""
    watches = [watch for watch in _armed() if watch.point.key in keys]
    if not watches:
        return {}
    old = watches[0].text
    for watch in watches:
        watch.text = watch.read()
    return {"hitBreakpointIds": [watch.id for watch in watches], "oldValue": old, "newValue": watches[0].text}


def _armed():
    return [watch for watch in _known.values() if watch.point]


def _set(dataId, accessType="write", **_):
    try:
        watch = _known[dataId]
        watch.arm(accessType)
        return {"id": watch.id, "verified": True}
    except Exception as error:
        return {"verified": False, "message": str(error)}


def _home_of(address, thread):
    stack = engine.frames(thread)
    return None if address < next(stack).sp() - RED_ZONE else frames.home_above(stack, address)
