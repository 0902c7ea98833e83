"""Builds the helper's modules from their text, since an attached target may not share our files."""

import builtins
import types

import pydevd

package = types.ModuleType("_debugmcp")


def load(name):
    if name not in vars(package):
        module = types.ModuleType("_debugmcp." + name)
        module.__builtins__ = own_builtins
        # Under pydevd's own file name, it is never traced and never shown in a stack.
        own_builtins["exec"](compile(MODULES[name], pydevd.__file__, "exec", dont_inherit=True), vars(module))
        setattr(package, name, module)
    return vars(package)[name]


def import_own(name, names=None, _locals=None, wanted=(), level=0):
    """A module is compiled when it is first imported, so a run pays only for those that it uses."""
    if level == 0:
        return builtins.__import__(name, names, None, wanted)
    for each in [name] if name else wanted:
        module = load(each)
    return module if name else package


own_builtins = dict(vars(builtins), __import__=import_own)
load("main").Helper(JOURNAL, HAS_PIPES).install(JUST_MY_CODE)
