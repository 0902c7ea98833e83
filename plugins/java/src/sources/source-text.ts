import { readFileSync } from 'node:fs';
import { decodeText } from 'debugmcp-plugin-api';

const LITERAL_OR_COMMENT =
  /"""[^]*?(?<!\\)"""|"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'|(\/\/[^\r\n]*|\/\*[^]*?\*\/)/g;

export function withoutComments(text: string): string {
  return text.replace(LITERAL_OR_COMMENT, (match, comment?: string) => (comment ? ' ' : match));
}

/** Without comments and the contents of literals, and with every line in its place. */
export function codeOnly(text: string): string {
  return text.replace(LITERAL_OR_COMMENT, (match, comment?: string) =>
    match.replace(/[^\r\n]+/g, comment ? ' ' : '""'),
  );
}

/** Nothing for a file that cannot be read. */
export function readSource(path: string): string | undefined {
  try {
    // A script's first line is not Java.
    return decodeText(readFileSync(path)).replace(/^#!.*/, '');
  } catch {
    return undefined;
  }
}

/** Empty for the unnamed package. */
export function declaredPackage(text: string): string {
  return /^\s*package\s([^;]+);/.exec(withoutComments(text))?.[1]?.replace(/\s/g, '') ?? '';
}

/** Those that are not indented, as top-level classes are. */
export function declaredClasses(text: string): string[] {
  return text.match(/(?<=^(?:[a-z-]+ )*(?:class|interface|enum|record) )[\p{L}\p{N}_$]+/gmu) ?? [];
}

export interface Import {
  /** It ends in `*` for an import on demand. */
  name: string;
  isStatic: boolean;
}

export function declaredImports(text: string): Import[] {
  const found = withoutComments(text).matchAll(/(?<=^|;)\s*import\s+(static\s)?([^;]+)(?=;)/g);
  return [...found].map(([, isStatic, name = '']) => ({ name: name.replace(/\s/g, ''), isStatic: Boolean(isStatic) }));
}

/** Where a file belongs under a source root, which is all that a class knows of its source. */
export function sourceKey(packageName: string, fileName: string): string {
  return [...packageName.split('.').filter(Boolean), fileName].join('/');
}
