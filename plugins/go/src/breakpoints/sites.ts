import { randomUUID } from 'node:crypto';
import { messageOf } from 'debugmcp-plugin-api';
import type { Address, Breakpoint } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';

export type Place =
  { file: string; line: number } | { functionName: string } | { addr: Address } | { addrs: Address[] };

/** One request to stop somewhere. */
export interface Claim {
  id: number;
  site: Breakpoint;
  condition?: string;
}

const TAKEN = /^Breakpoint exists at .* at ([\da-f]+)$/s;

/** Delve's breakpoints. It allows one at an address, so claims on the same address share it. */
export class Sites {
  /** Begins the name of each, which tells ours from those of a shared Delve's other clients. */
  readonly prefix = `debugmcp${randomUUID().slice(0, 8)}n`;
  readonly #delve: Delve;
  /** By the site's id. */
  readonly #claims = new Map<number, Claim[]>();
  #lastId = 0;

  constructor(delve: Delve) {
    this.#delve = delve;
  }

  newId(): number {
    return ++this.#lastId;
  }

  async claim(place: Place): Promise<Claim> {
    const id = this.newId();
    const Breakpoint = { ...place, name: this.prefix + id };
    let site: Breakpoint | undefined;
    try {
      site = (await this.#delve.call('CreateBreakpoint', { Breakpoint })).Breakpoint;
    } catch (error) {
      // Delve answers in order, so the claim that took the address is known by now.
      site = this.#siteAt(TAKEN.exec(messageOf(error))?.[1]);
      if (!site) throw error;
    }
    const claim = { id, site };
    this.#claims.set(site.id, [...this.claimsOn(site), claim]);
    await this.#settleCondition(site);
    return claim;
  }

  async setCondition(claim: Claim, condition: string | undefined): Promise<void> {
    claim.condition = condition;
    await this.#settleCondition(claim.site);
  }

  /** Delve would not count the passes at which a condition of its own is false. So the value comes with each stop. */
  async evaluateAtHits({ site }: Claim, expressions: string[]): Promise<void> {
    if (site.variables?.[0] === expressions[0]) return;
    site.variables = expressions;
    await this.#delve.call('AmendBreakpoint', { Breakpoint: site });
  }

  async release(claim: Claim): Promise<void> {
    const { site } = claim;
    if (!this.claimsOn(site).includes(claim)) return;
    const others = this.claimsOn(site).filter((each) => each !== claim);
    if (others.length > 0) return void this.#claims.set(site.id, others);
    this.#claims.delete(site.id);
    await this.#delve.call('ClearBreakpoint', { Id: site.id });
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#claims.values()].flat().map((claim) => this.release(claim)));
  }

  claimsOn({ id }: Breakpoint): Claim[] {
    return this.#claims.get(id) ?? [];
  }

  #siteAt(digits: string | undefined): Breakpoint | undefined {
    if (!digits) return undefined;
    const address = Number(`0x${digits}`);
    return [...this.#claims.values()].flat().find(({ site }) => site.addrs.includes(address))?.site;
  }

  async #settleCondition(site: Breakpoint): Promise<void> {
    const [only, ...others] = this.claimsOn(site);
    const Cond = (others.length === 0 && only?.condition) || '';
    if (Cond === site.Cond) return;
    site.Cond = Cond;
    // Each hit is checked anyway, so a condition that Delve refuses costs only speed.
    await this.#delve.call('AmendBreakpoint', { Breakpoint: site }).catch(() => {});
  }
}
