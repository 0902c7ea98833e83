import { DebugError, type StepDirection } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { choice, flag, integer, text, timeout } from '../common/fields.ts';
import { resolveBreakpoint } from '../session/breakpoints/address.ts';
import { pause } from '../session/pause.ts';
import { detail, nestedBreakpoint, untilArguments, waitOf } from '../start/arguments.ts';
import { codeIn } from '../start/code.ts';
import { stopReport, type StopReport } from './replies/stop-report.ts';
import { waitAndReport } from './report.ts';
import { defineSessionTool, type Tool } from './tool.ts';

const CONTINUE_WAIT_MS = 1000;
const STEP_WAIT_MS = 5000;
const WAIT_MS = 25_000;

const threadId = integer();

export const continueExecution = defineSessionTool({
  name: 'continue_execution',
  description: 'Resume, and answer with the next stop or the exit. If neither comes in time, the program runs on.',
  effect: 'controls',
  order: 'at stop',
  arguments: {
    to: Type.Optional(nestedBreakpoint('Also stop here, once. As in set_breakpoint; by default in this file')),
    input: text('A line for an interactive program, even while it runs', {}),
    endInput: flag('Close its stdin'),
    ...untilArguments,
    threadId,
    timeout: timeout(`${CONTINUE_WAIT_MS}; ${STEP_WAIT_MS} under a command`),
    detail,
  },
  reply: stopReport,
  code: ({ to }) => codeIn(to),
  async run(session, args, call) {
    const { input, endInput } = args;
    const isFed = input !== undefined || endInput;
    const stop = isFed && !args.to ? session.stop : session.requireStop();
    if (args.to?.logMessage)
      throw new DebugError('invalid_argument', '`to` takes no `logMessage`', 'Use set_breakpoint.');
    const defaultFile = args.to && (await stop?.location())?.raw.source?.path;
    const to = args.to && (await resolveBreakpoint(args.to, { ...session.addressScope, defaultFile }));
    // A program that reads lines would wait for the end of this one.
    if (isFed) session.write(input?.replace(/(?<!\n)$/, '\n') ?? '', endInput);
    if (stop) await session.resume({ threadId: args.threadId, to: to?.spec });
    const usual = session.root.isCommand ? STEP_WAIT_MS : CONTINUE_WAIT_MS;
    return waitAndReport(session, { ...waitOf(args, usual), warnings: [to?.warning] }, call);
  },
});

export const stepOver = defineStep('over', 'Run to the next line, passing over calls.');
export const stepInto = defineStep('into', "Step into the line's call, or to the next line.");
export const stepOut = defineStep('out', 'Run until this function returns, and give its return value.');

export const pauseExecution = defineSessionTool({
  name: 'pause_execution',
  description: 'Pause a running program, and answer with where it is.',
  effect: 'controls',
  order: 'urgent',
  arguments: { threadId, timeout: timeout(STEP_WAIT_MS), detail },
  reply: stopReport,
  async run(asked, args, call) {
    const session = await pause(asked, { threadId: args.threadId, timeout: args.timeout ?? STEP_WAIT_MS }, call.signal);
    const warnings =
      session.state === 'running' && !session.isCommand
        ? ['The pause is requested, and the program has not stopped yet.']
        : [];
    return waitAndReport(session, { timeout: 0, others: 'new', detail: args.detail, warnings }, call);
  },
});

export const waitForStop = defineSessionTool({
  name: 'wait_for_stop',
  description: 'Wait until the program stops or ends. Answers at once if it has; timeout 0 only looks.',
  effect: 'reads',
  order: 'in order',
  arguments: { ...untilArguments, timeout: timeout(WAIT_MS), detail },
  reply: stopReport,
  run: (session, args, call) =>
    waitAndReport(session, { ...waitOf(args, WAIT_MS), others: 'any', endsAtHandledError: true }, call),
});

function defineStep(direction: StepDirection, description: string): Tool<StopReport> {
  return defineSessionTool({
    name: `step_${direction}`,
    description,
    effect: 'controls',
    order: 'at stop',
    arguments: {
      count: integer(undefined, { minimum: 1, maximum: 10_000 }),
      granularity: choice(['line', 'instruction']),
      threadId,
      timeout: timeout(STEP_WAIT_MS),
      detail,
    },
    reply: stopReport,
    async run(session, args, call) {
      await session.step(direction, { ...args, byInstruction: args.granularity === 'instruction' });
      return waitAndReport(
        session,
        { timeout: args.timeout ?? STEP_WAIT_MS, others: 'new', detail: args.detail },
        call,
      );
    },
  });
}
