import type { AnyNode, Function as FunctionNode, Program } from 'acorn';
import { calleeOf } from '../recorder/rewrite/nodes.ts';
import { REGISTRY } from '../recorder/script.ts';
import { contains, isFunction, nodesAt, nodesIn, startsAt } from '../scripts/syntax.ts';
import type { UnwindSite } from './unwind-paths.ts';

export { parseScript } from '../scripts/syntax.ts';

export interface ParsedSite extends UnwindSite {
  program: Program | undefined;
  /** Whether an exception that leaves this script's top level ends the program. */
  isFatal: boolean;
}

/** `dropped` is the rejection of a promise that nothing keeps, so no handler can be added to it. */
export type CatchPrediction = 'caught' | 'uncaught' | 'dropped' | 'failsTest' | 'unknown';

type Use = 'awaited' | 'returned' | 'caught' | 'dropped' | 'unknown';
type Call = Extract<AnyNode, { callee: unknown }>;

/** These builtins call a function and keep what it returns. */
const COLLECTORS = new Set(['map', 'flatMap', 'from', 'fromAsync', 'reduce', 'reduceRight']);

/**
 * Follows an exception outwards through the source, innermost site first. V8 reports a call of a promise's `reject` as
 * it does a throw, so `mayReject` says whether a call of that name at the first site can be one.
 */
export function predictCatch(sites: ParsedSite[], mayReject: (callee: string) => boolean): CatchPrediction {
  let isRejection = false;
  for (const [index, site] of withoutPassedAwaits(sites).entries()) {
    if (!site.program) return 'unknown';
    const nodes = nodesInFunction(site.program, site);
    const owner = nodes.find(isFunction);
    const callAt = nodes.findIndex((node) => isCall(node) && !node.arguments.some((each) => contains(each, site)));
    const call = nodes[callAt] as Call | undefined;
    const callee = call && isAtCall(call, site) ? pathOf(call.callee) : undefined;
    if (index === 0 && callee === 'Promise.reject') isRejection = true;
    else if (index === 0 && callee !== undefined && mayReject(callee)) return 'unknown';
    // These turn a throw into a rejection.
    else if (index > 0 && !site.isAwait && /^(Promise|Array\.fromAsync)\b/.test(callee ?? '')) return 'unknown';

    const use: Use = isRejection && !site.isAwait ? useOfCall(nodes.slice(Math.max(callAt, 0))) : 'awaited';
    if (use !== 'awaited' && use !== 'returned') return use;
    if (use === 'awaited' && nodes.some((node) => catchesAt(node, site))) return 'caught';
    if (nodes.some((node) => mayDiscardAt(node, site))) return 'unknown';
    if (site.failsTest || (site.mayBeTest && isInTest(site.program, site)))
      return isToDo(site.program, site) ? 'caught' : 'failsTest';
    if (!owner) return site.isFatal ? 'uncaught' : 'unknown';
    isRejection = (owner as FunctionNode).async || use === 'returned';
  }
  return 'unknown';
}

/** Whether the site's function is what a call such as `it(…)` or `test.each(…)(…)` was given. */
function isInTest(program: Program, site: UnwindSite): boolean {
  const nodes = nodesAt(program, site);
  const call = nodes[nodes.findIndex(isFunction) + 1];
  const nameOf = (node: AnyNode): string => (isCall(node) ? nameOf(node.callee) : pathOf(calleeOf(node)));
  return (
    call?.type === 'CallExpression' && /(^|\.)(it|test|specify|(before|after)(Each|All)?)(\.|$)/.test(nameOf(call))
  );
}

/** node:test lets a test fail that is marked so, or whose suite is. */
function isToDo(program: Program, site: UnwindSite): boolean {
  const MARK = /(^|\.)(todo|expectFailure)$/;
  const isMark = (node: AnyNode): boolean =>
    node.type === 'Property' && MARK.test(pathOf(node.key)) && !(node.value.type === 'Literal' && !node.value.value);
  const nodes = nodesAt(program, site);
  const owner = nodes.find(isFunction) as FunctionNode | undefined;
  const context = owner?.params[0] && pathOf(owner.params[0]);
  return (
    nodes.some(
      (node) =>
        isCall(node) &&
        (MARK.test(pathOf(node.callee)) ||
          node.arguments.some((each) => each.type === 'ObjectExpression' && each.properties.some(isMark))),
    ) ||
    (owner?.body.type === 'BlockStatement' &&
      owner.body.body.some(
        (each) =>
          each.type === 'ExpressionStatement' &&
          each.expression.type === 'CallExpression' &&
          pathOf(each.expression.callee) === `${context}.todo`,
      ))
  );
}

