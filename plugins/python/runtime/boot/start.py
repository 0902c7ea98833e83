"""Starts debugpy under a program that Python itself runs.

It waits for the program's first frame, and puts back all that it changed. So the program's argv, path, environment,
stack and tracebacks are those of a run without a debugger.
"""

import os
import sys

from . import children, dial, failures, imports
from .settings import FOLDER, IS_COMMAND

# Processes of multiprocessing's own, which run none of the user's work.
SERVANTS = {"multiprocessing.forkserver", "multiprocessing.resource_tracker"}


def at_start_up():
    imports.first_path = sys.path[:]
    failures.watch()
    if IS_COMMAND:
        from . import commands

        return commands.watch()
    children.hide_hook()
    at_first_frame()


def at_first_frame():
    # Only the program that the plugin itself started has these.
    route, entry = os.environ.pop("DEBUGMCP_ROUTE", None), os.environ.pop("DEBUGMCP_ENTRY", None)

    def on_call(frame, event, _arg):
        is_main = frame.f_globals.get("__name__") == "__main__"
        if event != "call":
            return
        if frame.f_back is None and (is_main or frame.f_code.co_name == "_run_module_as_main"):
            if not entry:
                sys.setprofile(None)
            start_root(route) if route else start_child(frame)
        if entry and (is_main if entry == "__main__" else frame.f_code.co_filename == entry):
            sys.setprofile(None)
            sys.modules["pydevd"].settrace(suspend=True, stop_at_frame=frame)

    sys.setprofile(on_call)


def start_root(route):
    import atexit

    if route == "adapter":
        debugger = dial.through_adapter()
    else:
        debugger = dial.directly("root")
        if not debugger:
            os._exit(1)
        children.follow(debugger)
    atexit.register(record_loaded_files, debugger, os.getpid())


def start_child(frame):
    if frame.f_code.co_filename == "<string>" and SERVANTS.intersection(frame.f_code.co_names):
        return children.follow_forks()
    children.join_as_child()


def inside_running_program():
    """For an attach by process id. Whatever injected this call is waiting for it to return."""
    try:
        children.follow(dial.directly("injected"))
    finally:
        for name in [name for name in sys.modules if name.startswith(__package__)]:
            del sys.modules[name]


def record_loaded_files(debugger, pid):
    """After the end there is nobody left to ask why a breakpoint never hit."""
    if os.getpid() == pid and hasattr(debugger, "debugmcp_loaded_files") and os.path.isdir(FOLDER):
        with open(os.path.join(FOLDER, "loaded"), "wb") as file:
            file.write(b"\0".join(map(os.fsencode, debugger.debugmcp_loaded_files())))
