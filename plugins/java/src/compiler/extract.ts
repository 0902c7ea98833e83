// javac has compiled the expression into the frame's class, which the JVM lets gain no method. So its methods move to
// a new class in the same package, and what they may not touch from there goes through accessors.
import { parseClassFile, POOL_START, Reader, type ClassFile, type MethodInfo } from '../class-file.ts';
import { NEW } from '../gates/code.ts';
import { OP, type Instruction } from '../mirrors/bytecode.ts';
import type { MemberRef } from '../mirrors/constant-pool.ts';
import { OBJECT, parametersOf, signatureOf } from '../mirrors/type-names.ts';
import { counted, u2, type Bytes } from '../rewriter/assembler.ts';
import { ClassEditor, Insertions } from '../rewriter/class-editor.ts';
import { MethodBody } from '../rewriter/method-body.ts';
import { Accessors, AFTER_CONSTRUCTOR, USES, type Use } from './accessors.ts';

export interface Compiled {
  home: Buffer;
  /** Those that the expression adds. */
  classes: Buffer[];
  /** The names of the members that need an accessor. */
  restricted: string[];
}

export interface Extracted {
  /** It has the method `ENTRY`. */
  main: Buffer;
  others: Buffer[];
  accessors: Buffer | undefined;
  /** Those of `ENTRY`: the variables that it uses, perhaps `this`, and last `OUTPUT`. */
  parameters: { name: string; type: string }[];
}

/** Errors name it, as they name any method that was called. */
export const ENTRY = 'the expression';
export const OUTPUT = 'debugmcp$output';

const [UTF8, METHOD_HANDLE, STATIC_HANDLE] = [1, 15, 6];
const [STATIC_SYNTHETIC, FINAL_SUPER] = [0x1008, 0x30];
/** The others tie a class to its source, or to the classes around it. */
const KEPT_ATTRIBUTES = ['BootstrapMethods', 'Record', 'Signature'];
const USE_OF: Record<number, Use> = {
  [OP.getstatic]: 'StaticGetter',
  [OP.putstatic]: 'StaticSetter',
  [OP.getfield]: 'Getter',
  [OP.putfield]: 'Setter',
  [OP.invokevirtual]: 'Virtual',
  [OP.invokespecial]: 'Special',
  [OP.invokestatic]: 'Static',
  [OP.invokeinterface]: 'Virtual',
};

interface Target {
  /** The new class's, and the start of the others' names. */
  name: string;
  /** The frame's class. */
  home: string;
  /** The newest class file that the JVM takes. */
  version: number;
}

export function extract({ home, classes, restricted }: Compiled, { name, version, ...target }: Target): Extracted {
  const names = new Map(classes.map((bytes, index) => [parse(bytes).name, `${name}$${index + 1}`]));
  names.set(parse(home).name, target.home);
  const [file, ...others] = [home, ...classes].map((bytes) => renamed(parse(bytes), names, version)) as [ClassFile];
  const accessors = new Accessors(`${name}$Access`, file.name);
  const through = (use: Use, member: MemberRef): MemberRef | undefined =>
    restricted.includes(member.name) && !member.className.endsWith('[]') ? accessors.add(use, member) : undefined;

  const entry = bodiesOf(file).find((body) => body.variables.some((each) => each.name === OUTPUT)) as MethodBody;
  const moved = new Map<MethodInfo, MemberRef>();
  const move = (method: MethodInfo): MemberRef => {
    const signature = method.isStatic ? method.signature : `(${signatureOf(file.name)}${method.signature.slice(1)}`;
    const target = { className: name, name: method === entry.method ? ENTRY : method.name, signature };
    moved.set(method, target);
    return target;
  };
  const rewriter = new Rewriter(file, (use, member) => {
    const own = member.className === file.name ? file.methods : [];
    const method = own.find((each) => each.name === member.name && each.signature === member.signature);
    if (method && (method.isGenerated || method.name.startsWith('lambda$'))) return move(method);
    return use === 'Special' ? accessors.add(use, member) : through(use, member);
  });
  const { signature } = move(entry.method);
  // The map grows as the methods name their lambdas.
  for (const method of moved.keys()) rewriter.rewrite(method);

  const inner = (others as ClassFile[]).map((other) => {
    const each = new Rewriter(other, (use, member) => (use === 'Special' ? undefined : through(use, member)));
    for (const method of other.methods.filter(({ code }) => code)) each.rewrite(method);
    return each.asClass();
  });
  const given = entry.variables.filter(({ start }) => start === 0).sort((a, b) => a.slot - b.slot);
  const parameters = parametersOf(signature).map((type, place) => ({ name: given[place]?.name ?? '', type }));
  return { main: rewriter.asNewClass(name, moved), others: inner, accessors: accessors.toBuffer(), parameters };
}

/** Sends the uses of members in one class to static methods, where `redirect` names one. */
class Rewriter {
  readonly #file: ClassFile;
  readonly #editor: ClassEditor;
  readonly #redirect: (use: Use, member: MemberRef) => MemberRef | undefined;
  /** For each dynamic call site's number, the constants that it is given. */
  readonly #bootstraps: number[][];

