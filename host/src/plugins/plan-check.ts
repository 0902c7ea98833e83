import type { Child, Conditions, Dap, Plan, VariableMapper } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { Callable, describeViolation, findViolation, precompiled } from '../common/schema.ts';

/** The type checker then fails a schema that misses a member of the contract. */
type Members<Contract> = Record<keyof Contract, Type.TSchema>;

const hook = Type.Optional(Callable);
const anyObject = Type.Object({});
const filters = Type.Array(Type.String());

const PlanSchema = precompiled(
  Type.Object({
    dap: Type.Object({ request: Callable, onEvent: Callable, close: Callable } satisfies Members<Dap>),
    config: anyObject,
    exceptionFilters: Type.Object({ uncaught: filters, all: filters }),
    program: Type.Optional(
      Type.Object({
        pid: Type.Optional(Type.Number()),
        stdin: anyObject,
        stdout: anyObject,
        stderr: anyObject,
        exited: anyObject,
        lastWords: Callable,
        kill: hook,
      } satisfies Members<Child>),
    ),
    mapsPaths: Type.Optional(Type.Boolean()),
    mapVariables: Type.Optional(
      Type.Object({ scopes: hook, children: hook, find: hook, each: hook } satisfies Members<VariableMapper>),
    ),
    conditions: Type.Optional(Type.Object({ toBoolean: hook, toPrefilter: hook } satisfies Members<Conditions>)),
    step: hook,
    classify: hook,
    returnValue: hook,
    variablesLeft: hook,
  } satisfies Members<Plan>),
);

/** Plugins may be plain JavaScript, so the types alone prove nothing. */
export function checkedPlan(plan: unknown): Plan {
  const violation = findViolation(PlanSchema, plan);
  if (violation) throw new Error(`its plan is malformed: ${describeViolation(violation)}`);
  return plan as Plan;
}
