import { createRequire } from 'node:module';
import type { DefinedError, ValidateFunction } from 'ajv';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { brief, nearest } from './text.ts';

/** The part of JSON Schema that the host reads for itself. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: boolean | Schema;
  required?: string[];
  /** Ours: the option names a command or code that the engine will run. */
  runsCode?: boolean;
  /** Ours: what a text is, for redaction and path translation. */
  holds?: Holds;
}

export type Holds = 'path' | 'source' | 'data';

export interface Violation {
  /** The keys that lead to the offending value. */
  path: string[];
  problem: string;
}

/** A function, which JSON Schema has no type for. */
export const Callable = Type.Unsafe<(...args: never[]) => unknown>({ callable: true });

export const PRECOMPILED = new Set<object>();

/** Has the build compile a schema's validator, so that checking it needs no Ajv. Call it while a module loads. */
export function precompiled<Given extends object>(schema: Given): Given {
  PRECOMPILED.add(schema);
  return schema;
}

/** The first way in which a value breaks a schema. */
export function findViolation(schema: object, value: unknown): Violation | undefined {
  const validate = validatorOf(schema);
  const error = validate(value) ? undefined : (validate.errors?.[0] as DefinedError);
  return error && explain(error, schema, value);
}

export function describeViolation({ path, problem }: Violation): string {
  return `${keyName(path)} ${problem}`;
}

const load = createRequire(import.meta.url);

const validators = new Map<string, ValidateFunction>();

/** Only a schema that the build did not see, which is a plugin's, loads Ajv. */
function validatorOf(schema: object): ValidateFunction {
  const { files } = load('./validation/precompiled.ts') as typeof import('./validation/precompiled.ts');
  const text = JSON.stringify(schema);
  const file = files[text];
  const validate =
    validators.get(text) ?? (file ? (load(`./validation/${file}`) as ValidateFunction) : compileNow(schema));
  validators.set(text, validate);
  return validate;
}

function compileNow(schema: object): ValidateFunction {
  const { compile } = load('./validation/ajv.ts') as typeof import('./validation/ajv.ts');
  try {
    return compile(schema);
  } catch (error) {
    throw new DebugError(
      'plugin_error',
      `A plugin's schema is broken (${brief(messageOf(error))})`,
      'Tell its author.',
    );
  }
}

function explain(error: DefinedError, schema: object, value: unknown): Violation {
  const path = keysOf(error.instancePath);
  switch (error.keyword) {
    case 'additionalProperties': {
      const key = error.params.additionalProperty;
      const parent = follow(schema, keysOf(decodeURIComponent(error.schemaPath)).slice(0, -1)) as Schema | undefined;
      return { path: [...path, key], problem: unknownKey(key, Object.keys(parent?.properties ?? {})) };
    }
    case 'required':
      return { path: [...path, error.params.missingProperty], problem: 'is required' };
    case 'enum':
      return { path, problem: `must be one of: ${error.params.allowedValues.join(', ')}` };
    case 'const':
      return { path, problem: `must be ${JSON.stringify(error.params.allowedValue)}` };
    case 'type': {
      const given = sample(follow(value, path));
      return { path, problem: `must be of type ${[error.params.type].flat().join(' or ')}, not ${given}` };
    }
    default:
      return { path, problem: error.message?.replace('NOT', 'not') ?? 'is not valid' };
  }
}

/** The keys of a JSON pointer. */
function keysOf(pointer: string): string[] {
  const [, ...keys] = pointer.split('/');
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function follow(root: unknown, keys: string[]): unknown {
  return keys.reduce((holder, key) => (holder as Record<string, unknown> | undefined)?.[key], root);
}

/** `["plugins", "0", "version"]` reads `plugins[0].version`, in backquotes. */
function keyName(path: string[]): string {
  const name = path.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)).join('');
  return name ? `\`${brief(name.replace(/^\./, ''))}\`` : 'the top level';
}

function unknownKey(key: string, known: string[]): string {
  const guess = nearest(key, known);
  return guess ? `is not known. Did you mean \`${guess}\`? Known: ${known.join(', ')}` : 'is not known. Leave it out';
}

function sample(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : brief(String(JSON.stringify(value)), 40);
}
