// The pieces of bytecode that a compiled rule is made of.
import { OP } from '../mirrors/bytecode.ts';
import { OBJECT, signatureOf } from '../mirrors/type-names.ts';
import { u2 } from '../rewriter/assembler.ts';
import { isPrimitiveType, type Primitive } from '../wire/value.ts';
import { NEW, type Code, type Label } from './code.ts';

export type Write = (code: Code) => unknown;

export const BUILDER = 'java.lang.StringBuilder';
export const HANDLE = 'java.lang.invoke.MethodHandle';

export function newBuilder(code: Code): Code {
  return code.put(NEW.new, u2(code.pool.type(BUILDER)), OP.dup).use(OP.invokespecial, `${BUILDER}.<init>()V`);
}

export function append(code: Code, type: string): Code {
  const parameter = isPrimitiveType(type) ? type.replace(/byte|short/, 'int') : OBJECT;
  return code.call(`${BUILDER}.append(${signatureOf(parameter)})${signatureOf(BUILDER)}`);
}

export function invocation(handle: Write, operands: [type: string, write: Write][], result: string): Write {
  const signature = (type: string): string => signatureOf(isPrimitiveType(type) ? type : OBJECT);
  return (code) => {
    for (const write of [handle, ...operands.map((each) => each[1])]) write(code);
    code.call(`${HANDLE}.invoke(${operands.map(([type]) => signature(type)).join('')})${signature(result)}`);
  };
}

/** `jump` leads to `no`. */
export function choice(test: Write, yes: Write, no: Write, jump: number = OP.ifeq): Write {
  return (code) => {
    const [other, end]: [Label, Label] = [{}, {}];
    test(code);
    yes(code.jump(jump, other));
    no(code.jump(OP.goto, end).mark(other));
    code.mark(end);
  };
}

export function constant(value: number): Write {
  return (code) => code.put(code.pool.int(value));
}

export function pushPrimitive(code: Code, { type, value }: Primitive): Code {
  if (type === 'long') return code.long(value);
  if (type !== 'float' && type !== 'double') return code.put(code.pool.int(Number(value)));
  const [DOUBLE, D2F] = [6, 0x90];
  return code.long(new BigInt64Array(Float64Array.of(value).buffer)[0] ?? 0n, DOUBLE).put(type === 'float' ? D2F : []);
}
