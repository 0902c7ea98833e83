import type { Events } from 'debugmcp-plugin-api';
import { withoutColours } from '../common/noise.ts';
import { clip } from '../common/text.ts';
import type { Stop, StopCause } from './stop.ts';

const MESSAGE_LIMIT = 600;
/** `text` has the message already, so only a short one is given apart too. */
const REPEATED_LIMIT = 80;

/** By DAP's `breakMode`. */
const DESCRIPTIONS: Record<string, string> = {
  unhandled: 'Uncaught exception',
  userUnhandled: 'Exception that nothing handles so far',
  always: 'Exception raised',
};

/** The type and message of the exception at a stop. The event stands in where the engine has no more. */
export async function describeException(stop: Stop, event: Events['stopped']): Promise<StopCause> {
  const { engine, cause } = stop;
  const info = engine.capabilities.supportsExceptionInfoRequest
    ? await engine.request('exceptionInfo', { threadId: cause.threadId }).catch(() => undefined)
    : undefined;
  const exceptionId = clip(info?.exceptionId ?? event.text ?? 'exception', MESSAGE_LIMIT);
  const message = clip(withoutColours(info?.description ?? event.description ?? ''), MESSAGE_LIMIT);
  return {
    ...cause,
    description: DESCRIPTIONS[info?.breakMode ?? 'unhandled'] ?? DESCRIPTIONS.always,
    text: message ? `${exceptionId}: ${message}` : exceptionId,
    exceptionInfo: { exceptionId, description: message.length <= REPEATED_LIMIT ? message : undefined },
  };
}
