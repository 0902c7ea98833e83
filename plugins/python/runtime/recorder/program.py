"""Tells the user's code from the rest, and declares its files, functions and statements."""

from __future__ import annotations

import _ast
import _warnings
import os
import sys

from .previews import identity
from .statements import BLOCKS, SCOPES, Body, Statement, first_line, walk
from .values import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable

    from .writer import Writer

    Watch = Callable[[FrameType], None]

NOT_THE_USERS = frozenset(
    "site-packages dist-packages node_modules __pypackages__ .venv .tox .nox .eggs .git _debugmcp_recorder".split()
)
OPTIMIZED, VARARGS, VARKEYWORDS, GENERATOR, COROUTINE, ASYNC_GENERATOR = 0x1, 0x4, 0x8, 0x20, 0x80, 0x200
LIBRARY = os.path.dirname(os.__file__) + os.sep

# Tests replace these with fakes.
_open, _realpath, _exists, _compile = open, os.path.realpath, os.path.exists, compile


class Function:
    def __init__(self, number: int, code: CodeType, body: Body, class_name: str) -> None:
        self.id = number
        self.code = code
        self.by_line = body.by_line
        self.class_name = class_name
        count = code.co_argcount + code.co_kwonlyargcount
        self.params = code.co_varnames[: count + bool(code.co_flags & VARARGS) + bool(code.co_flags & VARKEYWORDS)]
        self.keys = [key_of(name) for name in self.params]
        self.is_module = not code.co_flags & OPTIMIZED
        self.is_generator = bool(code.co_flags & GENERATOR)
        self.is_async = bool(code.co_flags & (COROUTINE | ASYNC_GENERATOR))
        self.can_suspend = self.is_generator or self.is_async
        self.is_included = False
        # The rest is for backing off. The counts are since hot code last came back.
        self.epoch = -1
        self.calls = 0
        self.hits: dict[int, int] = {}
        self.limit = 0
        self.is_off = False
        self.dropped = 0
        self.open = 0


class Source:
    """One of the user's files, with its scopes by first line and name."""

    def __init__(self, number: int, tree: Any, line_count: int, is_included: bool) -> None:
        self.id = number
        self.tree = tree
        self.line_count = line_count
        self.is_included = is_included
        self.scopes: dict[tuple[int, str], tuple[Any, str, Any, str]] = {}
        self.ids: dict[int, int] = {}
        self._index(tree.body, "", tree, "")

    def _index(self, nodes: list[Any], prefix: str, outer: Any, class_name: str) -> None:
        for node in nodes:
            kind = type(node).__name__
            if kind not in SCOPES:
                for block in BLOCKS:
                    self._index(getattr(node, block, []), prefix, outer, class_name)
                continue
            self.scopes[first_line(node), node.name] = (node, prefix + node.name, outer, class_name)
            # A method does not see the variables of its class's body.
            inner = (outer, node.name) if kind == "ClassDef" else (node, class_name)
            self._index(node.body, prefix + node.name + ".", *inner)

    def find(self, code: CodeType) -> tuple[Any, str, Any, str] | None:
        """Its node, its name, the function around it, and its class."""
        if code.co_name == "<module>":
            return self.tree, "<module>", None, ""
        line = code.co_firstlineno
        if code.co_name != "<lambda>":
            return self.scopes.get((line, code.co_name))
        around = [scope for (start, _), scope in self.scopes.items() if start <= line <= scope[0].end_lineno]
        outer, name, _, class_name = around[-1] if around else (self.tree, "", None, "")
        for node in walk(outer):
            if type(node) is _ast.Lambda and node.lineno == line:
                if tuple(each.arg for each in node.args.args) == code.co_varnames[: code.co_argcount]:
                    return node, (name and name + ".") + "<lambda>", outer, class_name
        return None


