import { isAbsolute, resolve } from 'node:path';

const WILDCARDS: Record<string, string> = {
  '**/': '(?:.*/)?',
  '**': '.*',
  '*': '[^/]*',
  '?': '[^/]',
  '{': '(?:',
  '}': ')',
};

/**
 * A regular expression for the paths that a glob or a package's name means. It may begin at any folder, and takes in all
 * that lies below a folder that it names. `a.b` is also the package `a/b`.
 */
export function patternOf(given: string, root: string): string {
  const glob = (/^\.\.?[\\/]/.test(given) ? resolve(root, given) : given).replaceAll('\\', '/').replace(/\/+$/, '');
  const hasChoices = /^[^{}]*(\{[^{}]*\}[^{}]*)+$/.test(glob);
  const isName = /^[\w.-]+$/.test(glob);
  const body = glob.replace(/\*\*\/?|[^\w/]/gu, (part, at: number) => {
    if (isName && part === '.') return '[./]';
    if (isName && part === '-') return '[-_]';
    if (part === ',' && hasChoices && glob.lastIndexOf('{', at) > glob.lastIndexOf('}', at)) return '|';
    const wildcard = hasChoices || !'{}'.includes(part) ? WILDCARDS[part] : undefined;
    return wildcard ?? part.replace(/[.+^$()[\]{}|]/, '\\$&');
  });
  return `${isAbsolute(glob) ? '^' : '/'}${body}(?:/|$|\\.\\w+$)`;
}
