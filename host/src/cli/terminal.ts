// Keeps a program's text from acting on a terminal or a Markdown page.
import { styleText } from 'node:util';

/** Control characters are spelt out, so that a terminal does not obey them. */
export function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function oneLine(text: string): string {
  return inert(text).replaceAll('\n', '\\n');
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, inert(text)) : inert(text);
}

export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}text\n${inert(text).trimEnd()}\n${fence}`;
}
