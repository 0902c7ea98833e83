# pyright: reportMissingImports=false
"""Evaluates an expression of Rust's in a frame."""

from __future__ import annotations

import functools
import re
from collections import ChainMap
from typing import Any

from . import engine
from . import rust_items as items
from . import rust_names as names
from . import rust_operators as operators
from .rust_calls import NeedsRealClones, NoCalls, calls
from .rust_collections import within
from .rust_encoding import Encoder, is_reference
from .rust_formats import interpolate
from .rust_methods import LEFT_OUT, call_method, standard_item
from .rust_operands import (
    MOST_BYTES,
    PRELUDE,
    Char,
    Float,
    Int,
    Record,
    Ref,
    Seq,
    Str,
    bytes_of,
    derefs,
    is_engines,
    is_users_type,
    listed,
    present,
    tuple_of,
    view,
)
from .rust_operators import STANDARD_ENUMS, name_of, truth, typed
from .rust_program import declared_type, functions_named, last_name, primitive, type_ending_with, variants_of
from .rust_syntax import Node, Parser, parse
from .shapes import Holder
from .views import shape_of

# Their last argument may be a constructor or a closure of the program's.
TAKES_FUNCTION = "map map_err map_or and_then filter filter_map flat_map any all find position is_some_and".split()
LITERALS: dict[str, Any] = dict(bool=bool, int=Int, float=Float, char=Char, text=Str, bytes=bytes_of)
REGISTER = re.compile(r"""^[^"']*\$\w""")


def evaluate(text: str, frame: Any, timeout: int | None) -> Any:
    """Nothing in code of another language, or for the engine's own names, such as `$rsp`."""
    path, line = frame.place()
    if not path or not path.endswith(".rs") or REGISTER.match(text):
        return None
    tree, place = parse(text), items.Place(path, line)
    calls.begin(frame, timeout)
    try:
        try:
            return present(Evaluator(frame, place, ChainMap()).run(tree))
        except NeedsRealClones:
            calls.has_alias, calls.are_clones_real = False, True
            return present(Evaluator(frame, place, ChainMap()).run(tree))
    except NoCalls:
        # The engine can still call one that takes and returns only numbers.
        is_plain = tree[0] == "call" and all(each[0] in ("int", "float", "bool") for each in tree[2])
        if is_plain and not any(each.result.is_compound for each in functions_named(tree[1][1][-1])):
            return None
        raise


