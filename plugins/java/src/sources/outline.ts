import type { SyntaxNode, SyntaxNodeRef, Tree } from '@lezer/common';
import { remember } from '../lazy.ts';
import { parseJava } from './grammar.ts';
import { scopesAround, TYPE_BODY, TYPE_DECLARATION, type Declaration } from './scopes.ts';

const CALLABLE = /^(MethodDeclaration|(Compact)?ConstructorDeclaration|StaticInitializer|LambdaExpression)$/;

export interface LocalName extends Declaration {
  line: number;
  lastLine: number;
}

export interface DeclaredMethod {
  /** The enclosing classes, outermost first. */
  classes: string[];
  name: string;
  /** By simple name, each with the source of its arguments. */
  annotations: Map<string, string>;
}

/** What a source file's syntax says about its lines, where class files are silent. */
export class Outline {
  readonly #text: string;
  readonly #tree: Tree;
  /** Where each line's first word starts. */
  readonly #starts: number[];
  readonly #localNames = new Map<string, LocalName[][]>();

  constructor(text: string) {
    this.#text = text.replace(/\r\n?/g, '\n');
    this.#tree = parseJava(this.#text);
    this.#starts = [...this.#text.matchAll(/(?<=^|\n)[ \t]*/g)].map((match) => match.index + match[0].length);
  }

  /** Whether a breakpoint on a line without code may move down to another line, which is so within one method. */
  mayMove(from: number, to: number): boolean {
    const [origin, target] = [this.#around(from), this.#around(to)];
    const callable = origin.find(({ name }) => CALLABLE.test(name) || TYPE_BODY.test(name));
    const bodyOf = (nodes: SyntaxNode[]): number | undefined => nodes.find(({ name }) => TYPE_BODY.test(name))?.from;
    if (to <= from || !callable || TYPE_BODY.test(callable.name)) return false;
    return (this.#starts[to - 1] ?? Infinity) < callable.to && bodyOf(origin) === bodyOf(target);
  }

  /** How many classes lie around the start of a line. */
  classDepthAt(line: number): number {
    return this.#scopesAt(this.#starts[line - 1] ?? this.#text.length).length;
  }

  /** Whether a line may have code that only an exception leads to: of a `catch`, or a copy of a `finally`. */
  handlesExceptions(line: number): boolean {
    const [start = 0, next] = this.#starts.slice(line - 1, line + 1);
    const isMarked = /^\}|\b(catch|finally)\b/.test(this.#text.slice(start, next));
    return isMarked || this.#around(line).some(({ name }) => name === 'FinallyClause');
  }

  /** What is declared around code on a line, beyond members: a list for each of `depth` classes, innermost first. */
  localNames(place: { line: number; depth: number; isLambda: boolean }): LocalName[][] {
    const { line, depth, isLambda } = place;
    return remember(this.#localNames, JSON.stringify(place), () => {
      const [start = this.#text.length, next = Infinity] = this.#starts.slice(line - 1, line + 1);
      const atStart = this.#scopesAt(start);
      // The code may be a lambda's or a method's that begins further on in the line.
      const further: Declaration[][][] = [];
      const enter = ({ name, from, node }: SyntaxNodeRef): void => {
        if (from <= start) return;
        if (isLambda && name === 'LambdaExpression') further.push(this.#scopesAt(from));
        else if (name === 'Block' && node.parent?.name === 'MethodDeclaration') further.push(this.#scopesAt(from + 1));
      };
      this.#tree.iterate({ from: start, to: Math.min(next - 1, this.#text.length), enter });
      const fitting = [...further, atStart].filter(({ length }) => length === depth);
      const views = fitting.length > 0 ? fitting : [atStart];
      return Array.from({ length: depth }, (_, level) =>
        views
          .flatMap((scopes) => scopes.at(level - depth) ?? [])
          .map((each) => ({ ...each, line: this.#lineAt(each.from), lastLine: this.#lineAt(each.to) })),
      );
    });
  }

  /** Whether anything in a line's method might stop an exception of one of these types, given by simple name. */
  mayCatch(line: number, typeNames: string[]): boolean {
    const [start = 0, next = Infinity] = this.#starts.slice(line - 1, line + 1);
    let result = false;
    const enter = ({ name, node, type }: Pick<SyntaxNode, 'name' | 'node' | 'type'>): void => {
      if (type.isError) result = true;
      if (!name.startsWith('Try') || (node.getChild('Block')?.to ?? Infinity) <= start) return;
      const caught = node
        .getChildren('CatchClause')
        .flatMap((clause) => this.#textOf(clause.getChild('CatchFormalParameter')).split(/[^\p{L}\p{N}_$]+/u));
      const swallows = /\b(return|break|continue)\b/.test(this.#textOf(node.getChild('FinallyClause')));
      result ||= swallows || caught.some((word) => typeNames.includes(word));
    };
    this.#tree.iterate({ from: start, to: Math.min(next - 1, this.#text.length), enter });
    return result;
  }

  get methods(): DeclaredMethod[] {
    const found: DeclaredMethod[] = [];
    const nameOf = (node: SyntaxNode): string => this.#textOf(node.getChild('Definition'));
    const enter = ({ name, node }: Pick<SyntaxNode, 'name' | 'node'>): boolean => {
      if (name !== 'MethodDeclaration') return true;
      const owners = ancestorsOf(node).filter((each) => TYPE_DECLARATION.test(each.name));
      const modifiers = node.getChild('Modifiers');
      const annotations = ['MarkerAnnotation', 'Annotation']
        .flatMap((kind) => modifiers?.getChildren(kind) ?? [])
        .map((each): [string, string] => [
          this.#textOf(each.getChild('Identifier') ?? each.getChild('ScopedIdentifier')).replace(/.*\./s, ''),
          this.#textOf(each.getChild('AnnotationArgumentList')).slice(1, -1).trim(),
        ]);
      found.push({ classes: owners.map(nameOf).reverse(), name: nameOf(node), annotations: new Map(annotations) });
      return false;
    };
    this.#tree.iterate({ enter });
    return found;
  }

  /** The nodes that hold the start of a line, innermost first. */
  #around(line: number): SyntaxNode[] {
    return ancestorsOf(this.#tree.resolveInner(this.#starts[line - 1] ?? this.#text.length, 1));
  }

  #scopesAt(position: number): Declaration[][] {
    return scopesAround(this.#tree.resolveInner(position, 0), position, this.#text);
  }

  #lineAt(position: number): number {
    return this.#starts.findLastIndex((start) => start <= position) + 1;
  }

  #textOf(node: SyntaxNode | null): string {
    return node ? this.#text.slice(node.from, node.to) : '';
  }
}

function ancestorsOf(node: SyntaxNode | null): SyntaxNode[] {
  return node ? [node, ...ancestorsOf(node.parent)] : [];
}
