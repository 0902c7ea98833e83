"""Reads classes and objects without running any of the program's code.

An attribute access, `isinstance`, `==` or a hash could call a `__getattribute__`, a property or a metaclass. So all
of this goes through the descriptors of `type` and through the C API, and classes are compared by identity.
"""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import functools
import os
import sys
import types
from typing import Any

STANDARD_FOLDER = os.path.dirname(types.__file__) + os.sep
HEAP_TYPE = 1 << 9
METHODS = (classmethod, staticmethod, functools.partialmethod, functools.singledispatchmethod)
THREAD_LOCAL: Any = _thread._local  # pyright: ignore[reportAttributeAccessIssue]

name_of = vars(type)["__name__"].__get__
qualified_name_of = vars(type)["__qualname__"].__get__
bases_of = vars(type)["__mro__"].__get__
namespace_of = vars(type)["__dict__"].__get__
flags_of = vars(type)["__flags__"].__get__
dict_offset_of = vars(type)["__dictoffset__"].__get__
get_dict = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)(
    ("PyObject_GenericGetDict", ctypes.pythonapi)
)


def is_a(value: object, kinds: Any) -> bool:
    """`kinds` must not be abstract classes, which ask their subclasses."""
    return issubclass(type(value), kinds)


def is_exactly(value: object, *kinds: type) -> bool:
    return id(type(value)) in map(id, kinds)


def plain_text(value: Any) -> str:
    """A `str` with none of a subclass's methods, or nothing for any other value."""
    return str.__str__(value) if is_a(value, str) else ""


def module_of(kind: type) -> str:
    try:
        return plain_text(vars(type)["__module__"].__get__(kind))
    except AttributeError:
        return ""


def owner_of(kind: type, name: str) -> type | None:
    return next((base for base in bases_of(kind) if name in namespace_of(base)), None)


def method_of(kind: type, name: str) -> tuple[type, Any]:
    """The class that defines a method which all classes have, and the method."""
    owner = next(base for base in bases_of(kind) if name in namespace_of(base))
    return owner, namespace_of(owner)[name]


def class_attribute(kind: type, name: str) -> Any:
    """As the class stores it: a descriptor is not called."""
    owner = owner_of(kind, name)
    return None if owner is None else namespace_of(owner)[name]


def dict_of(value: Any) -> dict[Any, Any]:
    if type(value) is THREAD_LOCAL:
        return value.__dict__
    return get_dict(ctypes.py_object(value), None) if dict_offset_of(type(value)) else {}


def field(value: object, name: str) -> Any:
    """What an object stores under that name, or None."""
    slot = class_attribute(type(value), name)
    if type(slot) is types.MemberDescriptorType:
        with contextlib.suppress(AttributeError, TypeError):
            return slot.__get__(value)
    return dict.get(dict_of(value), name)


def fields_of(value: Any) -> dict[str, Any]:
    """All that an object stores, in its dictionary and its slots."""
    is_class = is_a(value, type)
    pairs = list(namespace_of(value).items() if is_class else dict.items(dict_of(value)))
    found = {plain_text(name): item for name, item in pairs if is_a(name, str)}
    for owner in () if is_class else bases_of(type(value)):
        for name, slot in list(namespace_of(owner).items()):
            if type(slot) is types.MemberDescriptorType and type(name) is str and not is_dunder(name):
                with contextlib.suppress(AttributeError, TypeError):
                    found[name] = slot.__get__(value)
    return found


def getters_of(kind: type) -> list[str]:
    """The properties that the program's classes and its libraries define."""
    seen: set[str] = set()
    found = []
    for owner in bases_of(kind):
        members = {name: item for name, item in list(namespace_of(owner).items()) if type(name) is str}
        if not is_standard(owner):
            found += [name for name, item in members.items() if name not in seen and is_getter(item)]
        seen.update(members)
    return [name for name in found if not is_dunder(name)]


def is_getter(member: object) -> bool:
    kind = type(member)
    if kind is types.FunctionType or kind is types.MemberDescriptorType or is_a(member, METHODS):
        return False
    is_field = name_of(kind) == "_tuplegetter"
    return not is_field and owner_of(kind, "__get__") is not None and owner_of(kind, "__call__") is None


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_standard_file(path: str) -> bool:
    return path.startswith("<frozen ") or (path.startswith(STANDARD_FOLDER) and "-packages" + os.sep not in path)


def loaded(module: str, name: str) -> Any:
    """A name of a standard module, if the program has imported that."""
    names = dict_of(sys.modules.get(module))
    is_own = module in sys.builtin_module_names or is_standard_file(plain_text(dict.get(names, "__file__")))
    return dict.get(names, name) if is_own else None


def is_standard(kind: type) -> bool:
    """Whether the standard library defines this very class. Any class can claim a `__module__`."""
    module = module_of(kind)
    if loaded(module, name_of(kind)) is kind:
        return True
    is_compiled = not flags_of(kind) & HEAP_TYPE or any(
        type(member) is types.WrapperDescriptorType and member.__objclass__ is kind
        for member in list(namespace_of(kind).values())
    )
    return is_compiled and loaded(module, "__name__") is not None


def standard_name(kind: type) -> str:
    """Such as `pathlib.PurePath`, or nothing for a class of the program's."""
    return f"{module_of(kind).partition('.')[0]}.{name_of(kind)}" if is_standard(kind) else ""
