"""
Compiles a condition on integers and pointers. The code gives up wherever languages differ or the evaluator could fail:
at an overflow, a negative number beside an unsigned one, a null pointer, or an index outside its array.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import gdb

from . import dialect  # pyright: ignore
from .assembler import JAE, JB, JLE, JNZ, JO, JS, JZ, Assembler, Unsupported, int32
from .frame import Frame

GIVE_UP = "give up"
TEMPORARIES = 8
TOKEN = re.compile(r"[^\W\d]\w*(?:::\w+)*|\d\w*|'[ -&(-\[\]-~]'|->|&&|\|\||\+\+|--|<<|>>|[=!<>]=|\S")
LEVELS = (("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
COMPARISONS = {"==": "94", "!=": "95", "<": "9c", ">=": "9d", "<=": "9e", ">": "9f"}
ARITHMETIC = {"+": "4801c8", "-": "4829c8", "*": "480fafc1", "&": "4821c8", "|": "4809c8", "^": "4831c8"}
# By size, signed and unsigned: rax = [rax].
LOADS = {1: ("480fbe00", "0fb600"), 2: ("480fbf00", "0fb700"), 4: ("486300", "8b00"), 8: ("488b00", "488b00")}
INTEGERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM)
CONSTANTS = {"true": 1, "false": 0, "nullptr": 0}
PLAIN_SLOT = re.compile(r"(?:frame base reg \$r[bs]p offset [-+\d]+|:\s+0: DW_OP_fbreg -?\d+\s*)\.$")


class Number(NamedTuple):
    """What is in rax, widened to 64 bits."""

    size: int = 4
    is_unsigned: bool = False
    is_pointer: bool = False
    is_truth: bool = False


TRUTH = Number(is_truth=True)


class Compiler:
    """Each parsing method leaves a number in rax, or else the address of a value, and then returns its type."""

    def __init__(self, code: Assembler, frame: Any, slots: dict[int, tuple[str, int]]) -> None:
        """`slots` has the register and offset by which the function itself reaches each address in its frame."""
        self._code, self._frame, self._slots = code, frame, slots
        self._is_rust = frame.language() == "rust"
        self._tokens: list[str] = []
        self._held = 0

    def compile(self, condition: str) -> None:
        self._tokens = TOKEN.findall(condition)
        self._number(self._logic("||"))
        if self._tokens:
            raise Unsupported(self._tokens[0])

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop(0) if self._tokens and self._tokens[0] in wanted else None

    def _next(self, wanted: str | None = None) -> str:
        if not self._tokens or wanted not in (None, self._tokens[0]):
            raise Unsupported("its syntax")
        return self._tokens.pop(0)

    def _logic(self, operator: str) -> Any:
        def operand() -> Any:
            return self._logic("&&") if operator == "||" else self._binary(0)

        result, end = operand(), object()
        if self._tokens[:1] != [operator]:
            return result
        while self._take(operator):
            self._number(result)
            self._code.emit("4885c0")  # test rax, rax
            self._code.jump(end, JNZ if operator == "||" else JZ)
            result = operand()
        self._number(result)
        self._code.mark(end)
        return self._truth("4885c0", "95")

    def _binary(self, level: int) -> Any:
        def operand() -> Any:
            return self._binary(level + 1) if level + 1 < len(LEVELS) else self._unary()

        result = operand()
        while operator := self._take(*LEVELS[level]):
            result = self._operate(operator, result, operand)
        return result

    def _operate(self, operator: str, first: Any, second: Any) -> Number:
        left = self._number(first)
        right = self._with_second(second)
        if (left.is_pointer or right.is_pointer) and operator not in ("==", "!="):
            raise Unsupported("pointer arithmetic")
        if self._is_rust and min(left.size, right.size) < 4 and operator in "+-*/%":
            raise Unsupported("Rust does not widen it, so it may overflow")
        code, result = self._code, Number(max(left.size, right.size, 4), left.is_unsigned or right.is_unsigned)
        if result.is_unsigned:
            code.emit("4889c2")  # mov rdx, rax
            code.emit("4809ca")  # or rdx, rcx
            code.jump(GIVE_UP, JS)
        if operator in COMPARISONS:
            return self._truth("4839c8", COMPARISONS[operator])  # cmp rax, rcx
        if operator in ARITHMETIC:
            code.emit(ARITHMETIC[operator])
            code.jump(GIVE_UP, JO)
        else:
            code.emit("4885c9")  # test rcx, rcx
            code.jump(GIVE_UP, JLE)
            code.emit("4899")  # cqo
            code.emit("48f7f9")  # idiv rcx
            if operator == "%":
                code.emit("4889d0")  # mov rax, rdx
        return self._within_range(result)

    def _with_second(self, parse: Any) -> Number:
        """Keeps rax, and puts the next operand in rcx."""
        if self._held == TEMPORARIES:
            raise Unsupported("it is nested too deeply")
        offset = bytes([8 * self._held])
        self._code.emit("48894424", offset)  # mov [rsp + offset], rax
        self._held += 1
        number = self._number(parse())
        self._held -= 1
        self._code.emit("4889c1")  # mov rcx, rax
        self._code.emit("488b4424", offset)  # mov rax, [rsp + offset]
        return number

    def _within_range(self, number: Number) -> Number:
        if number.is_unsigned:
            self._code.emit("4885c0")  # test rax, rax
            self._code.jump(GIVE_UP, JS)
        if number.size < 8:
            self._code.emit("4863d0")  # movsxd rdx, eax
            self._code.emit("4839c2")  # cmp rdx, rax
            self._code.jump(GIVE_UP, JNZ)
        return number

    def _truth(self, comparison: str, setter: str) -> Number:
        self._code.emit(comparison)
        self._code.emit(f"0f{setter}c0")  # setcc al
        self._code.emit("0fb6c0")  # movzx eax, al
        return TRUTH

    def _unary(self) -> Any:
        operator = self._take("!", "-", "*")
        if not operator:
            return self._path()
        if operator == "*":
            return self._follow(self._unary())
        number = self._number(self._unary())
        if operator == "!" and (number.is_truth or not self._is_rust):
            return self._truth("4885c0", "94")
        if operator == "!" or number.is_pointer or (self._is_rust and number.size < 4):
            raise Unsupported(operator)
        self._code.emit("48f7d8")  # neg rax
        self._code.jump(GIVE_UP, JO)
        return self._within_range(Number(max(number.size, 4), number.is_unsigned))

    def _path(self) -> Any:
        result = self._primary()
        while operator := self._take(".", "->", "["):
            if isinstance(result, Number):
                raise Unsupported(operator)
            if operator == "[":
                result = self._item(result)
            else:
                result = self._field(self._follow(result) if result.code == gdb.TYPE_CODE_PTR else result, self._next())
        return result

    def _primary(self) -> Any:
        word = self._next()
        if word == "(":
            # Languages rank the bitwise operators differently, so one must stand alone in its brackets.
            is_bitwise = self._tokens[1:2] in (["&"], ["|"], ["^"])
            result = self._unary() if is_bitwise else self._logic("||")
            if is_bitwise:
                result = self._operate(self._next(), result, self._unary)
            self._next(")")
            return result
        if re.fullmatch(r"0|[1-9]\d*|0x[\da-fA-F]+", word):
            return self._constant(int(word, 0), word.startswith("0x") and int(word, 0) >= 1 << 31)
        if len(word) == 3 and word[0] == "'":
            return self._constant(ord(word[1]))
        return self._constant(CONSTANTS[word]) if word in CONSTANTS else self._variable(word)

    def _constant(self, number: int, is_unsigned: bool = False) -> Number:
        if abs(number) >= 1 << 63:
            raise Unsupported("a large number")
        self._code.emit("48b8", number.to_bytes(8, "little", signed=True))  # mov rax, number
        return Number(4 if abs(number) < 1 << (32 if is_unsigned else 31) else 8, is_unsigned)

    def _variable(self, name: str) -> Any:
        symbol, is_member = gdb.lookup_symbol(name, self._frame.block())
        if is_member:
            return self._field(self._follow(self._variable("this")), name)
        if self._is_rust and not (symbol and symbol.is_variable) and name.rpartition("::")[2][0].isupper():
            return self._named_constant(name)
        if not symbol or not symbol.type or symbol.is_function or symbol.addr_class == gdb.SYMBOL_LOC_TYPEDEF:
            raise Unsupported(name)
        value, kind = symbol.value(self._frame), symbol.type.strip_typedefs()
        if symbol.addr_class == gdb.SYMBOL_LOC_CONST and kind.code in INTEGERS:
            return self._constant(int(value))
        if value.address is None:
            raise Unsupported(f"{name} is not in memory")
        if symbol.addr_class == gdb.SYMBOL_LOC_STATIC:
            self._constant(int(value.address))
        else:
            self._slot(name, value, kind)
        return self._through_reference(kind)

    def _named_constant(self, name: str) -> Number:
        """Rust's constants and variants are known only to its dialect."""
        frame = Frame(gdb.selected_thread().global_num, self._frame)
        try:
            value, number = (dialect.evaluate(text, frame, None) for text in (name, f"{name} as i128"))
        except Exception as error:
            raise Unsupported(name) from error
        if value.address is not None or value.type_name in ("f32", "f64"):
            raise Unsupported(name)
        return self._constant(number.scalar())

    def _slot(self, name: str, value: Any, kind: Any) -> None:
        where = gdb.execute(f"info address {name}", to_string=True).strip()
        # gdb gives a reference the address of what it refers to.
        if not PLAIN_SLOT.search(where) or kind.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            raise Unsupported(where)
        start = int(value.address)
        used = next((each for each in self._slots if start <= each < start + kind.sizeof), None)
        if used is None:
            raise Unsupported(f"the function does not use {name}")
        base, offset = self._slots[used]
        offset += start - used
        if base == "rbp":
            self._code.emit("488d85", int32(offset))  # lea rax, [rbp + offset]
        else:
            self._code.emit("488d8424", int32(offset + self._code.state.depth))  # lea rax, [rsp + offset]

    def _field(self, kind: Any, name: str) -> Any:
        is_plain = kind.code == gdb.TYPE_CODE_STRUCT and not kind.dynamic
        field = next((each for each in kind.fields() if each.name == name), None) if is_plain else None
        if field is None or getattr(field, "bitpos", None) is None or field.bitsize:
            raise Unsupported(name)
        self._code.emit("4805", int32(field.bitpos // 8))  # add rax, offset
        return self._through_reference(field.type.strip_typedefs())

    def _item(self, kind: Any) -> Any:
        if kind.code not in (gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_PTR) or kind.dynamic:
            raise Unsupported("an index")
        is_array, item = kind.code == gdb.TYPE_CODE_ARRAY, kind.target().strip_typedefs()
        if not is_array:
            if self._is_rust:
                raise Unsupported("an index of a reference")
            self._follow(kind)
        if self._with_second(lambda: self._logic("||")).is_pointer:
            raise Unsupported("a pointer as an index")
        self._next("]")
        self._code.emit("4881f9", int32(kind.range()[1] + 1 if is_array else (1 << 31) - 1))  # cmp rcx, length
        self._code.jump(GIVE_UP, JAE)
        self._code.emit("4869c9", int32(item.sizeof))  # imul rcx, rcx, size
        self._code.emit("4801c8")  # add rax, rcx
        return item

    def _through_reference(self, kind: Any) -> Any:
        return self._follow(kind) if kind.code == gdb.TYPE_CODE_REF else kind

    def _follow(self, kind: Any) -> Any:
        if isinstance(kind, Number) or kind.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF):
            raise Unsupported("it is no pointer")
        self._code.emit(LOADS[8][0], is_load=True)
        self._code.emit("483d", int32(4096))  # cmp rax, a page
        self._code.jump(GIVE_UP, JB)
        return kind.target().strip_typedefs()

    def _number(self, result: Any) -> Number:
        if isinstance(result, Number):
            return result
        is_pointer = result.code == gdb.TYPE_CODE_PTR and not self._is_rust
        if not (is_pointer or result.code in INTEGERS) or result.sizeof not in LOADS:
            raise Unsupported(str(result))
        is_unsigned = is_pointer or not result.is_signed
        self._code.emit(LOADS[result.sizeof][is_unsigned], is_load=True)
        return Number(result.sizeof, is_unsigned, is_pointer, result.code == gdb.TYPE_CODE_BOOL)
