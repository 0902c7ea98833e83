/** A position in little-endian bytes. Reading past the end throws. */
export class Reader {
  readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** Inexact above 2^53, which no address or offset reaches. */
  unsigned(size: number): number {
    this.at += size;
    if (size <= 6) return this.bytes.readUIntLE(this.at - size, size);
    return this.bytes.readUInt32LE(this.at - 8) + this.bytes.readUInt32LE(this.at - 4) * 2 ** 32;
  }

  signed(size: number): number {
    this.at += size;
    return size <= 6 ? this.bytes.readIntLE(this.at - size, size) : Number(this.bytes.readBigInt64LE(this.at - 8));
  }

  uleb(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.unsigned(1);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  sleb(): number {
    return Number(this.bigLeb(true));
  }

  bigLeb(isSigned: boolean): bigint {
    for (let value = 0n, bits = 7; ; bits += 7) {
      const byte = this.unsigned(1);
      value |= BigInt(byte & 127) << BigInt(bits - 7);
      if (byte < 128) return isSigned ? BigInt.asIntN(bits, value) : value;
    }
  }

  text(): string {
    const [start, end] = [this.at, this.bytes.indexOf(0, this.at)];
    if (end < 0) throw new RangeError('A string has no end');
    this.at = end + 1;
    return this.bytes.toString('utf8', start, end);
  }

  block(size: number): Buffer {
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }
}

/** The last index whose key is at most `value`, or -1. The keys ascend. */
export function lastAtMost(count: number, keyAt: (index: number) => number, value: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
