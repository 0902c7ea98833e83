"""Records a run into an event file.

It imports only what is built into the interpreter or loaded at every start, since any other module would take the
place of a program's own module of that name.
"""

from __future__ import annotations

import _imp
import sys
from _frozen_importlib_external import FileFinder, SourceFileLoader  # pyright: ignore[reportMissingImports]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN = "<debugmcp "


class _Loader(SourceFileLoader):
    """Gives the recorder's code no file, so that a coverage tool does not measure it."""

    def exec_module(self, module: Any) -> None:
        code = self.get_code(module.__name__)
        _imp._fix_co_filename(code, OWN + module.__name__ + ">")  # pyright: ignore
        del module.__file__
        exec(code, vars(module))  # pyright: ignore[reportArgumentType]


sys.path_importer_cache[__path__[0]] = FileFinder(__path__[0], (_Loader, [".py"]))
