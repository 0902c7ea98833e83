"""What each statement of a function reads, writes and depends on, from its syntax tree."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

SCOPES = ("FunctionDef", "AsyncFunctionDef", "ClassDef")
COMPREHENSIONS = ("ListComp", "SetComp", "DictComp", "GeneratorExp")
KINDS = {
    **dict.fromkeys(("If", "Match", "match_case"), "branch"),
    **dict.fromkeys(("For", "AsyncFor", "While"), "loop"),
    **dict.fromkeys(("Break", "Continue"), "jump"),
    "Return": "return",
    "Raise": "throw",
    "Assert": "assert",
    "ExceptHandler": "catch",
}
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
# These run no code, or none that a line event tells of in every version.
SILENT = ("Global", "Nonlocal", "Try", "TryStar")
CHANGES_RECEIVER = frozenset(
    "append appendleft extend extendleft insert pop popleft popitem remove clear update setdefault add discard sort "
    "reverse rotate move_to_end subtract difference_update intersection_update symmetric_difference_update "
    "write writelines put put_nowait set_result".split()
)
CHANGES_ARGUMENT = frozenset("setattr delattr heappush heappop heapify heapreplace insort shuffle".split())


class Statement:
    """A simple statement or the head of a compound one, with any others that share its line."""

    def __init__(self, line: int, end_line: int, kind: str | None, parent: Statement | None) -> None:
        self.id = 0
        self.line = line
        self.end_line = end_line
        self.kind = kind
        self.parent = parent
        self.reads: dict[str, None] = {}
        self.writes: dict[str, None] = {}
        self.changes: dict[str, None] = {}
        self.has_call = False
        # The paths on the two sides of `assert a == b`.
        self.compared: list[str] = []
        # The last line of a `with` or a `for`, whose heads run once more on the way out.
        self.with_end = 0
        self.for_end = 0
        # Filled in when it first runs.
        self.probes: Any = None


class Body:
    """The statements of one function, class or module."""

    def __init__(self, node: Any) -> None:
        self.statements: list[Statement] = []
        self.by_line: dict[int, Statement] = {}
        if type(node) is _ast.Lambda:
            self._read(node.body, self._begin(node.body.lineno, node.body.end_lineno or 0, "return", None), ())
        else:
            self._add_block(node.body, None)

    def _add_block(self, nodes: list[Any], parent: Statement | None) -> None:
        for node in nodes:
            name = type(node).__name__
            is_text = name == "Expr" and type(node.value) is _ast.Constant
            statement = None if name in SILENT or is_text else self._add(node, name, parent)
            if name not in SCOPES:
                decides = statement and statement.kind in ("branch", "loop", "catch")
                for block in BLOCKS:
                    self._add_block(getattr(node, block, []), statement if decides else parent)

    def _add(self, node: Any, name: str, parent: Statement | None) -> Statement:
        is_compound = hasattr(node, "body") or name == "Match"
        head = [child for key in node._fields if key not in BLOCKS for child in _nodes_in(getattr(node, key, None))]
        if name in SCOPES:
            line = first_line(node)
            # A function's lines are not run here, but a definition's events may be anywhere in its head.
            statement = self._begin(line, max(node.lineno, first_line(node.body[0]) - 1), None, parent)
            statement.writes[node.name] = None
            return statement
        line = node.pattern.lineno if name == "match_case" else node.lineno
        end = max([line] + [_last_line(child) for child in head]) if is_compound else node.end_lineno
        statement = self._begin(line, end, KINDS.get(name), parent)
        if name in ("With", "AsyncWith") and node.end_lineno > end:
            statement.with_end = node.end_lineno
        elif name in ("For", "AsyncFor"):
            statement.for_end = node.body[-1].end_lineno
        elif name == "Assert" and type(node.test) is _ast.Compare and type(node.test.ops[0]) is _ast.Eq:
            sides = [_path(node.test.left), _path(node.test.comparators[0])]
            statement.compared = sides if all(sides) else []
        elif name == "AugAssign":
            statement.reads.update(dict.fromkeys(filter(None, [_path(node.target)])))
        elif name == "AnnAssign":
            head = [node.target, node.value] if node.value else []
        elif name == "ExceptHandler":
            head = []
            statement.writes.update(dict.fromkeys(filter(None, [node.name])))
        for child in head:
            self._read(child, statement, ())
        return statement

    def _begin(self, line: int, end: int, kind: str | None, parent: Statement | None) -> Statement:
        statement = self.by_line.get(line)
        if statement is None:
            statement = Statement(line, end, kind, parent)
            self.statements.append(statement)
        statement.end_line = max(statement.end_line, end)
        for each in range(line, end + 1):
            self.by_line[each] = statement
        return statement

    def _read(self, node: Any, statement: Statement, hidden: tuple[str, ...]) -> None:
        """`hidden` has the variables of the comprehensions and lambdas around the node."""
        name = type(node).__name__
        path = _path(node)
        if path:
            if path.partition(".")[0] not in hidden:
                (statement.reads if type(node.ctx) is _ast.Load else statement.writes)[path] = None
            return
        if name in COMPREHENSIONS:
            targets = [each for loop in node.generators for each in walk(loop.target)]
            hidden += tuple(each.id for each in targets if type(each) is _ast.Name)
        elif name == "Lambda":
            hidden += tuple(each.arg for each in walk(node.args) if type(each) is _ast.arg)
        elif name == "alias":
            if node.name != "*":
                statement.writes[node.asname or node.name.partition(".")[0]] = None
        elif name in ("MatchAs", "MatchStar") and node.name:
            statement.writes[node.name] = None
        elif name in ("Subscript", "Attribute") and type(node.ctx) is not _ast.Load:
            _note_change(node.value, statement, hidden)
        elif name == "Call":
            statement.has_call = True
            is_method = type(node.func) is _ast.Attribute
            called = node.func.attr if is_method else getattr(node.func, "id", "")
            if called in CHANGES_ARGUMENT and node.args:
                _note_change(node.args[0], statement, hidden)
            elif is_method and called in CHANGES_RECEIVER:
                _note_change(node.func.value, statement, hidden)
            for child in [node.func.value if is_method else node.func, *node.args, *node.keywords]:
                self._read(child, statement, hidden)
            return
        for child in children(node):
            self._read(child, statement, hidden)


def _note_change(node: Any, statement: Statement, hidden: tuple[str, ...]) -> None:
    """A change to an item of a container counts as one to the container."""
    while not _path(node):
        kind = type(node)
        if kind is _ast.Call and type(node.func) is _ast.Attribute and node.func.attr in ("setdefault", "get"):
            node = node.func.value
        elif kind is _ast.Subscript or kind is _ast.Attribute:
            node = node.value
        else:
            return
    if _path(node).partition(".")[0] not in hidden:
        statement.changes[_path(node)] = None


def _path(node: Any) -> str:
    if type(node) is _ast.Name:
        return node.id
    owner = _path(node.value) if type(node) is _ast.Attribute else ""
    return owner and owner + "." + node.attr


def _last_line(node: Any) -> int:
    return getattr(node, "end_lineno", None) or max([0] + [_last_line(child) for child in children(node)])


def _nodes_in(value: Any) -> list[Any]:
    return [each for each in (value if type(value) is list else [value]) if isinstance(each, _ast.AST)]


def first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    return decorators[0].lineno if decorators else node.lineno


def children(node: Any) -> list[Any]:
    return [child for key in node._fields if key != "ctx" for child in _nodes_in(getattr(node, key, None))]


def walk(node: Any) -> Iterator[Any]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)
