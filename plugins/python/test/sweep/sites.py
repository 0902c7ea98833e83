"""Prints the sites of a sweep as JSON: each statement's sub-expressions that have no side effect.

Arguments: the names of modules. A call counts if it is of a name below, since nothing tells what another one does.
"""

from __future__ import annotations

import ast
import importlib.util
import json
import sys
from typing import Iterator

FUNCTIONS = "abs bool callable chr float getattr hasattr id int isinstance issubclass len ord range repr str super type"
METHODS = (
    "count endswith find get index isdigit items keys lower lstrip replace rstrip split startswith strip upper values"
)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# These can use up an iterator.
EFFECTS = (ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr, ast.Starred)
SPENDS = ("iter", "gen", "reader", "stream", "file")


def is_pure(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        called = node.func
        is_function = isinstance(called, ast.Name) and called.id in FUNCTIONS.split()
        return is_function or (isinstance(called, ast.Attribute) and called.attr in METHODS.split())
    if isinstance(node, ast.comprehension):
        return not any(word in ast.unparse(node.iter) for word in SPENDS)
    return not isinstance(node, EFFECTS)


def expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Not those in a nested statement, nor those that need the variables of a lambda or a comprehension."""
    if isinstance(node, ast.expr) and not isinstance(node, (ast.Constant, ast.Slice, ast.FormattedValue)):
        has_slice = isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts)
        if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not has_slice:
            yield from [node] if all(map(is_pure, ast.walk(node))) else []
    if isinstance(node, COMPREHENSIONS):
        yield from expressions(node.generators[0].iter)
    elif not isinstance(node, ast.Lambda):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, (ast.stmt, ast.excepthandler, ast.match_case)):
                yield from expressions(child)


def sites_of(module: str) -> Iterator[dict[str, object]]:
    spec = importlib.util.find_spec(module)
    assert spec
    assert spec.origin
    with open(spec.origin, "rb") as file:
        statements = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.stmt)]
    first_on_line = {node.lineno: node for node in reversed(statements)}
    for line, node in sorted(first_on_line.items()):
        yield {"file": spec.origin, "line": line, "expressions": [ast.unparse(each) for each in expressions(node)]}


print(json.dumps([site for module in sys.argv[1:] for site in sites_of(module)]))
