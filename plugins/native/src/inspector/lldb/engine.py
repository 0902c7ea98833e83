"""The program as LLDB holds it."""

import contextlib
import itertools
import os
import re
import signal
import sys
import threading

import lldb

from .frame import Frame, place_in
from .halt import Halt
from .settings import is_users, settings
from .values import Type, Value

NAME = "lldb"
ENDING = r"read packet: \$([WX])([0-9a-f]{1,2})[;#]"

_debugger = None
_last_stop = None


def set_up(debugger, stdio, _announce):
    global _debugger
    _debugger = debugger
    # lldb-dap would die of a write to a stub that has just ended with its program, or to a server that was killed.
    # A handler, since an ignored signal would stay so in the program. Only Python's main thread may set one.
    with contextlib.suppress(ValueError, AttributeError):
        signal.signal(signal.SIGPIPE, lambda *_: None)
    for name, path in zip(("input", "output", "error"), stdio or ()):
        lldb.SBDebugger.SetInternalVariable("target.%s-path" % name, path, debugger.GetInstanceName())


def spawn(work):
    threading.Thread(target=work, daemon=True).start()


def post(job, _needs_stop):
    job()


def target():
    return _debugger.GetSelectedTarget()


def _process():
    return target().GetProcess()


def _has_executable():
    """LLDB takes that of the local process with the stub's process id, which may be quite another."""
    named = ask_stub("qXfer:exec-file:read::0,fff")
    if named is None:
        raise ConnectionError("No stub answers there")
    path = target().GetExecutable().fullpath
    return {"answer": bool(path) and (not named.startswith("l/") or named[1:] == path)}


def _threads():
    """While the program runs, these are the threads of its last stop, without their names."""
    return {"threads": [{"id": each.GetThreadID(), "name": each.GetName() or "thread"} for each in _process()]}


def _detach_at_exit():
    """LLDB would kill a program that its gdbserver has started. Before version 17 it has no such hook."""
    if hasattr(_debugger, "SetDestroyCallback"):
        process = _process()
        _debugger.SetDestroyCallback(lambda _: process.Detach())


def _prepare_launch():
    from . import sigpipe

    # For a library that the program loads by a relative path, from wherever it is by then.
    _quietly("settings set target.exec-search-paths /proc/%d/cwd" % local_pid())
    sigpipe.restore_default()


def _interrupt():
    """LLDB's own pause is mostly lost while it passes over the hits of a false condition."""
    pid = sys.platform == "linux" and local_pid()
    if pid:
        os.kill(pid, signal.SIGSTOP)
    return {"answer": bool(pid)}


def _has_missed_end():
    """lldb-server reaps a program that dies while it stands still, and tells nobody."""
    return {"answer": _process().GetState() == lldb.eStateStopped and not re.search(ENDING, _packets())}


REQUESTS = {
    "detachAtExit": _detach_at_exit,
    "hasExecutable": _has_executable,
    "hasMissedEnd": _has_missed_end,
    "interrupt": _interrupt,
    "prepareLaunch": _prepare_launch,
    "threads": _threads,
}


def console(command, frame, on_resume):
    process, result = _process(), lldb.SBCommandReturnObject()
    if frame:
        process.SetSelectedThreadByID(frame.thread)
        process.GetSelectedThread().SetSelectedFrame(frame.raw.GetFrameID())
    before = process.GetStopID()
    _debugger.GetCommandInterpreter().HandleCommand(command, result)
    if not result.Succeeded():
        raise ValueError(re.sub(r"^error: ", "", (result.GetError() or "the command failed").strip()))
    output = (result.GetOutput() or "") + (result.GetError() or "")
    resumes = lldb.eReturnStatusSuccessContinuingNoResult, lldb.eReturnStatusSuccessContinuingResult
    if frame and (result.GetStatus() in resumes or process.GetStopID() != before):
        on_resume(output)
    return output


def drop_unfinished_step(thread):
    """LLDB would take up a step that a breakpoint had cut short, and stop where that ends."""
    process = _process()
    if thread and process.SetSelectedThreadByID(thread):
        _quietly("thread plan discard 1")


def take_halts():
    """Threads can stop together. Each stop is told once."""
    global _last_stop
    process = _process()
    if process.GetState() not in (lldb.eStateStopped, lldb.eStateCrashed) or process.GetStopID() == _last_stop:
        return []
    # The state lags behind a resume. No thread is valid while the program runs.
    if not process.GetSelectedThread().IsValid():
        return []
    _last_stop = process.GetStopID()
    halted = [thread for thread in process if thread.GetStopReason() > lldb.eStopReasonNone]
    return [_halt_of(thread) for thread in halted or [process.GetSelectedThread()]]


def frames(thread):
    raw = _process().GetThreadByID(thread)
    if not raw.IsValid():
        raise LookupError("there is no thread %d" % thread)
    for frame in itertools.takewhile(lldb.SBFrame.IsValid, map(raw.GetFrameAtIndex, itertools.count())):
        yield Frame(thread, frame)


def has_thread(number):
    return _process().GetThreadByID(number).IsValid()


def has_point(keys):
    return any(isinstance(key, tuple) for key in keys) or any(each.GetID() in keys for each in target().breakpoints)


def returned_value():
    values = (thread.GetStopReturnValue() for thread in _process())
    return next((Value(value) for value in values if value.IsValid()), None)


def fatal_signal():
    """LLDB gives a signal's number as the exit code. Only the stub's last packet tells the two apart."""
    ending = re.search(ENDING, _packets())
    if not ending or ending[1] == "W":
        return None
    return _process().GetUnixSignals().GetSignalAsCString(int(ending[2], 16)) or "a signal"


