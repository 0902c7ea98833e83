import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AnyNode, MemberExpression } from 'acorn';
import { TOOLS } from '../in-target/evaluation.ts';
import { bare, isFunction } from '../recorder/rewrite/nodes.ts';
import type { Place } from '../recorder/rewrite/places.ts';
import { findConstant, findEnum, findOwningCaller, isCaptured, isOuter } from './dropped.ts';
import { Expression, hasOwnThis, isFreeName } from './parse.ts';
import type { SourceNames } from './source-names.ts';

/** What a translation can ask of the paused program. */
export interface FrameAccess {
  /** Those of the names that V8 cannot read in the frame. */
  findMissing(names: string[]): Promise<string[]>;
  countScopes(name: string): Promise<number>;
  /** The places of its callers, nearest first. One in another script has none. */
  callers(): Promise<(Place | undefined)[]>;
  /** Reads a name in a caller, and gives the code for its value. */
  borrow(caller: number, name: string): Promise<string | undefined>;
}

/** An edit that needs some of the script's variables. `read` gives the code for each. */
interface Use {
  roots: string[];
  /** What the agent calls the first. */
  name: string;
  apply(read: (root: string) => string): void;
}

const META_HOLDERS = ['__vite_ssr_import_meta__', 'import_meta'];

/** Code that V8 can evaluate in a frame, with the meaning that the expression has in the source. */
export async function translate(code: string, names: SourceNames, frame: FrameAccess): Promise<string> {
  const expression = Expression.parse(code, names.isTyped);
  if (!expression) return code;
  const uses: Use[] = [];
  expression.visit((node, ancestors) => {
    const use = useOf(node, ancestors, expression, names);
    if (use) uses.push(use);
  });
  const doubtful = [...new Set(uses.flatMap(({ roots }) => roots))].filter((root) => isOuter(root, names.place));
  const recovered = new Map<string, string | undefined>();
  const missing = doubtful.length > 0 ? await frame.findMissing(doubtful) : [];
  for (const root of doubtful)
    if (missing.includes(root) || (await isMistaken(root, names.place, frame)))
      recovered.set(root, await recover(root, names, frame));
  for (const use of uses) {
    const reason = (root: string): string => failWith(explainDropped(root === use.roots[0] ? use.name : root));
    use.apply((root) => (recovered.has(root) ? (recovered.get(root) ?? reason(root)) : root));
  }
  return expression.toString();
}

/** In place of a dropped variable, V8 may read a global or an outer one of the same name. */
async function isMistaken(name: string, place: Place, frame: FrameAccess): Promise<boolean> {
  const declared = place.declarations.filter((each) => each.name === name).length;
  return declared > 0 && (await frame.countScopes(name)) < declared && !isCaptured(name, place);
}

/** Why V8 has no value for a variable that the source has. Nothing, if the source has none either. */
export function explainMissing(name: string, { place, originals }: SourceNames): string | undefined {
  if (name === '.new.target') return explainDropped('new.target');
  const readiness = place.readiness(name);
  const shown = originals.get(name) ?? name;
  if (readiness === 'early') return `${shown} has no value yet, as its declaration has not run`;
  if (!readiness) return undefined;
  return isOuter(name, place)
    ? `${shown} has no value: its declaration has not run yet, or V8 has optimized it away`
    : `V8 has optimized ${shown} away. Set a breakpoint in this function, and read it in a later call`;
}

function explainDropped(name: string): string {
  return `V8 has dropped ${name}: it belongs to the code around this function, and no inner function uses it. Stop in that code to read it`;
}

/** It fails only if it is reached, and can be assigned to. */
function failWith(reason: string): string {
  return `${TOOLS}.fail(${JSON.stringify(reason)}).never`;
}

async function recover(root: string, names: SourceNames, frame: FrameAccess): Promise<string | undefined> {
  const { place, file } = names;
  const caller = findOwningCaller(root, place, await frame.callers());
  const borrowed = caller === undefined ? undefined : await frame.borrow(caller, root);
  const own = place.ancestors.findLast((node) => node.type === 'ClassDeclaration');
  const isOwnClass = own && own.id === place.declarationOf(root);
  const head = isOwnClass && JSON.stringify(file.source.slice(own.start, own.body.start));
  const ownClass = head ? `(${TOOLS}.classOf(this, ${head}) ?? ${failWith(explainDropped(root))})` : undefined;
  return borrowed ?? findConstant(root, names) ?? findEnum(root, names) ?? ownClass;
}

