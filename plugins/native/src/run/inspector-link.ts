import { DebugError, isDebugError, type Dap } from 'debugmcp-plugin-api';
import type { StartedEngine } from './start-engine.ts';

/** The inspector dials in before the engine says that it is ready, so this is only for a busy machine. */
const DIAL_MS = 10_000;

/** A Dap to the inspector that can be used before that has dialled in. */
export function linkToInspector({ stock, inspector }: StartedEngine): Dap {
  const request = async (command: string, args: object): Promise<unknown> => {
    try {
      return await (await inspector).request(command, args);
    } catch (error) {
      if (!isDebugError(error, 'timeout')) throw error;
      const advice = 'The program is paused where it was, but keeps what the call had changed.';
      throw new DebugError('timeout', 'The evaluation did not end in time, and was interrupted', advice);
    }
  };
  return {
    request: request as Dap['request'],
    onEvent: (listener) => void inspector.then((connected) => connected.onEvent(listener)),
    close: () => stock.close(),
  };
}

/** Fails with the engine's own output if that is ready, and yet no inspector comes. */
export function awaitInspector({ stock, inspector }: StartedEngine, enginePath: string): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  let output = '';
  const silence = new Promise<never>((_, reject) => {
    const fail = (): void => reject(new Error(`${enginePath} could not run Python, which we need: ${output}`));
    stock.onEvent(({ event, body }) => {
      if (event === 'output') output = (output + body.output).slice(-1000);
      else if (event === 'initialized') timer = setTimeout(fail, DIAL_MS).unref();
    });
  });
  const came = Promise.race([inspector, silence]).finally(() => clearTimeout(timer));
  // The run may end before anyone waits for this.
  came.catch(() => {});
  return came;
}
