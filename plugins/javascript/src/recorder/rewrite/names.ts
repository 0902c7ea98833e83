import type { AnyNode } from 'acorn';
import { bare, calleeName } from './nodes.ts';
import type { Origins } from './origins.ts';

/** Names the last of these nested nodes, which is a function or a class, by what it is declared as or given to. */
export function nameOf(ancestors: AnyNode[], origins: Origins): string {
  const at = (index: number): string | undefined => {
    const [node, parent] = [ancestors[index]!, ancestors[index - 1]];
    const own = 'id' in node && node.id?.type === 'Identifier' ? origins.nameOf(node.id) : undefined;
    // A bundler names a class that refers to itself such as `_Cart` or `l`.
    if (own && !(node.type === 'ClassExpression' && origins.hasMap && parent?.type === 'VariableDeclarator'))
      return own;
    switch (parent?.type) {
      case 'ParenthesizedExpression':
      case 'LogicalExpression':
      case 'ConditionalExpression':
      case 'SequenceExpression':
        return at(index - 1);
      case 'VariableDeclarator':
        return textOf(parent.id, origins);
      case 'AssignmentExpression':
      case 'AssignmentPattern':
        return textOf(parent.left, origins)?.replace(/^(this|(module\.)?exports)\.|prototype\./g, '');
      case 'Property':
        return keyOf(parent, origins);
      case 'MethodDefinition':
      case 'PropertyDefinition': {
        const [owner, key] = [at(index - 3), keyOf(parent, origins)];
        return owner && key ? `${owner}.${key}` : key;
      }
      case 'ExportDefaultDeclaration':
        return 'default';
      case 'CallExpression':
      case 'NewExpression': {
        const callee = parent.callee === node ? undefined : calleeName(parent.callee);
        const [, second] = parent.arguments;
        // esbuild keeps a function's name with `__name(fn, "name")`.
        if (callee === '__name' && second?.type === 'Literal') return at(index - 1) ?? String(second.value);
        return callee && `<${callee} callback>`;
      }
      default:
        return undefined;
    }
  };
  return at(ancestors.length - 1) ?? '<anonymous>';
}

function keyOf({ key, computed }: { key: AnyNode; computed: boolean }, origins: Origins): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  if (!computed && key.type === 'Identifier') return key.name;
  const text = textOf(key, origins);
  return text && `[${text}]`;
}

function textOf(given: AnyNode, origins: Origins): string | undefined {
  const node = bare(given);
  if (node.type === 'Identifier') return origins.nameOf(node);
  if (node.type === 'ThisExpression') return 'this';
  if (node.type !== 'MemberExpression') return undefined;
  const [owner, key] = [textOf(node.object, origins), keyOf({ key: node.property, computed: node.computed }, origins)];
  return owner && key ? `${owner}${key.startsWith('[') ? '' : '.'}${key}` : key;
}
