import type { Value } from '../delve/api.ts';
import type { Sources } from '../source/sources.ts';
import type { Node } from '../source/syntax.ts';
import { splitLabel } from './loaded.ts';

/** How the source writes a flag. */
const BIT = /<<|^0[xXbBoO0-7]/;

/**
 * Delve names an integer by any constant of that value, or by any whose bits add up to it: `Green|Blue` for a colour
 * that is out of range. Only the source tells flags from a list, and a constant from another name for it.
 */
export async function checkedLabel(value: Value, sources: Sources): Promise<string> {
  const { label = '', number } = splitLabel(value);
  const prefix = value.type.replace(/\.[^.]*$/, '');
  const definitionOf = async (name: string): Promise<Node | undefined> => {
    const declaration = (await sources.find(prefix, name))[0]?.declaration;
    return declaration?.is === 'const' ? declaration.value : undefined;
  };
  const names = label.split('|');
  if (label.includes('.') || (names.length === 1 && sources.isStandard(prefix))) return value.value;
  const definitions = await Promise.all(names.map(definitionOf));
  if (names.length > 1) {
    const areFlags = definitions.every((each) => BIT.test(each?.text ?? ''));
    return areFlags ? `${names.join(' | ')} (${number})` : number;
  }
  const [definition] = definitions;
  return definition?.is === 'name' && definition.name !== 'iota' ? `${definition.name} (${number})` : value.value;
}
