import { messageOf } from 'debugmcp-plugin-api';
import type { Binary, Code } from '../binary/binary.ts';
import { WORD, type Type } from '../binary/type.ts';
import type { Claim, Sites } from '../breakpoints/sites.ts';
import { type State, type Thread, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Runner } from '../engine/runner.ts';
import { PREVIEW } from '../values/preview.ts';
import {
  CLOSURE_REGISTER,
  jump,
  layOutCall,
  REGISTER_NAMES,
  trampoline,
  VALUES_BELOW,
  type CallLayout,
} from './abi.ts';
import { Collector } from './collector.ts';
import type { Memory } from './memory.ts';
import { zero, type Operand } from './operand.ts';

export interface Call {
  entry: bigint;
  closure?: bigint;
  /** With no pointer into an expression's own memory. */
  args: Operand[];
  results: Type[];
}

interface Parts {
  delve: Delve;
  runner: Runner;
  sites: Sites;
  binary: Binary;
  memory: Memory;
  goroutine: number;
  timeout: number;
  deadline: number;
  /** Set for a core dump. */
  frozen?: Error;
}

/** Only Delve's own calls work with this program. */
export class NeedsDelve extends Error {}

/** None of the function has run. */
export class CannotCall extends Error {}

export class Panicked extends Error {
  readonly value: Value;

  constructor(value: Value) {
    super('The call panicked');
    this.value = value;
  }
}

/** Only a debugger calls it, so no other goroutine can come upon a change in its code. */
const CARRIER = 'runtime.debugPinnerV1';
/** `CMP SP, 16(R14)`, which holds the breakpoint. */
const FIRST_INSTRUCTION = Buffer.from('493b6610', 'hex');
const RETURN = Buffer.from([0xc3]);
/** The frame that Delve asks the runtime for. */
const USUAL_FRAME = 256;
const MAX_WAITS = 20;

/**
 * Calls the program's functions. Delve calls none that is optimised or generic, and builds few kinds of argument. So it
 * is asked to call a carrier, whose code becomes a jump to the function, with the registers that this expects.
 */
