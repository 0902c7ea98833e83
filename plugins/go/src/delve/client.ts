import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { PendingRequests } from 'debugmcp-plugin-api';
import { CURRENT, type LoadConfig, type Methods, type Scope, type Value } from './api.ts';

export const SHALLOW: LoadConfig = {
  FollowPointers: false,
  MaxVariableRecurse: 0,
  MaxStringLen: 0,
  MaxArrayValues: 0,
  MaxStructFields: 0,
};

const CLOSED = 'the connection to Delve closed';

interface Response {
  id: number;
  result: unknown;
  error: string | null;
}

/** A connection to a headless Delve. Its JSON-RPC API has what its DAP server lacks: watchpoints and exit codes. */
export class Delve {
  readonly #socket: Socket;
  readonly #pending = new PendingRequests();
  /** Settles with the reason. */
  readonly closed: Promise<string>;

  constructor(socket: Socket) {
    this.#socket = socket;
    createInterface({ input: socket })
      .on('line', (line) => this.#receive(line))
      .on('error', () => {});
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        resolve(this.#pending.closedBecause ?? CLOSED);
        this.#pending.close(CLOSED);
      });
    });
  }

  call<M extends keyof Methods>(method: M, argument: Methods[M][0]): Promise<Methods[M][1]> {
    return this.send(`RPCServer.${method}`, argument) as Promise<Methods[M][1]>;
  }

  /** For a method that loads values. An interface in registers is unreadable until one in memory was read. */
  async load<M extends keyof Methods>(method: M, argument: Methods[M][0]): Promise<Methods[M][1]> {
    const result = await this.call(method, argument);
    if (!JSON.stringify(result).includes('"unreadable":"error loading module data')) return result;
    await this.call('Eval', { Scope: CURRENT, Expr: 'runtime.divideError', Cfg: SHALLOW }).catch(() => {});
    return this.call(method, argument);
  }

  send(method: string, argument: unknown): Promise<unknown> {
    return this.#pending.send((id) => this.#socket.write(`${JSON.stringify({ method, params: [argument], id })}\n`));
  }

  async evaluate(scope: Scope, expression: string, config: LoadConfig): Promise<Value> {
    return (await this.load('Eval', { Scope: scope, Expr: expression, Cfg: config })).Variable;
  }

  /** A frame's arguments, and then its other variables. */
  async variables(scope: Scope, config: LoadConfig): Promise<Value[]> {
    const query = { Scope: scope, Cfg: config };
    const [{ Args }, { Variables }] = await Promise.all([
      this.load('ListFunctionArgs', query),
      this.load('ListLocalVars', query),
    ]);
    return [...(Args ?? []), ...(Variables ?? [])];
  }

  close(): void {
    this.#socket.end();
  }

  #receive(line: string): void {
    try {
      const { id, result, error } = parseExactly(line) as Response;
      if (error) this.#pending.reject(id, new Error(error));
      else this.#pending.resolve(id, result);
    } catch {
      this.#pending.close(`what answered is not a headless Delve: ${JSON.stringify(line.slice(0, 80))}`);
      this.#socket.destroy();
    }
  }
}

/** Keeps every digit of an address. Delve gives values in registers made-up ones, which need all 64 bits. */
export function parseExactly(json: string): unknown {
  return JSON.parse(json.replace(/([{,]"(?:addr|base|pc)":)(\d{16,})(?=[,}])/g, '$1"$2"'));
}
