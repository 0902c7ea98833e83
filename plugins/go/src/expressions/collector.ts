import type { Binary } from '../binary/binary.ts';
import { fieldOf, type Memory } from './memory.ts';
import { encode, type Operand } from './operand.ts';

/** What the program may allocate before it collects after all. */
const HEADROOM = 256n << 20n;

/** Between two calls, only the debugger refers to what the first one made. So no collection may begin then. */
export class Collector {
  readonly #binary: Binary;
  readonly #memory: Memory;
  #saved: [place: Operand, bytes: Buffer][] = [];
  #cycle: Buffer | undefined;

  constructor(binary: Binary, memory: Memory) {
    this.#binary = binary;
    this.#memory = memory;
  }

  /** Much as `debug.SetGCPercent(-1)` would. */
  async hold(): Promise<void> {
    const memory = this.#memory;
    const [percent, goal] = [
      this.#field('gcController', 'gcPercent'),
      this.#field('gcController', 'gcPercentHeapGoal'),
    ];
    if (await this.#isOff()) return;
    const saved: [Operand, Buffer][] = [
      [percent, await memory.bytesOf(percent)],
      [goal, await memory.bytesOf(goal)],
    ];
    const raised = (await memory.word(goal)) + HEADROOM;
    await memory.write(percent.address ?? 0n, await memory.bytesOf(encode(percent.type, -1n)));
    this.#saved = saved;
    await memory.write(goal.address ?? 0n, await memory.bytesOf(encode(goal.type, raised)));
  }

  /** One that was beginning just then cannot be held back. Once it has begun, it spares whatever is made. */
  async isStarting(): Promise<boolean> {
    this.#cycle = undefined;
    return (await this.#memory.scalar(this.#field('work', 'startSema'))) === 0n;
  }

  /** Since this was first asked. The program can still ask for one, or reach its memory limit. */
  async hasRun(): Promise<boolean> {
    const cycle = await this.#memory.bytesOf(this.#field('work', 'cycles'));
    return !cycle.equals((this.#cycle ??= cycle));
  }

  async release(): Promise<void> {
    // The program may have chosen a percentage of its own by now.
    if (this.#saved.length === 0 || !(await this.#isOff())) return;
    for (const [{ address = 0n }, bytes] of this.#saved.splice(0)) await this.#memory.write(address, bytes);
  }

  async #isOff(): Promise<boolean> {
    return (await this.#memory.bytesOf(this.#field('gcController', 'gcPercent'))).readInt32LE() < 0;
  }

  #field(variable: string, name: string): Operand {
    const owner = this.#binary.variable(`runtime.${variable}`);
    if (!owner) throw new Error(`The runtime has no ${variable}`);
    return fieldOf(owner, name);
  }
}
