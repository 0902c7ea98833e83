import type { Socket } from 'node:net';
import { encodeMessage, MessageDecoder, messageOf, type DebugProtocol } from 'debugmcp-plugin-api';
import { isSameSecret } from '../common/secret.ts';
import { SerialQueue } from '../common/serial-queue.ts';
import type { Session } from '../session/session.ts';
import { follow } from './follow.ts';
import { answer } from './requests.ts';

/** What a stranger gets before the token. */
const GRACE = { ms: 10_000, bytes: 64 * 1024 };
const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsEvaluateForHovers: true,
  supportsDelayedStackTraceLoading: true,
};

/** One IDE's connection. */
export class MirrorClient {
  readonly #socket: Socket;
  readonly #session: Session;
  readonly #access: { token: string; mayDrive: boolean };
  readonly #gone = new AbortController();
  readonly #queue = new SerialQueue();
  #isAdmitted = false;
  #isFollowing = false;
  #lastSeq = 0;

  constructor(socket: Socket, session: Session, access: { token: string; mayDrive: boolean }) {
    this.#socket = socket;
    this.#session = session;
    this.#access = access;
    const decoder = new MessageDecoder();
    const grace = setTimeout(() => this.#isAdmitted || socket.destroy(), GRACE.ms).unref();
    socket.setNoDelay().on('error', () => {});
    socket.on('close', () => {
      clearTimeout(grace);
      this.#gone.abort();
    });
    socket.on('data', (chunk: Buffer) => {
      try {
        if (!this.#isAdmitted && socket.bytesRead > GRACE.bytes) throw new Error('too much before the token');
        for (const message of decoder.push(chunk))
          void this.#queue.run(() => this.#serve(message as DebugProtocol.Request));
      } catch {
        socket.destroy();
      }
    });
  }

  close(): void {
    if (this.#isAdmitted) this.#emit('terminated');
    this.#socket.destroySoon();
  }

  async #serve({ type, seq, command, arguments: args = {} }: DebugProtocol.Request): Promise<void> {
    if (type !== 'request' || !this.#socket.writable) return;
    const respond = (outcome: object): void => this.#send({ type: 'response', request_seq: seq, command, ...outcome });
    try {
      respond({ success: true, body: await this.#answer(command, args as Record<string, unknown>) });
    } catch (error) {
      respond({ success: false, message: this.#session.redactor.text(messageOf(error)) });
      if (!this.#isAdmitted) this.#socket.destroySoon();
      return;
    }
    if (command === 'attach') this.#emit('initialized');
    if (command === 'disconnect') this.#socket.destroySoon();
    if (command === 'configurationDone' && !this.#isFollowing) {
      this.#isFollowing = true;
      // It ends by being cancelled.
      follow(this.#session, (event, body) => this.#emit(event, body), this.#gone.signal).catch(() => {});
    }
  }

  async #answer(command: string, args: Record<string, unknown>): Promise<unknown> {
    if (command === 'initialize') return CAPABILITIES;
    if (command === 'attach') this.#isAdmitted ||= isSameSecret(args.mirrorToken, this.#access.token);
    if (!this.#isAdmitted) throw new Error('Attach with the `mirrorToken` that expose_session gave.');
    return answer(this.#session, command, args, this.#access.mayDrive);
  }

  #emit(event: string, body?: object): void {
    this.#send({ type: 'event', event, body });
  }

  #send(message: object): void {
    if (this.#socket.writable) this.#socket.write(encodeMessage({ seq: ++this.#lastSeq, ...message }));
  }
}
