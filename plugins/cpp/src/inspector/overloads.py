"""Picks the function that a call means, among those that are in the program."""

from __future__ import annotations

from typing import Any, Iterator

from . import arithmetic, spelling, texts
from .containers import Cursor, String, Time, family, period_of, view
from .displays import is_exception
from .layout import NUMBERS, Type
from .native import engine, shapes
from .objects import Object, builtin
from .scope import Function, methods, namesakes

EXACT, PROMOTION, CONVERSION, CONSTRUCTION = 0, 10, 20, 100
MOST_VIRTUALS = 512


def choose(candidates: list[Function], this: Object | None, given: list[Any], arguments: list[Any]) -> Function | None:
    """`given` are the template arguments that the call spells."""
    ranked = []
    for each in candidates:
        spelled = [spelling.canonical(one) for one in spelling.template_of(each.name)[1]]
        wanted = [spelling.canonical(getattr(one, "full_name", one)) for one in given]
        count = len(each.parameters)
        if (
            spelled[: len(wanted)] != wanted
            or len(arguments) < count
            or (len(arguments) > count and not each.is_variadic)
        ):
            continue
        ranks = [rank(*pair) for pair in zip(each.parameters, arguments)]
        # The compiler would have made another instance of the template.
        deduced = [set(one) - {"const", "&", "*"} for one in spelled[len(wanted) :]]
        is_other = (one and one >= PROMOTION and _is_deduced(of, deduced) for one, of in zip(ranks, each.parameters))
        if None not in ranks and not any(is_other):
            is_mismatched = bool(this and each.this and this.type.is_const != each.this.is_const)
            cost = (
                sum(filter(None, ranks)) + CONSTRUCTION * (len(arguments) - count) + is_mismatched + bool(spelled) / 2
            )
            ranked.append((cost, len(ranked), each))
    return min(ranked)[2] if ranked else None


def rank(parameter: Type, value: Any, may_construct: bool = True) -> int | None:
    """How far the value is from the type. Nothing, if it does not convert."""
    of = parameter.target if parameter.kind == "reference" else parameter
    found = _rank(of, value, may_construct)
    if found is None or parameter.kind != "reference":
        return found
    is_own = isinstance(value, Object) and (found < PROMOTION or (found == CONVERSION and of.kind == "struct"))
    is_lvalue = is_own and value.is_lvalue
    if parameter.full_name.endswith("&&"):
        return None if is_lvalue else found
    is_const = is_lvalue and value.type.is_const
    return found + (of.is_const != is_const) if of.is_const or is_lvalue else None


def own_name(of: Type) -> str:
    return spelling.template_of(spelling.split(of.name)[-1])[0]


def constructors(of: Type) -> list[Function]:
    return methods(of, own_name(of)) if of.name else []


def destructor(of: Type) -> Function | None:
    found = methods(of, "~" + own_name(of)) if of.name else []
    return found[0] if found else None


def is_trivial(of: Type) -> bool:
    """Whether a call may copy its bytes. The engines do not say, but a trivial destructor or copy never has code."""
    if of.kind != "struct":
        return of.kind != "array" or is_trivial(of.target)
    if of.is_polymorphic or not of.size or family(of) in ("basic_string", "exception_ptr", "locale") or destructor(of):
        return False
    copies = (each.parameters for each in constructors(of) if len(each.parameters) == 1 and not each.name.endswith(">"))
    if any(one.kind == "reference" and one.target.is_same(of) for [one] in copies):
        return False
    return all(is_trivial(each.type) for each in of.members)


def method(value: Object, name: str, given: list[Any], arguments: list[Any]) -> tuple[Function, Object] | None:
    """With the object to call it on. A virtual one is found in the object's vtables, by the names of their symbols."""
    parts: dict[int | None, Object] = {}
    for each in value.ancestry():
        if each.address and (each.type.is_polymorphic or is_exception(each.type)):
            parts.setdefault(each.address, each)
    for part in parts.values():
        chosen = choose(list(_virtuals(part, name)), value, given, arguments)
        if chosen:
            return chosen, part
    return declared(value, name, given, arguments) or declared(value.concrete(), name, given, arguments)


