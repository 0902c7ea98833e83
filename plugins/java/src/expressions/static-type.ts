import type { ClassType } from '../mirrors/class-type.ts';
import { nameOf, OBJECT } from '../mirrors/type-names.ts';

/** The type that the compiler would see. */
export interface StaticType {
  name: string;
  args?: StaticType[];
  /** It is this type or some subtype, which only the compiler's inference could tell. */
  isBound?: boolean;
}

export const UNKNOWN: StaticType = { name: OBJECT, isBound: true };

/** A variable, a field or a method's result. `generic` is its signature in the class file, if it has one. */
export interface Typed {
  typeName: string;
  generic: string;
}

type Bindings = Map<string, StaticType>;

/** For a variable, or a member of the class whose code is running. Its own type variables stand for their bounds. */
export function ownType({ typeName, generic }: Typed): StaticType {
  return { name: typeName, args: generic ? new Signature(generic, new Map()).result().args : undefined };
}

/** For a member of `owner`, reached through a `receiver` with these type arguments. */
export async function memberType(
  { typeName, generic }: Typed,
  owner: { name: string },
  receiver: ClassType,
  args: StaticType[] = [],
): Promise<StaticType> {
  if (!generic) return { name: typeName };
  const type = new Signature(generic, await bindingsOf(owner.name, receiver, args)).result();
  return type.isBound && type.name.startsWith(OBJECT) ? { name: typeName, isBound: true } : type;
}

export function itemType(array: StaticType): StaticType {
  return array.name.endsWith('[]') ? { ...array, name: array.name.slice(0, -2) } : UNKNOWN;
}

/** What the type variables of `owner` stand for in its subtype. */
async function bindingsOf(owner: string, type: ClassType, args: StaticType[]): Promise<Bindings> {
  const bindings: Bindings = new Map();
  const [generic, supertypes] = await Promise.all([type.genericSignature(), type.supertypes()]);
  const signature = new Signature(generic, bindings);
  signature.typeParameters().forEach((name, index) => bindings.set(name, args[index] ?? UNKNOWN));
  if (type.name === owner) return bindings;
  const written = signature.rest();
  // The nearest supertypes come first, and those with arguments are the only ones that can bind anything.
  for (const parent of [...written, ...supertypes.slice(1)]) {
    const found = supertypes.find(({ name }) => name === parent.name);
    const given = written.find(({ name }) => name === parent.name)?.args ?? [];
    if (await found?.isSubtypeOf(owner)) return bindingsOf(owner, found as ClassType, given);
  }
  return new Map();
}

/** Reads the generic signatures of class files, such as `<T:Ljava/lang/Object;>(TT;)Ljava/util/List<TT;>;`. */
class Signature {
  readonly #bindings: Bindings;
  #rest: string;

  constructor(text: string, bindings: Bindings) {
    this.#rest = text;
    this.#bindings = bindings;
  }

  /** The type of a variable, or what a method returns. */
  result(): StaticType {
    for (const name of this.typeParameters()) this.#bindings.delete(name);
    this.#take(/^\(.*\)/);
    return this.#type();
  }

  typeParameters(): string[] {
    const names: string[] = [];
    if (!this.#take(/^</)) return names;
    while (this.#rest && !this.#take(/^>/)) {
      names.push(this.#take(/^[^:]*/));
      while (this.#take(/^:+/)) this.#type();
    }
    return names;
  }

  /** A class's direct supertypes, which follow its type parameters. */
  rest(): StaticType[] {
    const types: StaticType[] = [];
    while (this.#rest && !this.#take(/^>/)) types.push(this.#type());
    return types;
  }

  #type(): StaticType {
    const kind = this.#take(/^./s);
    if (kind === '+') return this.#type();
    if (kind === '*') return UNKNOWN;
    if (kind === 'T') return this.#bindings.get(this.#take(/^[^;]*;?/).slice(0, -1)) ?? UNKNOWN;
    if (kind === '-' || kind === '[') {
      const inner = this.#type();
      return kind === '-' ? UNKNOWN : { ...inner, name: `${inner.name}[]` };
    }
    if (kind !== 'L') return { name: nameOf(kind) };
    const parts: string[] = [];
    let args: StaticType[] | undefined;
    do {
      parts.push(this.#take(/^[^<;.]*/));
      args = this.#take(/^</) ? this.rest() : undefined;
    } while (this.#take(/^./s) === '.');
    return { name: parts.join('$').replaceAll('/', '.'), args };
  }

  #take(pattern: RegExp): string {
    const taken = pattern.exec(this.#rest)?.[0] ?? '';
    this.#rest = this.#rest.slice(taken.length);
    return taken;
  }
}
