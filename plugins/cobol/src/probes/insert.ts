import type { Unit } from '../generated/unit.ts';
import { lineBefore, pointsOf } from './points.ts';

/** Rules need a probe before each statement, and a recording needs more. */
export type Probes = 'statements' | 'all';

export function withProbes(c: string, { programs }: Unit, probes: Probes): string {
  const lines = c.split(/\r?\n/);
  const declare = (names: Map<string, number>): string =>
    [...names.keys()].map((name) => `DEBUGMCP_VARIABLE (${name})`).join(' ');
  for (const program of programs) {
    const { code, variables } = program;
    const probed =
      probes === 'all' ? pointsOf(program, lines).map(({ line }) => line) : code.statements.map(lineBefore);
    for (const line of probed) lines[line - 1] += ' DEBUGMCP_PROBE;';
    const start = lines.indexOf('  /* Start of function code */', code.lines.start);
    lines[start] += ` DEBUGMCP_SCOPE (${declare(variables.statics)}, ${declare(variables.locals)});`;
  }
  return lines.join('\n');
}
