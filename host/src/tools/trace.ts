import { FROM_ONE, group, integer, list, path, text, timeout } from '../common/fields.ts';
import { resolveBreakpoint } from '../session/breakpoints/address.ts';
import { NAME } from '../start/arguments.ts';
import { codeIn } from '../start/code.ts';
import { roomBeside } from './replies/budget.ts';
import { miss as missFields } from './replies/fields.ts';
import { stopReport } from './replies/stop-report.ts';
import { showCalls, tracedCall, withoutUnasked } from './replies/trace.ts';
import { waitAndReport } from './report.ts';
import { defineSessionTool } from './tool.ts';

const MAX_CALLS = 20;
const TRACE_MS = 10_000;

export const traceCalls = defineSessionTool({
  name: 'trace_calls',
  description:
    'Run on and record whole calls of a function: caller, arguments, each line with what it changed, and the result. ' +
    'Or, given a line, record expressions at each hit. Use it in place of many steps.',
  effect: 'controls',
  order: 'at stop',
  arguments: {
    function: text(undefined, NAME),
    file: path(),
    line: integer(undefined, FROM_ONE),
    statement: text(),
    nearLine: integer(undefined, FROM_ONE),
    expressions: list(text(), undefined, { maxItems: 32 }),
    condition: text('Picks the calls'),
    maxCalls: integer(`${MAX_CALLS} by default`, { minimum: 1, maximum: 1000 }),
    timeout: timeout(TRACE_MS),
  },
  reply: {
    calls: list(tracedCall, '`function`, `file` and `threadId` are given where they change'),
    miss: group(missFields, 'Why there are no calls'),
    ...stopReport,
  },
  code: (args) => [...codeIn(args), ...(args.expressions ?? []).map((each) => ({ use: 'expression', text: each }))],
  async run(session, { expressions = [], maxCalls = MAX_CALLS, timeout: wait = TRACE_MS, ...place }, call) {
    const { spec, warning } = await resolveBreakpoint(place, session.addressScope);
    const { calls, miss } = await session.trace(spec, { expressions, maxCalls }, () => {
      call.turn.acted.resolve();
      return session.waitForStop({ timeout: wait, others: 'new' }, call.signal);
    });
    const report = await waitAndReport(session, { timeout: 0, detail: 'brief', warnings: [warning], room: 800 }, call);
    const { shown, cut } = showCalls(
      call.policy.variableAccess === 'open' ? calls : calls.map(withoutUnasked),
      roomBeside({ report, miss }, maxCalls > MAX_CALLS),
    );
    return {
      calls: shown,
      miss,
      ...report,
      truncation: [cut, report.truncation].filter(Boolean).join(' ') || undefined,
    };
  },
});
