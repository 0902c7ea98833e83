import { DebugError } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { readChildren } from '../session/variables/children.ts';
import { assign, evaluate } from '../session/variables/evaluate.ts';
import { showVariable } from '../session/variables/references.ts';
import { findUnlisted, isSpecial, readLocals, readScopes } from '../session/variables/scopes.ts';
import { fitText, roomBeside } from './replies/budget.ts';
import { showFrame } from './replies/frame.ts';
import { pageArguments, slicePage, variablePage } from './replies/variable-page.ts';
import { defineSessionTool, EXPRESSION, flag, integer, timeout, type Call } from './tool.ts';

const EVALUATE_TIMEOUT_MS = 30_000;
const RESULT_LIMIT = 1024;
const MAX_RESULT = 60_000;

const frameId = integer("Default: the stop's frame");

const PAGE_REPLY =
  '`variables[]` (`name`, `value`, `type`, `truncated`, `variablesReference`, `expandable`, `children`), `count`, ' +
  '`total`, `nextStart`, `notFound`, `truncation`';

export const getScopes = defineSessionTool({
  name: 'get_scopes',
  description: "A frame's scopes, such as locals, closures and globals.",
  effect: 'reads',
  arguments: { frameId },
  reply: '`scopes[]` (`name`, `variablesReference`, `expensive`)',
  async run(session, args): Promise<object> {
    const { stop, frame } = await session.frame(args.frameId);
    const scopes = (await readScopes(stop.engine, frame)).map((parent) => ({
      name: parent.name,
      variablesReference: stop.references.idOf({ parent, ancestors: [] }),
      expensive: Boolean(parent.expensive),
    }));
    return { scopes };
  },
});

export const getVariables = defineSessionTool({
  name: 'get_variables',
  description: "A page of a scope's variables or of a value's children. A reference lasts until the program moves.",
  effect: 'reads',
  arguments: { scope: Type.Integer({ description: 'A variablesReference' }), ...pageArguments },
  reply: `${PAGE_REPLY}, \`variablesReference\``,
  run(session, args, call): object {
    requireNames(args.names, call);
    const { stop, reference } = session.reference(args.scope);
    const { parent, ancestors } = reference;
    return variablePage(
      { stop, ancestors, read: (start, count) => readChildren(stop.engine, { parent, start, count }) },
      args,
      { variablesReference: args.scope },
    );
  },
});

export const getLocalVariables = defineSessionTool({
  name: 'get_local_variables',
  description: "A page of a frame's arguments and local variables.",
  effect: 'reads',
  arguments: { frameId, ...pageArguments, includeSpecial: flag("Also the language's own, and imports") },
  reply: `${PAGE_REPLY}, \`frame\`, \`scopeName\``,
  async run(session, args, call): Promise<object> {
    requireNames(args.names, call);
    const { stop, frame } = await session.frame(args.frameId);
    const { scopeName, variables } = await readLocals(stop.engine, frame);
    const found = await findUnlisted(stop.engine, frame, args.names ?? [], variables);
    const visible =
      args.includeSpecial || args.names?.length
        ? [...variables, ...found]
        : variables.filter((each) => !isSpecial(each));
    return variablePage({ stop, ancestors: [], read: async (start, count) => slicePage(visible, start, count) }, args, {
      frame: showFrame(stop, frame),
      scopeName,
    });
  },
});

export const evaluateExpression = defineSessionTool({
  name: 'evaluate_expression',
  description: 'Evaluate code in a paused frame. It can call functions and change the program.',
  effect: 'changes',
  arguments: {
    expression: Type.String(EXPRESSION),
    frameId,
    maxLength: integer(`Of the result (${RESULT_LIMIT})`, { minimum: 1, maximum: MAX_RESULT }),
    timeout: timeout(EVALUATE_TIMEOUT_MS, 'Time allowed'),
  },
  reply: '`result`, `type`, `variablesReference`, `truncated`, `truncation`',
  async run(session, { expression, maxLength = RESULT_LIMIT, ...args }, call): Promise<object> {
    await call.approve(session.root.setup, [{ use: 'expression', text: expression }]);
    const { engine } = session.requireLive();
    const isFrameless = !session.stop && !args.frameId && engine.capabilities.supportsEvaluateWhileRunning;
    const { stop, frame } = isFrameless ? {} : await session.frame(args.frameId);
    const variable = await evaluate(engine, frame, expression, {
      maxLength,
      timeout: args.timeout || EVALUATE_TIMEOUT_MS,
    });
    const {
      value,
      type,
      variablesReference = 0,
      ...shown
    } = showVariable(variable, session.redactor, stop?.references, { limit: maxLength });
    const result = fitText(value, roomBeside({ type }, maxLength > RESULT_LIMIT), 'start');
    const truncated = shown.truncated || result.length < value.length || undefined;
    const ways = variablesReference ? 'call get_variables on its reference' : 'evaluate a slice';
    return {
      result,
      type,
      variablesReference,
      truncated,
      truncation: truncated && `For more, raise maxLength or ${ways}.`,
    };
  },
});

export const setVariable = defineSessionTool({
  name: 'set_variable',
  description: 'Change a variable in a paused frame.',
  effect: 'changes',
  arguments: {
    name: Type.String({ description: 'A variable, or a path such as pt.x', ...EXPRESSION }),
    value: Type.String({ description: 'An expression; quote a string', ...EXPRESSION }),
    frameId,
  },
  reply: '`name`, `value`, `type`, `variablesReference`',
  async run(session, args, call): Promise<object> {
    await call.approve(session.root.setup, [
      { use: 'assignment', text: `${args.name} = ${args.value}`, atLeast: { risk: 'high', why: 'it assigns' } },
    ]);
    const { stop, frame } = await session.frame(args.frameId);
    return showVariable(await assign(stop.engine, frame, args.name, args.value), session.redactor, stop.references);
  },
});

function requireNames(names: string[] | undefined, { policy }: Call): void {
  if (policy.variableAccess === 'open' || names?.length) return;
  throw new DebugError('invalid_argument', 'This server shows only the variables that are asked for. Give `names`.');
}
