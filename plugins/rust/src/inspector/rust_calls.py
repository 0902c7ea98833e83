# pyright: reportMissingImports=false
"""Finds the function that an expression means among those in the program, and calls it."""

from __future__ import annotations

import contextlib
import platform
import re
import struct
import sys
import time
from typing import Any, Iterator, Sequence

from . import dialect, engine, flow, sources
from .rust_encoding import Encoder, Mismatch, owns_something
from .rust_machine import CHAR_MARK, SCRATCH, TEXT, WRITE_CHAR, WRITE_STR, Machine, registers_of, scalars
from .rust_operands import Record, derefs, is_engines, path_of, tuple_of, view
from .rust_program import (
    Function,
    bodies_of,
    called_at,
    function_at,
    functions_named,
    has_types,
    is_void,
    last_name,
    primitive,
    symbols,
)
from .shapes import word

RULE_SECONDS = 2
SIGNATURE_LINES = 12
PROLOGUE_BYTES = 96
# Of a `Formatter`: a space to fill with, no alignment, and a bit that some versions want set.
PLAIN_FLAGS, ALTERNATE = 0xE0000020, 1 << 23
ALLOCATORS = "__rustc::__rust_alloc", "__rust_alloc"

_machine: Machine | None = None


class NeedsRealClones(Exception):
    pass


class NoCalls(ValueError):
    """This machine allows none of ours."""


