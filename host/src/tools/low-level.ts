import { DebugError, isDebugError } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import type { Frame } from '../session/stack.ts';
import type { Stop } from '../session/stop.ts';
import { addNextStep } from '../session/variables/evaluate.ts';
import { awaitNews } from '../session/waiting.ts';
import { RUNS_ANYTHING } from './code.ts';
import { fit, fitText, roomBeside } from './replies/budget.ts';
import { showLocation } from './replies/frame.ts';
import { defineSessionTool, EXPRESSION, integer, text } from './tool.ts';

const BYTES = 64;
const INSTRUCTIONS = 16;
const COMMAND_TIMEOUT_MS = 30_000;
const RESUMED_WAIT_MS = 1000;
const ADDRESS = { description: 'A number, or an expression', ...EXPRESSION };

export const readMemory = defineSessionTool({
  name: 'read_memory',
  description: "Bytes of a paused program's memory.",
  effect: 'reads',
  arguments: { address: Type.String(ADDRESS), count: integer(`Bytes (${BYTES})`, { minimum: 1, maximum: 8192 }) },
  reply: '`address`, `hex`, `text` (a dot for each byte that is not printable ASCII), `unreadableBytes`',
  async run(session, { address, count = BYTES }, call): Promise<object> {
    await call.approve(session.root.setup, [{ use: 'address', text: address }]);
    const { stop, frame } = await session.frame(undefined);
    stop.engine.require('supportsReadMemoryRequest', 'cannot read raw memory. Use evaluate_expression');
    const memoryReference = await addressOf(address, stop, frame);
    const refusal = (words: string): ['evaluation_failed', string] => [
      'evaluation_failed',
      `The memory at ${memoryReference} cannot be read: ${words}. Check the address.`,
    ];
    const { data = '' } = await stop.engine.request('readMemory', { memoryReference, count }, { refusal });
    const bytes = Buffer.from(data, 'base64').subarray(0, count);
    if (bytes.length === 0) throw new DebugError(...refusal('nothing is mapped there'));
    return {
      address: memoryReference,
      ...session.redactor.memory(address, bytes),
      unreadableBytes: count - bytes.length || undefined,
    };
  },
});

export const disassemble = defineSessionTool({
  name: 'disassemble',
  description: 'Machine instructions, by default from the current stop.',
  effect: 'reads',
  arguments: {
    address: text(ADDRESS.description, EXPRESSION),
    count: integer(`${INSTRUCTIONS} by default`, { minimum: 1, maximum: 500 }),
  },
  reply: '`instructions[]` (`address`, `instruction`, and `symbol` and `line` where they change), `truncation`',
  async run(session, { address, count = INSTRUCTIONS }, call): Promise<object> {
    await call.approve(session.root.setup, [{ use: 'address', text: address }]);
    const { stop, frame } = await session.frame(undefined);
    stop.engine.require('supportsDisassembleRequest', 'cannot disassemble. Use get_source_context');
    const memoryReference = address ? await addressOf(address, stop, frame) : frame.raw.instructionPointerReference;
    if (!memoryReference) throw new DebugError('invalid_argument', 'This frame has no address. Give `address`.');
    const refusal = (words: string): ['evaluation_failed', string] => [
      'evaluation_failed',
      `There is no code to read at ${memoryReference}: ${words}. Check the address.`,
    ];
    const answer = await stop.engine.request('disassemble', { memoryReference, instructionCount: count }, { refusal });
    const valid = answer.instructions.filter(({ presentationHint }) => presentationHint !== 'invalid').slice(0, count);
    if (valid.length === 0) throw new DebugError(...refusal('nothing there is an instruction'));
    const shown = valid.map(({ address: at, instruction, symbol, line }, index) => ({
      address: shortAddress(at),
      instruction: instruction.trim().replace(/\s+/g, ' '),
      symbol: symbol === valid[index - 1]?.symbol ? undefined : symbol,
      line: line === valid[index - 1]?.line ? undefined : line,
    }));
    const instructions = fit(shown, roomBeside({}, count > INSTRUCTIONS));
    const next = shown[instructions.length];
    return { instructions, truncation: next && `For the rest, call again with address: ${next.address}.` };
  },
});

export const rawCommand = defineSessionTool({
  name: 'raw_command',
  description: "Run a command in the engine's own console.",
  effect: 'changes',
  arguments: { command: Type.String(EXPRESSION) },
  reply: '`output`, `state`, `truncation`, and `lastStop` and `location` if the command moved the program',
  async run(session, { command }, call): Promise<object> {
    const { engine, control } = session.requireLive();
    engine.require('supportsRawCommand', 'has no console of its own. Use evaluate_expression');
    await call.approve(session.root.setup, [{ use: 'engine command', text: command, atLeast: RUNS_ANYTHING }]);
    const before = session.stop;
    const frameId = (await before?.location())?.raw.id;
    const { output: all } = await engine
      .request(
        'rawCommand',
        { command, frameId },
        { timeout: COMMAND_TIMEOUT_MS, refusal: (words) => ['evaluation_failed', `${words}. Mend the command.`] },
      )
      .catch((error: unknown) => {
        // The command ended the program, which the state tells.
        if (isDebugError(error, 'engine_lost')) return { output: '' };
        throw error;
      });
    const hasMoved = before && session.stop !== before;
    if (hasMoved) await awaitNews(session, { timeout: RESUMED_WAIT_MS }, call.signal);
    else if (before) control.reread(before);

    const stop = hasMoved ? session.stop : undefined;
    const frame = await stop?.location();
    const rest = { state: session.state, lastStop: stop?.cause, location: stop && frame && showLocation(stop, frame) };
    const output = fitText(all, roomBeside(rest), 'start');
    return { output, ...rest, truncation: output.length < all.length ? 'The output is cut. Ask for less.' : undefined };
  },
});

async function addressOf(given: string, { engine }: Stop, frame: Frame): Promise<string> {
  if (isNumber(given)) return shortAddress(given);
  const { memoryReference } = await engine
    .request(
      'addressOf',
      { expression: given, frameId: frame.raw.id },
      { refusal: (words) => ['evaluation_failed', words] },
    )
    .catch(addNextStep);
  return shortAddress(memoryReference);
}

/** Engines pad addresses with zeros, each to a width of its own. */
function shortAddress(address: string): string {
  return isNumber(address) ? `0x${BigInt(address).toString(16)}` : address;
}

function isNumber(address: string): boolean {
  return /^(0x[\da-f]+|\d+)$/i.test(address.trim());
}
