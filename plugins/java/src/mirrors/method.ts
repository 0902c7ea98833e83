import { lazy } from '../lazy.ts';
import type { Reader } from '../wire/codec.ts';
import type { Connection } from '../wire/connection.ts';
import { onJdwpError, type Command } from '../wire/protocol.ts';
import type { Location, TypeRef } from '../wire/value.ts';
import { decode } from './bytecode.ts';
import { nameOf, parametersOf } from './type-names.ts';

export const MODIFIERS = {
  public: 0x1,
  private: 0x2,
  protected: 0x4,
  static: 0x8,
  final: 0x10,
  volatile: 0x40,
  varargs: 0x80,
  native: 0x100,
  abstract: 0x400,
  /** The class file's bit, and those that JDWP adds. */
  synthetic: 0x1000 | 0xf0000000,
} as const;

const INTRINSIC = /^java\.lang\.(Math\.((sin|cos|tan|sqrt|log|log10|pow|exp)\(|abs\(D)|ref\.Reference\.get\()/;

export interface LineEntry {
  index: number;
  line: number;
}

export interface Local {
  name: string;
  typeName: string;
  /** Its signature with type arguments. Empty if it has none. */
  generic: string;
  slot: number;
  /** The instructions at which it has a value. */
  from: number;
  until: number;
}

export interface DeclaringType extends TypeRef {
  name: string;
  isInterface: boolean;
}

export class Method {
  readonly #wire: Connection;
  readonly owner: DeclaringType;
  readonly id: bigint;
  readonly name: string;
  readonly signature: string;
  /** Its signature with type arguments. Empty if it has none. */
  readonly generic: string;
  readonly modifiers: number;

  constructor(
    owner: DeclaringType,
    wire: Connection,
    facts: Pick<Method, 'id' | 'name' | 'signature' | 'generic' | 'modifiers'>,
  ) {
    this.#wire = wire;
    this.owner = owner;
    this.id = facts.id;
    this.name = facts.name;
    this.signature = facts.signature;
    this.generic = facts.generic;
    this.modifiers = facts.modifiers;
  }

  get parameters(): string[] {
    return parametersOf(this.signature);
  }

  get hasCode(): boolean {
    return !this.is('abstract') && !this.is('native');
  }

  /** HotSpot has its own code for it, even when it interprets, so a breakpoint in it is never met. */
  get isIntrinsic(): boolean {
    return INTRINSIC.test(`${this.owner.name}.${this.name}${this.signature}`);
  }

  get isLambda(): boolean {
    return this.is('synthetic') && this.name.startsWith('lambda$');
  }

  /** A bridge or an accessor, which nobody wrote. A lambda's body is synthetic too, but somebody did. */
  get isGenerated(): boolean {
    return (this.is('synthetic') && !this.isLambda) || this.owner.name.includes('$$Lambda');
  }

  is(modifier: keyof typeof MODIFIERS): boolean {
    return (this.modifiers & MODIFIERS[modifier]) !== 0;
  }

  at(index: number): Location {
    return { type: this.owner, method: this.id, index };
  }

  /** In the order of the code. Empty without debug information. */
  readonly lines = lazy(async (): Promise<LineEntry[]> => {
    const data = this.hasCode && (await this.#ask('Method.LineTable').catch(onJdwpError(undefined)));
    if (!data) return [];
    const [, , entries] = [
      data.long(),
      data.long(),
      data.list(() => ({ index: this.#original(Number(data.long())), line: data.int() })),
    ];
    return entries.sort((a, b) => a.index - b.index);
  });

  /** Nothing for a class that was compiled without `-g`. */
  readonly locals = lazy(async (): Promise<Local[] | undefined> => {
    const data = await this.#ask('Method.VariableTableWithGeneric').catch(onJdwpError(undefined));
    data?.int();
    return data?.list(() => {
      const [from, name, signature] = [Number(data.long()), data.string(), data.string()];
      const [generic, length] = [data.string(), data.int()];
      return {
        name,
        typeName: nameOf(signature),
        generic,
        slot: data.int(),
        from: this.#original(from),
        until: this.#original(from + length),
      };
    });
  });

  readonly bytecode = lazy(async () => this.#wire.relocations.get(this.id)?.code ?? decode(await this.bytes()));

  /** As the JVM has them now, with any gates. */
  async bytes(): Promise<Buffer> {
    return (await this.#ask('Method.Bytecodes')).bytes();
  }

  /** The signature tells where the arguments lie, even when nothing tells their names. */
  get unnamedArguments(): Local[] {
    let next = this.is('static') ? 0 : 1;
    return this.parameters.map((typeName, position) => {
      const slot = next;
      next += typeName === 'long' || typeName === 'double' ? 2 : 1;
      return { name: `arg${position}`, typeName, generic: '', slot, from: 0, until: Infinity };
    });
  }

  /** 0 when it is not known. */
  async lineAt(index: number): Promise<number> {
    return (await this.lines()).findLast((entry) => entry.index <= index)?.line ?? 0;
  }

  #original(index: number): number {
    return this.#wire.relocations.get(this.id)?.toOld(index) ?? index;
  }

  #ask(command: Command): Promise<Reader> {
    return this.#wire.send(command, (out) => out.id('type', this.owner.id).id('method', this.id));
  }
}
