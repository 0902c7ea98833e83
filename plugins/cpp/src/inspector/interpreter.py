"""Computes the value of a parsed expression."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator, NamedTuple

from . import arithmetic, functions, library, overloads, spelling, texts
from .arithmetic import COMPARISONS, is_scalar
from .calling import Caller
from .containers import Cursor, family, view
from .layout import SCALARS, Type
from .native import engine
from .objects import Object, Unsupported, builtin, make, size_type
from .scope import Function, Scope
from .syntax import Name, Node

# What the C library's functions return, for those that an expression is likely to call.
RESULTS = {
    **dict.fromkeys("atoi puts printf fprintf snprintf putchar fflush getpid fileno feof ferror".split(), "int"),
    **dict.fromkeys("atol strtol ftell time".split(), "long"),
    **dict.fromkeys("strtoul strspn strcspn strnlen".split(), "unsigned long"),
    **dict.fromkeys("atof strtod round".split(), "double"),
    **dict.fromkeys("getenv strerror strdup strcpy strpbrk".split(), "char *"),
    **dict.fromkeys("malloc calloc memchr memcpy memset".split(), "void *"),
}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Lambda(NamedTuple):
    parameters: list[str]
    body: Node
    outer: dict[str, Any]


class Interpreter(Caller):
    """A value is an Object, a view of one of the library's classes, a Lambda, or a list for what stood in braces."""

    def __init__(self, scope: Scope, timeout: int | None) -> None:
        super().__init__(scope, timeout)
        self._parameters: dict[str, Any] = {}

    def run(self, node: Node) -> Any:
        return self._boxed(getattr(self, "_" + node[0])(*node[1:]))

    def truth(self, value: Any) -> bool:
        value = _unwrapped(self._boxed(value))
        if not is_scalar(value):
            return self.truth(self.method(value, "operator bool", [], []))
        return value.type.kind not in SCALARS or bool(value.number())

    def holds(self, symbol: str, left: Any, right: Any) -> bool:
        return self.truth(self.binary(symbol, left, right))

    def binary(self, symbol: str, left: Any, right: Any) -> Any:
        left, right = _unwrapped(left), _unwrapped(right)
        if not (is_scalar(left) and is_scalar(right)):
            found = library.binary(self, symbol, left, right)
            return self._boxed(self._overloaded(symbol, left, right) if found is None else found)
        if symbol in ("==", "!=") and any(_is_literal(each) for each in (left, right)):
            # No pointer equals a literal of ours, so the text is what is meant.
            is_null = any(each.type.kind == "pointer" and not each.number() for each in (left, right))
            return self._boxed((not is_null and texts.units_of(left) == texts.units_of(right)) == (symbol == "=="))
        is_flags = symbol in ("|", "&", "^") and left.type.kind == "enum" and not self.scope.is_c
        return (is_flags and self._operator(symbol, [left, right])) or self._boxed(
            arithmetic.binary(symbol, left, right)
        )

    def index(self, value: Any, key: Any) -> Any:
        if not is_scalar(value):
            return self.method(value, "operator[]", [], [key])
        if value.type.kind == "array" and value.address is None:
            if not 0 <= arithmetic.whole(key) < value.type.count:
                raise ValueError("the index is out of range")
            return value.part(value.type.target, arithmetic.whole(key) * value.type.target.size)
        return self._pointee(self.binary("+", value, key))

    def method(self, value: Any, name: str, given: list[Any], arguments: list[Any]) -> Any:
        owners = value.ancestry() if isinstance(value, Object) else [value]
        # A class of the user's that derives from the library's may have its own.
        for owner in owners:
            is_users = isinstance(owner, Object) and not family(owner.type)
            if is_users and (not any(map(family, owner.type.ancestry())) or owner.type.declares(name)):
                break
            with contextlib.suppress(Unsupported):
                found = None if is_users else library.call(self, owner, name, arguments)
                if found is not None:
                    return self._boxed(found)
        return self._programs_method(value, name, given, arguments)

    def invoke(self, callee: Any, arguments: list[Any]) -> Any:
        if isinstance(callee, Lambda):
            outer, self._parameters = self._parameters, {**callee.outer, **dict(zip(callee.parameters, arguments))}
            try:
                return self.run(callee.body)
            finally:
                self._parameters = outer
        if not is_scalar(callee):
            return self.method(callee, "operator()", [], arguments)
        pointer = arithmetic.decay(callee)
        of = pointer.type.target if pointer.type.kind == "pointer" else pointer.type
        if of.kind != "function" or not pointer.number():
            raise ValueError("what is called is %s" % ("a null pointer" if of.kind == "function" else "no function"))
        function = Function(pointer.number(), "it", of.target, of.parameters, "..." in of.full_name, None, "", of)
        if not overloads.choose([function], None, [], arguments):
            raise Unsupported("the arguments do not fit %s" % of.full_name)
        return self.call(function, None, arguments)

    def _programs_method(self, value: Any, name: str, given: list[Any], arguments: list[Any]) -> Any:
        if not isinstance(value, Object):
            raise Unsupported("%s cannot be called on a value that the program does not hold" % name)
        if value.type.kind != "struct":
            raise Unsupported("%s has no methods" % spelling.shorten(value.type.full_name))
        held = value.field(name)
        if held:
            return self.invoke(held, arguments)
        found = overloads.method(value, name, given, arguments)
        if found:
            return self.call(*found, arguments)
        full = "%s::%s" % (spelling.shorten(value.type.name), name)
        callee = "%s.%s" % (self.operand(self.store(value)), name)
        return self.call_by_name(callee, arguments, _why_not(full, overloads.candidates_of(value, name)))

    def _operator(self, symbol: str, operands: list[Any]) -> Any:
        """The result of the program's own, if it has one."""
        name, (first, *rest) = "operator" + symbol, operands
        found = isinstance(first, Object) and first.type.kind == "struct" and overloads.method(first, name, [], rest)
        if found:
            return self.call(*found, rest)
        near = [of for each in operands if isinstance(each, Object) for of in each.type.ancestry()]
        chosen = overloads.choose(self.scope.functions(name, near), None, [], operands)
        return chosen and self.call(chosen, None, operands)

    def _overloaded(self, symbol: str, *operands: Any) -> Any:
        found = self._operator(symbol, list(operands))
        if found:
            return found
        for pair, test in ((operands, symbol), (operands[::-1], MIRRORED[symbol])) if symbol in MIRRORED else ():
            found = self._operator("==" if symbol in ("==", "!=") else "<=>", list(pair))
            if found and symbol in ("==", "!="):
                return self.truth(found) == (symbol == "==")
            if found:
                # An ordering is one byte, and is not -1, 0 or 1 for `unordered`.
                order = found.part(builtin("signed char"), 0).number()
                return abs(order) < 2 and COMPARISONS[test](order, 0)
        names = (
            spelling.shorten(each.type.full_name) if isinstance(each, Object) else "a temporary" for each in operands
        )
        raise Unsupported(_why_not("operator%s for %s" % (symbol, " and ".join(names)), []))

    def _pointee(self, value: Any, symbol: str = "*") -> Any:
        if not is_scalar(value):
            found = library.call(self, value, "operator" + symbol, [])
            if found is None and symbol == "->":
                return self._pointee(self.method(value, "operator->", [], []), symbol)
            return found or self._overloaded(symbol, value)
        if _is_literal(value):
            return value.part(value.type.target, 0)
        pointer = arithmetic.decay(value)
        if pointer.type.kind != "pointer" or pointer.type.target.kind == "void":
            raise Unsupported("%s does not apply to %s" % (symbol, pointer.type.full_name))
        return Object(pointer.type.target, pointer.number())

    def _boxed(self, value: Any) -> Any:
        return make("int" if self.scope.is_c else "bool", value) if isinstance(value, bool) else value

    @contextlib.contextmanager
    def _unevaluated(self) -> Iterator[None]:
        before, self.may_change = self.may_change, False
        try:
            yield
        finally:
            self.may_change = before

    def _value(self, value: Any) -> Any:
        return value

    def _name(self, name: str) -> Any:
        found = self.scope.value(name)
        if not found:
            raise Unsupported(self.scope.why_unknown(name))
        return found

    def _parameter(self, name: str) -> Any:
        return self._parameters[name]

    def _lambda(self, parameters: list[str], body: Node) -> Lambda:
        return Lambda(parameters, body, self._parameters)

    def _braces(self, nodes: list[Node]) -> list[Any]:
        return [self.run(each) for each in nodes]

    def _comma(self, first: Node, second: Node) -> Any:
        self.run(first)
        return self.run(second)

    def _logic(self, symbol: str, left: Node, right: Node) -> bool:
        return (all if symbol == "&&" else any)(self.truth(self.run(each)) for each in (left, right))

    def _binary(self, symbol: str, left: Node, right: Node) -> Any:
        return self.binary(symbol, self.run(left), self.run(right))

    def _choice(self, test: Node, *branches: Node) -> Any:
        chosen, other = branches if self.truth(self.run(test)) else branches[::-1]
        value = self.run(chosen)
        # The other branch has a say in the type.
        with contextlib.suppress(ValueError), self._unevaluated():
            second = self.run(other) if arithmetic.is_number(value) else value
            if second is not value and arithmetic.is_number(second) and not second.type.is_same(value.type):
                return make(arithmetic.common(value, second), value.number())
        return value

    def _unary(self, symbol: str, node: Node) -> Any:
        value = self.run(node)
        if symbol == "&":
            if not isinstance(value, Object):
                raise ValueError("it is not in memory, so it has no address")
            return value.pointer()
        value = _unwrapped(value)
        if symbol == "*":
            return self._pointee(value)
        if symbol == "!":
            is_users = isinstance(value, Object) and value.type.kind == "struct" and not family(value.type)
            return (is_users and self._operator("!", [value])) or not self.truth(value)
        return arithmetic.unary(symbol, value) if is_scalar(value) else self._overloaded(symbol, value)

    def _arrow(self, node: Node) -> Any:
        return self._pointee(_unwrapped(self.run(node)), "->")

    def _field(self, node: Node, name: str) -> Any:
        value = self.run(node)
        if not isinstance(value, Object):
            raise Unsupported("a temporary has no member %s" % name)
        owner = self._pointee(value) if value.type.kind == "pointer" else value
        found = owner.field(name) or self.scope.member(owner.type, name) or owner.concrete().field(name)
        if not found:
            lack = "has no member %s" % name if owner.type.size else "is only declared in the debug information"
            raise Unsupported("%s %s" % (spelling.shorten(owner.type.full_name), lack))
        return found

    def _index(self, node: Node, key: Node) -> Any:
        return self.index(self.run(node), self.run(key))

    def _sizeof(self, node: Node) -> Object:
        with contextlib.suppress(ValueError), self._unevaluated():
            value = self.run(node)
            if isinstance(value, Object):
                return make(size_type(), value.type.size)
        raise Unsupported("its type cannot be known without running it")

    def _cast(self, kind: str, of: Type, is_reference: bool, node: Node) -> Any:
        if node[0] == "call" and of.kind in (*SCALARS, "void"):
            value = self._call(node[1], node[2], "void *" if of.kind == "pointer" else of.name)
        else:
            value = self.run(node)
        value = self._boxed(value)
        if of.kind == "void":
            return Object(of, data=b"")
        if is_reference and isinstance(value, Object) and value.address is not None:
            pointer = arithmetic.convert(of.pointer(), value.pointer(), kind)
            if not pointer.number():
                raise ValueError("the object is no %s, so the cast would throw std::bad_cast" % of.name)
            if kind != "static_cast" or of.kind == "struct" or of.is_same(value.type):
                return self._pointee(pointer)
        value = _unwrapped(value)
        if of.kind not in SCALARS or isinstance(value, list):
            return self.cast(of, value)
        if not is_scalar(value):
            value = (
                make(of, self.truth(value)) if of.kind == "bool" else self.method(value, "operator " + of.name, [], [])
            )
        return arithmetic.convert(of, self.store(value) if _is_literal(value) else value, kind)

    def _construct(self, of: Type, nodes: list[Node]) -> Any:
        if len(nodes) == 1 and of.kind in SCALARS:
            return self._cast("", of, False, nodes[0])
        return self.construct(of, self._braces(nodes))

    def _invoke(self, callee: Node, nodes: list[Node]) -> Any:
        return self.invoke(self.run(callee), self._braces(nodes))

    def _method(self, node: Node, name: str, given: list[Any], nodes: list[Node]) -> Any:
        value = self.run(node)
        owner = self._pointee(value) if isinstance(value, Object) and value.type.kind == "pointer" else value
        return self.method(owner, name, given, self._braces(nodes))

    def _call(self, name: Name, nodes: list[Node], result: str = "") -> Any:
        arguments, scope = self._braces(nodes), self.scope
        *path, last = spelling.split(name.bare)
        this = scope.object if not path or path[0] not in ("", "std") else None
        if this and path:
            owner = scope.type("::".join(spelling.split(name.full)[:-1]))
            this = owner and this.as_base(owner)
        if this and any(each.declares(last) or overloads.methods(each, last) for each in this.type.ancestry()):
            found = overloads.declared(this, last, name.arguments, arguments) if path else None
            return (
                self.call(found[0], found[1], arguments)
                if found
                else self.method(this, last, name.arguments, arguments)
            )
        is_standard = functions.is_standard(name.bare)
        near = [of for each in arguments if isinstance(each, Object) for of in each.type.ancestry()]
        is_std = name.bare.startswith("std::")
        candidates = [] if is_standard and is_std else scope.functions(spelling.template_of(name.full)[0], near)
        given = name.arguments if name.full.endswith(">") else []
        chosen = overloads.choose(candidates, None, given, arguments)
        if is_standard and not (chosen and not chosen.name.startswith(("std::", "__"))):
            with contextlib.suppress(Unsupported):
                return functions.call(self, name.bare, name.arguments, arguments)
            candidates = scope.functions(name.bare, near)
            chosen = overloads.choose(candidates, None, given, arguments)
        if chosen:
            return self.call(chosen, None, arguments)
        reason = _why_not(name.full, candidates)
        if candidates:
            raise ValueError(reason)
        callee = last if is_std and last in RESULTS else name.full
        if not (engine.function_address(callee) or path):
            raise Unsupported(reason)
        result = RESULTS.get(callee) or result
        return self.call_by_name("(%s) %s" % (result, callee) if result else callee, arguments, reason)

    def _assign(self, symbol: str, target: Node, source: Node) -> Any:
        value = self.run(source)
        try:
            place = self.run(target)
        except library.MissingKey:
            if target[0] != "index":
                raise
            place = self._programs_method(self.run(target[1]), "operator[]", [], [self.run(target[2])])
        return self._store(symbol, place, value)

    def _store(self, symbol: str, place: Any, value: Any) -> Any:
        if not isinstance(place, Object) or (place.address is None and not place.native):
            raise ValueError("what is assigned to is no variable")
        place = _unwrapped(place) if family(place.type) == "atomic" else place
        if place.type.kind == "struct":
            found = self._operator(symbol, [place, value])
            if found:
                return found
            if not overloads.is_trivial(place.type) or (symbol != "=" and not isinstance(view(place), Cursor)):
                return self._programs_method(place, "operator" + symbol, [], [value])
        self.write(place, self.cast(place.type, value if symbol == "=" else self.binary(symbol[:-1], place, value)))
        place.native = None
        return place

    def _step(self, symbol: str, node: Node, is_postfix: bool) -> Any:
        place = self.run(node)
        if not (is_scalar(_unwrapped(place)) or isinstance(view(place), Cursor)):
            return self._overloaded(symbol, place, *[make("int", 0)] * is_postfix)
        before = _unwrapped(place)
        before = make(before.type, before.number()) if is_scalar(before) else view(before)
        after = self._store(symbol[0] + "=", place, make("int", 1))
        return before if is_postfix else after


def _is_literal(value: Object) -> bool:
    return value.type.kind == "array" and value.address is None


def _unwrapped(value: Any) -> Any:
    is_wrapper = isinstance(value, Object) and family(value.type) in ("atomic", "reference_wrapper")
    return view(value) or value if is_wrapper else value


def _why_not(name: str, candidates: list[Function]) -> str:
    if not candidates:
        return "the program holds no %s: there is none, or the compiler inlined it or left it out as unused" % name
    forms = {"(%s)" % ", ".join(spelling.shorten(one.full_name) for one in each.parameters) for each in candidates}
    return "the program holds %s only for %s, and no default arguments" % (name, ", ".join(sorted(forms)[:4]))
