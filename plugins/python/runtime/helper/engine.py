"""pydevd's internals, alike for debugpy 1.6 and 1.8. What is missing fails on import, before anything is changed."""

import _thread
import gc
import operator
import os
import sys
import threading
import time
import types

import debugpy
import pydevd
import pydevd_file_utils
import pydevd_tracing
from _pydevd_bundle import pydevd_additional_thread_info
from _pydevd_bundle import pydevd_comm_constants as codes
from _pydevd_bundle.pydevd_additional_thread_info import set_additional_thread_info as info_of
from _pydevd_bundle.pydevd_constants import PYTHON_SUSPEND, STATE_RUN, STATE_SUSPEND
from pydevd_file_utils import get_abs_path_real_path_and_base_from_frame as paths_of

debugger = pydevd.get_global_debugger()
USES_MONITORING = getattr(pydevd, "PYDEVD_USE_SYS_MONITORING", False)
TRACES_BY_THREAD = "thread_ident" in debugger.set_trace_for_frame_and_parents.__code__.co_varnames
monitoring = pydevd.pydevd_sys_monitoring if USES_MONITORING else None
is_any_stepping = pydevd_additional_thread_info.any_thread_stepping if USES_MONITORING else bool
OWN_FILE = str(pydevd.__file__)
OWN_FOLDERS = (os.path.dirname(debugpy.__file__) + os.sep,)
NO_STEP = -1
HALTING_STEP = codes.CMD_THREAD_SUSPEND if USES_MONITORING else codes.CMD_STEP_INTO


def original(module, name):
    """As it was before gevent, if the program has had that patch the module."""
    saved = getattr(sys.modules.get("gevent.monkey"), "saved", {})
    return saved.get(module.__name__, {}).get(name) or getattr(module, name)


# The program may replace any of these later, as gevent and tests with mocks do.
allocate_lock, get_ident = original(_thread, "allocate_lock"), original(_thread, "get_ident")
start_thread = getattr(_thread, "_original_start_new_thread", None) or original(_thread, "start_new_thread")
sleep, monotonic, getpid = original(time, "sleep"), time.monotonic, os.getpid
settrace = pydevd_tracing.TracingFunctionHolder._original_tracing or sys.settrace
Thread, JOIN_CODE = threading.Thread, threading.Thread.join.__code__
MAIN_THREAD = threading.main_thread()
MAIN_IDENT = MAIN_THREAD.ident


def ident_of(thread):
    return MAIN_IDENT if thread is MAIN_THREAD else thread.ident


def current_thread():
    ident = get_ident()
    return MAIN_THREAD if ident == MAIN_IDENT else threading._active.get(ident) or threading.current_thread()


def program_threads():
    """Not those that gevent has made greenlets."""
    threads = [thread for thread in list(threading._active.values()) if "is_pydev_daemon_thread" not in vars(thread)]
    if MAIN_THREAD.ident == MAIN_IDENT:
        return threads
    tops = top_frames()
    return [MAIN_THREAD] + [thread for thread in threads if thread is not MAIN_THREAD and thread.ident in tops]


def run_aside(job):
    """On a thread that the `threading` module does not know of."""

    # pydevd leaves a thread alone that begins in a function of this name.
    def run():
        job()

    start_thread(run, ())


def native_waits():
    """The conditions on which pydevd's threads wait, each with a `wait` that gevent cannot turn into a greenlet's."""
    wait = threading.Condition.wait
    names = dict(wait.__globals__, _allocate_lock=allocate_lock)
    native = types.FunctionType(wait.__code__, names, "wait", wait.__defaults__)
    conditions = (debugger.writer._cmd_queue.not_empty, debugger._py_db_command_thread_event._cond)
    return [(condition, types.MethodType(native, condition)) for condition in conditions]


def halt(thread):
    """It will wait at its next line that is traced."""
    info = info_of(thread)
    info.suspend_type, info.pydev_step_cmd, info.pydev_step_stop = PYTHON_SUSPEND, HALTING_STEP, None
    info.pydev_state = STATE_SUSPEND


