import type { DebugProtocol, Handlers, Variable, VariableMapper } from 'debugmcp-plugin-api';
import type { Helper, HelperVariable } from './helper.ts';

/** A frame's namespace, or a value that the helper holds. Either is read on the thread of that frame. */
interface Source {
  frameId: number | undefined;
  of: 'locals' | 'globals' | number;
}

/** Values through the helper: bounded previews, true paging, and identities. */
export class Variables {
  readonly #helper: Helper;
  #sources: Source[] = [];

  constructor(helper: Helper) {
    this.#helper = helper;
  }

  readonly mapper: VariableMapper = {
    scopes: async ({ id: frameId }, stock) => {
      if (!this.#helper.isReady) return stock();
      return [
        {
          name: 'Locals',
          presentationHint: 'locals',
          expensive: false,
          variablesReference: this.#refer({ frameId, of: 'locals' }),
        },
        { name: 'Globals', expensive: false, variablesReference: this.#refer({ frameId, of: 'globals' }) },
      ];
    },
    children: async (query, stock) => {
      const source = this.#sources[query.parent.variablesReference - 1];
      if (!source) return stock(query);
      const { frameId, of } = source;
      const { variables, total } = await (typeof of === 'number'
        ? this.#helper.call('children', [of, query.start, query.count], { frameId })
        : this.#helper.call('scope', [of, query.start, query.count], { frameId }));
      return { variables: variables.map((variable) => this.#toVariable(variable, frameId)), total };
    },
    each: (variable) => (variable.name === 'len()' ? undefined : variable),
  };

  readonly evaluate: NonNullable<Handlers['evaluate']> = async ({ expression, frameId, maxLength, timeout }) => {
    const result = await this.#helper.call('evaluate', [expression, maxLength ?? null], { frameId, timeout });
    return { ...this.#toVariable(result, frameId), result: result.value, printed: result.printed };
  };

  readonly setExpression: NonNullable<Handlers['setExpression']> = async ({ expression, value, frameId }) =>
    this.#toVariable(await this.#helper.call('assign', [expression, value], { frameId }), frameId);

  async returnValue({ id: frameId }: DebugProtocol.StackFrame): Promise<Variable | undefined> {
    const returned = this.#helper.isReady ? await this.#helper.call('return_value', [], { frameId }) : null;
    return returned ? this.#toVariable(returned, frameId) : undefined;
  }

  forget(): void {
    this.#sources = [];
  }

  #toVariable({ handle, special, ...variable }: HelperVariable, frameId: number | undefined): Variable {
    return {
      ...variable,
      variablesReference: handle === undefined ? 0 : this.#refer({ frameId, of: handle }),
      presentationHint: special ? { visibility: 'internal' } : undefined,
    };
  }

  #refer(source: Source): number {
    return this.#sources.push(source);
  }
}
