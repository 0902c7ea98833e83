"""
Once a breakpoint's rule has let many passes go by, a jump in the program's own code takes the breakpoint's place. Every
stop takes it out again first, so that nothing else ever meets a patch.
"""

from __future__ import annotations

import re
import struct
from typing import Any, NamedTuple

import gdb

from . import calls, engine
from .frame import Frame, all_threads, switch_to
from .settings import settings

HOT_PASSES = 100
PAGE = 4096
COUNTERS = struct.Struct("<qq")
SIGN_FLAG = 0x80
# After these the code is another process's, or the counts are gone.
ENDINGS = ("fork", "execve", "_exit")


class Site(NamedTuple):
    point: Any
    rule: Any
    address: int


class Patch:
    def __init__(self, site: Site, frame: Frame) -> None:
        # Few runs need the compiler, and loading it would slow every launch.
        from .detour import Detour

        self.site = site
        start = _map_below(site.address)
        self.detour = Detour(start, start + PAGE, frame, site.rule.condition)
        if len(self.detour.code) > PAGE:
            raise RuntimeError("the condition is too long")
        engine.write(start, self.detour.code)
        self.trap = _own_point(f"*{self.detour.trap:#x}")
        self._original = engine.read(site.address, len(self.detour.jump))
        self._allowed = 0

    def put_in(self) -> None:
        self._allowed = self.site.rule.unpicked_hits()
        engine.write(self.detour.counters, COUNTERS.pack(0, self._allowed))
        self._enable_breakpoint(False)
        engine.write(self.site.address, self.detour.jump)

    def take_out(self) -> None:
        misses, left = COUNTERS.unpack(engine.read(self.detour.counters, COUNTERS.size))
        hits = self._allowed - max(left, 0)
        self.site.rule.passes += misses + hits
        self.site.rule.hits += hits
        # Its library may have been unloaded.
        address, jump = self.site.address, self.detour.jump
        if _is_readable(address) and engine.read(address, len(jump)) == jump:
            engine.write(address, self._original)
        self._enable_breakpoint(True)

    def _enable_breakpoint(self, is_enabled: bool) -> None:
        for location in self.site.point.locations if self.site.point.is_valid() else ():
            if location.address == self.site.address:
                location.enabled = is_enabled


# Nothing, for a site that cannot be patched.
_known: dict[Site, Patch | None] = {}
_active: list[Patch] = []
# Those that were in until a stop that was only made to add another.
_interrupted: list[Patch] = []
_endings: list[Any] = []
_wanted: tuple[Site, int] | None = None
_is_continuing = True


def is_patched() -> bool:
    return bool(_active)


def ask_for_stop(point: Any, rule: Any, frame: Frame) -> bool:
    """After a pass that went by: whether to stop for a moment, as only then can the code be changed."""
    global _wanted
    if rule.plain_passes < HOT_PASSES or not _is_continuing or not settings["mayPatch"]:
        return False
    site = Site(point, rule, frame.pc())
    rule.plain_passes = 0
    if _known.get(site, True):
        _wanted = site, frame.thread
    return _wanted is not None


def before_move(is_continuing: bool) -> None:
    global _wanted, _is_continuing
    wanted, _wanted, _is_continuing = _wanted, None, is_continuing
    earlier, _interrupted[:] = _interrupted[:], []
    if not wanted or not is_continuing or any(each.type != gdb.BP_BREAKPOINT for each in gdb.breakpoints()):
        return
    site, thread = wanted
    frame = next(engine.frames(thread))
    if site not in _known and frame.pc() == site.address:
        try:
            _known[site] = Patch(site, frame)
        except (gdb.error, OSError, RuntimeError):
            _known[site] = None
    patch = _known.get(site)
    if not patch or not _has_room(patch, thread):
        return
    _endings[:] = _endings or map(_own_point, ENDINGS)
    for each in (patch, *(other for other in earlier if other is not patch and _has_room(other, None))):
        each.put_in()
        _active.append(each)
    for ending in _endings:
        ending.enabled = True
    if next(engine.frames(thread)).pc() == site.address:
        _set_registers({"rip": patch.detour.go_on})


