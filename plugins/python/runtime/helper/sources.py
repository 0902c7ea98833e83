"""Facts about the program's files and functions."""

import ast
import contextlib
import dis
import functools
import os
import re
import sys
import tokenize
import types
import warnings

from . import engine, reflect, variables

# The name under which we compile a file of the program's.
SCRATCH = "<source>"
open_file = open


@contextlib.contextmanager
def no_warnings(file):
    """`catch_warnings` would have the program repeat each warning that it has given once."""
    filters, entry = warnings.filters, ("ignore", None, Warning, re.compile(re.escape(file)), 0)
    filters.insert(0, entry)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            filters.remove(entry)


def analyse(path):
    """A file's lines with code, and its text, as it is now."""
    status = os.stat(path)
    return analyse_version(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=64)
def analyse_version(path, *_):
    with open_file(path, "rb") as file, no_warnings(SCRATCH):
        text = file.read()
        pending = [compile(text, SCRATCH, "exec", dont_inherit=True)]
    lines = set()
    while pending:
        code = pending.pop()
        lines.update(line for _, line in dis.findlinestarts(code) if line)
        pending.extend(constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return sorted(lines), text


def loops_of(path):
    """None if the file cannot be read."""
    try:
        return loops_in(analyse(engine.pydevd_file_utils.get_abs_path_real_path_and_base_from_file(path)[0])[1])
    except (OSError, SyntaxError, ValueError):
        return None


@functools.lru_cache(maxsize=64)
def loops_in(text):
    with no_warnings(SCRATCH):
        return [node for node in ast.walk(ast.parse(text, SCRATCH)) if isinstance(node, (ast.For, ast.AsyncFor, ast.While))]


def code_lines(path):
    """The lines of a file that the program can stop on, if known, and any reason why it may never stop there."""
    is_main = os.path.abspath(sys.argv[0] if sys.argv else "") == path
    if not (path.endswith((".py", ".pyw")) or is_main or path in loaded_files()):
        return {"problem": "It is not a Python file that the program has loaded. For a template, set the breakpoint in the code that renders it."}
    paths = engine.pydevd_file_utils.get_abs_path_real_path_and_base_from_file(path)
    if engine.debugger._internal_get_file_type(paths) is not None or path.startswith(engine.OWN_FOLDERS):
        return {"problem": "debugpy does not trace this file. Set the breakpoint in the code that calls it."}
    try:
        return {"lines": analyse(path)[0]}
    except OSError:
        return {}
    except (SyntaxError, ValueError) as error:
        return {"problem": "The file does not compile: %s." % str(error).replace(SCRATCH + ", ", "")}


def own_files_traced(original, paths):
    """pydevd takes any `queue.py` or `socket.py` for the standard one."""
    kind = original(paths)
    is_namesake = kind is not None and kind != engine.debugger.PYDEV_FILE and not reflect.is_standard_file(paths[0])
    return None if is_namesake and "pydev" not in paths[0] else kind


def locate_frozen_modules():
    """Python 3.11 and later start with `os` and a few more compiled in, under names such as `<frozen os>`."""
    find = engine.pydevd_file_utils.get_abs_path_real_path_and_base_from_file
    names = "abc codecs io os site stat _collections_abc _sitebuiltins genericpath ntpath posixpath runpy zipimport"
    for name in names.split() + ["importlib.util", "importlib.machinery"]:
        path = reflect.STANDARD_FOLDER + name.replace(".", os.sep) + ".py"
        engine.pydevd_file_utils.NORM_PATHS_AND_BASE_CONTAINER["<frozen %s>" % name] = find(path)


def text_of(path):
    with tokenize.open(path) as file:
        return file.read()


def loaded_files():
    modules = [module for module in list(sys.modules.values()) if issubclass(type(module), types.ModuleType)]
    # Not getattr: that would make a lazy module load.
    files = [reflect.field(module, "__file__") for module in modules]
    # Code run by runpy or exec is in no module, but pydevd has seen its frames.
    seen = list(getattr(sys.modules["pydevd"], "_CACHE_FILE_TYPE", ()))
    files += [part for key in seen if isinstance(key, tuple) for part in key]
    paths = {os.path.abspath(file) for file in files if type(file) is str}
    return sorted(path for path in paths if os.path.isfile(path))


def qualified_name(frame):
    """Such as `shop.cart.Cart.total`."""
    code, names = frame.f_code, frame.f_globals
    module = reflect.plain_text(names.get("__name__"))
    if module == "__main__":
        script = os.path.splitext(os.path.basename(code.co_filename))[0]
        module = reflect.plain_text(reflect.field(names.get("__spec__"), "name")) or script
    name = getattr(code, "co_qualname", None) or owner_prefix(frame) + code.co_name
    return "%s.%s" % (module, name.replace(".<locals>", ""))


def class_name(frame):
    """Of the class in whose body the code stands, or nothing."""
    code = frame.f_code
    if not variables.is_function(frame):
        return "" if code.co_name == "<module>" else code.co_name
    parts = (getattr(code, "co_qualname", None) or owner_prefix(frame) + code.co_name).split(".")
    classes = [part for part, inner in zip(parts, parts[1:]) if not part.startswith("<") and inner != "<locals>"]
    return classes[-1] if classes else ""


def owner_prefix(frame):
    """Before Python 3.11, code does not know its class."""
    code = frame.f_code
    first = variables.read(frame).get(code.co_varnames[0]) if code.co_argcount else None
    classes = [value for value in list(frame.f_globals.values()) if issubclass(type(value), type)]
    for owner in list(reflect.bases_of(first if issubclass(type(first), type) else type(first))) + classes:
        member = reflect.namespace_of(owner).get(code.co_name)
        for name in ("__func__", "fget", "__wrapped__", None):
            if type(member) is types.FunctionType and member.__code__ is code:
                return reflect.qualified_name_of(owner) + "."
            inner = name and reflect.field(member, name)
            member = member if inner is None else inner
    return ""
