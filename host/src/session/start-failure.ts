import { causeOf, DebugError, isDebugError, messageOf, type ErrorCode } from 'debugmcp-plugin-api';
import type { StartSpec } from './start-spec.ts';

/** These speak of the engine or the connection. At the start of a run, the agent needs to hear of the run. */
const LOW_LEVEL: ErrorCode[] = ['engine_error', 'engine_lost', 'timeout', 'attach_failed'];

export function describeStartFailure(
  spec: StartSpec,
  error: unknown,
  { lastOutput, hasEngine }: { lastOutput: string; hasEngine: boolean },
): DebugError {
  if (isDebugError(error) && !LOW_LEVEL.includes(error.code)) return error;
  // What a failed request advises is for a live session.
  const isAdviceOfUse = isDebugError(error, 'attach_failed') || !(hasEngine || isDebugError(error, 'engine_lost'));
  const why = (isAdviceOfUse ? messageOf(error) : causeOf(error)).replace(/\.?$/, '.');
  const cause = lastOutput ? `${why}\n${lastOutput}` : why;
  if (spec.mode !== 'attach') {
    return new DebugError('launch_failed', `The launch failed. ${cause}`, 'Fix that, then start again.');
  }
  const { host, port, processId } = spec.request;
  const target = processId ? `process ${processId}` : port ? `${host}:${port}` : 'the target';
  const advice = spec.language.manifest.attachHint ?? 'Check that the target is waiting for a debugger there.';
  return new DebugError('attach_failed', `Could not attach to ${target}. ${cause}`, advice);
}
