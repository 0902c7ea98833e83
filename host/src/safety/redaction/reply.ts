import { isRecord } from '../../common/json.ts';
import type { Redactor } from './redactor.ts';

/** Lines of a program's source. */
const SOURCE_FIELDS = new Set(['lineContent', 'content', 'statement', 'condition', 'logMessage']);
const MARKER = /<redacted:([\w-]+)>/g;

/** A part of a reply that is the server's own, and is sent as it is. */
export class Own<Value> {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

/**
 * The last stop of every reply. Values and output are redacted once before, where their names and neighbours are known
 * and before they are cut to size; this covers all the rest, and says what was masked.
 */
export function redactReply<Reply extends object>(reply: Reply, redactor: Redactor): Reply {
  const kinds = new Set<string>();
  const visit = (value: unknown, key = ''): unknown => {
    if (value instanceof Own) return value.value;
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    if (isRecord(value) && !(value instanceof Date)) {
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [redactor.text(name), visit(item, name)]));
    }
    if (typeof value !== 'string') return value;
    const text = SOURCE_FIELDS.has(key) ? redactor.source(value) : redactor.text(value);
    for (const [, kind = ''] of text.matchAll(MARKER)) kinds.add(kind);
    return text;
  };
  const redacted = visit(reply) as Reply;
  if (kinds.size === 0) return redacted;
  return {
    ...redacted,
    redaction: { kinds: [...kinds], notice: 'Masked in this reply only; the program has the real values.' },
  };
}
