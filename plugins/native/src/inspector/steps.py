"""Sees a step through a return, for its value, and through an exception, which makes the engines lose the step."""

import functools
import itertools

from . import dialect, engine, flow, frames, points, wire
from .previews import Preview
from .settings import is_users, settings
from .shapes import Leaf, Made
from .walks import Walk

RESULT_ROOM = 1024

# The runtime's functions that begin a catch, while a step is under way.
_catchers = {}
_step = None
# Points on the return instructions that the step may reach.
_returns = []
_walk = None
# The thread that the step began on, if it has gone on in another.
_first_thread = None
is_moving = False


class Step:
    def __init__(self, thread):
        self.thread = thread
        stack = engine.frames(thread)
        frame = next(stack)
        self.pc = frame.pc()
        self.return_type = frame.return_type()
        self.home = frames.home_above(stack, frame.sp())
        self.is_caught = False
        self.is_users = is_users(frame.place()[0])
        # What the user's function returned, if this step goes on from that one, out of the library that called it.
        self.earlier_result = None
        self.is_passing = False

    def follow(self, earlier):
        self.is_passing = settings["justMyCode"] and not self.is_users and (earlier.is_users or earlier.is_passing)
        if self.is_passing:
            self.earlier_result = earlier.earlier_result if earlier.is_passing else _as_text(earlier.returned_value())

    def returned_value(self):
        frame = self.return_type and engine.has_thread(self.thread) and next(engine.frames(self.thread))
        if frame and (frame.pc(), frame.sp()) == self.home:
            return dialect.returned_value(self.return_type, frame)
        return None

    def is_overtaken(self, frame):
        """At a catch: whether it is the stepping function's own, or one further out."""
        if _walk and _walk.has_suspended:
            return _walk.has_ended() or _walk.is_catching(frame)
        if frame.thread != self.thread:
            return False
        callers = itertools.islice(engine.frames(self.thread), 1, None)
        return self.is_left() or frames.home_above(callers, next(callers).sp()) == self.home

    def is_own_frame(self, frame):
        if frame.thread != self.thread:
            return False
        return frames.home_above(itertools.islice(engine.frames(self.thread), 1, None), frame.sp()) == self.home

    def is_left(self):
        return not frames.returns_to(self.thread, self.home)


def begin(command, threadId, granularity=None, catchReturn=False, resumeStep=False, **_):
    """Before every move. Answers with the move to make in its place, or with none if the step is over already."""
    global _step, _first_thread, is_moving
    while _returns:
        _returns.pop().delete()
    engine.drop_unfinished_step(_step and _step.thread)
    if resumeStep and _walk:
        return _walk_on()
    _set_walk(None)
    _first_thread = None
    if command == "continue":
        _step = None
        while _catchers:
            _catchers.popitem()[1].delete()
    elif not (_step and _step.is_caught):
        step = Step(threadId)
        if command == "stepOut" and _step:
            step.follow(_step)
        _step = step
        for name in set(settings["catchers"]) - set(_catchers):
            _catchers[name] = points.at_function(name)
            _catchers[name].filter_by(None, lambda frame: _step.is_overtaken(frame))
        if granularity != "instruction":
            _set_walk(Walk.plan(command, next(engine.frames(threadId)), _step.is_own_frame))
    if _walk:
        return _walk_on()
    # Only a step out gives the returned value.
    is_returning = command == "next" and catchReturn and _watch_returns(next(engine.frames(threadId)))
    points.insert_all(command == "continue")
    is_moving = True
    return {"command": "stepOut" if is_returning else command, "threadId": threadId, "granularity": granularity}


def move(**order):
    """For an engine whose own DAP does not make the moves."""
    planned = begin(**order)
    if planned:
        engine.move(**planned)


def walk_cause(halt):
    """At every stop. What it means to a step that is made with breakpoints: with `walk`, that the step has yet to go on."""
    if not _walk or not _walk.note(halt):
        return None
    return _arrival(_walk.first_thread, halt.thread) if _walk.outcome == "arrived" else {"reason": "walk"}


