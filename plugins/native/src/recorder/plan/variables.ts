// A function's variables, and where the paths that its statements name are kept.
import { AT, TAG } from '../binary/constants.ts';
import type { Die } from '../binary/dwarf.ts';
import type { FrameRule } from '../binary/frames.ts';
import {
  CFA,
  dereference,
  expressionsOf,
  locate,
  plus,
  rangesOf,
  type Location,
  type Range,
} from '../binary/locations.ts';
import type { Mention } from '../source/mentions.ts';
import type { Body } from '../source/statements.ts';
import type { Source } from '../source/tokens.ts';
import { KIND, type Shape } from './shape.ts';
import { shapeOf } from './shapes.ts';

/** Scopes are numbered so that those inside one follow it, up to `last`. */
export interface Scope {
  first: number;
  last: number;
  ranges: Range[];
}

export interface Variable {
  name: string;
  die: Die;
  scope: Scope;
  /** The token that declares it, if a statement does. */
  token?: number;
}

export interface Place {
  path: string;
  shape: Shape;
  /** Absent where the compiler has kept no value. */
  location?: Location;
}

export interface Resolved extends Place {
  /** The object whose field it is. */
  owner?: Place;
  /** Whether all of the mention's names were followed. */
  isWhole: boolean;
}

/** Those of Rust's `for`, `?` and `.await`. */
const GENERATED = /^(iter|val|residual|pinned|result)$/;

export class Variables {
  readonly parameters: Variable[] = [];
  readonly locals: Variable[] = [];
  readonly #scopes: Scope[] = [];
  readonly #frameBase: Buffer | undefined;
  readonly #source: Source;

  constructor(fn: Die, source: Source, body: Body | undefined) {
    this.#frameBase = fn.block(AT.frameBase);
    this.#source = source;
    this.#collect(fn);
    const claimed = new Set<number>();
    for (const variable of body ? this.locals : []) {
      variable.token = this.#declarationOf(variable, body as Body, claimed);
      claimed.add(variable.token ?? -1);
    }
    if (source.isRust)
      this.locals = this.locals.filter(({ name, token }) => token !== undefined || !GENERATED.test(name));
  }

  scopeAt(address: number): number {
    return (
      this.#scopes.findLast(({ ranges }) => ranges.some(({ start, end }) => start <= address && address < end))
        ?.first ?? 0
    );
  }

  /** In terms of the frame's address wherever it can be, since that holds all through the call. */
  placeOf({ name, die }: Pick<Variable, 'name' | 'die'>, address: number, rule: FrameRule): Place {
    const found = expressionsOf(die).find(({ start, end }) => start <= address && address < end);
    const location = found && locate(found.expression, die.unit, this.#frameBase);
    const [first, ...rest] = location?.offsets ?? [];
    const isInFrame = location?.base === rule.register && first !== undefined;
    return {
      path: name,
      shape: shapeOf(die.type),
      location: isInFrame ? { base: CFA, offsets: [first - rule.offset, ...rest] } : location,
    };
  }

  /** The variable that a name means at an address, and the names that are left to follow from it. */
  find({ names, token }: Mention, address: number): { variable: Variable; path: string; rest: string[] } | undefined {
    if (this.#source.text(token - 1) === '::') return undefined;
    const scope = this.scopeAt(address);
    const visible = [...this.parameters, ...this.locals].filter(
      (each) => each.scope.first <= scope && scope <= each.scope.last && (each.token ?? -1) <= token,
    );
    // A Rust closure that takes only `a.b` has a variable `a__b`.
    for (let count = 1; count <= (this.#source.isRust ? names.length : 1); count++) {
      const variable = visible.findLast(({ name }) => name === names.slice(0, count).join('__'));
      if (variable) return { variable, path: names.slice(0, count).join('.'), rest: names.slice(count) };
    }
    const receiver = visible.find(({ name }) => name === 'this');
    const isMember = receiver && follow({ path: '', shape: shapeOf(receiver.die.type) }, names).path !== '';
    return isMember ? { variable: receiver, path: 'this', rest: names } : undefined;
  }

  #collect(block: Die): void {
    const scope: Scope = { first: this.#scopes.length, last: 0, ranges: rangesOf(block) };
    this.#scopes.push(scope);
    const children = block.children.flatMap((each) => (each.tag === TAG.parameterPack ? each.children : each));
    for (const die of children) {
      const list = die.tag === TAG.parameter ? this.parameters : die.tag === TAG.variable ? this.locals : undefined;
      const isGenerated = die.inherited(AT.artificial) && die.name.startsWith('__');
      if (list && die.name && !isGenerated && !die.number(AT.declaration)) list.push({ name: die.name, die, scope });
    }
    for (const die of children) if (die.tag === TAG.block) this.#collect(die);
    scope.last = this.#scopes.length - 1;
  }

  #declarationOf({ name, die }: Variable, { owners }: Body, claimed: Set<number>): number | undefined {
    const source = this.#source;
    const line = die.inherited(AT.line) ?? 0;
    for (let at = source.at(line, 0); source.tokens[at]?.line === line; at++) {
      const tokens = owners.get(at)?.tokens;
      if (!tokens || claimed.has(at) || source.text(at) !== name || /^(\.|->)$/.test(source.text(at - 1))) continue;
      if (!source.isRust) {
        if (source.at(line, die.inherited(AT.column) ?? 0) <= at) return at;
        continue;
      }
      const marks = tokens.filter((each) => /^(let|for|=|in|=>|if)$/.test(source.text(each)));
      const before = source.text(marks.findLast((each) => each < at) ?? -1);
      if (/^(let|for)$/.test(before) || (!before && source.text(tokens.at(-1) ?? -1) === '=>')) return at;
    }
    return undefined;
  }
}

/** Follows fields as far as the types go, through pointers and the wrappers that act as one. */
export function follow(start: Place, names: string[]): Resolved {
  let place: Resolved = { ...start, isWhole: true };
  for (const name of names) {
    const owner = targetOf(place);
    const isRecord = owner.shape.kind === KIND.record || owner.shape.kind === KIND.tuple;
    const field = isRecord ? owner.shape.fields?.findLast((each) => each.name === name) : undefined;
    if (!field || field.bits) return { ...place, isWhole: false };
    const location = owner.location && plus(owner.location, field.offset ?? 0);
    place = { path: `${place.path}.${name}`, shape: shapeOf(field.type), location, owner, isWhole: true };
  }
  return place;
}

function targetOf({ path, shape, location }: Place): Place {
  for (let depth = 0; depth < 8 && (shape.kind === KIND.inner || shape.kind === KIND.pointer); depth++) {
    const [offset = 0, beyond = 0] = shape.numbers ?? [];
    location &&= plus(location, offset);
    if (shape.kind === KIND.pointer) location &&= plus(dereference(location), beyond);
    shape = shapeOf(shape.item);
  }
  return { path, shape, location };
}
