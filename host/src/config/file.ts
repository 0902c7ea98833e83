import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DebugError, decodeText, messageOf } from 'debugmcp-plugin-api';
import { isRecord } from '../common/json.ts';
import { describeViolation, findViolation, type Violation } from '../common/schema.ts';
import { lineAt } from '../common/text.ts';
import { parseJson, parseYaml, SyntaxProblem, type Parsed } from './parse.ts';
import { CODE_ENDINGS } from './places.ts';
import { ConfigFile } from './schema.ts';

export interface LoadedFile {
  path: string;
  content: ConfigFile;
  /** Words a problem with one of the file's keys, with the file and the line. */
  describe(violation: Violation): string;
}

export function isCode(path: string): boolean {
  return CODE_ENDINGS.includes(extname(path));
}

/** Reads and checks a config file. One that is code gets run, so the caller decides on trust first. */
export async function loadFile(path: string): Promise<LoadedFile> {
  let text = '';
  const place = (offset: number | undefined): string =>
    offset === undefined ? path : `${path}:${lineAt(text, offset)}`;

  let parsed: Parsed;
  try {
    text = decodeText(readFileSync(path));
    parsed = await parse(path, text);
  } catch (error) {
    throw broken(`${place(error instanceof SyntaxProblem ? error.offset : undefined)}: ${messageOf(error)}`);
  }

  const describe = (violation: Violation): string => {
    const keys = violation.path.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
    // A key that is missing has no line, so its parent's stands in.
    const offset = parsed.offsetOf(keys) ?? parsed.offsetOf(keys.slice(0, -1));
    return `${place(offset)}: ${describeViolation(violation)}`;
  };
  const content = parsed.value ?? {};
  const violation = findViolation(ConfigFile, content);
  if (violation) throw broken(describe(violation));
  return { path, content, describe };
}

function broken(problem: string): DebugError {
  return new DebugError('invalid_config', `${problem}. Mend the file and try again; the server needs no restart.`);
}

async function parse(path: string, text: string): Promise<Parsed> {
  if (isCode(path)) return { value: await importConfig(path, text), offsetOf: () => undefined };
  const isJson = extname(path).startsWith('.json') || (!extname(path) && /^\s*[{/]/.test(text));
  if (!isJson) return parseYaml(text);
  const json = parseJson(text);
  if (basename(path) !== 'package.json') return json;
  const value = isRecord(json.value) ? json.value.debugmcp : undefined;
  return { value, offsetOf: (keys) => json.offsetOf(['debugmcp', ...keys]) };
}

async function importConfig(path: string, text: string): Promise<unknown> {
  if (path.endsWith('ts') && !('typescript' in process.features && process.features.typescript)) {
    throw new Error('a TypeScript config needs Node 22.18 or later. Use that, or a .js or .json config');
  }
  // Node keeps a module by its URL and, for CommonJS, by its path. An edit must get past both.
  delete createRequire(path).cache[path];
  const version = Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(text))).toString('hex');
  const module = (await import(`${pathToFileURL(path).href}?${version}`)) as { default?: unknown };
  if (module.default === undefined) throw new Error('it has no default export');
  return module.default;
}
