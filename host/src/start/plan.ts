import { causeOf, DebugError, isDebugError, type PathMapping } from 'debugmcp-plugin-api';
import { realPath } from '../common/files.ts';
import type { Code } from '../safety/approval/approvals.ts';
import { addressScopeOf, resolveBreakpoint, type BreakpointArguments } from '../session/breakpoints/address.ts';
import type { BreakpointSpec } from '../session/breakpoints/breakpoint.ts';
import { requireFolder, resolvePath } from '../session/sources/paths.ts';
import type { StartSpec } from '../session/start-spec.ts';
import type { WaitOptions } from './arguments.ts';
import { codeIn } from './code.ts';
import type { StartTarget } from './target.ts';

/** A start that has been checked. Nothing has run yet, and no session is made. */
export interface StartPlan<Spec extends StartSpec = StartSpec> extends Omit<StartTarget, 'language'> {
  spec: Spec;
  breakpoints: BreakpointSpec[];
  /** What may need the user's approval. */
  code: Code[];
  warnings: string[];
  wait: WaitOptions;
}

export async function withBreakpoints<Spec extends StartSpec>(
  plan: Omit<StartPlan<Spec>, 'breakpoints'>,
  given: BreakpointArguments[] = [],
): Promise<StartPlan<Spec>> {
  const whole: StartPlan<Spec> = { ...plan, breakpoints: [], code: [...plan.code], warnings: [...plan.warnings] };
  for (const [index, args] of given.entries()) {
    const { spec, warning } = await resolveBreakpoint(args, addressScopeOf(plan.spec, plan.setup)).catch(
      (error: unknown) => {
        throw isDebugError(error)
          ? new DebugError(error.code, `breakpoints[${index}]: ${causeOf(error)}`, error.advice)
          : error;
      },
    );
    whole.breakpoints.push(spec);
    whole.code.push(...codeIn(spec));
    if (warning && !whole.warnings.includes(warning)) whole.warnings.push(warning);
  }
  return whole;
}

export function resolveMappings(given: PathMapping[] | undefined, base: string): PathMapping[] {
  return given?.map(({ localRoot, remoteRoot }) => ({ localRoot: localFolder(localRoot, base), remoteRoot })) ?? [];
}

export function localFolder(path: string, base: string): string {
  return realPath(requireFolder(resolvePath(path, [base])));
}