def candidates_of(value: Object, name: str) -> list[Function]:
    return [function for each in value.type.ancestry() for function in methods(each, name)]


def declared(value: Object, name: str, given: list[Any], arguments: list[Any]) -> tuple[Function, Object] | None:
    chosen = choose(methods(value.type, name), value, given, arguments)
    if chosen:
        return chosen, value
    inherited = (declared(value.member(each), name, given, arguments) for each in value.type.bases)
    found = next(filter(None, inherited), None)
    # One that the compiler left out still hides those of the base classes.
    return None if found and value.type.declares(name) else found


def _virtuals(value: Object, name: str) -> Iterator[Function]:
    for index in range(MOST_VIRTUALS):
        entry = shapes.word(value.word() + index * engine.word_size())
        # The next table starts with an offset.
        if not 0xFFFF < entry < 1 << 8 * engine.word_size() - 1:
            return
        full, spelled = spelling.signature(engine.symbol_at(entry) or "")
        if spelling.plain(spelling.split(full)[-1]) == name:
            wanted = list(map(spelling.canonical, spelled or ()))
            alike = [
                each
                for each in namesakes(name, "")
                if each.this and wanted == list(map(spelling.canonical, each.spelled or ()))
            ]
            own = [each for each in alike if spelling.canonical(each.name) == spelling.canonical(full)]
            inherited = [each for each in alike if each.this and value.as_base(each.this)]
            yield from (each._replace(address=entry) for each in (own or inherited)[:1])


def _is_deduced(parameter: Type, arguments: list[set[str]]) -> bool:
    words = set(spelling.canonical(parameter.full_name))
    return any(each <= words for each in arguments)


def _rank(of: Type, value: Any, may_construct: bool) -> int | None:
    kind = family(of)
    if isinstance(value, Object) and of.kind == value.type.kind != "pointer" and of.is_same(value.type):
        return EXACT + (of.name != value.type.name)
    if isinstance(value, list):
        return CONVERSION
    if kind in ("basic_string", "basic_string_view"):
        is_text = isinstance(view(value), String) or (arithmetic.is_scalar(value) and texts.is_text(value.type))
        return EXACT if isinstance(value, String) and kind == "basic_string" else CONSTRUCTION if is_text else None
    seen = view(value)
    if isinstance(seen, Time) and kind in ("duration", "time_point"):
        return EXACT if seen.period == period_of(of) else CONSTRUCTION
    if isinstance(seen, Cursor) and "iter" in kind:
        return EXACT + 1 if of.size == engine.word_size() else None
    if of.kind == "struct":
        if isinstance(value, Object) and any(each.is_same(of) for each in value.type.ancestry()):
            return CONVERSION
        single = (each.parameters[0] for each in constructors(of) if may_construct and len(each.parameters) == 1)
        return CONSTRUCTION if any(rank(each, value, False) is not None for each in single) else None
    if not arithmetic.is_scalar(value):
        return None
    if value.type.kind not in NUMBERS:
        return CONVERSION + 1 if of.kind == "bool" else _pointer_rank(of, value) if of.kind == "pointer" else None
    if of.kind == "pointer":
        return CONVERSION + 1 if not value.is_lvalue and value.type.kind == "int" and not value.number() else None
    wider = builtin("double") if value.type.kind == "float" else arithmetic.promoted(value)
    return None if of.kind not in NUMBERS else PROMOTION if of.is_same(wider) else CONVERSION + 9 * (of.kind == "enum")


def _pointer_rank(of: Type, value: Object) -> int | None:
    target = value.type if value.type.kind == "function" else value.type.target
    if of.target.is_same(target):
        return EXACT + (of.target.is_const != (target.is_const or value.address is None))
    if any(each.is_same(of.target) for each in target.ancestry()):
        return CONVERSION - 1
    is_bytes = of.target.kind == target.kind == "int" and of.target.size == target.size
    return CONVERSION if of.target.kind == "void" else CONVERSION + 1 if target.kind == "void" or is_bytes else None
