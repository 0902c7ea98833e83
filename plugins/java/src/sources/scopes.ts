import type { SyntaxNode } from '@lezer/common';

/** A name that is declared inside a method, or as a type parameter. */
export interface Declaration {
  name: string;
  kind: 'variable' | 'pattern' | 'class' | 'type parameter';
  isFinal: boolean;
  /** Its place in the text. */
  from: number;
  to: number;
}

export const TYPE_BODY = /^(Class|Enum|Record|Interface|AnnotationType)Body$/;
export const TYPE_DECLARATION = /^(Class|Enum|Record|Interface)Declaration$/;
/** Nodes whose names are in scope in what follows them in their parent. */
const VARIABLE_HOLDER =
  /^(LocalVariableDeclaration|VariableDeclarator|ForSpec|Resource(Specification)?|\w+Parameters?)$/;

/**
 * What is declared around a place, beyond the members of classes: one list for each enclosing class. The innermost
 * class comes first, and so does the nearest declaration.
 */
export function scopesAround(start: SyntaxNode, position: number, text: string): Declaration[][] {
  const scopes: Declaration[][] = [[]];
  const add = (definition: SyntaxNode, kind: Declaration['kind'], { from, to }: SyntaxNode, isFinal = false): void => {
    scopes.at(-1)?.push({ name: text.slice(definition.from, definition.to), kind, isFinal, from, to });
  };
  const addVariables = (holder: SyntaxNode, isOuterFinal = false): void => {
    const isFinal = isOuterFinal || Boolean(holder.getChild('Modifiers')?.getChild('final'));
    for (const child of childrenOf(holder).filter(({ from }) => from < position)) {
      if (child.name === 'Definition') add(child, 'variable', child, isFinal);
      else if (VARIABLE_HOLDER.test(child.name)) addVariables(child, isFinal);
    }
  };
  const addPatterns = (node: SyntaxNode): void => {
    const definition = node.name === 'TypePattern' && node.getChild('Definition');
    if (definition) add(definition, 'pattern', definition);
    else if (/(Expression|^(If|While)Statement)$/.test(node.name)) childrenOf(node).forEach(addPatterns);
  };

  for (let node: SyntaxNode | null = start; node; node = node.parent) {
    if (TYPE_BODY.test(node.name) || node.name === 'Program') {
      if (node.name !== 'Program' || isCompact(node)) scopes.push([]);
      continue;
    }
    if (node.name === 'EnumBodyDeclarations' || node.name === 'FieldDeclaration') continue;
    for (const child of childrenOf(node).reverse()) {
      const definition = child.getChild('Definition');
      if (TYPE_DECLARATION.test(child.name)) {
        if (definition && child.from < position) add(definition, 'class', child);
      } else if (child.to > position) continue;
      else if (child.name === 'TypeParameters') {
        for (const each of child.getChildren('TypeParameter')) {
          add(each.getChild('Definition') ?? each, 'type parameter', each);
        }
      } else if (VARIABLE_HOLDER.test(child.name)) addVariables(child);
      else if (child.name === 'Definition' && node.name === 'LambdaExpression') add(child, 'variable', child);
      else addPatterns(child);
    }
  }
  return scopes.slice(0, -1);
}

/** A compact source file's methods and fields belong to a class that is not written. */
function isCompact(program: SyntaxNode): boolean {
  return Boolean(program.getChild('LocalVariableDeclaration') ?? program.getChild('MethodDeclaration'));
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}
