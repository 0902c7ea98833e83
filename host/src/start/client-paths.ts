import { mapTexts } from '../common/fields.ts';
import type { Schema } from '../common/schema.ts';
import type { Config } from '../config/config.ts';
import { rebase } from '../session/sources/path-mapping.ts';

/** A copy of arguments or of a reply, for a client that knows the workspace under another path. */
export function translatePaths<T>(
  schema: Schema,
  value: T,
  { clientRoot, workspaceRoot }: Config,
  to: 'server' | 'client',
): T {
  if (!clientRoot) return value;
  const roots: [string, string] = to === 'server' ? [clientRoot, workspaceRoot] : [workspaceRoot, clientRoot];
  return mapTexts(schema, value, (text, holds) => (holds === 'path' ? rebase(text, [roots]) : text));
}
