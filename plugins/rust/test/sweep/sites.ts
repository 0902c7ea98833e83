// Lists the sub-expressions of each line, from the syntax tree that rust-analyzer prints.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Site } from '../../../../test/sweep/sweep.ts';

interface Node {
  kind: string;
  text: string;
  line: number;
  children: Node[];
}

/** Those of the standard library that change their receiver or an argument. */
const CHANGING =
  `push push_str pop insert remove clear truncate extend extend_from_slice drain retain swap reverse sort sort_by
  dedup take next next_back nth by_ref peek entry or_insert reserve reserve_exact clone_from resize set_len copy_from_slice fill replace write write_str
  write_char write_fmt write_all pad fmt finish field hash read drop alloc dealloc copy_nonoverlapping store`.split(
    /\s+/,
  );
const CHANGES = /^(RETURN_EXPR|BREAK_EXPR|CONTINUE_EXPR|AWAIT_EXPR|FOR_EXPR|WHILE_EXPR|LOOP_EXPR)$/;
/** These mean nothing alone, or nothing to measure. */
const PARTS = /^(CLOSURE|LET|PAREN|UNDERSCORE)_EXPR$/;

function treeOf(file: string, env: NodeJS.ProcessEnv): Node {
  const source = readFileSync(file);
  const printed = execFileSync('rust-analyzer', ['parse'], { input: source, env, encoding: 'utf8', maxBuffer: 1e8 });
  const open: Node[] = [];
  let [line, position] = [1, 0];
  for (const [, indent, kind, start, end] of printed.matchAll(/^( *)(\w+)@(\d+)\.\.(\d+)/gm)) {
    for (; position < Number(start); position++) if (source[position] === 10) line++;
    const node = { kind, text: source.toString('utf8', Number(start), Number(end)), line, children: [] };
    open[indent.length / 2 - 1]?.children.push(node);
    open[indent.length / 2] = node;
  }
  return open[0];
}

const within = (node: Node): Node[] => [node, ...node.children.flatMap(within)];
const child = (node: Node, kind: string): Node | undefined => node.children.find((each) => each.kind === kind);
const bindings = (nodes: Node[]): string[] =>
  nodes.flatMap((each) => (each.kind === 'IDENT_PAT' && child(each, 'NAME')?.text.match(/^[a-z_].*/)) || []);

function hasEffect(node: Node, changing: Set<string>): boolean {
  const { kind, text, children } = node;
  if (kind === 'BIN_EXPR') return children.some((each) => /^([-+*/%^&|]|<<|>>)?=$/.test(each.text));
  if (kind === 'REF_EXPR') return child(node, 'MUT_KW') !== undefined;
  if (kind === 'MACRO_CALL') return !/^(matches|format|vec|cfg)!/.test(text);
  if (kind === 'METHOD_CALL_EXPR') return changing.has(child(node, 'NAME_REF')?.text ?? '');
  return kind === 'CALL_EXPR' ? changing.has(/\w*$/.exec(children[0].text)?.[0] ?? '') : CHANGES.test(kind);
}

export function sitesOf(files: string[], env: NodeJS.ProcessEnv): Site[] {
  const trees = files.map((file) => ({ file, nodes: within(treeOf(file, env)) }));
  const functions = trees.flatMap(({ nodes }) => nodes.filter(({ kind }) => kind === 'FN'));
  const mutating = functions.filter((each) => /&('\w+ )?mut /.test(child(each, 'PARAM_LIST')?.text ?? ''));
  const changing = new Set([...CHANGING, ...mutating.map((each) => child(each, 'NAME')?.text ?? '')]);

  return trees.flatMap(({ file, nodes }) => {
    const bodies = nodes.filter(({ kind }) => kind === 'FN').flatMap((each) => child(each, 'BLOCK_EXPR') ?? []);
    const callees = new Set(nodes.filter(({ kind }) => kind === 'CALL_EXPR').map(({ children }) => children[0]));
    const byLine = new Map<number, string[]>();
    for (const node of new Set(bodies.flatMap(within))) {
      if (!node.kind.endsWith('_EXPR') || PARTS.test(node.kind) || callees.has(node) || node.text.includes('\n'))
        continue;
      const inner = within(node);
      if (inner.some((each) => hasEffect(each, changing))) continue;
      // A name that the line itself binds has no value before the line has run.
      const own = new Set(bindings(inner));
      const unborn = bindings(nodes.filter(({ line }) => line === node.line)).filter((name) => !own.has(name));
      const use = node.kind === 'MACRO_EXPR' ? 'IDENT' : 'PATH_EXPR';
      if (inner.some(({ kind, text }) => kind === use && unborn.includes(text))) continue;
      byLine.set(node.line, [...(byLine.get(node.line) ?? []), node.text]);
    }
    return [...byLine].map(([line, expressions]) => ({ file, line, expressions }));
  });
}
