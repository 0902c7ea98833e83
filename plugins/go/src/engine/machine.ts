import type { DebugProtocol } from 'debugmcp-plugin-api';
import { CURRENT, hex, Kind, type Scope } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { withoutImportPaths } from '../values/loaded.ts';
import { PREVIEW } from '../values/preview.ts';

/** Delve reads little at a time, and all of it or nothing. A block this size never spans two pages. */
const BLOCK = 512;
const LONGEST_INSTRUCTION = 15;
export const GO_SYNTAX = 2;

export async function addressOf(delve: Delve, expression: string, scope: Scope): Promise<string> {
  const { kind, addr, base, value, children } = await delve.evaluate(scope, expression, PREVIEW);
  if (kind === Kind.pointer || kind === Kind.unsafePointer) return hex(children[0]?.addr ?? 0);
  if (kind === Kind.func || kind === Kind.slice || kind === Kind.string) return hex(base);
  if (kind === Kind.uintptr || (addr === 0 && /^\d+$/.test(value))) return hex(value);
  if (addr === 0 || typeof addr === 'string') throw new Error(`${expression} is not in memory`);
  return hex(addr);
}

/** As many of the bytes as are mapped. */
export async function readMemory(delve: Delve, address: number, count: number): Promise<Buffer> {
  const blocks: Buffer[] = [];
  for (let at = address; at < address + count && Number.isSafeInteger(at);) {
    const Length = Math.min(BLOCK - (at % BLOCK), address + count - at);
    const block = await delve.call('ExamineMemory', { Address: at, Length }).catch(() => undefined);
    if (!block) break;
    blocks.push(Buffer.from(block.Mem, 'base64'));
    at += Length;
  }
  return Buffer.concat(blocks);
}

export async function disassemble(
  delve: Delve,
  address: number,
  count: number,
): Promise<DebugProtocol.DisassembledInstruction[]> {
  const range = { StartPC: address, EndPC: address + count * LONGEST_INSTRUCTION };
  const { Disassemble } = await delve.call('Disassemble', { Scope: CURRENT, ...range, Flavour: GO_SYNTAX });
  return (Disassemble ?? []).slice(0, count).map(({ Loc, Text }) => ({
    address: hex(Loc.pc),
    instruction: Text,
    symbol: Loc.function && withoutImportPaths(Loc.function.name),
    line: Loc.line || undefined,
  }));
}
