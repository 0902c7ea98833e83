"""A gdbserver or its like. Neither engine listens to one while the program stands still."""

from . import engine

_has_had_auxv = False


def is_reachable(isStopped):
    """A dead process has no auxiliary vector. Some stubs never give one, and then any answer will do."""
    global _has_had_auxv
    if engine.is_running() if isStopped else not engine.has_dropped_move():
        return {"answer": True}
    reply = engine.ask_stub("qXfer:auxv:read::0,1")
    has_auxv = bool(reply) and reply.startswith("m")
    _has_had_auxv = _has_had_auxv or has_auxv
    return {"answer": reply is not None and has_auxv == _has_had_auxv}