def take_out(stop_signal: str | None) -> bool:
    """At every stop. Returns whether a condition's own fault was its cause."""
    patches = [each for each in _known.values() if each]
    if not patches:
        return False
    _interrupted[:] = _active if _wanted else []
    stopped = gdb.selected_thread().global_num
    is_own_fault = False
    for thread in all_threads():
        has_faulted = thread == stopped and stop_signal in ("SIGSEGV", "SIGBUS")
        is_own_fault |= _send_back(thread, patches, has_faulted) and has_faulted
    switch_to(stopped)
    while _active:
        _active.pop().take_out()
    for ending in _endings:
        ending.enabled = False
    if "execve" in (gdb.newest_frame().name() or ""):
        forget()
    if is_own_fault:
        gdb.execute("queue-signal 0", to_string=True)
    return is_own_fault


def forget() -> None:
    """The program is about to become another."""
    for patch in filter(None, _known.values()):
        patch.trap.delete()
    _known.clear()


def own_keys() -> set[int]:
    return {point.number for point in (*_endings, *(each.trap for each in _known.values() if each))}


def _send_back(thread: int, patches: list[Patch], has_faulted: bool) -> bool:
    """Returns whether the thread was reading memory for a condition."""
    frame = next(engine.frames(thread))
    pc = frame.pc()
    patch = next((each for each in patches if pc in each.detour.states), None)
    if not patch:
        return False
    state = patch.detour.states[pc]
    # Its fault may be on the way, and must be known for ours when it comes.
    if state.is_load and not has_faulted and not _is_readable(frame.register("rax")):
        return False
    is_judged = not frame.register("eflags") & SIGN_FLAG if state.is_judged is None else state.is_judged
    registers = patch.detour.saved_registers(state, frame.sp())
    if is_judged:
        patch.site.rule.judged.add((thread, registers["rsp"], state.resume))
    _set_registers(registers)
    return state.is_load


def _has_room(patch: Patch, judged: int | None) -> bool:
    """No thread stands inside the jump, and no other breakpoint."""
    site, end = patch.site, patch.detour.end
    if not site.point.is_valid() or site.point.rule is not site.rule or site.rule.judged:
        return False
    others = (point for point in gdb.breakpoints() if point.enabled and point.number != site.point.number)
    if any(site.address <= each.address < end for point in others for each in point.locations if each.enabled):
        return False
    places = {thread: next(engine.frames(thread)).pc() for thread in all_threads() if thread != judged}
    # One that stands on the breakpoint may have had its hit counted already, and the patch would count it again.
    return not any(
        site.address < pc < end or (pc == site.address and thread in site.rule.hitting) for thread, pc in places.items()
    )


def _set_registers(values: dict[str, int]) -> None:
    with gdb.with_parameter("language", "c"):
        for name, value in values.items():
            gdb.newest_frame().select()
            gdb.parse_and_eval(f"${name} = {value:#x}")


def _map_below(address: int) -> int:
    """Two new pages, for code and counts, that a jump from this address can reach."""
    with open(f"/proc/{engine.local_pid()}/maps", encoding="latin-1") as file:
        ranges = [(int(start, 16), int(end, 16)) for start, end in re.findall(r"^(\w+)-(\w+)", file.read(), re.M)]
    gaps = zip([0x10000, *(end for _, end in ranges)], (start for start, _ in ranges))
    start = max((end - 2 * PAGE for after, end in gaps if end <= address and end - after >= 2 * PAGE), default=0)
    # Readable, writable and executable; private and anonymous.
    call = f"((long (*)(long, long, int, int, int, long)) mmap)({start:#x}, {2 * PAGE}, 7, 0x22, -1, 0)"
    with gdb.with_parameter("language", "c"), gdb.with_parameter("scheduler-locking", "on"), calls.limited(5000):
        mapped = int(gdb.parse_and_eval(call))
    if mapped != start:
        raise RuntimeError("there is no room for it")
    return start


def _own_point(place: str) -> Any:
    point = gdb.Breakpoint(place, internal=True, qualified=True)
    point.silent = True
    return point


def _is_readable(address: int) -> bool:
    try:
        return bool(engine.read(address, 1))
    except (gdb.error, OverflowError):
        return False
