// V8 keeps a variable for an inner function only if some inner function uses it. This finds the others elsewhere.
import { dirname } from 'node:path';
import type { AnyNode } from 'acorn';
import { bare, forEachChild, isFunction, type FunctionNode } from '../recorder/rewrite/nodes.ts';
import { namesIn, nodesAround, Place } from '../recorder/rewrite/places.ts';
import { escapeRegExp } from '../scripts/paths.ts';
import { bindsThis, stripTypes } from './parse.ts';
import type { SourceNames } from './source-names.ts';

export const COMMONJS_NAMES = /^(exports|require|module|__filename|__dirname)$/;

/** Whether it belongs to a function around the place's own, or to the file. `this` and `arguments` can be asked too. */
export function isOuter(name: string, place: Place): boolean {
  if (!place.owner) return false;
  if (name === 'this')
    return isArrow(place.owner) && !isFileLevel(ownerOf(name, place), place) && !place.mentioned.has(name);
  const isKnown = name === 'arguments' || COMMONJS_NAMES.test(name) || place.readiness(name) !== undefined;
  return isKnown && ownerOf(name, place) !== place.owner;
}

/** Whether a function inside the one that declares it uses it. */
export function isCaptured(name: string, place: Place): boolean {
  const [program] = place.ancestors;
  const [owner, id] = [ownerOf(name, place), place.declarationOf(name)];
  if (program?.type !== 'Program') return false;
  let isFound = false;
  const visit = (node: AnyNode): void => {
    if (isFound || (isFunction(node) && node !== owner && !namesIn(node).has(name))) return;
    if (node.type !== 'Identifier' || node.name !== name || node === id) return forEachChild(node, visit);
    const use = new Place(nodesAround(program, node.start), node.start);
    const isVariable = namesIn(use.ancestors.at(-2) ?? node).has(name);
    isFound = isVariable && use.owner !== owner && use.declarationOf(name) === id;
  };
  visit(owner ?? program);
  return isFound;
}

/** Code for a value that the source itself gives. */
export function findConstant(name: string, { place, file }: SourceNames): string | undefined {
  const id = place.declarationOf(name);
  if (file.path && /^__(file|dir)name$/.test(name) && isFileLevel(ownerOf(name, place), place))
    return JSON.stringify(name === '__filename' ? file.path : dirname(file.path));
  const statements = place.ancestors.flatMap((node): AnyNode[] =>
    node.type === 'Program' || node.type === 'BlockStatement' ? node.body : [],
  );
  const { init } =
    statements
      .flatMap((each) => (each.type === 'VariableDeclaration' && each.kind === 'const' ? each.declarations : []))
      .find((each) => each.id === id) ?? {};
  return init?.type === 'Literal' && !init.regex ? `(${init.raw})` : undefined;
}

/** Compilers put an enum's values in place of its uses, and leave a `const enum` out. */
export function findEnum(name: string, { file }: SourceNames): string | undefined {
  const found = file.original?.match(new RegExp(`\\benum\\s+${escapeRegExp(name)}\\s*\\{[^}]*\\}`, 'g'));
  return found?.length === 1 ? `(() => { ${stripTypes(found[0])}; return ${name}; })()` : undefined;
}

/**
 * The index of the caller that is running the very call that the variable belongs to. That is so for a file's top
 * level, and for a function that is in the middle of calling the inner one, or of passing it to another.
 */
export function findOwningCaller(name: string, place: Place, callers: (Place | undefined)[]): number | undefined {
  const owner = ownerOf(name, place);
  let index = callers.findIndex((each) => each && each.owner === owner);
  if (!isFileLevel(owner, place)) {
    index = -1;
    const functions = place.ancestors.filter(isFunction);
    for (let inner = functions.pop(); inner && inner !== owner; inner = functions.pop()) {
      const from = index;
      index = callers.findIndex((each, at) => at > from && each && each.owner === functions.at(-1));
      if (!isCalling(callers[index], inner, place)) return undefined;
    }
  }
  return index >= 0 && callers[index]?.declarationOf(name) === place.declarationOf(name) ? index : undefined;
}

function isCalling(caller: Place | undefined, inner: FunctionNode, place: Place): boolean {
  const call = caller?.ancestors.findLast(({ type }) => type === 'CallExpression' || type === 'NewExpression');
  if (!caller || !call || !('callee' in call)) return false;
  if (call.start <= inner.start && inner.end <= call.end) return true;
  const around = place.ancestors.slice(0, place.ancestors.indexOf(inner));
  const declarator = around.findLast((node) => node.type === 'VariableDeclarator' || isFunction(node));
  const id =
    inner.type === 'FunctionDeclaration' ? inner.id : declarator?.type === 'VariableDeclarator' && declarator.id;
  return [call.callee, ...call.arguments]
    .map(bare)
    .some((node) => node.type === 'Identifier' && caller.declarationOf(node.name) === id);
}

/** The function that declares it. Nothing, for the file. */
function ownerOf(name: string, place: Place): AnyNode | undefined {
  if (name === 'this' || name === 'arguments') return place.ancestors.findLast(bindsThis);
  const id = place.declarationOf(name);
  const declares = (node: AnyNode): boolean =>
    isFunction(node) && !(node.type === 'FunctionDeclaration' && node.id === id);
  return id && place.ancestors.findLast((node) => declares(node) && node.start <= id.start && id.end <= node.end);
}

/** Jest and Vitest wrap a file in a function, and tsx in one that it calls at once. */
function isFileLevel(owner: AnyNode | undefined, { ancestors }: Place): boolean {
  if (!owner || !isFunction(owner)) return !owner;
  const around = ancestors.slice(0, ancestors.indexOf(owner)).map(({ type }) => type);
  if (isArrow(owner) && around.join() === 'Program,ExpressionStatement,CallExpression,ParenthesizedExpression')
    return true;
  return owner.params.some((each) => each.type === 'Identifier' && /^__(dirname|vite_ssr_import__)$/.test(each.name));
}

function isArrow({ type }: AnyNode): boolean {
  return type === 'ArrowFunctionExpression';
}
