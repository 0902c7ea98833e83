const HEADER_END = '\r\n\r\n';
const MAX_HEADER_BYTES = 1024;
const MAX_BODY_BYTES = 256 * 1024 * 1024;

/** A DAP message with its header. */
export function encodeMessage(message: object): string {
  const json = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(json)}${HEADER_END}${json}`;
}

/** Splits a byte stream into DAP messages, however it is chunked. */
export class MessageDecoder {
  #chunks: Buffer[] = [];
  #size = 0;
  #bodyLength: number | undefined;

  /** Yields each message that the chunk completes, and throws at the first bytes that are not DAP. */
  *push(chunk: Buffer): Generator<object> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    for (;;) {
      this.#bodyLength ??= this.#readHeader();
      if (this.#bodyLength === undefined || this.#size < this.#bodyLength) return;
      const body = this.#take(this.#bodyLength).toString();
      this.#bodyLength = undefined;
      yield parseBody(body);
    }
  }

  #readHeader(): number | undefined {
    const start = this.#joined().toString('latin1', 0, MAX_HEADER_BYTES);
    const end = start.indexOf(HEADER_END);
    if (end < 0 && start.length < MAX_HEADER_BYTES) return undefined;
    const length = Number(/^Content-Length: *(\d+)\r?$/im.exec(start.slice(0, Math.max(end, 0)))?.[1]);
    if (!(length <= MAX_BODY_BYTES)) throw notDap(start);
    this.#take(end + HEADER_END.length);
    return length;
  }

  #take(length: number): Buffer {
    const all = this.#joined();
    this.#chunks = [all.subarray(length)];
    this.#size -= length;
    return all.subarray(0, length);
  }

  #joined(): Buffer {
    const all = (this.#chunks.length === 1 && this.#chunks[0]) || Buffer.concat(this.#chunks);
    this.#chunks = [all];
    return all;
  }
}

function parseBody(body: string): object {
  let message: unknown;
  try {
    message = JSON.parse(body);
  } catch {
    throw notDap(body);
  }
  if (typeof message !== 'object' || message === null) throw notDap(body);
  return message;
}

function notDap(text: string): Error {
  return new Error(`it sent something that is not DAP: ${JSON.stringify(text.slice(0, 80))}`);
}
