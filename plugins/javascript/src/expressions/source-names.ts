import type { AnyNode } from 'acorn';
import { isFunction } from '../recorder/rewrite/nodes.ts';
import type { Place } from '../recorder/rewrite/places.ts';
import { escapeRegExp } from '../scripts/paths.ts';
import type { SourceMap } from '../scripts/source-map.ts';
import type { Position } from '../scripts/syntax.ts';
import { holdersIn, importsIn, type Import } from './imports.ts';
import { Expression, isFreeName } from './parse.ts';

/** A script, and the file that one of its places was compiled from. */
export interface Compiled {
  source: string;
  map: SourceMap | undefined;
  positionAt(offset: number): Position;
  path: string | undefined;
  /** Absent if that file cannot be read. */
  original: string | undefined;
}

/** What tsc, esbuild, Babel, Sucrase and Vite call a module that they have imported. */
const HOLDER = String.raw`import_[\w$]+|[\w$]+_\d+|_[a-zA-Z][\w$]*|__vi(?:te_ssr)?_import_\d+__|exports`;

/** What a compiler has made of the names that the source has at one place. */
export class SourceNames {
  readonly place: Place;
  readonly file: Compiled;
  /** The script's name for each variable in scope, by the source's. */
  readonly variables = new Map<string, string>();
  /** The other way round. */
  readonly originals = new Map<string, string>();
  #imports: Map<string, Import> | undefined;

  constructor(place: Place, file: Compiled) {
    this.place = place;
    this.file = file;
    for (const { name, start } of place.declarations) {
      const original = file.map?.nameAt(file.positionAt(start)) ?? name;
      if (!this.variables.has(original)) this.variables.set(original, name);
      if (!this.originals.has(name)) this.originals.set(name, original);
    }
  }

  get isTyped(): boolean {
    return !/\.[cm]?jsx?$/.test(this.file.path ?? '.js');
  }

  importOf(name: string): Import | undefined {
    return (this.#imports ??= importsIn(this.file.original ?? '')).get(name);
  }

  /** The script's code for a name: a variable, or a member of one, as in `import_cart.total`. */
  resolve(name: string): string | undefined {
    const variable = this.variables.get(name);
    if (variable === name) return name;
    const imported = this.importOf(name);
    // A map may give an import's name to the variable that holds its module.
    const isHolder = variable !== undefined && holdersIn(this.file.source).some((each) => each.name === variable);
    if (imported && (!variable || isHolder)) return this.#findImport(imported) ?? variable;
    return variable ?? (this.file.original === undefined ? this.#guess(name) : this.#findExport(name));
  }

  /** The expression with the script's names and syntax. One that does not parse stays as it is. */
  toGenerated(code: string): string {
    const expression = Expression.parse(`(${code}\n)`, this.isTyped);
    expression?.visit((node, ancestors) => {
      if (!isFreeName(node, ancestors)) return;
      const generated = this.resolve(node.name);
      if (generated && generated !== node.name) expression.replaceName(node, ancestors.at(-1), generated);
    });
    return expression?.toString().slice(1, -2) ?? code;
  }

  /** Vite, and some of Babel's plugins, change the specifier. */
  #findImport({ specifier, member, lines: [first, last] }: Import): string | undefined {
    const { source, map } = this.file;
    const all = holdersIn(source).filter(({ name }) => this.place.readiness(name));
    const lineOf = (offset: number): number => map?.toOriginal(this.file.positionAt(offset))?.line ?? -1;
    const codeOf = ({ name }: { name: string }): string => (member ? `${name}.${member}` : name);
    const isUsed = (code: string): boolean => new RegExp(`(?<![\\w$])${escapeRegExp(code)}(?![\\w$])`).test(source);
    const [codes = []] = [
      all.filter((each) => each.specifier === specifier),
      all.filter(({ offset }) => first <= lineOf(offset) && lineOf(offset) <= last),
      all.filter((each) => stemOf(each.specifier) === stemOf(specifier)),
    ]
      .filter((holders) => holders.length > 0)
      .map((holders) => holders.map(codeOf));
    return codes.find(isUsed) ?? (member === 'default' ? codes[0] : codes.at(-1));
  }

  /** An exported variable lives in `exports`, or in its namespace's object. */
  #findExport(name: string): string | undefined {
    const { source, original = '' } = this.file;
    const word = `${escapeRegExp(name)}(?![\\w$])`;
    if (!new RegExp(`\\bexport\\s+(?:const|let|var)\\b[^;]*?(?<![\\w$.])${word}`).test(original)) return undefined;
    const namespaces = this.place.ancestors.flatMap((node: AnyNode) => {
      const [param] = isFunction(node) ? node.params : [];
      return param?.type === 'Identifier' && original.includes(`namespace ${param.name.replace(/\d+$/, '')}`)
        ? param.name
        : [];
    });
    const isAssigned = (holder: string): boolean => new RegExp(`${escapeRegExp(holder)}\\.${word}\\s*=`).test(source);
    const holder = ['exports', ...namespaces].findLast(isAssigned);
    return holder && `${holder}.${name}`;
  }

  /** Without the source, only the script's own uses of the name tell. */
  #guess(name: string): string | undefined {
    if (name in globalThis) return undefined;
    const word = escapeRegExp(name);
    const forms = `(?:${HOLDER})\\.${word}|(?:import_${word}|${word}_\\d+|_${word}\\d*)\\.default`;
    return new RegExp(`(?<![\\w$.])(?:${forms})(?![\\w$])`).exec(this.file.source)?.[0];
  }
}

function stemOf(specifier: string): string {
  return specifier.replace(/(\/index)?\.\w+$|^node:/, '').replace(/.*\//, '');
}
