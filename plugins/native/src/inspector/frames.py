"""Stacks, and the ids of their frames."""

import itertools
import os
import re

from . import dialect, engine, sources
from .handles import Handles
from .settings import locate

NAME_LIMIT = 200
PARAMETERS = re.compile(r"(?<=[\w>)\]=])\((?:[^()]|\([^()]*\))*\)( const)?( &&?)?$")

_places = {}
_frames = Handles()
get = _frames.get


def stack_trace(threadId, startFrame=0, levels=0, **_):
    wanted = itertools.islice(enumerate(engine.frames(threadId)), startFrame, startFrame + levels if levels else None)
    return {"stackFrames": [_describe(frame, index == 0) for index, frame in wanted]}


def forget_places():
    """Other code may lie at the same addresses now."""
    _places.clear()


def home_above(stack, address):
    """Names the call whose frame holds an address: by the pc and the stack pointer once it has returned."""
    return next(((frame.pc(), frame.sp()) for frame in stack if frame.sp() > address), None)


def returns_to(thread, home):
    """Whether that call is still under way. The outermost one has no home, and always is."""
    if not home:
        return True
    if not engine.has_thread(thread):
        return False
    stack = engine.frames(thread)
    return next(stack).sp() < home[1] and home_above(stack, home[1] - 1) == home


def is_generated(frame, name, line):
    """Whether a local variable that is declared on this line is the compiler's own."""
    path = line and name in dialect.GENERATED_NAMES and frame.place()[0]
    declaration = path and sources.between(path, line, line)
    return bool(declaration) and dialect.is_generated(name, declaration)


def lookup(frame, name):
    """A variable of the compiler's does not hide the user's."""
    if name in dialect.GENERATED_NAMES:
        for candidate, value, line in reversed(frame.locals()):
            if candidate == name and not is_generated(frame, name, line):
                return value
    return frame.lookup(name)


def name_of(frame):
    return dialect.shorten(PARAMETERS.sub("", frame.name()))[:NAME_LIMIT]


def source_of(path):
    return {"name": os.path.basename(path), "path": locate(path)}


def _describe(frame, is_innermost):
    """A deep stack has the same few places again and again, and so have the stops in a loop."""
    # A caller is on the line of its call, though its pc may have reached the next.
    key = frame.pc(), frame.name(), is_innermost
    if key not in _places:
        path, line = frame.place()
        name = dialect.frame_name(frame, name_of(frame))
        place = {"name": name or name_of(frame), "line": line, "column": 1, "instructionPointerReference": hex(key[0])}
        _places[key] = {**place, "source": source_of(path)} if path and (name or is_innermost) else place
    return {"id": _frames.add(frame), **_places[key]}
