import type { AnyNode } from 'acorn';
import { REGISTRY, type ScriptFunction } from '../script.ts';
import { Accesses } from './accesses.ts';
import { wrap, type Context, type Owner } from './context.ts';
import { nameOf } from './names.ts';
import { variablesOf, type FunctionNode } from './nodes.ts';
import type { Origin } from './origins.ts';
import { findRedeclared, hoistedIn, Scope } from './scopes.ts';
import { blockContext, isDirective, rewriteStatement, rewriteStatements, withScope } from './statements.ts';
import { addStep } from './steps.ts';

function addOwner(facts: Omit<ScriptFunction, 'statements'>, canPause: boolean, context: Context): Owner {
  const own = { ...facts, locals: [], statements: [] };
  const frame = `$r$${context.depth}`;
  return { index: context.output.functions.push(own) - 1, facts: own, frame, counters: `${frame}n`, canPause };
}

function entryOf({ index, frame, counters }: Owner, args: string, { output }: Context): string {
  return `${frame}=${REGISTRY}.${output.key}.enter(${index},${args}),${counters}=${frame}.counters;`;
}

/** A file's top level. Each file that was bundled into it gets a frame of its own. */
export function rewriteModule(nodes: AnyNode[], start: number, outside: Context): void {
  const { output, origins } = outside;
  const scope = new Scope(outside.scope);
  for (const node of nodes) scope.declare(hoistedIn(node));
  scope.declareBlock(nodes);
  let context: Context = { ...outside, scope, depth: outside.depth + 1 };
  let offset = start;
  const close = (): void => {
    if (context.owner) output.insertions.add(offset, `;${context.owner.frame}.leave();`);
  };
  const open = (origin: Origin): void => {
    close();
    const owner = addOwner({ ...origin, line: 1, name: '<module>', kind: 'module', params: [] }, true, context);
    output.insertions.add(offset, `;var ${entryOf(owner, '[]', context)}`);
    context = withScope(scope, { ...context, owner, outer: owner });
  };
  for (const node of nodes) {
    if (!isDirective(node) && node.type !== 'ImportDeclaration') {
      const origin = origins.of(node);
      if (origin && origin.path !== context.owner?.facts.path && output.wants(origin.path)) open(origin);
      const facts = context.owner?.facts;
      if (facts && origin?.path === facts.path) facts.endLine = Math.max(facts.endLine, origin.endLine);
      rewriteStatement(node, offset, context);
    }
    offset = node.end;
  }
  close();
}

export function rewriteFunction(node: FunctionNode, outside: Context): void {
  const { output, origins, visit } = outside;
  const { body } = node;
  if (node === output.wrapper && body.type === 'BlockStatement') {
    const block = body.body.length === 1 && body.body[0]?.type === 'BlockStatement' ? body.body[0] : body;
    return rewriteModule(block.body, block.start + 1, outside);
  }
  // Istanbul keeps its counters in such a function.
  if (node.id && /^cov_\w+$/.test(node.id.name)) return;

  const parent = output.ancestors.at(-2);
  const isArrow = node.type === 'ArrowFunctionExpression';
  const isConstructor = parent?.type === 'MethodDefinition' && parent.kind === 'constructor';
  const receiver = isArrow ? outside.receiver : isConstructor && outside.isInDerivedClass ? 'doubtful' : 'safe';
  const [params, hoisted] = [node.params.flatMap(variablesOf), hoistedIn(body)];
  const scope = new Scope(outside.scope, node);
  if (node.type === 'FunctionExpression') scope.declare(variablesOf(node.id));
  scope.declare([...hoisted, ...params]);
  const depth = outside.depth + 1;
  const plain: Context = { ...outside, scope, receiver, depth, owner: undefined, parent: undefined };
  for (const param of node.params) visit(param, plain);

  const origin = originOf(node, hoisted, outside);
  if (!origin) return body.type === 'BlockStatement' ? rewriteStatement(body, body.start, plain) : visit(body, plain);

  const isPassed = (parent?.type === 'CallExpression' || parent?.type === 'NewExpression') && outside.owner;
  const owner = addOwner(
    {
      ...origin,
      name: nameOf(output.ancestors, origins),
      params: params.map((id) => origins.nameOf(id)),
      outer: outside.outer?.index,
      kind: isConstructor ? 'constructor' : node.generator ? 'generator' : node.async ? 'async' : undefined,
      passedAt: isPassed ? outside.statement : undefined,
    },
    node.async || node.generator,
    plain,
  );
  owner.isAsyncGenerator = node.async && node.generator;
  const context = withScope(scope, { ...plain, owner, outer: owner });
  const { insertions } = output;
  const isBlock = body.type === 'BlockStatement';
  const start = isBlock ? (body.body.findLast(isDirective)?.end ?? body.start + 1) : body.start;
  const entry = insertions.add(start, '');
  if (isBlock) rewriteStatements(body.body, start, blockContext(body.body, context));
  else rewriteExpressionBody(body, context);

  const args = params.map(({ name }) => name);
  if (isConstructor || (owner.usesThis && receiver === 'safe')) {
    owner.facts.params.unshift('this');
    args.unshift(receiver === 'safe' ? 'this' : `${REGISTRY}.unknown`);
  }
  const { frame } = owner;
  const creator = isPassed ? `,${isPassed.frame}` : '';
  entry.text = `${isBlock ? ';' : '{'}const ${entryOf(owner, `[${args.join()}]${creator}`, context)}try{${isBlock ? '' : ';'}`;
  const rethrows = output.request.mayRethrow || owner.canPause;
  const handler = rethrows ? `catch(${frame}e){throw ${frame}.fail(${frame}e)}` : '';
  const ending = `}${handler}finally{${frame}.exit()}`;
  if (isBlock) insertions.add(body.end - 1, `;${frame}.give(${isConstructor ? 'this' : ''})${ending}`);
  else insertions.add(body.end, `${ending}}`);
}

/** Nothing, for a function that is not to be recorded. */
function originOf(
  node: FunctionNode,
  hoisted: Parameters<typeof findRedeclared>[1],
  context: Context,
): Origin | undefined {
  const { output, origins } = context;
  const origin = origins.of(node);
  if (!origin || !output.wants(origin.path) || !origins.of(node.body)) return undefined;
  const redeclared = findRedeclared(node, hoisted);
  if (!redeclared) return origin;
  const reason = `the function at line ${origin.line} declares "${redeclared}" twice, so it ran unrecorded`;
  output.notices.push({ path: origin.path, reason });
  return undefined;
}

function rewriteExpressionBody(body: AnyNode, context: Context): void {
  const step = addStep(
    { range: body, kind: 'return', accesses: new Accesses(context).read(body), isAfterInline: true },
    context,
  );
  context.output.insertions.add(body.start, `${step?.before ?? ''};return`);
  wrap(body, step?.after ? 'giveWritten' : 'give', { ...context, statement: step?.index }, step?.written);
}
