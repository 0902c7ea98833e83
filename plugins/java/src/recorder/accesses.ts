// Which variables and fields each instruction of a method reads, writes or changes.
import { remember } from '../lazy.ts';
import { isBetween, OP, type Instruction } from '../mirrors/bytecode.ts';
import type { MemberRef } from '../mirrors/constant-pool.ts';
import { operandsOf, superCallsOf, type Stack } from '../mirrors/operand-stack.ts';
import { isInternal, nameOf, OBJECT, parametersOf, simpleName } from '../mirrors/type-names.ts';
import { KINDS } from '../rewriter/assembler.ts';
import type { MethodBody } from '../rewriter/method-body.ts';
import { coverageEnd } from './statements.ts';

export interface Place {
  path: string;
  type: string;
  /** For a static field, its class. */
  owner?: string;
  /** It is the result of a call or an array's item, which only gets a name for the sake of its identity. */
  isResult?: boolean;
}

/** What becomes of a value that an instruction pushes. */
export interface Use {
  /** More than a field of it is wanted. */
  isRead?: boolean;
  isOwner?: boolean;
  /** A library may change it. */
  isWatched?: boolean;
  isChanged?: boolean;
}

const CONTAINER = /^java\.(util\.|lang\.(StringBu|Appendable))/;
const CHANGES =
  /^(add|put|remove|retain|clear|set|offer|poll|push|pop|sort|replace|merge|compute|append|insert|delete|reverse$|getAnd|\w+AndGet|compareAnd|drainTo|take)/;
const CHANGES_ARGUMENT =
  /^java\.util\.(Arrays|Collections)\.(sort|fill|shuffle|reverse|swap|rotate|addAll|setAll|copy)$/;
const READS =
  /^(get|is|has|contains|size|length|charAt|equals|to[A-Z]|\w*[iI]ndexOf|iterator|stream|next|assert|valueOf)/;

export class Accesses {
  readonly superCall: Instruction | undefined;
  readonly #body: MethodBody;
  readonly #stacks: Map<number, Stack>;
  readonly #hasNames: boolean;
  readonly #uses = new Map<Instruction, Use>();
  readonly #places = new Map<Instruction, Place | undefined>();
  readonly #results = new Map<string, number>();
  /** The slot and the type of each parameter, `this` among them. */
  readonly parameters: { slot: number; type: string }[] = [];

  constructor(body: MethodBody, stacks: Map<number, Stack>, hasNames: boolean) {
    const { method, owner } = body;
    this.#body = body;
    this.#stacks = stacks;
    this.#hasNames = hasNames;
    let slot = 0;
    for (const type of [...(method.isStatic ? [] : [owner.name]), ...parametersOf(method.signature)]) {
      this.parameters.push({ slot, type });
      slot += type === 'long' || type === 'double' ? 2 : 1;
    }
    const supers = method.name === '<init>' ? superCallsOf(body.code, stacks, owner.pool) : [];
    if (supers.length > 1) throw new RangeError('it calls a constructor on several paths');
    this.superCall = supers[0];
    for (const instruction of body.code.values()) this.#noteUses(instruction);
  }

