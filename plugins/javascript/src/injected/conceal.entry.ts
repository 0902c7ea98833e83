// The recorder's hooks that hide insertions from the program, for a debugger that has compiled breakpoints in.
export { restoreFunctionText } from '../recorder/hooks/function-text.ts';
export { correctTakenCoverage } from '../recorder/hooks/inspection.ts';
export { before } from '../recorder/hooks/patch.ts';
export { correctStacks } from '../recorder/hooks/stacks.ts';
