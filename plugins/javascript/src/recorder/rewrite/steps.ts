import type { AnyNode } from 'acorn';
import type { StatementFacts } from 'debugmcp-plugin-api';
import { pathsOf, planReading, type Access, type Accesses } from './accesses.ts';
import type { Context } from './context.ts';
import type { Readiness } from './scopes.ts';

/** The code that tells the frame of one statement. */
export interface Step {
  index: number;
  /** Before it, and after it. `after` is empty if it assigns and changes nothing. */
  before: string;
  after: string;
  /** The arguments of `after`. */
  written: string;
}

export interface StepPlan {
  range: Pick<AnyNode, 'start' | 'end'>;
  kind?: StatementFacts['kind'];
  accesses: Accesses;
  /** Whether each part must be an expression. One cannot catch, so it reads only what is sure to be there. */
  isBeforeInline?: boolean;
  isAfterInline?: boolean;
}

/** Declares a statement. Nothing, if it is not the user's. */
export function addStep(plan: StepPlan, context: Context): Step | undefined {
  const { range, kind, accesses } = plan;
  const { owner, output, origins, scope, parent } = context;
  const origin = owner && origins.of(range);
  if (!owner || origin?.path !== owner.facts.path) return undefined;
  const { reads, writes, changes } = accesses;
  const readinessAt =
    (offset: number, isInline = false) =>
    ({ binding, isDoubtful }: Access): Readiness => {
      const variable = binding ? scope.readiness(binding, offset) : 'safe';
      const state = variable === 'safe' && isDoubtful ? 'doubtful' : variable;
      return state === 'doubtful' && isInline ? 'early' : state;
    };
  const before = planReading(reads, [...reads, ...writes], readinessAt(range.start, plan.isBeforeInline));
  const after = planReading([...writes, ...changes], [], readinessAt(range.end, plan.isAfterInline));
  const facts: StatementFacts = {
    fn: owner.index,
    line: origin.line,
    endLine: origin.endLine > origin.line ? origin.endLine : undefined,
    kind,
    parent,
    reads: pathsOf(reads),
    writes: pathsOf(writes),
    changes: pathsOf(changes),
  };
  const offset = kind === 'throw' ? range.start : undefined;
  const index = output.statements.push({ facts, before: before.probes, after: after.probes, offset }) - 1;
  owner.facts.statements.push(index);
  owner.usesThis ||= [...reads, ...writes, ...changes].some(({ names }) => names[0] === 'this');

  const { frame, counters } = owner;
  const isDue = `--${counters}[${frame}.at=${index}]<0`;
  const [step, write] = [`${frame}.step(${before.code})`, `${frame}.wrote(${after.code})`];
  const afterCode = after.mayThrow ? `if(${frame}.isOpen)try{${write}}catch{}` : `${frame}.isOpen&&${write}`;
  return {
    index,
    before: before.mayThrow ? `if(${isDue})try{${step}}catch{${frame}.step()}` : `${isDue}&&${step}`,
    after: after.probes.length > 0 ? afterCode : '',
    written: after.code,
  };
}
