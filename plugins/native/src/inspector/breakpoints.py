"""Breakpoints on lines and functions, and traps: those that we set for ourselves."""

import functools
import os
import re

from . import dialect, engine, expressions, points, rules, sources, wire
from .handles import ids
from .passes import Passes
from .settings import is_users, locate

NO_LINE = "No code is loaded for this line. It may be in a library that loads later, or lack debug information."
NO_FUNCTION = "No function of this name is loaded. It may be in a library that loads later."
NO_CODE = "The compiler made no code for this line or the rest of its function, as for a function that is never called."
DELETED = "It was deleted in the engine's console. Remove it, and set it again."
# A line of a template can be in many functions. The others are read when they are hit.
EXAMINED_AT_ONCE = 16

# By list, which is a source's path or one of the kinds below, and then by place.
_lists = {}
FUNCTION, TRAP, ENTRY = ("function",), ("trap",), ("entry",)


class Breakpoint:
    def __init__(self, kind, place, engine_points):
        self.id, self.kind, self.place, self.points = next(ids), kind, place, engine_points
        self.was_verified = False
        self.condition = self.rule = None
        # By thread: what the rule made of the pass that it stands at.
        self.verdicts = {}
        self.passes = Passes(None if kind == FUNCTION else place) if kind not in (TRAP, ENTRY) and dialect.READS_CODE else None
        self._given = engine_points[:]
        self.has_slid = False
        self.scout = self._scout() if isinstance(kind, str) and dialect.SUSPENDING_LINE else None

    def _scout(self):
        """The engine's places for a line that suspends may miss its first pass. It is examined as its function starts."""
        locations = self.points[0].enabled_locations()
        if not locations or not re.search(dialect.SUSPENDING_LINE, sources.between(self.kind, self.place, self.place)):
            return None
        starts = ((engine.function_bounds(address), path) for address, (path, _) in locations)
        places = ((engine.place_of(bounds[0]), path) for bounds, path in starts if bounds)
        first = next((line for (own, line), path in places if own == path and line != self.place), None)
        return first and _at_line(self.kind, first)

    def drop_scout(self):
        if self.scout:
            self.scout.delete()
        self.scout = None

    def filter_by(self, condition):
        """While a loop's first pass is under way, the hit that ends it must be seen."""
        self.condition = condition
        # Nor can a condition be trusted at a place that has yet to be examined.
        held = None if self.passes and (self.passes.counted or not self.passes.examined) else condition
        for point in self.points:
            point.rule = self.rule
            point.filter_by(held, functools.partial(self._is_due, point) if self.rule else held and _test_of(held))

    def _is_due(self, point, frame):
        """At each pass, while the program runs. One that needs more than the rule is judged at the stop."""
        passes, pc = self.passes, frame.pc()
        if self._was_judged(frame):
            return False
        if passes:
            is_new = pc not in passes.examined and pc not in passes.loop_heads
            # A patch on the head of a loop cannot know that the first pass has been counted.
            if is_new or (passes.loop_heads and points.is_patched()):
                return True
            if passes.note_stop(frame.thread, pc, frame.sp()):
                return False
        verdict = self.rule.apply(frame)
        is_patchable = not (passes and passes.loop_heads) or (pc in passes.loop_heads and not passes.counted)
        if verdict == rules.PASS and not (is_patchable and points.ask_to_patch(point, self.rule, frame)):
            return False
        self.verdicts[frame.thread] = verdict
        return True

    def _was_judged(self, frame):
        place = self.rule.judged and (frame.thread, frame.sp(), frame.pc())
        was_judged = bool(place) and place in self.rule.judged
        if was_judged:
            self.rule.judged.remove(place)
        return was_judged

    def examine(self, pc=None):
        """Needs the program loaded and stopped."""
        passes = self.passes
        fresh = [each for own in self._given for each in own.enabled_locations() if each[0] not in passes.examined]
        if not fresh:
            return
        nearest = engine.function_bounds(pc) if pc and len(fresh) > EXAMINED_AT_ONCE else None
        heads = set(passes.loop_heads)
        passes.examine([each for each in fresh if nearest[0] <= each[0] < nearest[1]] if nearest else fresh)
        for own in self._given:
            own.disable(passes.redundant)
        added = passes.loop_heads.keys() - heads - {address for address, _ in fresh}
        self.points.extend(map(points.at_address, added))
        self.filter_by(self.condition)

    def drop_slid_locations(self):
        """An engine moves a line that has no code on to the next that has, even in another function."""
        for address, (path, line) in self.points[0].enabled_locations():
            first = line > self.place and engine.first_line_of_function(address)
            if first and first <= line and "}" in sources.between(path, self.place, first - 1):
                self.points[0].disable({address})
                self.has_slid = True

    def describe(self):
        is_line = isinstance(self.kind, str)
        if is_line:
            self.drop_slid_locations()
        places = [place for point in self._given for place in point.places()]
        places = places or [place for point in self.points for place in point.places()]
        self.was_verified = bool(places)
        if not places:
            message = NO_CODE if self.has_slid else NO_LINE if is_line else NO_FUNCTION
            return {"id": self.id, "verified": False, "message": message if self.points[0].exists() else DELETED}
        path, line = min(places, key=lambda place: (place[1] != self.place, place[1]))
        return {"id": self.id, "verified": True, **({"line": line, "source": {"path": locate(path)}} if path else {})}


