import { parse, resolve } from 'node:path';
import type { Options } from '../options.ts';

/** One file that a run of cobc makes, and how. */
export interface Product {
  kind: 'executable' | 'module' | 'object';
  path: string;
  inputs: string[];
  /** Whether its first source is a main program. */
  isMain: boolean;
  options: Pick<Options, 'format' | 'std'> & { copybookPaths: string[]; cobcFlags: string[] };
}

const TAKES_VALUE = /^-(?:[oILlDKAQtT]|ext|std|conf|M[TF])$/;
const JOINED = /^(-[oILlDK])(.+)$|^-(-?(?:std|conf|ext))=(.*)$/;
const MAKES_NOTHING = /^--?(?:[ECSVhib]|fsyntax-only|version|help|info|list-.*)$/;
/** These choose what is written, and do not change what the program does. */
const LEFT_OUT =
  /^--?(?:[xmcgqvwjsXP]+|[OW].*|[jP]=.*|job.*|save-temps.*|verbose.*|Xref|t.*|T.*|M.*|f(?:no-)?gen-c-.*)$/;

/** What these arguments of cobc's make. */
export function productsOf(args: string[], cwd: string): Product[] {
  if (args.some((each) => MAKES_NOTHING.test(each))) return [];
  const options: Product['options'] = { copybookPaths: [], cobcFlags: [] };
  const inputs: string[] = [];
  let output: string | undefined;
  for (const [flag, value] of flagsOf(args)) {
    if (!flag.startsWith('-')) inputs.push(resolve(cwd, flag));
    else if (/^--?(free|F|fixed)$/.test(flag)) options.format = flag.endsWith('fixed') ? 'fixed' : 'free';
    else if (value === undefined) options.cobcFlags.push(...(LEFT_OUT.test(flag) ? [] : [flag]));
    else if (flag === '-o') output = resolve(cwd, value);
    else if (flag === '-std') options.std = value;
    else if (flag === '-I') options.copybookPaths.push(resolve(cwd, value));
    else if (flag === '-L' || flag === '-conf') options.cobcFlags.push(flag, resolve(cwd, value));
    else if (!LEFT_OUT.test(flag)) options.cobcFlags.push(flag, value);
  }

  const has = (letter: string): boolean => args.some((each) => /^-[xmcgqvwj]+$/.test(each) && each.includes(letter));
  const named = (input: string, ending: string): string => output ?? resolve(cwd, parse(input).name + ending);
  const [first] = inputs;
  if (first && has('x') && !has('c'))
    return [{ kind: 'executable', path: named(first, ''), inputs, isMain: true, options }];
  const [kind, ending] = has('c') ? (['object', '.o'] as const) : (['module', '.so'] as const);
  return inputs.map((input) => ({
    kind,
    path: named(input, ending),
    inputs: [input],
    isMain: has('x') && input === first,
    options,
  }));
}

function* flagsOf(args: string[]): Generator<[flag: string, value?: string]> {
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, short, joined, long, assigned] = JOINED.exec(word) ?? [];
    if (TAKES_VALUE.test(word)) yield [word, rest.shift() ?? ''];
    else if (long) yield [`-${long.replace(/^-/, '')}`, assigned];
    else yield short ? [short, joined] : [word];
  }
}
