import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { settingsText, requireUnicode, unreadable } from './parse.ts';

/** The variables of a launch.json entry's `envFile`. */
export function readEnvFile(file: string): Record<string, string> {
  try {
    return requireUnicode(parseEnv(settingsText(readFileSync(file))) as Record<string, string>);
  } catch (error) {
    throw unreadable(file, '', error);
  }
}
