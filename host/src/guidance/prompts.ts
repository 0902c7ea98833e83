import type { Policy } from '../config/policy.ts';
import { ASSISTING } from './instructions.ts';

export interface Prompt {
  name: string;
  description: string;
  inputs: { name: string; description: string; required?: true }[];
  goal: string;
  /** For an agent that drives the program itself. */
  steps: string[];
  /** In place of those, while the user drives. Absent for a prompt that cannot do without driving. */
  assisting?: string;
}

const FINISH = 'Fix the cause, call restart_debugging to see the right value, then call close_debug_session.';
const RECORD =
  'Call record_run {"command": "THE LINE THAT FAILS"}, and read `origin` and `calls`. If that shows the cause, or query_recording {"function": "NAME"} does, go to the fix.';
const AT_ENTRY = 'Call start_debugging {"scriptPath": "FILE", "stopOnEntry": true, "detail": "brief"}.';

const PROMPTS: Prompt[] = [
  {
    name: 'debugging-workflow',
    description: 'How to find a bug in few calls',
    inputs: [],
    goal: 'Find the bug with the debugger, in as few calls as you can.',
    steps: [
      RECORD,
      'State what you expect a value to be, and where.',
      'Call start_debugging {"scriptPath": "FILE", "breakpoints": [{"statement": "TEXT OF A LINE"}]}, and compare the locals.',
      'If the value is wrong already, look halfway back to where it was right. If it is right, look halfway on: continue_execution {"to": {"line": 40}}.',
      'Once one function is left, call trace_calls {"function": "NAME"}, and find the line that changes it.',
      FINISH,
    ],
    assisting:
      'Put a breakpoint halfway between where a value is right and where it is wrong, and halve that stretch at each stop.',
  },
  {
    name: 'debug-crash',
    description: 'Find the cause of a crash or an uncaught exception',
    inputs: [
      { name: 'errorMessage', description: 'What the program printed', required: true },
      { name: 'filePath', description: 'The program, or the file that it crashes in' },
    ],
    goal: 'Find the cause of this crash.',
    steps: [
      RECORD,
      'Call start_debugging {"scriptPath": "FILE"}. It stops on the line that fails, with its locals. If something catches the error, add "breakOnExceptions": "all".',
      'Find the bad value, and follow it up the stack: get_local_variables {"frameId": 2}.',
      'Where it was made, set a breakpoint and call restart_debugging.',
      FINISH,
    ],
    assisting:
      'Have the user continue to the crash, then follow the bad value up the stack with get_local_variables {"frameId": 2}.',
  },
  {
    name: 'trace-variable',
    description: 'Find where a variable gets a wrong value',
    inputs: [
      { name: 'variableName', description: 'The variable', required: true },
      { name: 'expectedValue', description: 'What it should be' },
      { name: 'actualValue', description: 'What it is' },
    ],
    goal: 'Find where this variable goes wrong.',
    steps: [
      'Call record_run {"command": "THE LINE THAT FAILS"}, then query_recording {"variable": "NAME"} for its writes. If they were not recorded, go on.',
      'Search the source for each line that assigns to it.',
      'Log them all in one run: start_debugging {"scriptPath": "FILE", "breakpoints": [{"line": 12, "logMessage": "x is {x}"}]}. A logpoint shows the value before its line runs.',
      'If it changes with no assignment in sight, stop after it is made and call set_watchpoint {"expression": "x"}, where the language has those.',
      'Stop at the first wrong value with a condition, and read what it was made from.',
      FINISH,
    ],
    assisting:
      'Put a logpoint after each assignment, set_breakpoint {"file": "FILE", "line": 12, "logMessage": "x is {x}"}, and read get_output.',
  },
  {
    name: 'inspect-function',
    description: 'See what a function does with real arguments',
    inputs: [
      { name: 'functionName', description: 'The function', required: true },
      { name: 'filePath', description: 'The file that has it' },
      { name: 'issue', description: 'What seems wrong' },
    ],
    goal: 'See what this function really does.',
    steps: [
      AT_ENTRY,
      'Call trace_calls {"function": "NAME", "maxCalls": 5}, with a `condition` if only some calls go wrong.',
      'Wrong arguments put the fault in the caller. Otherwise it is on the first line whose change you did not expect.',
      FINISH,
    ],
    assisting:
      'Call set_breakpoint {"function": "NAME"}, check the arguments at its stop, and watch what is `changed` as the user steps.',
  },
  {
    name: 'debug-loop',
    description: 'Find why a loop runs too often, too seldom or for ever',
    inputs: [
      { name: 'loopLocation', description: 'Its file and line', required: true },
      { name: 'expectedIterations', description: 'How often it should run' },
    ],
    goal: 'Find what is wrong with this loop.',
    steps: [
      AT_ENTRY,
      'Record its counter and its bound on each pass: trace_calls {"line": 12, "expressions": ["i", "limit"]}.',
      'To see one late pass in full, call set_breakpoint {"line": 12, "hitCondition": "100"}. If it never ends, call pause_execution.',
      FINISH,
    ],
    assisting:
      'Stop on the last pass that should run, with set_breakpoint {"file": "FILE", "line": 12, "hitCondition": "100"}, and check the bound.',
  },
  {
    name: 'auto-debug-session',
    description: 'Reproduce, find, fix and confirm a bug unaided',
    inputs: [
      { name: 'issue', description: 'What goes wrong', required: true },
      { name: 'entryPoint', description: 'The program or test file to run' },
    ],
    goal: 'Reproduce this bug, find its cause, fix it, and confirm the fix.',
    steps: [
      RECORD,
      'Read the code, and name the likeliest causes with the value that would tell them apart.',
      'Call start_debugging {"scriptPath": "FILE", "breakpoints": [{"statement": "TEXT OF A LINE"}]}, with "test" if a test shows the bug.',
      'Narrow it to one function, then call trace_calls {"function": "NAME"}.',
      FINISH,
      'Report the cause, the values that show it, and the fix.',
    ],
  },
];

export function promptsFor(mode: Policy['mode']): Prompt[] {
  return PROMPTS.filter(({ assisting }) => mode === 'full' || assisting);
}

/** The user's words are quoted, so that they cannot pass for a step. */
export function renderPrompt(prompt: Prompt, given: Record<string, string>, mode: Policy['mode']): string {
  const facts = prompt.inputs
    .filter(({ name }) => given[name])
    .map(({ name }) => `${name}: ${JSON.stringify(given[name])}`);
  const steps = mode === 'assisted' ? [...ASSISTING, prompt.assisting] : prompt.steps;
  const numbered = steps.map((step, index) => `${index + 1}. ${step}`);
  return [prompt.goal, facts.join('\n'), numbered.join('\n')].filter(Boolean).join('\n\n');
}
