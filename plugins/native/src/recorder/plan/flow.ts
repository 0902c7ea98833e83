import type { Instruction } from '../binary/x86.ts';

export interface Boundary<Owner> {
  owner: Owner;
  /** The statement's own code jumps back here, so each arrival is another pass. */
  repeats: boolean;
}

/**
 * The instructions at which control can pass from one statement to another. `ownerAt` gives nothing for code that is no
 * statement's, such as a closing brace's or an inlined library's. That counts as a part of whatever leads to it.
 */
export function findBoundaries<Owner>(
  instructions: Instruction[],
  ownerAt: (address: number) => Owner | undefined,
): Map<number, Boundary<Owner>> {
  const sources = new Map<number, number[]>();
  for (const { address, kind, target } of instructions) {
    if (target !== undefined && kind !== 'call') sources.set(target, [...(sources.get(target) ?? []), address]);
  }
  const boundaries = new Map<number, Boundary<Owner>>();
  const within = new Map<number, Owner | undefined>();
  let previous: Instruction | undefined;
  for (const instruction of instructions) {
    const { address } = instruction;
    const falls = previous && !['jump', 'return', 'stop'].includes(previous.kind) ? [previous.address] : [];
    const before = [...falls, ...(sources.get(address) ?? [])].map((each) => within.get(each) ?? ownerAt(each));
    const [owner, common] = [ownerAt(address), before.every((each) => each === before[0]) ? before[0] : undefined];
    const repeats = sources.get(address)?.some((each) => each >= address && ownerAt(each) === owner) === true;
    if (owner !== undefined && (owner !== common || repeats)) boundaries.set(address, { owner, repeats });
    within.set(address, owner ?? common);
    previous = instruction;
  }
  return boundaries;
}
