import { isBetween, OP, type Instruction } from '../mirrors/bytecode.ts';
import type { ConstantPool, MemberRef } from '../mirrors/constant-pool.ts';
import { operandsOf, stacksOf } from '../mirrors/operand-stack.ts';
import { parametersOf } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { Location } from '../wire/value.ts';

const ITEM_TYPES = ['int', 'long', 'float', 'double', 'object', 'byte/boolean', 'char', 'short'];
const MAX_DEPTH = 5;

/** What the JVM's own message would say of a null met at this instruction. Nothing if the program threw it itself. */
export async function explainNull({ classes }: Vm, location: Location): Promise<string | undefined> {
  const [type, method] = await Promise.all([classes.get(location.type), classes.methodAt(location)]);
  if (!method?.hasCode) return undefined;
  const [code, pool, locals] = await Promise.all([method.bytecode(), type.constantPool(), method.locals()]);
  const failed = code.get(location.index);
  const action = failed && actionOf(failed, pool);
  if (!action) return undefined;

  const stacks = stacksOf(code, pool);
  const textOf = (source: Instruction | undefined, depth: number): string | undefined => {
    if (!source || depth >= MAX_DEPTH) return undefined;
    const { opcode, operand, index } = source;
    if (opcode === OP.aconstNull) return 'null';
    if (isBetween(source, 'iconstM1', 'iconst5') || isBetween(source, 'bipush', 'sipush')) return String(operand);
    if (opcode === OP.iload || opcode === OP.aload) {
      const local = locals?.find(({ slot, from, until }) => slot === operand && from <= index && index < until);
      return local?.name ?? (operand === 0 && !method.is('static') ? 'this' : `<local${operand}>`);
    }
    if (isBetween(source, 'invokevirtual', 'invokeinterface')) return methodText(pool.member(operand));
    if (opcode === OP.getstatic) return `${abbreviated(pool.member(operand).className)}.${pool.member(operand).name}`;
    const [holder, item] = operandsOf(source, stacks, pool);
    if (opcode === OP.getfield) return [textOf(holder, depth + 1), pool.member(operand).name].filter(Boolean).join('.');
    if (opcode !== OP.iaload && opcode !== OP.aaload) return undefined;
    return `${textOf(holder, depth + 1) ?? '...'}[${textOf(item, depth + 1) ?? '...'}]`;
  };
  const [source] = operandsOf(failed, stacks, pool);
  const text = textOf(source, 0);
  if (!source || !text) return action;
  const isCall = isBetween(source, 'invokevirtual', 'invokeinterface');
  return `${action} because ${isCall ? 'the return value of ' : ''}"${text}" is null`;
}

function actionOf(instruction: Instruction, pool: ConstantPool): string | undefined {
  const { opcode, operand } = instruction;
  if (isBetween(instruction, 'iaload', 'saload')) return `Cannot load from ${ITEM_TYPES[opcode - OP.iaload]} array`;
  if (isBetween(instruction, 'iastore', 'sastore')) return `Cannot store to ${ITEM_TYPES[opcode - OP.iastore]} array`;
  if (opcode === OP.arraylength) return 'Cannot read the array length';
  if (opcode === OP.monitorenter) return 'Cannot enter synchronized block';
  if (opcode === OP.getfield) return `Cannot read field "${pool.member(operand).name}"`;
  if (opcode === OP.putfield) return `Cannot assign field "${pool.member(operand).name}"`;
  if (!isBetween(instruction, 'invokevirtual', 'invokeinterface') || opcode === OP.invokestatic) return undefined;
  const callee = pool.member(operand);
  return callee.name === '<init>' ? undefined : `Cannot invoke "${methodText(callee)}"`;
}

function methodText({ className, name, signature }: MemberRef): string {
  return `${abbreviated(className)}.${name}(${parametersOf(signature).map(abbreviated).join(', ')})`;
}

function abbreviated(className: string): string {
  return className.replace(/^java\.lang\.(?=(Object|String)\b)/, '');
}
