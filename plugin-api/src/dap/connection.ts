import type { Readable, Writable } from 'node:stream';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { DebugError, ERROR_CODES, messageOf } from '../errors.ts';
import { PendingRequests } from '../pending-requests.ts';
import { EventChannel } from './event-channel.ts';
import { encodeMessage, MessageDecoder } from './framing.ts';
import type { Dap, DapEvent } from '../plan.ts';
import type { Arguments, Body, Command, FailureBody } from './types.ts';

/** Speaks DAP to an engine over a child's stdout and stdin, or over a socket given twice. */
export function connectDap(fromEngine: Readable, toEngine: Writable): Dap {
  return new Connection(fromEngine, toEngine);
}

class Connection implements Dap {
  readonly #events = new EventChannel();
  readonly #pending = new PendingRequests();
  readonly #toEngine: Writable;

  readonly onEvent = this.#events.listen;

  constructor(fromEngine: Readable, toEngine: Writable) {
    this.#toEngine = toEngine;
    const decoder = new MessageDecoder();
    fromEngine.on('data', (chunk: Buffer) => {
      if (this.#pending.closedBecause !== undefined) return;
      try {
        for (const message of decoder.push(chunk)) this.#receive(message as DebugProtocol.ProtocolMessage);
      } catch (error) {
        this.#end(messageOf(error));
      }
    });
    fromEngine.on('close', () => this.#end('the connection closed'));
    fromEngine.on('error', (error) => this.#end(error.message));
    // After a failed write, the engine's last messages are still worth reading. Then the reading side closes.
    toEngine.on('error', () => {});
  }

  request<C extends Command>(command: C, args: Arguments<C>): Promise<Body<C>> {
    return this.#pending.send((seq) => this.#send({ seq, type: 'request', command, arguments: args })) as Promise<
      Body<C>
    >;
  }

  close(): void {
    this.#end('the connection was closed');
  }

  #send(message: object): void {
    this.#toEngine.write(encodeMessage(message));
  }

  #receive(message: DebugProtocol.ProtocolMessage): void {
    if (message.type === 'event') {
      const { event, body } = message as DebugProtocol.Event;
      this.#events.emit({ event, body: body ?? {} } as DapEvent);
    } else if (message.type === 'response') {
      const response = message as DebugProtocol.Response;
      if (response.success) this.#pending.resolve(response.request_seq, response.body ?? {});
      else this.#pending.reject(response.request_seq, failureOf(response));
    } else if (message.type === 'request') {
      const { seq, command } = message as DebugProtocol.Request;
      this.#send({
        seq: this.#pending.nextId(),
        type: 'response',
        request_seq: seq,
        command,
        success: false,
        message: 'not supported',
      });
    }
  }

  #end(reason: string): void {
    if (this.#pending.closedBecause !== undefined) return;
    this.#pending.close(reason);
    this.#toEngine.end();
    this.#events.emit({ event: 'closed', body: { reason } });
  }
}

function failureOf(response: DebugProtocol.Response): Error {
  const { code, advice } = (response.body ?? {}) as FailureBody;
  const cause = failureText(response);
  return code && ERROR_CODES.includes(code) ? new DebugError(code, cause, advice ?? undefined) : new Error(cause);
}

function failureText(response: Partial<DebugProtocol.ErrorResponse>): string {
  const detail = response.body?.error;
  const text = detail?.format.replace(/\{(\w+)\}/g, (whole, name: string) => detail.variables?.[name] ?? whole);
  return text || response.message || `the engine refused ${response.command}`;
}
