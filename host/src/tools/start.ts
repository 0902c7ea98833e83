import { DebugError } from 'debugmcp-plugin-api';
import { unlessAborted } from '../common/deadline.ts';
import { flag, group, list, path, programData, text, timeout } from '../common/fields.ts';
import { dryRun } from '../plugins/probe.ts';
import { isListening } from '../processes/ports.ts';
import type { AnchorResolution } from '../session/breakpoints/anchors.ts';
import type { Session } from '../session/session.ts';
import { requireExisting } from '../session/sources/paths.ts';
import { languagesOf } from '../session/start-spec.ts';
import {
  attachArguments,
  detail,
  launchArguments,
  COMMAND_WAIT_MS,
  START_WAIT_MS,
  waitOf,
} from '../start/arguments.ts';
import { planAttach } from '../start/attach.ts';
import { planLaunch } from '../start/launch.ts';
import type { StartPlan } from '../start/plan.ts';
import { fit } from './replies/budget.ts';
import { state } from './replies/fields.ts';
import { startData, stopReport, type StopReport } from './replies/stop-report.ts';
import { waitAndReport } from './report.ts';
import { defineSessionTool, defineTool, type Call, type Prepared } from './tool.ts';

const dryRunData = {
  dryRun: flag(),
  command: programData(),
  argv: list(programData()),
  script: path(),
};

export const startDebugging = defineTool({
  name: 'start_debugging',
  description:
    'Run a command or a program under the debugger, in one call. It stops where it fails, or at breakpoints. ' +
    'Answers with the first stop (location, source, locals, stack, output) or with the exit.',
  effect: 'changes',
  isOpenWorld: true,
  order: 'start',
  arguments: { ...launchArguments, recordingId: text(), callId: text('Run a recording again, to this call') },
  reply: { ...stopReport, data: group({ ...startData, ...dryRunData }) },
  async prepare({ recordingId, callId, ...args }, call) {
    if (recordingId !== undefined || callId !== undefined) {
      const { planRerun } = await import('./recording-rerun.ts');
      const { plan, finish } = await planRerun({ recordingId, callId }, args, call);
      const prepared = prepareStart(plan, call);
      return { ...prepared, run: async () => finish(await prepared.run()) };
    }
    const plan = await planLaunch(args, { ...call, catalog: await call.catalog() });
    if (!args.dryRunSpawn) return prepareStart(plan, call);
    const { spec, session, warnings } = plan;
    return {
      approval: { ...plan, languages: languagesOf(plan.spec) },
      async run() {
        call.turn.acted.resolve();
        const { toolchain, command: argv } =
          spec.mode === 'launch'
            ? await dryRun(spec.language, spec.target, spec.request)
            : { toolchain: undefined, command: spec.request.argv };
        const { program: script, cwd } = spec.target;
        const data = { dryRun: true, toolchain, command: argv?.join(' '), argv, script, cwd };
        return { sessionId: session?.id, state: session?.state, data, warning: warnings.join(' ') || undefined };
      },
    };
  },
});

export const attachToProcess = defineTool({
  name: 'attach_to_process',
  description:
    'Attach to a running program, by port or processId. Needs no session. It runs on when you detach or close.',
  effect: 'controls',
  isOpenWorld: true,
  order: 'start',
  arguments: attachArguments,
  reply: stopReport,
  prepare: async (args, call) => prepareStart(await planAttach(args, { ...call, catalog: await call.catalog() }), call),
});

export const restartDebugging = defineSessionTool({
  name: 'restart_debugging',
  description: 'Run or attach again, also after the end. Breakpoints follow their lines through edits.',
  effect: 'changes',
  isOpenWorld: true,
  order: 'in order',
  arguments: { timeout: timeout('as at the start'), detail },
  reply: stopReport,
  run({ root: session }, args, call) {
    const spec = session.run?.spec;
    if (!spec || session.state === 'initializing') throw session.wrongState();
    if (spec.target.program) requireExisting(spec.target.program);
    const plan = { spec, wait: waitOf(args, session.isCommand ? COMMAND_WAIT_MS : START_WAIT_MS), warnings: [] };
    return startAndReport(session, plan, call, (anchorResolution) => ({
      breakpointsReapplied: session.breakpoints.enabled.length,
      outputReset: true,
      anchorResolution,
    }));
  },
});

export const detachFromProcess = defineSessionTool({
  name: 'detach_from_process',
  description: 'Detach, leaving the program running with no breakpoints.',
  effect: 'changes',
  order: 'in order',
  arguments: { terminateProcess: flag('End the program instead') },
  reply: { sessionId: text(), state, detached: flag() },
  async run(given, { terminateProcess }, { isUnaddressed }) {
    const session = isUnaddressed ? given.root : given;
    const detached = await session.detach(terminateProcess);
    return { sessionId: session.id, state: session.state, detached };
  },
});

export function prepareStart(plan: StartPlan, call: Call): Prepared<StopReport> {
  return {
    approval: { ...plan, languages: languagesOf(plan.spec) },
    async run() {
      const { untilPort } = plan.wait;
      if (untilPort && (await isListening(untilPort))) {
        throw new DebugError(
          'invalid_argument',
          `Port ${untilPort} is in use before the start`,
          'End what holds it, or use another.',
        );
      }
      const session = plan.session ?? call.sessions.create(plan.setup);
      // A start that overlapped with this one may have taken the session.
      if (session.run && !session.hasEnded) throw session.wrongState();
      session.breakpoints.add(plan.breakpoints);
      return startAndReport(session, plan, call, (anchors) => ({
        ...(plan.spec.mode === 'launch' && { toolchain: session.run?.toolchain, cwd: plan.spec.request.cwd }),
        anchorResolution: anchors.moved.length + anchors.stale.length > 0 ? anchors : undefined,
      }));
    },
  };
}

async function startAndReport(
  session: Session,
  { spec, wait, warnings }: Pick<StartPlan, 'spec' | 'wait' | 'warnings'>,
  call: Call,
  dataFor: (anchors: AnchorResolution) => StopReport['data'],
): Promise<StopReport> {
  const starting = session.start(spec, call.progress);
  call.turn.sessionId = session.id;
  call.turn.acted.resolve();
  try {
    const { moved, stale } = await unlessAborted(call.signal, starting);
    const start = { data: dataFor({ moved: fit(moved, 700), stale: fit(stale, 700) }) };
    return await waitAndReport(session, { ...wait, warnings, start }, call);
  } catch (error) {
    if (session.state !== 'error') throw error;
    // The report carries the error, with the session that can be restarted. An ignored option may be its cause.
    const report = await waitAndReport(session, { timeout: 0 }, call);
    return { ...report, error: [...warnings.slice(0, 5), report.error].join(' ') };
  }
}
