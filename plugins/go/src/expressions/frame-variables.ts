import type { Binary } from '../binary/binary.ts';
import { ARGUMENT, CURRENT, hex, RESULT, SHADOWED, type Scope, type Value } from '../delve/api.ts';
import { SHALLOW, type Delve } from '../delve/client.ts';
import type { Frame, Goroutines } from '../engine/goroutines.ts';
import type { FileSyntax, Local } from '../source/syntax.ts';
import type { Memory } from './memory.ts';
import type { Operand } from './operand.ts';

interface Parts {
  delve: Delve;
  goroutines: Goroutines;
  binary: Binary;
  memory: Memory;
}

interface Enclosing {
  scope: Scope;
  line: number;
  name: string;
}

/** How many goroutines to search for the function around a closure, and how deep. */
const SEARCHED = 64;
const DEPTH = 512;
const RUNS_ONCE = /^main\.main$|\.(Test|Example)\w*$/;

/** The variables of a paused frame, and of the functions that it is a closure in. */
export class FrameVariables {
  readonly frame: Frame;
  readonly #parts: Parts;
  readonly #own: Value[];

  constructor(frame: Frame, own: Value[], parts: Parts) {
    this.frame = frame;
    this.#own = own;
    this.#parts = parts;
  }

  async find(name: string): Promise<Operand | undefined> {
    const value = this.#own.find((each) => each.name === name && !(each.flags & SHADOWED));
    return value && this.operandOf(value);
  }

  /** The type that a parameter has in this instance of a generic. */
  typeNameOf(name: string): string | undefined {
    const all = this.#own.filter((each) => each.name === name);
    return (all.find(({ flags }) => flags & (ARGUMENT | RESULT)) ?? all[0])?.type;
  }

  /** A variable that the source has in scope, and the frame has not. */
  async findOutside(local: Local, { functions }: FileSyntax): Promise<Operand> {
    const { name, line } = local.declaration;
    const { location } = this.frame;
    const closures = functions.filter(({ from, to }) => line < from && from <= location.line && location.line <= to);
    const closure = closures.at(-1);
    if (!closure) throw new Error(`The compiler has kept no ${name} at this place${this.#advice}`);
    for (const { scope, line: callLine, name: caller } of await this.#enclosingFrames()) {
      const theirs = await this.#parts.delve.variables(scope, SHALLOW);
      const wanted = theirs.find((each) => each.name === name && each.DeclLine >= line && each.DeclLine <= local.after);
      // A variable of an inner block may be that of a later round, and another goroutine may be in another call.
      const isSameCall = scope.GoroutineID === this.frame.scope.GoroutineID || RUNS_ONCE.test(caller);
      const isCertain = callLine === closure.from || (local.isOutermost && isSameCall);
      if (wanted && isCertain && (await this.#sharesCaptures(theirs, closure.from))) return this.operandOf(wanted);
    }
    throw new Error(
      `This closure does not capture ${name}, and the call that declared it on line ${line} has returned or moved on`,
    );
  }

  async operandOf({ name, type: typeName, addr, unreadable }: Value): Promise<Operand> {
    const { delve, binary } = this.#parts;
    const lost = (): Error => new Error(`The compiler has kept no value of ${name} at this place${this.#advice}`);
    const type = binary.types.named(typeName);
    if (type.size === 0) return { type, bytes: Buffer.alloc(0) };
    if (!addr) throw lost();
    if (typeof addr === 'number') return { type, address: BigInt(addr) };
    // It is in registers, and Delve has made up an address that lasts until the program runs.
    const config = { ...SHALLOW, MaxArrayValues: type.size };
    const copy = await delve.evaluate(CURRENT, `*(*[${type.size}]uint8)(${hex(addr)})`, config).catch(() => undefined);
    const bytes = copy?.children.filter((byte) => !byte.unreadable).map(({ value }) => Number(value)) ?? [];
    if (bytes.length < type.size || (unreadable && this.frame.location.function?.optimized)) throw lost();
    return { type, bytes: Buffer.from(bytes) };
  }

  get #advice(): string {
    return this.frame.location.function?.optimized ? ', as the code is optimised' : '';
  }

  /** Only where there is one call of the function, since nothing says which of several made the closure. */
  async #enclosingFrames(): Promise<Enclosing[]> {
    const { goroutines } = this.#parts;
    const { scope, location } = this.frame;
    const others = (await goroutines.list()).map(({ id }) => id).filter((id) => id !== scope.GoroutineID);
    const found: Enclosing[] = [];
    for (const GoroutineID of [scope.GoroutineID, ...others.slice(0, SEARCHED)]) {
      const onOwnStack = found.filter((each) => each.scope.GoroutineID === scope.GoroutineID).map(({ name }) => name);
      for (const [Frame, { function: code, line }] of (await goroutines.locations(GoroutineID, DEPTH)).entries()) {
        const name = code?.name ?? '';
        if (location.function?.name.startsWith(`${name}.`) && !onOwnStack.includes(name))
          found.push({ scope: { GoroutineID, Frame }, line, name });
      }
    }
    const names = found.map(({ name }) => name);
    return found.filter(({ name }) => names.indexOf(name) === names.lastIndexOf(name));
  }

  async #sharesCaptures(theirs: Value[], firstLine: number): Promise<boolean> {
    const { memory } = this.#parts;
    for (const own of this.#own.filter(({ flags, DeclLine }) => !(flags & ARGUMENT) && DeclLine <= firstLine)) {
      const other = theirs.findLast(({ name, DeclLine }) => name === own.name && DeclLine <= firstLine);
      if (!other || /^[~.#]/.test(own.name)) continue;
      const [a, b] = [await this.operandOf(own), await this.operandOf(other)];
      if (!(await memory.bytesOf(a)).equals(await memory.bytesOf(b))) return false;
    }
    return true;
  }
}
