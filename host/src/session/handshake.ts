import { DebugError, isDebugError } from 'debugmcp-plugin-api';
import type { Engine } from './engine.ts';

export type BreakOnExceptions = 'uncaught' | 'all' | 'none';

interface Handshake {
  mode: 'launch' | 'attach';
  language: string;
  breakOnExceptions: BreakOnExceptions;
  /** Settles on the engine's `initialized` event. */
  initialized: Promise<void>;
  setBreakpoints(): Promise<void>;
  timeout: number;
}

/** The one start-up sequence. Engines differ in when they answer `launch`, so it is awaited last. */
export async function handshake(engine: Engine, steps: Handshake): Promise<void> {
  const { mode, breakOnExceptions, initialized, timeout } = steps;
  const capabilities = await engine.request(
    'initialize',
    {
      clientID: 'debugmcp',
      adapterID: steps.language,
      pathFormat: 'path',
      linesStartAt1: true,
      columnsStartAt1: true,
      supportsVariableType: true,
      supportsVariablePaging: true,
    },
    { timeout },
  );

  // Those from an event are newer.
  engine.capabilities = Object.assign(capabilities, engine.capabilities);
  const refusal = (message: string): DebugError => new DebugError('engine_error', message);
  const started = engine.request(mode, engine.plan.config, { timeout, refusal });
  await Promise.race([initialized, started.then(() => initialized)]);
  const filters = breakOnExceptions === 'none' ? [] : engine.plan.exceptionFilters[breakOnExceptions];
  await Promise.all([steps.setBreakpoints(), engine.request('setExceptionBreakpoints', { filters })]);

  const { supportsConfigurationDoneRequest } = engine.capabilities;
  try {
    await Promise.all([
      started,
      supportsConfigurationDoneRequest && engine.request('configurationDone', {}, { timeout }),
    ]);
  } catch (error) {
    // A short program can end before these answers arrive. Its exit then tells what happened.
    if (!isDebugError(error, 'engine_lost')) throw error;
  }
}
