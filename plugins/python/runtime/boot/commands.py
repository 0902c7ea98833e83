"""Under a command, a process gets its debugger when it comes to the user's code. Until then it runs at full speed."""

from __future__ import annotations

import _socket
import builtins
import os
import sys

from . import children, dial, failures, imports
from .after_import import after_import
from .settings import PORT, TOKEN  # pyright: ignore[reportMissingImports]
from .user_code import UserCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

real_exec = builtins.exec


def ask(question: str, *facts: str) -> list[str]:
    """Texts go in hex, since `json` and `socket` would double the time that Python takes to start."""
    words = ", ".join('"%s"' % os.fsencode(fact).hex() for fact in facts)
    line = '{"token": "%s", "role": "%s", "pid": %d, "facts": [%s]}\n' % (TOKEN, question, os.getpid(), words)
    plugin = _socket.socket()
    try:
        plugin.settimeout(dial.PATIENCE_SECONDS)
        plugin.connect(("127.0.0.1", PORT))
        plugin.sendall(line.encode())
        answer = b"".join(iter(lambda: plugin.recv(65536), b""))
    except OSError:
        return []
    finally:
        plugin.close()
    return [os.fsdecode(word) for word in answer.split(b"\0")] if answer else []


def watch() -> None:
    answer = ask("started", dial.command_line())
    if answer:
        # tox and the like give their commands an environment of their own.
        after_import("subprocess", children.pass_hook_on)
        Watcher(UserCode(answer[: answer.index("")], answer[answer.index("") + 1 :])).start()


class Watcher:
    """Every file but the main script is run by `exec`. An audit hook would see that too, but could never be removed."""

    def __init__(self, user_code: UserCode) -> None:
        self.user_code = user_code
        self.has_started = self.has_joined = False
        # Calling it looks up `__call__`, which returns the real one. So it adds no frame, and `exec` sees its caller.
        members = {"__call__": property(self.before_exec), "__getattr__": lambda _, name: getattr(real_exec, name)}
        self.stand_in: Any = type("exec", (), {**members, "__reduce__": lambda _: "exec", "__module__": "builtins"})()

    def start(self) -> None:
        sys.setprofile(self.until_main)

    def until_main(self, frame: FrameType, event: str, _arg: Any) -> None:
        """What `site` runs, such as the user's own sitecustomize, runs in every process, and so does not count."""
        self.has_started |= event == "call" and frame.f_back is None
        if event != "call" or not self.has_started:
            return
        code = frame.f_code
        if code.co_name == "<module>" and self.is_wanted(code):
            sys.setprofile(None)
            self.join(frame)
        elif frame.f_globals.get("__name__") == "__main__" or code.co_name == "_run_module_as_main":
            sys.setprofile(None)
            builtins.exec = self.stand_in

    def before_exec(self, _stand_in: Any) -> Any:
        caller = sys._getframe().f_back
        if self.has_joined or caller is None:
            return real_exec
        is_import = caller.f_code.co_name == "_call_with_frames_removed"
        code = caller.f_locals["args"][0] if is_import else None
        if type(code) is not type(caller.f_code) or self.is_wanted(code):  # pyright: ignore[reportArgumentType]
            self.at_next_module(caller)
        return real_exec

    def at_next_module(self, caller: FrameType) -> None:
        def on_event(frame: FrameType, event: str, _arg: Any) -> None:
            is_module = event == "call" and frame.f_back is caller
            if is_module or frame is caller:
                set_hook(None)
            if is_module and self.is_wanted(frame.f_code):
                self.join(frame)

        # A profiler may have the one, and coverage the other.
        set_hook = sys.setprofile if sys.getprofile() is None else sys.settrace if sys.gettrace() is None else bool
        set_hook(on_event)

    def is_wanted(self, code: CodeType) -> bool:
        is_empty = code.co_filename.endswith("__init__.py") and set(code.co_names) <= {"__doc__"}
        return not is_empty and not self.has_joined and self.user_code.has(code.co_filename)

    def join(self, frame: FrameType) -> None:
        self.has_joined = True
        if builtins.exec is self.stand_in:
            builtins.exec = real_exec
        children.hide_hook()
        answer = ask("joining", dial.command_line(), str(sys.version_info[1]), own_debugpy())
        if not answer:
            return
        imports.debugpy_home, stops_at_entry = answer
        other = OtherTracer(frame) if sys.gettrace() else None
        children.join_as_child(stops_at_entry=bool(stops_at_entry))
        if other and not other.restore(may_rest=not stops_at_entry):
            ask("displaced", dial.command_line())
        if stops_at_entry and children.current:
            sys.modules["pydevd"].settrace(suspend=True, stop_at_frame=frame)


class OtherTracer:
    """Before Python 3.12 a thread has one trace function. Coverage keeps it, unless there are breakpoints."""

    def __init__(self, frame: FrameType | None) -> None:
        self.function = sys.gettrace()
        self.threading = vars(sys.modules.get("threading", sys))
        self.for_threads = self.threading.get("_trace_hook")
        if self.for_threads:
            # It would measure the debugger's threads.
            self.threading["_trace_hook"] = None
        self.frames: list[tuple[FrameType, Any]] = []
        while frame:
            self.frames.append((frame, frame.f_trace))
            frame = frame.f_back

    def restore(self, *, may_rest: bool) -> bool:
        if sys.gettrace() is not self.function:
            if not (may_rest and failures.give_way(self.function)):
                return False
            for frame, function in self.frames:
                frame.f_trace = function
        if self.for_threads:
            self.threading["_trace_hook"] = self.for_threads
        return True


def own_debugpy() -> str:
    """The folder that has it, or nothing."""
    return next((each for each in sys.path if os.path.isfile(os.path.join(each, "debugpy", "_version.py"))), "")
