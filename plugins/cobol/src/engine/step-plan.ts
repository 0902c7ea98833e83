import type { StepDirection } from 'debugmcp-plugin-api';
import type { Catalog } from '../catalog.ts';
import type { Statement } from '../program.ts';
import type { Call } from './call.ts';
import type { Stop } from './stop.ts';
import { Successors, type Activation } from './successors.ts';

/** One step: the statements where it may end, and how deep the program may be there. */
export interface StepPlan {
  targets: Statement[];
  calls: number;
  performs: number;
}

export async function planStep(stop: Stop, direction: StepDirection, catalog: Catalog): Promise<StepPlan> {
  const successors = new Successors((index) => activationOf(stop.calls[index]));
  const current = await activationOf(stop.calls[0]);
  if (!current) return { targets: [], calls: 0, performs: 0 };
  const { code, statement, performs } = current;

  if (direction !== 'out')
    await successors.addAfter(statement, { call: 0, depth: performs.length }, direction === 'into');
  // Under IBM's rules, performed code that reaches the end of an outer range returns from that one.
  const canSkipLevels = code.marks.some((mark) => mark.kind === 'return' && mark.atAnyDepth);
  for (const [depth, perform] of performs.entries()) {
    const isLeft = direction === 'out' && depth === performs.length - 1;
    if (isLeft || canSkipLevels) await successors.addAfter(perform.statement, { call: 0, depth }, false);
  }
  // Any performed paragraph may GOBACK.
  await successors.addAfterReturnFrom(0);

  const targets = [...successors.found];
  if (direction === 'into')
    return { targets: [...targets, ...calledBy(statement, catalog)], calls: Infinity, performs: 0 };
  return { targets, calls: stop.calls.length, performs: performs.length - Number(direction === 'out') };
}

/** Whether a target is reached at the step's own level, and not in code that it passes over. */
export async function isShallowEnough({ calls }: Stop, plan: StepPlan): Promise<boolean> {
  if (calls.length !== plan.calls) return calls.length < plan.calls;
  return ((await calls[0]?.performs())?.length ?? 0) <= plan.performs;
}

async function activationOf(call: Call | undefined): Promise<Activation | undefined> {
  return call && { code: call.program.code, statement: await call.statement(), performs: await call.performs() };
}

/** The first statements of the programs and functions that a statement can call. */
function calledBy({ verb, tokens }: Statement, catalog: Catalog): Statement[] {
  const words = new Set(tokens.map(({ text }) => text.replace(/^["']|["']$/g, '').toUpperCase()));
  const entries = catalog.programs.flatMap((program) =>
    program.code.procedures.flatMap(({ kind, name, first }) => {
      const isNamed = words.has(name.toUpperCase()) || words.has(program.name.toUpperCase());
      return kind === 'Entry' && first ? [{ first, isNamed }] : [];
    }),
  );
  // A CALL of a data item, or of a routine in C, can lead to any program.
  const isOpen = verb === 'CALL' && (tokens[1]?.kind !== 'literal' || !entries.some(({ isNamed }) => isNamed));
  return entries.filter(({ isNamed }) => isOpen || isNamed).map(({ first }) => first);
}
