import type { DapEvent } from '../plan.ts';

/** The body of an event that is an engine's own, if it has that name. The host ignores such events. */
export function customEvent<Body = unknown>(event: DapEvent, name: string): Body | undefined {
  return event.event === name ? (event.body as Body) : undefined;
}
