"""Parses Rust's expressions and patterns. A node is a tuple that starts with its kind."""

from __future__ import annotations

import functools
import re
from typing import Any, Callable, Tuple

Node = Tuple[Any, ...]

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|[bc]?r(\#*)".*?"\1|[bc]?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\[^']*'?)'|'\w+"""
    r"|(?<=[^.]\.)\d+|0[xob]\w+|\d[\d_]*(?:\.(?![.\w])|\.\d[\d_]*)?(?:[eE][-+]?\d+)?\w*|(?:r\#)?\w+"
    r"|\.\.=?|::|[-=]>|&&|\|\||(?:<<|>>|[-+*/%^&|=!<>])=|<<|>>|\S",
    re.S,
)
NUMBER = re.compile(r"(0x[\da-fA-F]+|0[ob]\d+|\d+)(\.\d*)?([eE][-+]?\d+)?([iu](?:8|16|32|64|128|size)|f32|f64)?")
ESCAPE = re.compile(r"\\(?:x(..)|u\{([\w]+)\}|\n\s*|(.))", re.S)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
NAME = re.compile(r"(?:r#)?[^\W\d]\w*")
ASSIGNMENTS = "= += -= *= /= %= ^= &= |= <<= >>=".split()
RANGES = "..", "..="
COMPARISONS = "==", "!=", "<", ">", "<=", ">="
LEVELS = ASSIGNMENTS, RANGES, ["||"], ["&&"], COMPARISONS, ["|"], ["^"], ["&"], ["<<", ">>"], ["+", "-"], [*"*/%"]
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS) for operator in operators}
CLOSERS = "", ")", "]", "}", ",", ";", "=>"
UNIT = "tuple", []


def tokens_of(text: str) -> list[re.Match[str]]:
    return [each for each in TOKEN.finditer(text) if not each[0].startswith(("//", "/*"))]


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """Statements may come before the expression, as in a block."""
    return Parser([each[0] for each in tokens_of(text)]).statements("")


class Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._left = ["", *reversed(tokens)]

    def peek(self) -> str:
        return self._left[-1]

    def take(self, *wanted: str) -> str:
        return self._left.pop() if self.peek() in wanted else ""

    def expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise self.unexpected(f"`{wanted}`")

    def unexpected(self, wanted: str) -> SyntaxError:
        return SyntaxError(f"expected {wanted}, found " + (f"`{self.peek()}`" if self.peek() else "the end"))

    def name(self) -> str:
        if not NAME.fullmatch(self.peek()):
            raise self.unexpected("a name")
        return self._left.pop().replace("r#", "")

    def listed(self, item: Callable[[], Any], end: str) -> list[Any]:
        items = []
        while not self.take(end):
            items.append(item())
            if self.peek() != end and not self.take(","):
                raise self.unexpected(f"`,` or `{end}`")
        return items

    def statements(self, end: str) -> Node:
        steps, last = [], UNIT
        while self.peek() != end:
            if self.take("let"):
                pattern = self.pattern()
                declared = self.type() if self.take(":") else None
                self.expect("=")
                last = "declare", pattern, ("typed", self.expression(), declared)
            else:
                last = self.expression()
            if self.take(";") or (self.peek() != end and last[0] in ("if", "match", "block")):
                steps.append(last)
                last = UNIT
            elif self.peek() != end:
                raise self.unexpected("an operator")
        return ("block", steps, last) if steps else last

    def block(self) -> Node:
        self.expect("{")
        body = self.statements("}")
        self.expect("}")
        return "block", [], body

    def expression(self, least: int = 0, is_head: bool = False) -> Node:
        """In the head of an `if` or a `match`, a brace starts the body."""
        left: Any = None if self.peek() in RANGES else self.unary(is_head)
        while self.take("as"):
            left = "cast", left, self.type()
        while PRECEDENCE.get(self.peek(), -1) >= least or left is None:
            operator = self._left.pop()
            level = PRECEDENCE[operator]
            if operator in RANGES:
                is_open = self.peek() in CLOSERS or (is_head and self.peek() == "{")
                left = "range", left, None if is_open else self.expression(level + 1, is_head), operator == "..="
            else:
                kind = "assign" if level == 0 else "logic" if operator in ("&&", "||") else "binary"
                left = kind, operator, left, self.expression(level + 1, is_head)
        return left

    def unary(self, is_head: bool) -> Node:
        operator = self.take("-", "!", "*", "&", "&&")
        if "&" in operator:
            self.take("mut")
            return "borrow", self.unary(is_head)
        if operator:
            return "unary", operator, self.unary(is_head)
        node = self.primary(is_head)
        while opener := self.take(".", "(", "[", "?"):
            if opener == "(":
                node = "call", node, self.listed(self.expression, ")")
            elif opener == "[":
                node = "index", node, self.expression()
                self.expect("]")
            elif opener == "?":
                node = "try", node
            else:
                name = self._left.pop() if self.peek().isdigit() else self.name()
                generics = self.generics() if self.take("::") else []
                is_call = not name.isdigit() and self.take("(")
                node = (
                    ("method", node, name, generics, self.listed(self.expression, ")"))
                    if is_call
                    else ("field", node, name)
                )
        return node

    def primary(self, is_head: bool) -> Node:
        token = self.peek()
        if literal := _literal(token):
            self._left.pop()
            return literal
        if self.take("("):
            return self.bracketed(self.expression)
        if self.take("["):
            return self.array("]")
        if token == "{" or self.take("unsafe", "const"):
            return self.block()
        if token in ("|", "||", "move"):
            self.take("move")
            parameters = [] if self.take("||") else self.listed(self.parameter, self.take("|"))
            if self.take("->"):
                self.type()
            return "closure", parameters, self.expression(0, is_head)
        if self.take("if"):
            condition, then = self.expression(0, True), self.block()
            return "if", condition, then, self.primary(False) if self.take("else") else UNIT
        if self.take("let"):
            pattern = self.pattern()
            self.expect("=")
            return "let", pattern, self.expression(PRECEDENCE["=="], is_head)
        if self.take("match"):
            return "match", self.expression(0, True), self.arms()
        if token in ("for", "while", "loop", "return", "break", "continue", "async"):
            raise SyntaxError(f"`{token}` cannot be evaluated here")
        if token != "<" and token != "::" and not NAME.fullmatch(token):
            raise self.unexpected("an expression")
        path = self.path()
        if self.take("!"):
            return self.macro(path[1][-1])
        return ("struct", path, self.listed(self.initializer, "}")) if not is_head and self.take("{") else path

    def bracketed(self, item: Callable[[], Node]) -> Node:
        if self.take(")"):
            return UNIT
        first = item()
        if self.take(","):
            return "tuple", [first, *self.listed(item, ")")]
        self.expect(")")
        return first

    def array(self, end: str) -> Node:
        if self.take(end):
            return "array", []
        first = self.expression()
        if self.take(";"):
            return "repeat", first, self.listed(self.expression, end)[0]
        self.take(",")
        return "array", [first, *self.listed(self.expression, end)]

    def parameter(self) -> Node:
        pattern = self.simple_pattern()
        if self.take(":"):
            self.type()
        return pattern

    def initializer(self) -> tuple[str, Node]:
        if self.take(".."):
            return "..", self.expression()
        name = self.name()
        return name, self.expression() if self.take(":") else ("path", (name,), [])

    def guarded(self) -> Node:
        test = "let", self.pattern(), ("subject",)
        return ("logic", "&&", test, self.expression()) if self.take("if") else test

    def arms(self) -> list[tuple[Node, Node]]:
        self.expect("{")
        arms = []
        while not self.take("}"):
            test = self.guarded()
            self.expect("=>")
            arms.append((test, self.block() if self.peek() == "{" else self.expression()))
            self.take(",")
        return arms

    def macro(self, name: str) -> Node:
        end = {"(": ")", "[": "]", "{": "}"}.get(self.take("(", "[", "{"))
        if end and name == "vec":
            return "method", self.array(end), "to_vec", [], []
        if end and name in ("format", "format_args"):
            return "format", self.listed(self.expression, end)
        if end and name == "matches":
            subject = self.expression()
            self.expect(",")
            [test] = self.listed(self.guarded, end)
            return "match", subject, [(test, ("bool", True)), (("bool", True), ("bool", False))]
        raise SyntaxError(f"`{name}!` is a macro, which only the compiler has. `format!`, `matches!` and `vec!` work")

    def path(self) -> Node:
        """`<T as Trait>::f` is `T::f`. Of the generic arguments, it keeps the last."""
        names, generics = [], []
        if self.take("<"):
            names = self.type().split("<")[0].split("::")
            if self.take("as"):
                self.type()
            self.close_angle()
        elif self.peek() != "::":
            names.append(self.name())
        while self.take("::"):
            if self.peek() == "<":
                generics = self.generics()
            else:
                names.append(self.name())
        return "path", tuple(names), generics

    def generics(self) -> list[str]:
        self.expect("<")
        found = [self.type()]
        while self.take(","):
            found.append(self.type())
        self.close_angle()
        return found

    def close_angle(self) -> None:
        if self.peek().startswith(">") and self.peek() != ">":
            self._left[-1] = self.peek()[1:]
        else:
            self.expect(">")

    def type(self) -> str:
        if prefix := self.take("&", "&&", "*", "dyn", "impl"):
            if self.peek().startswith("'"):
                self._left.pop()
            self.take("mut", "const")
            return prefix + " " * prefix.isalpha() + self.type()
        if self.take("("):
            return f"({', '.join(self.listed(self.type, ')'))})"
        if self.take("["):
            item = self.type()
            length = f"; {self.type()}" if self.take(";") else ""
            self.expect("]")
            return f"[{item}{length}]"
        if self.peek()[:1].isdigit() or self.peek().startswith("'"):
            return self._left.pop()
        self.take("::")
        text = self.name()
        while self.take("::"):
            text += "" if self.peek() == "<" else "::" + self.name()
        return f"{text}<{', '.join(self.generics())}>" if self.peek() == "<" and not text.islower() else text

    def pattern(self) -> Node:
        self.take("|")
        choices = [self.simple_pattern()]
        while self.take("|"):
            choices.append(self.simple_pattern())
        return ("either", choices) if len(choices) > 1 else choices[0]

    def simple_pattern(self) -> Node:
        while self.take("&", "&&", "ref", "mut"):
            continue
        if self.take("("):
            return self.bracketed(self.pattern)
        if self.take("["):
            return "array", self.listed(self.pattern, "]")
        start: Any = None if self.peek() in RANGES else self.bound()
        if operator := self.take(*RANGES):
            end = None if self.peek() in (*CLOSERS, "|", "if", "=") else self.bound()
            return ("range", start, end, operator == "..=") if start or end else ("rest",)
        if start[0] != "path":
            return "equal", start
        if self.take("("):
            return "call", start, self.listed(self.pattern, ")")
        if self.take("{"):
            return "struct", start, [each for each in self.listed(self.field_pattern, "}") if each]
        if len(start[1]) > 1 or start[1][0][0].isupper():
            return "equal", start
        return "bind", start[1][0], self.simple_pattern() if self.take("@") else None

    def bound(self) -> Node:
        if self.take("-"):
            return "unary", "-", self.bound()
        return self.primary(True) if _literal(self.peek()) else self.path()

    def field_pattern(self) -> tuple[str, Node] | None:
        if self.take(".."):
            return None
        self.take("ref")
        self.take("mut")
        name = self.name()
        return name, self.pattern() if self.take(":") else ("bind", name, None)


def _literal(token: str) -> Node | None:
    if token in ("true", "false"):
        return "bool", token == "true"
    if token[:1].isdigit():
        number = NUMBER.fullmatch(token.replace("_", ""))
        if not number:
            raise SyntaxError(f"`{token}` is no number")
        digits, fraction, exponent, suffix = number.groups("")
        if fraction or exponent or suffix.startswith("f"):
            return "float", float(digits + fraction + exponent), suffix or None
        return "int", int(digits, 10 if digits.isdigit() else 0), suffix or None
    quoted = re.fullmatch(r"""([bc]?)(r?)(#*)(["'])(.*)\4\3""", token, re.S)
    if not quoted:
        return None
    prefix, is_raw, _, quote, text = quoted.groups()
    text = text if is_raw else ESCAPE.sub(_unescaped, text)
    if quote == "'":
        return ("int", ord(text), "u8") if prefix else ("char", text)
    return ("bytes", text.encode("latin-1")) if prefix == "b" else ("text", text.encode())


def _unescaped(escape: re.Match[str]) -> str:
    digits, letter = escape[1] or escape[2], escape[3] or ""
    return chr(int(digits, 16)) if digits else ESCAPES.get(letter, letter)
