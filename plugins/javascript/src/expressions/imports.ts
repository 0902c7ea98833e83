import { escapeRegExp } from '../scripts/paths.ts';

/** One name that a file imports. `member` is absent for the whole module. */
export interface Import {
  specifier: string;
  member?: string;
  /** The lines of its statement, counted from 0. */
  lines: [first: number, last: number];
}

/** A variable in which compiled code keeps a module. */
export interface Holder {
  name: string;
  specifier: string;
  offset: number;
}

const IMPORT = /(?<![\w$.])import\s+(?!type\s+[^\s,f])([\w$\s,*]*(?:\{[^}]*\})?)\s*from\s*["']([^"']+)/g;
const LOAD = String.raw`(?:await\s+)?(?:[\w$.]+\(|\(\)\s*=>\s*|/\*[^*]*\*/\s*){0,4}?(?:require|__vite_ssr_(?:dynamic_)?import__|import)\(\s*["']([^"']+)["']`;
const HOLDER = new RegExp(String.raw`(?<![\w$.])([\w$]+)\s*=\s*${LOAD}`, 'g');
const LOADED = new RegExp(
  String.raw`\b(?:const|let|var)\s+([\w$]+|\{[^{}]*\})\s*=\s*${LOAD}[^()\n;]*\)+(?:\.[\w$]+)*(?![\w$.()])`,
  'g',
);

/** By local name. The text may be TypeScript, which the parser does not take. */
export function importsIn(text: string): Map<string, Import> {
  const imports = new Map<string, Import>();
  let [line, counted] = [0, 0];
  for (const { 0: statement, 1: clause = '', 2: specifier = '', index } of text.matchAll(IMPORT)) {
    line += text.slice(counted, index).split('\n').length - 1;
    counted = index;
    const lines: Import['lines'] = [line, line + statement.split('\n').length - 1];
    const [outside = '', inside = ''] = clause.replace(/\/\/.*|\/\*[^]*?\*\//g, '').split(/[{}]/);
    for (const [, star, name = ''] of outside.matchAll(/(\*\s*as\s+)?([\w$]+)/g))
      imports.set(name, { specifier, member: star ? undefined : 'default', lines });
    for (const item of inside.split(',')) {
      const [, member, name = member] = /^\s*([\w$]+)(?:\s+as\s+([\w$]+))?\s*$/.exec(item) ?? [];
      if (name) imports.set(name, { specifier, member, lines });
    }
  }
  return imports;
}

export function holdersIn(source: string): Holder[] {
  return [...source.matchAll(HOLDER)].flatMap(({ 1: name = '', 2: specifier = '', index: offset }) => {
    // Sucrase keeps a default export in a second variable.
    const wrapper = new RegExp(`([\\w$]+) = _interopRequireDefault\\(${escapeRegExp(name)}\\)`);
    const second = name.startsWith('_') ? wrapper.exec(source.slice(offset, offset + 400))?.[1] : undefined;
    return [...(second ? [second] : []), name].map((each) => ({ name: each, specifier, offset }));
  });
}

/** The variables of a script that only stand for a module, or for one of its exports. */
export function importedNamesIn(source: string): Set<string> {
  const loaded = [...source.matchAll(LOADED)].flatMap(([, bound = '']) => bound.match(/[\w$]+(?![\w$]|\s*:)/g) ?? []);
  const wrapped = [...source.matchAll(/\bvar ([\w$]+) = _interopRequire\w+\(/g)].map(([, name = '']) => name);
  return new Set([...importsIn(source).keys(), ...loaded, ...wrapped]);
}
