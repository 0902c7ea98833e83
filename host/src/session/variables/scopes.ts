import type { DebugProtocol, Variable } from 'debugmcp-plugin-api';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';
import { readChildren } from './children.ts';

/** More variables than any function has. */
const WHOLE_SCOPE = 10_000;

function readScopes({ engine }: Stop, { raw }: Frame): Promise<DebugProtocol.Scope[]> {
  const { mapVariables } = engine.plan;
  const stock = async (): Promise<DebugProtocol.Scope[]> =>
    (await engine.request('scopes', { frameId: raw.id })).scopes;
  return engine.hooks.call('mapVariables', () => mapVariables?.scopes?.(raw, stock) ?? stock());
}

export async function listScopes(
  stop: Stop,
  frame: Frame,
): Promise<{ name: string; variablesReference: number; expensive: boolean }[]> {
  return (await readScopes(stop, frame)).map((parent) => ({
    name: parent.name,
    variablesReference: stop.references.idOf({ parent, ancestors: [] }),
    expensive: Boolean(parent.expensive),
  }));
}

/** A function's arguments and the variables of its enclosing blocks. An inner name hides an outer one. */
export async function readLocals(stop: Stop, frame: Frame): Promise<{ scopeName?: string; variables: Variable[] }> {
  const scopes = await readScopes(stop, frame);
  const marked = scopes.filter(
    ({ presentationHint }) => presentationHint === 'locals' || presentationHint === 'arguments',
  );
  const local = marked.length > 0 ? marked : scopes.slice(0, 1).filter(({ expensive }) => !expensive);
  const pages = await Promise.all(local.map((parent) => readChildren(stop, { parent, start: 0, count: WHOLE_SCOPE })));
  const byName = new Map<string, Variable>();
  const hasArgumentScope = local.some(({ presentationHint }) => presentationHint === 'arguments');
  pages.forEach(({ variables }, index) => {
    const isArgument = hasArgumentScope ? local[index]?.presentationHint === 'arguments' : undefined;
    for (const variable of variables)
      if (!byName.has(variable.name)) byName.set(variable.name, { isArgument, ...variable });
  });
  return { scopeName: local.at(-1)?.name, variables: [...byName.values()] };
}

/** Asks the plugin for each name that the listed locals lack. */
export async function findUnlisted(
  { engine }: Stop,
  { raw }: Frame,
  names: string[],
  listed: Variable[],
): Promise<Variable[]> {
  const { mapVariables } = engine.plan;
  const found: Variable[] = [];
  for (const name of names.filter((wanted) => listed.every((each) => each.name !== wanted))) {
    const variable = await engine.hooks.call('mapVariables', () => mapVariables?.find?.(name, raw));
    if (variable) found.push({ ...variable, name });
  }
  return found;
}

export function isSpecial({ presentationHint }: Variable): boolean {
  return presentationHint?.visibility === 'internal';
}
