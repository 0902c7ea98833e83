import type { Wait } from '../session/session-tree.ts';
import type { Session } from '../session/session.ts';
import { takeSnapshot } from '../session/snapshot.ts';
import { formatReport, type ReportOptions, type StopReport } from './replies/stop-report.ts';
import type { Call } from './tool.ts';

/** Waits for a stop or the end, and reports on it. The call has acted by now, so later ones may go ahead. */
export async function waitAndReport(
  asked: Session,
  options: Omit<Wait, 'scope'> & ReportOptions & { detail?: 'full' | 'brief' },
  { turn, isUnaddressed, policy, signal }: Call,
): Promise<StopReport> {
  turn.acted.resolve();
  const session = await asked.waitForStop({ ...options, scope: isUnaddressed ? 'tree' : 'below' }, signal);
  const reading = { brief: options.detail === 'brief', showsValues: policy.variableAccess === 'open' };
  return formatReport(await takeSnapshot(session, reading, signal), options);
}
