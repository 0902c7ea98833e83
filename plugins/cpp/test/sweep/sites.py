"""
sites.py PATTERN SOURCE FLAG...: prints each line's sub-expressions that have no side effect, as Clang parses them, for
the files whose path matches. Literals are left out, and so is what uses a variable that the line itself declares.
"""

import functools
import json
import re
import sys

from clang.cindex import CursorKind as K
from clang.cindex import Index, TranslationUnit

pattern, source, *flags = sys.argv[1:]
unit = Index.create().parse(source, flags, options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
errors = [str(each) for each in unit.diagnostics if each.severity > 2]
assert not errors, errors

EFFECTS = K.COMPOUND_ASSIGNMENT_OPERATOR, K.CXX_NEW_EXPR, K.CXX_DELETE_EXPR, K.CXX_THROW_EXPR, K.StmtExpr
FUNCTIONS = K.FUNCTION_DECL, K.CXX_METHOD, K.CONVERSION_FUNCTION, K.CONSTRUCTOR, K.FUNCTION_TEMPLATE
LISTED = (
    *(K.DECL_REF_EXPR, K.MEMBER_REF_EXPR, K.CALL_EXPR, K.UNARY_OPERATOR, K.BINARY_OPERATOR, K.CONDITIONAL_OPERATOR),
    *(K.ARRAY_SUBSCRIPT_EXPR, K.CXX_THIS_EXPR, K.CXX_UNARY_EXPR, K.CSTYLE_CAST_EXPR, K.CXX_FUNCTIONAL_CAST_EXPR),
    *(K.CXX_STATIC_CAST_EXPR, K.CXX_DYNAMIC_CAST_EXPR, K.CXX_REINTERPRET_CAST_EXPR, K.CXX_CONST_CAST_EXPR),
)
# Of the system's libraries, beside their const methods.
READERS = re.compile(
    r"r?(begin|end)|at|find|front|back|top|data|get|min|max|abs|count(_if)?|distance|basic_string(_view)?|to_string"
    r"|operator(\[\]|\*|->|[=!<>]=|[<>+-])|str(n?(case)?cmp|len|r?chr|str)|memcmp|is[a-z]+|to(upper|lower)"
)
CHANGE = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=")


@functools.cache
def bytes_of(path):
    with open(path, "rb") as file:
        return file.read()


def text_of(node):
    start, end = node.extent.start, node.extent.end
    return bytes_of(start.file.name)[start.offset : end.offset].decode(errors="replace") if start.file else ""


def is_swept(node):
    return node.location.file and re.search(pattern, node.location.file.name)


def changes(node):
    if node.kind == K.BINARY_OPERATOR:
        return node.spelling == "="
    return node.kind in EFFECTS or (
        node.kind == K.UNARY_OPERATOR and re.search(r"^(\+\+|--)|(\+\+|--)$", text_of(node))
    )


purity = {}


def is_pure(function):
    if function is None or function.kind not in FUNCTIONS:
        return False
    if not is_swept(function):
        return function.is_const_method() and function.spelling != "operator()" or READERS.fullmatch(function.spelling)
    key, body = function.get_usr(), function.get_definition()
    if key not in purity:
        purity[key] = False
        if body is None or function.is_virtual_method():
            purity[key] = function.is_const_method() and function.result_type.spelling != "void"
        else:
            purity[key] = function.result_type.spelling != "void" and not has_effect(body)
    return purity[key]


def has_effect(node):
    return any(
        changes(each) or (each.kind == K.CALL_EXPR and not is_pure(each.referenced)) for each in node.walk_preorder()
    )


macros = {}
for each in unit.cursor.get_children():
    if each.kind == K.MACRO_INSTANTIATION and is_swept(each):
        for line in range(each.extent.start.line, each.extent.end.line + 1):
            macros.setdefault((each.location.file.name, line), []).append(
                (each.extent.start.offset, each.extent.end.offset)
            )


def is_listed(node):
    start, end = node.extent.start, node.extent.end
    if node.kind not in LISTED or not start.file or start.line != end.line or start.offset == end.offset:
        return False
    # What a macro's body holds is not on the line.
    for first, last in macros.get((start.file.name, start.line), ()):
        if first <= start.offset and end.offset <= last and (start.offset == first or end.offset == last):
            return False
    target, text = node.referenced, text_of(node)
    if node.kind in (K.DECL_REF_EXPR, K.MEMBER_REF_EXPR):
        if not target or target.kind in (*FUNCTIONS, K.OVERLOADED_DECL_REF) or not text.endswith(target.spelling):
            return False
    # The compiler's own nodes: an implicit `this`, a conversion, or the constructor of a declaration.
    if (node.kind == K.CXX_THIS_EXPR and text != "this") or text.endswith("->"):
        return False
    if node.kind == K.UNARY_OPERATOR and text[0] not in "!~-+*&":
        return False
    if node.kind == K.BINARY_OPERATOR and (node.spelling not in text or "bound member" in node.type.spelling):
        return False
    if (
        node.kind == K.CALL_EXPR
        and target
        and target.kind == K.CONSTRUCTOR
        and not re.match(r"(std::)?\w*string\b", text)
    ):
        return False
    used = (each.referenced for each in node.walk_preorder() if each.kind == K.DECL_REF_EXPR)
    is_unborn = any(
        each and each.location.line == start.line and each.location.file.name == start.file.name for each in used
    )
    return not (is_unborn or has_effect(node) or CHANGE.search(re.sub(r"\"(\\.|[^\"])*\"|'(\\.|[^'])*'", "", text)))


sites = {}


def visit(node, is_in_body):
    if is_in_body and is_listed(node):
        sites.setdefault((node.extent.start.file.name, node.extent.start.line), []).append(text_of(node))
    for child in node.get_children():
        if is_swept(child):
            visit(
                child,
                is_in_body
                or child.kind == K.COMPOUND_STMT
                or (node.kind == K.CONSTRUCTOR and child.kind.is_expression()),
            )


visit(unit.cursor, False)
print(json.dumps([{"file": file, "line": line, "expressions": found} for (file, line), found in sites.items()]))
