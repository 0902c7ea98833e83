import { untilListening } from '../processes/ports.ts';
import { glimpse } from '../session/pause.ts';
import type { Wait } from '../session/session-tree.ts';
import type { Session } from '../session/session.ts';
import { takeSnapshot } from '../session/snapshot.ts';
import type { WaitOptions } from '../start/arguments.ts';
import { formatReport, type ReportOptions, type StopReport } from './replies/stop-report.ts';
import type { Call } from './tool.ts';

/** Waits for a stop or the end, and reports on it. The call has acted by now, so later ones may go ahead. */
export async function waitAndReport(
  asked: Session,
  options: WaitOptions & Pick<Wait, 'others' | 'endsAtHandledError'> & ReportOptions,
  { turn, isUnaddressed, policy, signal }: Call,
): Promise<StopReport> {
  turn.acted.resolve();
  const { untilOutput, untilPort } = options;
  const over = new AbortController();
  let reached: string | undefined;
  const goals = [
    untilOutput && asked.output.untilPrinted(untilOutput, over.signal).then(() => 'The text was printed.'),
    untilPort && untilListening(untilPort, over.signal).then(() => `Port ${untilPort} is listening.`),
  ].filter((goal) => goal instanceof Promise);
  Promise.any(goals).then(
    (message) => {
      reached = message;
      asked.tree.announceChange();
    },
    // They end by being cancelled.
    () => {},
  );

  // What a command's process does next shows in the command's other processes, or in its end.
  const wait = {
    ...options,
    scope: isUnaddressed || asked.root.isCommand ? 'tree' : 'below',
    isOver: () => reached !== undefined,
  } as const;
  const began = performance.now();
  let session = await asked.waitForStop(wait, signal).finally(() => goals.length > 0 && over.abort());
  const hasTimedOut = wait.timeout > 0 && performance.now() - began >= wait.timeout;
  const seen = hasTimedOut && session.state === 'running' && !reached ? await glimpse(session) : undefined;
  // A stop may have come during the look.
  if (hasTimedOut && !session.stop) session = await asked.waitForStop({ ...wait, timeout: 0, since: began }, signal);
  const reading = { brief: options.detail === 'brief', showsValues: policy.variableAccess === 'open' };
  return formatReport(await takeSnapshot(session, reading, signal), { ...options, reached, seen });
}
