"""Answers the plugin's requests, one at a time, on the thread that the engine wants."""

import contextlib
import os
import sys
import threading

from . import breakpoints, code, engine, frames, points, stdin, steps, stops, streams, stub, variables, watchpoints, wire
from .errors import DebugError
from .settings import settings

CHANGES_BREAKPOINTS = {
    "setBreakpoints": breakpoints.set_lines,
    "setFunctionBreakpoints": breakpoints.set_functions,
    "setTraps": breakpoints.set_traps,
    "setDataBreakpoints": watchpoints.set_all,
}
HANDLERS = {
    **CHANGES_BREAKPOINTS,
    **engine.REQUESTS,
    "noteLibraries": stops.note_libraries,
    "announceStop": stops.announce_stop,
    "announceExit": stops.announce_exit,
    "dataBreakpointInfo": watchpoints.describe,
    "stackTrace": frames.stack_trace,
    "beginMove": steps.begin,
    "move": steps.move,
    "isReachable": stub.is_reachable,
    "scopes": variables.scopes,
    "variables": variables.children,
    "evaluate": variables.evaluate,
    "setExpression": variables.assign,
    "returnValue": variables.return_value,
    "addressOf": code.address_of,
    "readMemory": code.read_memory,
    "writeMemory": code.write_memory,
    "disassemble": code.disassemble,
    "loadedSources": code.loaded_sources,
    "writeStdin": stdin.write,
    "hasUserCode": code.has_user_code,
}


def start(given, debugger):
    settings.update(given)
    wire.connect(settings["port"])
    engine.set_up(debugger, streams.open_all(), _announce_stop)
    _enter_working_directory()
    engine.spawn(_serve)


def _enter_working_directory():
    """The engines open a library that the program loads by a relative path from their own. Python must not import from it."""
    sys.path[:] = filter(os.path.isabs, sys.path)
    with contextlib.suppress(OSError, KeyError):
        os.chdir(settings["cwd"])


def _announce_stop():
    try:
        stops.announce_stop()
    except Exception as error:
        wire.emit("lost", reason=str(error))


def _serve():
    for request in wire.requests():
        job = _Job(request)
        engine.post(job.run, request["command"] in (*CHANGES_BREAKPOINTS, "detach"))
        job.answered.wait()


class _Job:
    def __init__(self, request):
        self.request = request
        self.answered = threading.Event()

    def run(self):
        command, arguments = self.request["command"], self.request["arguments"]
        try:
            body = self.raw_command(**arguments) if command == "rawCommand" else HANDLERS[command](**arguments)
            if command in CHANGES_BREAKPOINTS:
                stops.note_breakpoints()
            self.answer(success=True, body=body)
        except TimeoutError:
            self.answer(success=False, message="timeout", body={"code": "timeout"})
        except DebugError as error:
            self.answer(success=False, message=str(error), body={"code": error.code, "advice": error.advice})
        except (Exception, KeyboardInterrupt) as error:
            self.answer(success=False, message=str(error) or type(error).__name__)

    def raw_command(self, command, frameId=None):
        def on_resume(output):
            steps.is_moving = True
            wire.emit("continued", threadId=0, allThreadsContinued=True)
            self.answer(success=True, body={"output": output})

        points.insert_all()
        output = engine.console(command, frames.get(frameId) if frameId else None, on_resume)
        if not self.answered.is_set():
            watchpoints.reread()
            breakpoints.announce_bindings()
            points.lift_all()
        return {"output": output}

    def answer(self, **outcome):
        if not self.answered.is_set():
            wire.answer(self.request, **outcome)
            self.answered.set()
