import { closeSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeText } from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';
import { kindOf } from '../common/files.ts';
import type { Usable } from '../plugins/catalog.ts';

const FIRST_BYTES = 1024;

/** The interpreter and its arguments from a script's first line, without any `env` before them. */
export function readShebang(file: string): string[] | undefined {
  const line = /^#!(.*)/.exec(firstTextOf(file))?.[1];
  const words = parseArgsStringToArgv(line ?? '');
  const isOfEnv = (word: string, index: number): boolean => index === 0 || word.startsWith('-') || word.includes('=');
  const start = basename(words[0] ?? '') === 'env' ? words.findIndex((word, index) => !isOfEnv(word, index)) : 0;
  return start >= 0 && words.length > 0 ? words.slice(start) : undefined;
}

/** A version after the name makes no difference. */
export function claimsInterpreter({ manifest }: Partial<Usable>, [interpreter = '']: string[]): boolean {
  return manifest?.interpreters?.includes(basename(interpreter).replace(/[\d.-]+$/, '')) ?? false;
}

function firstTextOf(file: string): string {
  let descriptor: number | undefined;
  try {
    if (kindOf(file) !== 'file') return '';
    const bytes = Buffer.alloc(FIRST_BYTES);
    return decodeText(bytes.subarray(0, readSync((descriptor = openSync(file, 'r')), bytes)));
  } catch {
    // Whatever runs it says why it cannot be read.
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
