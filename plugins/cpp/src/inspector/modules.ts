import arithmetic from './arithmetic.py';
import calling from './calling.py';
import containers from './containers.py';
import coroutines from './coroutines.py';
import displays from './displays.py';
import evaluation from './evaluation.py';
import failures from './failures.py';
import functions from './functions.py';
import gdbSymbols from './gdb_symbols.py';
import interpreter from './interpreter.py';
import layout from './layout.py';
import library from './library.py';
import literals from './literals.py';
import lldbSymbols from './lldb_symbols.py';
import macros from './macros.py';
import native from './native.py';
import objects from './objects.py';
import overloads from './overloads.py';
import rtti from './rtti.py';
import scope from './scope.py';
import spelling from './spelling.py';
import syntax from './syntax.py';
import texts from './texts.py';

export { default as python } from './language.py';

export const pythonModules = {
  arithmetic,
  calling,
  containers,
  coroutines,
  displays,
  evaluation,
  failures,
  functions,
  gdb_symbols: gdbSymbols,
  interpreter,
  layout,
  library,
  literals,
  lldb_symbols: lldbSymbols,
  macros,
  native,
  objects,
  overloads,
  rtti,
  scope,
  spelling,
  syntax,
  texts,
};
