import { mapTexts } from '../../common/fields.ts';
import { withoutColours } from '../../common/noise.ts';
import type { Schema } from '../../common/schema.ts';
import type { Redactor } from './redactor.ts';

const MARKER = /<redacted:([\w-]+)>/g;
const METHODS = { data: 'text', source: 'source', path: 'path' } as const;

/**
 * The last pass over every reply. Values and output are redacted once before, where their names and neighbours are known
 * and before they are cut to size. This covers the rest and what was learnt meanwhile, and says what was masked.
 */
export function redactReply<Reply extends object>(schema: Schema | undefined, reply: Reply, redactor: Redactor): Reply {
  const kinds = new Set<string>();
  const redacted = mapTexts(schema, reply, (text, holds) => {
    const masked = redactor[METHODS[holds]](holds === 'data' ? withoutColours(text) : text);
    for (const [, kind = ''] of masked.matchAll(MARKER)) kinds.add(kind);
    return masked;
  });
  if (kinds.size === 0) return redacted;
  return {
    ...redacted,
    redaction: { kinds: [...kinds], notice: 'Masked in this reply only; the program has the real values.' },
  };
}
