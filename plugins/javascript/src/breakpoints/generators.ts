import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import { isSameLocation, type Location } from './v8-breakpoints.ts';

const GROUP = 'debugmcp-generators';

/** The calls of one generator function that have begun. A frame does not say which generator it runs, but the heap does. */
export class Generators {
  readonly #cdp: Cdp;
  readonly #isAsync: boolean;
  #begun: string[] = [];

  constructor(cdp: Cdp, isAsync: boolean) {
    this.#cdp = cdp;
    this.#isAsync = isAsync;
  }

  /** Whether the innermost frame is that of a call which has been seen. If not, it has from here on. */
  async isResumed(pause: Pause): Promise<boolean> {
    const { functionLocation: own, callFrameId } = pause.frame();
    if (!own) return false;
    const frames = pause.event.callFrames.filter(({ functionLocation: each }) => each && isSameLocation(each, own));
    const known = await Promise.all(this.#begun.map((id) => this.#read(id)));
    if (known.filter(({ state }) => state === 'running').length >= frames.length) return true;

    const expression = `({}).constructor.getPrototypeOf(${this.#isAsync ? 'async ' : ''}function* () {}).prototype`;
    const { result } = await this.#cdp.send('Debugger.evaluateOnCallFrame', {
      callFrameId,
      expression,
      objectGroup: GROUP,
    });
    const query = { prototypeObjectId: result.objectId ?? '', objectGroup: GROUP };
    const { objectId = '' } = (await this.#cdp.send('Runtime.queryObjects', query)).objects;
    const listed = await this.#cdp.send('Runtime.getProperties', { objectId, ownProperties: true });
    const all = await Promise.all(
      listed.result.flatMap(({ value }) => value?.objectId ?? []).map((id) => this.#read(id)),
    );
    const running = all.filter(
      ({ state, location }) => state === 'running' && location && isSameLocation(location, own),
    );
    this.#begun = [...known.filter(({ state }) => state === 'suspended'), ...running].map(({ id }) => id);
    const unused = [...known, ...all].map(({ id }) => id).filter((id) => !this.#begun.includes(id));
    await this.#release([objectId, query.prototypeObjectId, ...unused]);
    return false;
  }

  dispose(): Promise<void> {
    return this.#release(this.#begun.splice(0));
  }

  async #release(ids: string[]): Promise<void> {
    await Promise.all(ids.map((objectId) => this.#cdp.send('Runtime.releaseObject', { objectId }).catch(ignore)));
  }

  /** The location of one that runs is its function's. */
  async #read(id: string): Promise<{ id: string; state?: string; location?: Location }> {
    const read = await this.#cdp.send('Runtime.getProperties', { objectId: id, ownProperties: true }).catch(ignore);
    const slots: Protocol.Runtime.InternalPropertyDescriptor[] = read?.internalProperties ?? [];
    await this.#release(slots.flatMap(({ value }) => value?.objectId ?? []));
    const slot = (name: string): unknown => slots.find((each) => each.name === name)?.value?.value;
    return { id, state: slot('[[GeneratorState]]') as string, location: slot('[[GeneratorLocation]]') as Location };
  }
}