class Calls:
    """Those of one evaluation. With no timeout, it makes none."""

    def __init__(self) -> None:
        self.begin(None, None)

    def begin(self, frame: Any, timeout: int | None) -> None:
        self.frame, self.timeout = frame, timeout
        self._deadline = time.monotonic() + (timeout / 1000 if timeout else RULE_SECONDS)
        # A clone is its original for as long as none of the program's code could tell.
        self.has_alias = self.are_clones_real = False

    def check_time(self) -> int:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError()
        return int(left * 1000) + 1

    def require_effects(self) -> None:
        if not self.timeout:
            raise ValueError("it can be evaluated only at a stop")
        if self.has_alias:
            raise NeedsRealClones()
        self.are_clones_real = True

    def method(self, receiver: Any, name: str, arguments: list[Any], generics: Any = ()) -> Any:
        """Nothing, if the program has none for this receiver."""

        def is_method(function: Function) -> bool:
            with contextlib.suppress(Mismatch, IndexError):
                Encoder().encode(receiver, function.parameters[0])
                return bool(re.search(r"[A-Z<]|::(?:str|char|slice|num|f32|f64)::", function.path.rpartition("::")[0]))
            return False

        return self._call_one(name, is_method, [receiver, *arguments], generics)

    def function(self, names: Sequence[str], arguments: list[Any], generics: Any = ()) -> Any:
        """Nothing, if the program has none of this name. A module may export what another one declares."""
        owner = names[-2] if len(names) > 1 and names[-2] not in ("crate", "self", "super") else ""

        def is_meant(function: Function) -> bool:
            parent = function.path.rpartition("::" + names[-1])[0]
            if owner[:1].isupper() or primitive(owner):
                return bool(re.search(rf"\b{owner}\b", parent))
            return not re.search(r"(?:[A-Z]\w*|>)$", parent)

        return self._call_one(names[-1], is_meant, arguments, generics, owner)

    def value(self, callee: Any, arguments: list[Any]) -> Any:
        """A closure of the program's, or a pointer to a function."""
        last = [each for each in derefs(callee) if is_engines(each)][-1:]
        if last and last[0].kind == "pointer" and last[0].is_function_pointer():
            found = list(filter(None, [function_at(last[0].number())]))
        else:
            found = bodies_of(last[0].type) if last and last[0].kind == "struct" else []
            arguments = [*last, *arguments]
            if found and self._may_consume(callee, last[0].type):
                raise ValueError("a call of this closure might use up what it has captured")
        fitting = [each for each in found if self._takes(each, arguments)]
        code = flow.function_at(self.frame.pc())
        fitting = [each for each in fitting if code and each.address in code.calls.values()] or fitting
        if len(fitting) > 1:
            raise ValueError("the engine cannot tell this closure's code from that of another beside it")
        if not fitting:
            raise ValueError("it is no function that takes these arguments")
        return self.invoke(fitting[0], arguments)

    def _takes(self, function: Function, arguments: list[Any]) -> bool:
        with contextlib.suppress(Mismatch):
            return bool(self._rank(function, arguments, (), ""))
        return False

    def _may_consume(self, callee: Any, environment: Any) -> bool:
        """The debug information does not say that a closure is an `FnOnce`."""
        code = flow.function_at(self.frame.pc())
        path, line = code.place(code.start) if code else self.frame.place()
        signature = sources.between(path, line, line + SIGNATURE_LINES).split("{")[0]
        return "FnOnce" in signature + getattr(callee, "type_name", "") or owns_something(environment)

    def _call_one(self, name: str, is_meant: Any, arguments: list[Any], generics: Any, module: str = "") -> Any:
        mismatch = None
        for is_on_line in True, False:
            fitting: dict[tuple[Any, ...], list[Function]] = {}
            for each in filter(is_meant, called_at(self.frame.pc(), name) if is_on_line else functions_named(name)):
                try:
                    rank = self._rank(each, arguments, generics, module)
                except Mismatch as error:
                    mismatch = Mismatch(f"`{each.path}` cannot be called so: {error}")
                    continue
                if not is_on_line or not rank[0]:
                    fitting.setdefault(rank, []).append(each)
            if fitting:
                return self.invoke(_only(fitting[min(fitting)]), arguments)
        if mismatch:
            raise mismatch
        return None

    def _rank(self, function: Function, arguments: list[Any], generics: Any, module: str) -> tuple[Any, ...]:
        if not has_types(function):
            raise Mismatch("it was compiled without the types that a call needs")
        if len(function.parameters) != len(arguments):
            raise Mismatch(f"it takes {len(function.parameters)}, with any `self`")
        encoder = Encoder()
        for each, type in zip(arguments, function.parameters):
            encoder.encode(each, type)
        types = " ".join(dialect.type_name(symbols.name_of(each)) for each in (*function.parameters, function.result))
        if any(not re.search(rf"\b{last_name(each)}\b", types) for each in generics if re.match(r"[^\W_]", each)):
            raise Mismatch("it was compiled for other types")
        is_elsewhere = bool(module) and not re.search(rf"\b{module}\b", function.path)
        # A type's own method comes before a trait's, and a function of this file before another's.
        is_foreign = engine.place_of(function.address)[0] != self.frame.place()[0]
        return is_elsewhere, encoder.distance, " as " in function.path, is_foreign

    def invoke(self, function: Function, arguments: list[Any]) -> Any:
        machine, encoder = self._machine(), Encoder(self)
        code, types = flow.function_at(function.address), (*function.parameters, function.result)
        if any(each.is_compound and each.size for each in types) and code and _is_extern(code):
            raise ValueError(f"`{function.path}` takes or returns a struct by C's convention, which is not supported")
        if code and any(map(registers_of, function.parameters)) and not _saves_arguments(code):
            raise ValueError(f"`{function.path}` is optimised, so it may not take its arguments as declared")
        results = registers_of(function.result, True)
        output = machine.store(bytes(function.result.size))
        registers = [(output, False)] if results is None else []
        for each, type in zip(arguments, function.parameters):
            data, pieces = encoder.encode(each, type), registers_of(type)
            is_signed = (primitive(symbols.name_of(type)) or "u")[0] == "i"
            if any(each.size > 8 for each in scalars(type) or ()) and sum(not each[1] for each in registers) > 4:
                raise ValueError("a number of 128 bits can be passed only among the first few arguments")
            registers += [(machine.store(data), False)] if pieces is None else []
            for at, size, is_float in pieces or ():
                registers.append((int.from_bytes(data[at : at + size], "little", signed=is_signed), is_float))
        # A function with `#[track_caller]` takes its caller's place too.
        registers.append((machine.store(bytes(24)), False))
        returned = machine.call(self.frame, self.check_time(), function.address, registers)
        for at, size, is_float in results or ():
            number = returned[is_float].pop(0) & (1 if symbols.name_of(function.result) == "bool" else -1)
            engine.write(output + at, struct.pack("<Q", number)[:size])
        return tuple_of() if is_void(function.result) else function.result.at(output)

    def stepper(self, iterator: Any) -> Function | None:
        """The `next` of one of the program's iterators."""
        found = functions_named("next") if isinstance(iterator, Record) and iterator.fields else []
        stepping = (each for each in found if "Iterator" in each.path and len(each.parameters) == 1)
        return next((each for each in stepping if self._takes(each, [iterator])), None)

    def items_of(self, iterator: Any, step: Function) -> Iterator[Any]:
        """Of a copy, so the program's own stays where it is."""
        type = step.parameters[0].pointee()
        copy = type.at(self.store(Encoder(self).encode(iterator, type)))
        while (item := view(self.invoke(step, [copy]))).fields:
            yield item[0]

    def clone(self, value: Any) -> Any:
        operand = view(value)
        if not self.are_clones_real or getattr(operand, "place", None) is None:
            self.has_alias |= not self.are_clones_real and getattr(operand, "place", None) is not None
            return value
        owned = next(each for each in derefs(value) if is_engines(each) and each.kind != "pointer")
        cloned = self.method(owned, "clone", []) if owned.kind == "struct" and owned.real_name[0] != "&" else owned
        if cloned is None and isinstance(operand, Record):
            return owned.type.at(self.store(Encoder(self).encode(owned, owned.type)))
        if cloned is None:
            operand.place = operand.address = None
        return operand if cloned is None else cloned

    def format(self, operand: Any, trait: str, is_alternate: bool) -> str | None:
        """By the type's own `fmt`, into a buffer of ours. Nothing, if the program lacks it."""
        place, name = operand.place, re.escape(dialect.shorten(path_of(operand)))
        pattern = re.compile(rf"<{name}(<.*>)? as {trait}>::fmt|<impl {trait} for {name}(<.*>)?>::fmt")
        found = [each for each in functions_named("fmt") if pattern.search(each.path)]
        own = [
            each
            for each in found
            if not each.parameters or symbols.name_of(each.parameters[0].pointee()) == place.real_name
        ]
        if not own or place.address is None:
            return None
        machine, formatter = self._machine(), symbols.type_named("core::fmt::Formatter")
        offsets = {name: at for name, at, _ in symbols.members(formatter)} if formatter else {}
        if offsets.keys() != {"options", "buf"} or formatter.size != 24:
            raise ValueError("a type's own `fmt` can be called only in a program of Rust 1.87 or later")
        start = machine.start + TEXT
        cursor = machine.store(struct.pack("<2Q", start, machine.start + SCRATCH))
        vtable = machine.store(struct.pack("<6Q", 0, 16, 8, machine.start + WRITE_STR, machine.start + WRITE_CHAR, 0))
        data = bytearray(formatter.size)
        struct.pack_into("<2Q", data, offsets["buf"], cursor, vtable)
        struct.pack_into("<I", data, offsets["options"], PLAIN_FLAGS | ALTERNATE * is_alternate)
        arguments = [(place.address, False), (machine.store(bytes(data)), False)]
        if machine.call(self.frame, self.check_time(), own[0].address, arguments)[0][0] & 1:
            raise ValueError("its `fmt` failed, or wrote more than a megabyte")
        written = engine.read(start, word(cursor) - start) if word(cursor) > start else b""
        mark = re.compile(bytes([CHAR_MARK]) + b"(....)", re.S)
        return mark.sub(lambda each: each[1].decode("utf-32-le").encode(), written).decode()

    def store(self, data: bytes) -> int:
        return self._machine().store(data)

    def holds(self, address: int) -> bool:
        return bool(_machine and _machine.holds(address))

    def allocate(self, data: bytes, alignment: int) -> int:
        """For what the program will free."""
        machine, address = self._machine(), 0
        for name in ALLOCATORS:
            with contextlib.suppress(Exception):
                address = address or engine.symbol_address(name)
        if not address:
            raise ValueError("the program's allocator cannot be found")
        arguments = [(len(data), False), (alignment, False)]
        start = machine.call(self.frame, self.check_time(), address, arguments)[0][0]
        engine.write(start, data)
        return start

    def _machine(self) -> Machine:
        global _machine
        self.require_effects()
        if not _machine or not _machine.is_alive():
            if sys.platform != "linux" or platform.machine() != "x86_64":
                raise NoCalls("a function of Rust's can be called only on Linux x86-64")
            _machine = Machine(self.frame, self.check_time())
        return _machine


def _only(functions: list[Function]) -> Function:
    """Each crate may have a copy of the same generic instance."""
    kinds = {(each.path, *map(symbols.name_of, (each.result, *each.parameters))): each for each in functions}
    if len(kinds) > 1:
        names = (f"`{key[0]}` -> {dialect.type_name(key[1])}" for key in list(kinds)[:4])
        raise ValueError(f"it may mean {' or '.join(names)}. Name the type or the module")
    return functions[0]


def _saves_arguments(code: Any) -> bool:
    """Unoptimised code does so first of all, for debuggers."""
    return any(each.is_store and each.address < code.start + PROLOGUE_BYTES for each in code.stack_accesses)


def _is_extern(code: Any) -> bool:
    path, line = code.place(code.start)
    return bool(re.search(r"\bextern\b[^;{}]*\bfn\b", sources.between(path, line, line)))


calls = Calls()
