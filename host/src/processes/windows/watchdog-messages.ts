// The host and its watchdog on Windows exchange these, as lines of JSON.
import type { ProcessRow } from './list-processes.ts';

export type Request =
  /** The process was created between the two times. */
  | { kind: 'hold'; pid: number; from: number; to: number }
  /** Ends it and its descendants. */
  | { kind: 'kill'; pid: number; exitedAt?: number }
  | { kind: 'release'; pid: number }
  | { kind: 'holdFolder' | 'releaseFolder'; path: string };

export type Report =
  | { kind: 'members'; rows: ProcessRow[] }
  /** One for each `kill`, in order. */
  | { kind: 'killed'; failure?: string };
