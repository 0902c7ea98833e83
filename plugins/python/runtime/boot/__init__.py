"""The package's code goes by no file's name, or coverage would list it, and later fail to find it."""

from __future__ import annotations

import _imp
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CODE_NAME = "<debugmcp>"
machinery: Any = sys.modules["_frozen_importlib_external"]


class Loader(machinery.SourceFileLoader):
    def get_code(self, name: str) -> Any:
        code = super().get_code(name)
        _imp._fix_co_filename(code, CODE_NAME)  # pyright: ignore[reportAttributeAccessIssue]
        return code


sys.path_importer_cache[__path__[0]] = machinery.FileFinder(__path__[0], (Loader, [".py"]))
