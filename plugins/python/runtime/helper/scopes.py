"""What a name means in a frame that has no value for it: the scopes around its code, as the compiler saw them."""

from __future__ import annotations

import ast
import functools
import gc
import inspect
import types
from typing import Any, Iterator

from . import engine, hits, reflect, sources, variables

# The code around these calls them at once.
IMMEDIATE = ("<listcomp>", "<setcomp>", "<dictcomp>")
TYPE_SCOPE = "<generic parameters of "


def is_class(code: types.CodeType) -> bool:
    return not code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "<module>"


def text_of(code: types.CodeType) -> bytes | None:
    try:
        path = engine.pydevd_file_utils.get_abs_path_real_path_and_base_from_file(code.co_filename)[0]
        return sources.analyse(path)[1]
    except (OSError, SyntaxError, ValueError):
        return None


@functools.lru_cache(maxsize=16)
def compiled(text: bytes) -> types.CodeType:
    with sources.no_warnings(sources.SCRATCH):
        return compile(text, sources.SCRATCH, "exec", dont_inherit=True)


def chains(code: types.CodeType, outer: tuple[types.CodeType, ...] = ()) -> Iterator[tuple[types.CodeType, ...]]:
    yield (code, *outer)
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            yield from chains(constant, (code, *outer))


def is_same(one: types.CodeType, other: types.CodeType) -> bool:
    """The code that runs may have been rewritten, as by pytest."""
    facts = [(each.co_name, each.co_firstlineno, each.co_varnames[: each.co_argcount]) for each in (one, other)]
    return facts[0] == facts[1]


@functools.lru_cache(maxsize=256)
def around(code: types.CodeType, _file: str) -> tuple[types.CodeType, ...]:
    """Innermost first. Code objects of two files can be equal."""
    text = text_of(code)
    return next((chain[1:] for chain in chains(compiled(text)) if is_same(chain[0], code)), ()) if text else ()


def class_name(frame: types.FrameType) -> str:
    code = frame.f_code
    outer = () if hasattr(code, "co_qualname") else around(code, code.co_filename)
    if not outer:
        return sources.class_name(frame)
    return next((each.co_name for each in (code, *outer) if is_class(each)), "")


def outer_names(frame: types.FrameType) -> dict[str, types.CodeType]:
    """The variables of the functions around it that it does not hold itself, each with its function."""
    code = frame.f_code
    return uncaptured(code, code.co_filename) if code.co_flags & inspect.CO_NESTED or is_class(code) else {}


@functools.lru_cache(maxsize=256)
def uncaptured(code: types.CodeType, file: str) -> dict[str, types.CodeType]:
    found: dict[str, types.CodeType] = {}
    for each in reversed((code, *around(code, file))):
        if each.co_flags & inspect.CO_OPTIMIZED and each is not code:
            own = variables.declared(each)
            found.update((name, each) for name in own if not is_in_comprehensions_only(each, name, code))
        for name in (op.argval for op in hits.instructions_of(each) if op.opname.endswith("_GLOBAL")):
            found.pop(name, None)
    held = () if is_class(code) else variables.declared(code)
    return {name: owner for name, owner in found.items() if name not in held}


def is_in_comprehensions_only(code: types.CodeType, name: str, in_file_of: types.CodeType) -> bool:
    """Since Python 3.12 a comprehension's variable has a slot in its function, and yet is no variable of that."""
    is_inlined = any(op.opname == "LOAD_FAST_AND_CLEAR" and op.argval == name for op in hits.instructions_of(code))
    text = text_of(in_file_of) if is_inlined else None
    if not text:
        return False
    last = max(line or 0 for line in hits.lines_of(code))
    return not any(code.co_firstlineno <= line <= last for line in bindings(text).get(name, ()))


@functools.lru_cache(maxsize=16)
def bindings(text: bytes) -> dict[str, list[int]]:
    """The lines on which each name is assigned or is a parameter, outside comprehensions."""
    with sources.no_warnings(sources.SCRATCH):
        nodes = list(ast.walk(ast.parse(text, sources.SCRATCH)))
    targets = {each for node in nodes if isinstance(node, ast.comprehension) for each in ast.walk(node.target)}
    found: dict[str, list[int]] = {}
    for node in nodes:
        if isinstance(node, ast.arg):
            found.setdefault(node.arg, []).append(node.lineno)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in targets:
            found.setdefault(node.id, []).append(node.lineno)
    return found


