import type { Protocol } from 'devtools-protocol';
import type { Cdp } from '../cdp/cdp.ts';
import { argumentFor, invoke } from '../cdp/remote-helper.ts';
import type { Described, Viewer } from '../in-target/viewer.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;
type CallArgument = Protocol.Runtime.CallArgument;

/** V8 releases this group of objects whenever the program resumes. */
export const UNTIL_RESUMED = 'backtrace';

/** How many objects inside one result get their private fields and slots read. */
const MAX_REVEALED = 100;
const SLOTS = new Set([
  '[[PromiseState]]',
  '[[PromiseResult]]',
  '[[Target]]',
  '[[GeneratorState]]',
  '[[WeakRefTarget]]',
]);

/** The viewer of `in-target/`, in one of the program's contexts, for one pause. */
export class RemoteViewer {
  readonly #cdp: Cdp;
  readonly #helperId: Promise<string>;
  readonly #id: Promise<string>;

  constructor(cdp: Cdp, helperId: Promise<string>) {
    this.#cdp = cdp;
    this.#helperId = helperId;
    this.#id = helperId.then(
      async (id) => (await invoke(cdp, id, 'createViewer', [], { objectGroup: UNTIL_RESUMED })).objectId ?? '',
    );
  }

  async call<Method extends Exclude<keyof Viewer, 'object'>>(
    method: Method,
    ...args: CallArgument[]
  ): Promise<ReturnType<Viewer[Method]>> {
    return (await invoke(this.#cdp, await this.#id, method, args)).value as ReturnType<Viewer[Method]>;
  }

  async describe(name: string, object: RemoteObject, room: number | null = null, path?: string): Promise<Described> {
    const described = await this.call('describe', { value: name }, argumentFor(object), ...byValue(room, path));
    return this.withHidden(described, room);
  }

  /** Adds private fields and internal slots to what the viewer knows of an object. */
  async withHidden(described: Described, room: number | null = null): Promise<Described> {
    const { name, handle, path } = described;
    let whole = described;
    for (let left = MAX_REVEALED; left > 0;) {
      const handles = (whole.hasHidden ? [handle] : (whole.hiddenInside ?? [])).slice(0, left);
      if (handles.length === 0) break;
      left -= handles.length;
      for (const each of handles) await this.#reveal(each);
      whole = await this.call('describeHandle', ...byValue(name, handle, room, path));
    }
    return whole;
  }

  async #reveal(handle: number | undefined): Promise<void> {
    const { internalProperties = [], privateProperties = [] } = await this.#propertiesOf(handle);
    const hidden = [...internalProperties.filter((slot) => SLOTS.has(slot.name)), ...privateProperties];
    const names = [...hidden.filter(({ value }) => value), ...privateProperties.filter(({ get }) => get)];
    const values = hidden.flatMap(({ value }) => (value ? argumentFor(value) : []));
    await this.call('setHidden', ...byValue(handle, names.map((each) => each.name).join('\n')), ...values);
  }

  /** V8 reads the stack of each error among the values. The three requests go together, so nothing runs in between. */
  async #propertiesOf(handle: number | undefined): Promise<Protocol.Runtime.GetPropertiesResponse> {
    const cdp = this.#cdp;
    const helperId = await this.#helperId;
    const { objectId = '' } = await invoke(cdp, await this.#id, 'object', byValue(handle), {});
    const [, properties] = await Promise.all([
      invoke(cdp, helperId, 'blockReads'),
      cdp.send('Runtime.getProperties', { objectId, ownProperties: true, nonIndexedPropertiesOnly: true }),
      invoke(cdp, helperId, 'allowReads'),
    ]);
    return properties;
  }
}

export function byValue(...values: unknown[]): CallArgument[] {
  return values.map((value) => ({ value }));
}
