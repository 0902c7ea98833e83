"""The names that a scope has only by importing them."""

from __future__ import annotations

import dis
import functools
import sys
import types
from typing import Any

from . import hits, reflect

IMPORT = dis.opmap["IMPORT_NAME"]
STORES = ("STORE_NAME", "STORE_GLOBAL", "STORE_FAST", "STORE_DEREF")


def imported_names(frame: types.FrameType, namespace: dict[str, Any], *, is_module: bool) -> set[str]:
    code = frame.f_code
    if is_module and code.co_name != "<module>":
        from . import scopes

        text = scopes.text_of(code)
        code = scopes.compiled(text) if text else None
    if code is None or IMPORT not in code.co_code[::2]:
        return set()
    imported, assigned, starred = bindings_of(code)
    package = reflect.plain_text(frame.f_globals.get("__package__"))
    for level, name in starred:
        parts = [package.rsplit(".", level - 1)[0] if level else "", name]
        theirs = reflect.dict_of(sys.modules.get(".".join(filter(None, parts))))
        imported = imported | {key for key, value in namespace.items() if key in theirs and theirs[key] is value}
    return imported - assigned


@functools.lru_cache(maxsize=64)
def bindings_of(code: types.CodeType) -> tuple[set[str], set[str], list[tuple[int, str]]]:
    """The names that it imports, those that it assigns, and the level and module of each `import *`."""
    imported: set[str] = set()
    assigned: set[str] = set()
    starred = []
    ops = [op for op in hits.instructions_of(code) if op.opname != "EXTENDED_ARG"]
    for at, op in enumerate(ops):
        if op.opname.startswith(STORES):
            # One instruction can store a variable and then store or load another.
            names = [op.argval] if type(op.argval) is str else op.argval[: op.opname.count("STORE")]
            (imported if ops[at - 1].opname in ("IMPORT_NAME", "IMPORT_FROM") else assigned).update(names)
        elif op.opcode == IMPORT and ops[at - 1].argval == ("*",):
            starred.append((ops[at - 2].argval, op.argval))
    return imported, assigned, starred
