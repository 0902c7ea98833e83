import { isDebugError, messageOf, type Body, type DebugProtocol } from 'debugmcp-plugin-api';
import { CURRENT, type Breakpoint, type Scope } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { preview, PREVIEW } from '../values/preview.ts';
import { byAddress } from '../values/loaded.ts';
import type { Sites } from './sites.ts';

interface Watch {
  scope: Scope;
  expression: string;
  type: string;
  /** Present while Delve watches it. */
  armed?: { id: number; site: Breakpoint };
  /** Its frame was at `scope` for one stop only. */
  isCurrent: boolean;
  address: string;
}

const ACCESS = { read: 1, write: 2, readWrite: 3 };

/** Hardware watchpoints. Delve follows a variable when its goroutine's stack moves. */
export class Watchpoints {
  readonly #delve: Delve;
  readonly #sites: Sites;
  readonly #watches = new Map<string, Watch>();

  constructor(delve: Delve, sites: Sites) {
    this.#delve = delve;
    this.#sites = sites;
  }

  async describe(expression: string, scope: Scope): Promise<Body<'dataBreakpointInfo'>> {
    const value = await this.#delve.evaluate(scope, expression, PREVIEW);
    if (value.addr === 0) return { dataId: null, description: 'it has no address' };
    const dataId = String(this.#sites.newId());
    this.#watches.set(dataId, { scope, expression, type: value.type, isCurrent: true, address: byAddress(value) });
    return { dataId, description: expression, accessTypes: ['write', 'readWrite'] };
  }

  async set(wanted: DebugProtocol.DataBreakpoint[]): Promise<DebugProtocol.Breakpoint[]> {
    for (const [dataId, watch] of this.#watches) {
      if (!watch.armed || wanted.some((each) => each.dataId === dataId)) continue;
      await this.#delve.call('ClearBreakpoint', { Id: watch.armed.site.id });
      watch.armed = undefined;
    }
    const answers: DebugProtocol.Breakpoint[] = [];
    for (const each of wanted) answers.push(await this.#arm(each));
    return answers;
  }

  onMove(): void {
    for (const watch of this.#watches.values()) watch.isCurrent = false;
  }

  async hit(site: Breakpoint): Promise<{ id: number; newValue: string } | undefined> {
    const [dataId, watch] = this.#find(site) ?? [];
    if (!watch) return undefined;
    const value = await this.#delve.evaluate(CURRENT, byAddress({ type: watch.type, addr: site.addr }), PREVIEW);
    return { id: Number(dataId), newValue: preview(value) };
  }

  /** Forgets one whose variable is gone, and returns its id. */
  expire(site: Breakpoint): number | undefined {
    const [dataId] = this.#find(site) ?? [];
    return dataId && this.#watches.delete(dataId) ? Number(dataId) : undefined;
  }

  #find({ id }: Breakpoint): [string, Watch] | undefined {
    return [...this.#watches].find(([, { armed }]) => armed?.site.id === id);
  }

  async #arm({ dataId, accessType = 'write' }: DebugProtocol.DataBreakpoint): Promise<DebugProtocol.Breakpoint> {
    const watch = this.#watches.get(dataId);
    if (!watch) return { verified: false, message: 'its variable is gone' };
    const id = Number(dataId);
    const where = watch.isCurrent
      ? { Scope: watch.scope, Expr: watch.expression }
      : { Scope: CURRENT, Expr: watch.address };
    try {
      watch.armed ??= { id, site: await this.#delve.call('CreateWatchpoint', { ...where, Type: ACCESS[accessType] }) };
      return { id, verified: true };
    } catch (error) {
      if (isDebugError(error)) throw error;
      return { verified: false, message: messageOf(error) };
    }
  }
}
