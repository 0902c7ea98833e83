# pyright: reportMissingImports=false
"""Reads constants, imports and the declarations of types from source files. The debug information has none of them."""

from __future__ import annotations

import functools
import os
import re
import sys
from typing import Iterator, NamedTuple

from . import engine, sources
from .rust_syntax import NAME, tokens_of
from .settings import locate, settings

RELATIVE = "crate", "self", "super"
STANDARD = "std", "core", "alloc"
BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
MOST_FILES = 2000


class Place(NamedTuple):
    path: str
    line: int


class Scope:
    """What lies between two braces, or a whole file. `kind` is `mod`, `impl` or `block`."""

    def __init__(self, kind: str, name: str | None, first: int, attributes: list[str] | None = None) -> None:
        self.kind, self.name, self.first, self.last = kind, name, first, 1 << 30
        self.attributes = attributes or []


class Item(NamedTuple):
    # One of `const`, `type`, `use`, `struct`, `enum` and `variant`.
    kind: str
    name: str
    # What follows its name. For a `use`, the path.
    tokens: list[str]
    attributes: list[str]
    scope: Scope
    place: Place


def resolve(names: tuple[str, ...], at: Place) -> tuple[str, ...]:
    """A path with `Self`, imported names and aliases of types replaced by what they stand for."""
    if names[0] == "Self":
        impls = [each for each in _read(at.path)[1] if each.kind == "impl" and each.first <= at.line <= each.last]
        names = (impls[-1].name or "Self", *names[1:]) if impls else names
    imported = _visible(names[0], at)
    if imported and imported[0].kind == "use":
        names = (*imported[0].tokens, *names[1:])
    *parents, name = names
    alias = find(tuple(parents), ("type",), at) if parents else None
    target = alias and re.match(r"=([\w:]+)", "".join(alias.tokens))
    return (*target[1].split("::"), name) if target else names


def find(names: tuple[str, ...], kinds: tuple[str, ...], at: Place) -> Item | None:
    *qualifiers, name = [each for each in names if each not in RELATIVE] or [""]
    if names[0] in STANDARD:
        return None
    found = [each for each in _visible(name, at) if each.kind in kinds] if len(names) == 1 else []
    own = _crate_files(at.path)
    for files in [at.path], own, None:
        if found:
            break
        files = files or (qualifiers and _files_of_crate(qualifiers[0]))
        named = [each for path in files for each in _named(path, name) if each.kind in kinds]
        public = [each for each in named if each.scope.kind == "mod"]
        found = [each for each in named if each.scope.name == qualifiers[-1]] if qualifiers else public
        if not found and qualifiers and qualifiers[-1].islower() and files != [at.path]:
            found = public  # A module may export what another one declares.
    found = [each for each in found if is_configured(each.attributes + each.scope.attributes) is not False] or found
    if len({"".join(each.tokens) for each in found}) > 1 and found[0].kind == "const":
        places = " and ".join(f"{os.path.basename(each.place.path)}:{each.place.line}" for each in found[:3])
        raise LookupError(f"`{name}` is declared at {places}, and the build does not say which one it took")
    return found[0] if found else None


def variant(names: tuple[str, ...], at: Place) -> Item | None:
    """A bare name may come from `use Enum::*`."""
    globs = [each.tokens for each in _named(at.path, "*") if each.scope.first <= at.line <= each.scope.last]
    paths = [names] if len(names) > 1 else [(*each[:-1], *names) for each in globs]
    return next(filter(None, (find(resolve(each, at), ("variant",), at) for each in paths)), None)


def declares_function(name: str, path: str) -> bool:
    return bool(re.search(rf"\bfn {name}\b(?![^)]*\bself\b)", _text(path)))


def has_raw_pointers(path: str) -> bool:
    return re.search(r"\*(const|mut)\b|&raw |\bptr::|_ptr\(|into_raw\(|\bunsafe\b", _text(path)) is not None


def siblings(item: Item) -> list[Item]:
    return [each for each in _read(item.place.path)[0] if each.scope is item.scope]


@functools.lru_cache(maxsize=256)
def derives(type_path: str, trait: str, path: str) -> bool:
    names = tuple(type_path.split("::"))
    files = _files_of_crate(names[0]) or _crate_files(path)
    declared = [each for file in files for each in _named(file, names[-1]) if each.kind in ("struct", "enum")]
    return bool(declared) and all(trait in each.attributes for each in declared)


def is_configured(attributes: list[str]) -> bool | None:
    """Whether its `cfg` holds. Nothing, if only the build could say, as for a feature."""
    if "cfg" not in attributes:
        return True
    at = attributes.index("cfg") + 2
    return _holds(attributes[at : _end([*attributes, ""], at, ")")])


def _holds(words: list[str]) -> bool | None:
    if words[1:2] == ["("]:
        answers = [_holds(each) for each in _split(words[2:-1])]
        deciding = words[0] == "any"
        answer = deciding if deciding in answers else None if None in answers else not deciding
        return answer if words[0] != "not" or answer is None else not answer
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    facts = {"target_os": system, "target_pointer_width": str(8 * engine.word_size()), "target_endian": sys.byteorder}
    if words[0] in facts and not settings["isRemote"]:
        return facts[words[0]] == words[-1].strip('"')
    return {"doc": False, "miri": False, "windows": system == "windows", "unix": system != "windows"}.get(words[0])


