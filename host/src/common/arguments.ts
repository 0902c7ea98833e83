import { DebugError } from 'debugmcp-plugin-api';
import { isRecord } from './json.ts';
import { describeViolation, findViolation, type Schema } from './schema.ts';

/** Arguments as the schema wants them, or an error that names the one at fault. */
export function checkArguments(schema: Schema, given: unknown, path: string[] = []): Record<string, unknown> {
  const args = normalize(schema, given ?? {});
  const violation = findViolation(schema, args);
  if (!violation) return args as Record<string, unknown>;
  const problem = describeViolation({ ...violation, path: [...path, ...violation.path] });
  throw new DebugError('invalid_argument', `The argument ${problem}.`);
}

/**
 * Reads values the way models mean them: "12" for 12, JSON text for an object, and null or "" for an argument
 * left out. What cannot be read so stays as it is, for validation to refuse.
 */
export function normalize(schema: Schema, value: unknown): unknown {
  switch (schema.type) {
    case 'integer':
    case 'number':
      return typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case 'boolean':
      return typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value;
    case 'string':
      return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
    case 'array': {
      const items = fromJsonText(value);
      return Array.isArray(items) ? items.map((item) => normalize(schema.items ?? {}, item)) : value;
    }
    case 'object': {
      const members = fromJsonText(value);
      return isRecord(members) ? normalizeMembers(schema, members) : value;
    }
    default:
      return value;
  }
}

function normalizeMembers({ properties, additionalProperties }: Schema, members: Record<string, unknown>): object {
  const other = isRecord(additionalProperties) ? additionalProperties : {};
  // In a free-form map, such as an environment, an empty text is a value.
  const given = Object.entries(members).filter(([, value]) => value !== null && (value !== '' || !properties));
  const schemaOf = (key: string): Schema => (properties && Object.hasOwn(properties, key) && properties[key]) || other;
  return Object.fromEntries(given.map(([key, value]) => [key, normalize(schemaOf(key), value)]));
}

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