def halt_all(waiting):
    """Returns the frames that still run. pydevd's own takes time by the square of the number of threads."""
    threads, tops = program_threads(), top_frames()
    for thread in threads:
        halt(thread)
    if USES_MONITORING:
        monitoring.update_monitor_events(suspend_requested=True)
    running = {thread: first_traced(tops.get(ident_of(thread))) for thread in threads if thread not in waiting}
    for thread, frame in running.items():
        trace(thread, frame)
    if running:
        publish()
    return filter(None, running.values())


def publish():
    """Makes halts and steps take effect in code that sys.monitoring has been told to pass over."""
    if USES_MONITORING:
        info_of(MAIN_THREAD).update_stepping_info()
        monitoring.restart_events()


def is_halted(thread):
    return info_of(thread).pydev_state == STATE_SUSPEND


def step_of(thread):
    info = info_of(thread)
    return info.pydev_step_cmd, info.pydev_step_stop


def let_run(thread, command=NO_STEP, stop_frame=None):
    info = info_of(thread)
    info.pydev_original_step_cmd = info.pydev_step_cmd = command
    info.pydev_step_stop = stop_frame
    info.step_in_initial_location = None
    info.pydev_state = STATE_RUN


def trace(thread, frame):
    """Has a frame and its callers report what the thread's step needs."""
    if TRACES_BY_THREAD:
        debugger.set_trace_for_frame_and_parents(None if thread is None else thread.ident, frame)
    else:
        debugger.set_trace_for_frame_and_parents(frame)


def trace_all():
    """pydevd's own leaves a cycle that keeps every thread's frames alive."""
    for ident, frame in top_frames().items():
        thread = MAIN_THREAD if ident == MAIN_IDENT else threading._active.get(ident)
        if thread is None or "is_pydev_daemon_thread" not in vars(thread):
            trace(thread, frame)


def thread_tracer(thread):
    """pydevd's trace function for any event of a thread, without its watch on the first frame's exceptions."""
    from _pydevd_bundle import pydevd_trace_dispatch as dispatch

    kind = sys.modules[dispatch.fix_top_level_trace_and_get_trace_func.__module__].ThreadTracer
    return kind((debugger, thread, info_of(thread), dispatch.global_cache_skips, dispatch.global_cache_frame_skips))


def traced_path(name):
    """The real path for a code object's file name, or None if pydevd never stops there."""
    paths = pydevd_file_utils.get_abs_path_real_path_and_base_from_file(name)
    is_untraced = debugger._internal_get_file_type(paths) is not None or debugger.dont_trace_external_files(paths[0])
    return None if is_untraced or name == OWN_FILE or paths[0].startswith(OWN_FOLDERS) else paths[1]


def is_own_thread():
    thread = threading._active.get(get_ident())
    if thread is not None and "is_pydev_daemon_thread" in vars(thread):
        return True
    first = list(callers_from(sys._getframe(1)))[-1].f_code
    return (first.co_filename, first.co_name) == (OWN_FILE, "run")


def first_traced(top):
    """pydevd never stops in its own code, nor in a few standard modules such as threading."""
    return next((frame for frame in callers_from(top) if debugger.get_file_type(frame) is None), None)


def is_debugger(frame):
    if frame.f_code.co_filename == "<debugmcp>":
        return True
    return debugger.get_file_type(frame) == debugger.PYDEV_FILE and not frame.f_code.co_filename.startswith("<")


def is_pydevd_file(path):
    return debugger._dont_trace_get_file_type(os.path.basename(path)) == debugger.PYDEV_FILE


def is_library(frame):
    return debugger.apply_files_filter(frame, frame.f_code.co_filename, True)


def callers_from(frame):
    while frame is not None:
        yield frame
        frame = frame.f_back


def current_frames():
    """Python 3.11 can collect garbage while it holds the lock on its list of threads, and then wait for that lock."""
    if sys.version_info[:2] != (3, 11) or not gc.isenabled():
        return sys._current_frames()
    # In one go of compiled code, so that no other thread finds the collector off.
    return list(map(operator.call, (gc.disable, sys._current_frames, gc.enable)))[1]


def top_frames():
    """Never a frame of the caller's own: that would make a cycle, which keeps the program's frames alive."""
    tops, own = current_frames(), get_ident()
    tops[own] = next((frame for frame in callers_from(tops[own]) if frame.f_code.co_filename != pydevd.__file__), None)
    return tops


def top_frame(thread):
    return top_frames().get(ident_of(thread))
