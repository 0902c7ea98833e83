import { DebugError, messageOf } from '../errors.ts';
import { EventChannel } from './event-channel.ts';
import type { Dap, DapEvent } from '../plan.ts';
import type { Arguments, Body, Command, Requests } from './types.ts';

/** Answers to requests, by command. */
export type Handlers = { [C in keyof Requests]?: (args: Arguments<C>) => Body<C> | Promise<Body<C>> };

/** Passes an event on by calling `emit`: as it is, changed, more than once, or never. */
export type EventHandler = (event: DapEvent, emit: (event: DapEvent) => void) => void | Promise<void>;

type Request = (command: Command, args: object) => Promise<unknown>;

/** An engine that lives inside the plugin. A request without a handler is answered `unsupported`. */
export function serveDap(engine: { requests: Handlers; events: EventChannel; close(): void }): Dap {
  const refuse: Request = (command) =>
    Promise.reject(new DebugError('unsupported', `This engine does not support the ${command} request.`));
  return { request: route(engine.requests, refuse), onEvent: engine.events.listen, close: () => engine.close() };
}

/** Corrects an engine's quirks. What `changes` leaves out passes through, and events stay in order. */
export function wrapDap(inner: Dap, changes: { requests?: Handlers; event?: EventHandler }): Dap {
  const { requests = {}, event: handle = (event, emit): void => emit(event) } = changes;
  const events = new EventChannel();
  let handled = Promise.resolve();
  inner.onEvent((event) => {
    handled = handled
      .then(() => handle(event, events.emit))
      .catch((error: unknown) => events.emit({ event: 'closed', body: { reason: messageOf(error) } }));
  });
  return {
    request: route(requests, (command, args) => inner.request(command, args)),
    onEvent: events.listen,
    close: () => inner.close(),
  };
}

function route(handlers: Handlers, otherwise: Request): Dap['request'] {
  const byCommand = new Map(Object.entries(handlers) as [string, (args: object) => unknown][]);
  const request: Request = async (command, args) => {
    const handler = byCommand.get(command);
    return handler ? handler(args) : otherwise(command, args);
  };
  return request as Dap['request'];
}