/** V8 takes each `finally` to pass the exception on, but one that returns does not. */
export function mayDiscard(site: ParsedSite): boolean {
  return site.program !== undefined && nodesInFunction(site.program, site).some((node) => mayDiscardAt(node, site));
}

function mayDiscardAt(node: AnyNode, site: UnwindSite): boolean {
  if (node.type !== 'TryStatement' || !node.finalizer || contains(node.finalizer, site)) return false;
  return nodesIn(node.finalizer).some(({ type }) => /^(Return|Break|Continue)Statement$/.test(type));
}

function catchesAt(node: AnyNode, site: UnwindSite): boolean {
  if (node.type !== 'TryStatement' || !node.handler) return false;
  // A trace's code throws it again.
  return contains(node.block, site) && !(node.handler.param && pathOf(node.handler.param).startsWith(REGISTRY));
}

function nodesInFunction(program: Program, site: UnwindSite): AnyNode[] {
  const all = nodesAt(program, site);
  const ownerAt = all.findIndex(isFunction);
  return ownerAt < 0 ? all : all.slice(0, ownerAt + 1);
}

/** An error that was caught and thrown again still lists the awaits that it has passed, up to the thrower's own. */
function withoutPassedAwaits(sites: ParsedSite[]): ParsedSite[] {
  const ownerOf = (site: ParsedSite): AnyNode | undefined => site.program && nodesInFunction(site.program, site).at(-1);
  const frames = sites.filter(({ isAwait }) => !isAwait);
  const awaits = sites.filter(({ isAwait }) => isAwait);
  const owners = new Set(frames.map(ownerOf));
  return [...frames, ...awaits.slice(awaits.findLastIndex((site) => owners.has(ownerOf(site))) + 1)];
}

function useOfCall(nodes: AnyNode[]): Use {
  const [call, parent] = nodes;
  const method = call && isCall(call) && call.callee.type === 'MemberExpression' ? pathOf(call.callee.property) : '';
  if (!COLLECTORS.has(method)) return useOfPromise(nodes);
  return method === 'map' && isAll(parent) ? useOfPromise(nodes.slice(1)) : 'unknown';
}

/** What the code does with the promise that the first of these nodes gives. */
function useOfPromise([, ...outer]: AnyNode[]): Use {
  const [parent, grandparent] = outer;
  if (parent?.type === 'AwaitExpression') return 'awaited';
  if (parent?.type === 'ReturnStatement' || parent?.type === 'ArrowFunctionExpression') return 'returned';
  if (parent?.type === 'ExpressionStatement' || (parent?.type === 'UnaryExpression' && parent.operator === 'void'))
    return 'dropped';
  if (parent?.type === 'ArrayExpression' && isAll(grandparent)) return useOfPromise(outer.slice(1));
  if (parent?.type !== 'MemberExpression' || grandparent?.type !== 'CallExpression') return 'unknown';
  const method = pathOf(parent.property);
  if (method === 'catch' || (method === 'then' && grandparent.arguments.length > 1)) return 'caught';
  return method === 'then' || method === 'finally' ? useOfPromise(outer.slice(1)) : 'unknown';
}

function isAll(node: AnyNode | undefined): boolean {
  return node?.type === 'CallExpression' && pathOf(node.callee) === 'Promise.all';
}

function isCall(node: AnyNode): node is Call {
  return node.type === 'CallExpression' || node.type === 'NewExpression';
}

/** V8 places a call at its last name, or else at its bracket. */
function isAtCall({ callee }: Call, site: UnwindSite): boolean {
  return !contains(callee, site) || startsAt(callee.type === 'MemberExpression' ? callee.property : callee, site);
}

function pathOf(node: AnyNode): string {
  if (node.type === 'MemberExpression') return `${pathOf(node.object)}.${pathOf(node.property)}`;
  return node.type === 'Identifier' ? node.name : '';
}