function useOf(node: AnyNode, ancestors: AnyNode[], expression: Expression, names: SourceNames): Use | undefined {
  const parent = ancestors.at(-1);
  const edit = (name: string, roots: string[], apply: Use['apply']): Use => ({ name, roots, apply });
  if (isFreeName(node, ancestors)) {
    const { name } = node;
    const code = names.resolve(name) ?? findEnum(name, names) ?? findRemoved(name, names) ?? name;
    const [, root = '', rest = code] = (!code.startsWith(TOOLS) && /^([\w$]+)(.*)/.exec(code)) || [];
    return edit(name, root ? [root] : [], (read) => {
      const text = (root && read(root)) + rest;
      if (text !== name) expression.replaceName(node, parent, text);
    });
  }
  if (node.type === 'ThisExpression' && !hasOwnThis(ancestors))
    return edit('this', ['this'], (read) => expression.replace(node, read('this')));
  if (node.type === 'Super' && parent?.type === 'MemberExpression' && !hasOwnThis(ancestors)) {
    const call = ancestors.at(-2);
    const home = homeOf(names, call?.type === 'CallExpression' && call.callee === parent);
    if (home)
      return edit('this', ['this'], (read) => expression.replace(node, `${TOOLS}.superOf(${read('this')}, ${home})`));
  }
  if (node.type === 'AwaitExpression' && !ancestors.some(isFunction)) {
    const isFresh = /^(Call|New|Import)Expression$/.test(bare(node.argument).type);
    expression.replace({ start: node.start, end: node.start + 'await'.length }, `${TOOLS}.settle(`);
    expression.replace({ start: node.end, end: node.end }, `, ${isFresh})`);
  }
  if (node.type === 'MetaProperty' && node.meta.name === 'import') {
    const holder = META_HOLDERS.find((each) => names.place.readiness(each));
    const { path = '' } = names.file;
    const fields = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
    const member = parent?.type === 'MemberExpression' && 'name' in parent.property ? parent.property.name : '';
    if (holder && !(member in fields && holder !== 'import_meta'))
      return edit('import.meta', [holder], (read) => expression.replace(node, read(holder)));
    const isHidden = member === 'resolve';
    const reason = "V8 does not give a debugger the module's own import.meta.resolve";
    expression.replace(node, isHidden ? failWith(reason) : `(${JSON.stringify(fields)})`);
  }
  return node.type === 'MemberExpression' ? useOfLowered(node, expression, names) : undefined;
}

function findRemoved(name: string, names: SourceNames): string | undefined {
  const reason = `The compiler has left out the import of ${name}: it is a type or a const enum, or the file does not use it`;
  return names.importOf(name) && failWith(reason);
}

/** For an older target, a compiler keeps a private field in a WeakMap, and a private method in a variable. */
function useOfLowered(node: MemberExpression, expression: Expression, { place, file }: SourceNames): Use | undefined {
  if (node.property.type !== 'PrivateIdentifier') return undefined;
  const { name } = node.property;
  const owner = place.ancestors.findLast((each) => each.type === 'ClassDeclaration' || each.type === 'ClassExpression');
  const prefix = `_${owner?.id?.name.replace(/^_/, '')}_${name}`;
  const stores = [prefix, `${prefix}_get`, `_${name}`, `${name}_fn`, `${name}_get`, `_get_${name}`];
  const store = place.hasPrivateName(name) ? undefined : stores.find((each) => place.readiness(each));
  if (!store || !file.original?.includes(`#${name}`)) return undefined;
  const isGetter = /_get(_|$)/.test(store);
  return {
    name: `#${name}`,
    roots: [store],
    apply(read) {
      expression.replace({ start: node.start, end: node.start }, `${TOOLS}.privateOf(`);
      expression.replace({ start: node.object.end, end: node.end }, `, ${read(store)}, ${isGetter})`);
    },
  };
}

/** How `superOf` knows the class or the object that the place's method is in. */
function homeOf({ place, file }: SourceNames, isCalled: boolean): string | undefined {
  const index = place.ancestors.findLastIndex(({ type }) =>
    /^(MethodDefinition|PropertyDefinition|StaticBlock)$/.test(type),
  );
  const method = place.ancestors.findLast((node) => node.type === 'Property' && (node.method || node.kind !== 'init'));
  const [owner, body, member] = index < 0 ? [] : place.ancestors.slice(index - 2);
  if (method?.type === 'Property' && method.start > (member?.start ?? 0))
    return `${isCalled}, 'object', ${JSON.stringify('name' in method.key ? method.key.name : '')}`;
  if (!owner || !body || !member) return undefined;
  const isStatic = !('static' in member) || member.static;
  return `${isCalled}, '${isStatic ? 'static' : 'instance'}', ${JSON.stringify(file.source.slice(owner.start, body.start))}`;
}
