"""Compiles an expression that runs at every pass into a function of just the variables that it reads."""

from __future__ import annotations

import ast
import operator
import sys
import types
from typing import Any, Callable, Sequence

from . import engine, expressions, scopes, sources, variables

Reader = Callable[[types.FrameType], Any]

# These act on the frame that they are in.
FRAME_NAMES = frozenset(("locals", "vars", "dir", "eval", "exec", "super", "__class__", "breakpoint"))
FRAME_NODES = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def reader(frame: types.FrameType, source: str) -> Reader:
    """For frames of the same code. It gives what `expressions.run` does."""

    def in_general(frame: types.FrameType) -> Any:
        return expressions.run(frame, source, {})

    code, names = frame.f_code, frame.f_globals
    try:
        with sources.no_warnings(expressions.FILE):
            tree = ast.parse(source.strip(), expressions.FILE, "eval")
        owner = scopes.class_name(frame) if "__" in source else ""
        nodes = list(ast.walk(expressions.PrivateNames(owner).visit(tree) if owner else tree))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        own = [name for name in variables.declared(code) if name in used]
        if used & FRAME_NAMES or any(isinstance(node, FRAME_NODES) for node in nodes):
            return in_general
        if used.difference(own) & scopes.outer_names(frame).keys():
            return in_general
        if not variables.is_function(frame) and (own or code.co_name != "<module>" or frame.f_locals is not names):
            return in_general
        function = function_of(tree.body, own, names)
    except (SyntaxError, ValueError):
        return in_general
    if not own:
        return lambda frame: function() if frame.f_globals is names else in_general(frame)
    fetch, is_single = fetcher(code, own), len(own) == 1

    def read(frame: types.FrameType) -> Any:
        try:
            values = fetch(frame)
        except (KeyError, ValueError):
            # A variable has no value yet, which matters only if the expression comes to it.
            pass
        else:
            if frame.f_globals is names:
                return function(values) if is_single else function(*values)
        return in_general(frame)

    return read


def function_of(body: ast.expr, parameters: list[str], names: dict[str, Any]) -> types.FunctionType:
    tree: Any = ast.parse(f"lambda {', '.join(parameters)}: 0", mode="eval")
    tree.body.body = body
    with sources.no_warnings(engine.OWN_FILE):
        outer = compile(tree, engine.OWN_FILE, "eval", dont_inherit=True)
    return types.FunctionType(next(each for each in outer.co_consts if type(each) is types.CodeType), names)


def fetcher(code: types.CodeType, names: Sequence[str]) -> Reader:
    """It gives one variable's value, or a tuple for several."""
    if not variables.USES_SLOTS:
        by_name = operator.itemgetter(*names)
        return lambda frame: by_name(frame.f_locals)
    declared, view = variables.declared(code), variables.Frame.from_address
    indexes = [variables.FIRST_VARIABLE + declared.index(name) for name in names]
    by_index = operator.itemgetter(*indexes)
    cells = [at for at, name in enumerate(names) if name in code.co_cellvars + code.co_freevars]
    if not cells:
        return lambda frame: by_index(view(id(frame)).slots)
    is_single, may_be_plain = len(names) == 1, sys.version_info >= (3, 12)

    def fetch(frame: types.FrameType) -> Any:
        found = by_index(view(id(frame)).slots)
        values = [found] if is_single else list(found)
        for at in cells:
            # An inlined comprehension puts its own variable in the slot.
            if not may_be_plain or type(values[at]) is types.CellType:
                values[at] = values[at].cell_contents
        return values[0] if is_single else values

    return fetch
