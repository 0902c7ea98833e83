import * as Type from 'typebox';
import { precompiled, type Schema } from '../common/schema.ts';
import type { Policy } from '../config/policy.ts';
import type { Catalog } from '../plugins/catalog.ts';
import type { Code } from '../safety/approval/approvals.ts';
import type { Session, SessionSetup } from '../session/session.ts';
import type { Sessions } from '../session/sessions.ts';

/** What a tool has to work with during one call. */
export interface Call {
  sessions: Sessions;
  policy: Policy;
  /** Fails unless the user allows whatever of this code the policy wants them asked about. */
  approve: (session: SessionSetup, code: Code[]) => Promise<void>;
  /** Reads the config and the plugin folders anew, so that a mended file or a new plugin needs no restart. */
  catalog: () => Promise<Catalog>;
  /** Set when the call left `sessionId` out, and so is about the whole family. */
  isUnaddressed?: boolean;
  /** Aborted when the client cancels the call. */
  signal: AbortSignal;
  progress: (message: string) => void;
}

/** `reads` leaves all as it is, `controls` moves the program or the session, and `changes` can alter or end it. */
export type Effect = 'reads' | 'controls' | 'changes';

/** One definition feeds the tool list, validation and the reference page. */
export interface Tool {
  name: string;
  description: string;
  effect: Effect;
  schema: Schema;
  /** The fields of its reply, for the reference page. */
  reply: string;
  run(args: Record<string, unknown>, call: Call): object | Promise<object>;
}

export type ArgumentsOf<Properties extends Type.TProperties> = Type.Static<Type.TObject<Properties>>;

type Definition<Properties, Run> = Omit<Tool, 'schema' | 'run'> & { arguments: Properties; run: Run };

export function defineTool<Properties extends Type.TProperties>(
  definition: Definition<Properties, (args: ArgumentsOf<Properties>, call: Call) => object | Promise<object>>,
): Tool {
  const { arguments: properties, run, ...rest } = definition;
  return { ...rest, schema: precompiled(closedObject(properties)) as Schema, run: run as Tool['run'] };
}

/** A tool that acts on the session that `sessionId` names, or on the only one. */
export function defineSessionTool<Properties extends Type.TProperties>(
  definition: Definition<
    Properties,
    (session: Session, args: ArgumentsOf<Properties>, call: Call) => object | Promise<object>
  >,
): Tool {
  const { arguments: properties, run, ...rest } = definition;
  return {
    ...rest,
    schema: precompiled(closedObject({ sessionId: text(), ...properties })) as Schema,
    run: ({ sessionId, ...args }, call) =>
      run(call.sessions.get(sessionId as string | undefined), args as ArgumentsOf<Properties>, {
        ...call,
        isUnaddressed: !sessionId,
      }),
  };
}

export function closedObject<Properties extends Type.TProperties>(
  properties: Properties,
  description?: string,
): Type.TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false, ...described(description) });
}

// Optional arguments, which nearly all are. Each schema is flat, because several clients reject anything else.

export function text(description?: string, bounds?: { maxLength: number }): Type.TOptional<Type.TString> {
  return Type.Optional(Type.String({ ...described(description), ...bounds }));
}

export function flag(description?: string): Type.TOptional<Type.TBoolean> {
  return Type.Optional(Type.Boolean(described(description)));
}

export function integer(
  description?: string,
  bounds?: { minimum?: number; maximum?: number },
): Type.TOptional<Type.TInteger> {
  return Type.Optional(Type.Integer({ ...described(description), ...bounds }));
}

export function texts(description?: string): Type.TOptional<Type.TArray<Type.TString>> {
  return Type.Optional(Type.Array(Type.String(), described(description)));
}

export function choice<const Values extends readonly string[]>(
  values: Values,
  description?: string,
): Type.TOptional<Type.TUnsafe<Values[number]>> {
  return Type.Optional(Type.Unsafe<Values[number]>({ type: 'string', enum: values, ...described(description) }));
}

export function record<Value = unknown>(
  description: string,
  values?: Schema,
): Type.TOptional<Type.TUnsafe<Record<string, Value>>> {
  const schema = { type: 'object', description, ...(values && { additionalProperties: values }) };
  return Type.Optional(Type.Unsafe<Record<string, Value>>(schema));
}

export function timeout(defaultMs: number, what = 'Wait'): Type.TOptional<Type.TInteger> {
  return integer(`${what}, ms (${defaultMs})`, { minimum: 0, maximum: 600_000 });
}

export const FROM_ZERO = { minimum: 0 };
export const FROM_ONE = { minimum: 1 };
export const EXPRESSION = { maxLength: 10_000 };

function described(description: string | undefined): { description?: string } {
  return description ? { description } : {};
}
