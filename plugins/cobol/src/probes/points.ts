// The lines of a program's C that can end in a probe. No line moves, so a probe is known by its line.
import type { Procedure, Program, Statement } from '../program.ts';

export type Point = { line: number } & (
  | { kind: 'statement'; statement: Statement }
  /** A pass of a PERFORM or a SEARCH begins. `depth` counts the AFTER phrases before it. */
  | { kind: 'pass'; statement: Statement; depth: number; indexes: string[] }
  | { kind: 'procedure'; procedure: Procedure }
  /** `pause` is where a loop's body has ended, and its counter has not moved on yet. */
  | { kind: 'program' | 'pause' | 'resume' | 'leave' | 'initial' }
);

/** The line whose probe runs just before a statement. */
export function lineBefore({ anchor }: Statement): number {
  return anchor - 1;
}

/** All that a recording needs. `c` has the lines of the file. */
export function pointsOf({ code }: Program, c: string[]): Point[] {
  const { start, procedure: first, exit, end } = code.lines;
  const at = (line: number): string => c[line - 1]?.trim() ?? '';
  const points = new Map<number, Point>();
  const add = (point: Point): unknown => points.has(point.line) || points.set(point.line, point);
  const afterLabels = (line: number): number => {
    let last = line;
    for (let next = line + 1; /^(|l_\d+:;|exit_program:;?)$/.test(at(next)); next++) if (at(next)) last = next;
    return last;
  };

  for (const statement of code.statements) add({ kind: 'statement', line: lineBefore(statement), statement });
  for (const procedure of code.procedures)
    if (procedure.kind !== 'Entry') add({ kind: 'procedure', line: afterLabels(procedure.cLine), procedure });
  add({ kind: 'leave', line: afterLabels(exit) });
  for (let line = start; line < Math.min(end, c.length); line++) {
    if (at(line) === '/* Entry dispatch */') add({ kind: 'program', line });
    else if (at(line) === 'initialized = 1;') add({ kind: 'initial', line });
    else if (at(line) === 'frame_ptr--;' && line > first && line < exit) add({ kind: 'resume', line });
  }
  const depths = new Map<Statement, number>();
  for (let line = first; line < exit; line++) {
    const statement = code.owners[line - start];
    if (!statement || !/^(PERFORM|SEARCH)/.test(statement.verb) || !/^for \((;;|n\d+ =)/.test(at(line))) continue;
    const depth = depths.get(statement) ?? 0;
    depths.set(statement, depth + 1);
    const closing = /^ */.exec(c[line - 1] ?? '')?.[0] + '}';
    let last = line;
    while (last < exit && c[last - 1]?.trimEnd() !== closing) last++;
    const moved =
      statement.verb === 'PERFORM'
        ? null
        : c
            .slice(line, last)
            .join('\n')
            .match(/\bb_\d+(?=\+\+;| = \(head)/g);
    add({ kind: 'pass', line: at(line).endsWith('{') ? line : line + 1, statement, depth, indexes: moved ?? [] });
    const isCounted = statement.verb === 'PERFORM' && statement.tokens.some(({ text }) => text === 'VARYING');
    if (isCounted && at(last - 1).endsWith(';') && /(;|\}|\*\/|^)$/.test(at(last - 2)))
      add({ kind: 'pause', line: last - 2 });
  }
  return [...points.values()];
}
