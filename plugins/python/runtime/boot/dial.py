"""Connects this process's debugpy to the plugin."""

import os
import sys
import time

from . import CODE_NAME
from .imports import DebugpyInReach
from .settings import FOLDER, FOLLOWS_CHILDREN, PORT, TOKEN

# The longest that a program waits for a plugin that has stopped answering.
PATIENCE_SECONDS = 60
early_output = output = patching = signals = None


def greet(role, **facts):
    import json
    import socket

    plugin = socket.create_connection(("127.0.0.1", PORT), timeout=PATIENCE_SECONDS)
    plugin.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    plugin.sendall(json.dumps(dict(facts, token=TOKEN, role=role, pid=os.getpid())).encode() + b"\n")
    return plugin


def through_adapter():
    """The stock route: debugpy's adapter listens, and the plugin is told where."""
    with DebugpyInReach(is_alone=False):
        import debugpy

        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        debugpy.configure(subProcess=FOLLOWS_CHILDREN)
        _, port = debugpy.listen(("127.0.0.1", 0))
        greet("root", adapterPort=port).close()
        debugpy.wait_for_client()
    return sys.modules["pydevd"].get_global_debugger()


def command_line():
    return " ".join(getattr(sys, "orig_argv", ["python"] + getattr(sys, "argv", []))[1:])


def directly(role, name=None, stops_at_entry=False):
    """pydevd speaks DAP itself. Returns its debugger, or None, and then the program runs on without one."""
    is_fork = name is not None
    name = name or command_line()
    with DebugpyInReach(is_alone=role != "injected"):
        try:
            return connect(role, name, is_fork, stops_at_entry)
        except Exception as error:
            try:
                greet(role, name=name, failure="%s: %s" % (type(error).__name__, error)).close()
            except OSError:
                pass
            return None


def connect(role, name, is_fork, stops_at_entry):
    # For `children`, while no file of the program's can pass for what it imports.
    import contextlib
    import subprocess

    # A fork of an attached program has these already, and could not import them again.
    global output, patching, signals
    if patching is None:
        from . import output, signals
        from . import patches as patching

    if not is_fork and "threading" in getattr(sys.modules.get("gevent.monkey"), "saved", ()):
        raise RuntimeError("gevent has replaced its threads, which the debugger needs; launch it with start_debugging")
    patches = patching.Patches()

    with contextlib.nullcontext() if role == "injected" else patching.no_thread_numbers():
        import debugpy._vendored.force_pydevd
        import pydevd

    previous = pydevd.get_global_debugger()
    if previous and not previous.pydb_disposed:
        raise RuntimeError("it has a debugger already")
    libraries = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    plugin = greet(role, name=name, isFork=is_fork, stopsAtEntry=stops_at_entry, libraries=libraries)
    patching.leave_thread_numbers()
    debugger = new_debugger(pydevd, (FOLDER, os.path.dirname(debugpy.__file__)))
    patches.limit(pydevd, debugger)
    signals.listen(can_stay=role != "injected")
    if role == "injected":
        after_dispose(debugger, signals.stop_listening, lambda: patches.undo(pydevd))
    else:
        show_output(debugger)
    # pydevd would sleep 100 ms for its threads to start.
    pydevd.time = type("Sleepless", (), {"sleep": staticmethod(lambda _: None), "time": time.time})
    try:
        debugger.initialize_network(plugin)
    finally:
        pydevd.time = time
    if role == "injected":
        debugger.ready_to_run = True
    if not wait_for_breakpoints(debugger):
        return None
    debugger.start_auxiliary_daemon_threads()
    pydevd.settrace(suspend=False, notify_stdin=False)
    debugger.on_breakpoints_changed()
    return debugger


def after_dispose(debugger, *actions):
    dispose, pending = debugger.dispose_and_kill_all_pydevd_threads, list(actions)

    def dispose_and_act(*args, **kwargs):
        dispose(*args, **kwargs)
        while pending:
            pending.pop()()

    debugger.dispose_and_kill_all_pydevd_threads = dispose_and_act


def show_output(debugger):
    global early_output
    from _pydevd_bundle.pydevd_daemon_thread import run_as_pydevd_daemon_thread

    early_output = early_output or output.for_stdout()
    if early_output:
        debugger.debugmcp_show_output = early_output.show
        run_as_pydevd_daemon_thread(debugger, early_output.keep_showing, debugger)


def new_debugger(pydevd, untraced):
    """A fork, or an earlier attach, leaves what pydevd knew of this thread and of the program's code."""
    if hasattr(pydevd, "debugmcp_started"):
        pydevd.settrace_forked(setup_tracing=False)
        if getattr(pydevd, "PYDEVD_USE_SYS_MONITORING", False):
            pydevd.pydevd_sys_monitoring.reset_thread_local_info()
    pydevd.debugmcp_started = getattr(pydevd, "debugmcp_started", 0) + 1
    debugger = pydevd.PyDB()
    # Its caches are stamped with this count of changes.
    debugger.mtime = pydevd.debugmcp_started * 10_000_000
    debugger.dont_trace_external_files = lambda path: path.startswith(untraced) or path.endswith(CODE_NAME)
    # Both only delay the program's end.
    debugger._create_check_output_thread = lambda: None
    debugger._PyDB__wait_for_threads_to_finish = lambda _timeout: None
    return debugger


def wait_for_breakpoints(debugger):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not debugger.ready_to_run:
        if debugger.pydb_disposed or time.monotonic() > deadline:
            debugger.dispose_and_kill_all_pydevd_threads(wait=False)
            return False
        debugger.process_internal_commands()
        time.sleep(0.001)
    return True
