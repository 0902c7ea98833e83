// Builders for the schemas of arguments and replies. Each is flat, because several clients reject anything else.
import * as Type from 'typebox';
import { isRecord } from './json.ts';
import type { Holds, Schema } from './schema.ts';

export type Fields = Type.TProperties;
export type ValuesOf<Properties extends Fields> = Type.Static<Type.TObject<Properties>>;
type Bounds = Partial<Record<'minimum' | 'maximum' | 'maxLength', number>>;

export const FROM_ZERO = { minimum: 0 };
export const FROM_ONE = { minimum: 1 };
export const MAX_TEXT = 10_000;

export function closedObject<Properties extends Fields>(
  properties: Properties,
  description?: string,
): Type.TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false, ...described(description) });
}

// The rest are optional, as nearly every field is.

export function required<Field extends Type.TSchema>(field: Type.TOptional<Field>): Type.TUnsafe<Type.Static<Field>> {
  // A spread leaves out TypeBox's own marks.
  return Type.Unsafe<Type.Static<Field>>({ ...field });
}

export function text(description?: string, bounds: Bounds = { maxLength: MAX_TEXT }): Type.TOptional<Type.TString> {
  return Type.Optional(Type.String({ ...described(description), ...bounds }));
}

export const path = textThatHolds('path');
export const sourceText = textThatHolds('source');
export const programData = textThatHolds('data');

export function flag(description?: string): Type.TOptional<Type.TBoolean> {
  return Type.Optional(Type.Boolean(described(description)));
}

export function integer(description?: string, bounds?: Bounds): Type.TOptional<Type.TInteger> {
  return Type.Optional(Type.Integer({ ...described(description), ...bounds }));
}

export function timeout(defaultMs: number | string, what = 'Wait'): Type.TOptional<Type.TInteger> {
  return integer(`${what}, ms (${defaultMs})`, { minimum: 0, maximum: 600_000 });
}

export function choice<const Values extends readonly string[]>(
  values: Values,
  description?: string,
): Type.TOptional<Type.TUnsafe<Values[number]>> {
  return Type.Optional(Type.Unsafe<Values[number]>({ type: 'string', enum: values, ...described(description) }));
}

export function list<Item extends Type.TSchema>(
  item: Item,
  description?: string,
  bounds?: { maxItems: number },
): Type.TOptional<Type.TArray<Item>> {
  return Type.Optional(Type.Array(item, { ...described(description), ...bounds }));
}

export function group<Properties extends Fields>(
  properties: Properties,
  description?: string,
): Type.TOptional<Type.TObject<Properties>> {
  return Type.Optional(closedObject(properties, description));
}

/** An object with keys of the caller's or the program's choice. */
export function record<Value = unknown>(
  description?: string,
  values?: Schema,
): Type.TOptional<Type.TUnsafe<Record<string, Value>>> {
  const schema = { type: 'object', ...described(description), ...(values && { additionalProperties: values }) };
  return Type.Optional(Type.Unsafe<Record<string, Value>>(schema));
}

/** A copy of a value with `change` applied to each marked text. What the schema does not describe counts as data. */
export function mapTexts<T>(schema: Schema | undefined, value: T, change: (text: string, holds: Holds) => string): T {
  if (typeof value === 'string') {
    const holds = schema ? schema.holds : 'data';
    return holds ? (change(value, holds) as T) : value;
  }
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(schema?.items, item, change)) as T;
  if (!isRecord(value)) return value;
  const properties = schema?.properties ?? {};
  const entries = Object.entries(value).map(([key, item]) =>
    Object.hasOwn(properties, key)
      ? [key, mapTexts(properties[key], item, change)]
      : [change(key, 'data'), mapTexts(undefined, item, change)],
  );
  return Object.fromEntries(entries) as T;
}

function textThatHolds(holds: Holds): (description?: string) => Type.TOptional<Type.TString> {
  return (description) => Type.Optional(Type.String({ ...described(description), holds, maxLength: MAX_TEXT }));
}

function described(description: string | undefined): { description?: string } {
  return description ? { description } : {};
}
