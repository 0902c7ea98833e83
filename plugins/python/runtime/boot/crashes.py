"""Pauses at an exception that a framework catches, but that to the user is a crash."""

import sys


def pause_at(exc_info, is_handled=False):
    pydevd = sys.modules["pydevd"]
    debugger = pydevd.get_global_debugger()
    if not debugger or debugger.pydb_disposed or not debugger.break_on_uncaught_exceptions:
        return
    if is_handled:
        return getattr(debugger, "debugmcp_report_handled", bool)(exc_info)
    frames, entry = [], exc_info[2]
    while entry:
        frames.append(entry.tb_frame)
        entry = entry.tb_next
    if frames:
        by_id = {id(frame): frame for frame in frames}
        debugger.do_stop_on_unhandled_exception(pydevd.threadingCurrentThread(), frames[-1], by_id, exc_info)


def watch_worker():
    """A process of multiprocessing prints its crash and exits. That printing is the only place to hear of it."""
    import traceback

    print_exc = getattr(traceback.print_exc, "original", traceback.print_exc)

    def pause_and_print(*args, **kwargs):
        caller = sys._getframe(1)
        if (caller.f_globals.get("__name__"), caller.f_code.co_name) == ("multiprocessing.process", "_bootstrap"):
            pause_at(sys.exc_info(), sys.modules["pydevd"].get_global_debugger().debugmcp_is_in_test())
        return print_exc(*args, **kwargs)

    pause_and_print.original = print_exc
    traceback.print_exc = pause_and_print
