// Takes a dead Delve's breakpoints, and the safety net, out of a program on Linux x86-64: restore.mjs PID
// Its stdin has a line of JSON for each state of the net, and the last one counts. See src/attach/safety-net.ts.
import { openSync, readdirSync, readFileSync, readSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const INT3 = 0xcc;
const SIGTRAP_BIT = 1n << 4n;
const CHUNK = 1 << 20;
const POLL_MS = 10;

const pid = Number(process.argv[2]);
/** @type {{ code: { start: number, end: number, offset: number }, hook: number, stub: number, foreign: number[], keep: boolean }} */
const { code, hook, stub, foreign, keep } = JSON.parse(readFileSync(0, 'utf8').trim().split('\n').at(-1));
// These stay with this very program, even if its id is given to another.
const memory = openSync(`/proc/${pid}/mem`, 'r+');
const binary = openSync(`/proc/${pid}/exe`, 'r');

/** @type {(file: number, position: number, length: number) => Buffer} */
const read = (file, position, length) => {
  const bytes = Buffer.alloc(length);
  readSync(file, bytes, 0, length, position);
  return bytes;
};
/** @type {(position: number, bytes: Buffer) => number} */
const write = (position, bytes) => writeSync(memory, bytes, 0, bytes.length, position);

/** @type {(field: string) => string[]} */
const ofEachThread = (field) =>
  readdirSync(`/proc/${pid}/task`).flatMap((thread) => {
    try {
      const status = readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8');
      return new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(status)?.[1] ?? [];
    } catch {
      return [];
    }
  });

/** Go's handlers block every signal, so a thread that is on its way through the stub has SIGTRAP pending or blocked. */
async function untilNoTrap() {
  const hasTrap = (/** @type {string} */ mask) => (BigInt(`0x${mask}`) & SIGTRAP_BIT) !== 0n;
  for (let tries = 0; tries < 100; tries++) {
    await sleep(POLL_MS);
    if (![...ofEachThread('SigPnd'), ...ofEachThread('SigBlk')].some(hasTrap)) return;
  }
}

// A Delve that has only lost its client takes its own breakpoints out first.
while (ofEachThread('TracerPid').some((tracer) => tracer !== '0')) await sleep(POLL_MS);
if (read(memory, hook, 8).readBigUInt64LE() !== BigInt(stub)) process.exit(1);

for (let at = code.start; at < stub; at += CHUNK) {
  const length = Math.min(CHUNK, stub - at);
  const [now, built] = [read(memory, at, length), read(binary, code.offset + at - code.start, length)];
  if (now.equals(built)) continue;
  for (let index = 0; index < length; index++) {
    if (now[index] !== INT3 || built[index] === INT3 || foreign.includes(at + index)) continue;
    write(at + index, built.subarray(index, index + 1));
  }
}
// Delve stops threads with a signal, which may have been on its way.
if (ofEachThread('State').includes('T')) process.kill(pid, 'SIGCONT');

if (!keep) {
  await untilNoTrap();
  write(hook, Buffer.alloc(8));
  await untilNoTrap();
  write(stub, Buffer.alloc(code.end - stub));
}
