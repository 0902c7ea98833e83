import { Reader, type Attribute, type ClassFile, type MethodInfo } from '../class-file.ts';
import { decode, type Bytecode } from '../mirrors/bytecode.ts';
import { nameOf } from '../mirrors/type-names.ts';

export interface Handler {
  start: number;
  end: number;
  target: number;
  /** 0 for a `finally` block. */
  type: number;
}

export interface LocalVariable {
  start: number;
  end: number;
  name: string;
  type: string;
  slot: number;
}

/** A method's Code attribute. */
export class MethodBody {
  readonly owner: ClassFile;
  readonly method: MethodInfo;
  readonly maxStack: number;
  readonly maxLocals: number;
  readonly bytes: Buffer;
  readonly code: Bytecode;
  readonly handlers: Handler[];
  readonly lines: { index: number; line: number }[];
  readonly variables: LocalVariable[];
  readonly #attributes: Attribute[];

  constructor(owner: ClassFile, method: MethodInfo) {
    const { pool } = owner;
    const input = new Reader(method.code?.data ?? Buffer.alloc(0));
    this.owner = owner;
    this.method = method;
    this.maxStack = input.short();
    this.maxLocals = input.short();
    this.bytes = input.block();
    this.code = decode(this.bytes);
    this.handlers = input.list(() => ({
      start: input.short(),
      end: input.short(),
      target: input.short(),
      type: input.short(),
    }));
    this.#attributes = input.attributes(pool);
    this.lines = this.table('LineNumberTable', (row) => ({ index: row.short(), line: row.short() }));
    this.variables = this.table('LocalVariableTable', (row) => {
      const start = row.short();
      const [end, name] = [start + row.short(), pool.text(row.short())];
      return { start, end, name, type: nameOf(pool.text(row.short())), slot: row.short() };
    });
  }

  table<T>(name: string, read: (row: Reader) => T): T[] {
    return this.#attributes.flatMap((each) => {
      const input = new Reader(each.data);
      return each.name === name ? input.list(() => read(input)) : [];
    });
  }

  variableAt(slot: number, index: number): LocalVariable | undefined {
    return this.variables.find((each) => each.slot === slot && each.start <= index && index < each.end);
  }
}
