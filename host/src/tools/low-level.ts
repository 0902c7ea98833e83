import { closedObject, integer, list, programData, required, text } from '../common/fields.ts';
import * as lowLevel from '../session/low-level.ts';
import { RUNS_ANYTHING } from '../start/code.ts';
import { fit, fitText, roomBeside } from './replies/budget.ts';
import { lastStop, location, state, truncation } from './replies/fields.ts';
import { defineSessionTool } from './tool.ts';

const BYTES = 64;
const INSTRUCTIONS = 16;
const RESUMED_WAIT_MS = 1000;
const address = text('A number, or an expression');

export const readMemory = defineSessionTool({
  name: 'read_memory',
  description: "Bytes of a paused program's memory.",
  effect: 'reads',
  order: 'at stop',
  arguments: { address: required(address), count: integer(`Bytes (${BYTES})`, { minimum: 1, maximum: 8192 }) },
  reply: {
    address: text(),
    hex: programData(),
    text: programData('A dot for each byte that is not printable ASCII'),
    unreadableBytes: integer(),
  },
  code: (args) => [{ use: 'address', text: args.address }],
  async run(session, { address: given, count = BYTES }) {
    const { address: found, bytes } = await lowLevel.readMemory(session, given, count);
    return {
      address: found,
      ...session.redactor.memory(given, bytes),
      unreadableBytes: count - bytes.length || undefined,
    };
  },
});

export const disassemble = defineSessionTool({
  name: 'disassemble',
  description: 'Machine instructions, by default from the current stop.',
  effect: 'reads',
  order: 'at stop',
  arguments: { address, count: integer(`${INSTRUCTIONS} by default`, { minimum: 1, maximum: 500 }) },
  reply: {
    instructions: list(
      closedObject({ address: text(), instruction: programData(), symbol: programData(), line: integer() }),
      '`symbol` and `line` are given where they change',
    ),
    truncation,
  },
  code: (args) => [{ use: 'address', text: args.address }],
  async run(session, { address: given, count = INSTRUCTIONS }) {
    const all = await lowLevel.readInstructions(session, given, count);
    const shown = all.map(({ address: at, instruction, symbol, line }, index) => ({
      address: at,
      instruction: instruction.trim().replace(/\s+/g, ' '),
      symbol: symbol === all[index - 1]?.symbol ? undefined : symbol,
      line: line === all[index - 1]?.line ? undefined : line,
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
  isOpenWorld: true,
  order: 'at stop',
  arguments: { command: required(text()) },
  reply: { output: programData(), state, lastStop, location, truncation },
  code: ({ command }) => [{ use: 'engine command', text: command, atLeast: RUNS_ANYTHING }],
  async run(session, { command }, call) {
    const { output: all, hasMoved } = await lowLevel.runCommand(session, command);
    if (hasMoved) await session.waitForStop({ timeout: RESUMED_WAIT_MS, scope: 'alone' }, call.signal);
    const stop = hasMoved ? session.stop : undefined;
    const frame = await stop?.location();
    const rest = { state: session.state, lastStop: stop?.cause, location: frame && stop?.showLocation(frame) };
    const output = fitText(all, roomBeside(rest), 'start');
    return { output, ...rest, truncation: output.length < all.length ? 'The output is cut. Ask for less.' : undefined };
  },
});
