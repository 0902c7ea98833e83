"""Brings the Python processes that this one starts under the debugger, for as long as it is under it itself."""

import os
import sys

from . import crashes, dial, failures
from .settings import FOLDER, FOLLOWS_CHILDREN, IS_COMMAND

current = None
unfollow_commands = None
watches_forks = False


def follow(debugger):
    global current
    current = debugger
    if debugger:
        debugger.debugmcp_is_in_test = failures.is_in_test
        follow_forks()
    if debugger and FOLLOWS_CHILDREN and not IS_COMMAND and "subprocess" in sys.modules:
        follow_commands(debugger, sys.modules["subprocess"])


def join_as_child(name=None, stops_at_entry=False):
    follow(dial.directly("child", name, stops_at_entry))
    if current:
        crashes.watch_worker()


def follow_forks():
    global watches_forks
    if not watches_forks and hasattr(os, "register_at_fork"):
        # Its own hook must come first, or it would forget the threads that ours starts.
        import threading

        watches_forks = True
        os.register_at_fork(before=excuse_our_threads, after_in_child=after_fork)


def excuse_our_threads():
    """Python 3.12 and later warn of a fork in a process that has threads, even if all but one are the debugger's."""
    if current and sys.version_info >= (3, 12):
        import warnings

        from _pydevd_bundle.pydevd_utils import get_non_pydevd_threads

        if len(get_non_pydevd_threads()) == 1:
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)


def after_fork():
    failures.was_started_by_test = failures.is_in_test()
    was_attached = current is None or not current.pydb_disposed
    if current:
        # The copy has the parent's breakpoints and socket, and none of its threads.
        current.pydb_disposed = True
        current.writer.sock.close()
    if unfollow_commands:
        unfollow_commands()
    # subprocess forks in Python only to run a `preexec_fn`.
    if FOLLOWS_CHILDREN and was_attached and sys._getframe(1).f_code.co_name != "_execute_child":
        join_as_child("fork of process %d" % os.getppid())


def follow_commands(debugger, subprocess):
    """A command gets our folder on its PYTHONPATH. `os.environ`, which the program reads, does not."""
    global unfollow_commands
    execute, dispose = subprocess.Popen._execute_child, debugger.dispose_and_kill_all_pydevd_threads
    execute_followed = pass_hook_on(subprocess)

    def unfollow():
        if subprocess.Popen._execute_child is execute_followed:
            subprocess.Popen._execute_child = execute
            if "PYTHONPATH" in os.environ:
                os.putenv("PYTHONPATH", os.environ["PYTHONPATH"])
            else:
                os.unsetenv("PYTHONPATH")

    def unfollow_and_dispose(*args, **kwargs):
        unfollow()
        dispose(*args, **kwargs)

    # For multiprocessing, os.system and the like.
    os.putenv("PYTHONPATH", with_our_folder(None)["PYTHONPATH"])
    unfollow_commands, debugger.dispose_and_kill_all_pydevd_threads = unfollow, unfollow_and_dispose


def pass_hook_on(subprocess):
    execute = subprocess.Popen._execute_child
    env_at = execute.__code__.co_varnames.index("env")

    def execute_followed(*args):
        env = with_our_folder(args[env_at])
        if failures.is_in_test():
            env[failures.IN_TEST] = "1"
        return execute(*args[:env_at], env, *args[env_at + 1 :])

    subprocess.Popen._execute_child = execute_followed
    return execute_followed


def hide_hook():
    """From `os.environ`, which the program reads."""
    others = [entry for entry in os.environ.pop("PYTHONPATH", FOLDER).split(os.pathsep) if entry != FOLDER]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
    if IS_COMMAND:
        os.putenv("PYTHONPATH", with_our_folder(None)["PYTHONPATH"])


def with_our_folder(env):
    env = dict(os.environ if env is None else env)
    names = [name for name in env if name.upper() == "PYTHONPATH"] if os.name == "nt" else ("PYTHONPATH", b"PYTHONPATH")
    own = [os.fsdecode(env.pop(name)) for name in names if name in env]
    env["PYTHONPATH"] = os.pathsep.join([FOLDER] + [each for path in own if path for each in path.split(os.pathsep) if each != FOLDER])
    return env