export class Caller {
  readonly #parts: Parts;
  readonly #collector: Collector;
  readonly #claims = new Map<bigint, Claim>();
  readonly #originals = new Map<bigint, Buffer>();
  /** The program may have changed. */
  hasRun = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#collector = new Collector(parts.binary, parts.memory);
  }

  async call(call: Call): Promise<Operand[]> {
    const { runner, binary, memory, goroutine: goroutineID, timeout, deadline } = this.#parts;
    const carrier = await this.#prepare();
    const params = call.args.map(({ type }) => type);
    const layout = layOutCall(params, call.results);
    const frame = this.#frameFor(layout);
    const exit =
      frame.code.entry + BigInt((await memory.read(frame.code.entry, frame.code.size)).lastIndexOf(0x5d) + 1);
    await this.#watch(exit);
    const usual = binary.function(`debugCall${USUAL_FRAME}`)?.entry ?? 0n;
    if (frame.size > USUAL_FRAME) await this.#patch(usual, jump(usual, frame.code.entry));

    let outcome: Operand[] | Error | undefined;
    const onStop = async ({ Threads }: State): Promise<void> => {
      memory.forget();
      for (const thread of Threads ?? []) {
        const pc = thread.breakPoint && BigInt(thread.pc);
        if (pc === carrier.entry) outcome = await this.#enter(thread, carrier, call, layout);
        else if (pc === exit) outcome ??= await this.#readResults(thread, call, layout, frame.size);
        else if (pc && pc === binary.function('runtime.unreachableMethod')?.entry) outcome = await this.#divert(pc);
      }
    };
    const command = { name: 'call', expr: '"runtime".debugPinnerV1()', goroutineID, ReturnInfoLoadConfig: PREVIEW };
    this.hasRun = true;
    try {
      const panic = (await runner.call(command, timeout, { deadline, onStop })).find(({ name }) => name === '~panic');
      if (panic && !(outcome instanceof Error)) throw new Panicked(panic);
    } catch (error) {
      throw explain(error);
    } finally {
      memory.forget();
      await this.#restore(usual);
    }
    if (Array.isArray(outcome)) return outcome;
    throw outcome ?? new Error('The call ended its goroutine, and did not return');
  }

  /** Leaves the program's code and its collector as they were. */
  async finish(): Promise<void> {
    for (const claim of this.#claims.values()) await this.#parts.sites.release(claim);
    for (const address of this.#originals.keys()) await this.#restore(address);
    await this.#collector.release();
  }

  async #prepare(): Promise<Code> {
    const { binary, memory, frozen } = this.#parts;
    if (frozen) throw new CannotCall('No function can be called in a core dump');
    const carrier = binary.function(CARRIER);
    if (!carrier) throw new NeedsDelve();
    if (this.#claims.size > 0) return carrier;
    if (!(await memory.read(carrier.entry, FIRST_INSTRUCTION.length)).equals(FIRST_INSTRUCTION)) throw new NeedsDelve();
    await this.#watch(carrier.entry);
    const unreachable = binary.function('runtime.unreachableMethod');
    if (unreachable) await this.#watch(unreachable.entry);
    await this.#collector.hold();
    // An allocation of nothing lets the other goroutines get on.
    const word = zero(binary.types.named('uintptr'));
    const idle = { entry: binary.function('runtime.mallocgc')?.entry ?? 0n, args: [word, word, word], results: [] };
    for (let waits = 0; (await this.#collector.isStarting()) && waits < MAX_WAITS; waits++) await this.call(idle);
    return carrier;
  }

  #frameFor({ frameSize }: CallLayout): { code: Code; size: number } {
    const size = Math.max(USUAL_FRAME, 2 ** Math.ceil(Math.log2(frameSize)));
    const code = this.#parts.binary.function(`debugCall${size}`);
    if (!code) throw new Error(`Go cannot make a call with ${frameSize} bytes of arguments and results`);
    return { code, size };
  }

  async #enter(thread: Thread, carrier: Code, call: Call, layout: CallLayout): Promise<Error | undefined> {
    const { memory } = this.#parts;
    const start = carrier.entry + BigInt(FIRST_INSTRUCTION.length);
    const stack = (await this.#registers(thread, false)).get('rsp') ?? 0n;
    const registers = [{ isFloat: false, register: CLOSURE_REGISTER }];
    const values = Buffer.alloc(VALUES_BELOW);
    values.writeBigUInt64LE(call.closure ?? 0n);
    for (const [index, arg] of call.args.entries()) {
      const [placement = 0, bytes] = [layout.params[index], await memory.bytesOf(arg)];
      if (typeof placement === 'number') await memory.write(stack + BigInt(WORD + placement), bytes);
      else
        for (const each of placement)
          bytes.copy(values, WORD * (registers.push(each) - 1), each.offset, each.offset + each.size);
    }
    const code = trampoline(registers, start, call.entry);
    let refusal: Error | undefined;
    if (FIRST_INSTRUCTION.length + code.length > carrier.size) refusal = new Error('The call has too many floats');
    if (await this.#collector.hasRun())
      refusal = new Error(
        'The program collected garbage during this expression, which may have taken what its earlier calls made',
      );
    await this.#patch(start, refusal ? RETURN : code, carrier.size - FIRST_INSTRUCTION.length);
    await memory.write(stack - BigInt(VALUES_BELOW), values.subarray(0, WORD * registers.length));
    return refusal;
  }

  /** At the last instruction of the runtime's frame, which has been popped but not yet used again. */
  async #readResults(thread: Thread, { results }: Call, layout: CallLayout, frameSize: number): Promise<Operand[]> {
    const hasFloats = layout.results.flat().some((each) => typeof each !== 'number' && each.isFloat);
    const registers = await this.#registers(thread, hasFloats);
    const frame = (registers.get('rsp') ?? 0n) - BigInt(WORD + frameSize);
    const read = async (type: Type, index: number): Promise<Operand> => {
      const placement = layout.results[index] ?? 0;
      if (typeof placement === 'number') return this.#parts.memory.copyOf({ type, address: frame + BigInt(placement) });
      const bytes = Buffer.alloc(type.size);
      for (const { offset, size, isFloat, register } of placement) {
        const value = registers.get(isFloat ? `xmm${register}` : (REGISTER_NAMES[register] ?? '')) ?? 0n;
        bytes.set(new Uint8Array(BigUint64Array.of(value).buffer, 0, size), offset);
      }
      return { type, bytes };
    };
    return Promise.all(results.map(read));
  }

  /** The runtime would end the program here. A panic ends only the call. */
  async #divert(address: bigint): Promise<Error> {
    const { binary, sites } = this.#parts;
    const claim = this.#claims.get(address);
    if (claim) await sites.release(claim);
    await this.#patch(address, jump(address, binary.function('runtime.panicdivide')?.entry ?? 0n));
    return new Error('The call needs a method that the linker dropped, as nothing in the program calls it');
  }

  async #registers({ id }: Thread, IncludeFp: boolean): Promise<Map<string, bigint>> {
    const { Regs } = await this.#parts.delve.call('ListRegisters', { ThreadID: id, IncludeFp });
    return new Map(Regs.map(({ Name, Value }) => [Name.toLowerCase(), BigInt(/^0x[\da-f]+/.exec(Value)?.[0] ?? 0)]));
  }

  async #watch(address: bigint): Promise<void> {
    if (!this.#claims.has(address)) this.#claims.set(address, await this.#parts.sites.claim({ addr: Number(address) }));
  }

  async #patch(address: bigint, code: Buffer, room = code.length): Promise<void> {
    const { memory } = this.#parts;
    if (!this.#originals.has(address)) this.#originals.set(address, await memory.read(address, room));
    await memory.write(address, code);
  }

  async #restore(address: bigint): Promise<void> {
    const original = this.#originals.get(address);
    this.#originals.delete(address);
    if (original) await this.#parts.memory.write(address, original).catch(() => {});
  }
}

function explain(error: unknown): unknown {
  const message = messageOf(error);
  if (/goroutine not running|no goroutine selected/.test(message))
    return new CannotCall('Go can call a function only on a goroutine that was running, and this one is waiting');
  const isRefused = /not at safe point|within the Go runtime|on Go runtime stack|not enough stack/.test(message);
  return isRefused ? new CannotCall(`Go cannot call a function where this goroutine stands: ${message}`) : error;
}
