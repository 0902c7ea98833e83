import { DebugError } from 'debugmcp-plugin-api';

export function evaluationFailed(cause: string, advice?: string): DebugError {
  return new DebugError('evaluation_failed', cause, advice);
}

export function notAnExpression(detail: string): DebugError {
  const advice = 'Give one expression, not a statement or a declaration.';
  return evaluationFailed(`This is not a Java expression: ${detail}`, advice);
}

/** Only a compiler can tell what the expression means. This is the error if there is none to ask. */
export class NeedsCompiler extends DebugError {
  constructor(cause: string, advice?: string) {
    super('evaluation_failed', cause, advice);
  }
}

/** A name that is neither a variable nor a class. It may still be the start of a qualified one. */
export class UnknownName extends DebugError {
  constructor(cause: string, advice?: string) {
    super('evaluation_failed', cause, advice);
  }
}