def value_of(frame: types.FrameType, name: str) -> Any:
    """KeyError for a global, and NameError for a variable whose value cannot be had."""
    code, owner = frame.f_code, outer_names(frame).get(name)
    if owner and owner.co_name.startswith(TYPE_SCOPE):
        return type_parameter(frame, name)
    if owner:
        frame = home_of(frame, name)
        found = variables.read(frame, (name,))
        if name in found:
            return found[name]
    elif name == "__class__" and variables.is_function(frame) and class_name(frame):
        return class_of(frame)
    elif not variables.is_function(frame) or name not in variables.declared(code):
        raise KeyError(name)
    elif is_in_comprehensions_only(code, name, code):
        if name in frame.f_globals or name in frame.f_builtins:
            raise KeyError(name)
        raise NameError(f"{name} has a value only while its comprehension runs")
    cause = "it is not assigned yet, or was deleted by `del` or at the end of its `except` block"
    raise UnboundLocalError(f"{name} has no value here in {frame.f_code.co_name}: {cause}")


def functions_of(code: types.CodeType) -> list[types.FunctionType]:
    return [each for each in gc.get_referrers(code) if type(each) is types.FunctionType and each.__code__ is code]


def home_of(frame: types.FrameType, name: str) -> types.FrameType:
    """The call of an outer function that made this one, if it is among the callers."""
    code, owner, caller = frame.f_code, outer_names(frame)[name], frame.f_back
    if caller and (code.co_name in IMMEDIATE or is_class(code)):
        is_there = variables.is_function(caller) and name in variables.declared(caller.f_code)
        if is_there or name in outer_names(caller):
            return caller if is_there else home_of(caller, name)
    shared = {each for each in code.co_freevars if each in variables.declared(owner)}

    def captured(each: types.FrameType) -> dict[str, int]:
        return {key: id(value) for key, value in variables.read(each, shared).items()}

    calls = [each for each in engine.callers_from(caller) if each.f_code.co_filename == code.co_filename]
    calls = [each for each in calls if is_same(each.f_code, owner) and captured(each) == captured(frame)]
    start = f"{name} is a variable of {owner.co_name} that {code.co_name} does not use, so Python kept it only there"
    if not calls:
        raise NameError(f"{start}, and that call is not on the stack")
    if len(calls) > 1 or (not shared and len(functions_of(code)) > 1):
        raise NameError(f"{start}, and which call made {code.co_name} is not known. Evaluate it in that call's frame")
    return calls[0]


def type_parameter(frame: types.FrameType, name: str) -> Any:
    owners: list[Any] = [*functions_of(frame.f_code)]
    if variables.is_function(frame) and class_name(frame):
        owners.append(class_of(frame))
    for owner in owners:
        is_a_class = reflect.is_a(owner, type)
        for each in reflect.namespace_of(owner).get("__type_params__", ()) if is_a_class else owner.__type_params__:
            if each.__name__ == name:
                return each
    raise NameError(f"{name} is a type parameter that {frame.f_code.co_name} does not use, so Python did not keep it")


def first_argument(frame: types.FrameType) -> list[Any]:
    """Of the method, for a comprehension in it. Empty if there is none."""
    while frame.f_code.co_name in IMMEDIATE and frame.f_back:
        frame = frame.f_back
    names = frame.f_code.co_varnames[: min(frame.f_code.co_argcount, 1)]
    return list(variables.read(frame, names).values())


def class_of(frame: types.FrameType) -> type:
    """The class in whose body the function stands. Python keeps it only for one that says `super` or `__class__`."""
    held = variables.read(frame, ("__class__",))
    if held:
        return held["__class__"]
    name, kinds = class_name(frame), []
    for first in first_argument(frame):
        kinds += [*(reflect.bases_of(first) if reflect.is_a(first, type) else ()), *reflect.bases_of(type(first))]
    kinds += [each for each in list(frame.f_globals.values()) if reflect.is_a(each, type)]
    module = frame.f_globals.get("__name__")
    for kind in kinds:
        if reflect.name_of(kind) == name and reflect.module_of(kind) == module:
            return kind
    raise NameError(f"{frame.f_code.co_name} does not use `super` or `__class__`, so Python did not keep its class")


def super_of(frame: types.FrameType) -> Any:
    first = first_argument(frame)
    if not first or not class_name(frame):
        raise RuntimeError("super(): the paused code is not a method with a first argument")
    return super(class_of(frame), first[0])
