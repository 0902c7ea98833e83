"""The program as gdb holds it. gdb's DAP swallows the error of a failed step, so the moves are made here too."""

import contextlib
import os
import re
import shlex
import signal
import sys

import gdb

from . import calls, patches
from .frame import Frame, all_threads, place_in, switch_to, thread_of
from .halt import Halt
from .values import Type, Value, unreadable

COMMAND_TIMEOUT_MS = 25000
SI_KERNEL = 0x80
MOVES = {"continue": "continue", "next": "next", "stepIn": "step", "stepOut": "finish"}

NAME = "gdb"

_stdio = None
_announce = None
# An attach ends in a stop that nobody is to hear of before the breakpoints are set.
_is_announcing = False
_halts = []
_is_running = False
# Work that waits for the program to stand still.
_waiting = []
_on_resume = None
_history_before_finish = None
_returned = None
_owes_trap = False


def set_up(_debugger, stdio, announce):
    global _stdio, _announce
    _stdio, _announce = stdio, announce
    gdb.events.stop.connect(_on_stop)
    gdb.events.cont.connect(_on_continue)
    gdb.events.exited.connect(lambda _: _stand_still())


def spawn(work):
    gdb.Thread(target=work, daemon=True).start()


def post(job, needs_stop):
    def run():
        # gdbserver listens to nothing else while its program runs, and a patch must be out before breakpoints change.
        if needs_stop and _is_running and (patches.is_patched() or not _is_local()):
            _waiting.append(job)
            calls.interrupt()
        else:
            job()

    gdb.post_event(run)


def _announce_stops():
    """Sooner than by way of gdb's own DAP, which need not tell of them then."""
    global _is_announcing
    _is_announcing = True
    with contextlib.suppress(AttributeError, KeyError):
        gdb.events.stop.disconnect(sys.modules["gdb.dap.events"]._on_stop)
        gdb.events.cont.disconnect(sys.modules["gdb.dap.events"]._cont)
        gdb.events.breakpoint_modified.disconnect(sys.modules["gdb.dap.breakpoint"]._bp_modified)


def _launch(args, env, cwd):
    _announce_stops()
    inferior = gdb.selected_inferior()
    inferior.clear_env()
    for name, value in env.items():
        inferior.set_env(name, value)
    # The shell that starts the program may drop a variable whose name it could not use.
    odd = [shlex.quote("%s=%s" % each) for each in env.items() if not re.fullmatch(r"[A-Za-z_]\w*", each[0], re.A)]
    if odd and _stdio and "=" not in inferior.progspace.filename:
        gdb.set_parameter("exec-wrapper", " ".join(["/usr/bin/env", "--", *odd]))
    gdb.set_parameter("cwd", cwd)
    if _stdio:
        redirections = [sign + shlex.quote(path) for sign, path in zip(("<", ">", "2>"), _stdio)]
        inferior.arguments = " ".join([*map(shlex.quote, args), *redirections])
    else:
        inferior.arguments = args
    # For a library that the program loads by a relative path, from wherever it is by then.
    link = _stdio[0] + ".cwd" if _stdio else cwd
    gdb.set_parameter("solib-search-path", link)
    gdb.execute("run &", to_string=True)
    if _stdio:
        os.symlink("/proc/%d/cwd" % inferior.pid, link)
    return {"pid": inferior.pid}


def _open(command=None):
    """Attaches or connects. A core dump is loaded already."""
    if command:
        gdb.execute(command, to_string=True)
    elif gdb.selected_thread() is None:
        raise ValueError("`coreFile` is no core dump")
    gdb.execute("define hook-quit\npython import %s as engine; engine.detach()\nend" % __name__)
    _stand_still()
    _announce_stops()
    _halts[:] = [Halt(gdb.selected_thread().global_num)]
    if gdb.selected_inferior().connection.type == "core":
        _add_signal(_halts[0], _signal_of_core())


def move(command, threadId, granularity):
    global _history_before_finish
    switch_to(threadId)
    frame = gdb.newest_frame()
    frame.select()
    words = MOVES[command]
    if words in ("next", "step"):
        # gdb cannot step through code whose bounds it does not know.
        words = words + "i" if granularity == "instruction" else words if frame.name() else "finish"
    if words == "finish" and frame.older() is None:
        words = "continue"
    if words == "finish" and frame.function() and unreadable(frame.function().type.target() or frame.function().type):
        words = "until *%#x" % frame.older().pc()
    _history_before_finish = gdb.history_count() if words == "finish" else None
    with _passing_owed_trap():
        gdb.execute(words + " &", to_string=True)


