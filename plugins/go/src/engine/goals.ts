import type { Claim, Place, Sites } from '../breakpoints/sites.ts';
import type { Thread } from '../delve/api.ts';

export interface Goal {
  goroutine: number;
  /** The goroutine that the step began on, if that has ended. */
  steppedFrom?: number;
  /** It is the goroutine's last instruction, where the step goes on elsewhere. */
  isEnd?: boolean;
}

/** Breakpoints that end a step where Delve's own would not. They last until the next stop. */
export class Goals {
  readonly #sites: Sites;
  readonly #all = new Map<Claim, Goal>();

  constructor(sites: Sites) {
    this.#sites = sites;
  }

  async add(place: Place, goal: Goal, andCondition = ''): Promise<void> {
    const claim = await this.#sites.claim(place);
    this.#all.set(claim, goal);
    await this.#sites.setCondition(claim, `runtime.curg.goid == ${goal.goroutine}${andCondition}`);
  }

  reachedBy({ goroutineID, breakPoint }: Thread): Goal | undefined {
    const claims = breakPoint ? this.#sites.claimsOn(breakPoint) : [];
    return claims.map((claim) => this.#all.get(claim)).find((goal) => goal?.goroutine === goroutineID);
  }

  async drop(): Promise<void> {
    const claims = [...this.#all.keys()];
    this.#all.clear();
    await Promise.all(claims.map((claim) => this.#sites.release(claim)));
  }
}
