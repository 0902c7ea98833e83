import { compileC, type Context } from 'debugmcp-plugin-api';
import budget from './budget.c';
import memory from './memory.c';
import output from './output.c';
import preview from './preview.c';
import header from './recorder.h';
import signals from './signals.c';
import stack from './stack.c';
import start from './start.c';
import tests from './tests.c';
import trace from './trace.c';
import watch from './watch.c';

/** A sanitizer takes over `memcpy` and its like, so the compiler must not call them. */
export const FLAGS = [
  '-O1',
  '-fno-builtin',
  '-fvisibility=hidden',
  '-fno-stack-protector',
  '-U_FORTIFY_SOURCE',
  '-static-libgcc',
  '-ldl',
];

export function buildRuntime(context: Context): Promise<string | undefined> {
  const parts = [header, memory, output, preview, budget, trace, stack, tests, watch, signals, start];
  return compileC(
    { name: 'recorder', text: parts.join('').replaceAll('#include "recorder.h"', ''), flags: FLAGS },
    context,
  );
}
