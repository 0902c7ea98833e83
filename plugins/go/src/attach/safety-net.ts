// When Delve is killed, its breakpoints stay in the program, and Go dies of the first SIGTRAP. Go's signal handler has
// a hook for that signal. For as long as we are attached, it points at a stub that has the thread try its instruction
// again, until runtime/restore.mjs has put the original bytes back.
import { open, readFile, readlink, type FileHandle } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { messageOf, procPath, startDetachGuard, type Context } from 'debugmcp-plugin-api';
import { CURRENT } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { PREVIEW } from '../values/preview.ts';

export interface SafetyNet {
  /** A watchpoint lives in the processor, where only a debugger can clear it. The stub must then stay. */
  setWatching(isWatching: boolean): void;
  /** Before Delve detaches, while the program is halted. */
  remove(): Promise<void>;
  /** After Delve's death. Says whether the program is free of breakpoints. */
  restore(): Promise<boolean>;
}

/** The program's code, in its memory and in its binary. */
export interface CodeMapping {
  start: number;
  end: number;
  offset: number;
}

/** `func(info *siginfo, ctxt *sigctxt, gp *g) bool`, with its arguments in RAX and RBX. */
const STUB = Buffer.from(
  [
    '488b4b08', // mov rcx, [rbx+8]: the thread's saved registers
    '80a1b1000000fe', // and byte [rcx+0xb1], 0xfe: end a single step
    '81780880000000', // cmp dword [rax+8], SI_KERNEL: was it a breakpoint?
    '7507', // jne over the next
    '48ff89a8000000', // dec qword [rcx+0xa8]: back to the breakpoint's address
    'b801000000', // mov eax, 1: handled
    'c3', // ret
  ].join(''),
  'hex',
);
/** The stub goes into the unused end of the code's last page. */
const ROOM = 48;
const INT3 = 0xcc;
const CHUNK = 1 << 20;

/** Call it before Delve attaches, and its result before any breakpoint is set. That gives nothing where there can be no net. */
export async function prepareSafetyNet(
  pid: number,
  context: Context,
): Promise<(delve: Delve) => Promise<SafetyNet | undefined>> {
  const giveUp = (error: unknown): undefined => {
    context.log(`There is no safety net: ${messageOf(error)}`);
    return undefined;
  };
  const survey = await surveyCode(pid).catch(giveUp);
  return async (delve) => survey && install(pid, survey, delve, context).catch(giveUp);
}

export function codeMappingIn(maps: string, binary: string): CodeMapping | undefined {
  for (const line of maps.split('\n')) {
    const [, start, end, offset, path] = /^(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(.*)$/.exec(line) ?? [];
    if (path === binary) return { start: Number(`0x${start}`), end: Number(`0x${end}`), offset: Number(`0x${offset}`) };
  }
  return undefined;
}

/** `foreign` has the breakpoints that are there already, such as a tracer's probes. */
async function surveyCode(pid: number): Promise<{ code: CodeMapping; foreign: number[] }> {
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new Error('it needs Linux on x86-64');
  const code = codeMappingIn(await readFile(procPath(pid, 'maps'), 'utf8'), await readlink(procPath(pid, 'exe')));
  if (!code) throw new Error("the program's code was not found");
  const foreign: number[] = [];
  await withFile(procPath(pid, 'exe'), 'r', async (binary) => {
    const built = (at: number, length: number): Promise<Buffer> => read(binary, code.offset + at - code.start, length);
    // The fifth byte of an ELF file is 2 for 64 bits.
    if ((await read(binary, 4, 1))[0] !== 2) throw new Error('the program is not a 64-bit one');
    if ((await built(code.end - ROOM, ROOM)).some(Boolean)) throw new Error('its last page of code is full');
    await withFile(procPath(pid, 'mem'), 'r', async (memory) => {
      for (let at = code.start; at < code.end; at += CHUNK) {
        const length = Math.min(CHUNK, code.end - at);
        const [now, original] = await Promise.all([read(memory, at, length), built(at, length)]);
        if (now.equals(original)) continue;
        for (const [index, byte] of now.entries())
          if (byte === INT3 && original[index] !== INT3) foreign.push(at + index);
      }
    });
  });
  return { code, foreign };
}

async function install(
  pid: number,
  { code, foreign }: { code: CodeMapping; foreign: number[] },
  delve: Delve,
  context: Context,
): Promise<SafetyNet> {
  const version = await delve.evaluate(CURRENT, 'runtime.buildVersion', PREVIEW);
  if (!(Number(/go1\.(\d+)/.exec(version.value)?.[1]) >= 17))
    throw new Error('Go passes arguments in registers since 1.17');
  const hook = Number((await delve.evaluate(CURRENT, 'runtime.testSigtrap', PREVIEW)).addr);
  const stub = code.end - ROOM;
  const inMemory = <T>(work: (memory: FileHandle) => Promise<T>): Promise<T> =>
    withFile(procPath(pid, 'mem'), 'r+', work);
  const before = (await inMemory((memory) => read(memory, hook, 8))).readBigUInt64LE();
  if (before !== 0n && before !== BigInt(stub)) throw new Error('the program uses the hook itself');
  // An earlier session has left the stub for a watchpoint.
  const isNeeded = before !== 0n;

  const script = fileURLToPath(new URL('../runtime/restore.mjs', import.meta.url));
  const guard = startDetachGuard(process.execPath, [script, String(pid)], { signal: context.signal });
  if (!guard) throw new Error('its guard did not start');
  guard.write(`${JSON.stringify({ code, hook, stub, foreign, keep: isNeeded })}\n`);
  // A Go function value points at the address of its code.
  await inMemory(async (memory) => {
    await write(memory, stub, Buffer.concat([word(stub + 8), STUB]));
    await write(memory, hook, word(stub));
  });
  return {
    setWatching: (isWatching) =>
      guard.write(`${JSON.stringify({ code, hook, stub, foreign, keep: isNeeded || isWatching })}\n`),
    async remove() {
      guard.cancel();
      if (isNeeded) return;
      await inMemory(async (memory) => {
        await write(memory, hook, word(0));
        await write(memory, stub, Buffer.alloc(ROOM));
      });
    },
    restore: () => guard.run(),
  };
}

async function withFile<T>(path: string, flags: string, work: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  return work(file).finally(() => file.close());
}

async function read(file: FileHandle, position: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
}

async function write(file: FileHandle, position: number, bytes: Buffer): Promise<void> {
  await file.write(bytes, 0, bytes.length, position);
}

function word(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
