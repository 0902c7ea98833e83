import { isBetween, OP, preceding, reachable, type Instruction } from '../mirrors/bytecode.ts';
import type { Field } from '../mirrors/class-type.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Local, Method } from '../mirrors/method.ts';
import { operandsOf, stacksOf } from '../mirrors/operand-stack.ts';
import { isInternal, resultOf, STRING } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { Declaration } from '../sources/scopes.ts';
import { isPrimitiveType } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';

// The JVM writes whatever it is told to. These refuse a write that the program, or a part of it, would not see.

const CHANGE_SOURCE = 'Change it in the source, and restart.';

export async function checkFieldWrite(field: Field): Promise<void> {
  const { name, owner, isFinal, isStatic, isSynthetic } = field;
  if (name.startsWith('val$')) throw capturedCopy(name.slice('val$'.length));
  if (!isFinal) return;
  if (await isConstantField(field)) throw inlined(name);
  const isRecord = (await owner.superclass())?.name === 'java.lang.Record';
  if (isStatic || isSynthetic || isRecord || isInternal(owner.name) || owner.name.includes('$$Lambda')) {
    const advice = isStatic ? CHANGE_SOURCE : 'Assign a new object to the variable that holds this one.';
    throw evaluationFailed(`${name} is final, and the JVM's compiled code may go on using its old value`, advice);
  }
}

/** javac puts such a field's value in place of its name. One that a constructor sets to a literal looks the same. */
export async function isConstantField({ name, owner, typeName, isFinal, isStatic }: Field): Promise<boolean> {
  if (!isFinal || !mayBeConstant(typeName)) return false;
  const [pool, methods] = await Promise.all([owner.constantPool(), owner.methods()]);
  const stored: (Instruction | undefined)[] = [];
  for (const method of methods.filter((each) => each.name === (isStatic ? '<clinit>' : '<init>'))) {
    const code = await method.bytecode();
    const stacks = stacksOf(code, pool);
    for (const { opcode, operand, index } of code.values()) {
      const target = opcode === (isStatic ? OP.putstatic : OP.putfield) && pool.member(operand);
      if (target && target.name === name && target.className === owner.name) stored.push(stacks.get(index)?.at(-1));
    }
  }
  return isStatic ? stored.length === 0 : stored.every(isLiteral);
}

/** `declaration` is the variable's in the source, if that is here. */
export async function checkLocalWrite(vm: Vm, frame: Frame, local: Local, declaration?: Declaration): Promise<void> {
  const { method } = frame;
  if (!method) return;
  if (await isCapturedByLambda(vm, frame, method, local)) throw capturedCopy(local.name);
  const code = await method.bytecode();
  const loads = [...code.values()].filter(
    (each) => isBetween(each, 'iload', 'aload') && each.operand === local.slot && isInScope(local, each.index),
  );
  if (loads.length === 0 && mayBeConstant(local.typeName) && declaration?.isFinal !== false) {
    const store = preceding(code, local.from);
    if (store && isLiteral(preceding(code, store.index))) throw inlined(local.name);
  }
  const capture = loads.length > 0 && (await earlierCapture(vm, frame, method, local, loads));
  if (!capture) return;
  const line = await method.lineAt(capture.index);
  throw evaluationFailed(
    `${local.name} has been copied into the lambda or class on line ${line}, which would keep the old value`,
    `Stop before line ${line}, and set it there.`,
  );
}

/** A lambda's method takes the captured variables first. Its caller is the object that holds them, `this` included. */
async function isCapturedByLambda(vm: Vm, frame: Frame, method: Method, { slot }: Local): Promise<boolean> {
  if (!method.isLambda) return false;
  const caller = (await vm.thread(frame.threadId).frames(frame.index + 2))[frame.index + 1];
  if (!caller?.type.name.includes('$$Lambda')) return false;
  const count = (await caller.type.instanceFields()).length - Number(!method.is('static'));
  return method.unnamedArguments.slice(0, count).some((each) => each.slot === slot);
}

/** The creation of a lambda or a local object that took the variable's value, and may have run by now. */
async function earlierCapture(
  { classes }: Vm,
  { type, location }: Frame,
  method: Method,
  local: Local,
  loads: Instruction[],
): Promise<Instruction | undefined> {
  const [code, pool] = await Promise.all([method.bytecode(), type.constantPool()]);
  const stacks = stacksOf(code, pool);
  const onward = (index: number): number[] => (isInScope(local, index) ? (code.get(index)?.successors ?? []) : []);
  const keepsCopy = async ({ opcode, operand }: Instruction): Promise<boolean> => {
    const { className, name, signature } = pool.member(operand);
    if (opcode === OP.invokespecial) {
      const [created] = name === '<init>' && /\$\d/.test(className) ? await classes.named(className) : [];
      return (await created?.field(`val$${local.name}`)) !== undefined;
    }
    // Joining strings and switching on patterns are dynamic calls too, and `list::add` takes only a value.
    if (mayBeConstant(resultOf(signature))) return false;
    const lambdas = (await type.methods()).filter(({ isLambda }) => isLambda);
    const variables = await Promise.all(lambdas.map(async (each) => (await each.locals()) ?? [local]));
    return variables.flat().some((each) => each.name === local.name);
  };
  for (const each of code.values()) {
    if (each.opcode !== OP.invokedynamic && each.opcode !== OP.invokespecial) continue;
    if (!operandsOf(each, stacks, pool).some((source) => source && loads.includes(source))) continue;
    const isBehind = each.index < location.index || reachable(each.successors, onward).has(location.index);
    if (isBehind && (await keepsCopy(each))) return each;
  }
  return undefined;
}

function isInScope({ from, until }: Local, index: number): boolean {
  return from <= index && index < until;
}

function mayBeConstant(typeName: string): boolean {
  return typeName === STRING || isPrimitiveType(typeName);
}

function isLiteral(instruction: Instruction | undefined): boolean {
  return instruction !== undefined && isBetween(instruction, 'iconstM1', 'ldc2');
}

function inlined(name: string): Error {
  return evaluationFailed(
    `${name} is a constant, and javac puts a constant's value in place of its name`,
    CHANGE_SOURCE,
  );
}

function capturedCopy(name: string): Error {
  return evaluationFailed(
    `${name} is only a copy here, of a variable in the code around this lambda or class`,
    'Stop before the lambda or the object is created, and set it there.',
  );
}
