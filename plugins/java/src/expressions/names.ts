import type { Debuggee } from '../debuggee.ts';
import { lazy } from '../lazy.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Local } from '../mirrors/method.ts';
import { simpleName } from '../mirrors/type-names.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';
import { memberField } from './members.ts';
import { itemType, memberType, ownType, type StaticType } from './static-type.ts';
import type { TypeFinder } from './type-finder.ts';
import { checkFieldWrite, checkLocalWrite } from './write-checks.ts';

/** Something that holds a value: a variable, a field or an item of an array. */
export interface Place {
  declared: StaticType;
  /** What the JVM lets it hold, where that is narrower. */
  actual?: string;
  read(): Promise<Value>;
  write(value: Value): Promise<void>;
  /** For a watchpoint. */
  field?: { field: Field; object?: JavaObject };
}

/** A class whose members are named, with the instance of it, if there is one. */
export interface Receiver {
  type: ClassType;
  object?: JavaObject;
  /** Absent for a class around the frame, whose members need no prefix. */
  declared?: StaticType;
}

/** What names mean in one frame. */
export class Names {
  readonly #debuggee: Debuggee;
  readonly #frame: Frame;
  readonly #types: TypeFinder;
  readonly #self = lazy(() => this.#frame.self());

  constructor(debuggee: Debuggee, frame: Frame, types: TypeFinder) {
    this.#debuggee = debuggee;
    this.#frame = frame;
    this.#types = types;
  }

  /** The classes around the frame, innermost first, each with the instance that `this` leads to. */
  async *enclosing(): AsyncGenerator<Receiver & { level: number }> {
    let next = { object: await this.#self(), typeName: this.#frame.type.name };
    for (const level of this.#types.enclosingNames.keys()) {
      const type = await this.#types.enclosing(level);
      if (!type) continue;
      const object = next.typeName === type.name ? next.object : undefined;
      yield { type, object, level };
      const outer = object && (await type.fields()).find(({ name }) => name.startsWith('this$'));
      const value = outer && (await this.#debuggee.vm.heap.read(outer, object));
      if (outer && value?.type === 'object') next = { object: value, typeName: outer.typeName };
    }
  }

  /** As the compiler would. A private field of a superclass is found only where that would find nothing. */
  async find(name: string): Promise<Place | undefined> {
    const local = (await this.#frame.locals()).findLast((each) => each.name === name);
    if (local) return this.#localPlace(local);

    const passed: Receiver[] = [];
    for await (const receiver of this.enclosing()) {
      if (await this.#isVariable(name, receiver.level)) throw await this.#unavailable(name, receiver.level);
      const field = (await memberField(receiver.type, name)) ?? (await this.#capturedField(name, receiver));
      if (field) return this.fieldPlace(field, receiver);
      passed.push(receiver);
    }
    for await (const types of this.#types.importing(name)) {
      for (const type of types) {
        const field = await memberField(type, name);
        if (field?.isStatic) return this.fieldPlace(field, { type });
      }
    }
    for (const receiver of passed) {
      const field = await receiver.type.field(name);
      if (field) return this.fieldPlace(field, receiver);
    }
    return undefined;
  }

  /** An instance field without an object can only be watched, in all instances. */
  async fieldPlace(field: Field, receiver: Receiver): Promise<Place> {
    const { heap } = this.#debuggee.vm;
    const { name, owner, isStatic } = field;
    const object = isStatic ? undefined : receiver.object;
    const isReady = async (): Promise<boolean> => {
      if (isStatic || object) return !isStatic || this.#types.makeReady(owner);
      throw evaluationFailed(`${name} belongs to an instance of ${simpleName(owner.name)}, and there is none here`);
    };
    const tooEarly = (): Error =>
      evaluationFailed(
        `${name} has no value yet, as ${simpleName(owner.name)} is not initialized`,
        `Class.forName("${owner.name}") runs its initializers.`,
      );
    const isOwn = !receiver.declared && owner === receiver.type;
    return {
      declared: isOwn ? ownType(field) : await memberType(field, owner, receiver.type, receiver.declared?.args),
      field: { field, object },
      read: async () => {
        const [hasValues, value] = [await isReady(), await heap.read(field, object)];
        // A constant has its value from the start, and any other field is zero or null.
        if (hasValues || value.type === 'object' || ('value' in value && value.value)) return value;
        throw tooEarly();
      },
      write: async (value) => {
        await checkFieldWrite(field);
        if (this.#debuggee.earlyWrites.has(field, object)) {
          throw evaluationFailed(`The program is about to write ${name}, which would undo this`, 'Take a step first.');
        }
        if (!(await isReady())) throw tooEarly();
        await heap.write(field, object, value);
      },
    };
  }

  async itemPlace(array: JavaObject, declared: StaticType | undefined, index: number): Promise<Place> {
    const { heap } = this.#debuggee.vm;
    const [{ name }, length] = await Promise.all([heap.typeOf(array), heap.length(array)]);
    if (index < 0 || index >= length) throw evaluationFailed(`Index ${index} is out of bounds for length ${length}`);
    const isArrayType = declared?.name.endsWith('[]');
    return {
      declared: itemType(declared && isArrayType ? declared : { name }),
      actual: name.slice(0, -2),
      read: async () => (await heap.items(array, index, 1))[0] as Value,
      write: (value) => heap.writeItems(array, index, [value]),
    };
  }

  #localPlace(local: Local): Place {
    const frame = this.#frame;
    return {
      declared: ownType(local),
      read: () => frame.read(local),
      write: async (value) => {
        const declaration = (await this.#types.localNames())?.[0]?.find(({ name }) => name === local.name);
        await checkLocalWrite(this.#debuggee.vm, frame, local, declaration);
        await frame.write(local, value);
      },
    };
  }

  /** A constructor stores these only after it has begun. */
  async #capturedField(name: string, { type, level }: Receiver & { level: number }): Promise<Field | undefined> {
    const field = (await type.fields()).find((each) => each.name === `val$${name}`);
    return level > 0 || (await this.#frame.hasCapturedValues()) ? field : undefined;
  }

  /** Whether the source has a variable of that name here. It hides any field, even if the frame has no value for it. */
  async #isVariable(name: string, level: number): Promise<boolean> {
    const named = (await this.#types.localNames())?.[level]?.filter((each) => each.name === name) ?? [];
    if (named.some(({ kind }) => kind === 'variable')) return true;
    // Where a pattern's variable is in scope is hard to tell, but a method's own table knows it.
    const { method } = this.#frame;
    return named.some(({ kind }) => kind === 'pattern') && (level > 0 || method?.isLambda || !(await method?.locals()));
  }

  async #unavailable(name: string, level: number): Promise<Error> {
    const field = `For a field of that name, write this.${name} or the class's name before it.`;
    if (await this.#frame.lacksNames()) {
      const cause = `The variable ${name} cannot be read, as its class was compiled without -g`;
      return evaluationFailed(cause, 'The arguments are arg0, arg1 and so on.');
    }
    if (level === 0 && !this.#frame.method?.isLambda) {
      return evaluationFailed(`The variable ${name} has no value here`, field);
    }
    const cause = `The variable ${name} has no value here: a lambda or a local class keeps only the variables that it uses`;
    return evaluationFailed(cause, `Evaluate it in the frame that declares it. ${field}`);
  }
}
