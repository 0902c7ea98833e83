import { parseExpressionAt, type AnyNode } from 'acorn';
import { forEachChild } from '../recorder/rewrite/nodes.ts';
import { namesIn, type Place } from '../recorder/rewrite/places.ts';
import { compiledNames } from '../values/names.ts';

/** For each parameter of a compiled expression, the code that gives it at its place. */
export type Inputs = Map<string, string>;

const COMMONJS_NAMES = /^(exports|require|module|__filename|__dirname)$/;
/** These would change, or mean something else, in a function of their own. */
const BOUND_TO_FRAME = /^(Assignment|Update|Await|Yield|Function|Class|Import)Expression$|^(Super|MetaProperty)$/;

/** An expression as the body of a function, whose parameters are added to `inputs`. Nothing, if it cannot be one. */
export function detach(expression: string, place: Place, source: string, inputs: Inputs): string | undefined {
  // The line break ends a trailing comment.
  const text = `(${expression}\n)`;
  const root = parse(text);
  if (!root) return undefined;
  const replaced: [node: AnyNode, name: string][] = [];
  const replace = (node: AnyNode, name: string): void => {
    replaced.push([node, name]);
    inputs.set(name, text.slice(node.start, node.end).replace(/\s/g, ''));
  };
  let isPossible = true;
  const visit = (node: AnyNode, parent?: AnyNode): void => {
    if (node.type === 'ThisExpression') return replace(node, '$this');
    if (node.type === 'MemberExpression' && node.property.type === 'PrivateIdentifier') {
      const isCalled = parent?.type === 'CallExpression' && parent.callee === node;
      const { name } = node.property;
      const isPlain = text.slice(node.start, node.end) === `this.#${name}`;
      if (isPlain && !isCalled && place.hasPrivateField(name)) return replace(node, `$this$${name}`);
    }
    isPossible &&= !BOUND_TO_FRAME.test(node.type) && node.type !== 'PrivateIdentifier';
    forEachChild(node, (child) => visit(child, node));
  };
  visit(root);

  const imported = compiledNames(expression, source);
  for (const name of namesIn(root)) {
    const readiness = place.readiness(name);
    if (readiness === 'early' || name === 'arguments' || name === 'eval') return undefined;
    const code = readiness || COMMONJS_NAMES.test(name) ? name : imported.get(name);
    if (code && (readiness || !(name in globalThis) || code === name)) inputs.set(name, code);
  }
  const splice = (code: string, [{ start, end }, name]: [AnyNode, string]): string =>
    code.slice(0, start) + name + code.slice(end);
  return isPossible ? replaced.sort(([a], [b]) => b.start - a.start).reduce(splice, text) : undefined;
}

function parse(text: string): AnyNode | undefined {
  try {
    const options = { preserveParens: true, checkPrivateFields: false, sourceType: 'module' } as const;
    const node = parseExpressionAt(text, 0, { ecmaVersion: 'latest', ...options });
    return node.type === 'ParenthesizedExpression' && node.end === text.length ? node : undefined;
  } catch {
    return undefined;
  }
}
