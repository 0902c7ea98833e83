import { closest, distance } from 'fastest-levenshtein';
import { DataError } from '../data/place.ts';
import { REGISTERS } from '../generated/registers.ts';
import type { Item, Program } from '../program.ts';
import type { Constant } from '../source/declarations.ts';
import type { Name } from './syntax.ts';

const MAX_CANDIDATES = 10;

export class AmbiguousName extends DataError {}

/** The one item that a name means in a program. */
export function findItem(program: Program, name: Name): Item {
  const [item, ...others] = itemsNamed(program, name);
  if (!item) throw new DataError(`${name.join(' OF ')} ${whyAbsent(program, name)}`);
  if (others.length === 0) return item;
  const candidates = [item, ...others]
    .slice(0, MAX_CANDIDATES)
    .map((each) => [each.name, ...qualifiersOf(each)].join(' OF '));
  const more = others.length < MAX_CANDIDATES ? '' : `, and ${others.length + 1 - MAX_CANDIDATES} more`;
  throw new AmbiguousName(`${name.join(' OF ')} is ambiguous. It can be ${candidates.join(', or ')}${more}`);
}

/** A program's own items hide the GLOBAL ones of the programs around it. */
export function itemsNamed(program: Program, [word, ...qualifiers]: Name): Item[] {
  for (let scope: Program | undefined = program; scope; scope = scope.parent) {
    const isVisible = (item: Item): boolean => scope === program || item.isGlobal;
    const found = scope.data.named.get(word)?.filter((item) => isVisible(item) && isWithin(item, qualifiers));
    if (found?.length) return found;
  }
  return [];
}

export function findConstant(program: Program | undefined, word: string): Constant | undefined {
  return program && (program.data.constants.get(word) ?? findConstant(program.parent, word));
}

/** The names of the groups and the file around an item, innermost first. */
function qualifiersOf({ parent, file }: Item): string[] {
  if (!parent) return file ? [file] : [];
  return [parent.name, ...qualifiersOf(parent)].filter((name) => name !== 'FILLER');
}

function isWithin(item: Item, qualifiers: string[]): boolean {
  let matched = 0;
  for (const name of qualifiersOf(item)) if (name.toUpperCase() === qualifiers[matched]) matched++;
  return matched === qualifiers.length;
}

function whyAbsent(program: Program, name: Name): string {
  const [word] = name;
  if (program.specialNames?.switches.has(word)) return 'tests a switch, which only the runtime can read';
  if (word === 'WHEN-COMPILED') return 'is a literal of the compiler, and has no storage';
  if (REGISTERS.has(word) && !program.data.named.has(word))
    return `is a special register, and has no storage since ${program.name} never uses it`;
  return `is not defined in ${program.name}${hintFor(program, name)}`;
}

function hintFor({ data }: Program, [word, ...qualifiers]: Name): string {
  if (qualifiers.length > 0 && data.named.has(word)) return '';
  const beforeMinus = word.slice(0, Math.max(0, word.lastIndexOf('-')));
  if (data.named.has(beforeMinus) && /-\d+$/.test(word)) return ' (a minus needs a space on each side)';
  const nearest = data.named.size > 0 ? closest(word, [...data.named.keys()]) : undefined;
  return nearest && distance(word, nearest) <= Math.min(3, word.length / 2) ? ` (the nearest name is ${nearest})` : '';
}
