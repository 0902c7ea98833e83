"""Builds the helper's modules from their text, since an attached target may not share our files."""

import sys
import types

import pydevd

package = sys.modules["_debugmcp"] = types.ModuleType("_debugmcp")
package.__path__ = []
try:
    for name, text in MODULES:
        module = sys.modules["_debugmcp." + name] = types.ModuleType("_debugmcp." + name)
        module.__package__ = "_debugmcp"
        setattr(package, name, module)
        # Under pydevd's own file name, it is never traced and never shown in a stack.
        exec(compile(text, pydevd.__file__, "exec", dont_inherit=True), vars(module))
    package.main.Helper().install(JUST_MY_CODE)
finally:
    for name in [name for name in sys.modules if name.partition(".")[0] == "_debugmcp"]:
        del sys.modules[name]