class Evaluator:
    """It has a method for each kind of node. In the text of a constant there is no frame."""

    def __init__(self, frame: Any, place: items.Place, bound: ChainMap[str, Any]) -> None:
        self._frame, self._place, self._bound = frame, place, bound

    def run(self, node: Node) -> Any:
        return (LITERALS.get(node[0]) or getattr(self, "_" + node[0]))(*node[1:])

    def _inner(self, **bound: Any) -> Evaluator:
        return Evaluator(self._frame, self._place, self._bound.new_child(bound))

    def _all(self, nodes: list[Node]) -> list[Any]:
        return [self.run(each) for each in nodes]

    def _tuple(self, nodes: list[Node]) -> Any:
        return tuple_of(*self._all(nodes))

    def _array(self, nodes: list[Node]) -> Any:
        return listed(self._all(nodes), f"[_; {len(nodes)}]")

    def _repeat(self, node: Node, count: Node) -> Any:
        value, length = self.run(node), view(self.run(count))
        if not isinstance(length, Int) or not 0 <= length < MOST_BYTES:
            raise ValueError("that is no length for an array")
        return Seq(int(length), lambda _: value, f"[_; {int(length)}]")

    def _range(self, start: Node | None, end: Node | None, is_inclusive: bool) -> Any:
        bounds = {name: view(self.run(each)) for name, each in (("start", start), ("end", end)) if each}
        kind = "" if start and end else "From" if start else "To" if end else "Full"
        return Record("Range" + kind + "Inclusive" * is_inclusive, bounds)

    def _struct(self, path: Node, fields: list[tuple[str, Node]]) -> Any:
        made, given = self._constructor(path[1]), {name: self.run(each) for name, each in fields}
        made.fields = {**view(given.pop("..")).fields, **given} if ".." in given else given
        return made

    def _path(self, path: tuple[str, ...], generics: list[str]) -> Any:
        value = self._variable(path[0]) if len(path) == 1 else None
        return self._item(path, generics) if value is None else value

    def _variable(self, name: str) -> Any:
        if name in self._bound or not self._frame or name in PRELUDE:
            return self._bound.get(name)
        return names.variable(self._frame, name)

    def _item(self, given: tuple[str, ...], generics: list[str]) -> Any:
        if self._frame and len(given) == 1 and not given[0][0].isupper():
            if (outer := names.of_enclosing_function(self._frame, given[0])) is not None:
                return outer
        path = _resolved(given, self._place)
        name = path[-1]
        if not name[0].isupper():
            is_named = len(path) > 1 or items.declares_function(name, self._place.path)
            if is_named and (standard_item(path, generics) or functions_named(name)):
                return self._function(path, generics)
            raise names.why_missing(calls.frame, name)
        if constant := _constant(path, self._place):
            return self._constant(constant)
        made = self._constructor(given)
        if made.is_assumed and (known := standard_item(path, generics)) is not None:
            return known
        if made.is_assumed and name.isupper() and len(name) > 1:
            if (static := names.static(path, calls.frame)) is None:
                raise names.why_missing(calls.frame, name)
            return static
        return made

    def _constant(self, item: items.Item) -> Any:
        parser = Parser(item.tokens[1:])
        declared = parser.type()
        if not parser.take("="):
            raise LookupError(f"`{item.name}` is a trait's constant, whose value depends on the type")
        inner = Evaluator(None, item.place, ChainMap())
        return inner._typed(parser.statements(""), declared)

    def _typed(self, node: Node, type: str | None) -> Any:
        value = self.run(node)
        item = type and isinstance(value, Seq) and re.match(r"&?\[(\w+)", type)
        if item:
            return Seq(value.count, lambda at: typed(value.item(at), item[1]), type or "")
        return typed(value, type and self._primitive(type))

    def _primitive(self, type: str) -> str:
        """Through any aliases."""
        if primitive(type) or not re.fullmatch(r"[\w:]+", type):
            return type
        alias = items.find(items.resolve(tuple(type.split("::")), self._place), ("type",), self._place)
        return self._primitive("".join(alias.tokens[1:])) if alias else type

    def _constructor(self, given: tuple[str, ...]) -> Record:
        """A struct or a variant, without its fields."""
        label, owner = _owner(given, self._place)
        made = Record(label, {}, owner or "")
        made.is_assumed = owner is None
        return made

    def _function(self, path: tuple[str, ...], generics: list[str]) -> Any:
        def call(*arguments: Any) -> Any:
            result = calls.function(path, list(arguments), generics)
            if result is None and len(path) > 1 and path[-2][0].isupper() and arguments:
                return call_method(arguments[0], path[-1], generics, list(arguments[1:]))
            if result is None:
                raise LookupError(f"the program has no function `{'::'.join(path[-2:])}`. {LEFT_OUT}")
            return result

        is_users = len(path) > 1 and items.find(path[:-1], ("struct", "enum"), self._place)
        return (not is_users and standard_item(path, generics)) or call

    def _call(self, callee: Node, nodes: list[Node]) -> Any:
        function = self._variable(callee[1][0]) if callee[0] == "path" and len(callee[1]) == 1 else None
        if function is None and callee[0] == "path":
            is_constructor = callee[1][-1][0].isupper()
            path = _resolved(callee[1], self._place)
            function = self._constructor(callee[1]) if is_constructor else self._function(path, callee[2])
        return _callable(self.run(callee) if function is None else function)(*self._all(nodes))

    def _method(self, receiver: Node, name: str, generics: list[str], nodes: list[Node]) -> Any:
        value, arguments = self.run(receiver), self._all(nodes)
        if name in TAKES_FUNCTION and arguments and not isinstance(view(value), Str) and not is_users_type(view(value)):
            arguments[-1] = _callable(arguments[-1])
        return call_method(value, name, generics, arguments)

    def _field(self, node: Node, name: str) -> Any:
        path, root = [name], node
        while root[0] == "field":
            path, root = [root[2], *path], root[1]
        if self._frame and root[0] == "path" and len(root[1]) == 1 and self._variable(root[1][0]) is None:
            if (captured := names.captured(self._frame, [root[1][0], *path])) is not None:
                return captured
        if name == "await":
            raise ValueError("`.await` needs the program's executor, which is paused. Step over the line instead")
        value = self.run(node)
        operand = view(value)
        if isinstance(operand, Record) and name in operand.fields:
            return operand[name]
        for each in filter(is_engines, derefs(value)):
            if each.kind == "struct" and (found := each.field(name) or each.field("__" + name)):
                return found
        target = calls.method(value, "deref", []) if isinstance(operand, Record) else None
        if target is not None:
            return self._inner(**{"$": target})._field(("subject",), name)
        known = f". It has {', '.join(operand.fields)}" if isinstance(operand, Record) and operand.fields else ""
        raise LookupError(f"{name_of(operand)} has no field `{name}`{known}")

    def _index(self, node: Node, key: Node) -> Any:
        return operators.index(self.run(node), self.run(key))

    def _try(self, node: Node) -> Any:
        value = view(self.run(node))
        if not isinstance(value, Record) or value.label not in PRELUDE:
            raise ValueError(f"`?` does not work on {name_of(value)}")
        if value.label in ("None", "Err"):
            raise ValueError(f"`?` would return early, with {'`None`' if value.label == 'None' else 'an `Err`'}")
        return value[0]

    def _borrow(self, node: Node) -> Any:
        return Ref(self.run(node))

    def _unary(self, sign: str, node: Node) -> Any:
        if sign == "-" and node[0] == "int":
            return Int(-node[1], node[2])
        value = self.run(node)
        if sign != "*":
            return operators.unary(sign, value)
        holder = shape_of(value) if is_engines(value) else value
        if isinstance(holder, (Holder, Ref)):
            return holder.target
        if is_engines(value) and value.kind == "pointer" and not value.number():
            raise ValueError("the pointer is null")
        # Our own methods give values where Rust's give references, and so does a closure for what it captures.
        is_programs = is_engines(value) and (node[0] == "field" or node[0] == "path" and node[1][0] not in self._bound)
        is_smart = is_programs and (is_users_type(view(value)) or "LazyLock<" in value.type_name)
        return (is_smart and calls.method(value, "deref", [])) or value

    def _cast(self, node: Node, type: str) -> Any:
        value = self.run(node)
        if isinstance(value, Record) and value.place is None and not value.fields:
            value = self._discriminant(value)
        return operators.cast(value, self._primitive(type))

    def _discriminant(self, value: Record) -> Any:
        if value.type == "Ordering" and value.label in STANDARD_ENUMS["Ordering"]:
            return Int(STANDARD_ENUMS["Ordering"].index(value.label) - 1)
        found, number = items.variant((value.type, value.label), self._place), -1
        for each in items.siblings(found) if found else ():
            given = each.tokens[:1] == ["="] and Parser(each.tokens[1:]).statements("")
            number = view(Evaluator(None, each.place, ChainMap()).run(given)) if given else number + 1
            if each is found:
                return Int(number)
        return value

    def _binary(self, sign: str, left: Node, right: Node) -> Any:
        return operators.binary(sign, self.run(left), self.run(right))

    def _logic(self, sign: str, left: Node, right: Node) -> Any:
        return sign == "||" if truth(self.run(left)) == (sign == "||") else truth(self.run(right))

    def _assign(self, sign: str, left: Node, right: Node) -> Any:
        if left[0] == "path" and left[1][0] in self._bound:
            value = self.run(right if sign == "=" else ("binary", sign[:-1], left, right))
            next(each for each in self._bound.maps if left[1][0] in each)[left[1][0]] = value
            return tuple_of()
        calls.require_effects()
        target, value = self.run(left), self.run(right)
        if sign != "=":
            value = operators.binary(sign[:-1], target, value)
        if not is_reference(value):
            target = list(derefs(target))[-1]
        if not is_engines(target) or target.address is None:
            raise ValueError("the left side is not in the program's memory")
        whole = declared_type(target)
        engine.write(target.address, Encoder(calls).encode(value, whole))
        return whole.at(target.address)

    def _closure(self, parameters: list[Node], body: Node) -> Any:
        def closure(*arguments: Any) -> Any:
            calls.check_time()
            inner = self._inner()
            if len(arguments) != len(parameters) or not all(map(inner.matches, parameters, arguments)):
                raise ValueError("the closure's parameters do not match what it is given")
            return inner.run(body)

        return closure

    def _block(self, steps: list[Node], last: Node) -> Any:
        inner = self
        for each in steps:
            inner = inner._inner()
            inner.run(each)
        return inner.run(last)

    def _declare(self, pattern: Node, node: Node) -> Any:
        if not self._let(pattern, node):
            raise ValueError("the value does not match the pattern of its `let`")
        return tuple_of()

    def _let(self, pattern: Node, node: Node) -> Any:
        return self.matches(pattern, self.run(node))

    def _if(self, condition: Node, then: Node, otherwise: Node) -> Any:
        inner = self._inner()
        return inner.run(then) if truth(inner.run(condition)) else self.run(otherwise)

    def _match(self, node: Node, arms: list[tuple[Node, Node]]) -> Any:
        subject = self.run(node)
        for test, body in arms:
            inner = self._inner(**{"$": subject})
            if truth(inner.run(test)):
                return inner.run(body)
        raise ValueError("no arm matches")

    def _subject(self) -> Any:
        return self._bound["$"]

    def _format(self, nodes: list[Node]) -> Any:
        if not nodes or nodes[0][0] != "text":
            raise ValueError("`format!` starts with a string literal")
        named = {each[2][1][0]: self.run(each[3]) for each in nodes[1:] if each[0] == "assign"}
        positional = self._all([each for each in nodes[1:] if each[0] != "assign"])
        inner = self._inner(**named)
        return Str(interpolate(nodes[0][1].decode(), positional, lambda name: inner._path((name,), [])), "String")

    def matches(self, pattern: Node, value: Any) -> bool:
        """It binds the pattern's names."""
        kind, *parts = pattern
        if kind == "bind":
            self._bound[parts[0]] = value
            return not parts[1] or self.matches(parts[1], value)
        if kind == "either":
            return any(self.matches(each, value) for each in parts[0])
        if kind in ("rest", "range"):
            return kind == "rest" or within(self.run(pattern), value)
        operand = view(value)
        if kind == "call" and (held := _held_by_variant(value, parts[0][1])):
            return last_name(held.real_name).split(":")[0] == parts[0][1][-1] and self.matches(
                parts[1][0], held.fields()[0][1]
            )
        if kind == "array" and isinstance(operand, Seq):
            return self._matches_each(parts[0], operand)
        wanted = self.run(parts[0]) if kind == "equal" else None
        if kind == "equal" and (not isinstance(wanted, Record) or wanted.fields or wanted.place is not None):
            return operators.equal(operand, wanted)
        if not isinstance(operand, Record) or kind == "array":
            raise ValueError(f"the pattern cannot match {name_of(operand)}")
        if kind != "tuple" and not operators.is_same_variant(operand, wanted or self._constructor(parts[0][1])):
            return False
        if kind == "struct":
            inner = self._inner(**{"$": operand})
            return all(self.matches(each, inner._field(("subject",), name)) for name, each in parts[1])
        return kind == "equal" or self._matches_each(parts[-1], listed(operand.fields.values()))

    def _matches_each(self, patterns: list[Node], values: Seq) -> bool:
        rest = next((at for at, each in enumerate(patterns) if ("rest",) in (each, each[-1])), None)
        if rest is None or values.count < len(patterns) - 1:
            return len(patterns) == values.count and all(map(self.matches, patterns, values))
        end = values.count - (len(patterns) - rest - 1)
        parts = [*operators.cut(values, 0, rest), operators.cut(values, rest, end)]
        return all(map(self.matches, patterns, [*parts, *operators.cut(values, end, values.count)]))


