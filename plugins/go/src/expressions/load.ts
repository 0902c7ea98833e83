// Gives a result the shape of a value that Delve has loaded, so that it is shown in the same way.
import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import { CURRENT, Kind, type Address, type LoadConfig, type Value } from '../delve/api.ts';
import { SHALLOW, type Delve } from '../delve/client.ts';
import { formatFloat } from '../values/formats.ts';
import { heldBy } from './interfaces.ts';
import { entriesIn, lengthOf } from './maps.ts';
import { fieldOf, itemAt } from './memory.ts';
import { fits, type Operand } from './operand.ts';
import { inOrder, NIL, type Target } from './scope.ts';

export class Loader {
  readonly #target: Target;
  readonly #delve: Delve;
  readonly #labels = new Map<string, Promise<string>>();

  constructor(target: Target, delve: Delve) {
    this.#target = target;
    this.#delve = delve;
  }

  /** `start` is the first item of a list or a map. */
  async load(operand: Operand, config: LoadConfig, depth = 0, start = 0): Promise<Value> {
    const value = this.#unloaded(operand);
    try {
      return { ...value, onlyAddr: false, ...(await this.#content(operand, config, depth, start)) };
    } catch (error) {
      if (isDebugError(error)) throw error;
      return { ...value, onlyAddr: false, unreadable: messageOf(error) };
    }
  }

  #unloaded(operand: Operand): Value {
    const { type, address = 0n } = operand;
    return {
      name: '',
      addr: toAddress(this.#target.memory.current(address)),
      onlyAddr: true,
      type: type.name,
      flags: 0,
      kind: type.kind,
      value: '',
      len: 0,
      children: [],
      base: 0,
      unreadable: '',
      LocationExpr: '',
      DeclLine: 0,
      load: (config, start) => {
        // A later evaluation may have changed it.
        this.#target.memory.forget();
        return this.load(operand, config, 0, start);
      },
    };
  }

  async #content(operand: Operand, config: LoadConfig, depth: number, start: number): Promise<Partial<Value>> {
    const { memory, binary } = this.#target;
    const { type, exact } = operand;
    const isShown = depth <= config.MaxVariableRecurse;
    const inner = (each: Operand): Promise<Value> => this.load(each, config, depth + 1);
    if (type === NIL) return { value: 'nil' };
    if (exact && type.isInteger && !operand.wraps && !fits(type, exact[0]))
      return { value: String(exact[0]), type: 'untyped int' };
    switch (type.kind) {
      case Kind.string:
      case Kind.slice:
      case Kind.array: {
        const { base, length } = await memory.spanOf(operand);
        const head = { len: length, base: toAddress(memory.current(base)) };
        const isText = type.kind === Kind.string || (type.kind === Kind.slice && type.elem.name === 'uint8');
        const text = isText
          ? await memory.read(base + BigInt(start), Math.min(length - start, config.MaxStringLen))
          : undefined;
        const count = type.kind !== Kind.string && isShown ? Math.min(length - start, config.MaxArrayValues) : 0;
        const items = Array.from({ length: count }, (_, index) => itemAt(base, type.elem, start + index));
        return { ...head, StringValueBytes: text?.toString('base64'), children: await inOrder(items, inner) };
      }
      case Kind.struct: {
        const fields = isShown
          ? type.fields.slice(0, config.MaxStructFields < 0 ? undefined : config.MaxStructFields)
          : [];
        const children = await inOrder(fields, async (field) => ({
          ...(await inner(fieldOf(operand, field))),
          name: field.name,
        }));
        return { len: type.fields.length, children };
      }
      case Kind.map: {
        const children: Value[] = [];
        let index = 0;
        for await (const entry of isShown ? entriesIn(memory, operand) : []) {
          if (index++ >= start) children.push(...(await inOrder(entry, inner)));
          if (children.length >= 2 * config.MaxArrayValues) break;
        }
        return { len: await lengthOf(memory, operand), base: toAddress(await memory.word(operand)), children };
      }
      case Kind.interface: {
        const held = await heldBy(this.#target, operand);
        if (!held) return { children: [{ ...this.#unloaded({ type: NIL }), load: undefined }] };
        return { children: [isShown ? await this.load(held, config, depth) : this.#unloaded(held)] };
      }
      case Kind.pointer:
      case Kind.unsafePointer: {
        const target = { type: type.parts.elem ?? NIL, address: await memory.word(operand) };
        // Pointers and interfaces can lead to each other for ever.
        const isChain = target.type.kind === Kind.pointer || target.type.kind === Kind.interface;
        const follows = target.address && target.type !== NIL && (isShown || !isChain);
        return {
          children: [follows ? await this.load(target, config, depth + Number(isChain)) : this.#unloaded(target)],
        };
      }
      case Kind.chan: {
        const address = await memory.word(operand);
        const header =
          address && type.parts.layout ? await this.load({ type: type.layout, address }, config) : undefined;
        return { children: header?.children ?? [], base: toAddress(address) };
      }
      case Kind.func: {
        const address = await memory.word(operand);
        const own = memory.blockAt(address)?.callable;
        return { value: address ? ((own ?? binary.functionAt(await memory.wordAt(address)))?.name ?? '?') : '' };
      }
    }
    const scalar = await memory.scalar(operand);
    const float = (number: number): string => formatFloat(number, type.alignment === 4);
    if (Array.isArray(scalar)) return { value: `(${float(scalar[0])} + ${float(scalar[1])}i)` };
    if (typeof scalar === 'number') return { value: float(scalar) };
    return {
      value:
        type.isInteger && type.name.includes('.') ? await this.#labelled(type.name, String(scalar)) : String(scalar),
    };
  }

  /** Delve knows the constants of each type. */
  #labelled(type: string, number: string): Promise<string> {
    const expression = `(${JSON.stringify(type)})(${number})`;
    const ask = async (): Promise<string> => (await this.#delve.evaluate(CURRENT, expression, SHALLOW)).value;
    const known =
      this.#labels.get(expression) ??
      ask().then(
        (text) => (text.endsWith(` (${number})`) ? text : number),
        () => number,
      );
    this.#labels.set(expression, known);
    return known;
  }
}

function toAddress(address: bigint): Address {
  return address <= Number.MAX_SAFE_INTEGER ? Number(address) : String(address);
}
