import type { Events } from 'debugmcp-plugin-api';
import { INTERNAL_PACKAGES } from '../mirrors/type-names.ts';
import type { Connection } from '../wire/connection.ts';
import { filters, type Filter, type VmEvent } from '../wire/events.ts';
import type { Location } from '../wire/value.ts';
import { EVENT_KINDS, SUSPEND_POLICIES, type EventKind, type SuspendPolicy } from '../wire/protocol.ts';

/** Which threads stand still at a stop. */
export type Scope = 'all' | 'thread';

/** One reason to stop. */
export interface Hit extends Pick<Events['stopped'], 'oldValue' | 'newValue' | 'isHandled'> {
  reason: 'exception' | 'data breakpoint' | 'entry' | 'breakpoint' | 'function breakpoint' | 'step';
  scope: Scope;
  breakpointId?: number;
  /** The key of the rule that has said to stop. */
  ruled?: string;
  /** The thread that the step began in, if that is another. */
  steppedFrom?: bigint;
}

export interface EventRequest<Kind extends EventKind> {
  /** What the JVM suspends until the handler has answered. The event's thread by default. */
  suspend?: SuspendPolicy;
  filters?: Filter[];
  /** Without a hit, the program goes on. `isAlone` says that no other event has happened at the same moment. */
  handle(event: VmEvent<Kind>, isAlone: boolean): Hit | void | Promise<Hit | void>;
}

/** Withdraws a request. Events of it that are already on their way are dropped. */
export type Cancel = () => void;

export const OUTSIDE_INTERNALS = INTERNAL_PACKAGES.map((prefix) => filters.outsideClasses(`${prefix}*`));

/** The events that we have asked the JVM for, each with its handler. */
export class Requests {
  readonly #wire: Connection;
  readonly #handlers = new Map<number, EventRequest<EventKind>['handle']>();
  readonly #unanswered = new Set<Promise<unknown>>();
  /** Each sets a breakpoint again, and has its class's id. */
  readonly #breakpoints = new Map<() => Promise<void>, bigint>();

  constructor(wire: Connection) {
    this.#wire = wire;
  }

  add<Kind extends EventKind>(kind: Kind, request: EventRequest<Kind>): Promise<Cancel> {
    const adding = this.#set(kind, request).finally(() => this.#unanswered.delete(adding));
    this.#unanswered.add(adding);
    return adding;
  }

  /** Hears when a thread next comes to an instruction. */
  async once(location: Location, thread: bigint, handle: () => Hit | void, suspend?: SuspendPolicy): Promise<Cancel> {
    const adding: Promise<Cancel> = this.add('breakpoint', {
      suspend,
      filters: [filters.at(location), filters.inThread(thread)],
      async handle() {
        (await adding)();
        return handle();
      },
    });
    return adding;
  }

  /** After the JVM has cleared them, for a class whose methods mean what they did. */
  async restoreBreakpoints(type: bigint): Promise<void> {
    await Promise.all([...this.#breakpoints].flatMap(([restore, id]) => (id === type ? restore() : [])));
  }

  async handle(event: VmEvent, isAlone: boolean): Promise<Hit | void> {
    // An event can overtake the answer that tells us its request's id.
    if (!this.#handlers.has(event.requestId)) await Promise.allSettled(this.#unanswered);
    return this.#handlers.get(event.requestId)?.(event, isAlone);
  }

  async #set<Kind extends EventKind>(kind: Kind, request: EventRequest<Kind>): Promise<Cancel> {
    let [id, isCancelled] = [0, false];
    const clear = (): void => {
      if (this.#handlers.delete(id)) this.#wire.post('Request.Clear', (out) => out.byte(EVENT_KINDS[kind]).int(id));
    };
    const set = async (): Promise<void> => {
      const data = await this.#wire.send('Request.Set', (out) =>
        out
          .byte(EVENT_KINDS[kind])
          .byte(SUSPEND_POLICIES.indexOf(request.suspend ?? 'thread'))
          .list(request.filters ?? [], (filter) => filter(out)),
      );
      // An event under the old id may still be on its way.
      this.#handlers.set((id = data.int()), (event, isAlone) =>
        isCancelled ? undefined : request.handle(event as VmEvent<Kind>, isAlone),
      );
      if (isCancelled) clear();
    };
    await set();
    const location = request.filters?.[0]?.location;
    if (location) this.#breakpoints.set(set, location.type.id);
    return () => {
      isCancelled = true;
      this.#breakpoints.delete(set);
      clear();
    };
  }
}

export function cancelAll(cancels: Cancel[]): void {
  for (const cancel of cancels.splice(0)) cancel();
}
