"""
Runs the program's functions, and writes to its memory. The engines are only asked for calls with numbers, since they
cannot name many of C++'s types, nor keep an object that a call returns.
"""

from __future__ import annotations

import re
import struct
import time
from typing import Any, Iterator

from . import arithmetic, containers, library, literals, overloads, spelling, texts
from .containers import Cursor, String, Time, family, view
from .layout import SCALARS, Type
from .native import engine, sources
from .objects import Object, Unsupported, builtin, make, symbols
from .scope import Function, Scope

WHOLE = "unsigned long long"
WHOLE_REGISTERS, FLOAT_REGISTERS = 6, 8
ARENA = 1024
WITHOUT_CALLS_MS = 15000
RAN = re.compile(r"\bsignal(ed| SIG)|interrupted|C\+\+ exception|exited|terminated|was stopped")


class Caller:
    def __init__(self, scope: Scope, timeout: int | None) -> None:
        self.scope, self.may_change = scope, timeout is not None
        self.deadline = time.monotonic() + (timeout or WITHOUT_CALLS_MS) / 1000
        self.has_changed = False
        self.temporaries: list[Object] = []
        self._free = self._end = 0

    def check_time(self) -> int:
        left = int((self.deadline - time.monotonic()) * 1000)
        if left <= 0:
            raise TimeoutError()
        return left

    def begin_change(self) -> int:
        """Gives the milliseconds that are left."""
        if not self.may_change:
            raise ValueError("it would run or change the program")
        self.has_changed = True
        return self.check_time()

    def write(self, target: Object, value: Object) -> None:
        if target.address is None:
            raise Unsupported("it is not in memory, so it cannot be assigned to")
        data = value.read()
        if target.bits:
            first, count = target.bits
            size, mask = (first + count + 7) // 8, (1 << count) - 1 << first
            whole = int.from_bytes(target.read(0, size), "little") & ~mask | value.number() << first & mask
            data = whole.to_bytes(size, "little")
        self.begin_change()
        engine.write(target.address, data)

    def allocate(self, of: Type, size: int = 0) -> Object:
        """It is never freed, since the program may keep a pointer to it."""
        size = -(-(size or of.size or ARENA) // 16) * 16
        if self._free + size > self._end:
            self._free = self.scope.frame.evaluate(
                "(void *) malloc(%d)" % max(size, ARENA), self.begin_change()
            ).number()
            self._end = self._free + max(size, ARENA)
        self._free += size
        return Object(of, self._free - size).as_temporary()

    def store(self, value: Object) -> Object:
        if value.address is not None and not value.bits:
            return value
        stored = self.allocate(value.type)
        self.write(stored, make(value.type, value.number()) if value.bits else value)
        return stored

    def cast(self, of: Any, value: Any) -> Any:
        """Makes a value of this type, as passing it to a function would."""
        if isinstance(of, str):
            raise Unsupported("the debug information lacks the type %s" % of)
        if isinstance(value, list):
            return self.construct(of, value)
        if of.kind in SCALARS and arithmetic.is_scalar(value):
            return arithmetic.convert(of, self.store(value) if value.type.kind == "array" else value)
        return (isinstance(value, Object) and of.kind == "struct" and value.as_base(of)) or self.construct(of, [value])

    def construct(self, of: Type, arguments: list[Any]) -> Object:
        kind, seen = family(of), view(arguments[0]) if arguments else None
        if of.kind in SCALARS and all(map(arithmetic.is_scalar, arguments)):
            return self.cast(of, arguments[0]) if arguments else make(of, 0)
        if kind in ("basic_string", "basic_string_view"):
            return self._string(of, texts.construct(*arguments))
        if kind in ("duration", "time_point") and isinstance(seen, Time):
            ticks = containers.LAYOUTS[kind](Object(of, data=bytes(of.size))).ticks
            return Object(of, data=make(ticks.type, library.rescale(seen, containers.period_of(of))).read())
        if isinstance(seen, Cursor) and "iter" in kind and of.size == engine.word_size():
            return Object(of, data=make(WHOLE, seen.at).read())
        chosen = overloads.choose(overloads.constructors(of), None, [], arguments) if of.kind == "struct" else None
        if chosen:
            made = self.allocate(of)
            self.call(chosen, made, arguments)
            self.temporaries.append(made)
            return made
        if of.kind != "struct" or not overloads.is_trivial(of) or len(arguments) > len(of.members):
            raise Unsupported("the program holds no constructor of %s for these arguments" % of.name)
        if len(arguments) == 1 and isinstance(arguments[0], Object) and arguments[0].type.is_same(of):
            return Object(of, data=arguments[0].read())
        if len(arguments) < len(of.members) or any(each.bits or each.type.kind == "reference" for each in of.members):
            raise Unsupported(
                "give a value for each member of %s, since the debug information lacks their defaults" % of.name
            )
        if of.name and of.declares(overloads.own_name(of)) and kind != "pair":
            raise Unsupported("the program holds no constructor of %s for these arguments" % of.name)
        data = bytearray(of.size)
        for member, value in zip(of.members, arguments):
            data[member.offset // 8 : member.offset // 8 + member.type.size] = self.cast(member.type, value).read()
        return Object(of, data=bytes(data))

    def call(self, function: Function, this: Object | None, arguments: list[Any]) -> Object:
        result = _result_of(function)
        if engine.word_size() != 8 or "other" in (each.kind for each in (result, *function.parameters)):
            raise Unsupported("%s takes or returns a type that only the engine can pass" % function.name)
        results = self._classes(result) if result.kind != "struct" or overloads.is_trivial(result) else None
        made = self.allocate(result) if results is None else None
        passed = [self.store(each).pointer() for each in (made, function.this and this) if each]
        passed += [self._argument(of, value) for of, value in zip(function.parameters, arguments)]
        passed += [self._unnamed(value) for value in arguments[len(function.parameters) :]]
        is_plain = not (made or function.is_variadic or len(passed) > 8)
        if not symbols.is_system_v() and not (
            is_plain and "struct" not in (result.kind, *(each.type.kind for each in passed))
        ):
            raise Unsupported("on this system only the engine can call %s" % function.name)
        data = symbols.call(
            self.scope.frame, function.address, self._lay_out(passed), results or [], self.begin_change()
        )
        if made:
            self.temporaries.append(made)
        size = 8 if result.kind == "reference" else result.size
        return made or Object(result, data=data.ljust(size, b"\0")[:size]).referent()

    def call_by_name(self, callee: str, arguments: list[Any], reason: str) -> Any:
        """For a function without debug information. `reason` is why it fails, unless it fails as it runs."""
        operands = ", ".join(map(self.operand, arguments))
        try:
            value = self.scope.frame.evaluate("%s(%s)" % (callee, operands), self.begin_change())
        except Exception as error:
            if isinstance(error, TimeoutError) or not self.may_change or RAN.search(str(error)):
                raise
            raise ValueError(str(error) if "unknown return type" in str(error) else reason) from error
        found = Object.of(value)
        text = view(found)
        # A short string points into itself, where the next call will write.
        return String(text.unit, None, text.length, text.read()) if isinstance(text, String) else found

    def operand(self, value: Any) -> str:
        value = literals.array_of(value) if isinstance(value, String) else value
        if not isinstance(value, Object):
            raise Unsupported("only a function with debug information can be given this argument")
        if value.type.kind == "array" and value.address is None and value.type.target.size == 1:
            return '"%s"' % "".join("\\%03o" % each for each in value.read()[:-1])
        if value.type.kind in ("struct", "enum", "other"):
            return value.shown().operand()
        value = arithmetic.decay(value)
        name = value.type.name if value.type.kind != "pointer" else "char *" if texts.is_text(value.type) else "void *"
        return "(%s) %r" % (name, value.number())

    def destroy_temporaries(self) -> None:
        while self.temporaries:
            made = self.temporaries.pop()
            destructor = overloads.destructor(made.type)
            if destructor:
                self.call(destructor, made, [])

    def _argument(self, of: Type, value: Any) -> Object:
        if of.kind == "reference":
            is_own = isinstance(value, Object) and of.target.is_same(value.type)
            return self.store(value if is_own else self.cast(of.target, value)).pointer()
        found = self.cast(of, value)
        if of.kind != "struct" or overloads.is_trivial(of):
            return found
        is_new = found.address is not None and not found.is_lvalue and (found is not value or value in self.temporaries)
        return (found if is_new else self.construct(of, [found])).pointer()

    def _unnamed(self, value: Any) -> Object:
        if not arithmetic.is_scalar(value):
            raise ValueError("only numbers and pointers can be passed as `...`")
        if not arithmetic.is_number(value):
            return arithmetic.decay(self.store(value) if value.type.kind == "array" else value)
        return make("double" if value.type.kind == "float" else arithmetic.promoted(value), value.number())

    def _string(self, of: Type, text: String) -> Object:
        llvm, count = containers.is_llvm(of), text.length
        if family(of) == "basic_string_view":
            start = text.address or self.store(literals.array_of(text)).address
            return Object(of, data=struct.pack("<QQ", *((start, count) if llvm else (count, start))))
        if not (llvm or "__cxx11" in of.name):
            raise Unsupported("a string of the old ABI cannot be made")
        # The callee may keep the text, and delete it.
        room = max(count + 2 & ~1, 32)
        size = [(WHOLE, make(WHOLE, room * text.unit.size).read())]
        new = symbols.call(self.scope.frame, engine.symbol_address("_Znwm"), size, [WHOLE], self.begin_change())
        start = int.from_bytes(new, "little")
        engine.write(start, literals.array_of(text).read())
        if not llvm:
            words = start, count, room - 1, 0
        else:
            words = (start, count, room | 1 << 63, 0) if containers.has_data_first(of) else (room | 1, count, start, 0)
        made = self.allocate(of, 32)
        self.write(made, Object(builtin("char").array(32), data=struct.pack("<4Q", *words)))
        return made

    def _classes(self, of: Type) -> list[str] | None:
        """The kind of register for each of its words, by System V's rules. Nothing, if it goes in memory."""
        if of.kind != "struct":
            return [] if of.kind == "void" else [WHOLE if of.kind != "float" else "float" if of.size == 4 else "double"]
        if of.size > 16:
            return None
        scalars = list(_scalars(of, 0))
        kinds = [{kind for offset, kind in scalars if offset // 8 == index} for index in (0, 1)]
        if any("other" in each for each in kinds):
            raise Unsupported("%s holds a type that only the engine can pass" % of.name)
        return ["double" if each == {"float"} else WHOLE for each in kinds if each]

    def _lay_out(self, passed: list[Object]) -> list[tuple[str, bytes]]:
        """What finds no register goes on the stack, as do the numbers after the sixth."""
        in_registers: list[tuple[str, bytes]] = []
        on_stack = []
        for each in passed:
            classes = self._classes(each.type)
            data = each.read() if each.type.kind in ("struct", "float") else make(WHOLE, each.number()).read()
            words = [data[at : at + 8].ljust(8, b"\0") for at in range(0, len(data), 8)]
            wanted = [name for name, _ in in_registers] + (classes or [])
            fits = wanted.count(WHOLE) <= WHOLE_REGISTERS and len(wanted) - wanted.count(WHOLE) <= FLOAT_REGISTERS
            if classes is not None and (fits or not symbols.is_system_v()):
                in_registers += [(name, word[: builtin(name).size]) for name, word in zip(classes, words)]
            else:
                on_stack += [(WHOLE, word) for word in words]
        unused = WHOLE_REGISTERS - [name for name, _ in in_registers].count(WHOLE) if on_stack else 0
        return in_registers + [(WHOLE, bytes(8))] * unused + on_stack


def _result_of(function: Function) -> Type:
    """LLDB takes a method of GCC's that is declared `auto` for one that returns nothing."""
    if function.result.kind != "void" or not function.this or engine.NAME != "lldb":
        return function.result
    name = spelling.template_of(spelling.split(function.name)[-1])[0]
    if name == "operator<=>":
        return builtin("signed char")
    path, line = engine.place_of(function.address)
    if re.search(
        r"\bauto\b[\s)&*\w:]*%s\s*\([^{;]*(?<!void)\s\{" % re.escape(name), sources.between(path, line - 1, line + 1)
    ):
        raise ValueError("LLDB does not know what %s returns, since it is declared `auto`. gdb does" % function.name)
    return function.result


def _scalars(of: Type, offset: int) -> Iterator[tuple[int, str]]:
    if of.kind not in ("struct", "array"):
        yield from ((offset + at, of.kind) for at in range(0, of.size if of.kind == "int" else 1, 8))
    for index in range(of.count if of.kind == "array" else 0):
        yield from _scalars(of.target, offset + index * of.target.size)
    for member in of.members:
        yield from _scalars(member.type, offset + member.offset // 8)
