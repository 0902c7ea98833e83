import type { Token } from './tokens.ts';

export interface Member {
  /** Absent for a parameter without one, and for what is embedded. */
  name?: string;
  type: Node;
  tag?: string;
}

export interface FunctionSyntax {
  params: Member[];
  results: Member[];
  /** The last parameter's type is then a slice. */
  isVariadic: boolean;
  body?: Statement[];
}

export type Form =
  | { is: 'name'; name: string }
  | { is: 'literal'; kind: Token['kind'] }
  | { is: 'select'; of: Node; name: string }
  | { is: 'index'; of: Node; items: Node[] }
  | { is: 'slice'; of: Node; bounds: (Node | undefined)[] }
  | { is: 'assert'; of: Node; type?: Node }
  | { is: 'call'; of: Node; args: Node[]; isSpread: boolean }
  | { is: 'unary'; operator: string; of: Node }
  | { is: 'binary'; operator: string; left: Node; right: Node }
  | { is: 'composite'; type?: Node; items: { key?: Node; value: Node }[] }
  | { is: 'array'; length?: Node | '...'; elem: Node }
  | { is: 'map'; key: Node; elem: Node }
  | { is: 'chan'; word: string; elem: Node }
  | { is: 'struct' | 'interface'; members: Member[] }
  | ({ is: 'func' } & FunctionSyntax);

/** An expression or a type. Which of the two, only its names can tell. */
export type Node = Form & { text: string };
export type NodeOf<Is extends Form['is']> = Node & { is: Is };

/** Only those that change nothing are told apart. */
export type Statement =
  | { is: 'return'; values: Node[] }
  | { is: 'define'; names: string[]; values: Node[] }
  | { is: 'if'; first?: Statement; condition: Node; block: Statement[]; otherwise: Statement[] }
  | { is: 'expression'; value: Node }
  | { is: 'other' };

export type Declaration = { name: string; line: number } & (
  | { is: 'var' }
  | { is: 'const'; type?: Node; value?: Node; iota: number }
  | { is: 'type'; type: Node; isAlias: boolean; typeParams: Member[] }
  | ({ is: 'func'; receiver?: Member; typeParams: Member[] } & FunctionSyntax)
);

/** A name in a function. It is in scope on the lines after `after`, up to `until`. */
export interface Local {
  declaration: Declaration;
  after: number;
  until: number;
  /** It is in its function's own block, so there is one for each call. */
  isOutermost: boolean;
}

export interface FileSyntax {
  packageName: string;
  imports: { alias?: string; path: string }[];
  /** A method is `Type.Name`. */
  declarations: Map<string, Declaration>;
  locals: Local[];
  /** Functions and function literals, inner ones first. */
  functions: { from: number; to: number; declaration?: Declaration }[];
  /** Of the declarations that could not be read. */
  errors: string[];
}

/** Go has no meaning for the text. Delve, which has forms of its own, may have one. */
export class NotGo extends Error {}
