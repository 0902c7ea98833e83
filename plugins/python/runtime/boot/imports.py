"""Imports debugpy without the program's modules getting in its way, or its modules in the program's."""

import gc
import os
import sys

from .settings import DEBUGPY_HOME

# A third of pydevd's import time goes on these, for a console that debugpy lacks.
UNUSED = ("xmlrpc", "xmlrpc.client", "xmlrpc.server")
IGNORE_ALL = ("ignore", None, Warning, None, 0)
debugpy_home = DEBUGPY_HOME
# `sys.path` before the program's folder, or any that its runner adds, was on it.
first_path = None


class Placeholder(type(sys)):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return sys.modules.get(self.__name__ + "." + name, object)


class DebugpyInReach:
    """A block within which debugpy can be imported. `is_alone` says that no thread of the program runs meanwhile."""

    def __init__(self, is_alone):
        self.is_alone = is_alone

    def __enter__(self):
        self.path, self.environment, self.modules = sys.path[:], dict(os.environ), set(sys.modules)
        self.collects = gc.isenabled()
        # The first entry is the program's folder, where a queue.py would pass for the standard one.
        kept = first_path or sys.path[0 if getattr(sys.flags, "safe_path", False) else 1 :]
        self.own_folders = [each for each in sys.path if each not in kept]
        sys.path[:] = kept + ([debugpy_home] if debugpy_home else [])
        # A test runner may be turning warnings into errors by now, or be listing them.
        self.filters = getattr(sys.modules.get("warnings"), "filters", [])
        self.filters.insert(0, IGNORE_ALL)
        os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
        gc.disable()
        if self.is_alone and "xmlrpc" not in sys.modules:
            sys.modules.update({name: Placeholder(name) for name in UNUSED})

    def __exit__(self, *_):
        sys.path[:] = self.path
        self.filters[:] = [each for each in self.filters if each is not IGNORE_ALL]
        for name in set(os.environ) - set(self.environment):
            del os.environ[name]
        os.environ.update({name: value for name, value in self.environment.items() if os.environ.get(name) != value})
        if self.collects:
            gc.enable()
        for name in UNUSED:
            if type(sys.modules.get(name)) is Placeholder:
                del sys.modules[name]
        for folder in self.own_folders:
            unshadow(folder, set(sys.modules) - self.modules)


def unshadow(folder, imported):
    """Forgets the modules that only debugpy imported, where the program has its own of that name."""
    roots = {name for name in imported if "." not in name}
    base = os.path.join(folder or os.curdir, "")
    own = {root for root in roots if os.path.isfile(base + root + ".py") or os.path.isfile(base + root + "/__init__.py")}
    for name in imported:
        if name.partition(".")[0] in own:
            del sys.modules[name]
