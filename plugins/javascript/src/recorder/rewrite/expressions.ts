import type { AnyNode, CallExpression, ClassBody } from 'acorn';
import { wrap, type Context } from './context.ts';
import { rewriteFunction } from './functions.ts';
import { calleeName, forEachChild, isFunction } from './nodes.ts';
import { hoistedIn, Scope } from './scopes.ts';
import { blockContext, rewriteStatements } from './statements.ts';

const PRINTS = /^(console\.(log|info|warn|error|debug)|process\.std(out|err)\.write)$/;

/** Rewrites whatever is not a statement. Few expressions are touched, since V8 quotes them in its errors. */
export function visit(node: AnyNode | null | undefined, context: Context): void {
  if (!node || node.type === 'Identifier' || node.type === 'Literal') return;
  const { owner, output } = context;
  output.ancestors.push(node);
  if (isFunction(node)) rewriteFunction(node, context);
  else if (node.type === 'ClassBody') rewriteClass(node, context);
  else if (owner && node.type === 'CallExpression') rewriteCall(node, owner.frame, context);
  else if (owner && (node.type === 'AwaitExpression' || node.type === 'YieldExpression')) {
    const resumes = !isQuotedInErrors(output.ancestors);
    if (resumes) output.insertions.add(node.start, ` ${owner.frame}.resume(`);
    if (!node.argument) output.insertions.add(node.end, ` ${owner.frame}.hand()`);
    else wrap(node.argument, node.type === 'YieldExpression' && !node.delegate ? 'hand' : 'pause', context);
    if (resumes) output.insertions.add(node.end, ')');
  } else forEachChild(node, (child) => visit(child, context));
  output.ancestors.pop();
}

/** As in "(intermediate value).run is not a function". The next step resumes the frame instead. */
function isQuotedInErrors(ancestors: AnyNode[]): boolean {
  const index = ancestors.findLastIndex(
    ({ type }, at) => at < ancestors.length - 1 && type !== 'ParenthesizedExpression',
  );
  const [parent, child] = [ancestors[index], ancestors[index + 1]];
  if (parent?.type === 'VariableDeclarator') return parent.id.type !== 'Identifier';
  if (parent?.type === 'MemberExpression') return parent.object === child;
  return parent?.type === 'CallExpression' && parent.callee === child;
}

function rewriteCall(node: CallExpression, frame: string, context: Context): void {
  const { insertions, request } = context.output;
  const { callee, arguments: args } = node;
  const isTimer = callee.type === 'Identifier' && /^set(Timeout|Interval|Immediate)$/.test(calleeName(callee) ?? '');
  const prints =
    args.length > 0 && callee.end - callee.start <= 20 && PRINTS.test(request.source.slice(callee.start, callee.end));
  const notesTimer = isTimer && context.output.ancestors.at(-2)?.type !== 'ChainExpression';
  if (notesTimer) insertions.add(node.start, ` ${frame}.timer(`);
  visit(callee, context);
  if (prints) insertions.add(args[0]!.start, `...${frame}.print(`);
  for (const each of args) visit(each, context);
  if (prints) insertions.add(args.at(-1)!.end, ')');
  if (notesTimer) insertions.add(node.end, ')');
}

function rewriteClass(node: ClassBody, outside: Context): void {
  const { ancestors } = outside.output;
  const declaration = ancestors.at(-2);
  const privateFields = new Set(outside.privateFields);
  for (const member of node.body) {
    if (member.type === 'StaticBlock' || member.key.type !== 'PrivateIdentifier') continue;
    if (member.type === 'PropertyDefinition') privateFields.add(member.key.name);
    else privateFields.delete(member.key.name);
  }
  const scope = new Scope(outside.scope, node);
  if (declaration?.type === 'ClassExpression' && declaration.id) scope.declare([declaration.id], Infinity);
  const isInDerivedClass = declaration && 'superClass' in declaration && Boolean(declaration.superClass);
  const context: Context = { ...outside, scope, privateFields, isInDerivedClass, receiver: 'safe', owner: undefined };
  for (const member of node.body) {
    ancestors.push(member);
    if (member.type === 'StaticBlock') {
      const inner = blockContext(member.body, context);
      inner.scope.declare(hoistedIn(member));
      rewriteStatements(member.body, member.start, inner);
    } else {
      if (member.computed) visit(member.key, outside);
      visit(member.value, context);
    }
    ancestors.pop();
  }
}
