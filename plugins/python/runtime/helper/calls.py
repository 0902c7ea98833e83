"""Traces whole calls of a function: each line with what it changed, and the result."""

from __future__ import annotations

import inspect
import types
from typing import TYPE_CHECKING, Any, Iterator

from . import engine, sources, values, variables
from .breakpoints import Hit
from .previews import TEXTS, Preview
from .readers import Reader, reader
from .reflect import is_a, is_dunder, name_of
from .rules import condition_reader, evaluated

if TYPE_CHECKING:
    from .reports import Reports
    from .stacks import Stacks
    from .stops import Stops
    from .tracers import Tracer

EXPRESSION_ROOM = 256
MOST_CALLERS = 32


class Call:
    """It holds neither its frame nor any value, which must live no longer than in a plain run."""

    def __init__(self, number: int, frame: types.FrameType) -> None:
        self.number, self.code = number, frame.f_code
        self.lines = [frame.f_lineno or self.code.co_firstlineno]
        self.shown: dict[str, str] = {}
        # No line up to this one is told.
        self.skips_to: float = 0
        # The last exception, which may yet be caught, and whether no line has run since.
        self.raised: dict[str, Any] | None = None
        self.is_raising = False

    def changes(self, frame: types.FrameType) -> list[dict[str, Any]]:
        changed = []
        for name, value in variables.read(frame).items():
            if not (is_dunder(name) or name.startswith((".", *values.HIDDEN))):
                text = text_of(value)
                if self.shown.get(name) != text:
                    self.shown[name] = text
                    changed.append({"name": name, "value": text, "type": name_of(type(value))})
        return changed


class CallTrace:
    def __init__(self, wanted: dict[str, Any], reports: Reports, stops: Stops, stacks: Stacks, tracer: Tracer) -> None:
        self.wanted, self.reports, self.stops, self.stacks, self.tracer = wanted, reports, stops, stacks, tracer
        self.name: str = wanted["function"]
        # By the id of the frame.
        self.open: dict[int, Call] = {}
        self.readers: dict[types.CodeType, tuple[Reader | None, list[Reader]]] = {}
        self.lock = engine.allocate_lock()
        self.begun = self.lines = 0
        self.has_passed_over = False

    def tell(self, kind: str, **facts: Any) -> None:
        self.reports.add("traced", dict(facts, kind=kind))

    def call_of(self, frame: types.FrameType) -> Call | None:
        call = self.open.get(id(frame))
        return call if call and call.code is frame.f_code else None

    def enter(self, frame: types.FrameType) -> Hit | None:
        try:
            self.begin(frame)
        except Exception as error:
            self.tell("failed", message=values.exception_text(error))
            self.wanted = dict(self.wanted, maxCalls=0)
            return Hit("step")
        return None

    def fits(self, frame: types.FrameType) -> bool:
        return f".{sources.qualified_name(frame)}".endswith("." + self.name)

    def begin(self, frame: types.FrameType) -> None:
        """It raises what the condition does."""
        # A generator that was dropped has left its id to this frame.
        self.open.pop(id(frame), None)
        code, condition = frame.f_code, self.wanted.get("condition")
        if self.begun >= self.wanted["maxCalls"]:
            return
        if code not in self.readers:
            parts = [reader(frame, source) for source in self.wanted["expressions"]]
            self.readers[code] = condition_reader(frame, condition) if condition else None, parts
        test, parts = self.readers[code]
        if test and not test(frame):
            if not self.has_passed_over:
                self.has_passed_over = True
                self.tell("unpicked")
            return
        with self.lock:
            if self.begun >= self.wanted["maxCalls"]:
                return
            self.begun += 1
            call = self.open[id(frame)] = Call(self.begun, frame)
        callers = list(engine.callers_from(frame.f_back))
        found = [evaluated(part, frame, EXPRESSION_ROOM) for part in parts]
        self.tell(
            "entry",
            **dict(place_of(frame), line=call.lines[0]),
            **self.spend(call),
            call=call.number,
            threadId=self.stacks.id_of(engine.current_thread()),
            depth=sum(1 for each in callers if self.call_of(each)),
            callers=[place_of(each) for each in up_to_user_code(callers)],
            locals=with_arguments_first(code, call.changes(frame)),
            values=found,
        )
        self.tracer.follow(frame)

    def spend(self, call: Call) -> dict[str, str]:
        """What to leave out after the call's latest line."""
        lines, limits = call.lines, self.wanted
        self.lines += 1
        if len(lines) >= limits["callLines"] or self.lines > limits["traceLines"]:
            call.skips_to = float("inf")
            return {"skips": "rest"}
        if len(lines) >= limits["loopLines"] and lines.count(lines[-1]) > 1:
            call.skips_to = max(lines[-2 - lines[-2::-1].index(lines[-1]) :])
            lines[-1] = 0
            return {"skips": "loop"}
        return {}

    def on_line(self, call: Call, frame: types.FrameType) -> None:
        line = frame.f_lineno
        if line and line > call.skips_to:
            call.skips_to = 0
            call.lines.append(line)
            self.tell("line", call=call.number, line=line, changed=call.changes(frame), **self.spend(call))

    def on_return(self, call: Call, frame: types.FrameType, value: Any) -> None:
        result = {"name": "return", "value": text_of(value), "type": name_of(type(value))}
        if self.close(call, frame, result):
            self.stops.stop(Hit("step"), frame.f_back or frame, "return", value, outcome=(value, False))

    def on_raise(self, call: Call, error: BaseException) -> None:
        text = values.exception_text(error)[: values.TEXT_ROOM]
        call.raised = {"name": "exception", "value": text, "type": name_of(type(error)), "thrown": True}

    def on_unwind(self, call: Call, frame: types.FrameType) -> None:
        if self.close(call, frame, call.raised):
            self.stops.stop_at_next_line(frame)

    def close(self, call: Call, frame: types.FrameType, result: dict[str, Any] | None) -> bool:
        """Whether it was the last."""
        self.tell("exit", call=call.number, result=result)
        with self.lock:
            self.open.pop(id(frame), None)
            return self.begun >= self.wanted["maxCalls"] and not self.open


def text_of(value: Any) -> str:
    kind = type(value)
    if (kind is int and value.bit_length() < 64) or kind is float or kind is bool or value is None:
        return repr(value)
    return Preview(value, values.TEXT_ROOM if is_a(value, TEXTS) else values.STRUCTURE_ROOM).text


def with_arguments_first(code: types.CodeType, shown: list[dict[str, Any]]) -> list[dict[str, Any]]:
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
    marked = [dict(each, isArgument=each["name"] in arguments) for each in shown]
    return sorted(marked, key=lambda each: not each["isArgument"])


def up_to_user_code(frames: list[types.FrameType]) -> Iterator[types.FrameType]:
    """The plugin knows which of them a stack shows."""
    for frame in frames[:MOST_CALLERS]:
        if not engine.is_debugger(frame):
            yield frame
            if not engine.is_library(frame) and not frame.f_code.co_filename.startswith("<"):
                return


def place_of(frame: types.FrameType) -> dict[str, Any]:
    code, path = frame.f_code, engine.paths_of(frame)[0]
    return {"function": code.co_name, "file": code.co_filename if path.endswith(">") else path, "line": frame.f_lineno}
