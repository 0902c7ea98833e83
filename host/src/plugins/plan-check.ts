import type { Child, Conditions, Dap, EnvironmentHook, Plan, VariableMapper } from 'debugmcp-plugin-api';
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
    stdin: Type.Optional(anyObject),
    mapsPaths: Type.Optional(Type.Boolean()),
    mapVariables: Type.Optional(
      Type.Object({ scopes: hook, children: hook, find: hook, each: hook } satisfies Members<VariableMapper>),
    ),
    conditions: Type.Optional(Type.Object({ toBoolean: hook, toPrefilter: hook } satisfies Members<Conditions>)),
    step: hook,
    canPauseUnnoticed: hook,
    classify: hook,
    returnValue: hook,
    variablesLeft: hook,
  } satisfies Members<Plan>),
);

const HookSchema = precompiled(
  Type.Object({
    set: Type.Optional(Type.Object({}, { additionalProperties: Type.String() })),
    prepend: Type.Optional(
      Type.Array(Type.Object({ name: Type.String(), value: Type.String(), separator: Type.String() })),
    ),
  } satisfies Members<EnvironmentHook>),
);

export const checkedPlan = (plan: unknown): Plan => checked(PlanSchema, plan, 'plan') as Plan;
export const checkedHook = (answer: unknown): EnvironmentHook =>
  checked(HookSchema, answer, 'answer') as EnvironmentHook;

/** Plugins may be plain JavaScript, so the types alone prove nothing. */
function checked(schema: object, value: unknown, what: string): unknown {
  const violation = findViolation(schema, value);
  if (violation) throw new Error(`its ${what} is malformed: ${describeViolation(violation)}`);
  return value;
}
