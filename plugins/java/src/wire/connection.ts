import type { Duplex } from 'node:stream';
import { DebugError, engineLost, messageOf, PendingRequests } from 'debugmcp-plugin-api';
import { MalformedPacket, Reader, Writer, type IdSizes, type Relocations } from './codec.ts';
import { readEventSet, type EventSet } from './events.ts';
import { encodePacket, PacketDecoder, type Packet } from './packets.ts';
import { COMMANDS, JdwpError, type Command } from './protocol.ts';

const HANDSHAKE = Buffer.from('JDWP-Handshake');
const EVENT_COMMAND = 64 * 256 + 100;

export interface Listener {
  onEvents(set: EventSet): void;
  onClosed(reason: string): void;
}

/** A JDWP connection. Commands do not wait for each other, and the JVM answers them in order. */
export class Connection {
  readonly relocations: Relocations = new Map();
  readonly #socket: Duplex;
  readonly #decoder = new PacketDecoder();
  readonly #pending = new PendingRequests<Packet>();
  /** Events cannot be read until the sizes of ids are known. */
  readonly #earlyEvents: Packet[] = [];
  #sizes: IdSizes = { field: 8, method: 8, object: 8, type: 8, frame: 8 };
  #listener: Listener | undefined;

  private constructor(socket: Duplex) {
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => this.#guarded(() => this.#receive(chunk))).resume();
    socket.on('close', () =>
      this.close(`the JVM's connection closed${this.#decoder.isInsidePacket ? ' in the middle of a packet' : ''}`),
    );
  }

  static async open(socket: Duplex): Promise<Connection> {
    await handshake(socket);
    const connection = new Connection(socket);
    try {
      const data = await connection.send('Vm.IdSizes');
      const sizes = { field: data.int(), method: data.int(), object: data.int(), type: data.int(), frame: data.int() };
      if (Object.values(sizes).some((size) => size < 1 || size > 8)) throw new MalformedPacket('its ids are malformed');
      connection.#sizes = sizes;
    } catch (error) {
      throw notJdwp(connection.#pending.closedBecause ?? messageOf(error));
    }
    return connection;
  }

  listen(listener: Listener): void {
    this.#listener = listener;
    this.#guarded(() => this.#earlyEvents.splice(0).forEach((packet) => this.#deliver(packet)));
    if (this.#pending.closedBecause) listener.onClosed(this.#pending.closedBecause);
  }

  send(command: Command, write?: (data: Writer) => unknown): Promise<Reader> {
    const [set, number] = COMMANDS[command];
    const data = new Writer(this.#sizes, this.relocations);
    write?.(data);
    const packet = { isReply: false, code: set * 256 + number, data: data.finish() };
    return this.#pending
      .send((id) => this.#writeSoon(encodePacket({ id, ...packet })))
      .then((reply) => {
        if (reply.code === 0) return new Reader(this.#sizes, reply.data, this.relocations);
        const error = new JdwpError(command, reply.code);
        throw error.reason === 'vmDead' ? engineLost(error.message) : error;
      });
  }

  /** For a command whose answer changes nothing that we do. */
  post(command: Command, write?: (data: Writer) => unknown): void {
    this.send(command, write).catch(() => {});
  }

  get isOpen(): boolean {
    return !this.#pending.closedBecause;
  }

  assertOpen(): void {
    if (this.#pending.closedBecause) throw engineLost(this.#pending.closedBecause);
  }

  close(reason: string): void {
    if (this.#pending.closedBecause) return;
    this.#pending.close(reason);
    this.#socket.destroy();
    this.#listener?.onClosed(reason);
  }

  /** The commands of one tick go out in one write. */
  #writeSoon(packet: Buffer): void {
    const socket = this.#socket;
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    socket.write(packet);
  }

  #receive(chunk: Buffer): void {
    for (const packet of this.#decoder.push(chunk)) {
      if (packet.isReply) this.#pending.resolve(packet.id, packet);
      else if (packet.code === EVENT_COMMAND) this.#deliver(packet);
    }
  }

  #deliver(packet: Packet): void {
    if (this.#listener) this.#listener.onEvents(readEventSet(new Reader(this.#sizes, packet.data, this.relocations)));
    else this.#earlyEvents.push(packet);
  }

  /** After bytes that make no sense, nothing more of the stream can be trusted. */
  #guarded(read: () => void): void {
    try {
      read();
    } catch (error) {
      this.close(messageOf(error));
    }
  }
}

/** Both sides start with the same 14 bytes. What follows them is left in the socket. */
function handshake(socket: Duplex): Promise<void> {
  return new Promise((resolve, reject) => {
    let received = Buffer.alloc(0);
    const onClose = (): void => reject(notJdwp('it hung up without a handshake'));
    const onData = (chunk: Buffer): void => {
      received = Buffer.concat([received, chunk]);
      const start = received.subarray(0, HANDSHAKE.length);
      const isRight = start.equals(HANDSHAKE.subarray(0, start.length));
      if (isRight && start.length < HANDSHAKE.length) return;
      socket.off('data', onData).off('close', onClose).pause();
      if (!isRight) return reject(notJdwp(`it answered ${JSON.stringify(received.toString('latin1', 0, 40))}`));
      if (received.length > start.length) socket.unshift(received.subarray(start.length));
      resolve();
    };
    if (socket.destroyed) return onClose();
    socket.on('data', onData).on('close', onClose).write(HANDSHAKE);
  });
}

function notJdwp(evidence: string): DebugError {
  return new DebugError('engine_error', `The other end is not a working JDWP port: ${evidence}.`);
}