def detach():
    """gdb would kill a program that its gdbserver has started."""
    for command in "detach", "disconnect":
        try:
            gdb.execute(command, to_string=True)
            return
        except gdb.error:
            continue


def _threads():
    alive = sorted((number, thread) for number, thread in all_threads().items() if thread.is_valid())
    return {"threads": [{"id": number, "name": thread.name or "thread"} for number, thread in alive]}


def _pause():
    if _is_running:
        calls.interrupt()


REQUESTS = {"threads": _threads, "interrupt": _pause, "start": _launch, "open": _open, "detach": detach}


def console(command, frame, on_resume):
    global _on_resume
    if frame:
        frame.select()
    _on_resume = on_resume
    try:
        with gdb.with_parameter("print frame-info", "auto"), gdb.with_parameter("print frame-arguments", "scalars"):
            with calls.limited(COMMAND_TIMEOUT_MS):
                return gdb.execute(command, to_string=True)
    finally:
        _on_resume = None


def drop_unfinished_step(_thread):
    """gdb has done so itself."""


def take_halts():
    halts, _halts[:] = _halts[:], []
    return halts


def frames(thread):
    switch_to(thread)
    raw = gdb.newest_frame()
    while raw:
        yield Frame(thread, raw)
        try:
            raw = raw.older()
        except gdb.error:
            return


def has_thread(number):
    return thread_of(number) is not None


def has_point(keys):
    return any(point.number in keys for point in gdb.breakpoints())


def returned_value():
    return None if _returned is None else Value(_returned)


def fatal_signal():
    number = gdb.convenience_variable("_exitsignal")
    # gdb's DAP tells of a lost connection as of an exit with code 0.
    if number is None and gdb.convenience_variable("_exitcode") is None:
        raise ConnectionError("it lost hold of the program")
    return None if number is None else _signal_name(int(number))


def local_pid():
    return gdb.selected_inferior().pid if _is_local() else None


def pass_trap(is_passed):
    global _owes_trap
    _owes_trap = is_passed


@contextlib.contextmanager
def _passing_owed_trap():
    """Only for the resume itself, or the program would get gdb's own traps too."""
    global _owes_trap
    if not _owes_trap:
        yield
        return
    _owes_trap = False
    gdb.execute("handle SIGTRAP pass", to_string=True)
    try:
        yield
    finally:
        gdb.execute("handle SIGTRAP nopass", to_string=True)


def has_dropped_move():
    """An error while gdb handles an event, such as that of a dead program, ends the move without a stop."""
    thread = gdb.selected_thread()
    if thread and thread.is_valid() and not thread.is_exited():
        return thread.is_stopped()
    try:
        return not any(each.is_running() for each in gdb.selected_inferior().threads())
    except gdb.error:
        # A stub gives no list of threads while its program runs.
        return False


def is_running():
    return _is_running and not has_dropped_move()


def ask_stub(packet):
    """Nothing, if the connection is lost."""
    try:
        return gdb.selected_inferior().connection.send_packet(packet).decode("latin-1")
    except (gdb.error, AttributeError):
        return None


def word_size():
    return gdb.selected_inferior().architecture().integer_type(8).pointer().sizeof


def read(address, count):
    return bytes(gdb.selected_inferior().read_memory(address, count))


def write(address, data):
    gdb.selected_inferior().write_memory(address, data)


def bytes_at(address, count):
    return Type(gdb.selected_inferior().architecture().integer_type(8, False).array(count - 1)).at(address)


def instructions(address, count):
    architecture = gdb.selected_inferior().architecture()
    for index in range(count):
        try:
            [instruction] = architecture.disassemble(address)
        except gdb.error:
            if index == 0:
                raise
            return
        yield address, instruction["asm"]
        address += instruction["length"]


def code_between(start, end):
    return [(each["addr"], each["asm"]) for each in gdb.selected_inferior().architecture().disassemble(start, end - 1)]


def function_bounds(address):
    blocks = _function_blocks(address)
    return (blocks[-1].start, blocks[-1].end) if blocks else None


