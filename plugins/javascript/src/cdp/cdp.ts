import { EventEmitter } from 'node:events';
import { engineLost, PendingRequests, type DetachGuard } from 'debugmcp-plugin-api';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

type Commands = ProtocolMapping.Commands & {
  'NodeWorker.enable': { paramsType: [{ waitForDebuggerOnStart: boolean }]; returnType: void };
  'NodeWorker.disable': { paramsType: []; returnType: void };
  'NodeWorker.detach': { paramsType: [{ sessionId: string }]; returnType: void };
  'NodeWorker.sendMessageToWorker': { paramsType: [{ sessionId: string; message: string }]; returnType: void };
  'NodeRuntime.enable': { paramsType: []; returnType: void };
  'NodeRuntime.notifyWhenWaitingForDisconnect': { paramsType: [{ enabled: boolean }]; returnType: void };
};

type CdpEvents = Pick<
  ProtocolMapping.Events,
  | 'Debugger.paused'
  | 'Debugger.resumed'
  | 'Debugger.scriptParsed'
  | 'Debugger.breakpointResolved'
  | 'Runtime.bindingCalled'
> & {
  'NodeRuntime.waitingForDebugger': [];
  'NodeRuntime.waitingForDisconnect': [];
  'NodeWorker.attachedToWorker': [
    { sessionId: string; workerInfo: { title: string; url: string }; waitingForDebugger: boolean },
  ];
  'NodeWorker.detachedFromWorker': [{ sessionId: string }];
  'NodeWorker.receivedMessageFromWorker': [{ sessionId: string; message: string }];
  /** Comes before the request that lets a paused program move. */
  resuming: [];
  closed: [];
};

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
}

/** What carries the messages: a WebSocket, or for a worker, its process's connection. */
export interface Transport {
  send(text: string): void;
  close(): void;
  startGuard?(): DetachGuard | undefined;
}

export const CLOSED = "the inspector's connection closed";
const ACK = JSON.stringify({ id: 0, method: 'Runtime.getIsolateId' });
const CLOSE_INSPECTOR = { expression: 'process._debugEnd()', disableBreaks: true, silent: true };
const MAX_ACKS = 50;
/** Node crashes if it has a message to write just as the connection ends. */
const DISABLE_EVENTS = ['NodeWorker.disable', 'Debugger.disable'] as const;

/** A typed client of the V8 inspector protocol. */
export class Cdp extends EventEmitter<CdpEvents> {
  /** The workers whose messages travel inside ours. */
  readonly workerSessions = new Map<string, Cdp>();
  readonly #transport: Transport;
  readonly #pending = new PendingRequests<never>();
  #acksLeft = 0;
  #isPaused = false;
  #leaving: Promise<void> | undefined;
  #isClosed = false;
  #guard: DetachGuard | undefined;
  #closesInspector: (() => boolean) | undefined;

  constructor(transport: Transport) {
    super();
    this.#transport = transport;
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    if (this.#isClosed || this.#leaving) return Promise.reject(engineLost(CLOSED));
    if (/^Debugger\.(resume|step)/.test(method)) {
      this.emit('resuming');
      this.#isPaused = false;
    }
    this.#acksLeft = MAX_ACKS;
    return this.#pending.send((id) => this.#transport.send(JSON.stringify({ id, method, params })));
  }

  /** Node keeps a worker's breakpoints and its pause when the connection just ends. Says whether that is provided for. */
  guardWorkers(): boolean {
    this.#renewGuard();
    return this.#guard !== undefined;
  }

  /** Has the inspector closed when we leave, if `isWanted` says so then, and also if the server is killed. */
  closeInspectorAfter(isWanted: () => boolean): void {
    this.#closesInspector = isWanted;
    this.#renewGuard();
  }

  /** A guard's input can only grow, and the inspector must close last. */
  #renewGuard(): void {
    const previous = this.#guard;
    const guard = (this.#guard = this.#transport.startGuard?.());
    const add = (method: string, params?: object): void => guard?.write(JSON.stringify({ id: 0, method, params }));
    for (const method of DISABLE_EVENTS) add(method);
    for (const sessionId of this.workerSessions.keys()) {
      for (const method of ['Debugger.disable', 'Runtime.runIfWaitingForDebugger']) {
        add('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 0, method }) });
      }
      add('NodeWorker.detach', { sessionId });
    }
    if (this.#closesInspector) add('Runtime.evaluate', CLOSE_INSPECTOR);
    previous?.cancel();
  }

  receive(text: string): void {
    const message = parse(text);
    if (!message) return this.close();
    const { id = 0, result, error, method, params } = message;
    if (method === 'Debugger.paused') this.#isPaused = true;
    if (method?.includes('.')) (this as EventEmitter).emit(method, params);
    if (error) this.#pending.reject(id, new Error(error.message));
    else this.#pending.resolve(id, result as never);
  }

  leave(): Promise<void> {
    return (this.#leaving ??= this.#leave());
  }

  async #leave(): Promise<void> {
    await Promise.allSettled(DISABLE_EVENTS.map((method) => this.send(method)));
    // The end of the connection is the only answer. With workers left, the guard does it after releasing them.
    if (this.#closesInspector?.() && !(this.#guard && this.workerSessions.size > 0)) {
      const request = { method: 'Runtime.evaluate', params: CLOSE_INSPECTOR };
      await this.#pending.send((id) => this.#transport.send(JSON.stringify({ id, ...request }))).catch(ignore);
    }
    this.close();
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if (this.workerSessions.size > 0 || (this.#closesInspector && !this.#leaving)) void this.#guard?.run();
    else this.#guard?.cancel();
    this.#transport.close();
    for (const worker of this.workerSessions.values()) worker.close();
    this.emit('closed');
    this.#pending.close(CLOSED);
  }

  /**
   * The inspector holds a message back until TCP has acknowledged its last one, which an idle client does after
   * 40 ms. So while more is due, each chunk gets a throwaway request in answer, which acknowledges it at once.
   */
  acknowledge(): void {
    const isMoreDue = [this, ...this.workerSessions.values()].some((each) => !each.#isPaused || each.#pending.size > 0);
    if (isMoreDue && !this.#leaving && !this.#isClosed && this.#acksLeft-- > 0) this.#transport.send(ACK);
  }
}

function parse(text: string): Message | undefined {
  try {
    return JSON.parse(text) as Message;
  } catch {
    return undefined;
  }
}

/** For a request whose failure changes nothing, as when its target has ended. */
export function ignore(): undefined {
  return undefined;
}
