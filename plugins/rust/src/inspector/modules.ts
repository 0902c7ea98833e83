import calls from './rust_calls.py';
import collections from './rust_collections.py';
import coroutines from './rust_coroutines.py';
import encoding from './rust_encoding.py';
import evaluator from './rust_evaluator.py';
import formats from './rust_formats.py';
import gdb from './rust_gdb.py';
import items from './rust_items.py';
import lldb from './rust_lldb.py';
import machine from './rust_machine.py';
import methods from './rust_methods.py';
import names from './rust_names.py';
import numbers from './rust_numbers.py';
import operands from './rust_operands.py';
import operators from './rust_operators.py';
import program from './rust_program.py';
import summaries from './rust_summaries.py';
import syntax from './rust_syntax.py';
import texts from './rust_texts.py';
import variables from './rust_variables.py';

/** They are installed beside the native inspector's own, whose names they must not take. */
export const MODULES = {
  rust_calls: calls,
  rust_collections: collections,
  rust_coroutines: coroutines,
  rust_encoding: encoding,
  rust_evaluator: evaluator,
  rust_formats: formats,
  rust_gdb: gdb,
  rust_items: items,
  rust_lldb: lldb,
  rust_machine: machine,
  rust_methods: methods,
  rust_names: names,
  rust_numbers: numbers,
  rust_operands: operands,
  rust_operators: operators,
  rust_program: program,
  rust_summaries: summaries,
  rust_syntax: syntax,
  rust_texts: texts,
  rust_variables: variables,
};
