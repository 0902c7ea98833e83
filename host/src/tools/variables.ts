import { DebugError } from 'debugmcp-plugin-api';
import { closedObject, flag, group, integer, list, programData, required, text, timeout } from '../common/fields.ts';
import { EVALUATION_OUTPUT } from '../session/session.ts';
import { readChildren } from '../session/variables/children.ts';
import { assign } from '../session/variables/evaluate.ts';
import { findUnlisted, isSpecial, listScopes, readLocals } from '../session/variables/scopes.ts';
import { fitText, roomBeside } from './replies/budget.ts';
import * as shared from './replies/fields.ts';
import { defineSessionTool, type Call } from './tool.ts';
import { pageArguments, pageReply, slicePage, variablePage } from './variable-page.ts';

const EVALUATE_TIMEOUT_MS = 30_000;
const RESULT_LIMIT = 1024;
const MAX_RESULT = 60_000;

const frameId = integer("Default: the stop's");

export const getScopes = defineSessionTool({
  name: 'get_scopes',
  description: "A frame's scopes, such as locals, closures and globals.",
  effect: 'reads',
  order: 'at stop',
  arguments: { frameId },
  reply: { scopes: list(closedObject({ name: programData(), variablesReference: integer(), expensive: flag() })) },
  async run(session, args) {
    const { stop, frame } = await session.frame(args.frameId);
    return { scopes: await listScopes(stop, frame) };
  },
});

export const getVariables = defineSessionTool({
  name: 'get_variables',
  description: "A page of a scope's variables or of a value's children. A reference lasts until the program moves.",
  effect: 'reads',
  order: 'at stop',
  arguments: { scope: required(integer('A variablesReference')), ...pageArguments },
  reply: { ...pageReply, variablesReference: integer() },
  run(session, args, call) {
    requireNames(args.names, call);
    const { stop, reference } = session.reference(args.scope);
    const { parent, ancestors } = reference;
    return variablePage(
      { stop, ancestors, read: (start, count) => readChildren(stop, { parent, start, count }) },
      args,
      { variablesReference: args.scope },
    );
  },
});

export const getLocalVariables = defineSessionTool({
  name: 'get_local_variables',
  description: "A page of a frame's arguments and local variables.",
  effect: 'reads',
  order: 'at stop',
  arguments: { frameId, ...pageArguments, includeSpecial: flag("Also the language's own, and imports") },
  reply: { ...pageReply, frame: group(shared.frame), scopeName: programData() },
  async run(session, args, call) {
    requireNames(args.names, call);
    const { stop, frame } = await session.frame(args.frameId);
    const { scopeName, variables } = await readLocals(stop, frame);
    const found = await findUnlisted(stop, frame, args.names ?? [], variables);
    const visible =
      args.includeSpecial || args.names?.length
        ? [...variables, ...found]
        : variables.filter((each) => !isSpecial(each));
    return variablePage({ stop, ancestors: [], read: async (start, count) => slicePage(visible, start, count) }, args, {
      frame: stop.showFrame(frame),
      scopeName,
    });
  },
});

export const evaluateExpression = defineSessionTool({
  name: 'evaluate_expression',
  description: 'Evaluate code in a paused frame. It can call functions and change the program.',
  effect: 'changes',
  isOpenWorld: true,
  order: 'at stop',
  arguments: {
    expression: required(text()),
    frameId,
    maxLength: integer(`Of the result (${RESULT_LIMIT})`, { minimum: 1, maximum: MAX_RESULT }),
    timeout: timeout(EVALUATE_TIMEOUT_MS, 'Time allowed'),
  },
  reply: {
    result: programData(),
    type: programData(),
    variablesReference: integer(),
    truncated: flag(),
    output: programData('What it printed'),
    truncation: shared.truncation,
  },
  code: ({ expression }) => [{ use: 'expression', text: expression }],
  async run(session, { expression, maxLength = RESULT_LIMIT, ...args }) {
    const bounds = { maxLength, timeout: args.timeout || EVALUATE_TIMEOUT_MS };
    const { value, type, variablesReference = 0, ...shown } = await session.evaluate(expression, args.frameId, bounds);
    const output = fitText(shown.output, EVALUATION_OUTPUT, 'end') || undefined;
    const result = fitText(value, roomBeside({ type, output }, maxLength > RESULT_LIMIT), 'start');
    const truncated = shown.truncated || result.length < value.length || undefined;
    const ways = variablesReference ? 'call get_variables on its reference' : 'evaluate a slice';
    return {
      result,
      type,
      variablesReference,
      truncated,
      output,
      truncation: truncated ? `For more, ${maxLength < MAX_RESULT ? 'raise maxLength or ' : ''}${ways}.` : undefined,
    };
  },
});

export const setVariable = defineSessionTool({
  name: 'set_variable',
  description: 'Change a variable in a paused frame.',
  effect: 'changes',
  isOpenWorld: true,
  order: 'at stop',
  arguments: {
    name: required(text('A variable, or a path such as pt.x')),
    value: required(text('An expression; quote a string')),
    frameId,
  },
  reply: shared.variable,
  code: ({ name, value }) => [
    { use: 'assignment', text: `${name} = ${value}`, atLeast: { risk: 'high', why: 'it assigns' } },
  ],
  async run(session, args) {
    const { stop, frame } = await session.frame(args.frameId);
    return stop.show(await assign(stop, frame, args.name, args.value));
  },
});

function requireNames(names: string[] | undefined, { policy }: Call): void {
  if (policy.variableAccess === 'open' || names?.length) return;
  throw new DebugError('invalid_argument', 'This server shows only the variables that are asked for', 'Give `names`.');
}
