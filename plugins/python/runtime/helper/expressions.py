"""Runs the agent's code in a frame."""

from __future__ import annotations

import ast
import functools
import textwrap
import types
from typing import Any

from . import sources, variables
from .errors import RefusalError

FILE = "<expression>"


class PrivateNames(ast.NodeTransformer):
    """Spells `__pin` as the compiler does inside a class."""

    def __init__(self, owner: str) -> None:
        self.prefix = "_" + owner.lstrip("_")

    def spell(self, name: str) -> str:
        return self.prefix + name if name.startswith("__") and not name.endswith("__") else name

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self.spell(node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = self.spell(node.attr)
        return self.generic_visit(node)


@functools.lru_cache(maxsize=256)
def compile_in(owner: str, source: str) -> types.CodeType:
    source = textwrap.dedent(source).strip()
    with sources.no_warnings(FILE):
        try:
            tree, mode = ast.parse(source, FILE, "eval"), "eval"
        except SyntaxError:
            tree, mode = None, "exec"
        tree = tree or ast.parse(source, FILE)
        return compile(PrivateNames(owner).visit(tree) if owner else tree, FILE, mode, dont_inherit=True)


def compile_for(frame: types.FrameType, source: str) -> types.CodeType:
    return compile_in(sources.class_name(frame) if "__" in source else "", source)


def run(frame: types.FrameType, source: str, extra: dict[str, Any], *, has_ended: bool = False) -> Any:
    code = compile_for(frame, source)
    own = variables.read(frame)
    # One namespace, so that a comprehension or a lambda in the code sees the frame's locals too.
    before = {"globals": lambda: frame.f_globals, **extra, **variables.copy(frame.f_globals, None), **own}
    # Otherwise a variable with no value yet would show the global of its name.
    for name in variables.declared(frame.f_code) if variables.is_function(frame) else ():
        if name not in own:
            before.pop(name, None)
    names = dict(before)
    try:
        return eval(code, names)
    finally:
        for name, value in list(names.items()):
            if name != "__builtins__" and (name not in before or before[name] is not value):
                store(frame, name, value, own, has_ended=has_ended)
        for name in before.keys() - names.keys():
            cause = f"{name} cannot be deleted from a paused frame"
            raise RefusalError("evaluation_failed", cause, "Set it to None.")


def store(frame: types.FrameType, name: str, value: Any, own: dict[str, Any], *, has_ended: bool) -> None:
    is_declared = variables.is_function(frame) and name in variables.declared(frame.f_code)
    if is_declared and has_ended:
        cause = f"The exception has already left {frame.f_code.co_name}, so a new {name} would have no effect"
        raise RefusalError("wrong_state", cause, "Set a breakpoint before the failure, and call restart_debugging.")
    if not is_declared and name not in own and name in frame.f_globals:
        frame.f_globals[name] = value
    else:
        variables.write(frame, name, value)


def assign(frame: types.FrameType, target: str, source: str, extra: dict[str, Any], *, has_ended: bool) -> Any:
    """Returns what the target holds afterwards."""
    target = target.strip()
    if target.isidentifier():
        name = compile_for(frame, target).co_names[:1]
        known = (variables.declared(frame.f_code), variables.read(frame), frame.f_globals)
        # A mistyped name must fail, not make a variable that the program never reads.
        if name and not any(name[0] in names for names in known):
            cause = f"There is no variable {target} in {frame.f_code.co_name}"
            raise RefusalError("evaluation_failed", cause, "get_local_variables lists the names in scope.")
    run(frame, f"{target} = ({source}\n)", extra, has_ended=has_ended)
    return run(frame, target, extra)
