import type { Policy } from '../config/policy.ts';

const FULL = [
  'A real debugger. Start with one call on the line that fails: record_run {"command": "npm test"}.',
  'It never pauses, and answers with the failure, where the wrong value came from, and the calls behind it. Ask more with query_recording and find_origin.',
  'Pause only when you must: start_debugging {"command": "make test"} stops at the failing assertion or crash, with the source, locals, callers and output.',
  'To stop earlier, add "breakpoints": [{"file": "FILE", "statement": "a line\'s text"}]. "scriptPath" runs one file in place of a command.',
  'Every call that resumes or waits answers the same way, so do not ask for the stack or locals after it.',
  'Do not step line by line: trace_calls {"function": "NAME"} gives whole calls with every change, and a condition, hitCondition or logMessage gets through a loop.',
  'State "running" means no stop yet: call wait_for_stop. sessionId is only needed with several live sessions.',
  'After an edit, call restart_debugging. Call close_debug_session when you are done.',
];

export const ASSISTING = [
  'The user drives the program from their IDE, and you look: you cannot continue or step.',
  'start_debugging holds the program at its entry. Then call expose_session, and give the user its launchConfig.',
  'Set breakpoints, tell the user how to move, and call wait_for_stop for each stop, with its location, locals and callers.',
];

export function instructionsFor(mode: Policy['mode']): string {
  return (mode === 'assisted' ? ['A real debugger.', ...ASSISTING] : FULL).join(' ');
}
