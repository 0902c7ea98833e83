import { NEW, newClass, type Code, type Label, type NewMember } from '../gates/code.ts';
import { OP } from '../mirrors/bytecode.ts';
import type { MemberRef } from '../mirrors/constant-pool.ts';
import { nameOf, OBJECT, parametersOf, resultOf, signatureOf } from '../mirrors/type-names.ts';
import { kindOf, load, u2 } from '../rewriter/assembler.ts';
import { isPrimitiveType } from '../wire/value.ts';

/** The ways to use a member, in the order of the JVM's numbers for method handles, from 1. */
export const USES = [
  'Getter',
  'StaticGetter',
  'Setter',
  'StaticSetter',
  'Virtual',
  'Static',
  'Special',
  'Constructor',
  'Virtual',
] as const;
export type Use = (typeof USES)[number];

const INVOKE = 'Ljava/lang/invoke/';
const [HANDLE, LOOKUP, TYPE] = [`${INVOKE}MethodHandle;`, `${INVOKE}MethodHandles$Lookup;`, `${INVOKE}MethodType;`];
const [CLASS, STRING] = ['Ljava/lang/Class;', 'Ljava/lang/String;'];
const LDC_W = 0x13;

/**
 * A class of static methods, each of which stands in for one use of a member that the JVM would refuse to any class
 * but the frame's. They go through method handles, from the lookup that the engine puts into the field `lookup`.
 */
export class Accessors {
  readonly #name: string;
  readonly #home: string;
  readonly #members: NewMember[] = [];

  /** `home` is the class in which `super` was written. */
  constructor(name: string, home: string) {
    this.#name = name;
    this.#home = home;
  }

  /** A method that takes and leaves on the stack what the use does. */
  add(use: Use, member: MemberRef): MemberRef {
    const { className, signature } = member;
    const isField = use.endsWith('etter');
    const given = isField ? (use.endsWith('Setter') ? [nameOf(signature)] : []) : parametersOf(signature);
    const parameters = use.startsWith('Static') || use === 'Constructor' ? given : [className, ...given];
    const read = use.endsWith('Getter') ? nameOf(signature) : 'void';
    const result = isField ? read : use === 'Constructor' ? className : resultOf(signature);
    const name = `use${this.#members.length}`;
    const handle = `${this.#name}.${name}:${HANDLE}`;
    const write = (code: Code): void => {
      const known: Label = {};
      code.use(OP.getstatic, handle).jump(OP.ifnonnull, known);
      this.#find(code, use, member).use(OP.putstatic, handle).mark(known).use(OP.getstatic, handle);
      let slot = 0;
      for (const type of parameters) {
        code.put(load(type, slot));
        slot += 1 + (kindOf(type) % 2);
      }
      code.call(`${nameOf(HANDLE)}.invoke${descriptor(parameters.map(erased), erased(result))}`);
      if (result === 'void') code.put(OP.return);
      else (isPrimitiveType(result) ? code : code.cast(result)).put(OP.ireturn + kindOf(result));
    };
    const method = { name, signature: descriptor(parameters, result) };
    this.#members.push({ name, signature: HANDLE }, { ...method, write, locals: 2 * parameters.length });
    return { className: this.#name, ...method };
  }

  /** Nothing if no member needs it. */
  toBuffer(): Buffer | undefined {
    if (this.#members.length === 0) return undefined;
    return newClass(this.#name, [{ name: 'lookup', signature: LOOKUP }, ...this.#members]);
  }

  #find(code: Code, use: Use, { className, name, signature }: MemberRef): Code {
    const pushClass = (type: string): Code => code.put(LDC_W, u2(code.pool.type(type)));
    const isField = use.endsWith('etter');
    code.use(OP.getstatic, `${this.#name}.lookup:${LOOKUP}`);
    pushClass(className).put(use === 'Constructor' ? [] : code.pool.string(name));
    code.put(code.pool.string(isField ? `()${signature}` : signature));
    pushClass(this.#name).call('java.lang.Class.getClassLoader()Ljava/lang/ClassLoader;');
    code.use(OP.invokestatic, `${nameOf(TYPE)}.fromMethodDescriptorString(${STRING}Ljava/lang/ClassLoader;)${TYPE}`);
    if (isField) code.call(`${nameOf(TYPE)}.returnType()${CLASS}`);
    if (use === 'Special') pushClass(this.#home);
    const parameters = [CLASS, use !== 'Constructor' && STRING, isField ? CLASS : TYPE, use === 'Special' && CLASS];
    code.call(`${nameOf(LOOKUP)}.find${use}(${parameters.filter(Boolean).join('')})${HANDLE}`);
    return code.call(`${nameOf(HANDLE)}.asFixedArity()${HANDLE}`);
  }
}

/** What follows a constructor's accessor: its result takes the place of the unfinished object and its copy. */
export const AFTER_CONSTRUCTOR = [OP.dup + 2, NEW.pop, NEW.pop, NEW.pop];

function descriptor(parameters: string[], result: string): string {
  return `(${parameters.map(signatureOf).join('')})${signatureOf(result)}`;
}

function erased(type: string): string {
  return type === 'void' || isPrimitiveType(type) ? type : OBJECT;
}