def local_pid():
    is_live = "core" not in (_process().GetPluginName() or "")
    return _process().GetProcessID() if is_live and not settings["isRemote"] else None


def pass_trap(is_passed):
    signals = _process().GetUnixSignals()
    signals.SetShouldSuppress(signals.GetSignalNumberFromName("SIGTRAP"), not is_passed)


def has_dropped_move():
    return False


def is_running():
    return _process().GetState() in (lldb.eStateRunning, lldb.eStateStepping)


def ask_stub(packet):
    """Nothing, if the connection is lost. LLDB shows that as an empty reply, which `?` never gets."""

    def send(text):
        reply = re.search("response: (.*)", _quietly("process plugin packet send " + text))
        return reply[1] if reply else ""

    return send(packet) or ("" if send("?") else None)


def word_size():
    return target().GetAddressByteSize()


def read(address, count):
    error = lldb.SBError()
    data = _process().ReadMemory(address, count, error)
    if error.Fail() or len(data) < count:
        raise ValueError("cannot read the memory at %#x" % address)
    return data


def write(address, data):
    error = lldb.SBError()
    _process().WriteMemory(address, data, error)
    if error.Fail():
        raise ValueError("cannot write the memory at %#x" % address)


def bytes_at(address, count):
    return Type(target().GetBasicType(lldb.eBasicTypeUnsignedChar).GetArrayType(count), target()).at(address)


def instructions(address, count):
    held = target()
    return _described(held.ReadInstructions(held.ResolveLoadAddress(address), count))


def code_between(start, _end):
    return _described(_resolve(start).GetFunction().GetInstructions(target()))


def function_bounds(address):
    function = _resolve(address).GetFunction()
    if not function.IsValid():
        return None
    return address_in_use(function.GetStartAddress()), address_in_use(function.GetEndAddress())


def first_line_of_function(address):
    """Nothing for inlined code."""
    if inlined_at(address) is None:
        return _resolve(address).GetFunction().GetStartAddress().GetLineEntry().GetLine()
    return None


def inlined_at(address):
    """Where the inlined copy of a function that holds this address starts."""
    block = _resolve(address).GetBlock().GetContainingInlinedBlock()
    return address_in_use(block.GetRangeStartAddress(0)) if block.IsValid() else None


def address_in_use(address):
    """The one in its file, until that is loaded."""
    loaded = address.GetLoadAddress(target())
    return address.GetFileAddress() if loaded == lldb.LLDB_INVALID_ADDRESS else loaded


def _resolve(address):
    loaded = target().ResolveLoadAddress(address)
    return loaded if loaded.GetSection().IsValid() else target().ResolveFileAddress(address)


def _described(code):
    held = target()
    for each in code:
        comment = each.GetComment(held)
        text = "%s %s%s" % (each.GetMnemonic(held), each.GetOperands(held), comment and " ; " + comment)
        yield each.GetAddress().GetLoadAddress(held), text


def place_of(address):
    return place_in(target().ResolveLoadAddress(address).GetLineEntry())


def row_at(address):
    """Where its row of the line table starts and ends."""
    row = target().ResolveLoadAddress(address).GetLineEntry()
    return (address_in_use(row.GetStartAddress()), address_in_use(row.GetEndAddress())) if row else (address, address)


def symbol_at(address):
    return target().ResolveLoadAddress(address).GetSymbol().GetName()


def symbol_address(name):
    symbols = (each.GetSymbol() for each in target().FindSymbols(name))
    defined = [each for each in symbols if each.GetStartAddress().IsValid()]
    return defined[0].GetStartAddress().GetLoadAddress(target())


def function_address(name):
    starts = [each.GetSymbol().GetStartAddress() for each in target().FindFunctions(name) if not each.GetBlock().IsInlined()]
    starts.sort(key=lambda start: not is_users(place_in(start.GetLineEntry())[0]))
    return starts[0].GetLoadAddress(target()) if starts else None


def source_files():
    for module in target().modules:
        for unit in map(module.GetCompileUnitAtIndex, range(module.GetNumCompileUnits())):
            files = map(unit.GetSupportFileAtIndex, range(unit.GetNumSupportFiles()))
            yield from (file.fullpath for file in files if file.fullpath)


def _packets():
    return _quietly("process plugin packet history")


def _quietly(command):
    result = lldb.SBCommandReturnObject()
    _debugger.GetCommandInterpreter().HandleCommand(command, result)
    return result.GetOutput() or ""


def _signal_code(thread):
    return thread.GetSiginfo().GetChildMemberWithName("si_code").GetValueAsSigned(1)


def _halt_of(thread):
    halt, reason = Halt(thread.GetThreadID()), thread.GetStopReason()
    data = [thread.GetStopReasonDataAtIndex(index) for index in range(thread.GetStopReasonDataCount())]
    if reason == lldb.eStopReasonBreakpoint:
        halt.keys = set(data[::2])
    elif reason == lldb.eStopReasonWatchpoint:
        halt.keys = {("watch", data[0])}
    elif reason in (lldb.eStopReasonSignal, lldb.eStopReasonException):
        halt.description = thread.GetStopDescription(512)
        is_signal = reason == lldb.eStopReasonSignal
        halt.signal = _process().GetUnixSignals().GetSignalAsCString(data[0]) if is_signal else halt.description.split()[0]
        halt.was_sent = halt.signal == "SIGTRAP" and _signal_code(thread) <= 0
        fault = re.search(r"address[=:] ?(0x[0-9a-f]+)", halt.description)
        halt.fault_address = int(fault[1], 16) if fault else None
    else:
        halt.has_arrived = reason in (lldb.eStopReasonPlanComplete, lldb.eStopReasonTrace)
    return halt
