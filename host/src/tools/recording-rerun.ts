// From a recorded call to a live stop at its entry.
import { DebugError } from 'debugmcp-plugin-api';
import { clip } from '../common/text.ts';
import { entryOf } from '../recording/answers/entry.ts';
import type { LaunchArguments } from '../start/arguments.ts';
import { COMMAND_WAIT_MS } from '../start/arguments.ts';
import { planLaunch } from '../start/launch.ts';
import type { StartPlan } from '../start/plan.ts';
import type { StopReport } from './replies/stop-report.ts';
import type { Call } from './tool.ts';

export async function planRerun(
  { recordingId, callId }: { recordingId?: string; callId?: string },
  given: LaunchArguments,
  call: Call,
): Promise<{ plan: StartPlan; finish: (report: StopReport) => Promise<StopReport> }> {
  const clash = (['command', 'scriptPath', 'configuration', 'dryRunSpawn'] as const).find((key) => given[key]);
  if (clash)
    throw new DebugError(
      'invalid_argument',
      `A recording has its own program, so it takes no \`${clash}\``,
      'Give one or the other.',
    );
  const { recording } = await call.recordings.get(recordingId);
  const entry = callId === undefined ? undefined : entryOf(recording, recording.findCall(callId));
  const args: LaunchArguments = {
    timeout: COMMAND_WAIT_MS,
    // An earlier test's failure would stop the run short of the call.
    breakOnExceptions: entry && 'none',
    ...recording.run.launch,
    ...given,
    breakpoints: [entry?.breakpoint ?? [], given.breakpoints ?? []].flat(),
  };
  const plan = await planLaunch(args, { ...call, catalog: await call.catalog() });

  const finish = async (report: StopReport): Promise<StopReport> => {
    if (!entry || report.state === 'running' || report.state === 'error') return report;
    const warn = (text: string): StopReport => ({
      ...report,
      warning: [text, report.warning].filter(Boolean).join(' '),
    });
    if (report.state !== 'paused')
      return warn(`This run ended without reaching ${callId}, so it differs from the recorded one.`);
    const { breakpoints } = call.sessions.get(report.sessionId);
    const own = breakpoints.enabled.find(({ spec }) => spec === plan.breakpoints[0]);
    if (!own || !report.lastStop?.breakpointIds?.includes(own.id)) return report;
    await breakpoints.remove([own]);
    const { redactor } = call.sessions;
    const differences = (report.locals ?? []).flatMap(({ name, value }) => {
      const text = entry.args.get(name);
      const recorded = text && redactor.value({ name, value: text }, 2000);
      return recorded && value !== undefined && !isAlike(recorded, value) ? `${name} was ${clip(recorded, 80)}` : [];
    });
    if (differences.length > 0)
      return warn(`The arguments differ from the recorded ones: ${differences.slice(0, 4).join(', ')}.`);
    return entry.isUncertain
      ? warn(`Calls before ${callId} were dropped as hot, so this may be another call.`)
      : report;
  };
  return { plan, finish };
}

/** A recorder and an engine quote and cut a value in their own ways. */
function isAlike(recorded: string, live: string): boolean {
  const [a = '', b = ''] = [recorded, live].map((text) => text.replace(/["'`\\]/g, '').split('…')[0]);
  const isCut = recorded.includes('…') || live.includes('…');
  return isCut ? a.startsWith(b) || b.startsWith(a) : a === b || (/^\w+\.\w+$/.test(a) && b.includes(a));
}
