import { readdirSync, readFileSync } from 'node:fs';

/** The text of one of the Python files that run in the program's interpreter. */
export function runtimeText(name: string): string {
  return readFileSync(new URL(`../runtime/${name}.py`, import.meta.url), 'utf8');
}

export function runtimeNames(folder: string): string[] {
  const files = readdirSync(new URL(`../runtime/${folder}`, import.meta.url));
  return files.filter((file) => file.endsWith('.py')).map((file) => file.slice(0, -'.py'.length));
}

/** A Python string literal. pydevd turns the text `@LINE@` into a line break, so no `@` stays bare. */
export function literal(text: string): string {
  const escape = (character: string): string => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  return `"${text
    .replace(/[\\"]/g, '\\$&')
    .replaceAll('\n', '\\n')
    .replace(/[^ -?A-~]/gu, escape)}"`;
}
