import { readFileSync } from 'node:fs';
import { decodeText } from 'debugmcp-plugin-api';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readJson(file: string): unknown {
  return JSON.parse(decodeText(readFileSync(file)));
}

/** The characters that a value takes as JSON. */
export function sizeOf(value: unknown): number {
  return JSON.stringify(value)?.length ?? 0;
}
