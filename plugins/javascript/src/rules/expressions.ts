import { parseExpressionAt, type AnyNode } from 'acorn';
import { COMMONJS_NAMES } from '../expressions/dropped.ts';
import type { SourceNames } from '../expressions/source-names.ts';
import { forEachChild } from '../recorder/rewrite/nodes.ts';
import { namesIn } from '../recorder/rewrite/places.ts';

/** For each parameter of a compiled expression, the code that gives it at its place. */
export type Inputs = Map<string, string>;

/** These would change, or mean something else, in a function of their own. */
const BOUND_TO_FRAME = /^(Assignment|Update|Await|Yield|Function|Class|Import)Expression$|^(Super|MetaProperty)$/;

/** An expression as the body of a function, whose parameters are added to `inputs`. Nothing, if it cannot be one. */
export function detach(expression: string, names: SourceNames, inputs: Inputs): string | undefined {
  const { place } = names;
  // The line break ends a trailing comment.
  const text = `(${names.toGenerated(expression)}\n)`;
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

  for (const name of namesIn(root)) {
    const readiness = place.readiness(name);
    if (readiness === 'early' || name === 'arguments' || name === 'eval') return undefined;
    if (readiness || COMMONJS_NAMES.test(name)) inputs.set(name, name);
    else if (names.importOf(name)) return undefined;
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
