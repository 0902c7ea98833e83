import { OP } from '../mirrors/bytecode.ts';
import { OBJECT } from '../mirrors/type-names.ts';
import { counted, PoolBuilder, u2, u4, type Bytes } from '../rewriter/assembler.ts';

/** Opcodes that only new code needs. The typed ones are in their `int` form. */
export const NEW = {
  lconst0: 0x09,
  pop: 0x57,
  pop2: 0x58,
  add: 0x60,
  sub: 0x64,
  rem: 0x70,
  neg: 0x74,
  i2l: 0x85,
  lcmp: 0x94,
  icmpeq: 0x9f,
  acmpeq: 0xa5,
  new: 0xbb,
  monitorexit: 0xc3,
} as const;

/** In the order of the conditional jumps. Neighbours are each other's opposites. */
export const COMPARISONS = ['==', '!=', '<', '>=', '>', '<='];

export type Label = { at?: number };

/** The last version that needs no stack frames. */
const VERSION = 49;
const [PUBLIC_STATIC, PUBLIC_FINAL_SUPER] = [0x9, 0x31];
const MAX_STACK = 64;

/** The body of a new method. */
export class Code {
  readonly pool: PoolBuilder;
  readonly #bytes: Bytes = [];
  readonly #jumps: [from: number, to: Label][] = [];
  readonly #handlers: [start: Label, end: Label, handler: Label][] = [];

  constructor(pool: PoolBuilder) {
    this.pool = pool;
  }

  put(...pieces: (number | Bytes)[]): this {
    this.#bytes.push(...pieces.flat());
    return this;
  }

  /** `member` is such as `java.lang.String.length()I`, or for a field `java.lang.System.out:Ljava/io/PrintStream;`. */
  use(opcode: number, member: string): this {
    const [, owner = '', name = '', signature = ''] = /^(.*)\.([^.(:]+):?(.*)$/.exec(member) ?? [];
    return this.put(this.pool.member(opcode, owner, name, signature));
  }

  call(member: string): this {
    return this.use(OP.invokevirtual, member);
  }

  cast(type: string): this {
    return this.put(OP.checkcast, u2(this.pool.type(type)));
  }

  long(value: bigint, tag = 5): this {
    const halves = [value >> 32n, value].flatMap((half) => u4(Number(BigInt.asUintN(32, half))));
    return this.put(OP.ldc2, u2(this.pool.add([tag, ...halves], 2)));
  }

  jump(opcode: number, to: Label): this {
    this.#jumps.push([this.#bytes.length, to]);
    return this.put(opcode, 0, 0);
  }

  mark(label: Label): this {
    label.at = this.#bytes.length;
    return this;
  }

  /** Whatever `write` puts here goes to `handler` if it throws. */
  guard(handler: Label, write: () => unknown): this {
    const start = { at: this.#bytes.length };
    write();
    this.#handlers.push([start, { at: this.#bytes.length }, handler]);
    return this;
  }

  finish(maxLocals: number): Bytes {
    const bytes = this.#bytes;
    for (const [from, { at = 0 }] of this.#jumps) bytes.splice(from + 1, 2, ...u2(at - from));
    const handlers = this.#handlers.map((labels) => [...labels.flatMap(({ at = 0 }) => u2(at)), 0, 0]);
    return [MAX_STACK, maxLocals, 0, bytes.length].flatMap(u2).concat(bytes, counted(handlers), 0, 0);
  }
}

export interface NewMember {
  name: string;
  signature: string;
  /** Absent for a field. */
  write?: (code: Code) => unknown;
  locals?: number;
}

/** A class whose members are all public and static. */
export function newClass(name: string, members: NewMember[]): Buffer {
  const pool = new PoolBuilder();
  const listed = (areMethods: boolean): Bytes =>
    counted(
      members
        .filter(({ write }) => Boolean(write) === areMethods)
        .map(({ name: member, signature, write, locals = 4 }) => {
          const code = new Code(pool);
          write?.(code);
          const head = [PUBLIC_STATIC, pool.text(member), pool.text(signature)].flatMap(u2);
          return head.concat(counted(write ? [pool.attribute('Code', code.finish(locals))] : []));
        }),
    );
  const body = [PUBLIC_FINAL_SUPER, pool.type(name), pool.type(OBJECT), 0]
    .flatMap(u2)
    .concat(listed(false), listed(true));
  return Buffer.from(u4(0xcafebabe).concat([0, VERSION, pool.count].flatMap(u2), pool.bytes, body, 0, 0));
}
