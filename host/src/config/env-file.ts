import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { DebugError, decodeText, messageOf } from 'debugmcp-plugin-api';
import { brief } from '../common/text.ts';
import { isMisread, NOT_UNICODE } from './parse.ts';

/** The variables of a launch.json entry's `envFile`. */
export function readEnvFile(file: string): Record<string, string> {
  try {
    const text = decodeText(readFileSync(file));
    if (text.includes('\0')) throw new Error(NOT_UNICODE);
    // Node's parser takes a lone CR for no line end.
    const variables = parseEnv(text.replace(/\r\n?/g, '\n')) as Record<string, string>;
    const misread = Object.entries(variables).find((pair) => pair.some(isMisread));
    if (misread) throw new Error(`at ${brief(misread[0])}, ${NOT_UNICODE}`);
    return variables;
  } catch (error) {
    throw new DebugError('invalid_config', `${file}: ${messageOf(error)}.`);
  }
}
