import { fchmodSync, fstatSync, openSync, writeSync } from 'node:fs';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { brief } from './text.ts';

export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

let sink: { level: LogLevel; descriptor: number | undefined; filter: (line: string) => string } | undefined;

/** Nothing is logged unless a level or a file is asked for. Without a file, the log goes to stderr. */
export function startLogging(
  { logLevel, logFile }: { logLevel?: LogLevel; logFile?: string },
  filter: (line: string) => string,
): void {
  if (!logLevel && !logFile) return;
  sink = { filter, level: logLevel ?? 'info', descriptor: logFile ? openPrivately(logFile) : undefined };
}

export function log(level: LogLevel, message: string): void {
  if (!sink || LOG_LEVELS.indexOf(level) > LOG_LEVELS.indexOf(sink.level)) return;
  const line = `${new Date().toISOString()} ${level} ${sink.filter(message)}\n`;
  if (sink.descriptor === undefined) process.stderr.write(line);
  else writeSync(sink.descriptor, line);
}

function openPrivately(file: string): number {
  try {
    const descriptor = openSync(file, 'a', 0o600);
    // It may be there already, with a wider mode.
    if (fstatSync(descriptor).isFile()) fchmodSync(descriptor, 0o600);
    return descriptor;
  } catch (error) {
    const cause = `The log file cannot be opened (${brief(messageOf(error), 200)})`;
    throw new DebugError('invalid_config', cause, 'Name a file in a folder that you can write to.');
  }
}
