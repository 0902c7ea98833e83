// What the answers are made of. The tools' reply schemas describe each field.
import type { How } from '../analysis/sources.ts';

export type Values = Record<string, string>;

export interface Place {
  function?: string;
  file?: string;
  line?: number;
}

export interface ShownStep extends Place {
  callId?: string;
  code?: string;
  values?: Values;
}

export interface ShownHop extends ShownStep {
  how?: How;
  value?: string;
  test?: string;
  gap?: string;
  hopsLeftOut?: number;
}

export interface ShownCall extends Place {
  id?: string;
  args?: Values;
  returnValue?: string;
  exception?: string;
  yielded?: string[];
  unfinished?: boolean;
  note?: string;
  test?: string;
}

export interface CallNode extends ShownCall {
  [more: string]: unknown;
  repeats?: number;
  via?: number;
  calls?: CallNode[];
}

/** The characters that an answer may take, with room left for its id and a note on redaction. */
export const ROOM = 7600;
