"""
Evaluates C and C++. The engines' own evaluators need the code of each method and operator, which the compiler seldom
keeps, and differ in what they take. They get only what is beyond this one.
"""

# pyright: reportAttributeAccessIssue=false
from __future__ import annotations

from typing import Any

from . import displays, expressions, literals, macros, texts
from .calling import RAN
from .containers import Cursor, Optional, Owner, String, Time
from .interpreter import Interpreter
from .layout import NUMBERS
from .native import shapes
from .objects import Object, Unsupported, symbols
from .scope import Scope
from .syntax import Node, Parser, UnknownName

MOST_MACROS = 64
MOST_KEPT = 256
TYPE_NAMES = {String: "std::string", Cursor: "iterator", Time: "std::chrono::duration", Owner: "std::shared_ptr"}

# A condition is evaluated at each pass.
_parsed: dict[object, tuple[Node, bool]] = {}


def evaluate(text: str, frame: Any, timeout: int | None) -> Any:
    """Nothing, for what is no C++, such as a register or a slice."""
    scope = Scope(frame)
    interpreter = Interpreter(scope, timeout)
    try:
        value = interpreter.run(_parse(text, scope) if timeout else _parse_once(text, scope))
    except SyntaxError:
        return None
    except (Unsupported, LookupError) as error:
        reason = scope.why_unknown(str(error)) if isinstance(error, UnknownName) else str(error)
        # gdb would read a variable that a lambda does not capture from the wrong frame.
        if interpreter.has_changed or (isinstance(error, UnknownName) and scope.is_uncaptured(str(error))):
            raise ValueError(reason) from error
        try:
            return expressions.by_paths(text, frame, timeout)
        except TimeoutError:
            raise
        except Exception as failure:
            raise ValueError(str(failure) if RAN.search(str(failure)) else reason) from failure
    # Any other result may point into them.
    if interpreter.temporaries and isinstance(value, Object) and value.type.kind in (*NUMBERS, "void"):
        value = value if value.bits else Object(value.type, data=value.read())
        interpreter.destroy_temporaries()
    return _shown(value)


def _parse_once(text: str, scope: Scope) -> Node:
    key = text, scope.frame.pc(), scope.frame.name(), symbols.generation()
    if key not in _parsed:
        if len(_parsed) >= MOST_KEPT:
            _parsed.clear()
        _parsed[key] = _parse(text, scope), scope.is_c
    node, scope.is_c = _parsed[key]
    return node


def _parse(text: str, scope: Scope) -> Node:
    tokens = literals.tokenize(text)
    if ".." in tokens or "$" in tokens:
        raise SyntaxError(text)
    for _ in range(MOST_MACROS):
        try:
            return Parser(tokens, scope).parse()
        except UnknownName as unknown:
            expanded = macros.expand(str(unknown), tokens, scope.frame)
            expanded = expanded or literals.tokenize(symbols.expand_macros(" ".join(tokens), scope.frame))
            if expanded == tokens:
                raise
            tokens = expanded
    raise ValueError("its macros never end")


def _shown(value: Any) -> Any:
    if not isinstance(value, Object):
        if not isinstance(value, (*TYPE_NAMES, Optional)):
            raise ValueError("a lambda or a list in braces has no value of its own")
        return shapes.Made(TYPE_NAMES.get(type(value), "std::nullopt_t"), displays.shape_of_view(value, "optional"))
    if value.type.kind == "void":
        return shapes.Made("void", shapes.Leaf("void"))
    if value.address is None and not value.native:
        if value.type.kind == "array" and texts.is_text(value.type):
            data = value.read()[: -value.type.target.size]
            return shapes.Made(value.type.full_name, shapes.Text(None, width=value.type.target.size, data=data))
        if value.type.kind == "bool":
            return shapes.Made("bool", scalar=bool(value.number()))
    return (value if value.native else value.concrete()).shown()