  constructor(file: ClassFile, redirect: (use: Use, member: MemberRef) => MemberRef | undefined) {
    this.#file = file;
    this.#editor = new ClassEditor(file);
    this.#redirect = redirect;
    const table = file.attributes.find(({ name }) => name === 'BootstrapMethods');
    const input = new Reader(table?.data ?? Buffer.alloc(2));
    this.#bootstraps = input.list(() => (input.short(), input.list(() => input.short())));
  }

  /** It changes the file's own bytes, as each new instruction is no longer than the old one. */
  rewrite(method: MethodInfo): void {
    const { pool } = this.#file;
    const body = new MethodBody(this.#file, method);
    const code = [...body.code.values()];
    const created = code.filter(({ opcode }) => opcode === NEW.new).map(({ operand }) => pool.className(operand));
    const insertions = new Insertions();
    for (const instruction of code) {
      const { opcode, operand, index, end } = instruction;
      if (opcode === OP.invokedynamic) this.#rewriteHandles(instruction);
      if (!USE_OF[opcode]) continue;
      const member = pool.member(operand);
      const use = member.name === '<init>' ? 'Constructor' : USE_OF[opcode];
      // A constructor's call of its superclass's has no `new`.
      const target = (use !== 'Constructor' || created.includes(member.className)) && this.#redirect(use, member);
      if (!target) continue;
      body.bytes.fill(0, index, end).set(this.#call(target), index);
      if (use === 'Constructor') insertions.add('after', index, AFTER_CONSTRUCTOR);
    }
    insertions.extraStack = 2;
    if (insertions.after.size > 0) this.#editor.insert(new MethodBody(this.#file, method), insertions);
  }

  asClass(): Buffer {
    const file = parse(this.#editor.toBuffer());
    return Buffer.concat([file.bytes.subarray(0, file.attributesStart), Buffer.from(this.#attributesOf(file))]);
  }

  /** With only these methods, all static. An instance method's `this` is in the slot of a first parameter already. */
  asNewClass(name: string, methods: Map<MethodInfo, MemberRef>): Buffer {
    const { pool } = this.#editor;
    const head = [FINAL_SUPER, pool.type(name), pool.type(OBJECT), 0, 0].flatMap(u2);
    const heads = [...methods.values()].map((each) => [
      STATIC_SYNTHETIC,
      pool.text(each.name),
      pool.text(each.signature),
    ]);
    pool.text('Code');
    const file = parse(this.#editor.toBuffer());
    const members = [...methods.keys()].map((method, place) => {
      const code = file.methods[this.#file.methods.indexOf(method)]?.code?.data ?? [];
      return (heads[place] ?? []).flatMap(u2).concat(counted([pool.attribute('Code', [...code])]));
    });
    const rest = head.concat(counted(members), this.#attributesOf(file, ['BootstrapMethods']));
    return Buffer.concat([file.bytes.subarray(0, POOL_START + file.pool.length), Buffer.from(rest)]);
  }

  /** A lambda's body, and the method of a method reference, are handles among the call site's constants. */
  #rewriteHandles({ operand }: Instruction): void {
    const { pool } = this.#file;
    for (const index of this.#bootstraps[pool.entry(operand)?.data.readUInt16BE() ?? 0] ?? []) {
      const { tag, data } = pool.entry(index) ?? {};
      if (tag !== METHOD_HANDLE || !data || !pool.entry(data.readUInt16BE(1))) continue;
      const target = this.#redirect(USES[data.readUInt8() - 1] as Use, pool.member(data.readUInt16BE(1)));
      if (target) data.set([STATIC_HANDLE, ...this.#call(target).slice(1)]);
    }
  }

  #call({ className, name, signature }: MemberRef): Bytes {
    return this.#editor.pool.member(OP.invokestatic, className, name, signature);
  }

  /** Each with the bytes before its data, which are its name and its length. */
  #attributesOf({ attributes, bytes }: ClassFile, names = KEPT_ATTRIBUTES): Bytes {
    const kept = attributes.filter(({ name }) => names.includes(name));
    return counted(kept.map(({ start, data }) => [...bytes.subarray(start - 6, start + data.length)]));
  }
}

/** The expression's own classes have numbers that the program's may have too. */
function renamed({ bytes, pool, version }: ClassFile, names: Map<string, string>, newest: number): ClassFile {
  const raw = (name: string): string => Buffer.from(name.replaceAll('.', '/')).toString('latin1');
  const replacements = new Map([...names].map(([old, name]) => [raw(old), raw(name)]));
  const rename = (name: string): string => replacements.get(name) ?? name;
  const parts = [bytes.subarray(0, 6), Buffer.from(u2(Math.min(version, newest))), bytes.subarray(8, POOL_START)];
  for (const { tag, data } of pool.entries) {
    const text = tag === UTF8 && data.toString('latin1');
    const written = text === false ? data : Buffer.from(rename(text).replace(/(?<=L)[^;<]+/g, rename), 'latin1');
    parts.push(Buffer.from([tag, ...(tag === UTF8 ? u2(written.length) : [])]), written);
  }
  return parse(Buffer.concat([...parts, bytes.subarray(POOL_START + pool.length)]));
}

function bodiesOf(file: ClassFile): MethodBody[] {
  return file.methods.filter(({ code }) => code).map((method) => new MethodBody(file, method));
}

function parse(bytes: Buffer): ClassFile {
  return parseClassFile(bytes) as ClassFile;
}
