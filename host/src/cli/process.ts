import { constants } from 'node:os';
import { startLogging } from '../common/log.ts';
import type { Config } from '../config/config.ts';
import { containStrayErrors } from '../plugins/containment.ts';
import { Redactor } from '../safety/redaction/redactor.ts';
import type { CallRequest } from '../tools/toolbox.ts';

/** For any command that runs plugins for long. */
export function prepareProcess(config: Config | undefined): void {
  containStrayErrors();
  const redactor = new Redactor(config?.policy.redact);
  if (config) startLogging(config, (line) => redactor.text(line));
}

export function untilSignalled(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => resolve(signal));
  });
}

/** For a tool call that a command makes itself, with no client to cancel it or to ask. */
export function ownRequest(approval: 'once' | 'deny', progress: CallRequest['progress'] = () => {}): CallRequest {
  return { signal: new AbortController().signal, progress, ask: async () => approval };
}

/** The exit status that a shell reports for a process that this signal ended. */
export function statusOf(signal: string): number {
  return 128 + (constants.signals[signal as NodeJS.Signals] ?? 0);
}
