import type { ChildrenPage, ChildrenQuery, DebugProtocol, Handles, Variable } from 'debugmcp-plugin-api';
import { ARGUMENT, hex, Kind, SHADOWED, type Scope, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { entriesOf, isCut, isNil, preview, PREVIEW, typeOf } from './preview.ts';

export type Pager = (start: number, count: number) => Promise<ChildrenPage>;

/** A value, and an expression that loads more of it. */
interface Placed {
  value: Value;
  scope: Scope;
  expression: string;
}

/** Delve has one limit for the items at every level, so a long page cannot go as deep as a preview. */
const PAGE = { ...PREVIEW, MaxVariableRecurse: 1 };

/** Scopes and values, which are read from the program a page at a time. */
export class Values {
  readonly #delve: Delve;
  readonly #pagers: Handles<Pager>;

  constructor(delve: Delve, pagers: Handles<Pager>) {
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

  describe(name: string, value: Value, scope: Scope, expression = byAddress(value)): Variable {
    const content = contentOf({ value, scope, expression });
    const target = value.kind === Kind.interface ? value.children[0] : value;
    return {
      name,
      value: preview(value),
      type: typeOf(value),
      truncated: (target && isCut(target)) || undefined,
      identity: target && identityOf(target),
      variablesReference: content ? this.#pagers.add((start, count) => this.#page(content, start, count)) : 0,
    };
  }

  /** What a call returned. Several results make a tuple. */
  describeResults(results: Value[], scope: Scope): Variable | undefined {
    const parts = results.map((result, index) =>
      this.describe(result.name.replace(/^~r.*/, `[${index}]`), result, scope),
    );
    if (parts.length < 2) return parts[0];
    return {
      name: 'results',
      value: `(${parts.map(({ value }) => value).join(', ')})`,
      type: `(${parts.map(({ type }) => type).join(', ')})`,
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
    const query = { Scope: scope, Cfg: PREVIEW };
    const [{ Args }, { Variables }] = await Promise.all([
      this.#delve.load('ListFunctionArgs', query),
      this.#delve.load('ListLocalVars', query),
    ]);
    return [...(Args ?? []), ...(Variables ?? [])].map((value) => {
      // The compiler names the results that the source does not.
      const isHidden = value.flags & SHADOWED || /^[~.#]/.test(value.name);
      const isArgument = (value.flags & ARGUMENT) !== 0;
      if (!isHidden) return { ...this.describe(value.name, value, scope, value.name), isArgument };
      const name = value.flags & SHADOWED ? `(${value.name})` : value.name;
      return { ...this.describe(name, value, scope), presentationHint: { visibility: 'internal' } };
    });
  }

  async #globals(scope: Scope, importPath: string): Promise<Variable[]> {
    const Filter = `^${escapeRegExp(importPath)}\\.[^.]+$`;
    const { Variables } = await this.#delve.call('ListPackageVars', { Filter, Cfg: PREVIEW });
    return (Variables ?? []).map((value) => this.describe(value.name.slice(importPath.length + 1), value, scope));
  }

  async #page({ value, scope, expression }: Placed, start: number, count: number): Promise<ChildrenPage> {
    const child = (name: string, item: Value, path?: string): Variable => this.describe(name, item, scope, path);
    if (![Kind.array, Kind.slice, Kind.map].some((kind) => kind === value.kind)) {
      const { children } = await this.#delve.evaluate(scope, expression, { ...PREVIEW, MaxStructFields: -1 });
      const variables = children.slice(start, start + count).map((field) => {
        if (value.kind === Kind.pointer) return child('*', field, `*(${expression})`);
        return child(field.name, field, value.kind === Kind.struct ? `(${expression}).${field.name}` : undefined);
      });
      return { variables, total: children.length };
    }

    const total = value.len;
    const end = Math.min(start + count, total);
    if (start >= end) return { variables: [], total };
    const config = end - start > PREVIEW.MaxArrayValues ? { ...PAGE, MaxArrayValues: end - start } : PREVIEW;
    const isMap = value.kind === Kind.map;
    const part = await this.#delve.evaluate(scope, `(${expression})[${start}:${isMap ? '' : end}]`, config);
    const variables = isMap
      ? entriesOf(part).map(([key, item]) => child(preview(key), item))
      : part.children.map((item, index) => child(`[${start + index}]`, item, `(${expression})[${start + index}]`));
    return { variables: variables.slice(0, end - start), total };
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

/** An expression for a value that has no name. */
export function byAddress({ type, addr }: Pick<Value, 'type' | 'addr'>): string {
  // Delve can make up a pointer to a type that the binary has, but only outside the quotes.
  const pointee = type.replace(/^\*+/, '');
  return `*(*${'*'.repeat(type.length - pointee.length)}${JSON.stringify(pointee)})(${hex(addr)})`;
}

function identityOf(value: Value): string | undefined {
  if (isNil(value)) return undefined;
  if (value.kind === Kind.pointer) return `${value.type} ${value.children[0]?.addr}`;
  return value.kind === Kind.map ? `${value.type} ${value.base}` : undefined;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
