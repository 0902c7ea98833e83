export const ERROR_CODES = [
  'attach_failed',
  'breakpoint_not_found',
  'cancelled',
  'content_mismatch',
  'denied',
  'engine_error',
  'engine_lost',
  'evaluation_failed',
  'file_not_found',
  'internal_error',
  'invalid_argument',
  'invalid_config',
  'invalid_location',
  'invalid_reference',
  'launch_failed',
  'limit_exceeded',
  'missing_toolchain',
  'plugin_error',
  'session_not_found',
  'stale_reference',
  'timeout',
  'unknown_language',
  'unknown_tool',
  'unsupported',
  'wrong_state',
] as const;

/** The stable `code` of a failed reply. */
export type ErrorCode = (typeof ERROR_CODES)[number];

/** An error that reaches the agent as it is. Its message is the cause, and then the advice. */
export class DebugError extends Error {
  override readonly name = 'DebugError';
  readonly code: ErrorCode;
  /** What went wrong. */
  override readonly cause: string;
  /** The next step. The host replaces it where it knows a better one, as when a launch fails. */
  readonly advice: string | undefined;

  constructor(code: ErrorCode, cause: string, advice?: string) {
    super(advice ? withAdvice(cause, advice) : cause);
    this.code = code;
    this.cause = cause;
    this.advice = advice;
  }
}

function withAdvice(cause: string, advice: string): string {
  const text = cause.trimEnd();
  if (text.includes('\n')) return `${text}\n${advice}`;
  return `${text}${/[.?!]$/.test(text) ? '' : '.'} ${advice}`;
}

/** Use it in place of `instanceof`, since each bundle has its own copy of the class. */
export function isDebugError(error: unknown, code?: ErrorCode): error is DebugError {
  if (!(error instanceof Error) || error.name !== 'DebugError' || !('code' in error)) return false;
  return code === undefined || error.code === code;
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's message without its advice. */
export function causeOf(error: unknown): string {
  return isDebugError(error) && error.advice ? error.cause : messageOf(error);
}

/** How a request fails when the engine will never answer it. */
export function engineLost(reason: string): DebugError {
  return new DebugError('engine_lost', `The engine is gone: ${reason}`, 'Call wait_for_stop to see how the run ended.');
}

/** The error for a tool that was not found. `install` says how to get it. */
export function missingToolchain(missing: { what: string; lookedIn: string[]; install: string }): DebugError {
  const { what, lookedIn, install } = missing;
  return new DebugError('missing_toolchain', `${what} was not found. Looked in: ${lookedIn.join('; ')}.`, install);
}
