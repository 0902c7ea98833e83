"""lldb-server ignores SIGPIPE, and the programs that it starts inherit that. A plain run dies of the signal."""

from __future__ import annotations

import signal

from . import engine
from .signals import has_disposition  # pyright: ignore[reportMissingImports]

SYSCALL = b"\x0f\x05"
RT_SIGACTION = 13
SIGNAL_SET_BYTES = 8
# Stack that a new process has not touched holds zeros, which read as the default action.
UNTOUCHED_DEPTH = 512


def restore_default() -> None:
    """Has the process make one system call before its first instruction. Only on x86-64."""
    if not engine.target().GetTriple().startswith("x86_64") or not has_disposition("SIGPIPE", "Ign"):
        return
    thread = engine.target().GetProcess().GetThreadAtIndex(0)
    frame = thread.GetFrameAtIndex(0)
    pc = frame.GetPC()
    action = frame.GetSP() - UNTOUCHED_DEPTH
    call = {"rax": RT_SIGACTION, "rdi": int(signal.SIGPIPE), "rsi": action, "rdx": 0, "r10": SIGNAL_SET_BYTES}
    registers = {name: frame.FindRegister(name) for name in (*call, "rcx", "r11", "rip")}
    saved = {name: register.GetValueAsUnsigned() for name, register in registers.items()}
    code = engine.read(pc, len(SYSCALL))
    engine.write(pc, SYSCALL)
    try:
        for name, value in call.items():
            registers[name].SetValueFromCString(str(value))
        # LLDB is not told of this step, so it reports no stop.
        engine.ask_stub("vCont;s:%x" % thread.GetThreadID())
    finally:
        engine.write(pc, code)
        for name, value in saved.items():
            registers[name].SetValueFromCString(str(value))
