import type { AnyNode } from 'acorn';
import type { TracedLine } from '../in-target/tracer.ts';
import type { Insertion } from '../recorder/rewrite/insertions.ts';
import { calleeName, forEachChild, isFunction, variablesOf, type FunctionNode } from '../recorder/rewrite/nodes.ts';
import { Place } from '../recorder/rewrite/places.ts';
import { findRedeclared, hoistedIn } from '../recorder/rewrite/scopes.ts';
import { REGISTRY } from '../recorder/script.ts';
import type { Site } from '../rules/rewritten-file.ts';

/** At one offset, what closes comes first, and the ending last. `owner` marks code that no stop is shown in. */
export interface TraceInsertion extends Insertion {
  role: 'closes' | 'opens' | 'ends';
  owner?: Site;
}

export interface TracedFunction {
  insertions: TraceInsertion[];
  /** The first is the entry. */
  lines: TracedLine[];
  params: string[];
}

/** The local that holds a call's record, and the name of the error that leaves it. Neither shows among variables. */
const [CALL, ERROR] = [`${REGISTRY}call`, `${REGISTRY}error`];
/** These are done with their callback when they return. */
const TRANSIENT =
  /^(map|flatMap|filter|forEach|reduce(Right)?|some|every|find(Last)?(Index)?|sort|toSorted|replace(All)?|from)$/;
const HAS_LIST = /^(BlockStatement|SwitchCase)$/;

/**
 * The insertions that make a function tell of each line that a step would stop on. `entry` is a site at its start,
 * `registry` the global that has its slot, and `lineAt` gives the user's line for an offset. Nothing, if it must be stepped.
 */
export function rewriteForTrace(
  entry: Site,
  registry: string,
  lineAt: (offset: number) => number | undefined,
): TracedFunction | undefined {
  const { owner, ancestors } = entry.place;
  const body = owner?.body;
  if (!owner || body?.type !== 'BlockStatement' || !canTrace(owner, ancestors)) return undefined;
  const insertions: TraceInsertion[] = [];
  const lines: TracedLine[] = [];
  const add = (offset: number, text: string, role: TraceInsertion['role'] = 'opens', site?: Site): void =>
    void insertions.push({ offset, text, role, owner: site });
  const self = owner.type === 'ArrowFunctionExpression' ? [] : ['this'];

  /** Code that tells of the line at `offset`, and runs at `place`. */
  const tell = (offset: number, place: Place): string => {
    const line = lineAt(offset);
    const names = [...place.locals, ...self];
    return line === undefined ? '0' : `${CALL}.at(${lines.push({ line, names }) - 1},[${names.join()}])`;
  };

  const visit = (node: AnyNode, around: AnyNode[], nextPass?: (place: Place) => string): void => {
    const inside = [...around, node];
    const here = new Place(around, node.start);
    const needsBraces = !HAS_LIST.test(around.at(-1)?.type ?? '') && node.type !== 'BlockStatement';
    if (needsBraces) add(node.start, '{');
    const first = firstStopOf(node);
    if (first !== undefined) add(node.start, `;${tell(first, here)};`);
    if (node.type === 'ContinueStatement' && nextPass) add(node.start, `${nextPass(here)};`);
    if (node.type === 'ReturnStatement' && node.argument) {
      add(node.argument.start, ` ${CALL}.give((`);
      add(node.argument.end, '))', 'closes');
    } else if (node.type === 'ReturnStatement') add(node.start, `${CALL}.give();`);

    if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') {
      const head = (place: Place): string => tell(node.start, place);
      const isBlock = node.body.type === 'BlockStatement';
      if (!isBlock) add(node.body.start, '{');
      visit(node.body, inside, head);
      const end = isBlock ? node.body.end - 1 : node.body.end;
      add(end, `;${head(new Place(isBlock ? [...inside, node.body] : inside, end))}${isBlock ? '' : '}'}`, 'closes');
    } else if (node.type === 'ForStatement' || node.type === 'WhileStatement' || node.type === 'DoWhileStatement') {
      const part = (node.type === 'ForStatement' && node.update) || undefined;
      for (const each of [node.test?.type === 'Literal' ? undefined : node.test, part]) {
        if (each) add(each.start, `${tell(each.start, new Place(inside, each.start))},`);
      }
      visit(node.body, inside);
    } else {
      forEachChild(node, (child) => {
        if (/Statement$|Declaration$/.test(child.type)) visit(child, inside, nextPass);
        if (child.type === 'CatchClause') visit(child.body, [...inside, child], nextPass);
        if (child.type === 'SwitchCase') for (const each of child.consequent) visit(each, [...inside, child], nextPass);
      });
    }
    if (needsBraces) add(node.end, '}', 'closes');
  };

  const statements = body.body.filter(({ start }) => start >= entry.statement.start);
  const [last, inputs] = [statements.at(-1) ?? entry.statement, [...entry.inputs.values()].join()];
  // The body's own declarations move into the `try` block.
  const given = [
    ...new Set([...owner.params.flatMap(variablesOf), ...hoistedIn(body)].map(({ name }) => name)),
    ...self,
  ];
  lines.push({
    line: lineAt(statements.map(firstStopIn).find((each) => each !== undefined) ?? body.end - 1) ?? 0,
    names: given,
  });
  add(
    entry.statement.start,
    `;const ${CALL}=${registry}.${entry.slot}([${given.join()}],[${inputs}]);try{`,
    'opens',
    entry,
  );
  for (const node of statements) visit(node, ancestors);
  const brace = tell(body.end - 1, new Place(ancestors, body.end));
  // V8 cannot step out of a function by a `return` that passes a `finally`.
  const ending = `;${brace};${CALL}.give()}catch(${ERROR}){throw ${CALL}.fail(${ERROR})}`;
  add(last.end, ending, 'ends', { ...entry, isEntry: false, statement: { ...last, start: body.end - 1 } });
  return { insertions, lines, params: owner.params.flatMap(variablesOf).map(({ name }) => name) };
}

