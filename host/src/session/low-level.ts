import { DebugError, isDebugError, type DebugProtocol } from 'debugmcp-plugin-api';
import type { Session } from './session.ts';
import type { Frame } from './stack.ts';
import type { Stop } from './stop.ts';
import { badExpression } from './variables/evaluate.ts';

const COMMAND_TIMEOUT_MS = 30_000;

export async function readMemory(
  session: Session,
  given: string,
  count: number,
): Promise<{ address: string; bytes: Buffer }> {
  const { stop, frame } = await session.frame(undefined);
  stop.engine.require('supportsReadMemoryRequest', 'cannot read raw memory', 'Use evaluate_expression.');
  const address = await addressOf(given, stop, frame);
  const refusal = (why: string): DebugError => badAddress(`The memory at ${address} cannot be read: ${why}`);
  const { data = '' } = await stop.engine.request('readMemory', { memoryReference: address, count }, { refusal });
  const bytes = Buffer.from(data, 'base64').subarray(0, count);
  if (bytes.length === 0) throw refusal('nothing is mapped there');
  return { address, bytes };
}

export async function readInstructions(
  session: Session,
  given: string | undefined,
  count: number,
): Promise<DebugProtocol.DisassembledInstruction[]> {
  const { stop, frame } = await session.frame(undefined);
  stop.engine.require('supportsDisassembleRequest', 'cannot disassemble', 'Use get_source_context.');
  const memoryReference = given ? await addressOf(given, stop, frame) : frame.raw.instructionPointerReference;
  if (!memoryReference) throw new DebugError('invalid_argument', 'This frame has no address', 'Give `address`.');
  const refusal = (why: string): DebugError => badAddress(`There is no code to read at ${memoryReference}: ${why}`);
  const answer = await stop.engine.request('disassemble', { memoryReference, instructionCount: count }, { refusal });
  const valid = answer.instructions.filter(({ presentationHint }) => presentationHint !== 'invalid').slice(0, count);
  if (valid.length === 0) throw refusal('nothing there is an instruction');
  return valid.map((each) => ({ ...each, address: shortAddress(each.address) }));
}

/** Runs a line in the engine's own console. */
export async function runCommand(session: Session, command: string): Promise<{ output: string; hasMoved: boolean }> {
  const { engine, control } = session.requireLive();
  engine.require('supportsRawCommand', 'has no console of its own', 'Use evaluate_expression.');
  const before = session.stop;
  const frameId = (await before?.location())?.raw.id;
  const refusal = (message: string): DebugError => new DebugError('evaluation_failed', message, 'Fix the command.');
  const { output } = await engine
    .request('rawCommand', { command, frameId }, { timeout: COMMAND_TIMEOUT_MS, refusal })
    .catch((error: unknown) => {
      // The command ended the program, which the state tells.
      if (isDebugError(error, 'engine_lost')) return { output: '' };
      throw error;
    });
  const hasMoved = before !== undefined && session.stop !== before;
  if (before) control.reread(before);
  return { output, hasMoved };
}

async function addressOf(expression: string, { engine }: Stop, { raw }: Frame): Promise<string> {
  if (isNumber(expression)) return shortAddress(expression);
  const found = await engine.request('addressOf', { expression, frameId: raw.id }, { refusal: badExpression });
  return shortAddress(found.memoryReference);
}

function badAddress(cause: string): DebugError {
  return new DebugError('evaluation_failed', cause, 'Check the address.');
}

/** Engines pad addresses with zeros, each to a width of its own. */
function shortAddress(address: string): string {
  return isNumber(address) ? `0x${BigInt(address).toString(16)}` : address;
}

function isNumber(address: string): boolean {
  return /^(0x[\da-f]+|\d+)$/i.test(address.trim());
}
