"""Answers the requests about stops, stacks and values, and leaves the rest to pydevd. It goes when we detach."""

import contextlib
import os
import sys
import traceback
from json import loads

from . import engine, reflect, sources, steps, tracers, uncaught, values
from .breakpoints import Breakpoints
from .deadlines import Deadlines
from .engine import debugger
from .errors import RefusalError
from .outlet import Outlet
from .reports import Reports
from .stacks import Stacks
from .stops import Stops

TOP_FRAMES = 64
# The plugin's own commands.
COMMANDS = {
    "scope": values.scope,
    "children": values.children,
    "code_lines": sources.code_lines,
    "loaded_files": sources.loaded_files,
    "qualified_name": sources.qualified_name,
}
# These run the agent's code.
TIMED = ("evaluate", "assign")


class Helper:
    def __init__(self, journal_path, has_pipes):
        self.has_pipes = has_pipes
        self.outlet = Outlet(debugger.writer.sock)
        self.stops = Stops(self.announce)
        self.stacks = Stacks(self.stops)
        self.deadlines = Deadlines()
        self.undo = contextlib.ExitStack()
        # What is changed outside pydevd. A fork undoes it too.
        self.hooks = contextlib.ExitStack()
        self.reports = Reports(self.outlet, journal_path)
        self.breakpoints = Breakpoints(self.reports)
        self.tracer = self.stops.tracer = tracers.tracer_for(self.stops, self.breakpoints)
        self.commands = dict(
            COMMANDS,
            evaluate=self.evaluate,
            assign=lambda frame, *args: values.assign(frame, *args, *self.exception_at(frame)),
            return_value=self.return_value,
        )
        self.handlers = {
            "threads": lambda _: {"threads": self.stacks.threads()},
            "stackTrace": lambda args: {"stackFrames": self.stacks.stack(args["threadId"], args.get("levels"))},
            "source": lambda args: {"content": sources.text_of(args["source"]["path"])},
            "exceptionInfo": self.exception_info,
            "setBreakpoints": self.set_lines,
            "setFunctionBreakpoints": self.set_functions,
            "pause": self.pause,
            "next": lambda args: self.step(args, steps.OVER),
            "stepIn": lambda args: self.step(args, steps.INTO),
            "stepOut": lambda args: self.step(args, steps.OUT),
        }

    def install(self, just_my_code):
        # In a fork, this may come before the parent's helper has heard of it.
        getattr(engine.pydevd, "debugmcp_unhook", bool)()
        with self.undo as undo:
            self.just_my_code = just_my_code
            if engine.USES_MONITORING:
                undo.callback(engine.monitoring.update_monitor_events)
            undo.callback(self.stops.end)
            undo.callback(self.reports.end)
            undo.callback(self.deadlines.end)
            self.stops.begin()
            self.wrap(debugger.writer, "add_command", self.outlet.take_turns)
            self.wrap(debugger.reader, "process_net_command_json", self.on_message)
            self.wrap(debugger, "set_suspend", lambda _, *args, **kwargs: self.stops.claim(*args, **kwargs))
            self.wrap(debugger, "do_wait_suspend", lambda _, *args, **kwargs: self.stops.seat(*args, **kwargs))
            self.wrap(debugger, "get_exception_breakpoint", unless_exit)
            # Raised exceptions then pass over libraries. Unlike pydevd's justMyCode, it leaves their breakpoints working.
            self.replace(debugger, "get_use_libraries_filter", lambda: just_my_code)
            self.wrap(debugger, "_internal_get_file_type", sources.own_files_traced)
            self.replace(debugger, "stop_on_unhandled_exception", lambda *_: None)
            self.replace(debugger, "do_stop_on_unhandled_exception", self.stop_post_mortem)
            self.replace(debugger, "debugmcp_report_handled", self.report_handled)
            for module in [sys.modules.get("_pydevd_bundle.pydevd_" + name) for name in ("frame", "cython", "comm")]:
                # The first two write to the frame's variables, and the last to the program's stderr.
                for name in ("add_exception_to_frame", "remove_exception_from_frame", "notify_about_gevent_if_needed"):
                    if hasattr(module, name):
                        self.replace(module, name, lambda *_: None)
            for condition, wait in engine.native_waits():
                self.replace(condition, "wait", wait)
            # It polls the program's threads, through methods that a subclass may override.
            self.replace(debugger, "process_internal_commands", lambda *_, **__: None)
            self.replace(debugger, "set_tracing_for_untraced_contexts", lambda *_, **__: self.tracer.refresh())
            sources.locate_frozen_modules()
            self.tracer.install(self.replace, self.hooks)
            undo.callback(self.unhook)
            uncaught.watch(self.hooks, self.reports.send)
            engine.pydevd.debugmcp_unhook = self.unhook
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=lambda: self.stops.is_in_fork() and self.unhook())
            self.replace(debugger, "debugmcp_on_signal", self.stops.on_signal)
            # These would queue work that holds on to the frames, and that only pydevd's own wait does.
            self.wrap(debugger, "send_caught_exception_stack", lambda *_: None)
            self.wrap(debugger, "send_caught_exception_stack_proceeded", lambda *_: None)
            self.wrap(debugger, "on_disconnect", self.uninstall_before)
            self.wrap(debugger, "dispose_and_kill_all_pydevd_threads", self.take_leave_before)
            debugger.debugmcp_loaded_files = sources.loaded_files
            self.undo = undo.pop_all()

    def wrap(self, owner, name, wrapper):
        original = getattr(owner, name)
        self.replace(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))

    def replace(self, owner, name, value):
        self.undo.callback(setattr, owner, name, getattr(owner, name, None))
        setattr(owner, name, value)

    def unhook(self):
        self.breakpoints.clear()
        self.hooks.close()

    def set_lines(self, args):
        answers = self.breakpoints.set_lines(args["source"]["path"], args.get("breakpoints") or [])
        self.on_breakpoints_changed()
        return {"breakpoints": answers}

    def set_functions(self, args):
        self.breakpoints.set_functions(args["breakpoints"])
        self.on_breakpoints_changed()
        return {"breakpoints": []}

    def on_breakpoints_changed(self):
        # A launched program has not begun, and asks for this itself when it does.
        if debugger.ready_to_run or not hasattr(engine.pydevd, "debugmcp_started"):
            self.tracer.refresh()
        self.reports.send()

    def set_call_trace(self, request, wanted):
        trace = None
        if wanted:
            from .calls import CallTrace

            self.reports.start()
            trace = CallTrace(wanted, self.reports, self.stops, self.stacks, self.tracer)
        self.breakpoints.set_trace(trace)
        self.on_breakpoints_changed()
        thread = self.stacks.owners.get(wanted.get("enteredThreadId")) if wanted else None
        if thread is None:
            return self.respond(request, lambda: {"isOn": bool(trace)})
        self.stops.run_on(thread, lambda: self.respond(request, lambda: {"isOn": self.trace_entered(trace)}))

    def trace_entered(self, trace):
        """If the condition fails here, the host says so without moving the program."""
        seat = self.stops.own_seat()
        with contextlib.suppress(Exception):
            if trace.fits(seat.frame):
                trace.begin(seat.frame)
            return True
        self.breakpoints.set_trace(None)
        self.on_breakpoints_changed()
        return False

    def stop_post_mortem(self, thread, frame, _frames_by_id, exception):
        self.stops.claim(thread, engine.codes.CMD_ADD_EXCEPTION_BREAK)
        self.stops.seat(thread, frame, "exception", exception, "UNHANDLED")

    def report_handled(self, exception):
        thread = engine.current_thread()
        self.stops.claim(thread, engine.codes.CMD_ADD_EXCEPTION_BREAK)
        self.stops.seat(thread, exception[2].tb_frame, "exception", exception, "SURVIVED")

    def evaluate(self, frame, *args):
        from .printing import overheard

        with overheard(has_pipes=self.has_pipes) as printed:
            result = values.evaluate(frame, *args, *self.exception_at(frame))
        return dict(result, printed="".join(printed))

    def exception_at(self, frame):
        """The names that an exception's stop adds to an evaluation, and whether the exception has left the frame."""
        seat = self.stops.own_seat()
        if not seat or not seat.exception:
            return {}, False
        passed = [each for each, _ in traceback.walk_tb(seat.exception[2])]
        return {"__exception__": seat.exception}, frame in passed[0 if seat.is_post_mortem else 1 :]

    def uninstall_before(self, original, *args, **kwargs):
        if not self.stops.is_in_fork():
            self.forget()
            self.undo.close()
        return original(*args, **kwargs)

    def take_leave_before(self, original, *args, **kwargs):
        """Otherwise the program's end would look like its death."""
        if not self.stops.is_in_fork():
            self.reports.send()
            self.outlet.event("debugmcpLeaving", {})
        return self.uninstall_before(original, *args, **kwargs)

    def on_message(self, original, py_db, text, *rest):
        request = loads(text)
        args = request.get("arguments") or {}
        if "debugmcp" in args:
            self.call(request, args)
        elif request.get("command") in self.handlers:
            self.respond(request, lambda: self.handlers[request["command"]](args))
        elif request.get("command") == "continue":
            # First, as the program may go straight into native code that keeps the interpreter's lock.
            self.respond(request, dict)
            self.resume(self.stops.step if args.get("resumeStep") else None)
        elif request.get("command") == "setCallTrace":
            self.set_call_trace(request, args.get("trace"))
        else:
            original(py_db, text, *rest)

    def call(self, request, args):
        command = self.commands[args["debugmcp"]]
        if "frameId" not in args:
            return self.respond(request, lambda: {"result": command(*args["args"])})
        frame, thread = self.stacks.frames.get(args["frameId"], (None, None))

        def work():
            if frame is None:
                raise RefusalError("stale_reference", "The program has moved on from that frame", "Call get_stack_trace.")
            if args["debugmcp"] not in TIMED:
                return {"result": command(frame, *args["args"])}
            return self.deadlines.within(args["seconds"], lambda: command(frame, *args["args"]))

        if "ticket" not in args:
            return self.stops.run_on(thread, lambda: self.respond(request, work))
        self.respond(request, dict)
        self.stops.run_on(thread, lambda: self.answer_late(args["ticket"], work))

    def respond(self, request, work):
        outcome = outcome_of(work)
        if not self.stops.is_over:
            self.outlet.send(dict(outcome, type="response", request_seq=request["seq"], command=request["command"]))

    def answer_late(self, ticket, work):
        outcome = outcome_of(work)
        if not self.stops.is_over:
            self.outlet.event("debugmcpAnswer", dict(outcome, ticket=ticket))

    def announce(self, reason, thread, ruled=None):
        body = {"reason": reason, "threadId": self.stacks.id_of(thread), "allThreadsStopped": True}
        # Every stop is followed by this question. If it fails here, it fails again when asked, and is heard.
        with contextlib.suppress(Exception):
            body["top"] = {"levels": TOP_FRAMES, "stackFrames": self.stacks.stack(body["threadId"], TOP_FRAMES)}
        if ruled:
            body["ruled"] = [ruled]
        if reason == "exception" and self.stops.seats[thread].is_handled:
            body["isHandled"] = True
        if reason == "pause" and thread is engine.MAIN_THREAD and self.stops.is_native:
            body["description"] = "Inside native code that this line called"
        elif reason == "pause" and self.stacks.idle_tasks(self.stacks.places(thread)):
            body["description"] = "The event loop has nothing to run; the async frames are where its tasks wait"
        getattr(debugger, "debugmcp_show_output", bool)()
        self.reports.send()
        self.outlet.event("stopped", body)

    def pause(self, args):
        # debugpy's adapter puts `*` for the id.
        owner = self.stacks.owners.get(args["threadId"])
        self.stops.pause(owner if reflect.is_a(owner, engine.Thread) else engine.program_threads()[0])

    def step(self, args, commands):
        owner = self.stacks.owner(args["threadId"])
        if not reflect.is_a(owner, engine.Thread):
            raise RefusalError("invalid_argument", "A task cannot be stepped", "Step its thread, or set a breakpoint after its await.")
        seat = self.stops.settle(owner)
        frame = engine.first_traced(seat.frame if seat else engine.top_frame(owner))
        if frame is None:
            raise RefusalError("wrong_state", "The thread is in no code that can be stepped", "Set a breakpoint and call continue_execution.")
        # The frames shown above that one are unwound or untraced, so to be out of them is to be at its next line.
        if commands is steps.OUT and next(self.stacks.places(owner))[0] is not frame:
            commands = steps.OVER
        # The host steps on out of a library that a step from user code has ended in.
        is_from_user_code = not engine.is_library(frame) or bool(seat and seat.keeps_to_user_code)
        self.resume(steps.Step(owner, commands, frame, seat, args.get("catchReturn"), self.just_my_code and is_from_user_code))

    def resume(self, step):
        self.forget()
        self.stops.resume(step)

    def forget(self):
        self.stacks.frames.clear()
        values.held.clear()

    def return_value(self, _frame):
        seat = self.stops.own_seat()
        return values.describe_outcome(*seat.outcome) if seat and seat.outcome else None

    def exception_info(self, args):
        seat = self.stops.seats[self.stacks.owner(args["threadId"])]
        error = seat.exception[1]
        return {
            "exceptionId": values.exception_name(error),
            "description": values.exception_message(error, "__exception__[1]").strip(),
            "breakMode": "unhandled" if seat.is_post_mortem else "always",
        }


def outcome_of(work):
    try:
        return {"success": True, "body": work() or {}}
    except RefusalError as error:
        return {"success": False, "message": error.cause, "body": {"code": error.code, "advice": error.advice}}
    except BaseException as error:
        return {"success": False, "message": values.exception_text(error)}


def unless_exit(_original, kind, breakpoints):
    return None if issubclass(kind, SystemExit) else next(iter(breakpoints.values()), None)
