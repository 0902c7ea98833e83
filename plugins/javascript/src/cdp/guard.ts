import type { Socket } from 'node:net';
import { startDetachGuard, type DetachGuard } from 'debugmcp-plugin-api';

/** It stays a moment, as Node crashes if the connection ends while it answers. */
const SEND = 'cat >&3; sleep 1';

/** A guard whose input is text messages, which it sends on this WebSocket's socket. */
export function guardWebSocket(socket: Socket): DetachGuard | undefined {
  const guard = startDetachGuard('/bin/sh', ['-c', SEND], { socket });
  return guard && { ...guard, write: (message) => guard.write(frameOf(Buffer.from(message))) };
}

/** A client's text frame of under 64 KB, with a mask that changes nothing. */
function frameOf(payload: Buffer): Buffer {
  const { length } = payload;
  const size = length < 126 ? [0x80 | length] : [0x80 | 126, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([0x81, ...size, 0, 0, 0, 0]), payload]);
}
