import type { ServerResponse } from 'node:http';
import type { StreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Toolbox } from '../../tools/toolbox.ts';
import { createServer } from '../server.ts';
import { HttpError } from './guard.ts';

const MAX_CLIENTS = 64;

/** How long a client may be away, in milliseconds. 0 is for ever. */
export interface Timeouts {
  streamLost: number;
  idle: number;
}

/** One MCP client, with sessions that only it can see. It is ended when it has been away too long. */
class HttpClient {
  readonly transport: Transport;
  readonly toolbox: Toolbox;
  readonly #timeouts: Timeouts;
  readonly #onEnd: () => void;
  #openResponses = 0;
  #timer: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;
  hadStream = false;

  constructor(transport: Transport, toolbox: Toolbox, timeouts: Timeouts, onEnd: () => void) {
    this.transport = transport;
    this.toolbox = toolbox;
    this.#timeouts = timeouts;
    this.#onEnd = onEnd;
  }

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  async connect(): Promise<void> {
    const server = createServer(this.toolbox);
    server.onclose = () => void this.end();
    await server.connect(this.transport);
  }

  /** A client is here for as long as a call or a stream of its own is open. */
  track(response: ServerResponse, isStream: boolean): void {
    this.#openResponses++;
    clearTimeout(this.#timer);
    response.once('close', () => {
      this.hadStream ||= isStream && response.statusCode === 200;
      const wait = this.hadStream ? this.#timeouts.streamLost : this.#timeouts.idle;
      if (--this.#openResponses === 0 && wait > 0 && !this.#ending)
        this.#timer = setTimeout(() => void this.end(), wait);
    });
  }

  /** Ends its launched programs, and releases its attached ones. */
  end(): Promise<void> {
    return (this.#ending ??= this.toolbox.close().then(async () => {
      clearTimeout(this.#timer);
      this.#onEnd();
      await this.transport.close();
    }));
  }
}

export class Clients {
  readonly #byId = new Map<string, HttpClient>();
  readonly #newToolbox: () => Toolbox;
  readonly #timeouts: Timeouts;

  constructor(newToolbox: () => Toolbox, timeouts: Timeouts) {
    this.#newToolbox = newToolbox;
    this.#timeouts = timeouts;
  }

  get all(): HttpClient[] {
    return [...this.#byId.values()];
  }

  async add(id: string, transport: Transport): Promise<HttpClient> {
    if (this.#byId.size >= MAX_CLIENTS) {
      throw new HttpError(
        503,
        `This server has its ${MAX_CLIENTS} clients. End one with DELETE /mcp, or try again later.`,
      );
    }
    const client = new HttpClient(transport, this.#newToolbox(), this.#timeouts, () => this.#byId.delete(id));
    this.#byId.set(id, client);
    await client.connect();
    return client;
  }

  get(id: unknown): HttpClient {
    const client = this.#byId.get(String(id));
    if (client && !client.isEnding) return client;
    throw new HttpError(404, 'This MCP session is unknown, or has timed out. Initialize again.');
  }
}
