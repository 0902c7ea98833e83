import type { Reader, Writer } from '../wire/codec.ts';
import type { Connection } from '../wire/connection.ts';
import { onJdwpError, type Command } from '../wire/protocol.ts';
import type { JavaObject, Location, Value } from '../wire/value.ts';
import { OP } from './bytecode.ts';
import type { ClassType } from './class-type.ts';
import type { Local, Method } from './method.ts';
import { signatureOf } from './type-names.ts';

/** What a frame needs of its thread. */
interface Stack {
  id: bigint;
  frameId(index: number): Promise<bigint>;
  forgetFrameIds(): void;
}

export class Frame {
  readonly #stack: Stack;
  readonly #wire: Connection;
  readonly threadId: bigint;
  /** 0 is the innermost. */
  readonly index: number;
  readonly location: Location;
  readonly type: ClassType;
  /** Absent when a hot swap has replaced the code that the frame runs. */
  readonly method: Method | undefined;

  constructor(stack: Stack, wire: Connection, place: Pick<Frame, 'index' | 'location' | 'type' | 'method'>) {
    this.#stack = stack;
    this.#wire = wire;
    this.threadId = stack.id;
    this.index = place.index;
    this.location = place.location;
    this.type = place.type;
    this.method = place.method;
  }

  async line(): Promise<number> {
    return (await this.method?.lineAt(this.location.index)) ?? 0;
  }

  /** The arguments and variables that have a value here, in the order of their declarations. */
  async locals(): Promise<Local[]> {
    if (!this.method?.hasCode) return [];
    const { index } = this.location;
    return ((await this.method.locals()) ?? this.method.unnamedArguments)
      .filter(({ name, from, until }) => name !== 'this' && from <= index && index < until)
      .sort((a, b) => a.slot - b.slot);
  }

  /** Whether the method has variables whose names the compiler left out. */
  async lacksNames(): Promise<boolean> {
    const { method } = this;
    if (!method?.hasCode || (await method.locals())) return false;
    // Even under `-g`, a method has no table unless it has a variable, as `this` or an argument is.
    const other = (await this.type.methods()).find(
      (each) => each.hasCode && !each.is('synthetic') && (!each.is('static') || each.parameters.length > 0),
    );
    return other !== undefined && !(await other.locals());
  }

  /** A local class's constructor stores the captured variables before it calls its superclass's. */
  async hasCapturedValues(): Promise<boolean> {
    if (this.method?.name !== '<init>') return true;
    const code = [...(await this.method.bytecode()).values()];
    return code.some(({ opcode, index }) => opcode === OP.invokespecial && index < this.location.index);
  }

  async self(): Promise<JavaObject | undefined> {
    if (this.method && (this.method.is('static') || !this.method.hasCode)) return undefined;
    return this.#send('Frame.This').then((data) => data.object(), onJdwpError(undefined));
  }

  async read({ slot, typeName }: Local): Promise<Value> {
    const data = await this.#send('Frame.GetValues', (out) =>
      out.int(1).int(slot).byte(signatureOf(typeName).charCodeAt(0)),
    );
    data.int();
    return data.value();
  }

  async write({ slot }: Local, value: Value): Promise<void> {
    await this.#send('Frame.SetValues', (out) => out.int(1).int(slot).value(value));
  }

  /** Leaves it unfinished, so that its caller is about to make the call again. */
  async pop(): Promise<void> {
    await this.#send('Frame.Pop');
    this.#stack.forgetFrameIds();
  }

  async #send(command: Command, write?: (out: Writer) => unknown): Promise<Reader> {
    const id = await this.#stack.frameId(this.index);
    return this.#wire.send(command, (out) => {
      out.id('object', this.threadId).id('frame', id);
      write?.(out);
    });
  }
}
