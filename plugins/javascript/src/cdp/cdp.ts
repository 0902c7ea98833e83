import { EventEmitter } from 'node:events';
import { engineLost, type DetachGuard } from 'debugmcp-plugin-api';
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
  'Debugger.paused' | 'Debugger.resumed' | 'Debugger.scriptParsed' | 'Debugger.breakpointResolved'
> & {
  'NodeRuntime.waitingForDebugger': [];
  'NodeRuntime.waitingForDisconnect': [];
  'NodeWorker.attachedToWorker': [
    { sessionId: string; workerInfo: { title: string; url: string }; waitingForDebugger: boolean },
  ];
  'NodeWorker.detachedFromWorker': [{ sessionId: string }];
  'NodeWorker.receivedMessageFromWorker': [{ sessionId: string; message: string }];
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
export interface Link {
  send(text: string): void;
  close(): void;
  startGuard?(): DetachGuard | undefined;
}

export const CLOSED = "the inspector's connection closed";
const NUDGE = JSON.stringify({ id: 0, method: 'Runtime.getIsolateId' });
const MAX_NUDGES = 50;
/** Node crashes if it has a message to write just as the connection ends. */
const FALL_SILENT = ['NodeWorker.disable', 'Debugger.disable'] as const;

/** A typed client of the V8 inspector protocol. */
export class Cdp extends EventEmitter<CdpEvents> {
  /** The workers whose messages travel inside ours. */
  readonly workerSessions = new Map<string, Cdp>();
  readonly #link: Link;
  readonly #waiters = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #lastId = 0;
  #nudgesLeft = 0;
  #isPaused = false;
  #leaving: Promise<void> | undefined;
  #isClosed = false;
  #guard: DetachGuard | undefined;

  constructor(link: Link) {
    super();
    this.#link = link;
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    if (this.#isClosed || this.#leaving) return Promise.reject(engineLost(CLOSED));
    return new Promise((resolve, reject) => {
      this.#waiters.set(++this.#lastId, { resolve, reject });
      if (/^Debugger\.(resume|step)/.test(method)) this.#isPaused = false;
      this.#nudgesLeft = MAX_NUDGES;
      this.#link.send(JSON.stringify({ id: this.#lastId, method, params }));
    });
  }

  /** Node keeps a worker's breakpoints and its pause when the connection just ends. Says whether that is provided for. */
  guardWorker(sessionId: string): boolean {
    const add = (method: string, params?: object): void =>
      this.#guard?.write(JSON.stringify({ id: 0, method, params }));
    if (!this.#guard) {
      this.#guard = this.#link.startGuard?.();
      for (const method of FALL_SILENT) add(method);
    }
    for (const method of ['Debugger.disable', 'Runtime.runIfWaitingForDebugger']) {
      add('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 0, method }) });
    }
    add('NodeWorker.detach', { sessionId });
    return this.#guard !== undefined;
  }

  receive(text: string): void {
    const message = parse(text);
    if (!message) return this.close();
    const { id = 0, result, error, method, params } = message;
    if (method === 'Debugger.paused') this.#isPaused = true;
    if (method?.includes('.')) (this as EventEmitter).emit(method, params);
    const waiter = this.#waiters.get(id);
    this.#waiters.delete(id);
    if (error) waiter?.reject(new Error(error.message));
    else waiter?.resolve(result);
  }

  leave(): Promise<void> {
    return (this.#leaving ??= Promise.allSettled(FALL_SILENT.map((method) => this.send(method))).then(() =>
      this.close(),
    ));
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if (this.workerSessions.size > 0) void this.#guard?.run();
    else this.#guard?.cancel();
    this.#link.close();
    for (const worker of this.workerSessions.values()) worker.close();
    this.emit('closed');
    for (const waiter of this.#waiters.values()) waiter.reject(engineLost(CLOSED));
    this.#waiters.clear();
  }

  /**
   * The inspector holds a message back until TCP has acknowledged its last one, which an idle client does after
   * 40 ms. So while more is due, each chunk gets a throwaway request in answer, which acknowledges it at once.
   */
  nudge(): void {
    const isMoreDue = [this, ...this.workerSessions.values()].some((each) => !each.#isPaused || each.#waiters.size > 0);
    if (isMoreDue && !this.#leaving && !this.#isClosed && this.#nudgesLeft-- > 0) this.#link.send(NUDGE);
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
