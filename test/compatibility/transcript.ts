import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { assertFitsSchema } from '../reply-schemas.ts';

export const RELEASE = fileURLToPath(new URL('fixtures/0.1', import.meta.url));
const SCAFFOLDED = fileURLToPath(new URL('../../plugin-api/test/fixtures/api-1.0', import.meta.url));

/** Prose may be reworded, and the rest of these differ from run to run. Only their types are promised. */
const FREE_TEXT = /^(error|message|warning|truncation|description|notice|version|(mirrorT|t)oken|(cre|upd)atedAt)$/;
const FREE_NUMBERS = /^(variablesReference|frameId|port|debugServer|pid|timestamp)$/;

/** What the release's client script hears from a server. */
export async function transcriptOf(server: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'debugmcp-test-')));
  try {
    cpSync(join(RELEASE, 'project'), folder, { recursive: true });
    cpSync(SCAFFOLDED, join(folder, 'scaffolded'), { recursive: true });
    const options = { cwd: folder, env: { ...process.env, XDG_CONFIG_HOME: folder, NODE_TEST_CONTEXT: undefined } };
    const { stdout } = await promisify(execFile)(process.execPath, [join(RELEASE, 'client.mjs'), server], options);
    for (const { tool, reply } of JSON.parse(stdout).calls) assertFitsSchema(tool, reply);
    return JSON.parse(stdout.replaceAll(folder, 'PROJECT'), (key, value) => {
      if (typeof value === 'string' && FREE_TEXT.test(key)) return 'text';
      // A reference of 0 means that there is nothing to expand.
      if (typeof value === 'number' && value !== 0 && FREE_NUMBERS.test(key)) return 'number';
      if (key === 'stackFrames' || key === 'stack') return value.map((frame) => ({ ...frame, id: typeof frame.id }));
      return key === 'frame' ? { ...value, id: typeof value.id } : value;
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