class Program:
    def __init__(self, writer: Writer, roots: list[str], include: list[str], exclude: list[str]) -> None:
        self.writer = writer
        self.roots = [os.path.join(root, "") for root in roots]
        self.include, self.exclude = _matcher(include), _matcher(exclude)
        # By the end of a library's path and a function's name: what to do when that function is called.
        self.watches: dict[tuple[str, str], Watch] = {}
        # By the id of a code object: a function to record, a watch, or False.
        self.known: dict[int, Any] = {}
        self.kept: list[CodeType] = []
        # The ids of the code that a parent process recorded before it forked this one.
        self.inherited: set[int] = set()
        self.sources: dict[str, Source | None] = {}
        self.file_count = self.function_count = self.statement_count = 0
        self._watched_names: frozenset[str] | None = None

    def forget(self) -> None:
        """A forked child has a file of its own, in which nothing is declared yet."""
        self.inherited.update([key for key, found in list(self.known.items()) if type(found) is Function])
        self.known.clear()
        self.sources = {name: None for name, source in self.sources.items() if source is None}

    def known_at(self, frame: FrameType) -> Any:
        """A frame that began before a fork is declared when it turns out to be a caller."""
        key = id(frame.f_code)
        return self.learn(frame) if key in self.inherited and key not in self.known else self.known.get(key)

    def learn(self, frame: FrameType) -> Any:
        code = frame.f_code
        name = code.co_filename
        source = self.sources[name] if name in self.sources else self.sources.setdefault(name, self._read(name))
        found = self.watch_of(code) or (source and self._declare(source, frame)) or False
        self.known[id(code)] = found
        # An id is only its own while it lives.
        self.kept.append(code)
        return found

    def watch_of(self, code: CodeType) -> Watch | None:
        if self._watched_names is None:
            self._watched_names = frozenset(name for _, name in self.watches)
        if code.co_name not in self._watched_names:
            return None
        ending = "/".join(code.co_filename.replace(os.sep, "/").split("/")[-2:])
        return self.watches.get((ending, code.co_name)) or self.watches.get((ending.partition("/")[2], code.co_name))

    def _read(self, name: str) -> Source | None:
        if name.startswith("<") or (name.startswith(LIBRARY) and not self.include):
            return None
        path = _realpath(name)
        slashed = path.replace(os.sep, "/")
        is_included = bool(self.include and self.include(slashed))
        if (self.exclude and self.exclude(slashed)) or not (is_included or self._is_the_users(path)):
            return None
        try:
            with _open(path, "rb") as file:
                text = file.read()
            tree = _parse(text, path)
        except (OSError, SyntaxError, ValueError) as error:
            if path.endswith(".py"):
                self.writer.event("notice", {"path": path, "reason": "its source could not be read (%s)" % error})
            return None
        self.file_count = number = self.file_count + 1
        self.writer.event("file", number, path)
        return Source(number, tree, text.count(b"\n") + 1, is_included)

    def _is_the_users(self, path: str) -> bool:
        root = max([each for each in self.roots if path.startswith(each)], key=len, default=None)
        if root is None or path.startswith(LIBRARY):
            return False
        folders = path[len(root) :].split(os.sep)[:-1]
        for count in range(1, len(folders) + 1):
            folder = root + os.sep.join(folders[:count])
            if (
                folders[count - 1] in NOT_THE_USERS
                or _exists(folder + "/pyvenv.cfg")
                or _exists(folder + "/conda-meta")
            ):
                return False
        return True

    def _declare(self, source: Source, frame: FrameType) -> Function | None:
        code = frame.f_code
        found = source.find(code)
        if not found:
            return None
        node, name, outer, class_name = found
        body = Body(node)
        self.function_count += 1
        function = Function(self.function_count, code, body, class_name)
        function.is_included = source.is_included
        source.ids[id(node)] = function.id
        written = {path: None for statement in body.statements for path in statement.writes if "." not in path}
        own = written if function.is_module else code.co_varnames + code.co_cellvars
        module = sys.modules.get(frame.f_globals.get("__name__", "")) if outer is None else None
        facts = {
            "name": name,
            "file": source.id,
            "line": getattr(node, "lineno", 1),
            "endLine": getattr(node, "end_lineno", source.line_count),
            "params": _Always(function.params),
            "locals": [each for each in own if each in written and each not in function.params],
            "outer": source.ids.get(id(outer)) or (outer and source.ids.get(id(source.tree))),
            "kind": _kind_of(function),
            "owner": module is not None and identity(module),
        }
        self.writer.event("function", function.id, facts)
        for statement in body.statements:
            self._declare_statement(statement, function)
        return function

    def _declare_statement(self, statement: Statement, function: Function) -> None:
        self.statement_count += 1
        statement.id = self.statement_count
        facts = {
            "fn": function.id,
            "line": statement.line,
            "endLine": statement.end_line > statement.line and statement.end_line,
            "kind": statement.kind,
            "parent": statement.parent is not statement and statement.parent and statement.parent.id,
            "reads": list(statement.reads),
            "writes": list(statement.writes),
            "changes": list(statement.changes),
        }
        self.writer.event("statement", statement.id, facts)


class _Always(tuple):
    """A list that is written even when it is empty."""

    def __bool__(self) -> bool:
        return True


def _kind_of(function: Function) -> str | None:
    if function.is_module:
        return "module"
    if function.can_suspend:
        return "generator" if function.is_generator else "async"
    return "constructor" if function.code.co_name in ("__init__", "__post_init__") else None


def _parse(text: bytes, path: str) -> Any:
    """A warning about the source is the program's to give, once."""
    module = sys.modules.get("warnings")
    filters: Any = module.filters if module and hasattr(module, "filters") else _warnings.filters
    ignore = ("ignore", None, Warning, None, 0)
    filters.insert(0, ignore)
    try:
        return _compile(text, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    finally:
        filters.remove(ignore)


def _matcher(patterns: list[str]) -> Callable[[str], Any] | None:
    if not patterns:
        return None
    import re

    return re.compile("|".join(patterns)).search
