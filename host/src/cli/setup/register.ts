import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../common/json.ts';
import { lineAt } from '../../common/text.ts';
import { SyntaxProblem } from '../../config/parse.ts';
import type { Client } from './clients.ts';
import type { Format } from './format.ts';
import { NAME } from './installation.ts';

type Content = Record<string, unknown>;

/** The text of a client's file, with an entry that runs this command. All else in it stays, byte for byte. */
export function register(
  original: string,
  format: Format,
  client: Client,
  command: string[],
  variables: string[] = [],
): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.slice(bom.length);
  const content = parse(text, format);
  const path = [...client.section(content), NAME];
  const existing = objectAt(content, path);
  const wanted = { ...client.entry([...command, ...flagsIn(existing)]), ...(!existing && client.defaults) };
  if (client.variablesKey && variables.length > 0) {
    wanted[client.variablesKey] = [...new Set([existing?.[client.variablesKey] ?? [], variables].flat())];
  }

  for (const [key, value] of Object.entries(wanted)) {
    if (!isDeepStrictEqual(existing?.[key], value)) text = format.set(text, [...path, key], value);
  }
  for (const [name, value] of Object.entries(client.env ?? {})) {
    if (objectAt(content, [...path, 'env'])?.[name] === undefined)
      text = format.set(text, [...path, 'env', name], value);
  }
  // Of a key that is there twice, an edit finds the first and a client reads the last.
  const written = objectAt(parse(text, format), path);
  if (Object.entries(wanted).some(([key, value]) => !isDeepStrictEqual(written?.[key], value))) {
    throw new Error(`it repeats a key of ${path.join('.')}. Merge the two`);
  }
  return bom + text;
}

function parse(text: string, format: Format): Content {
  let content: unknown;
  try {
    content = format.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    const line = lineAt(text, error.offset);
    throw new Error(`line ${line} is ${error.message}. Fix it`, { cause: error });
  }
  if (content === undefined || isRecord(content)) return content ?? {};
  throw new Error('it does not hold an object. Fix it');
}

function objectAt(content: Content, path: string[]): Content | undefined {
  let object = content;
  for (const [index, key] of path.entries()) {
    const next = object[key];
    if (next === undefined) return undefined;
    if (!isRecord(next)) throw new Error(`its ${path.slice(0, index + 1).join('.')} is not an object. Fix it`);
    object = next;
  }
  return object;
}

/** What the user gave an earlier installation, such as `--tools core`. An entry of any other kind is not ours to replace. */
function flagsIn(entry: Content = {}): string[] {
  const words = [entry.command ?? [], entry.args ?? []].flat().map(String);
  if (words.length === 0 && !('url' in entry)) return [];
  const ours = words.findIndex((word) => /(^|[\\/])debugmcp(\.js|\.cmd|@[^\\/]+)?$/.test(word));
  const isLocal = ours === 0 || /(^|[\\/])(node|nodejs|npx)(\.exe|\.cmd)?$/i.test(words[0] ?? '');
  if (ours >= 0 && isLocal) return words.slice(ours + 1);
  throw new Error(`its "${NAME}" entry is not a local installation of debugmcp. Rename or remove that entry`);
}
