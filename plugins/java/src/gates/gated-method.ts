import type { ClassFile } from '../class-file.ts';
import { decode, OP, type Bytecode, type Instruction } from '../mirrors/bytecode.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Method } from '../mirrors/method.ts';
import { stacksOf, superCallsOf } from '../mirrors/operand-stack.ts';
import { signatureOf } from '../mirrors/type-names.ts';
import { kindOf, KINDS, load } from '../rewriter/assembler.ts';
import { Insertions, type ClassEditor } from '../rewriter/class-editor.ts';
import { MethodBody } from '../rewriter/method-body.ts';
import type { Relocation } from '../wire/codec.ts';
import { newClass, type Code } from './code.ts';
import type { Placement } from './placement.ts';

/** A variable that a gate is given. `at` is its slot in the gate. */
export interface Parameter {
  name: string;
  type: string;
  slot: number;
  at: number;
}

export interface Gate {
  /** The instruction that it stands before. */
  index: number;
  /** As in `Class.name(I)V`. */
  member: string;
  parameters: Parameter[];
  /** The first slot after the parameters. */
  free: number;
  /** The breakpoint that it serves, and the key of the rule that it was made for. */
  placement?: Placement;
  key?: string;
  isPrepared?: boolean;
  /** What it does. With nothing, the JIT drops the call. */
  write?: (code: Code) => unknown;
  /** What it does once the host has judged one pass. */
  afterTrial?: Gate['write'];
}

const MAX_SLOTS = 250;

/** One method's gates, which are the static methods of a class of their own. That class can be replaced at any time. */
export class GatedMethod {
  readonly type: ClassType;
  readonly method: Method;
  readonly gates = new Map<number, Gate>();
  holder!: ClassType;
  readonly #className: string;
  readonly #body: MethodBody;

  /** Every line in a loop gets a gate too, for a breakpoint that is set once the method is under way. */
  constructor(type: ClassType, method: Method, file: ClassFile, className: string, wanted: number[]) {
    const body = (this.#body = bodyOf(file, method) as MethodBody);
    this.type = type;
    this.method = method;
    this.#className = className;
    const all = [...body.code.values()];
    const backward = all.flatMap(({ index, successors }) =>
      successors.flatMap((to) => (to <= index ? { to, index } : [])),
    );
    const inLoops = body.lines.filter((line) =>
      backward.some(({ to, index }) => to <= line.index && line.index <= index),
    );
    const supers = method.name === '<init>' ? superCallsOf(body.code, stacksOf(body.code, file.pool), file.pool) : [];
    for (const index of new Set([...wanted, ...inLoops.map((line) => line.index)])) {
      const hasThis = !method.is('static') && index > (supers.at(-1)?.index ?? -1);
      const named = body.variables.filter(({ name, start, end }) => name !== 'this' && start <= index && index < end);
      const gate = { index, member: '', parameters: [] as Parameter[], free: 0 };
      for (const { name, type: declared, slot } of [
        ...(hasThis ? [{ name: 'this', type: type.name, slot: 0 }] : []),
        ...named,
      ]) {
        if (gate.free < MAX_SLOTS) gate.parameters.push({ name, type: declared, slot, at: gate.free });
        gate.free += 1 + (kindOf(declared) % 2);
      }
      const signature = gate.parameters.map((each) => signatureOf(KINDS[kindOf(each.type)] ?? '')).join('');
      this.gates.set(index, { ...gate, member: `${className}.g${index}(${signature})V` });
    }
  }

  /** False if the class file has other code for the method. */
  insertInto(editor: ClassEditor, file: ClassFile): boolean {
    const body = bodyOf(file, this.method);
    if (!body || shapeOf(body) !== shapeOf(this.#body)) return false;
    const insertions = new Insertions();
    for (const { index, member, parameters, free } of this.gates.values()) {
      const call = editor.pool.member(OP.invokestatic, this.#className, `g${index}`, signatureIn(member));
      insertions.add('before', index, ...parameters.map(({ type, slot }) => load(type, slot)), call);
      insertions.extraStack = Math.max(insertions.extraStack, free);
    }
    editor.insert(body, insertions);
    return true;
  }

  holderBytes(): Buffer {
    const members = [...this.gates.values()].map(({ index, member, free, write }) => ({
      name: `g${index}`,
      signature: signatureIn(member),
      locals: free + 2,
      write: write ?? ((code: Code) => code.put(OP.return)),
    }));
    return newClass(this.#className, members);
  }

  /** From the code that the JVM has, as it may have widened an instruction. */
  relocation(bytes: Buffer): Relocation {
    const actual = [...decode(bytes).values()].values();
    const toOld = new Map([[bytes.length, this.#body.bytes.length]]);
    const own = new Map<number, Instruction>();
    for (const index of this.#body.code.keys()) {
      const added = (this.gates.get(index)?.parameters.length ?? -1) + 1;
      for (let left = added; left >= 0; left--) {
        const instruction = actual.next().value as Instruction;
        toOld.set(instruction.index, index);
        own.set(index, instruction);
      }
    }
    const old = (index: number): number => toOld.get(index) ?? index;
    const code: Bytecode = new Map();
    for (const [index, each] of own)
      code.set(index, { ...each, index, end: old(each.end), successors: each.successors.map(old) });
    return { toOld: old, toNew: (index) => own.get(index)?.index ?? index, code };
  }
}

function bodyOf(file: ClassFile, { name, signature }: Method): MethodBody | undefined {
  const method = file.methods.find((each) => each.name === name && each.signature === signature && each.code);
  return method && new MethodBody(file, method);
}

/** All but the places in the constant pool. */
function shapeOf({ code, variables }: MethodBody): string {
  return JSON.stringify([[...code.values()].map(({ opcode, successors }) => [opcode, successors]), variables]);
}

function signatureIn(member: string): string {
  return member.slice(member.indexOf('('));
}
