"""Parses an expression to tuples, each of which starts with its kind. That takes knowing what the names mean."""

from __future__ import annotations

import re
from typing import Any, NamedTuple, Tuple

from . import literals, spelling
from .containers import Optional
from .functions import is_standard
from .layout import Type
from .native import engine
from .objects import Object, Unsupported, builtin, make, size_type
from .scope import Scope
from .spelling import BUILT_IN

Node = Tuple[Any, ...]
LEVELS = "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<=>", "<< >>", "+ -", "* / %"
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS) for operator in operators.split()}
ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>=".split()
SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "_Bool": "bool"}
QUALIFIERS = "const", "volatile", "struct", "class", "enum", "union", "typename"
CASTS = "static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"
IDENTIFIER = re.compile(r"[^\W\d]\w*$")


class UnknownName(Unsupported):
    """Its only argument is the name."""


class Name(NamedTuple):
    # With and without template arguments, and the last of those: types, or else their text.
    full: str
    bare: str
    arguments: list[Any]


class Parser:
    def __init__(self, tokens: list[str], scope: Scope) -> None:
        self.tokens, self.at, self.scope = [SPELLED_OUT.get(each, each) for each in tokens], 0, scope
        self.parameters: list[str] = []
        # Whether the last type that was read is a reference.
        self.is_reference = False

    def parse(self) -> Node:
        node = self.sequence()
        self.take(";")
        self.expect("")
        return node

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def take(self, *wanted: str) -> str | None:
        if self.peek() not in wanted:
            return None
        self.at += 1
        return self.peek(-1)

    def expect(self, wanted: str) -> None:
        if self.take(wanted) is None:
            raise SyntaxError(self.peek())

    def identifier(self) -> str:
        if not IDENTIFIER.match(self.peek()):
            raise SyntaxError(self.peek())
        self.at += 1
        return self.peek(-1)

    def sequence(self) -> Node:
        node = self.assignment()
        return ("comma", node, self.sequence()) if self.take(",") else node

    def assignment(self) -> Node:
        node = self.binary(0)
        if self.take("?"):
            chosen = self.sequence()
            self.expect(":")
            return "choice", node, chosen, self.assignment()
        operator = self.take(*ASSIGNMENTS)
        return ("assign", operator, node, self.assignment()) if operator else node

    def binary(self, least: int) -> Node:
        node = self.unary()
        while PRECEDENCE.get(self.peek(), -1) >= least:
            operator = self.peek()
            self.at += 1
            node = (
                "logic" if operator in LEVELS[:2] else "binary",
                operator,
                node,
                self.binary(PRECEDENCE[operator] + 1),
            )
        return node

    def unary(self) -> Node:
        operator = self.take("!", "~", "-", "+", "*", "&", "++", "--")
        if operator:
            return ("step", operator, self.unary(), False) if len(operator) > 1 else ("unary", operator, self.unary())
        measure = self.take("sizeof", "alignof")
        of = self.type_in_brackets()
        if measure and of:
            return "value", make(size_type(), of.size if measure == "sizeof" else of.alignment)
        if of:
            return "cast", "", of, self.is_reference, self.unary()
        return ("sizeof", self.unary()) if measure == "sizeof" else self.postfix(self.primary())

    def postfix(self, node: Node) -> Node:
        while True:
            token = self.take("(", "[", ".", "->", "++", "--")
            if token == "(":
                node = "invoke", node, self.arguments(")")
            elif token == "[":
                node = "index", node, self.sequence()
                self.expect("]")
            elif token in (".", "->"):
                self.take("template")
                owner, name = ("arrow", node) if token == "->" else node, self.identifier()
                given = self.template_arguments(("(",)) or []
                node = ("method", owner, name, given, self.arguments(")")) if self.take("(") else ("field", owner, name)
            elif token:
                node = "step", token, node, True
            else:
                return node

    def arguments(self, closing: str) -> list[Node]:
        found = []
        while not self.take(closing):
            found.append(self.assignment())
            if self.peek() != closing:
                self.expect(",")
        return found

    def primary(self) -> Node:
        token, quoted = self.peek(), []
        while literals.QUOTED.fullmatch(self.peek()):
            quoted.append(literals.QUOTED.fullmatch(self.peek()))
            self.at += 1
        if quoted:
            return "value", literals.text(quoted)
        if re.match(r"\.?\d", token):
            self.at += 1
            return "value", literals.number(token)
        if self.take("true", "false"):
            return "value", make("bool", token == "true")
        if self.take("nullptr", "__null"):
            return "value", make(builtin("void").pointer(), 0)
        if self.take("("):
            node = self.sequence()
            self.expect(")")
            return node
        if self.take("{"):
            return "braces", self.arguments("}")
        if self.take("["):
            return self.lambda_()
        if self.take(*CASTS):
            return self.cast(token)
        if token in self.parameters and self.take(token):
            return "parameter", token
        of = self.type() if token in BUILT_IN else None
        self.take(*QUALIFIERS)
        return self.construction(of) if of else self.named(self.name())

    def cast(self, kind: str) -> Node:
        self.expect("<")
        of, is_reference = self.type(), self.is_reference
        if not of:
            self.take(*QUALIFIERS)
            raise UnknownName(self.name().full)
        self.expect(">")
        self.expect("(")
        return "cast", kind, of, is_reference, self.arguments(")")[0]

    def construction(self, of: Type) -> Node:
        opening = self.take("(", "{")
        if not opening:
            raise Unsupported("%s is a type" % of.full_name)
        return "construct", of, self.arguments(")" if opening == "(" else "}")

    def named(self, name: Name) -> Node:
        scope, is_called = self.scope, self.peek() == "("
        known = CONSTANTS.get(name.bare[5:]) if name.bare.startswith("std::") else None
        if known:
            return "value", known()
        if not (is_called and name.bare.startswith("std::")) and scope.value(name.full):
            return "name", name.full
        of = None if is_standard(name.bare) and (is_called or self.peek() == "{") else scope.type(name.full)
        if of and not (is_called and scope.is_c):
            return self.construction(of)
        if not is_called and self.peek() != "{":
            overloads = scope.functions(name.bare)
            if len(overloads) != 1:
                raise Unsupported("%s has several overloads" % name.full) if overloads else UnknownName(name.full)
            return "value", Object(overloads[0].type, overloads[0].address)
        is_method = scope.this and not name.bare.isupper()
        if not (
            is_method or is_standard(name.bare) or scope.functions(name.bare) or engine.function_address(name.bare)
        ):
            raise UnknownName(name.full)
        return "call", name, self.arguments(")" if self.take("(", "{") == "(" else "}")

    def name(self) -> Name:
        full = bare = self.take("::") or ""
        arguments = []
        while True:
            word = self.identifier()
            full, bare = full + word, bare + word
            is_value = self.peek() == "<" and not bare.startswith("std::") and self.scope.value(full)
            given = None if is_value else self.template_arguments(())
            if given is not None:
                arguments = given
                full += "<%s>" % ", ".join(getattr(each, "full_name", each) for each in given)
                full = full[:-1] + " >" if full.endswith(">>") else full
            if not self.take("::"):
                return Name(full, bare, arguments)
            self.take("template")
            full, bare = full + "::", bare + "::"

    def template_arguments(self, followers: tuple[str, ...]) -> list[Any] | None:
        """Nothing, if the `<` here is a comparison."""
        depth, end = 0, 0
        while self.peek() == "<" and self.peek(end) not in ("", "&&", "||", "?", "==", "!="):
            depth += {"<": 1, ">": -1, ">>": -2}.get(self.peek(end), 0)
            end += 1
            if depth <= 0:
                break
        if not end or depth > 0 or (followers and self.peek(end) not in followers):
            return None
        inside = [
            each for token in self.tokens[self.at : self.at + end] for each in (">>" if token == ">>" else [token])
        ]
        self.tokens[self.at : self.at + end] = inside
        self.at += len(inside) + depth
        found = []
        for text in filter(None, spelling.split(" ".join(inside[1 : len(inside) + depth - 1]), ",")):
            inner = Parser(literals.tokenize(text), self.scope)
            of = inner.type()
            found.append(of if of and not inner.peek() else text.replace(" :: ", "::"))
        return found

    def type_in_brackets(self) -> Type | None:
        start = self.at
        of = self.take("(") and self.type()
        if of and self.take(")"):
            return of
        self.at = start
        return None

    def type(self) -> Type | None:
        """Reads nothing, if none starts here."""
        start, words, of = self.at, [], None
        while self.take(*QUALIFIERS) or (self.peek() in BUILT_IN and self.identifier()):
            words.append(self.peek(-1))
        if set(words) & set(BUILT_IN):
            of = _built_in(words)
        elif self.peek() not in self.parameters and (IDENTIFIER.match(self.peek()) or self.peek() == "::"):
            name = self.name().full if self.peek() not in CASTS else None
            of = self.scope.type(name) if name and (words or not self.scope.value(name)) else None
        if not of:
            self.at = start
            return None
        while self.take("*", "const", "volatile"):
            of = of.pointer() if self.peek(-1) == "*" else of
        self.is_reference = bool(self.take("&", "&&"))
        # A template's argument may be a reference already.
        self.take("&", "&&")
        return of

    def lambda_(self) -> Node:
        """Its body is one `return`, and it sees every name, whatever it captures."""
        while self.peek() not in ("]", ""):
            self.at += 1
        self.expect("]")
        start = self.at
        while self.peek() not in ("{", "->", ""):
            self.at += 1
        head = " ".join(self.tokens[start : self.at])
        names = [each.split()[-1] for each in spelling.split(head[1 : head.rfind(")")], ",") if each]
        result = self.take("->") and self.type()
        self.expect("{")
        if not self.take("return"):
            raise Unsupported("the body of a lambda can only be one `return` here")
        outer, self.parameters = self.parameters, self.parameters + names
        body, self.parameters = self.sequence(), outer
        self.expect(";")
        self.expect("}")
        return "lambda", names, ("cast", "", result, False, body) if result else body


def _built_in(words: list[str]) -> Type:
    base = [each for each in words if each in BUILT_IN and each not in ("signed", "unsigned", "int")] or ["int"]
    sign = ["unsigned"] if "unsigned" in words else ["signed"] if "signed" in words and base == ["char"] else []
    return builtin(" ".join(sign + base))


CONSTANTS = {
    **dict.fromkeys(("string::npos", "string_view::npos", "wstring::npos"), lambda: make(size_type(), -1)),
    "nullopt": lambda: Optional(None),
}
