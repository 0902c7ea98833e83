"""Scopes, the children of values, and the results of expressions."""

from . import dialect, expressions, frames, handles, stdio, steps, streams, watchpoints, wire
from .digests import digest_of
from .handles import Handles
from .previews import Preview
from .shapes import Fields, Items, Leaf, Pairs
from .slots import Slots
from .views import innermost

ROOM = 160
KEY_ROOM = 80
TIMEOUT_MS = 15000

# Each gives the variables from `start` up to `end`.
_parents = Handles()


def scopes(frameId):
    frame = frames.get(frameId)
    local = _parents.add(lambda start, end: _locals(frame)[start:end])
    of_file = _parents.add(lambda start, end: [_describe(*each) for each in frame.globals()[start:end]])
    return {
        "scopes": [
            {"name": "Locals", "presentationHint": "locals", "variablesReference": local, "expensive": False},
            {"name": "Globals", "variablesReference": of_file, "expensive": True},
        ]
    }


def children(variablesReference, start=0, count=0, **_):
    return {"variables": _parents.get(variablesReference)(start, start + count if count else None)}


def evaluate(expression, frameId, maxLength=1024, timeout=TIMEOUT_MS, **_):
    held = stdio.unflushed() if "(" in expression else None
    try:
        described = _describe(expression, expressions.evaluate(expression, frames.get(frameId), timeout), maxLength)
    finally:
        streams.drain()
        if held is not None:
            stdio.announce_growth(held)
        watchpoints.reread()
    if described["value"] == "<unreadable>":
        raise ValueError("its memory cannot be read")
    return {"result": described.pop("value"), **described}


def preview_of(expression, frame, limit):
    """As `evaluate` shows it, with no call made."""
    described = _describe(expression, expressions.evaluate(expression, frame, None), limit)
    handles.forget_all()
    if described["value"] == "<unreadable>":
        raise ValueError("its memory cannot be read")
    return {key: described[key] for key in ("value", "type") if key in described}


def assign(expression, value, frameId, **_):
    frame = frames.get(frameId)
    warning = expressions.assign(expression, value, frame, TIMEOUT_MS)
    watchpoints.reread()
    if warning:
        wire.emit("warning", text=warning)
    return _describe(expression, expressions.evaluate(expression, frame, TIMEOUT_MS))


def return_value():
    value = steps.returned_value()
    variable = value is not None and getattr(value, "size", 0) > 0 and _describe("return", value)
    return {"variable": variable} if variable and variable["value"] != "<unreadable>" else {}


def _locals(frame):
    """One whose declaration has not run yet holds garbage, so it is listed only on request, as the compiler's are."""
    line = frame.place()[1]
    slots = Slots(frame)
    by_name = {}
    for name, value, declared_at in dialect.locals_of(frame):
        is_unborn = (declared_at or 0) > line or (declared_at == line and frame.is_entering_line())
        is_unset = declared_at is not None and not is_unborn and slots.is_unset(value, declared_at == line)
        is_unborn = is_unborn or (is_unset and declared_at == line)
        is_hidden = is_unborn or frames.is_generated(frame, name, declared_at)
        if not (is_hidden and name in by_name):
            hint = {"visibility": "internal"} if is_hidden or name.startswith("__") else {}
            by_name[name] = value, is_unset or (is_unborn and slots.is_unset(value, True)), declared_at is None, hint
    return [
        {**(_unset if is_unset else _local)(name, value, hint), "isArgument": is_argument, "presentationHint": hint}
        for name, (value, is_unset, is_argument, hint) in by_name.items()
    ]


def _local(name, value, is_hidden):
    variable = _describe(name, value)
    return {**variable, "digest": digest_of(value)} if variable.get("truncated") and not is_hidden else variable


def _unset(name, value, _is_hidden):
    return {"name": name, "value": "<uninitialized>", "type": dialect.type_name(value.type_name), "variablesReference": 0}


def _describe(name, value, room=ROOM):
    preview = Preview(value, room)
    variable = {"name": name, "value": preview.text, "type": dialect.type_name(value.type_name)}
    if preview.truncated:
        variable["truncated"] = True
    try:
        inner, shape = innermost(value)
    except Exception:
        inner, shape = value, Leaf("")
    if not shape.count:
        return {**variable, "variablesReference": 0}
    if isinstance(shape, (Items, Pairs)):
        variable["indexedVariables"] = shape.count
    if isinstance(shape, Fields) and inner.address:
        variable["identity"] = "%x %s" % (inner.address, inner.real_name)
    return {**variable, "variablesReference": _parents.add(lambda start, end: _page(shape, start, end))}


def _page(shape, start, end):
    return [_describe(*_child(shape, index)) for index in range(start, min(end or shape.count, shape.count))]


def _child(shape, index):
    if not isinstance(shape, Pairs):
        return shape.child(index)
    key, value = shape.pair(index)
    return Preview(key, KEY_ROOM).text, value
