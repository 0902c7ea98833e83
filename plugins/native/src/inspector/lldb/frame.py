"""One frame of LLDB's."""

import re
import time

import lldb

from .settings import settings
from .values import Type, Value, plain

# What LLDB answers for an expression of type void.
NO_RESULT = 0x1001
VARIABLES = lldb.eValueTypeVariableGlobal, lldb.eValueTypeVariableStatic, lldb.eValueTypeVariableThreadLocal


class Frame:
    def __init__(self, thread, raw):
        self.thread, self.raw = thread, raw

    def name(self):
        return self.raw.GetFunctionName() or "??"

    def pc(self):
        return self.raw.GetPC()

    def sp(self):
        return self.raw.GetSP()

    def place(self):
        return place_in(self.raw.GetLineEntry())

    def is_entering_line(self):
        """Whether none of this line has run, as far as the order of the code tells."""
        here, target = self.raw.GetLineEntry(), self.raw.GetThread().GetProcess().GetTarget()
        before = target.ResolveLoadAddress(self.pc() - 1).GetLineEntry()
        return self.raw.GetFrameID() == 0 and before.GetLine() < here.GetLine()

    def return_type(self):
        raw = self.raw.GetFunction().GetType().GetFunctionReturnType()
        return Type(raw, self.raw.GetThread().GetProcess().GetTarget()) if raw.IsValid() else None

    def register(self, name):
        """Its lowest eight bytes."""
        register = self.raw.FindRegister(name)
        if not register.IsValid():
            raise ValueError("there is no register %s" % name)
        return register.GetData().GetUnsignedInt64(lldb.SBError(), 0)

    def argument(self, index):
        """On entry to a function."""
        return self.raw.FindRegister("arg%d" % (index + 1)).GetValueAsUnsigned()

    def locals(self):
        """From the outermost block inwards, each with the line that declares it, or None for an argument."""
        found = []
        for block in self._blocks():
            named = [(each.GetName(), Value(each), _line_of(each)) for each in self._variables_in(block) if each.GetName()]
            found[:0] = sorted(named, key=lambda each: each[2] or 0)
        return found

    def globals(self):
        file = self.raw.GetLineEntry().GetFileSpec()
        variables = map(plain, self.raw.GetVariables(False, False, True, False, lldb.eNoDynamicValues))
        own = (each for each in variables if each.GetDeclaration().GetFileSpec() == file)
        return [(each.GetName().lstrip(":"), Value(each)) for each in own]

    def local(self, name):
        for block in self._blocks():
            matches = [each for each in self._variables_in(block) if each.GetName() == name]
            if matches:
                return Value(matches[-1])
        return None

    def lookup(self, name):
        """The variable, or the member of `this`, of that name."""
        local = self.local(name)
        if local is not None:
            return local
        this = self.raw.FindVariable("this", lldb.eNoDynamicValues)
        member = Value(this.Dereference()).field(name) if this.IsValid() else None
        if member is not None:
            return member
        found = (self.raw.FindValue(name, kind, lldb.eNoDynamicValues) for kind in VARIABLES)
        return next((Value(each) for each in found if each.IsValid()), None)

    def evaluate(self, text, timeout):
        options = lldb.SBExpressionOptions()
        options.SetTimeoutInMicroSeconds(int(timeout * 1000))
        options.SetIgnoreBreakpoints(True)
        options.SetAutoApplyFixIts(False)
        options.SetSuppressPersistentResult(True)
        if settings["isRemote"]:
            self._fetch_registers()
        deadline = time.monotonic() + timeout / 1000
        result = plain(self.raw.EvaluateExpression(text, options))
        error = result.GetError()
        if error.Fail() and error.GetError() != NO_RESULT:
            words = error.GetCString() or "the evaluation failed"
            if time.monotonic() > deadline and re.search("interrupted|timed out", words):
                raise TimeoutError()
            raise ValueError(_first_error(words))
        return Value(result, is_temporary=not text.lstrip().startswith("*"))

    def _fetch_registers(self):
        """gdbserver takes them only all at once. To make a call, LLDB would write zeros to those it has not read."""
        for group in self.raw.GetThread().GetFrameAtIndex(0).GetRegisters():
            for register in group:
                register.GetValue()

    def _blocks(self):
        block = self.raw.GetBlock()
        while block.IsValid():
            yield block
            if block.IsInlined():
                return
            block = block.GetParent()

    def _variables_in(self, block):
        return map(plain, block.GetVariables(self.raw, True, True, True, lldb.eNoDynamicValues))


def place_in(entry):
    return (entry.GetFileSpec().fullpath, entry.GetLine()) if entry.IsValid() and entry.GetLine() else (None, 0)


def _line_of(variable):
    return None if variable.GetValueType() == lldb.eValueTypeVariableArgument else variable.GetDeclaration().GetLine()


def _first_error(words):
    if re.search("couldn't read (its|from) memory", words):
        return "its memory cannot be read"
    if "Couldn't look up symbols" in words:
        return "it calls a function that the compiler left out of the program"
    match = re.search(r"error: (?:<user expression \d+>:\d+:\d+: )?(.+)", words)
    return match[1] if match else words.strip()
