import {
  customEvent,
  DebugError,
  engineLost,
  messageOf,
  PendingRequests,
  wrapDap,
  type Dap,
  type FailureBody,
} from 'debugmcp-plugin-api';

/** The helper's late answer to a call that had a ticket. */
interface Answer {
  ticket: number;
  success: boolean;
  body?: FailureBody;
  message?: string;
}

/** The helper's commands that run the agent's code, for as long as the agent allows. */
const SLOW = ['evaluate', 'assign'];
/** How the adapter fails a request when the program has died. */
const PROGRAM_GONE = /^(Server\[.*\] disconnected unexpectedly|No more messages)$/;
const LOST = 'the connection to the program closed';

/**
 * A connection to debugpy's adapter. That holds back all requests behind an open one, except behind an `evaluate`,
 * whose answer kills it if its client has gone. So a slow call is accepted at once, and answered by an event.
 */
export function throughAdapter(adapter: Dap): Dap {
  const pending = new PendingRequests();
  const dap = wrapDap(adapter, {
    event(event, emit) {
      if (event.event === 'terminated' || event.event === 'closed') pending.close(LOST);
      const answer = customEvent<Answer>(event, 'debugmcpAnswer');
      if (!answer) return emit(event);
      const { ticket, success, body, message = '' } = answer;
      if (success) pending.resolve(ticket, body);
      else pending.reject(ticket, body?.code ? new DebugError(body.code, message, body.advice) : new Error(message));
    },
  });

  function askWithTicket(command: string, args: object): Promise<unknown> {
    return pending.send((ticket) => {
      dap.request(command, { ...args, ticket }).catch((error: unknown) => pending.reject(ticket, error));
    });
  }

  function request(command: string, args: { debugmcp?: string }): Promise<unknown> {
    const answer = SLOW.includes(args.debugmcp ?? '') ? askWithTicket(command, args) : dap.request(command, args);
    return answer.catch((error: unknown) => {
      throw PROGRAM_GONE.test(messageOf(error)) ? engineLost(LOST) : error;
    });
  }
  return { ...dap, request: request as Dap['request'] };
}
