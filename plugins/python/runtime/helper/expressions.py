"""Runs the agent's code in a frame."""

from __future__ import annotations

import ast
import builtins
import functools
import inspect
import textwrap
import types
from typing import Any, Callable, Coroutine, NamedTuple

from . import reflect, scopes, sources, variables
from .errors import RefusalError

FILE = "<expression>"
# Holds the value of the last of several statements. No source can spell it.
RESULT = "<result>"
# Python reads these from the globals without asking `__missing__`.
MODULE_NAMES = ("__builtins__", "__name__", "__package__", "__spec__")
# A bare `yield` in an awaitable, as in `sleep(0)`, waits for nothing. A loop of them waits for another task.
MOST_YIELDS = 1000


class PrivateNames(ast.NodeTransformer):
    """Spells `__pin` as the compiler does inside a class."""

    def __init__(self, owner: str) -> None:
        self.prefix = "_" + owner.lstrip("_") if owner.strip("_") else ""

    def spell(self, name: str) -> str:
        return self.prefix + name if name.startswith("__") and not name.endswith("__") else name

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self.spell(node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = self.spell(node.attr)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self.spell(node.arg)
        return node


class Compiled(NamedTuple):
    code: types.CodeType
    used: frozenset[str]
    # The names that it calls with no arguments.
    bare_calls: frozenset[str]
    defines_class: bool


class Names(dict):  # pyright: ignore[reportMissingTypeArgument]
    """One namespace, so that a comprehension or a lambda in the code sees the frame's locals too."""

    def __init__(self, module: dict[str, Any]) -> None:
        self.module = module
        # Variables that hide the global of their name, and have no value to give.
        self.lacking: dict[str, Callable[[], Exception]] = {}

    def __missing__(self, name: str) -> Any:
        if name in self.lacking:
            raise self.lacking[name]()
        return self.module[name]


def parse(source: str) -> ast.Expression | ast.Module:
    try:
        return ast.parse(source, FILE, "eval")
    except SyntaxError:
        pass
    try:
        return keeping_last_value(ast.parse(source, FILE))
    except SyntaxError as error:
        # It may have stood in brackets, as `x for x in xs` and `n := 1` do.
        try:
            return ast.parse(f"({source}\n)", FILE, "eval")
        except SyntaxError:
            raise error from None


def keeping_last_value(module: ast.Module) -> ast.Module:
    last = module.body[-1] if module.body else None
    if isinstance(last, ast.Expr):
        module.body[-1] = ast.copy_location(ast.Assign([ast.Name(RESULT, ast.Store())], last.value), last)
    return ast.fix_missing_locations(module)


@functools.lru_cache(maxsize=256)
def compile_in(owner: str, source: str) -> Compiled:
    with sources.no_warnings(FILE):
        tree = parse(textwrap.dedent(source).strip())
        nodes = list(ast.walk(PrivateNames(owner).visit(tree) if owner else tree))
        mode = "eval" if isinstance(tree, ast.Expression) else "exec"
        try:
            code = compile(tree, FILE, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except SyntaxError as error:
            if not error.msg.startswith("'yield"):
                raise
            cause = "A yield would suspend the paused function"
            raise RefusalError("evaluation_failed", cause, "Evaluate its operand, or step over it.") from None
    names = [node for node in nodes if isinstance(node, ast.Name)]
    for node in names:
        if isinstance(node.ctx, ast.Del):
            cause = f"{node.id} cannot be deleted from a paused frame"
            raise RefusalError("evaluation_failed", cause, "Set it to None.")
    called = [node.func for node in nodes if isinstance(node, ast.Call) and not node.args]
    bare_calls = frozenset(node.id for node in called if isinstance(node, ast.Name))
    defines_class = any(isinstance(node, ast.ClassDef) for node in nodes)
    return Compiled(code, frozenset(node.id for node in names), bare_calls, defines_class)


def compile_for(frame: types.FrameType, source: str) -> Compiled:
    return compile_in(scopes.class_name(frame) if "__" in source else "", source)


def run(frame: types.FrameType, source: str, extra: dict[str, Any], *, has_ended: bool = False) -> Any:
    compiled, own = compile_for(frame, source), variables.read(frame)
    names = names_for(frame, compiled, own)
    names.update(extra)
    # In a class's body, a lambda or a comprehension passes over the class's names.
    is_class = scopes.is_class(frame.f_code)
    inner = Names(names) if is_class else names
    if is_class:
        names.update({name: value for name, value in own.items() if name not in names and name not in frame.f_globals})
    inner.update(own)
    before = dict(inner)
    try:
        result = eval(compiled.code, names, inner)
        return inner.pop(RESULT, awaited(result) if compiled.code.co_flags & inspect.CO_COROUTINE else result)
    finally:
        for name, value in list(inner.items()):
            if name != "__builtins__" and (name not in before or before[name] is not value):
                store(frame, name, value, own, has_ended=has_ended)


def names_for(frame: types.FrameType, compiled: Compiled, own: dict[str, Any]) -> Names:
    """All but the frame's own variables."""
    names, module = Names(frame.f_globals), frame.f_globals
    names.update(variables.copy(module, None if compiled.defines_class else MODULE_NAMES))
    for name in compiled.used - own.keys():
        try:
            names[name] = scopes.value_of(frame, name)
        except KeyError:
            if name in compiled.bare_calls and name in ON_FRAME and name not in module:
                names[name] = on_frame(name, ON_FRAME[name](frame, own))
        except NameError as error:
            names.pop(name, None)
            names.lacking[name] = functools.partial(type(error), *error.args)
    return names


def on_frame(name: str, result: Callable[[], Any]) -> Callable[..., Any]:
    return lambda *args: vars(builtins)[name](*args) if args else result()


# With no arguments, these act on the frame that calls them.
ON_FRAME: dict[str, Callable[[types.FrameType, dict[str, Any]], Callable[[], Any]]] = {
    "globals": lambda frame, _: functools.partial(lambda names: names, frame.f_globals),
    "locals": lambda _, own: own.copy,
    "vars": lambda _, own: own.copy,
    "dir": lambda _, own: functools.partial(sorted, own),
    "super": lambda frame, _: functools.partial(scopes.super_of, frame),
}


def awaited(coroutine: Coroutine[Any, Any, Any]) -> Any:
    try:
        for _ in range(MOST_YIELDS):
            pending = coroutine.send(None)
            if pending is not None:
                # The event loop would have taken this mark off, and the future's next awaiter must not find it.
                if reflect.owner_of(type(pending), "_asyncio_future_blocking"):
                    pending._asyncio_future_blocking = False
                break
    except StopIteration as end:
        return end.value
    coroutine.close()
    cause = "The await would have to wait, and the event loop is paused with the program"
    raise RefusalError("evaluation_failed", cause, "Step over the await, and read its result then.")


def store(frame: types.FrameType, name: str, value: Any, own: dict[str, Any], *, has_ended: bool) -> None:
    if variables.is_function(frame) and name in scopes.outer_names(frame):
        frame = scopes.home_of(frame, name)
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
        name = compile_for(frame, target).code.co_names[:1]
        known = (variables.declared(frame.f_code), variables.read(frame), frame.f_globals, scopes.outer_names(frame))
        # A mistyped name must fail, not make a variable that the program never reads.
        if name and not any(name[0] in names for names in known):
            cause = f"There is no variable {target} in {frame.f_code.co_name}"
            raise RefusalError("evaluation_failed", cause, "get_local_variables lists the names in scope.")
    run(frame, f"{target} = ({source}\n)", extra, has_ended=has_ended)
    return run(frame, target, extra)
