import { DebugError } from 'debugmcp-plugin-api';

export function evaluationFailed(cause: string, advice?: string): DebugError {
  return new DebugError('evaluation_failed', cause, advice);
}

/** A name that is neither a variable nor a class. It may still be the start of a qualified one. */
export class UnknownName extends DebugError {
  constructor(cause: string, advice?: string) {
    super('evaluation_failed', cause, advice);
  }
}
