import type { Delve } from '../delve/client.ts';
import type { Packages } from '../engine/packages.ts';
import { escapeRegExp } from '../values/values.ts';

const MAX_CANDIDATES = 12;

/** The full name of the function that `name` means. Fails with the candidates if it is not plain which. */
export async function findFunction(name: string, delve: Delve, packages: Packages): Promise<string> {
  const wanted = plain(name);
  const lastPart = escapeRegExp(wanted.split('.').at(-1) ?? '');
  const { Funcs } = await delve.call('ListFunctions', { Filter: `(?i)\\.${lastPart}(\\[.*\\])?$` });
  const byPlainName = new Map<string, string>();
  // A method on a value also has a wrapper on the pointer, which sorts first and gives way.
  for (const full of (Funcs ?? []).toSorted()) byPlainName.set(plain(full), full);

  const matches = [...byPlainName]
    .filter(([each]) => each.endsWith(`.${wanted}`) || each.endsWith(`/${wanted}`))
    .map(([, full]) => full);
  const exact = byPlainName.get(wanted) ?? byPlainName.get(`main.${wanted}`);
  if (exact) return withoutTypeArguments(exact);
  const isUsers = await Promise.all(matches.map((full) => packages.isUsers(full)));
  const users = matches.filter((_, index) => isUsers[index]);
  // A bare name is never taken for one of the runtime's thousands.
  const likely = users.length > 0 || !wanted.includes('.') ? users : matches;
  if (likely.length === 1 && likely[0]) return withoutTypeArguments(likely[0]);

  const candidates = [likely, matches, [...byPlainName.values()]]
    .find(({ length }) => length > 0)
    ?.map(withoutTypeArguments);
  if (!candidates) throw new Error(`The program has no function ${name}. The linker drops those that nothing calls.`);
  const more = candidates.length > MAX_CANDIDATES ? `, and ${candidates.length - MAX_CANDIDATES} more` : '';
  throw new Error(`Say which function ${name} means: ${candidates.slice(0, MAX_CANDIDATES).join(', ')}${more}.`);
}

/** `main.(*Cart[int]).Add` is `main.Cart.Add`. */
export function plain(name: string): string {
  return withoutTypeArguments(name).replace(/[(*)]/g, '');
}

function withoutTypeArguments(name: string): string {
  return name.replace(/\[.*\]/, '');
}
