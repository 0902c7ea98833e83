"""One frame of gdb's."""

import contextlib

import gdb

from . import calls
from .values import Type, Value, unreadable

ARGUMENT_REGISTERS = {"i386:x86-64": ("rdi", "rsi"), "aarch64": ("x0", "x1")}

_threads = {}


class Frame:
    def __init__(self, thread, raw):
        self.thread, self._raw = thread, raw

    @property
    def raw(self):
        """gdb looks for a frame in the selected thread only."""
        switch_to(self.thread)
        return self._raw

    def name(self):
        return self.raw.name() or "??"

    def pc(self):
        return self.raw.pc()

    def sp(self):
        return int(self.raw.read_register("sp"))

    def place(self):
        return place_in(self.raw.find_sal())

    def is_entering_line(self):
        """Whether none of this line has run, as far as the order of the code tells."""
        here = self.raw.find_sal()
        return self.raw.newer() is None and here.pc == self.pc() and gdb.find_pc_line(here.pc - 1).line < here.line

    def return_type(self):
        function = self.raw.type() != gdb.INLINE_FRAME and self.raw.function()
        return Type(function.type.target()) if function else None

    def register(self, name):
        """Its lowest eight bytes."""
        value = self.raw.read_register(name)
        number = value["v2_int64"][0] if value.type.code == gdb.TYPE_CODE_UNION else value
        return int(number) % (1 << 64)

    def argument(self, index):
        """On entry to a function."""
        return self.register(ARGUMENT_REGISTERS[self.raw.architecture().name()][index])

    def locals(self):
        """From the outermost block inwards, each with the line that declares it, or None for an argument."""
        symbols = [symbol for block in reversed(list(self._blocks())) for symbol in _variables_in(block)]
        return [(name, value, None if each.is_argument else each.line) for each, name, value in self._read(symbols)]

    def globals(self):
        file = self.raw.find_sal().symtab
        symbols = [*_variables_in(file.global_block()), *_variables_in(file.static_block())] if file else []
        own = sorted((each for each in symbols if each.symtab.filename == file.filename), key=lambda each: each.line)
        return [(name, value) for _, name, value in self._read(own)]

    def local(self, name):
        for block in self._blocks():
            with contextlib.suppress(KeyError):
                return next((value for _, _, value in self._read(_variables_in([block[name]]))), None)
        return None

    def lookup(self, name):
        """The variable, or the member of `this`, of that name."""
        block = next(self._blocks(), None)
        if block is None:
            return None
        try:
            symbol, is_member = gdb.lookup_symbol(name, block)
            if is_member:
                return Value(self.raw.read_var("this", block).dereference()).field(name)
            is_variable = symbol and (symbol.is_variable or symbol.is_argument) and not self.is_outer(symbol)
            return unreadable(symbol.type) or Value(symbol.value(self.raw)) if is_variable else None
        except (gdb.error, ValueError):
            return None

    def is_outer(self, symbol):
        """Whether it is a local of the function around a lambda of C++, which gdb would read from the lambda's frame."""
        blocks = list(self._blocks()) if symbol.needs_frame and self.raw.language() == "c++" else []
        outer = blocks[-1].superblock if blocks else None
        while outer and outer != outer.static_block:
            if _declares(outer, symbol.name):
                return not any(_declares(block, symbol.name) for block in blocks)
            outer = outer.superblock
        return False

    def evaluate(self, text, timeout):
        self.select()
        with calls.limited(timeout):
            return Value(gdb.parse_and_eval(text))

    def select(self):
        if self.raw != gdb.selected_frame():
            self.raw.select()

    def _blocks(self):
        try:
            block = self.raw.block()
        except RuntimeError:
            return
        while block:
            yield block
            block = None if block.function else block.superblock

    def _read(self, symbols):
        for symbol in symbols:
            try:
                yield symbol, symbol.name, unreadable(symbol.type) or Value(symbol.value(self.raw))
            except gdb.error:
                continue


def switch_to(number):
    current = gdb.selected_thread()
    if current is None or current.global_num != number:
        thread = thread_of(number)
        if thread is None:
            raise LookupError("there is no thread %d" % number)
        thread.switch()


def thread_of(number):
    thread = _threads.get(number) or all_threads().get(number)
    return thread if thread and thread.is_valid() else None


def all_threads():
    """By number. A gdbserver cannot be asked while its program runs, and then the last answer serves."""
    global _threads
    try:
        _threads = {thread.global_num: thread for thread in gdb.selected_inferior().threads()}
    except gdb.error:
        pass
    return _threads


def place_in(sal):
    return (sal.symtab.fullname(), sal.line) if sal.symtab and sal.line else (None, 0)


def _declares(block, name):
    return any(each.name == name for each in block)


def _variables_in(block):
    variables = [each for each in block if each.is_variable or each.is_argument]
    return sorted(variables, key=lambda each: 0 if each.is_argument else each.line)