def first_line_of_function(address):
    """Nothing for inlined code."""
    blocks = _function_blocks(address)
    return place_of(blocks[0].start)[1] if len(blocks) == 1 else None


def inlined_at(address):
    """Where the inlined copy of a function that holds this address starts."""
    blocks = _function_blocks(address)
    return blocks[0].start if len(blocks) > 1 else None


def _function_blocks(address):
    """From the innermost inlined function to the real one."""
    blocks, block = [], gdb.block_for_pc(address)
    # A lambda's block lies inside that of the function around it, and its code does not.
    while block and block.start <= address < block.end:
        blocks.extend([block] if block.function else [])
        block = block.superblock
    return blocks


def place_of(address):
    return place_in(gdb.find_pc_line(address))


def row_at(address):
    """Where its row of the line table starts and ends."""
    row = gdb.find_pc_line(address)
    return (row.pc, row.last + 1) if row.last else (address, address)


def symbol_at(address):
    match = re.search(r"<(.*?)(\+\d+)?>$", gdb.format_address(address))
    return match and match[1]


def symbol_address(name):
    with gdb.with_parameter("language", "c"):
        return int(gdb.parse_and_eval("&'%s'" % name))


def function_address(name):
    if not re.fullmatch(r"[^\W\d][\w:]*", name):
        return None
    try:
        value = Value(gdb.parse_and_eval(name))
    except gdb.error:
        return None
    return value.address if value.kind == "function" else None


def source_files():
    return (each.get("fullname", each["file"]) for each in gdb.execute_mi("-file-list-exec-source-files")["files"])


def _is_local():
    connection = gdb.selected_inferior().connection
    return connection is None or connection.type == "native"


def _on_continue(_event):
    global _is_running
    if calls.is_calling:
        return
    _is_running = True
    if _on_resume:
        _on_resume("")


def _on_stop(event):
    global _history_before_finish, _returned
    if calls.is_calling:
        return
    has_returned = _history_before_finish is not None and gdb.history_count() > _history_before_finish
    _returned, _history_before_finish = gdb.history(0) if has_returned else None, None
    halt = Halt(gdb.selected_thread().global_num)
    ours = patches.own_keys()
    is_own_fault = patches.take_out(getattr(event, "stop_signal", None))
    if isinstance(event, gdb.SignalEvent):
        _add_signal(halt, None if is_own_fault else event.stop_signal)
    elif _is_programs_trap(event):
        halt.signal, halt.was_sent = "SIGTRAP", int(gdb.convenience_variable("_siginfo")["si_code"]) <= 0
    elif isinstance(event, gdb.BreakpointEvent):
        halt.keys = {point.number for point in event.breakpoints if point.is_valid() and getattr(point, "is_due", True)} - ours
    else:
        halt.has_arrived = True
    _halts[:] = [halt]
    _stand_still()
    if _is_announcing:
        gdb.post_event(_announce)


def _is_programs_trap(event):
    """gdb gives no reason for a SIGTRAP that is not of its own making. Before version 15 it gives none for a step either."""
    if isinstance(event, gdb.BreakpointEvent) or getattr(event, "details", None) or not _is_local():
        return False
    try:
        info = gdb.convenience_variable("_siginfo")
        code = int(info["si_code"])
        return int(info["si_signo"]) == signal.SIGTRAP and (code <= 0 or (code == SI_KERNEL and _follows_trap()))
    except (gdb.error, TypeError):
        return False


def _follows_trap():
    return read(gdb.newest_frame().pc() - 1, 1) == b"\xcc"


def _stand_still():
    global _is_running
    _is_running = False
    while _waiting:
        gdb.post_event(_waiting.pop(0))


def _add_signal(halt, name):
    halt.signal = name
    if name in ("SIGSEGV", "SIGBUS"):
        halt.fault_address = _siginfo("_sigfault", "si_addr")


def _siginfo(group, name):
    try:
        return int(gdb.convenience_variable("_siginfo")["_sifields"][group][name])
    except (gdb.error, TypeError):
        return None


def _signal_of_core():
    try:
        return _signal_name(int(gdb.convenience_variable("_siginfo")["si_signo"]))
    except (gdb.error, TypeError):
        return "SIGSTOP"


def _signal_name(number):
    return next((each.name for each in signal.Signals if each == number), "SIG%d" % number)
