// A stand-in debug adapter, so that the tests pass before you have wired up the real one. Then delete this folder.
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Toy } from './toy.js';
import { emit, serve } from './wire.js';

let toy, program, source, stopsOnErrors, failure, exitCode;
let breakpoints = [];
/** Stop at the next line that is at most `depth` frames deep. */
let goal;
/** A variablesReference is a place in this list. */
const containers = [undefined];

serve({
  initialize: () => ({ supportsConfigurationDoneRequest: true, supportsSetExpression: true }),
  launch({ program: path, args, stdin = '', stopOnEntry }) {
    source = { path };
    toy = new Toy(readFileSync(path, 'utf8'), builtIns(args, stdin.split('\n')));
    program = toy.run();
    if (stopOnEntry) goal = { reason: 'entry', depth: Infinity };
    emit('initialized');
  },
  setBreakpoints({ source: { path }, breakpoints: wanted }) {
    if (path !== source.path) return { breakpoints: wanted.map(() => ({ verified: false })) };
    breakpoints = wanted.map(({ line }) => toy.codeLines.find((codeLine) => codeLine >= line));
    return { breakpoints: breakpoints.map((line) => ({ verified: line !== undefined, line })) };
  },
  setExceptionBreakpoints: ({ filters }) => void (stopsOnErrors = filters.length > 0),
  configurationDone: () => resume(goal),

  continue: () => resume(undefined),
  stepIn: () => resume({ reason: 'step', depth: Infinity }),
  next: () => resume({ reason: 'step', depth: toy.stack.length }),
  stepOut: () => resume({ reason: 'step', depth: toy.stack.length - 1 }),
  pause: () => void (goal = { reason: 'pause', depth: Infinity }),

  threads: () => ({ threads: [{ id: 1, name: 'main' }] }),
  stackTrace: () => ({ stackFrames: toy.stack.map(({ name, line }, id) => ({ id, name, line, column: 1, source })) }),
  scopes: ({ frameId }) => ({
    scopes: [{ name: 'Locals', variablesReference: containers.push(toy.stack[frameId].variables) - 1 }],
  }),
  variables: ({ variablesReference }) => ({
    variables: Object.entries(containers[variablesReference]).map(([name, value]) => ({ name, ...describe(value) })),
  }),
  evaluate({ expression, frameId }) {
    const { value, variablesReference } = describe(toy.evaluate(expression, toy.stack[frameId]));
    return { result: value, variablesReference };
  },
  // Reading it first makes an unknown name fail.
  setExpression: ({ expression, value, frameId }) =>
    describe(toy.evaluate(`${expression}; ${expression} = ${value}`, toy.stack[frameId])),
});

function builtIns(args, input) {
  return {
    args,
    input: () => input.shift(),
    print: (text) => emit('output', { category: 'stdout', output: `${text}\n` }),
    warn: (text) => emit('output', { category: 'stderr', output: `${text}\n` }),
    exit: (code) => (exitCode = code),
  };
}

function describe(value) {
  const variablesReference = typeof value === 'object' && value !== null ? containers.push(value) - 1 : 0;
  return { value: inspect(value, { compact: true, breakLength: Infinity, maxArrayLength: 10 }), variablesReference };
}

function resume(newGoal) {
  goal = newGoal;
  setImmediate(runLine);
}

function runLine() {
  if (failure) {
    emit('output', { category: 'stderr', output: `${failure}\n` });
    return end(1);
  }
  try {
    if (program.next().done || exitCode !== undefined) return end(exitCode ?? 0);
  } catch (error) {
    failure = String(error);
    return stopsOnErrors ? stop('exception', failure) : runLine();
  }
  if (breakpoints.includes(toy.stack[0].line)) stop('breakpoint');
  else if (goal && toy.stack.length <= goal.depth) stop(goal.reason);
  else setImmediate(runLine);
}

function stop(reason, text) {
  emit('stopped', { reason, text, threadId: 1 });
}

function end(code) {
  emit('exited', { exitCode: code });
  emit('terminated');
}
