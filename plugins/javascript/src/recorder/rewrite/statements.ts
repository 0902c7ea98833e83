import type { AnyNode, CatchClause, ForInStatement, ForOfStatement, ForStatement } from 'acorn';
import type { StatementFacts } from 'debugmcp-plugin-api';
import { Accesses } from './accesses.ts';
import { wrap, type Context } from './context.ts';
import { variablesOf } from './nodes.ts';
import { findToken } from './parse.ts';
import { Scope } from './scopes.ts';
import { addStep, type Step } from './steps.ts';

const ASSERTION = /^(await\s+)?(\(0,\s*)?[\w$.]*(assert|expect)/i;
const COMPILER_MADE =
  /^(cov_\w+\(\)(\.\w+(\[\d+\])+\+\+)?;?$|__vite_ssr_export\w+__\(|Object\.defineProperty\((exports, ?"__esModule"|__vite_ssr_exports__)|__name\()/;

export function isDirective(node: AnyNode): boolean {
  return node.type === 'ExpressionStatement' && node.directive !== undefined;
}

/**
 * Each statement's step goes right after the token before it, which is mostly on an earlier line. That keeps the columns
 * that Node reads for itself, as `assert.ok` and the test runner do.
 */
export function rewriteStatements(nodes: AnyNode[], start: number, context: Context): void {
  let offset = start;
  for (const node of nodes) {
    if (!isDirective(node)) rewriteStatement(node, offset, context);
    offset = node.end;
  }
}

export function blockContext(nodes: AnyNode[], context: Context, canSkip = false): Context {
  const scope = new Scope(context.scope);
  scope.declareBlock(nodes, canSkip);
  return withScope(scope, context);
}

export function withScope(scope: Scope, context: Context): Context {
  const { owner, origins } = context;
  for (const { id } of scope.bindings.values()) owner?.facts.locals?.push(origins.nameOf(id));
  return { ...context, scope };
}

export function rewriteStatement(node: AnyNode, offset: number, context: Context): void {
  const { owner, output, visit } = context;
  const { insertions, request } = output;
  const begin = (kind: StatementFacts['kind'], head?: AnyNode | null, end = node.end): [Context, Step | undefined] => {
    const accesses = new Accesses(context).read(head);
    const isAfterInline = kind === 'branch' || kind === 'return';
    const step = addStep({ range: { start: node.start, end }, kind, accesses, isAfterInline }, context);
    if (step) insertions.add(offset, `;${step.before};`);
    return [{ ...context, statement: step?.index }, step];
  };
  const simple = (kind?: StatementFacts['kind']): void => {
    const [inner, step] = begin(kind, node.type === 'ExportNamedDeclaration' ? node.declaration : node);
    visit(node, inner);
    if (step?.after) insertions.add(node.end, `;${step.after};`);
  };
  const opening = (): string => request.source.slice(node.start, Math.min(node.end, node.start + 80));

  switch (node.type) {
    case 'ExpressionStatement':
    case 'VariableDeclaration':
      if (COMPILER_MADE.test(opening())) return;
      return simple(ASSERTION.test(opening()) ? 'assert' : undefined);
    case 'ExportNamedDeclaration':
      return node.declaration?.type === 'VariableDeclaration' ? simple() : visit(node.declaration, context);
    case 'ExportDefaultDeclaration':
      return node.declaration.type.endsWith('Declaration') ? visit(node, context) : simple();
    case 'BreakStatement':
    case 'ContinueStatement':
      return void begin('jump');
    case 'ThrowStatement':
      return wrap(node.argument, 'raise', begin('throw', node.argument)[0]);
    case 'ReturnStatement': {
      const [inner, step] = begin('return', node.argument);
      const method = owner?.facts.kind === 'module' ? 'leave' : owner?.isAsyncGenerator ? 'giveLater' : 'give';
      if (node.argument && step?.after && method === 'give')
        return wrap(node.argument, 'giveWritten', inner, step.written);
      if (node.argument) return wrap(node.argument, method, inner);
      // With any argument, an async generator's `return` would take a turn longer.
      if (owner) insertions.add(node.start, `${owner.frame}.${method === 'leave' ? method : 'give'}();`);
      return;
    }
    case 'IfStatement': {
      const [inner, step] = begin('branch', node.test, node.test.end);
      rewriteTest(node.test, step, inner);
      for (const arm of [node.consequent, node.alternate]) if (arm) rewriteBody(arm, under(step, context));
      return;
    }
    case 'SwitchStatement': {
      const [inner, step] = begin('branch', node.discriminant, node.discriminant.end);
      rewriteTest(node.discriminant, step, inner);
      const all = node.cases.flatMap(({ consequent }) => consequent);
      const cases = blockContext(all, under(step, context), true);
      for (const { test, consequent, start } of node.cases) {
        visit(test, cases);
        const colon = findToken(request.source, test?.end ?? start + 'default'.length);
        rewriteStatements(consequent, colon + 1, cases);
      }
      return;
    }
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'ForStatement':
      return rewriteLoop(node, offset, context);
    case 'ForInStatement':
    case 'ForOfStatement':
      return rewriteForEach(node, offset, context);
    case 'BlockStatement':
      return rewriteStatements(node.body, node.start + 1, blockContext(node.body, context));
    case 'LabeledStatement':
      return rewriteStatement(node.body, offset, context);
    case 'TryStatement':
      rewriteStatement(node.block, offset, context);
      if (node.handler) rewriteCatch(node.handler, context);
      if (!node.finalizer) return;
      if (owner?.canPause) insertions.add(node.finalizer.start + 1, `${owner.frame}.resume();`);
      return rewriteStatement(node.finalizer, offset, context);
    case 'WithStatement':
      throw new Error('it has a `with` statement');
    default:
      return visit(node, context);
  }
}

function under(step: Step | undefined, context: Context): Context {
  return step ? { ...context, parent: step.index } : context;
}

function rewriteTest(test: AnyNode, step: Step | undefined, context: Context): void {
  if (step?.after) wrap(test, 'tested', context, step.written);
  else context.visit(test, context);
}

/** An arm or a loop's body, which gets braces if it needs them. */
function rewriteBody(node: AnyNode, context: Context, opening = '', closing = ''): void {
  const { insertions } = context.output;
  const needsBraces = context.owner && (node.type !== 'BlockStatement' || opening);
  if (needsBraces) insertions.add(node.start, `{${opening}`);
  rewriteStatement(node, node.start, context);
  if (needsBraces) insertions.add(node.end, `${closing}}`);
}

type Loop = Extract<AnyNode, { type: 'WhileStatement' | 'DoWhileStatement' }> | ForStatement;

function rewriteLoop(node: Loop, offset: number, outside: Context): void {
  const { output, visit } = outside;
  const { init, update } = node.type === 'ForStatement' ? node : { init: null, update: null };
  const context = init ? blockContext([init], outside) : outside;
  const accesses = new Accesses(context).read(node.test).read(update);
  if (init) {
    const first = new Accesses(context).read(init);
    const step = addStep({ range: init, accesses: first }, context);
    if (step) output.insertions.add(offset, `;${step.before};`);
    visit(init, { ...context, statement: step?.index });
    // What it assigned can first be read at the test.
    if (step?.after && node.test && !step.after.startsWith('if')) {
      output.insertions.add(node.test.start, `${context.owner?.frame}.at===${step.index}&&${step.after},`);
    }
  }
  const { test } = node;
  const range = test ? { start: test.start, end: (update ?? test).end } : { start: node.start, end: node.body.start };
  const step = addStep({ range, kind: 'loop', accesses, isBeforeInline: true, isAfterInline: true }, context);
  const head = { ...context, statement: step?.index };
  if (test && step) output.insertions.add(test.start, `${step.before},`);
  if (test) rewriteTest(test, step, head);
  visit(update, head);
  rewriteBody(node.body, under(step, context), step && !test ? `${step.before};` : '');
}

function rewriteForEach(node: ForInStatement | ForOfStatement, offset: number, outside: Context): void {
  const { owner, output, visit } = outside;
  const { left, right, body } = node;
  const pattern = left.type === 'VariableDeclaration' ? left.declarations[0]?.id : left;
  const scope = new Scope(outside.scope);
  if (left.type === 'VariableDeclaration' && left.kind !== 'var') scope.declare(variablesOf(pattern), right.end);
  const context = withScope(scope, outside);
  const accesses = new Accesses(context).read(right).write(pattern);
  const step = addStep({ range: { start: node.start, end: right.end }, kind: 'loop', accesses }, context);
  const head = { ...context, statement: step?.index };
  if (step) output.insertions.add(offset, `;${step.before};`);
  visit(left, head);
  // The first pass has had its step.
  const again = step ? `if(${owner?.frame}.at!==${step.index}){${step.before}}${step.after};` : '';
  if (!owner || node.type !== 'ForOfStatement' || !node.await) {
    visit(right, head);
    return rewriteBody(body, under(step, context), again);
  }
  wrap(right, 'pause', head);
  rewriteBody(body, under(step, context), `${owner.frame}.resume();${again}try{`, `}finally{${owner.frame}.pause()}`);
}

function rewriteCatch({ param, body, start }: CatchClause, outside: Context): void {
  const { owner, output, visit } = outside;
  const scope = new Scope(outside.scope);
  scope.declare(variablesOf(param));
  const context = withScope(scope, outside);
  const accesses = new Accesses(context).write(param);
  const step = addStep({ range: { start, end: body.start + 1 }, kind: 'catch', accesses }, context);
  visit(param, context);
  if (!owner) return rewriteStatement(body, start, context);
  if (!param) output.insertions.add(body.start, `(${owner.frame}e)`);
  const error = param ? (param.type === 'Identifier' ? param.name : '') : `${owner.frame}e`;
  const steps = step ? `${step.before};${step.after};` : '';
  output.insertions.add(body.start + 1, `${owner.frame}.caught(${error});${steps}`);
  rewriteStatement(body, start, under(step, context));
}
