// A runtime whose debugger has died waits for that debugger to come back, frozen if it was stopped, and refuses any
// other. So the plugin comes back in the engine's place, and says what ICorDebug says when it detaches.
import { closeSync, constants, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { RuntimeFiles } from './runtime-files.ts';

/** The messages are the runtime's private affair. They are the same in these versions, and go to no other. */
export const RESCUED_VERSIONS = [8, 9, 10];

const MESSAGE = { request: 0, accept: 1, resync: 3, close: 4, event: 5 };
const EVENT = { stop: 0x200, detach: 0x22f, wakeThreads: 0x232, stopped: 0x102 };
const HEADER = { size: 48, kind: 0, bodySize: 4, lastSeen: 16, version: 24, event: 28 };
const BODY = { size: 64, event: 8, wantsReply: 44 };
const SESSION = { version: 2, idSize: 16 };
const LARGEST_BODY = 1 << 20;

const ATTEMPTS = 6;
const ANSWER_MS = 400;
const POLL_MS = 5;

/** Detaches from a runtime that our own engine was attached to. Says whether that worked. */
export function rescue(files: RuntimeFiles): Promise<boolean> {
  return detachAfter(files, resumeSession);
}

/** Detaches from a runtime that was promised a debugger at its start, which may never have come. */
export function dismissDebugger(files: RuntimeFiles): Promise<boolean> {
  return detachAfter(files, async (to, from) => (await resumeSession(to, from)) || openSession(to, from));
}

async function detachAfter(
  files: RuntimeFiles,
  connect: (to: number, from: number) => Promise<boolean>,
): Promise<boolean> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const opened: number[] = [];
    try {
      const to = openPipe(files.toRuntime, constants.O_WRONLY, opened);
      const from = openPipe(files.fromRuntime, constants.O_RDONLY, opened);
      if (await connect(to, from)) return await detach(to, from);
    } catch {
      // The runtime is making its pipes anew, or has ended.
      await setTimeout(ANSWER_MS / 4);
    } finally {
      opened.forEach((descriptor) => closeSync(descriptor));
    }
  }
  return false;
}

/** Anyone can make files in the temporary folder, so a name alone is not trusted. */
function openPipe(path: string, mode: number, opened: number[]): number {
  const descriptor = openSync(path, mode | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  opened.push(descriptor);
  if (!fstatSync(descriptor).isFIFO()) throw new Error(`${path} is no pipe`);
  return descriptor;
}

async function resumeSession(to: number, from: number): Promise<boolean> {
  // Until the runtime has noticed the loss and asks to resume, a word from us would shut its pipes for good.
  if (!(await arrives(from, isMessage(MESSAGE.resync)))) return false;
  const resync = header(MESSAGE.resync);
  // Nothing that the engine missed is of interest any more.
  resync.writeUInt32LE(0xffffffff, HEADER.lastSeen);
  writeSync(to, resync);
  return true;
}

function openSession(to: number, from: number): Promise<boolean> {
  const request = header(MESSAGE.request);
  request.writeUInt32LE(SESSION.idSize, HEADER.bodySize);
  request.writeUInt32LE(SESSION.version, HEADER.version);
  writeSync(to, Buffer.concat([request, Buffer.alloc(SESSION.idSize)]));
  return arrives(from, isMessage(MESSAGE.accept), ANSWER_MS * ATTEMPTS);
}

async function detach(to: number, from: number): Promise<boolean> {
  writeSync(to, eventMessage(EVENT.stop));
  // A runtime that was stopped already does not answer.
  await arrives(from, isEvent(EVENT.stopped));
  // An evaluation suspends every other thread, and a detach alone would leave them so.
  writeSync(to, eventMessage(EVENT.wakeThreads));
  writeSync(to, eventMessage(EVENT.detach));
  const isDetached = await arrives(from, isEvent(EVENT.detach), ANSWER_MS * ATTEMPTS);
  writeSync(to, header(MESSAGE.close));
  return isDetached;
}

function isMessage(kind: number): (head: Buffer) => boolean {
  return (head) => head.readUInt32LE(HEADER.kind) === kind;
}

function isEvent(event: number): (head: Buffer) => boolean {
  return (head) => head.readUInt32LE(HEADER.kind) === MESSAGE.event && head.readUInt32LE(HEADER.event) === event;
}

function header(kind: number): Buffer {
  const bytes = Buffer.alloc(HEADER.size);
  bytes.writeUInt32LE(kind, HEADER.kind);
  return bytes;
}

/** What follows the common fields is zero, which to `wakeThreads` means all of them. */
function eventMessage(event: number): Buffer {
  const [head, body] = [header(MESSAGE.event), Buffer.alloc(BODY.size)];
  head.writeUInt32LE(BODY.size, HEADER.bodySize);
  head.writeUInt32LE(event, HEADER.event);
  body.writeUInt32LE(event, BODY.event);
  body.writeUInt8(event === EVENT.stop ? 0 : 1, BODY.wantsReply);
  return Buffer.concat([head, body]);
}

/** Reads messages until the wanted one, or until the time is up. */
async function arrives(from: number, isWanted: (header: Buffer) => boolean, timeout = ANSWER_MS): Promise<boolean> {
  const deadline = Date.now() + timeout;
  for (let head; (head = await read(from, HEADER.size, deadline));) {
    const size = head.readUInt32LE(HEADER.bodySize);
    // Without the whole body, the next header cannot be found.
    if (size > LARGEST_BODY || !(await read(from, size, deadline + ANSWER_MS))) throw new Error('out of step');
    if (isWanted(head)) return true;
  }
  return false;
}

/** Polls, since a read that blocked on a silent pipe would hold one of Node's threads for ever. */
async function read(from: number, size: number, deadline: number): Promise<Buffer | undefined> {
  const bytes = Buffer.alloc(size);
  for (let filled = 0; filled < size;) {
    try {
      filled += readSync(from, bytes, filled, size - filled, null);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
    if (filled === size) break;
    if (Date.now() > deadline) return undefined;
    await setTimeout(POLL_MS);
  }
  return bytes;
}
