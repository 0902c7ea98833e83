import type { Code } from '../safety/approval/approvals.ts';
import type { Assessment } from '../safety/approval/risk.ts';
import { parseLogMessage } from '../session/breakpoints/log-message.ts';

export const RUNS_ANYTHING: Assessment = { risk: 'critical', why: 'it can run any command' };

/** All that a breakpoint will have the engine evaluate. */
export function codeIn({ condition, logMessage = '' }: { condition?: string; logMessage?: string } = {}): Code[] {
  const logged = parseLogMessage(logMessage).flatMap((part) => ('expression' in part ? part.expression : []));
  return [{ use: 'condition', text: condition }, ...logged.map((text) => ({ use: 'log expression', text }))];
}
