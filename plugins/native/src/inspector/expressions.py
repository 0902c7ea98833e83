"""
Evaluates an expression. The engines cannot index a container whose operators were never compiled, so each path
such as `orders[i].name` is followed here, and the engine gets the rest.
"""

import ast
import re

from . import assignments, dialect, frames, paths
from .shapes import Fields, Holder, Made, Text
from .views import innermost, shape_of

TOKEN = re.compile(
    r"""\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\W\d][\w]*(?:::\w+)*|(?<=\.)\d+|\d+(?:\.\d+)?\w*"""
    r"""|\$\w*|->|\.\.|::|&&|\|\||\+\+|--|[=!<>]=|\S)""",
    re.S,
)
NAME = re.compile(r"[^\W\d]")
OPERAND_END = re.compile(r"""[\w)\]"']$|\+\+|--""")
BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def evaluate(text, frame, timeout):
    value = dialect.evaluate(text, frame, timeout)
    return by_paths(text, frame, timeout) if value is None else value


def by_paths(text, frame, timeout):
    return _Evaluation(frame, timeout).run(TOKEN.findall(text))


def assign(target, value, frame, timeout):
    current = evaluate(target, frame, timeout)
    if dialect.FOLLOWS_POINTERS:
        current = innermost(current)[0]
    if current.kind == "struct" and value.lstrip().startswith('"'):
        raise ValueError("a string object cannot be given a new text, since that needs the program's allocator")
    if isinstance(current, Made):
        raise ValueError("%s is no variable" % target)
    warning = assignments.require_effect(target, current, frame)
    evaluate("%s = %s" % (target, value), frame, timeout)
    return warning


def is_true(value):
    return bool(value.scalar())


class _Evaluation:
    def __init__(self, frame, timeout):
        self.frame, self.timeout = frame, timeout

    def run(self, tokens):
        while len(tokens) > 2 and tokens[0].strip() == "(" and _closing(tokens, 0) == len(tokens) - 1:
            tokens = tokens[1:-1]
        try:
            parts = self.rewrite(tokens)
        except paths.Missing:
            # As in `i < v.size() && v[i] > 0`, the language might never have got that far.
            verdict = self.short_circuit(tokens)
            if verdict is None:
                raise
            return Made("bool", scalar=verdict)
        if len(parts) == 1 and not isinstance(parts[0], str):
            return parts[0]
        text = "".join(part if isinstance(part, str) else " " + _operand(part) for part in parts)
        return self.frame.evaluate(text, self.timeout)

    def short_circuit(self, tokens):
        for operator, combine in ("||", any), ("&&", all):
            operands = _split(tokens, operator)
            if len(operands) > 1:
                return combine(is_true(self.run(operand)) for operand in operands)
        if tokens[0].strip() == "!" and (tokens[1].strip() == "!" or _closing(tokens, 1) == len(tokens) - 1):
            return not is_true(self.run(tokens[1:]))
        return None

    def rewrite(self, tokens):
        """Texts for the engine, and the values of the paths that it could not follow."""
        words = [token.strip() for token in tokens]
        parts, at = [], 0
        while at < len(words):
            is_root = NAME.match(words[at]) and (at == 0 or words[at - 1] not in (".", "->", "::", "%"))
            root = frames.lookup(self.frame, words[at]) if is_root else None
            if root is None:
                parts.append(tokens[at])
                at += 1
                continue
            value, end, is_ours = self.follow(root, tokens, words, at + 1)
            is_complete = words[end : end + 1] not in (["."], ["->"], ["["], ["("], ["++"], ["--"])
            unary = words[at - 1] if at > 0 and (at == 1 or not OPERAND_END.search(words[at - 2])) else None
            is_whole = at == 0 and end == len(words)
            if is_complete and not is_whole:
                if unary == "*" and value.kind == "struct" and isinstance(shape_of(value), Holder):
                    parts.pop()
                    value, is_ours = shape_of(value).target, True
                elif dialect.FOLLOWS_POINTERS and unary not in ("*", "&") and isinstance(shape_of(value), Holder):
                    value, is_ours = innermost(value)[0], True
                verdict = _compare(value, words[end : end + 2])
                if verdict is not None:
                    value, end, is_ours = Made("bool", scalar=verdict), end + 2, True
            parts.extend([value] if is_ours or is_whole else tokens[at:end])
            at = end
        return parts

    def follow(self, value, tokens, words, at):
        """Goes along a path for as far as it can. Also says whether the engine would have needed our help."""
        is_ours = False
        while at + 1 < len(words):
            if words[at] in (".", "->"):
                is_call = words[at + 2 : at + 3] == ["("]
                if is_call and words[at + 3 : at + 4] != [")"]:
                    break
                found = (paths.call if is_call else paths.member)(value, words[at + 1])
                if found is None:
                    break
                is_plain = value.kind == ("struct" if words[at] == "." else "pointer") and not dialect.FOLLOWS_POINTERS
                is_ours = is_ours or is_call or not is_plain
                value, at = found, at + (4 if is_call else 2)
            elif words[at] == "[" and _closing(tokens, at) and paths.is_indexable(value):
                end = _closing(tokens, at)
                value, at, is_ours = self.subscript(value, tokens[at + 1 : end]), end + 1, True
            else:
                break
        return value, at, is_ours

    def subscript(self, value, tokens):
        bounds = _split(tokens, "..")
        if len(bounds) == 2:
            return paths.cut(value, *(self.key(bound) if bound else None for bound in bounds))
        return paths.item(value, self.key(tokens))

    def key(self, tokens):
        text = "".join(tokens).strip().lstrip("&")
        if re.fullmatch(r"0|[1-9]\d*", text):
            return int(text)
        literal = _text_literal(text)
        return paths.key_of(self.run(TOKEN.findall(text))) if literal is None else literal


def _operand(value):
    if value.kind == "made":
        raise ValueError("a slice, or a value that cannot be read, can only stand alone")
    if not isinstance(value, Made):
        return value.operand()
    scalar = value.scalar()
    return "(1 == %d)" % scalar if isinstance(scalar, bool) else str(scalar)


def _compare(value, rest):
    """With a text, an enumerator or `None`, which the engines cannot do. Nothing for any other comparison."""
    if len(rest) < 2 or rest[0] not in ("==", "!="):
        return None
    literal, name = _text_literal(rest[1]), rest[1].rpartition("::")[2]
    shape = innermost(value)[1] if literal is not None or name == "None" else None
    if literal is not None and isinstance(shape, Text) and shape.width == 1:
        is_equal = shape.read(len(literal) + 1) == literal
    elif name == "None" and isinstance(shape, Fields) and shape.label in ("Some", "None"):
        is_equal = shape.label == "None"
    elif value.kind == "enum" and "::" in rest[1] and name in value.enumerators():
        is_equal = (value.number() - value.enumerators()[name]) % (1 << 8 * value.size) == 0
    else:
        return None
    return is_equal == (rest[0] == "==")


def _text_literal(word):
    return ast.literal_eval(word).encode() if word.startswith('"') and TOKEN.findall(word) == [word] else None


def _closing(tokens, opening):
    depth = 0
    for at in range(opening, len(tokens)):
        depth += BRACKETS.get(tokens[at].strip(), 0)
        if depth == 0:
            return at
    return None


def _split(tokens, operator):
    pieces, depth = [[]], 0
    for token in tokens:
        depth += BRACKETS.get(token.strip(), 0)
        if depth == 0 and token.strip() == operator:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