def arrival(halt):
    return _arrival(_first_thread or halt.thread, halt.thread)


def _arrival(first_thread, thread):
    return {"reason": "step", **({"steppedFrom": first_thread} if first_thread != thread else {})}


def _set_walk(walk):
    """Unlike an engine's own step, it outlives a stop at a breakpoint."""
    global _walk
    if _walk:
        _walk.end()
    if bool(walk) != bool(_walk):
        wire.emit("capabilities", capabilities={"supportsResumeStep": bool(walk)})
    _walk = walk


def _walk_on():
    global _step, _first_thread, is_moving
    walk, (command, granularity) = _walk, _walk.move
    if walk.outcome == "arrived":
        wire.emit("halted", causes=[{"threadId": walk.thread, **_arrival(walk.first_thread, walk.thread)}])
        return {}
    if walk.outcome == "left":
        _set_walk(None)
        _step, _first_thread, command = Step(walk.thread), walk.first_thread, "stepOut"
    points.insert_all()
    is_moving = True
    return {"command": command, "threadId": walk.thread, "granularity": granularity}


def returned_value():
    """That of the function that the last step began in, if the step has ended just as it returned."""
    return _step and (_step.earlier_result if _step.is_passing else _step.returned_value())


def _as_text(value):
    """Its memory is about to be used for other things."""
    if value is None or not getattr(value, "size", 0):
        return None
    made = Made(value.type_name, Leaf(Preview(value, RESULT_ROOM).text))
    made.size = value.size
    return made


def keys():
    return {point.key for point in (*_catchers.values(), *_returns)} | (_walk.keys() if _walk else set())


def origin():
    """The address at which the last step began."""
    return _step.pc


def is_returning(halt):
    """Whether the step stands on its function's return instruction. Only a step out gives the returned value."""
    is_hit = any(point.key in halt.keys for point in _returns)
    return is_hit and _step.is_own_frame(next(engine.frames(halt.thread)))


def catcher_hit(halt):
    """The name of the catcher at which an exception has overtaken the step, and whether its function was left."""
    name = next((name for name, point in _catchers.items() if point.key in halt.keys), None)
    if not name or not _step.is_overtaken(next(engine.frames(halt.thread))):
        return None, False
    _step.is_caught = any(is_users(frame.place()[0]) for frame in engine.frames(halt.thread))
    return (name, _step.is_left()) if _step.is_caught else (None, False)


def must_leave_runtime(halt):
    """After a catch, the step ends in the user's code."""
    if _step and _step.is_caught:
        _step.is_caught = not is_users(next(engine.frames(halt.thread)).place()[0])
    return bool(_step and _step.is_caught)


def interrupt():
    if _step:
        _step.is_caught = False


def _watch_returns(frame):
    """Stops on each return instruction that this step over may reach. Answers whether the thread is on one already."""
    function = flow.function_at(frame.pc())
    if not function or not function.returns or engine.inlined_at(frame.pc()) is not None:
        return False
    if frame.pc() in function.returns:
        return True
    for address in _reachable_returns(function, frame.pc()):
        _returns.append(points.at_address(address))
        _returns[-1].filter_by(None, _step.is_own_frame)
    return False


@functools.lru_cache(maxsize=4096)
def _reachable_returns(function, pc):
    """A step ends only where another line starts. It runs on through a line that it enters in the middle."""
    found, seen, waiting = [], set(), [(pc, function.place(pc))]
    while waiting:
        address, line = waiting.pop()
        place = function.place(address)
        starts_line = place[0] == line[0] and place != line and engine.place_of(address - 1) != place
        if (address, line) in seen or starts_line:
            continue
        seen.add((address, line))
        found.extend([address] if address in function.returns and address not in found else [])
        waiting.extend((each, place if place[0] == line[0] else line) for each in function.successors.get(address, ()))
    return found
