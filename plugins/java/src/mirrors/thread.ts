import { remember } from '../lazy.ts';
import type { Reader } from '../wire/codec.ts';
import type { Connection } from '../wire/connection.ts';
import type { Command } from '../wire/protocol.ts';
import type { JavaObject, Location } from '../wire/value.ts';
import type { Classes } from './classes.ts';
import { Frame } from './frame.ts';

/** In the order of their numbers on the wire, and in the words of `Thread.State` where those can be told. */
const STATES = ['TERMINATED', 'RUNNABLE', 'TIMED_WAITING', 'BLOCKED', 'WAITING'] as const;

const ALL = -1;

export type ThreadState = (typeof STATES)[number] | 'NEW';

export class JavaThread {
  readonly #wire: Connection;
  readonly #classes: Classes;
  readonly id: bigint;
  /** By the frame's index. The JVM renumbers a thread's frames whenever that runs, even for a call of ours. */
  readonly #frameIds = new Map<number, Promise<bigint>>();
  /** The frames of a call of ours that could not be ended, which lie on top of the program's own. */
  hiddenFrames = 0;

  constructor(id: bigint, wire: Connection, classes: Classes) {
    this.#wire = wire;
    this.#classes = classes;
    this.id = id;
  }

  get object(): JavaObject {
    return { type: 'object', tag: 't', id: this.id };
  }

  async name(): Promise<string> {
    return (await this.#ask('Thread.Name')).string();
  }

  async state(): Promise<ThreadState> {
    return STATES[(await this.#ask('Thread.Status')).int()] ?? 'NEW';
  }

  async depth(): Promise<number> {
    return (await this.#ask('Thread.FrameCount')).int() - this.hiddenFrames;
  }

  /** The innermost frames, or all of them. */
  async frames(limit = Infinity): Promise<Frame[]> {
    // The JVM refuses a count beyond the stack's end, and asking for the depth first would cost a round trip.
    const found = (await this.#readFrames(0, limit === 1 ? 1 : ALL)).slice(0, limit);
    return Promise.all(
      found.map(async ({ id, location }, index) => {
        this.#frameIds.set(index, Promise.resolve(id));
        const [type, method] = await Promise.all([this.#classes.get(location.type), this.#classes.methodAt(location)]);
        return new Frame(this, this.#wire, { index, location, type, method });
      }),
    );
  }

  async locationOf(index: number): Promise<Location | undefined> {
    return (await this.#readFrames(index, 1))[0]?.location;
  }

  frameId(index: number): Promise<bigint> {
    return remember(this.#frameIds, index, async () => (await this.#readFrames(index, 1))[0]?.id ?? 0n);
  }

  forgetFrameIds(): void {
    this.#frameIds.clear();
  }

  async ownedMonitors(): Promise<JavaObject[]> {
    const data = await this.#ask('Thread.OwnedMonitors');
    return data.list(() => data.object()).filter((monitor) => monitor !== undefined);
  }

  async contendedMonitor(): Promise<JavaObject | undefined> {
    return (await this.#ask('Thread.ContendedMonitor')).object();
  }

  /** Suspensions are counted, so each needs a `resume` of its own. */
  suspend(): void {
    this.#wire.post('Thread.Suspend', (out) => out.id('object', this.id));
  }

  resume(): void {
    this.#wire.post('Thread.Resume', (out) => out.id('object', this.id));
  }

  async throwInside(error: JavaObject): Promise<void> {
    await this.#wire.send('Thread.Stop', (out) => out.id('object', this.id).id('object', error.id));
  }

  async #readFrames(start: number, count: number): Promise<{ id: bigint; location: Location }[]> {
    const data = await this.#wire.send('Thread.Frames', (out) =>
      out
        .id('object', this.id)
        .int(this.hiddenFrames + start)
        .int(count),
    );
    return data.list(() => ({ id: data.id('frame'), location: data.location() }));
  }

  #ask(command: Command): Promise<Reader> {
    return this.#wire.send(command, (out) => out.id('object', this.id));
  }
}