def _held_by_variant(value: Any, path: tuple[str, ...]) -> Any:
    """The variant of an enum that shows as its contents, such as a `Cow`."""
    stages = (each for each in derefs(value) if is_engines(each) and each.kind == "struct")
    is_meant = path[-1] in ("Borrowed", "Owned", "V4", "V6")
    return is_meant and next(
        (each.variant() for each in stages if each.real_name.startswith(("alloc::borrow::", "core::net::"))), None
    )


def _callable(value: Any) -> Any:
    if isinstance(value, Record) and value.place is None:

        def construct(*arguments: Any) -> Record:
            made = Record(value.label, tuple_of(*arguments).fields, value.type)
            made.is_assumed = value.is_assumed
            return made

        return construct
    return value if callable(value) else lambda *arguments: calls.value(value, list(arguments))


_resolved = functools.lru_cache(maxsize=1024)(items.resolve)


@functools.lru_cache(maxsize=1024)
def _constant(path: tuple[str, ...], place: items.Place) -> items.Item | None:
    return None if path[-1] in PRELUDE else items.find(path, ("const",), place)


@functools.lru_cache(maxsize=1024)
def _owner(given: tuple[str, ...], place: items.Place) -> tuple[str, str | None]:
    """The name of a struct or a variant, and of its type if that is known."""
    path = _resolved(given, place)
    name, parent = path[-1], ("", *path)[-2]
    if len(path) == 1 and name in PRELUDE:
        return name, PRELUDE[name]
    if name in STANDARD_ENUMS.get(parent, ()):
        return name, parent
    found = items.variant(path, place) or items.find(path, ("struct",), place)
    if found:
        return name, found.scope.name if found.kind == "variant" else name
    # An enum of a library whose source is not here.
    type = parent[:1].isupper() and not name.isupper() and type_ending_with(path[:-1])
    return name, parent if type and name in variants_of(type) else None
