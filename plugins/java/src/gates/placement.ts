import type { Rule } from 'debugmcp-plugin-api';
import type { Site } from '../breakpoints/arrivals.ts';
import type { Hit } from '../control/requests.ts';
import { reachable } from '../mirrors/bytecode.ts';
import type { ClassType } from '../mirrors/class-type.ts';

/** The start of the names of our classes in the program. */
export const GATE = 'java.lang.DebugmcpGate';

/** One breakpoint in one method. It is served either by the JVM's breakpoints or by gates. */
export interface Placement extends Site {
  type: ClassType;
  hit: Hit;
  rule: () => Rule | undefined;
  /** Sets or clears the JVM's breakpoints. */
  arm(isArmed: boolean): Promise<void>;
}

/** The JVM interprets a method that has a breakpoint. That matters with a rule, or where a loop can run before a hit. */
export async function gainsFromGates({ method, starts, quietFrom, rule }: Placement): Promise<boolean> {
  if (quietFrom.length > 0 || starts.length === 0) return false;
  if (rule()) return true;
  const code = await method.bytecode();
  const next = (index: number): number[] => (starts.includes(index) ? [] : (code.get(index)?.successors ?? []));
  return [...reachable([0], next)].some((index) =>
    next(index).some((target) => target <= index && reachable([target], next).has(index)),
  );
}

export function isGateFrame({ type }: { type: { name: string } }): boolean {
  return type.name.startsWith(GATE);
}
