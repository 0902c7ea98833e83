import { DebugError, type LoggedValue } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';

export const LOGGED_LENGTH = 1024;

export type LogPart = { text: string } | { expression: string };

/** Splits `total is {a + b}` into text and expressions. `{{` and `}}` are plain braces. */
export function parseLogMessage(message: string): LogPart[] {
  const parts: LogPart[] = [];
  let text = '';
  for (let at = 0; at < message.length; at++) {
    const character = message.charAt(at);
    if ('{}'.includes(character) && message[at + 1] === character) at++;
    else if (character === '{') {
      const end = closingBrace(message, at);
      parts.push({ text }, { expression: message.slice(at + 1, end) });
      text = '';
      at = end;
      continue;
    }
    text += character;
  }
  return [...parts, { text }];
}

export function expressionsIn(parts: LogPart[]): string[] {
  return parts.flatMap((part) => ('expression' in part ? part.expression : []));
}

/** One line of output. A text loses its quotes. */
export function renderLogMessage(parts: LogPart[], values: string[]): string {
  let line = '';
  let next = 0;
  for (const part of parts) line += 'text' in part ? part.text : values[next++]?.replace(/^(["'])(.*)\1$/s, '$2');
  return `${line}\n`;
}

/** A value that an engine has logged, as the host's own evaluation would show it. */
export function showLogged(name: string, logged: LoggedValue, redactor: Redactor): string {
  if (typeof logged === 'string') return redactor.value({ name, value: logged }, LOGGED_LENGTH);
  return 'error' in logged ? `<${clip(logged.error, 200)}>` : redactor.value({ name, ...logged }, LOGGED_LENGTH);
}

function closingBrace(message: string, start: number): number {
  let depth = 0;
  for (let at = start; at < message.length; at++) {
    if (message[at] === '{') depth++;
    if (message[at] !== '}' || --depth > 0) continue;
    if (message.slice(start + 1, at).trim()) return at;
    break;
  }
  const cause = `\`logMessage\` has a { at character ${start + 1} that encloses no expression`;
  throw new DebugError('invalid_argument', cause, 'Write {name} for a value, and {{ for a plain brace.');
}
