import { getLineInfo, type AnyNode, type Function as FunctionNode, type Program } from 'acorn';
import { ancestor } from 'acorn-walk';
import type { Script } from '../scripts/scripts.ts';
import { contains, endOf, isFunction, nodesAt, nodesIn, parseScript, type Position } from '../scripts/syntax.ts';

export interface FoundFunction {
  /** Dotted names that it goes by, such as `Cart.total`. */
  names: string[];
  /** Where its first statement is, counted from 0. */
  line: number;
  column: number;
  end: Position;
  isAsync: boolean;
  isGenerator: boolean;
  startsWithLoop: boolean;
  /** Whether a place in it can be passed many times in one call. */
  isInLoop: (position: Position) => boolean;
  /** The ends of its awaits and yields. */
  suspensions: () => Position[];
}

const programs = new WeakMap<object, Program | undefined>();

/** Words in a path that nobody would think of as part of a name. */
const NOISE = new Set(['prototype', 'this', 'module', 'exports']);

/** The named functions of a script. One that does not parse has none. */
export function findFunctions(source: string, isWanted: (name: string) => boolean): FoundFunction[] {
  const program = parseScript(source);
  const found: FoundFunction[] = [];
  if (!program) return found;
  ancestor(program, {
    Function(node, _state, ancestors) {
      const names = namesOf(node, ancestors as AnyNode[]).filter(isWanted);
      if (names.length === 0) return;
      const { line, column } = getLineInfo(source, firstStatementOf(node));
      found.push({
        names,
        line: line - 1,
        column,
        end: endOf(node as AnyNode),
        isAsync: node.async,
        isGenerator: node.generator,
        startsWithLoop: /^(while|do)\b|^for\s*\(\s*(;|(let|var)\s+[\w$]+\s*[,;])/.test(
          source.slice(firstStatementOf(node)),
        ),
        isInLoop: (position) => nodesAt(node.body, position).some((each) => repeats(each, position)),
        suspensions: () => nodesIn(node as AnyNode).flatMap(suspensionOf),
      });
    },
  });
  return found;
}

/** The last place to stop in the innermost function whose body holds a position. */
export function endOfFunctionAt(script: Script, source: string, position: Position): Position | undefined {
  const version = script.rewritten?.text ?? script;
  if (!programs.has(version)) programs.set(version, parseScript(source));
  const program = programs.get(version);
  const owner = program && nodesAt(program, position).find(isFunction);
  const body = (owner as FunctionNode | undefined)?.body;
  if (!body || !contains(body, position)) return undefined;
  const { line, column } = endOf(body);
  return { line, column: body.type === 'BlockStatement' ? column - 1 : column };
}

/** Whether `wanted` is the whole of a dotted name, or its end. */
export function answersTo(name: string, wanted: string): boolean {
  return `.${name}`.endsWith(`.${withoutNoise(wanted.split('.')).join('.')}`);
}

function namesOf(node: FunctionNode, ancestors: AnyNode[]): string[] {
  const outer = ancestors.slice(0, ancestors.lastIndexOf(node as AnyNode)).filter((each) => !isNameKeeper(each));
  const parent = outer.at(-1);
  const path = (nodes: AnyNode[], own: string[] = []): string =>
    withoutNoise([...nodes.flatMap((each, index) => partOf(each, nodes[index - 1])), ...own]).join('.');
  const isNamedByParent = parent !== undefined && givesName(parent);
  const names = [
    isNamedByParent && path(outer),
    node.id && path(isNamedByParent ? outer.slice(0, -1) : outer, [node.id.name]),
  ];
  return names.filter((name) => typeof name === 'string');
}

/** esbuild, and so tsx, wraps each function expression in a call of this helper. */
function isNameKeeper(node: AnyNode): boolean {
  return node.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === '__name';
}

function givesName({ type }: AnyNode): boolean {
  return ['VariableDeclarator', 'AssignmentExpression', 'Property', 'MethodDefinition', 'PropertyDefinition'].includes(
    type,
  );
}

/** What an enclosing node adds to the names inside it. */
function partOf(node: AnyNode, parent: AnyNode | undefined): string[] {
  switch (node.type) {
    case 'VariableDeclarator':
      return wordsOf(node.id);
    case 'AssignmentExpression':
      return wordsOf(node.left);
    case 'Property':
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return wordsOf(node.key);
    case 'ClassDeclaration':
    case 'FunctionDeclaration':
      return node.id ? [node.id.name] : [];
    case 'ClassExpression':
      return node.id && parent?.type !== 'VariableDeclarator' ? [node.id.name] : [];
    default:
      return [];
  }
}

function wordsOf(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'PrivateIdentifier') return [`#${node.name}`];
  if (node.type === 'Literal') return [String(node.value)];
  return node.type === 'MemberExpression' ? [...wordsOf(node.object), ...wordsOf(node.property)] : [];
}

function withoutNoise(words: string[]): string[] {
  return words.filter((word, index) => !NOISE.has(word) || index === words.length - 1);
}

/** V8 would slide a breakpoint on the opening brace into an inner function that is declared first. */
function firstStatementOf({ body }: FunctionNode): number {
  return firstCodeOf(body) ?? body.end - 1;
}

/** In the text, the variable of a `for…of` comes before the list, but it is set on each pass. */
function firstCodeOf(node: AnyNode): number | undefined {
  if (node.type === 'FunctionDeclaration' || 'directive' in node) return undefined;
  if (node.type === 'BlockStatement') return node.body.map(firstCodeOf).find((start) => start !== undefined);
  if (node.type === 'TryStatement') return firstCodeOf(node.block) ?? node.start;
  if (node.type === 'LabeledStatement') return firstCodeOf(node.body);
  return node.type === 'ForOfStatement' || node.type === 'ForInStatement' ? node.right.start : node.start;
}

function repeats(node: AnyNode, position: Position): boolean {
  if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') return !contains(node.right, position);
  if (node.type === 'ForStatement') return !node.init || !contains(node.init, position);
  return node.type === 'WhileStatement' || node.type === 'DoWhileStatement';
}

function suspensionOf(node: AnyNode): Position[] {
  if (node.type === 'ForOfStatement' && node.await) return [endOf(node.right)];
  return node.type === 'AwaitExpression' || node.type === 'YieldExpression' ? [endOf(node)] : [];
}
