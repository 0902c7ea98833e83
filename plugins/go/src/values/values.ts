import type { ChildrenPage, ChildrenQuery, DebugProtocol, Handles, Variable } from 'debugmcp-plugin-api';
import { ARGUMENT, Kind, SHADOWED, type Scope, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { byAddress, entriesOf, isCut, isNil } from './loaded.ts';
import type { Presenter } from './presenter.ts';
import { preview, PREVIEW, typeOf } from './preview.ts';

export type Pager = (start: number, count: number) => Promise<ChildrenPage>;

/** A value, and an expression that loads more of it. */
interface Placed {
  value: Value;
  scope: Scope;
  expression: string;
}

type Unnamed = Omit<Placed, 'expression'>;

/** Delve has one limit for the items at every level, so a long page cannot go as deep as a preview. */
const PAGE = { ...PREVIEW, MaxVariableRecurse: 1 };

/** Scopes and values, which are read from the program a page at a time. */
export class Values {
  readonly #delve: Delve;
  readonly #pagers: Handles<Pager>;
  readonly #presenter: Presenter;

  constructor(delve: Delve, pagers: Handles<Pager>, presenter: Presenter) {
    this.#presenter = presenter;
    this.#delve = delve;
    this.#pagers = pagers;
  }

  scopes(scope: Scope, importPath: string): DebugProtocol.Scope[] {
    const locals = this.#list(() => this.#locals(scope));
    const globals = this.#list(() => this.#globals(scope, importPath));
    return [
      { name: 'Locals', presentationHint: 'locals', variablesReference: locals, expensive: false },
      { name: 'Globals', variablesReference: globals, expensive: true },
    ];
  }

  children({ parent, start, count }: ChildrenQuery): Promise<ChildrenPage> {
    return this.#pagers.get(parent.variablesReference)(start, count);
  }

  /** With `maxLength`, the value is whole if it fits. */
  async describe(name: string, placed: Unnamed & { expression?: string }, maxLength?: number): Promise<Variable> {
    const { value, scope, expression = byAddress(value) } = placed;
    const { text, isCut: isShort } = await this.#presenter.present(value, maxLength);
    const content = contentOf({ value, scope, expression });
    const target = value.kind === Kind.interface ? value.children[0] : value;
    return {
      name,
      value: text,
      type: typeOf(value),
      truncated: (maxLength ? isShort : target && isCut(target)) || undefined,
      identity: target && identityOf(target),
      variablesReference: content ? this.#pagers.add((start, count) => this.#page(content, start, count)) : 0,
    };
  }

  /** What a call returned. Several results make a tuple. */
  async describeResults(results: Value[], scope: Scope, maxLength?: number): Promise<Variable | undefined> {
    const parts = await Promise.all(
      results.map((value, index) =>
        this.describe(value.name.replace(/^~r.*/, `[${index}]`), { value, scope }, maxLength),
      ),
    );
    if (parts.length < 2) return parts[0];
    return {
      name: 'results',
      value: `(${parts.map(({ value }) => value).join(', ')})`,
      type: `(${parts.map(({ type }) => type).join(', ')})`,
      truncated: parts.some(({ truncated }) => truncated) || undefined,
      variablesReference: this.#list(async () => parts),
    };
  }

  #list(read: () => Promise<Variable[]>): number {
    return this.#pagers.add(async (start, count) => {
      const all = await read();
      return { variables: all.slice(start, start + count), total: all.length };
    });
  }

  async #locals(scope: Scope): Promise<Variable[]> {
    const describe = async (value: Value): Promise<Variable> => {
      const { name, flags } = value;
      // The compiler names the results that the source does not.
      if (flags & SHADOWED || /^[~.#]/.test(name)) {
        const hidden = await this.describe(flags & SHADOWED ? `(${name})` : name, { value, scope });
        return { ...hidden, presentationHint: { visibility: 'internal' } };
      }
      const variable = await this.describe(name, { value, scope, expression: name });
      return { ...variable, isArgument: (flags & ARGUMENT) !== 0 };
    };
    const values = await this.#delve.variables(scope, PREVIEW);
    const variables = await Promise.all(values.map(describe));
    const digests = await this.#presenter.digests(values);
    return variables.map((variable, index) => ({ ...variable, digest: digests[index] }));
  }

  async #globals(scope: Scope, importPath: string): Promise<Variable[]> {
    const Filter = `^${escapeRegExp(importPath)}\\.[^.]+$`;
    const { Variables } = await this.#delve.call('ListPackageVars', { Filter, Cfg: PREVIEW });
    return Promise.all(
      (Variables ?? []).map((value) => this.describe(value.name.slice(importPath.length + 1), { value, scope })),
    );
  }

  async #page({ value, scope, expression }: Placed, start: number, count: number): Promise<ChildrenPage> {
    const child = (name: string, item: Value, path?: string): Promise<Variable> =>
      this.describe(name, { value: item, scope, expression: path });
    if (![Kind.array, Kind.slice, Kind.map].some((kind) => kind === value.kind)) {
      const config = { ...PREVIEW, MaxStructFields: -1 };
      const { children } = await (value.load?.(config) ?? this.#delve.evaluate(scope, expression, config));
      const variables = children.slice(start, start + count).map((field) => {
        if (value.kind === Kind.pointer) return child('*', field, `*(${expression})`);
        return child(field.name, field, value.kind === Kind.struct ? `(${expression}).${field.name}` : undefined);
      });
      return { variables: await Promise.all(variables), total: children.length };
    }

    const total = value.len;
    const end = Math.min(start + count, total);
    if (start >= end) return { variables: [], total };
    const config = end - start > PREVIEW.MaxArrayValues ? { ...PAGE, MaxArrayValues: end - start } : PREVIEW;
    const isMap = value.kind === Kind.map;
    const slice = `(${expression})[${start}:${isMap ? '' : end}]`;
    const part = await (value.load?.(config, start) ?? this.#delve.evaluate(scope, slice, config));
    const variables = isMap
      ? entriesOf(part).map(([key, item]) => child(preview(key), item))
      : part.children.map((item, index) => child(`[${start + index}]`, item, `(${expression})[${start + index}]`));
    return { variables: (await Promise.all(variables)).slice(0, end - start), total };
  }
}

/** What opening a value shows. That looks through an interface, and through a pointer to something with parts. */
function contentOf(placed: Placed): Placed | undefined {
  const { value, scope, expression } = placed;
  const [inner] = value.children;
  if (value.unreadable || isNil(value)) return undefined;
  switch (value.kind) {
    case Kind.interface:
      return inner && contentOf({ value: inner, scope, expression: `(${expression}).(data)` });
    case Kind.pointer:
      if (!inner || inner.onlyAddr) return placed;
      return inner.kind === Kind.pointer ? placed : contentOf({ value: inner, scope, expression: `*(${expression})` });
    case Kind.chan:
      return placed;
    case Kind.struct:
      return value.len > 0 || value.onlyAddr ? placed : undefined;
    case Kind.array:
    case Kind.slice:
    case Kind.map:
      return value.len > 0 ? placed : undefined;
    default:
      return undefined;
  }
}

function identityOf(value: Value): string | undefined {
  if (isNil(value)) return undefined;
  if (value.kind === Kind.pointer) return `${value.type} ${value.children[0]?.addr}`;
  return value.kind === Kind.map ? `${value.type} ${value.base}` : undefined;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
