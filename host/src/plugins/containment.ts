import { AsyncLocalStorage } from 'node:async_hooks';
import { log } from '../common/log.ts';

/** Is told what plugin code does outside its hooks' answers, also later, from a promise or a timer. */
export interface PluginErrorSink {
  onStray(error: unknown): void;
  onPrint(): void;
}

const owner = new AsyncLocalStorage<PluginErrorSink>();

export function contained<T>(sink: PluginErrorSink, work: () => T): T {
  return owner.run(sink, work);
}

/** Something wrote to stdout. */
export function notePrint(): void {
  owner.getStore()?.onPrint();
}

/** From now on, an uncaught error costs at most the run that it came from. */
export function containStrayErrors(): void {
  const handle = (error: unknown): void => {
    log('error', `Uncaught: ${error instanceof Error ? error.stack : String(error)}`);
    owner.getStore()?.onStray(error);
  };
  process.on('unhandledRejection', handle).on('uncaughtException', handle);
}