def _visible(name: str, at: Place) -> list[Item]:
    """Those of the innermost scope that has one."""
    around = [each for each in _named(at.path, name) if each.scope.first <= at.line <= each.scope.last]
    around = [each for each in around if each.scope.kind != "impl"]
    return [each for each in around if each.scope.first == max(other.scope.first for other in around)]


@functools.lru_cache(maxsize=1 << 14)
def _named(path: str, name: str) -> list[Item]:
    return [each for each in _read(path)[0] if each.name == name] if name in _text(path) else []


@functools.lru_cache(maxsize=MOST_FILES)
def _text(path: str) -> str:
    return "\n".join(sources.lines_of(path))


def _root_of(path: str) -> str | None:
    folder = os.path.dirname(path)
    if os.path.exists(os.path.join(folder, "Cargo.toml")):
        return folder
    return _root_of(folder) if folder != path else None


@functools.lru_cache(maxsize=256)
def _crate_files(path: str) -> list[str]:
    """A file of nothing but constants has no code, so the engine does not list it."""
    root = _root_of(locate(path))
    if root and os.path.isdir(os.path.join(root, "src")):
        walk = os.walk(os.path.join(root, "src"))
        files = [os.path.join(folder, name) for folder, _, names in walk for name in names if name.endswith(".rs")]
        return [path, *(each for each in files[:MOST_FILES] if each != path)]
    folder = os.path.dirname(path)
    modules = re.findall(r"\bmod (\w+);", _text(path))
    return [path, *(os.path.join(folder, name + end) for name in modules for end in (".rs", "/mod.rs"))]


@functools.lru_cache(maxsize=64)
def _files_of_crate(name: str) -> list[str]:
    if not name.islower():
        return []
    folder = re.compile(r"/%s(?:-\d[^/]*)?/src/" % name.replace("_", "[-_]"))
    path = next((each for each in _source_files() if folder.search(each)), None)
    return _crate_files(path) if path else []


@functools.lru_cache(maxsize=1)
def _source_files() -> list[str]:
    return [each for each in dict.fromkeys(engine.source_files()) if each.endswith(".rs")]


@functools.lru_cache(maxsize=MOST_FILES)
def _read(path: str) -> tuple[list[Item], list[Scope]]:
    text = _text(path)
    matches = tokens_of(text)
    words = [each[0] for each in matches] + ["", ""]
    module = os.path.basename(os.path.dirname(path) if path.endswith("mod.rs") else path[:-3])
    scopes = [Scope("mod", module, 0)]
    open_scopes, items, line, position, start = scopes[:], [], 1, 0, 0
    for at, match in enumerate(matches):
        word, scope = match[0], open_scopes[-1]
        line += text.count("\n", position, match.start())
        position = match.start()
        head = words[start:at] if word in ("{", "const", "struct", "enum", "type") else []
        if word == "{":
            scopes.append(Scope(*_scope_of(head), line, head))
            open_scopes.append(scopes[-1])
        elif word == "}" and len(open_scopes) > 1:
            open_scopes.pop().last = line
        elif word == "use":
            for name, names in _imports(words[at + 1 : _end(words, at, ";")], []):
                items.append(Item("use", name, names, [], scope, Place(path, line)))
        elif word in ("const", "type", "struct", "enum") and NAME.fullmatch(words[at + 1]):
            if word == "const" and (words[at + 2] != ":" or words[at - 1] in ("<", ",", "*")):
                continue
            rest = words[at + 2 : _end(words, at, ";") if word in ("const", "type") else at + 3]
            items.append(Item(word, words[at + 1], rest, head, scope, Place(path, line)))
            if word == "enum":
                items.extend(_variants(words, at, Place(path, line)))
        start = at + 1 if word in ("{", "}", ";") else start
    return items, scopes


def _scope_of(head: list[str]) -> tuple[str, str | None]:
    if head[-2:-1] == ["mod"]:
        return "mod", head[-1]
    if "impl" not in head or "fn" in head:
        return "block", None
    text = " ".join(head[head.index("impl") + 1 :]).replace("->", "").split(" where ")[0]
    while "<" in text and text != (text := re.sub("<[^<>]*>", "", text)):
        continue
    return "impl", (re.findall(r"\w+", text) or [None])[-1]


def _end(words: list[str], at: int, closer: str) -> int:
    depth = 0
    while words[at] and depth >= 0 and (depth or words[at] != closer):
        depth += BRACKETS.get(words[at], 0)
        at += 1
    return at - (depth < 0)


def _split(words: list[str]) -> Iterator[list[str]]:
    at, padded = 0, [*words, ""]
    while at < len(words):
        end = _end(padded, at, ",")
        yield words[at:end]
        at = end + 1


def _imports(words: list[str], prefix: list[str]) -> Iterator[tuple[str, list[str]]]:
    group = words.index("{") if "{" in words else None
    names = prefix + [each for each in words[:group] if each != "::"]
    if group is not None:
        for each in _split(words[group + 1 : -1]):
            yield from _imports(each, names)
    elif names[-2:-1] == ["as"]:
        yield names[-1], [each for each in names[:-2] if each != "self"]
    elif names := [each for each in names if each != "self"]:
        yield names[-1], names


def _variants(words: list[str], at: int, place: Place) -> Iterator[Item]:
    scope, start = Scope("enum", words[at + 1], 1 << 30), _end(words, at, "{") + 1
    for each in _split(words[start : _end(words, start, "}")]):
        while each[:1] == ["#"]:
            each = each[_end([*each, ""], 2, "]") + 1 :]
        if each:
            yield Item("variant", each[0], each[1:], [], scope, place)
