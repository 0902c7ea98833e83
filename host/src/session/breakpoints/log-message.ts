import { DebugError } from 'debugmcp-plugin-api';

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
