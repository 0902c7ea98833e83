import type { AnyNode } from 'acorn';
import type { NoticeFacts } from 'debugmcp-plugin-api';
import type { RewriteRequest, ScriptFunction, ScriptStatement } from '../script.ts';
import type { AccessContext } from './accesses.ts';
import type { Insertions } from './insertions.ts';

/** What is being made of one file. */
export interface Output {
  request: RewriteRequest;
  key: string;
  insertions: Insertions;
  functions: ScriptFunction[];
  statements: ScriptStatement[];
  notices: NoticeFacts[];
  wants: (path: string) => boolean;
  /** The function in which a runner has wrapped the file. */
  wrapper?: AnyNode;
  /** The nodes around the one that is being rewritten. */
  ancestors: AnyNode[];
}

/** A recorded function, as its statements see it. */
export interface Owner {
  index: number;
  facts: ScriptFunction;
  /** The names of its variables for its frame, and for its script's counters. */
  frame: string;
  counters: string;
  canPause: boolean;
  isAsyncGenerator?: boolean;
  usesThis?: boolean;
}

/** Where in the file the rewriter is. */
export interface Context extends AccessContext {
  output: Output;
  /** Absent in code that is not recorded. */
  owner?: Owner;
  /** The nearest recorded function, whether or not its frame can be reached from here. */
  outer?: Owner;
  depth: number;
  /** The statement that decides whether this code runs, and the one that it is part of. */
  parent?: number;
  statement?: number;
  isInDerivedClass?: boolean;
  /** Rewrites any node but a statement. */
  visit: (node: AnyNode | null | undefined, context: Context) => void;
}

/** Puts a method of the frame around an expression. It returns the expression's value. */
export function wrap(node: AnyNode, method: string, context: Context, more = ''): void {
  const { insertions } = context.output;
  const [open, close] = node.type === 'SequenceExpression' ? ['(', ')'] : ['', ''];
  if (context.owner) insertions.add(node.start, ` ${context.owner.frame}.${method}(${open}`);
  context.visit(node, context);
  if (context.owner) insertions.add(node.end, `${close}${more && `,${more}`})`);
}