/** A closure that outlives an edit would keep code that V8 gives no breakpoints. Only a pause can show private fields. */
function canTrace(owner: FunctionNode, ancestors: AnyNode[]): boolean {
  const parent = ancestors[ancestors.indexOf(owner) - 1];
  if (owner.generator || (parent?.type === 'MethodDefinition' && parent.kind === 'constructor')) return false;
  let isPlain = !findRedeclared(owner, hoistedIn(owner.body));
  const visit = (node: AnyNode, outer: AnyNode): void => {
    const isTransient = outer.type === 'CallExpression' && TRANSIENT.test(calleeName(outer.callee) ?? '');
    if ((isFunction(node) && !isTransient) || /^(Class|Labeled|With|PrivateIdentifier)/.test(node.type))
      isPlain = false;
    if (node.type === 'TryStatement' && node.finalizer) isPlain = false;
    forEachChild(node, (child) => visit(child, node));
  };
  visit(owner.body, owner);
  return isPlain;
}

/** Where a step stops as a statement begins. Nothing, if that is in a part of it, or nowhere. */
function firstStopOf(node: AnyNode): number | undefined {
  if (node.type === 'ForStatement') return node.init?.start;
  if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') return node.right.start;
  if (node.type !== 'VariableDeclaration')
    return /^(Block|Try|Empty|While|DoWhile)/.test(node.type) ? undefined : node.start;
  const first = node.declarations.find(({ init }) => init || node.kind !== 'var');
  return (first?.init ?? first)?.start;
}

function firstStopIn(node: AnyNode): number | undefined {
  if (node.type === 'BlockStatement') return node.body.map(firstStopIn).find((each) => each !== undefined);
  if (node.type === 'TryStatement') return firstStopIn(node.block);
  if (node.type !== 'WhileStatement' && node.type !== 'DoWhileStatement') return firstStopOf(node);
  return node.type === 'WhileStatement' && node.test.type !== 'Literal' ? node.test.start : firstStopIn(node.body);
}
