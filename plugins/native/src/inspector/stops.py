"""Says why the program stopped or ended, in the same words for every engine, and after all that it has printed."""

import itertools
import signal

from . import breakpoints, dialect, engine, flow, frames, handles, points, rules, signals, stdio, steps, streams, watchpoints, wire
from .breakpoints import ENTRY, FUNCTION, TRAP
from .settings import is_users, locate
from .shapes import Text, word

CALLERS = 16
MESSAGE_LIMIT = 1000

_last_thread = None


def announce_stop(arrival=False):
    """On arrival at a live process, whatever signal it stands at is the engine's own doing."""
    global _last_thread
    halts = engine.take_halts()
    if not halts:
        return
    _last_thread, steps.is_moving = halts[0].thread, False
    handles.forget_all()
    streams.drain()
    breakpoints.announce_bindings()
    ours = watchpoints.own_keys() | steps.keys() | signals.keys()
    watchpoints.drop_those_out_of_scope()
    causes = [{"threadId": halt.thread, **({"callers": _callers(halt)} if arrival else _cause(halt, ours))} for halt in halts]
    if not any(cause.get("reason") == "catch" for cause in causes):
        steps.interrupt()
    points.lift_all()
    causes = [cause for cause in causes if "reason" in cause] or causes[:1]
    held = stdio.unflushed()
    rules.report()
    wire.emit("halted", causes=[{**cause, "unflushedOutput": held} for cause in causes] if held else causes)


def note_breakpoints():
    """Some have been set or removed."""
    rules.report()
    if _last_thread is not None and not steps.is_moving:
        breakpoints.examine_new(_last_thread)
        points.lift_all()


def note_libraries():
    """One has been loaded or unloaded."""
    frames.forget_places()
    flow.forget()
    stdio.forget()
    breakpoints.announce_bindings()


def announce_exit(exitCode):
    streams.drain()
    name = engine.fatal_signal()
    rules.report()
    wire.emit("exited", exitCode=exitCode, **({"signal": name} if name else {}))


def _cause(halt, ours):
    """Without a `reason`, nobody asked for this stop. With `catch`, a step has yet to step out."""
    walked = None if halt.signal else steps.walk_cause(halt)
    if halt.signal:
        return {"reason": "exception", "crash": _crash(halt)} if signals.is_crash(halt) else {}
    crashed = signals.crash_behind_exit(halt)
    if crashed:
        crash = _crash(crashed)
        return {"reason": "exception", "crash": {**crash, "message": crash["message"] + ". Its handler is ending the program"}}
    watched = watchpoints.hit(halt.keys)
    ours = ours | {point.key for owner in breakpoints.owners_of(halt.keys) for point in owner.points}
    owners, ruled = breakpoints.hit_by(halt)
    kinds = {owner.kind for owner in owners}
    hits = watched.get("hitBreakpointIds", []) + [owner.id for owner in owners if owner.kind not in (TRAP, ENTRY)]
    if ENTRY in kinds:
        breakpoints.drop_entry()
        return {"reason": "entry", "hitBreakpointIds": hits, "ruled": ruled}
    if hits:
        reason = "data breakpoint" if watched else "function breakpoint" if kinds == {FUNCTION} else "breakpoint"
        return {**watched, **(_access(halt) if watched else {}), "reason": reason, "hitBreakpointIds": hits, "ruled": ruled}
    if owners:
        return {"reason": "exception", "crash": _trap(halt, owners[0].place)}
    if halt.keys - ours and engine.has_point(halt.keys - ours):
        return {"reason": "breakpoint"}  # It was set in the engine's console.
    if walked:
        return walked
    if steps.is_returning(halt):
        return {"reason": "catch"}
    catcher, has_left = steps.catcher_hit(halt)
    if catcher:
        return {"reason": "catch", **({"crash": _trap(halt, catcher)} if has_left else {})}
    if not halt.has_arrived:
        return {}
    return {"reason": "catch"} if steps.must_leave_runtime(halt) else steps.arrival(halt)


def _access(halt):
    """The processor stops after the access, which is often on the next line."""
    frame = next(engine.frames(halt.thread))
    path, line = engine.place_of(frame.pc() - 1)
    is_elsewhere = is_users(path) and (path, line) != frame.place()
    return {"accessedAt": {"file": locate(path), "line": line}} if is_elsewhere else {}


def _crash(halt):
    number = getattr(signal, halt.signal, None)
    message = signal.strsignal(number) if number else halt.description
    if halt.fault_address is not None and halt.signal in ("SIGSEGV", "SIGBUS"):
        message += " at address %#x" % halt.fault_address
    if halt.signal == "SIGABRT":
        message = _abort_message() or message
    return {"signal": halt.signal, "name": halt.signal, "message": message, "callers": _callers(halt)}


def _trap(halt, function):
    try:
        raised = dialect.describe_trap(function, next(engine.frames(halt.thread)))
    except Exception:
        raised = None
    return {"trap": function, "name": function, "message": "", "callers": _callers(halt), **(raised or {})}


def _callers(halt):
    return [frames.name_of(frame) for frame in itertools.islice(engine.frames(halt.thread), CALLERS)]


def _abort_message():
    """glibc keeps the text of a failed assert, or of a corrupt heap, for core dumps."""
    try:
        record = word(engine.symbol_address("__abort_msg"))
        return record and Text(record + 4).read(MESSAGE_LIMIT).decode(errors="replace").strip()
    except Exception:
        return None
