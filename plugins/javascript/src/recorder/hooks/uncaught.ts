import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import type { Recording } from '../runtime/recording.ts';
import { textField } from '../runtime/reflect.ts';
import { HIDDEN_LINE, lastAtMost, lineStartsOf, type Script } from '../script.ts';
import { quietly } from './patch.ts';
import type { Scripts } from './scripts.ts';
import { placesOfErrors } from './stacks.ts';

const { writeSync } = fs;

interface Place {
  script: Script;
  name: string;
  line: number;
  column: number;
}

/** Records an error that ends the process. Node leaves out a rewritten line above it, so the user's own is printed. */
export function watchUncaught(recording: Recording, scripts: Scripts): void {
  process.on('uncaughtExceptionMonitor', (error: unknown, origin) =>
    quietly(() => {
      const isFatal =
        process.listenerCount('uncaughtException') === 0 && !process.hasUncaughtExceptionCaptureCallback();
      if (!isFatal) return recording.settle(error, 'all');
      if (!recording.log.isOpen) return;
      const place = isMainThread && findPlace(error, origin === 'unhandledRejection', recording, scripts);
      recording.tests.fail(undefined, error);
      if (place) process.once('exit', () => quietly(() => printLine(place, types.isNativeError(error))));
    }),
  );
}

/** Node shows where an exception was last thrown, and where a rejection's error was made. */
function findPlace(
  error: unknown,
  isRejection: boolean,
  { lastThrow }: Recording,
  scripts: Scripts,
): Place | undefined {
  const isError = types.isNativeError(error);
  // Reading the stack notes the place. Node is about to read it too.
  const made = isError && error.stack !== undefined ? placesOfErrors.get(error) : undefined;
  if (lastThrow?.offset !== undefined && lastThrow.error === error && !isRejection) {
    const { script } = lastThrow.frame.fn.script;
    const starts = lineStartsOf(script.source);
    const index = lastAtMost(starts, lastThrow.offset);
    const isModule = /^(import|export)\b/m.test(script.source) || script.path.endsWith('.mjs');
    const own = made && scripts.byName(made.name)?.key === script.key ? made.name : undefined;
    const name = own ?? (isModule ? pathToFileURL(script.path).href : script.path);
    return { script, name, line: index + 1, column: lastThrow.offset - starts[index]! + 1 };
  }
  const script = scripts.byName(made?.name);
  const isEngines =
    /^(Type|Reference|Range|Syntax|URI)Error$/.test(textField(error, 'name')) && !textField(error, 'code');
  // For this one Node shows the text that was parsed.
  if (!isRejection && /\bJSON\b/.test(textField(error, 'message')) && textField(error, 'name') === 'SyntaxError')
    return undefined;
  return made && script && (isRejection || isEngines) ? { script, ...made } : undefined;
}

function printLine({ script, name, line, column }: Place, isError: boolean): void {
  const lineOf = (text: string): string => text.split(/\r\n|[\n\r\u2028\u2029]/)[line - 1] ?? '';
  if (!lineOf(script.code).includes(HIDDEN_LINE)) return;
  const text = lineOf(script.source);
  const indent = text.slice(0, column - 1).replace(/[^\t]/g, ' ');
  writeSync(2, `${isError ? '' : '\n'}${name}:${line}\n${text}\n${indent}^\n${isError ? '\n' : ''}`);
}