def set_lines(source, breakpoints=(), **_):
    path = source["path"]
    made = _replace(path, [each["line"] for each in breakpoints], lambda line: [_at_line(path, line)])
    for breakpoint, wanted in zip(made, breakpoints):
        breakpoint.rule = rules.rule_for(wanted.get("rule"))
        breakpoint.filter_by(wanted.get("condition"))
    return {"breakpoints": [each.describe() for each in made]}


def set_functions(breakpoints):
    made = _replace(FUNCTION, [each["name"] for each in breakpoints], _in_function)
    for breakpoint, wanted in zip(made, breakpoints):
        breakpoint.rule = rules.rule_for(wanted.get("rule"))
        breakpoint.filter_by(None)
    return {"breakpoints": [each.describe() for each in made]}


def set_traps(functions, entry=None):
    _replace(TRAP, functions, lambda name: [points.at_function(name)])
    _replace(ENTRY, [entry] if entry else [], _in_function)


def drop_entry():
    _replace(ENTRY, [], None)


def announce_bindings():
    for breakpoint in _all():
        was_verified = breakpoint.was_verified
        if breakpoint.kind in (TRAP, ENTRY) or (was_verified and breakpoint.points[0].exists()):
            continue
        described = breakpoint.describe()
        if described["verified"] != was_verified:
            wire.emit("breakpoint", reason="changed", breakpoint=described)


def examine_new(thread):
    """A breakpoint that is set on the head of a loop, from inside it, has had no hit to be examined at."""
    for breakpoint in _all():
        if breakpoint.passes and not breakpoint.passes.examined and len(breakpoint.points[0].places()) <= EXAMINED_AT_ONCE:
            breakpoint.examine()
            if breakpoint.passes.loop_heads and engine.has_thread(thread):
                frame = next(engine.frames(thread))
                breakpoint.passes.note_stop(thread, frame.pc(), frame.sp())
                breakpoint.filter_by(breakpoint.condition)


def hit_by(halt):
    """Those that a thread has hit and whose rules do not let it by, and the keys of the rules that stop it."""
    for each in _all():
        if each.scout and each.scout.key in halt.keys:
            each.drop_scout()
            each.examine()
    verdicts = {each: each.verdicts.pop(halt.thread) for each in _all() if halt.thread in each.verdicts}
    owners = _reached_by(halt, verdicts)
    for each in owners:
        if each.rule and each not in verdicts:
            verdicts[each] = each.rule.apply(next(engine.frames(halt.thread)))
    owners = [each for each in owners if verdicts.get(each) != rules.PASS]
    return owners, [each.rule.key for each in owners if each.rule and verdicts[each] == rules.STOP]


def _reached_by(halt, judged):
    """Less those that have had their hit in this pass of their line."""
    owners = owners_of(halt.keys)
    counting = [each for each in _all() if each.passes and each not in judged and (each in owners or each.passes.loop_heads)]
    if not counting:
        return owners
    frame = next(engine.frames(halt.thread))
    pc, sp = frame.pc(), frame.sp()
    for breakpoint in counting:
        passes = breakpoint.passes
        if breakpoint in owners and pc not in passes.examined and pc not in passes.loop_heads:
            breakpoint.examine(pc)
        was_pending = bool(passes.counted)
        if passes.note_stop(halt.thread, pc, sp) and breakpoint in owners:
            owners.remove(breakpoint)
        if breakpoint.condition and was_pending != bool(passes.counted):
            breakpoint.filter_by(breakpoint.condition)
    return owners


def owners_of(keys):
    return [each for each in _all() if any(point.key in keys for point in each.points)]


def _all():
    return [breakpoint for by_place in _lists.values() for breakpoint in by_place.values()]


def _replace(kind, places, create):
    """Those that stay are not touched, and keep their ids."""
    by_place = _lists.setdefault(kind, {})
    for place in by_place.keys() - set(places):
        by_place[place].drop_scout()
        for point in by_place.pop(place).points:
            point.delete()
    for place in places:
        if place not in by_place:
            by_place[place] = Breakpoint(kind, place, create(place))
    return [by_place[place] for place in places]


def _at_line(path, line):
    point = points.at_line(path, line)
    alias = None if point.places() else _alias_of(path)
    if alias:
        point.delete()
    return points.at_line(alias, line) if alias else point


@functools.lru_cache(maxsize=None)
def _alias_of(path):
    """The build may have named the file by a relative path, or reached it through a link."""
    namesakes = (each for each in engine.source_files() if os.path.basename(each) == os.path.basename(path))
    return next((each for each in namesakes if each != path and os.path.realpath(locate(each)) == path), None)


def _in_function(name):
    """A name such as `add` or `find` means the user's function, if there is one, and not the library's too."""
    point = points.at_function(name, is_users=True)
    if any(is_users(path) for path, _ in point.places()):
        point.keep_only(is_users)
        return [point]
    found = points.search_functions(name, is_users)
    if found:
        point.delete()
    return found or [point]


def _test_of(condition):
    """It makes no calls, since the host evaluates the condition again."""

    def may_hold(frame):
        try:
            return expressions.is_true(expressions.evaluate(condition, frame, None))
        except Exception:
            return True

    return may_hold
