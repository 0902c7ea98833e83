import { CURRENT, type Address, type Location, type State } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Goals } from './goals.ts';
import type { Goroutines } from './goroutines.ts';
import { GO_SYNTAX } from './machine.ts';
import type { Packages } from './packages.ts';
import type { Stop } from './stops.ts';

const MAIN_GOROUTINE = 1;
/** How many goroutines may take the step over, and how deep to look in each. */
const SEARCHED = 64;
const STARTER = /^runtime\.goexit$|\.gowrap\d+$/;
/** Someone waits for the goroutines that these start. Nobody does for a server's. */
const AWAITED = /^(runtime|testing|iter|sync|golang\.org\/x\/sync\/errgroup)\.|\.gowrap\d+$/;

/** A step past the end of a goroutine stops in the first other one that goes on in the user's code. */
export class GoroutineEnd {
  readonly #parts: { delve: Delve; goals: Goals; goroutines: Goroutines; packages: Packages };
  readonly #returns = new Map<string, Address[]>();

  constructor(parts: { delve: Delve; goals: Goals; goroutines: Goroutines; packages: Packages }) {
    this.#parts = parts;
  }

  /** Before a step. Says whether the goroutine has none of the user's code left. */
  async prepare(goroutine: number): Promise<boolean> {
    if (goroutine === MAIN_GOROUTINE) return false;
    const frames = await this.#parts.goroutines.locations(goroutine, 8);
    const names = frames.map((each) => each.function?.name ?? '');
    if (names.at(-1) !== 'runtime.goexit') return false;
    const [top] = frames;
    if (top && this.#isUsers(top) && names.slice(1).every((name) => STARTER.test(name))) {
      for (const addr of await this.#returnsOf(top)) await this.#parts.goals.add({ addr }, { goroutine, isEnd: true });
    }
    return names.every((name) => AWAITED.test(name));
  }

  /** Gives the stop if another goroutine is running the user's code just now. Otherwise a plain `continue` comes to it. */
  async handOver(steppedFrom: number, { Threads }: State): Promise<Stop | undefined> {
    const { goals, goroutines } = this.#parts;
    await goals.drop();
    for (const { id } of (await goroutines.list()).filter((each) => each.id !== steppedFrom).slice(0, SEARCHED)) {
      const own = (await goroutines.locations(id, SEARCHED)).find((each) => this.#isUsers(each));
      if (Threads?.some(({ goroutineID, pc }) => goroutineID === id && pc === own?.pc))
        return { reason: 'step', threadId: id, steppedFrom };
      if (own) await goals.add({ addr: own.pc }, { goroutine: id, steppedFrom });
    }
    return undefined;
  }

  #isUsers({ file, function: code }: Location): boolean {
    return this.#parts.packages.classify(file) === 'user' && !STARTER.test(code?.name ?? '');
  }

  async #returnsOf({ pc, function: code }: Location): Promise<Address[]> {
    const known = this.#returns.get(code?.name ?? '');
    if (known) return known;
    const range = { StartPC: Number(pc), EndPC: 0, Flavour: GO_SYNTAX };
    const { Disassemble } = await this.#parts.delve.call('Disassemble', { Scope: CURRENT, ...range });
    const returns = (Disassemble ?? []).filter(({ Text }) => Text.startsWith('RET')).map(({ Loc }) => Loc.pc);
    this.#returns.set(code?.name ?? '', returns);
    return returns;
  }
}
