// What the recorder reads as a statement begins, and as it ends.
import { AT } from '../binary/constants.ts';
import type { FrameRule } from '../binary/frames.ts';
import { CFA, IMAGE } from '../binary/locations.ts';
import { mentionsIn, type Mention } from '../source/mentions.ts';
import type { Statement } from '../source/statements.ts';
import type { Source } from '../source/tokens.ts';
import type { DeclaredStatement } from './declarations.ts';
import type { Heap } from './heap.ts';
import { KIND } from './shape.ts';
import type { ShapeTable } from './shapes.ts';
import { follow, type Place, type Resolved, type Scope, type Variable, type Variables } from './variables.ts';

/** As in runtime/recorder.h. */
const ACCESS = { value: 0, identity: 1, ifChanged: 2 };
const MAX_PATHS = 12;

export interface Setting {
  heap: Heap;
  shapes: ShapeTable;
  source: Source;
  variables: Variables;
  isOptimized: boolean;
  ruleAt(address: number): FrameRule;
  findGlobal(name: string): Place | undefined;
}

export class Accesses {
  readonly #setting: Setting;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  /** One for each parameter, which is 0 where it has no value. */
  arguments(address: number): number {
    const { heap, variables, isOptimized } = this.#setting;
    const access = (parameter: Variable): number => {
      const place = variables.placeOf(parameter, address, this.#setting.ruleAt(address));
      // Optimised code is entered before it has stored anything.
      return isOptimized && place.location?.base === CFA && (place.location.offsets[0] ?? 0) < 0 ? 0 : this.#add(place);
    };
    return heap.list(variables.parameters.map(access));
  }

  /** Adds the paths to the statement's facts too, as `writes` does. */
  reads(statement: Statement, address: number, { facts }: DeclaredStatement): number {
    const read = new Map<string, Place>();
    const owners = new Map<string, Place>();
    for (const mention of mentionsIn(this.#setting.source, statement)) {
      const place = this.#resolve(mention, statement, address);
      if (!place || read.size >= MAX_PATHS) continue;
      if (place.owner) owners.set(place.owner.path, place.owner);
      if (mention.use !== 'assigns' || !place.isWhole) read.set(place.path, place);
    }
    addAll(facts.reads, read.keys());
    const identities = [...owners.values()]
      .filter(({ path }) => !read.has(path))
      .map((each) => this.#add(each, ACCESS.identity));
    return this.#setting.heap.list(
      [...identities, ...[...read.values()].map((each) => this.#add(each))].filter(Boolean),
    );
  }

  writes(statement: Statement, address: number, { facts }: DeclaredStatement): number {
    const { source, variables, isOptimized } = this.#setting;
    const accesses = new Map<string, number>();
    const add = (place: Place, list: string[] | undefined, how: number, scope?: Scope): void => {
      addAll(list ?? [], [place.path]);
      // A register may hold something else by the statement's end.
      const lasts = (place.location?.base ?? 0) >= CFA || (!isOptimized && place.location?.offsets.length);
      if (lasts && (how === ACCESS.value || !accesses.has(place.path)))
        accesses.set(place.path, this.#add(place, how, scope));
    };
    for (const each of statement.gives ? [statement, statement.gives] : [statement]) {
      for (const mention of mentionsIn(source, each)) {
        const declared = variables.locals.find(({ token }) => token === mention.token);
        if (declared) {
          const place = this.#placeOfNew(declared, address);
          if (place) add(place, facts.writes, ACCESS.value, declared.scope);
          continue;
        }
        const place = this.#resolve(mention, each, address);
        const { use } = mention;
        if (!place || use === 'reads' || (each !== statement && use !== 'assigns' && use !== 'updates')) continue;
        const isObject = place.shape.kind >= KIND.string;
        if (place.isWhole && (use === 'assigns' || use === 'updates')) add(place, facts.writes, ACCESS.value);
        else if (use !== 'passes' && use !== 'lends') add(place, facts.changes, ACCESS.value);
        else if (isObject && place.shape.name !== '"') add(place, undefined, ACCESS.ifChanged);
        else if (isObject ? place.shape.kind !== KIND.view : use === 'lends')
          add(place, isObject ? undefined : facts.writes, ACCESS.ifChanged);
      }
    }
    return this.#setting.heap.list([...accesses.values()].slice(0, MAX_PATHS));
  }

  /** Nothing if its declaration gives it no value. */
  #placeOfNew(variable: Variable, address: number): Place | undefined {
    const { source, variables, isOptimized } = this.#setting;
    const { die, scope, token = 0 } = variable;
    const start = source.isRust ? (scope.ranges[0]?.start ?? address) : address;
    const place = variables.placeOf(variable, start, this.#setting.ruleAt(start));
    const next = source.text(source.find([';', ',', '=', '(', '{', ':', ')', '=>', 'in'], token + 1, token + 200));
    const isConstructed =
      !source.path.endsWith('.c') && place.shape.kind >= KIND.record && place.shape.kind !== KIND.array;
    const isBare = source.isRust
      ? source.text(source.find([';', '=', '=>', 'in'], token, token + 200)) === ';'
      : /^[;,]$/.test(next) && !isConstructed;
    if (isBare || place.location?.base === IMAGE) return undefined;
    return isOptimized && !die.block(AT.location) ? { ...place, location: undefined } : place;
  }

  #resolve(mention: Mention, statement: Statement, address: number): Resolved | undefined {
    const { variables } = this.#setting;
    const [name = '', ...fields] = mention.names;
    const isDeclared = (each: Variable): boolean => each.token === mention.token;
    if (variables.locals.some(isDeclared)) return undefined;
    const found = variables.find(mention, address);
    if (!found) {
      const isLocal = variables.locals.some(
        (each) => each.name === name && statement.tokens.includes(each.token ?? -1),
      );
      const global = isLocal ? undefined : this.#setting.findGlobal(name);
      return global && follow(global, fields);
    }
    // The head of a `for` has no value for its own variable when it begins.
    if (statement.tokens.includes(found.variable.token ?? -1)) return undefined;
    return follow(
      { ...variables.placeOf(found.variable, address, this.#setting.ruleAt(address)), path: found.path },
      found.rest,
    );
  }

  #add({ path, shape, location }: Place, how = ACCESS.value, scope?: Scope): number {
    const { heap, shapes } = this.#setting;
    if (!location || (location.offsets.length === 0 && (shape.size ?? 0) > 8)) return 0;
    const { base, offsets } = location;
    const visible = [scope?.first ?? 0, scope?.last ?? 2 ** 30];
    return heap.share([
      heap.text(JSON.stringify(path)),
      how,
      shapes.add(shape),
      ...visible,
      base,
      offsets.length,
      ...offsets,
    ]);
  }
}

function addAll(list: string[], items: Iterable<string>): void {
  for (const item of items) if (!list.includes(item)) list.push(item);
}
