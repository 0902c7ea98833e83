import type { Events } from 'debugmcp-plugin-api';
import { INTERNAL_PACKAGES } from '../mirrors/type-names.ts';
import type { Connection } from '../wire/connection.ts';
import { filters, type Filter, type VmEvent } from '../wire/events.ts';
import { EVENT_KINDS, SUSPEND_POLICIES, type EventKind, type SuspendPolicy } from '../wire/protocol.ts';

/** Which threads stand still at a stop. */
export type Scope = 'all' | 'thread';

/** One reason to stop. */
export interface Hit extends Pick<Events['stopped'], 'oldValue' | 'newValue' | 'isHandled'> {
  reason: 'exception' | 'data breakpoint' | 'entry' | 'breakpoint' | 'function breakpoint' | 'step';
  scope: Scope;
  breakpointId?: number;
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

  constructor(wire: Connection) {
    this.#wire = wire;
  }

  add<Kind extends EventKind>(kind: Kind, request: EventRequest<Kind>): Promise<Cancel> {
    const adding = this.#set(kind, request).finally(() => this.#unanswered.delete(adding));
    this.#unanswered.add(adding);
    return adding;
  }

  async handle(event: VmEvent, isAlone: boolean): Promise<Hit | void> {
    // An event can overtake the answer that tells us its request's id.
    if (!this.#handlers.has(event.requestId)) await Promise.allSettled(this.#unanswered);
    return this.#handlers.get(event.requestId)?.(event, isAlone);
  }

  async #set<Kind extends EventKind>(kind: Kind, request: EventRequest<Kind>): Promise<Cancel> {
    const data = await this.#wire.send('Request.Set', (out) =>
      out
        .byte(EVENT_KINDS[kind])
        .byte(SUSPEND_POLICIES.indexOf(request.suspend ?? 'thread'))
        .list(request.filters ?? [], (filter) => filter(out)),
    );
    const id = data.int();
    this.#handlers.set(id, (event, isAlone) => request.handle(event as VmEvent<Kind>, isAlone));
    return () => {
      if (this.#handlers.delete(id)) this.#wire.post('Request.Clear', (out) => out.byte(EVENT_KINDS[kind]).int(id));
    };
  }
}

export function cancelAll(cancels: Cancel[]): void {
  for (const cancel of cancels.splice(0)) cancel();
}