  /** What to record of the value that an instruction pushes, if anything. */
  readBy(instruction: Instruction): (Place & Use) | undefined {
    const use = this.#uses.get(instruction) ?? { isRead: true };
    const { opcode, index } = instruction;
    if (this.#isThis(instruction) && (!use.isRead || index <= (this.superCall?.index ?? -1))) return undefined;
    if (opcode === OP.checkcast) return undefined;
    const place = use.isOwner || use.isChanged ? this.#nameFor(instruction) : this.#placeOf(instruction);
    return place && (!place.isResult || use.isOwner || use.isChanged) ? { ...place, ...use } : undefined;
  }

  writtenBy(instruction: Instruction): Place | undefined {
    const { opcode, operand, index, end } = instruction;
    if (opcode === OP.putfield || opcode === OP.putstatic) return this.#field(instruction);
    if (opcode === OP.iinc) return this.variable(operand, index, 'int');
    if (!isBetween(instruction, 'istore', 'astore')) return undefined;
    const type = KINDS[opcode - OP.istore] ?? OBJECT;
    return this.variable(operand, coverageEnd(this.#body, end) ?? end, type) ?? this.variable(operand, index, type);
  }

  /** A slot without a name is the compiler's own, unless no slot has one. */
  variable(slot: number, index: number, type: string): Place | undefined {
    const { method } = this.#body;
    if (slot === 0 && !method.isStatic) return { path: 'this', type };
    const named = this.#body.variableAt(slot, index);
    const place = this.parameters.findIndex((each) => each.slot === slot);
    if (named) return { path: named.name, type: named.type };
    if (this.#hasNames) return undefined;
    const declared = this.parameters[place]?.type;
    return declared
      ? { path: `arg${place - Number(!method.isStatic)}`, type: declared }
      : { path: `local${slot}`, type };
  }

  #noteUses(instruction: Instruction): void {
    const { opcode } = instruction;
    if (opcode === OP.checkcast) return;
    const operands = this.#operands(instruction);
    const note = (operand: Instruction | undefined, use: Use): void => {
      const source = this.#uncast(operand);
      if (source) this.#uses.set(source, { ...this.#uses.get(source), ...use });
    };
    const isCall = isBetween(instruction, 'invokevirtual', 'invokeinterface');
    const { className = '', name = '' } = isCall ? this.#member(instruction) : {};
    const hasReceiver = isCall && opcode !== OP.invokestatic;
    operands.forEach((operand, place) => {
      if (place === 0 && (opcode === OP.getfield || opcode === OP.putfield)) note(operand, { isOwner: true });
      else if (place === 0 && hasReceiver && this.#isThis(operand)) note(operand, {});
      else note(operand, { isRead: true, ...(isCall && !READS.test(name) && { isWatched: true }) });
    });
    const changesFirst =
      isBetween(instruction, 'iastore', 'sastore') ||
      (hasReceiver ? CONTAINER.test(className) && CHANGES.test(name) : CHANGES_ARGUMENT.test(`${className}.${name}`));
    const isCopy = className === 'java.lang.System' && name === 'arraycopy';
    // To change `rows[i]` or `map.get(key)` is to change what holds it too.
    for (let changed = this.#uncast(changesFirst ? operands[0] : isCopy ? operands[2] : undefined); changed;) {
      const from = isBetween(changed, 'invokevirtual', 'invokeinterface') ? this.#member(changed) : undefined;
      if (from?.name !== 'append') note(changed, { isChanged: true });
      const isItem = changed.opcode === OP.aaload || (from && CONTAINER.test(from.className));
      changed = isItem && changed.opcode !== OP.invokestatic ? this.#uncast(this.#operands(changed)[0]) : undefined;
    }
  }

  #placeOf(instruction: Instruction): Place | undefined {
    const { opcode, operand, index } = instruction;
    if (isBetween(instruction, 'iload', 'aload'))
      return this.variable(operand, index, KINDS[opcode - OP.iload] ?? OBJECT);
    return opcode === OP.getfield || opcode === OP.getstatic ? this.#field(instruction) : undefined;
  }

  #nameFor(instruction: Instruction): Place | undefined {
    return remember(this.#places, instruction, () => {
      const isCall = isBetween(instruction, 'invokevirtual', 'invokeinterface');
      if (!isCall && instruction.opcode !== OP.aaload) return this.#placeOf(instruction);
      const array = isCall ? undefined : this.#uncast(this.#operands(instruction)[0]);
      const name = isCall
        ? `${this.#member(instruction).name}()`
        : `${(array && this.#placeOf(array)?.path.replace(/.*\./, '')) ?? ''}[]`;
      const count = (this.#results.get(name) ?? 0) + 1;
      this.#results.set(name, count);
      return { path: count > 1 ? `${name}#${count}` : name, type: OBJECT, isResult: true };
    });
  }

  #field(instruction: Instruction): Place | undefined {
    const { className, name, signature } = this.#member(instruction);
    const type = nameOf(signature);
    if (instruction.opcode <= OP.putstatic) {
      const isShown = !name.startsWith('$') && !isInternal(className);
      return isShown ? { path: `${simpleName(className)}.${name}`, type, owner: className } : undefined;
    }
    // The compiler's fields for what an inner class captures.
    if (/^(val|this)\$/.test(name)) {
      const path = name.startsWith('val') ? name.slice(4) : `${simpleName(type)}.this`;
      return instruction.opcode === OP.getfield ? { path, type } : undefined;
    }
    const source = this.#uncast(this.#operands(instruction)[0]);
    return { path: `${(source && this.#nameFor(source)?.path) ?? `(${simpleName(className)})`}.${name}`, type };
  }

  #uncast(instruction: Instruction | undefined): Instruction | undefined {
    return instruction?.opcode === OP.checkcast ? this.#uncast(this.#operands(instruction)[0]) : instruction;
  }

  #isThis(instruction: Instruction | undefined): boolean {
    return instruction?.opcode === OP.aload && instruction.operand === 0 && !this.#body.method.isStatic;
  }

  #operands(instruction: Instruction): Stack {
    return operandsOf(instruction, this.#stacks, this.#body.owner.pool);
  }

  #member({ operand }: Instruction): MemberRef {
    return this.#body.owner.pool.member(operand);
  }
}
