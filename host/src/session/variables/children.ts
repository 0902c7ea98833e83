import type { ChildrenPage, ChildrenQuery, Variable } from 'debugmcp-plugin-api';
import type { Engine } from '../engine.ts';
import type { Stop } from '../stop.ts';

/** One page of what a scope or a value holds. */
export async function readChildren({ engine }: Stop, query: ChildrenQuery): Promise<ChildrenPage> {
  const { mapVariables } = engine.plan;
  const stock = (asked: ChildrenQuery): Promise<ChildrenPage> => readFromEngine(engine, asked);
  const page = await engine.hooks.call('mapVariables', () => mapVariables?.children?.(query, stock) ?? stock(query));
  return { ...page, variables: engine.redactor.mark(page.variables, query.parent) };
}

/** A collection's items come first and are paged by the engine. Named children follow, and are few. */
async function readFromEngine(engine: Engine, { parent, start, count }: ChildrenQuery): Promise<ChildrenPage> {
  const { variablesReference, indexedVariables: items = 0, namedVariables } = parent;
  const { mapVariables } = engine.plan;
  const read = async (part: { filter?: 'indexed' | 'named'; start?: number; count?: number }): Promise<Variable[]> => {
    const { variables } = await engine.request('variables', { variablesReference, ...part });
    return mapVariables?.each ? variables.flatMap((variable) => mapVariables.each?.(variable) ?? []) : variables;
  };

  const wanted = Math.min(count, items - start);
  const [indexed, named] = await Promise.all([
    wanted > 0 ? read({ filter: 'indexed', start, count: wanted }) : [],
    items === 0 ? read({}) : namedVariables ? read({ filter: 'named' }) : [],
  ]);
  // An engine that ignores paging sends everything.
  const page = indexed.length > wanted ? indexed.slice(start, start + wanted) : indexed;
  const namedPage = named.slice(Math.max(0, start - items), Math.max(0, start + count - items));
  return { variables: [...page, ...namedPage], total: items + named.length };
}
